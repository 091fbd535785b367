import { Readable } from "node:stream";
import type { Dispatcher } from "undici";
import { InputError } from "../errors.js";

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

/** The proxy to use, or "" for none. Like curl, it takes `host:port` with no scheme. */
function proxyAddress(proxy: string | false | undefined): string {
  const named = proxy ?? (process.env.https_proxy || process.env.HTTPS_PROXY);
  if (!named) return "";
  const url = URL.parse(named.includes("://") ? named : `http://${named}`);
  if (url && /^(https?|socks5?):$/.test(url.protocol)) return url.href;
  throw new InputError("bad_proxy", "The proxy's address is not one that can be used.", {
    hint: "Write HTTPS_PROXY like http://proxy.example.org:3128.",
  });
}

export function undiciTransport(proxy: string | false | undefined): Transport {
  let dispatcher: Dispatcher | undefined;
  return async ({ url, body, ...rest }) => {
    const { EnvHttpProxyAgent, request } = await import("undici");
    dispatcher ??= new EnvHttpProxyAgent({
      // Plain http is loopback only, and a proxy would see its token.
      httpProxy: "",
      httpsProxy: proxyAddress(proxy),
      // gunicorn closes an idle connection after 2 s and does not say so. A request that meets that is lost.
      keepAliveTimeout: 1500,
      headersTimeout: 0,
      bodyTimeout: 0,
    });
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
