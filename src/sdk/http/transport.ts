import { Readable } from "node:stream";
import type { Dispatcher } from "undici";
import { type ProxyServer, proxyFor } from "./proxy.js";

export interface Outgoing {
  method: string;
  url: URL;
  headers: Record<string, string>;
  body?: string | AsyncIterable<Uint8Array>;
  signal: AbortSignal;
}

export interface Incoming {
  status: number;
  /** Names are lower case. */
  headers: Record<string, string | undefined>;
  body: AsyncIterable<Uint8Array>;
}

/** Carries one request. It follows no redirect, and has no timeout once connected. */
export type Transport = (request: Outgoing) => Promise<Incoming>;

/** A socket is done with a write of this size before undici asks for the next. A smaller one may sit in its queue. */
const UNQUEUED = 64 * 1024;

/** The caller reuses its buffers, so a chunk that may be kept has to be a copy. */
async function* copying(chunks: AsyncIterable<Uint8Array>, below = Number.POSITIVE_INFINITY) {
  for await (const chunk of chunks) yield chunk.length < below ? Buffer.from(chunk) : chunk;
}

const CONNECTION_SETTINGS = {
  // gunicorn closes an idle connection after 2 s and does not say so. A request that meets that is lost.
  keepAliveTimeout: 1500,
  // `exchange` watches for silence, so undici's own limits on a whole request are off.
  headersTimeout: 0,
  bodyTimeout: 0,
};

// Where a name has both IPv4 and IPv6 addresses, Node gives each only 250 ms, which is too little for a distant server.
const CONNECT_SETTINGS = { autoSelectFamily: true, autoSelectFamilyAttemptTimeout: 2500, timeout: 20_000 };

async function makeDispatcher(proxy: ProxyServer | undefined): Promise<Dispatcher> {
  const { Agent, ProxyAgent } = await import("undici");
  if (!proxy) return new Agent({ ...CONNECTION_SETTINGS, connect: CONNECT_SETTINGS });
  const { username, password = "" } = proxy;
  const settings = { ...CONNECTION_SETTINGS, proxyTls: CONNECT_SETTINGS };
  const uri = new URL(proxy.url);
  if (username === undefined) return new ProxyAgent({ ...settings, uri: uri.href });
  if (uri.protocol.startsWith("socks")) {
    Object.assign(uri, { username: encodeURIComponent(username), password: encodeURIComponent(password) });
    return new ProxyAgent({ ...settings, uri: uri.href });
  }
  const token = `Basic ${Buffer.from(`${username}:${password}`).toString("base64")}`;
  return new ProxyAgent({ ...settings, uri: uri.href, token });
}

export function undiciTransport(namedProxy: string | false | undefined): Transport {
  const dispatchers = new Map<"direct" | "proxied", Promise<Dispatcher>>();
  return async ({ url, body, ...rest }) => {
    const proxy = proxyFor(url, namedProxy);
    const route = proxy ? "proxied" : "direct";
    const making = dispatchers.get(route) ?? makeDispatcher(proxy);
    dispatchers.set(route, making);
    const dispatcher = await making;
    const { request } = await import("undici");
    // undici takes an async iterable, and with no stream in between it reads only as fast as it sends.
    const payload = typeof body === "object" ? copying(body, UNQUEUED) : body;
    const answer = await request(url, { ...rest, body: payload as Readable | string | undefined, dispatcher });
    const headers = Object.entries(answer.headers).map(([name, value]) => [name, value?.toString()]);
    return { status: answer.statusCode, headers: Object.fromEntries(headers), body: answer.body };
  };
}

const BYTES = { objectMode: false };

export function fetchTransport(fetch: typeof globalThis.fetch): Transport {
  return async ({ url, body, ...rest }) => {
    const stream =
      typeof body === "object" ? (Readable.toWeb(Readable.from(copying(body), BYTES)) as ReadableStream) : body;
    const answer = await fetch(url.href, { ...rest, body: stream, redirect: "manual", duplex: "half" });
    return {
      status: answer.status,
      headers: Object.fromEntries(answer.headers),
      body: answer.body ?? Readable.from([]),
    };
  };
}
