import nock from "nock";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { AbortedError, AuthError, InputError, NetworkError, NotFoundError, StateError } from "../../src/sdk/errors.js";
import { redact, serverUrl } from "../../src/sdk/http/address.js";
import { Http } from "../../src/sdk/http/http.js";

// Waits are noted, not taken.
const waits = vi.hoisted(() => []);
vi.mock("node:timers/promises", () => ({
  async setTimeout(ms, _value, { signal }) {
    signal?.throwIfAborted();
    waits.push(ms);
  },
}));

const URL_ = "https://repo.test";
const TOKEN = "s3cr3t-t0ken";
const server = () => nock(URL_);
const failure = (promise) => promise.then(expect.unreachable, (error) => error);
const NOW = Date.parse("2030-01-01T00:00:00Z");

let notices;
function client(options) {
  const onNotice = (notice) => notices.push(notice);
  return new Http({ url: URL_, token: TOKEN, fetch: (...args) => fetch(...args), onNotice, ...options });
}

/** Answers with the request's own headers. */
function echo() {
  return [200, this.req.headers];
}
const headersOf = (http, url) => http.json({ url }, z.record(z.string(), z.string()));

beforeEach(() => {
  nock.disableNetConnect();
  notices = [];
  waits.length = 0;
  vi.useFakeTimers({ toFake: ["Date"], now: NOW });
});
afterEach(() => {
  vi.useRealTimers();
  const unused = nock.pendingMocks();
  nock.cleanAll();
  expect(unused).toEqual([]);
});

describe("what is sent", () => {
  test("the token, both media types, the language and the tool's name", async () => {
    server().get("/api/x").reply(echo);
    expect(await headersOf(client({ locale: "pt-BR" }), "/api/x")).toMatchObject({
      authorization: `Bearer ${TOKEN}`,
      accept: "application/vnd.inveniordm.v1+json, application/json;q=0.9",
      "accept-language": "pt-BR",
      "user-agent": expect.stringMatching(/^rdm-repo\/\d+\.\d+\.\d+ node\/\d/),
    });
  });

  test.each([
    ["another host", "https://store.test/f"],
    ["another port", "https://repo.test:8443/f"],
    ["a host that only starts like it", "https://repo.test.other.test/f"],
    ["a signed address on the same host", "https://repo.test/bucket/f?X-Amz-Signature=abc"],
  ])("no token goes to %s, linked or redirected", async (_, address) => {
    const { origin, pathname, search } = new URL(address);
    nock(origin)
      .get(pathname + search)
      .twice()
      .reply(echo);
    server().get("/api/x?token=link").reply(302, "", { location: address });
    const http = client({ linkToken: "link" });
    expect(await headersOf(http, address)).not.toHaveProperty("authorization");
    expect(await headersOf(http, "/api/x")).not.toHaveProperty("authorization");
  });

  test("a link that names the server's configured address goes to the one in use", async () => {
    server().get("/api/records/1?a=b").reply(echo);
    expect(await headersOf(client(), "https://internal.test/api/records/1?a=b")).toHaveProperty("authorization");
  });

  test("a token with a line break is refused without being shown", () => {
    expect(() => client({ token: "abc\r\nx: y" })).toThrow(expect.objectContaining({ code: "bad_token" }));
  });
});

describe("https", () => {
  test.each(["http://repo.test", "http://127.0.0.1.other.test", "ftp://repo.test"])("%s is refused", (url) => {
    expect(() => serverUrl(url)).toThrow(expect.objectContaining({ code: "insecure_url" }));
  });

  test.each([
    ["repo.test", "https://repo.test"],
    ["https://repo.test/sub/api/", "https://repo.test/sub"],
    ["http://localhost:5000", "http://localhost:5000"],
    ["http://[::1]:5000/", "http://[::1]:5000"],
  ])("%s means %s", (typed, url) => expect(serverUrl(typed)).toBe(url));

  test("a redirect to plain http is not followed", async () => {
    server().get("/api/x").reply(302, "", { location: "http://store.test/f" });
    expect(await failure(client().text({ url: "/api/x" }))).toMatchObject({ code: "insecure_url" });
  });
});

