import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import net from "node:net";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { AbortedError, InputError } from "../../src/sdk/errors.js";
import { Http } from "../../src/sdk/http/http.js";

const failure = (promise) => promise.then(expect.unreachable, (error) => error);
const client = (url, options) => new Http({ url, token: "the-token", retryDelaysMs: [0, 0, 0, 0], ...options });

/** Starts a server on loopback, and returns its `host:port`. */
async function listen(server) {
  const sockets = [];
  server.on("connection", (socket) => sockets.push(socket.on("error", () => {})));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return `127.0.0.1:${server.address().port}`;
}
const serve = async (handle) => `http://${await listen(createServer(handle))}`;

/** A PUT that reuses one buffer for chunks of these sizes, as the file reader does. */
function upload(sizes, sent = createHash("md5")) {
  const buffer = Buffer.alloc(Math.max(...sizes));
  async function* body() {
    for (const [index, size] of sizes.entries()) {
      sent.update(buffer.fill(index).subarray(0, size));
      yield buffer.subarray(0, size);
    }
  }
  const headers = { "content-length": String(sizes.reduce((a, b) => a + b)) };
  return { method: "PUT", url: "/api/f", headers, body, repeatable: true };
}

afterEach(() => vi.unstubAllEnvs());

test("a redirect to another origin carries no token", async () => {
  const store = await serve((request, response) => response.end(request.headers.authorization ?? "none"));
  const url = await serve((_, response) => response.writeHead(302, { location: `${store}/f` }).end());
  expect((await client(url).text({ url: "/api/f" })).text).toBe("none");
});

test.each([
  ["undici", undefined],
  ["fetch", fetch],
])("a reused buffer arrives intact at a slow reader, through %s", async (_, fetch) => {
  const url = await serve(async (request, response) => {
    const hash = createHash("md5");
    for await (const chunk of request) await new Promise((next) => setImmediate(next, hash.update(chunk)));
    response.end(hash.digest("hex"));
  });
  const sent = createHash("md5");
  const sizes = Array.from({ length: 400 }, (_, n) => [2 ** 20, 100, 9000, 65_535, 65_536, 140_000, 1, 3000][n % 8]);
  expect((await client(url, { fetch }).text(upload(sizes, sent))).text).toBe(sent.digest("hex"));
});

test("a reset and a stall are both retried, and the stall is told with its seconds", async () => {
  const steps = [(response) => response.destroy(), () => {}];
  const url = await serve((_, response) => (steps.shift() ?? (() => response.end("at last")))(response));
  const notices = [];
  const http = client(url, { timeoutMs: 1000, onNotice: ({ message }) => notices.push(message) });
  expect((await http.text({ url: "/api/x" })).text).toBe("at last");
  expect(notices.slice(0, 2)).toEqual([expect.stringContaining("broke"), expect.stringContaining("for 1 s")]);
});

test("an answer that is cut short is never taken for whole", async () => {
  const url = await serve((_, response) => {
    response.writeHead(200, { "content-length": 100 }).write("half", () => response.destroy());
  });
  expect(await failure(client(url).text({ url: "/api/x" }))).toMatchObject({ code: "connection_lost" });
});

test("an interrupt ends a request that hangs", async () => {
  const stop = new AbortController();
  const url = await serve(() => stop.abort());
  expect(await failure(client(url).text({ url: "/api/x", signal: stop.signal }))).toBeInstanceOf(AbortedError);
});

test("a failure of the body's own source is not blamed on the line", async () => {
  const url = await serve((request) => request.resume());
  async function* body() {
    yield Buffer.alloc(10);
    throw new InputError("file_changed", "Changed.");
  }
  expect(await failure(client(url).text({ ...upload([20]), body }))).toMatchObject({ code: "file_changed" });
});

