import { createCipheriv } from "node:crypto";
import { expect, onTestFinished } from "vitest";
import { md5 } from "./md5.js";
import { startProxy } from "./proxy.js";
import { uniqueTitle } from "./servers.js";
import { wire } from "./wire.js";

export const MiB = 2 ** 20;

export const failure = (promise) => promise.then(expect.unreachable, (error) => error);

/** Bytes that never repeat, so that a part in the wrong place shows. The same seed gives the same bytes. */
export function noise(size, seed = 1) {
  return createCipheriv("aes-128-ctr", Buffer.alloc(16, seed), Buffer.alloc(16)).update(Buffer.alloc(size));
}

/** Lets a tick of the disk's clock pass: the digest of a file written just now is not remembered. */
export const settled = (dir) => new Promise((done) => setTimeout(done, 25, dir));

/** What a scanned file reads as. */
export async function bytesOf(file, start = 0, end = file.size) {
  const chunks = [];
  for await (const chunk of file.read(start, end)) chunks.push(Buffer.from(chunk));
  return Buffer.concat(chunks);
}

export const isInit = ({ method, path }) => method === "POST" && path.endsWith("/files");
export const isStream = ({ method, path }) => method === "PUT" && path.endsWith("/content");
export const isCommit = ({ method, path }) => method === "POST" && path.endsWith("/commit");

/** The number of the part that a request carries, if it is one. */
export function partOf({ method, url }) {
  return (method === "PUT" && Number(/(?:\/content\/|partNumber=)(\d+)/.exec(url)?.[1])) || undefined;
}

/** Whether a request carries a file's bytes, as a stream or as a part. */
export const isContent = (request) => isStream(request) || partOf(request) !== undefined;

/** A proxy rule that takes `action` on the first `times` requests that pass `test`. */
export function on(test, action, times = 1) {
  let left = times;
  return (request) => (test(request) && left-- > 0 ? action : undefined);
}

const STORE = "http://127.0.0.1:5018";

/**
 * A publishable draft for one test, with a client that reaches it through a proxy and one, `direct`, that does not.
 * `stored(key)` is the MD5 of what the server hands out, fetched without the SDK.
 */
export async function draftBehindProxy(server, options) {
  const proxy = await startProxy(server.url, { store: server.kind === "s3" ? STORE : undefined });
  const direct = server.client();
  const notices = [];
  const repo = server.client({ url: proxy.url, onNotice: (notice) => notices.push(notice), ...options });
  const { id } = await direct.drafts.create({
    title: uniqueTitle("Transfer"),
    type: "dataset",
    creators: [{ organization: "Coastal Observatory" }],
    publisher: "Coastal Observatory",
  });
  /** A plain request to a path under the draft. */
  const api = (path, { method = "GET", ...options } = {}) =>
    wire(server).call(method, `/api/records/${id}/draft${path}`, options);
  onTestFinished(async () => {
    await proxy.close();
    await api("", { method: "DELETE" });
  });
  return {
    ...{ id, proxy, repo, direct, notices, api },
    /** For the command line. */
    through: { url: proxy.url, token: server.token },
    told: () => notices.map(({ code }) => code),
    sent: (test) => proxy.requests.filter(test),
    async stored(key) {
      let answer = await api(`/files/${key.split("/").map(encodeURIComponent).join("/")}/content`);
      if (answer.status === 302) answer = await wire(server).get(answer.headers.get("location"));
      return answer.status === 200 ? md5(answer.raw) : `HTTP ${answer.status}`;
    },
  };
}
