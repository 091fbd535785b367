// A loopback proxy that misbehaves on demand. Plain Node, so that the benchmark can use it too.
import http from "node:http";
import https from "node:https";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";

/**
 * @typedef {object} Seen One request, as `rule` gets it and `requests` lists it.
 * @property {number} index Its place in `requests`.
 * @property {string} method
 * @property {string} url The path with its query.
 * @property {string} path
 * @property {object} headers
 * @property {number} length Its `Content-Length`, or 0.
 * @property {boolean} store Whether it goes to the file store.
 * @property {number} bytes How much of its body has been passed on.
 * @property {number} [status] What the server answered, or the proxy in its place.
 * @property {Action} [action]
 *
 * @typedef {object} Action What to do to one request. Offsets count the bytes of a body.
 * @property {number} [delay] Wait so many milliseconds first.
 * @property {number} [rate] Carry at most so many bytes a second, each way.
 * @property {Answer} [answer] Answer in the server's place; it never sees the request.
 * @property {number | true} [cut] Reset both connections at this offset of the request; `true` is 0.
 * @property {number | true} [stall] Carry nothing past this offset of the request, until the client gives up.
 * @property {number | true} [corrupt] Flip the byte at this offset of the request.
 * @property {true | "stall" | Answer} [lose] Let the server act, then reset, stay silent or give this answer.
 * @property {number | true} [cutAnswer] As `cut`, for the answer.
 * @property {number | true} [stallAnswer]
 * @property {number | true} [corruptAnswer]
 * @property {(json: any) => any} [editAnswer] Replace a JSON answer with what this returns.
 *
 * @typedef {{ status: number, headers?: object, body?: string | object }} Answer
 */

/** What a gateway in front of the server says when it fails. */
export function gatewayError(status = 502) {
  const title = `${status} ${http.STATUS_CODES[status]}`;
  const body = `<html><head><title>${title}</title></head><body><h1>${title}</h1></body></html>`;
  return { status, headers: { "content-type": "text/html" }, body };
}

export function tooManyRequests(seconds = 0) {
  return { status: 429, headers: { "retry-after": String(seconds) }, body: { status: 429, message: "Slow down." } };
}

const offset = (at) => (at === true ? 0 : (at ?? Number.POSITIVE_INFINITY));
const ended = (signal) => signal.aborted || new Promise((done) => signal.addEventListener("abort", done));

function drained(stream) {
  return new Promise((resolve) => {
    const done = () => {
      stream.off("drain", done).off("close", done);
      resolve();
    };
    stream.on("drain", done).on("close", done);
  });
}

/** Passes a body on, chunk by chunk, with its faults. It throws where the line is to break. */
async function* carry(chunks, { cut, stall, corrupt, rate, signal, count }) {
  const stopAt = Math.min(offset(cut), offset(stall));
  const started = performance.now();
  let passed = 0;
  for await (let chunk of chunks) {
    const flip = offset(corrupt) - passed;
    if (flip >= 0 && flip < chunk.length) {
      chunk = Buffer.from(chunk);
      chunk[flip] ^= 0xff;
    }
    chunk = chunk.subarray(0, Math.min(chunk.length, stopAt - passed));
    passed += chunk.length;
    const early = rate ? (passed / rate) * 1000 - (performance.now() - started) : 0;
    if (early >= 1) await sleep(early, undefined, { signal });
    count?.(chunk.length);
    if (chunk.length > 0) yield chunk;
    if (passed >= stopAt) break;
  }
  if (passed < stopAt) return;
  if (offset(stall) === stopAt) await ended(signal);
  throw new Error("The proxy broke the line.");
}

function reply(response, { status, headers, body = "" }) {
  const isJson = typeof body !== "string";
  response.writeHead(status, { ...(isJson && { "content-type": "application/json" }), ...headers });
  response.end(isJson ? JSON.stringify(body) : body);
}

