// Plain `fetch` against a server, for tests that must not lean on the SDK.
import { expect, vi } from "vitest";
import { retryAfterJobCollision } from "./file-job.js";
import { uniqueTitle } from "./servers.js";

export const VENDOR = "application/vnd.inveniordm.v1+json";

/** Repeats a check until the search index, or a background job, has caught up. */
export const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 250 });

/** The least metadata that can be published. */
export function metadata(more = {}) {
  return {
    title: uniqueTitle(),
    resource_type: { id: "dataset" },
    creators: [{ person_or_org: { type: "personal", family_name: "Carberry", given_name: "Josiah" } }],
    publication_date: "2024-11-30",
    publisher: "Coastal Observatory",
    ...more,
  };
}

/** The fields that an answer's `errors` name. */
export const faulted = ({ body }) => (body.errors ?? []).map(({ field }) => field);

/** Calls on `server`, whose `url`, `token` and `fetch` are read at each request. No redirect is followed. */
export function wire(server) {
  async function callOnce(method, address, { json, bytes, headers, token = server.token } = {}) {
    const url = new URL(address, server.url);
    const response = await (server.fetch ?? fetch)(url, {
      method,
      redirect: "manual",
      body: bytes ?? JSON.stringify(json),
      headers: {
        // The real server drops an idle connection after two seconds, which a reused one can run into.
        connection: "close",
        accept: `${VENDOR}, application/json;q=0.9`,
        ...(token && url.origin === server.url && { authorization: `Bearer ${token}` }),
        ...(json !== undefined && { "content-type": "application/json" }),
        ...(bytes !== undefined && { "content-type": "application/octet-stream" }),
        ...headers,
      },
    });
    const raw = Buffer.from(await response.arrayBuffer());
    const isJson = raw.length > 0 && /json/.test(response.headers.get("content-type")) && !/\/content$/.test(address);
    const body = isJson || (method !== "GET" && raw[0] === 0x7b) ? JSON.parse(raw) : undefined;
    return { status: response.status, headers: response.headers, body, raw };
  }

  const call = (method, url, options) => retryAfterJobCollision({ method, url }, () => callOnce(method, url, options));

  async function expecting(status, request) {
    const answer = await request;
    expect(answer.status, answer.raw.toString()).toBe(status);
    return answer.body;
  }

  const api = {
    call,
    get: (url, options) => call("GET", url, options),
    post: (url, json, options) => call("POST", url, { json, ...options }),
    put: (url, json, options) => call("PUT", url, { json, ...options }),
    patch: (url, json) => call("PATCH", url, { json }),
    delete: (url) => call("DELETE", url),
    send: (url, bytes, headers) => call("PUT", url, { bytes, headers }),
    read: (url, options) => expecting(200, call("GET", url, options)),
    search: async (url, query, options) => (await api.read(`${url}?${new URLSearchParams(query)}`, options)).hits.hits,
    draft: (body) => expecting(201, api.post("/api/records", { metadata: metadata(), ...body })),
    publish: (draft) => expecting(202, api.post(draft.links.publish)),

    /** Announces one file, and returns its entry. */
    async init(draft, key, more) {
      const { entries } = await expecting(201, api.post(draft.links.files, [{ key, ...more }]));
      return entries.find((entry) => entry.key === key);
    },

    async upload(draft, key, bytes, more) {
      const { links } = await api.init(draft, key, more);
      await expecting(200, api.send(links.content, bytes));
      return expecting(200, api.post(links.commit));
    },

    /** A draft that is ready to be published, with the file `a.txt`. */
    async ready(body) {
      const draft = await api.draft(body);
      await api.upload(draft, "a.txt", "alpha");
      return draft;
    },

    published: async (body) => api.publish(await api.ready(body)),

    /** A file's bytes, from the server or from the store that it sends us to. */
    async download(url) {
      let answer = await call("GET", url);
      if (answer.status === 302) answer = await call("GET", answer.headers.get("location"));
      expect(answer.status).toBe(200);
      return answer.raw;
    },
  };
  return api;
}