describe("a 413 before the body ends", () => {
  const REFUSAL = "HTTP/1.1 413 Too Large\r\ncontent-length: 0\r\nconnection: close\r\n\r\n";
  const large = () => upload(Array(64).fill(2 ** 20));

  test("is recognised where the server hangs up at once", async () => {
    const host = await listen(net.createServer((s) => s.once("data", () => s.write(REFUSAL, () => s.destroy()))));
    expect(await failure(client(`http://${host}`).text(large()))).toMatchObject({ code: "too_large", status: 413 });
  });

  test("is recognised where the answer is always lost to a client that keeps sending", async () => {
    let connections = 0;
    const server = net.createServer((socket) => {
      let received = 0;
      // The first connection is never answered, however slowly its bytes come on a busy machine.
      const answer = connections++ > 0 ? setTimeout(() => socket.end(REFUSAL), 50) : undefined;
      socket.on("data", ({ length }) => {
        received += length;
        if (received < 10_000) return;
        clearTimeout(answer);
        socket.resetAndDestroy();
      });
    });
    const statuses = [];
    const http = client(`http://${await listen(server)}`, { onRequest: ({ status }) => statuses.push(status) });
    expect(await failure(http.text(large()))).toMatchObject({ code: "too_large" });
    expect(statuses[0]).toBeUndefined();
  });
});

test("a server that does not speak TLS fails at once, as such", async () => {
  const url = await serve((_, response) => response.end());
  const error = await failure(client(url.replace("http:", "https:")).text({ url: "/api/x" }));
  expect(error).toMatchObject({ code: "tls" });
});

test("each address of a server gets more than Node's 250 ms to answer", async () => {
  const url = await serve((_, response) => response.end());
  const connect = vi.spyOn(net, "connect");
  onTestFinished(() => connect.mockRestore());
  await client(url).text({ url: "/api/x" });
  expect(connect.mock.calls[0][0]).toMatchObject({ autoSelectFamily: true, autoSelectFamilyAttemptTimeout: 2500 });
});

describe("proxies", () => {
  /** A proxy that refuses every tunnel, and a server behind it that counts who comes directly. */
  async function network() {
    const seen = { tunnels: [], direct: 0 };
    const refusing = createServer((_, response) => response.end("through the proxy"));
    refusing.on("connect", ({ url, headers }, socket) => {
      seen.tunnels.push({ url, headers });
      socket.end("HTTP/1.1 407 Proxy Authentication Required\r\n\r\n");
    });
    const host = await listen(
      net.createServer((socket) => {
        seen.direct++;
        socket.destroy();
      }),
    );
    const ask = (options) => failure(client(`https://${host}`, { retryDelaysMs: [], ...options }).text({ url: "/x" }));
    return { proxy: await listen(refusing), host, seen, ask };
  }

  test.each([
    ["http://user:pass@", "user:pass"],
    ["user:pass@", "user:pass"],
    ["http://user:100%@", "user:100%"],
    ["http://user@", "user:"],
  ])("HTTPS_PROXY=%sHOST gets a tunnel, and no token", async (start, credentials) => {
    const { proxy, host, seen, ask } = await network();
    vi.stubEnv("HTTPS_PROXY", start + proxy);
    const error = await ask();
    expect(error).toMatchObject({ code: "proxy", message: expect.stringContaining("407") });
    const login = `Basic ${btoa(credentials)}`;
    expect(seen).toMatchObject({ direct: 0, tunnels: [{ url: host, headers: { "proxy-authorization": login } }] });
    expect(JSON.stringify(seen)).not.toContain("the-token");
  });

  test.each([
    ["NO_PROXY", { NO_PROXY: "other.test,127.0.0.1" }, {}],
    ["a CIDR block in NO_PROXY", { NO_PROXY: "127.0.0.0/8" }, {}],
    ["`proxy: false`", {}, { proxy: false }],
  ])("%s goes round it", async (_, env, options) => {
    const { proxy, seen, ask } = await network();
    for (const pair of Object.entries({ HTTPS_PROXY: `http://${proxy}`, ...env })) vi.stubEnv(...pair);
    await ask(options);
    expect(seen).toEqual({ direct: 1, tunnels: [] });
  });

  test("plain http on loopback never passes one", async () => {
    const { proxy } = await network();
    for (const name of ["HTTP_PROXY", "HTTPS_PROXY"]) vi.stubEnv(name, `http://${proxy}`);
    const url = await serve((_, response) => response.end("direct"));
    expect((await client(url).text({ url: "/api/x" })).text).toBe("direct");
  });

  test("an unusable HTTPS_PROXY is named, without its password", async () => {
    const { ask } = await network();
    vi.stubEnv("HTTPS_PROXY", "http://user:hunter2@[");
    const error = await ask();
    expect(error.code).toBe("bad_proxy");
    expect(error.message + error.hint).not.toContain("hunter2");
  });
});