async function relay({ request, response, seen, target, agent, rewrite, signal }) {
  const { delay, rate, answer, cut, stall, corrupt, lose, ...later } = seen.action ?? {};
  if (delay) await sleep(delay, undefined, { signal });
  if (answer) {
    seen.status = answer.status;
    request.resume();
    return reply(response, answer);
  }
  // With no body, the headers are the whole request: they must not get through either.
  if (offset(stall) === 0) await ended(signal);
  if (offset(cut) === 0 || offset(stall) === 0) throw new Error("The proxy broke the line.");

  const headers = { ...request.headers, host: target.host };
  delete headers.expect;
  const { hostname: host, port } = target;
  const outgoing = http.request({ host, port, path: request.url, method: request.method, headers, agent, signal });
  const count = (bytes) => {
    seen.bytes += bytes;
  };
  const send = async () => {
    const chunks = request.iterator({ destroyOnReturn: false });
    for await (const chunk of carry(chunks, { cut, stall, corrupt, rate, signal, count })) {
      // A server may answer and hang up before the body ends. The rest is still read, so the client gets that answer.
      if (!outgoing.destroyed && !outgoing.write(chunk)) await drained(outgoing);
    }
    outgoing.end();
  };
  const incoming = await new Promise((resolve, reject) => {
    outgoing.on("response", resolve).on("error", reject);
    send().catch((error) => {
      // A moment for the bytes before the cut to leave.
      setTimeout(() => {
        outgoing.destroy(error);
        reject(error);
      }, 5);
    });
  });
  seen.status = incoming.statusCode;

  if (lose) {
    await buffer(incoming);
    if (typeof lose === "object") return reply(response, lose);
    if (lose === "stall") await ended(signal);
    throw new Error("The proxy lost the answer.");
  }
  const head = { ...incoming.headers };
  for (const name of ["connection", "keep-alive", "transfer-encoding"]) delete head[name];
  if (head.location) head.location = rewrite(head.location);
  let chunks = incoming;
  const isFile = request.method === "GET" && seen.status < 300 && (seen.store || seen.path.endsWith("/content"));
  if (/json/.test(head["content-type"] ?? "") && !isFile && request.method !== "HEAD") {
    const text = rewrite((await buffer(incoming)).toString());
    chunks = [Buffer.from(later.editAnswer ? JSON.stringify(later.editAnswer(JSON.parse(text))) : text)];
    head["content-length"] = chunks[0].length;
  }
  response.writeHead(seen.status, head).flushHeaders();
  const faults = { cut: later.cutAnswer, stall: later.stallAnswer, corrupt: later.corruptAnswer };
  await pipeline(carry(chunks, { ...faults, rate, signal }), response);
}

/**
 * Starts a proxy before `targetUrl` and rewrites the links in its answers to lead back through it.
 *
 * `rule(request)` returns (or resolves to) an `Action`, or nothing to let the request pass; `proxy.rule` can be
 * replaced later. `store` is the address of the server's S3 store, which then gets a port of its own under the same
 * rule. `port` fixes the proxy's port, and `tls` (a `key` and a `cert`) makes it https.
 * `idle()` breaks the lines that are stalled, and resolves once no request is under way.
 *
 * @param {string} targetUrl
 * @param {{ rule?: (request: Seen) => Action | undefined | Promise<Action | undefined>, store?: string, port?: number, tls?: object }} [options]
 */
export async function startProxy(targetUrl, { rule, store, port = 0, tls } = {}) {
  // A fresh connection each time: one that the server closes while idle would be a fault that nobody asked for.
  const agent = new http.Agent({ keepAlive: false });
  const origins = new Map();
  const rewrite = (text) => [...origins].reduce((result, [real, ours]) => result.replaceAll(real, ours), text);
  const underWay = new Set();
  // A stalled line is not being read, so it may never show that its client has left.
  const stalled = new Set();
  const servers = [];

  async function handle(request, response, target) {
    const left = new AbortController();
    response.on("close", () => response.writableFinished || left.abort());
    const seen = {
      index: proxy.requests.length,
      method: request.method,
      url: request.url,
      path: request.url.split("?")[0],
      headers: request.headers,
      length: Number(request.headers["content-length"] ?? 0),
      store: target.origin !== new URL(targetUrl).origin,
      bytes: 0,
    };
    proxy.requests.push(seen);
    // Outside the `try`: a rule that throws is a fault in the test, and must not pass for one of the line.
    seen.action = (await proxy.rule?.(seen)) || undefined;
    if (seen.action?.stall !== undefined) stalled.add(response);
    try {
      await relay({ request, response, seen, target, agent, rewrite, signal: left.signal });
    } catch {
      response.destroy();
    } finally {
      stalled.delete(response);
    }
  }

  async function listen(address, onPort) {
    const target = new URL(address);
    const options = { ...tls, requestTimeout: 0, keepAliveTimeout: 120_000 };
    const server = (tls ? https : http).createServer(options, (request, response) => {
      const work = handle(request, response, target).finally(() => underWay.delete(work));
      underWay.add(work);
    });
    await new Promise((resolve, reject) => server.on("error", reject).listen(onPort, "127.0.0.1", resolve));
    servers.push(server);
    origins.set(target.origin, `${tls ? "https" : "http"}://127.0.0.1:${server.address().port}`);
    return origins.get(target.origin);
  }

  const proxy = {
    rule,
    /** @type {Seen[]} */
    requests: [],
    url: await listen(targetUrl, port),
    storeUrl: store && (await listen(store, 0)),
    async idle() {
      while (underWay.size > 0) {
        for (const response of stalled) response.destroy();
        await Promise.race([...underWay, sleep(50)]);
      }
    },
    async close() {
      const closed = servers.map((server) => new Promise((done) => server.close(done)));
      for (const server of servers) server.closeAllConnections();
      agent.destroy();
      await Promise.all(closed);
    },
  };
  return proxy;
}