describe("redirects", () => {
  test("a relative one keeps the token", async () => {
    server().get("/api/records/p").reply(302, "", { location: "/api/records/v2" }).get("/api/records/v2").reply(echo);
    expect(await headersOf(client(), "/api/records/p")).toHaveProperty("authorization");
  });

  test("a 308 repeats a write with its body", async () => {
    server().post("/api/a").reply(308, "", { location: "/api/b" }).post("/api/b", { n: 1 }).reply(201, "made");
    expect((await client().text({ method: "POST", url: "/api/a", json: { n: 1 } })).text).toBe("made");
  });

  test.each([
    [302, "/api/b"],
    [307, "https://other.test/api/b"],
  ])("a write is not turned into a read or sent elsewhere (%i)", async (status, location) => {
    server().post("/api/a").reply(status, "", { location });
    expect(await failure(client().text({ method: "POST", url: "/api/a" }))).toMatchObject({ code: "redirected" });
  });

  test("a loop ends", async () => {
    server().get("/api/a").times(11).reply(302, "", { location: "/api/a" });
    expect(await failure(client().text({ url: "/api/a" }))).toMatchObject({ code: "redirected" });
  });
});

describe("retries", () => {
  test("a read is tried again after 0, 1, 3 and 5 s", async () => {
    server().get("/api/x").times(5).reply(502, "<html><title>502 Bad Gateway</title></html>");
    const error = await failure(client().text({ url: "/api/x" }));
    expect(error).toBeInstanceOf(NetworkError);
    expect(error.message).toContain("502 Bad Gateway");
    expect(waits).toEqual([0, 1000, 3000, 5000]);
    expect(notices.map(({ code }) => code)).toEqual(Array(4).fill("retry"));
  });

  test("a write is not, unless it is repeatable", async () => {
    server().post("/api/x").twice().reply(504).post("/api/x").reply(200, "done");
    const request = { method: "POST", url: "/api/x" };
    expect(await failure(client().text(request))).toMatchObject({ code: "server_error" });
    expect((await client().text({ ...request, repeatable: true })).text).toBe("done");
  });

  test("`once` looks before it repeats, and does not repeat what was done", async () => {
    server().post("/api/x").twice().reply(504);
    const http = client();
    const look = vi.fn().mockResolvedValueOnce(undefined).mockResolvedValueOnce("found");
    expect(await http.once(() => http.text({ method: "POST", url: "/api/x" }), look)).toBe("found");
    expect(look).toHaveBeenCalledTimes(2);
  });

  test("progress starts the delays over", async () => {
    let attempts = 0;
    const attempt = async () => {
      attempts++;
      throw new NetworkError("connection_lost", "Broke.");
    };
    await failure(client().retry(attempt, undefined, () => (attempts >= 4 ? 1 : 0)));
    expect(waits).toEqual([0, 1000, 3000, 0, 1000, 3000, 5000]);
  });

  test("a retry around another does not multiply them", async () => {
    server().get("/api/x").times(5).reply(503);
    const http = client();
    expect(await failure(http.retry(() => http.text({ url: "/api/x" })))).toMatchObject({ status: 503 });
    expect(waits).toHaveLength(4);
  });

  test("an interrupt ends the wait", async () => {
    server().get("/api/x").reply(503);
    const stop = new AbortController();
    const http = client({ onNotice: () => stop.abort() });
    expect(await failure(http.text({ url: "/api/x", signal: stop.signal }))).toBeInstanceOf(AbortedError);
  });
});

describe("the rate limit", () => {
  const allowance = (remaining, serverNow = NOW) => ({
    date: new Date(serverNow).toUTCString(),
    "retry-after": "40",
    "x-ratelimit-remaining": String(remaining),
    "x-ratelimit-reset": String(serverNow / 1000 + 40),
  });

  test("`Retry-After` on a 200 means nothing", async () => {
    server().get("/api/x").twice().reply(200, "", allowance(900));
    const http = client();
    await http.text({ url: "/api/x" });
    await http.text({ url: "/api/x" });
    expect(waits).toEqual([]);
  });

  test.each([
    [{ "retry-after": "7" }, 7000],
    [{ "retry-after": new Date(NOW + 12_000).toUTCString() }, 12_000],
    [{ "retry-after": "999999" }, 3_600_000],
    [{}, 10_000],
  ])("a 429 with %j is waited out, even for a write, and told of", async (headers, ms) => {
    server().post("/api/x").reply(429, {}, headers).post("/api/x").reply(201, "made");
    expect((await client().text({ method: "POST", url: "/api/x" })).text).toBe("made");
    expect(waits).toEqual([ms]);
    expect(notices).toMatchObject([{ code: "rate_limit", params: { seconds: ms / 1000 } }]);
  });

  test("an allowance that is used up is waited for by the server's clock, with one notice", async () => {
    server()
      .get("/api/x")
      .reply(200, "", allowance(1, NOW - 600_000));
    server().get("/api/x").thrice().reply(200);
    const http = client();
    await http.text({ url: "/api/x" });
    await Promise.all([1, 2, 3].map(() => http.text({ url: "/api/x" })));
    expect(waits).toEqual([40_000]);
    expect(notices).toHaveLength(1);
  });

  test("endless 429s end", async () => {
    server().get("/api/x").times(11).reply(429, {}, { "retry-after": "1" });
    expect(await failure(client({ retryForMs: 0 }).text({ url: "/api/x" }))).toMatchObject({ code: "rate_limited" });
  });
});

