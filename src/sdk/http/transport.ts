import { Readable } from "node:stream";
import { proxyFor } from "./proxy.js";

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

export function undiciTransport(namedProxy: string | false | undefined): Transport {
  const transports = new Map<"direct" | "proxied", Promise<Transport>>();
  return async ({ body, ...rest }) => {
    const proxy = proxyFor(rest.url, namedProxy);
    const route = proxy ? "proxied" : "direct";
    const opening = transports.get(route) ?? import("./undici.js").then((undici) => undici.transportThrough(proxy));
    transports.set(route, opening);
    const transport = await opening;
    return transport({ ...rest, body: typeof body === "object" ? copying(body, UNQUEUED) : body });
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