describe("errors", () => {
  const s3 = (code) => `<?xml version="1.0"?>\n<Error><Code>${code}</Code><Message>Why.</Message></Error>`;
  const put = (http, url = "/api/x") => failure(http.text({ method: "PUT", url }));

  test.each([
    [400, { message: "Invalid value x." }, InputError, "rejected", "Invalid value x."],
    [400, s3("BadDigest"), NetworkError, "garbled", "BadDigest: Why."],
    [403, { message: "Bucket is locked for modifications." }, StateError, "files_locked", "published"],
    [404, s3("NoSuchUpload"), NotFoundError, "not_found", "NoSuchUpload"],
    [410, { message: "Record deleted", tombstone: {} }, NotFoundError, "deleted", "Record deleted"],
    [412, {}, StateError, "conflict", "meanwhile"],
    [413, "<html><body><h1>413 Too Large</h1></body></html>", InputError, "too_large", "413 Too Large"],
    [500, "", NetworkError, "server_error", "HTTP 500"],
  ])("%i %j", async (status, body, kind, code, said) => {
    server().put("/api/x").reply(status, body);
    const error = await put(client());
    expect(error).toBeInstanceOf(kind);
    expect(error).toMatchObject({ code, status, message: expect.stringContaining(said) });
    expect(error.message).not.toContain("<");
  });

  test("field errors become problems, and cannot steer a terminal", async () => {
    const errors = [{ field: "metadata.title", messages: ["Too \u001b[2Jshort."] }];
    server().put("/api/x").reply(400, { message: "A validation error occurred.", errors });
    expect((await put(client())).problems).toEqual([
      { field: "metadata.title", message: "Too short.", severity: "error" },
    ]);
  });

  test("a login page in place of JSON is named as such", async () => {
    server().get("/api/x").times(5).reply(200, "<html>Sign in</html>");
    expect(await failure(headersOf(client(), "/api/x"))).toMatchObject({ code: "bad_answer" });
  });

  test.each([
    [403, "bad_token"],
    [401, "bad_token"],
    [200, "forbidden"],
    [404, "forbidden"],
  ])("a 403, where /api/me answers %i, is %s", async (status, code) => {
    server().put("/api/x").reply(403, { message: "Permission denied." }).get("/api/me").reply(status, {});
    const error = await put(client());
    expect(error).toBeInstanceOf(AuthError);
    expect(error.code).toBe(code);
  });

  test("a 403 without a token asks for one", async () => {
    server().put("/api/x").reply(403, {});
    expect(await put(client({ token: undefined }))).toMatchObject({ code: "no_token" });
  });

  test("a 403 from the file store blames the address, not the token", async () => {
    nock("https://store.test").put("/f?X-Amz-Signature=abc").reply(403, s3("AccessDenied"));
    expect(await put(client(), "https://store.test/f?X-Amz-Signature=abc")).toMatchObject({ code: "link_expired" });
  });

  test("no secret reaches an error or the log, even where the server repeats it", async () => {
    const message = `Bearer ${TOKEN} and l1nk-t0ken at /f?X-Amz-Signature=51gn`;
    server()
      .put("/api/x?token=l1nk-t0ken")
      .reply(400, { message, errors: [{ field: "f", messages: [message] }] });
    const log = [];
    const error = await put(client({ linkToken: "l1nk-t0ken", onRequest: (entry) => log.push(entry) }));
    expect(log).toMatchObject([{ method: "PUT", url: `${URL_}/api/x?token=***`, status: 400 }]);
    expect(JSON.stringify([error.stack, { ...error }])).not.toMatch(/t0ken|51gn/);
    expect(redact("https://s.test/f?a=1&amp;X-Amz-Credential=k")).toBe("https://s.test/f?a=1&amp;X-Amz-Credential=***");
  });
});
