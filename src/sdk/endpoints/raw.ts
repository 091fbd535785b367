import { Readable } from "node:stream";
import * as z from "zod";
import { option } from "../advice.js";
import { number, object } from "../arguments.js";
import { InputError } from "../errors.js";
import { redact } from "../http/address.js";
import { readBytes } from "../http/exchange.js";
import type { HttpRequest } from "../http/http.js";
import { CallOptions, type Session } from "../session.js";

/** Bytes to send as they are. A stream is sent once, so give a function that opens it if a 429 should be outlasted. */
export type ApiBody = string | Uint8Array | Blob | AsyncIterable<Uint8Array> | (() => AsyncIterable<Uint8Array>);

export const ApiOptions = z.object({
  ...CallOptions.shape,
  query: object<Record<string, string | number | boolean | undefined>>().optional(),
  headers: object<Record<string, string>>().optional(),
  json: z.unknown().optional(),
  /** Sent unchanged, in place of `json`. Its type is `application/octet-stream` unless `headers` names another. */
  body: z.custom<ApiBody>().optional(),
  /** The length of a streamed `body` in bytes. Most servers refuse a file that comes without it. */
  size: number.optional(),
});
export type ApiOptions = z.infer<typeof ApiOptions>;

export interface ApiAnswer {
  status: number;
  headers: Record<string, string | undefined>;
  /** The answer read as UTF-8. */
  text: string;
  /** The answer exactly as it came. */
  bytes: Uint8Array;
}

export interface StreamedApiAnswer {
  status: number;
  headers: Record<string, string | undefined>;
  /** The answer exactly as it comes. Read it to its end, or leave the loop, to free the connection. */
  body: AsyncIterable<Uint8Array>;
}

const METHODS = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"];
const RESERVED_HEADERS = ["host", "authorization", "content-length"];

/** The address under the server's `/api/` that `path` names. Nothing else is reached with the token. */
function apiUrl(server: string, path: string): string {
  const root = `${server}/api/`;
  const absolute = /^([a-z][a-z\d+.-]*:|\/\/)/i.test(path);
  const url = URL.parse(absolute ? path : root + path.replace(/^\/?(api(\/|$))?/, ""), root);
  if (url?.href.startsWith(root)) return url.href;
  throw new InputError("other_server", `${redact(path)} is not under ${root}.`, {
    hint: `Give a path such as /api/records. Name another server with ${option("url")}.`,
  });
}

function checkedHeaders(given: Record<string, string> = {}): Record<string, string> {
  const headers = Object.entries(given).map(([name, value]) => [name.toLowerCase(), value] as const);
  for (const [name, value] of headers) {
    const isPlainAscii = /^[\w-]+$/.test(name) && /^[\x20-\x7e]*$/.test(value);
    if (isPlainAscii && !RESERVED_HEADERS.includes(name)) continue;
    throw new InputError("bad_header", `The header "${name}" cannot be sent like that.`, {
      hint: "Headers are plain ASCII on one line. Host, Authorization and Content-Length are set for you.",
    });
  }
  return Object.fromEntries(headers);
}

/** Every kind of body as a function that opens it, with its length where that is known. */
function openableBody(body: ApiBody, size: number | undefined): { open(): AsyncIterable<Uint8Array>; size?: number } {
  if (typeof body === "function") return { open: body, size };
  if (typeof body === "string") return openableBody(Buffer.from(body), size);
  if (body instanceof Uint8Array) return { open: () => Readable.from([body]), size: body.length };
  if (body instanceof Blob) return { open: () => body.stream(), size: body.size };
  let wasOpened = false;
  const openOnce = () => {
    if (wasOpened) {
      throw new InputError("bad_data", "The request had to be sent again, but its stream can be read only once.", {
        hint: "Pass `body` as a function that opens the stream.",
      });
    }
    wasOpened = true;
    return body;
  };
  return { open: openOnce, size };
}

function requestFor(session: Session, verb: string, path: string, options: ApiOptions): HttpRequest {
  const { query, json, signal } = options;
  const method = verb.toUpperCase();
  if (!METHODS.includes(method)) {
    throw new InputError("bad_method", `"${verb}" is not an HTTP method.`, {
      hint: "Use GET, POST, PUT, PATCH or DELETE.",
    });
  }
  const request = { method, url: apiUrl(session.http.url, path), query, signal };
  const headers = checkedHeaders(options.headers);
  if (options.body === undefined) return { ...request, headers, json };
  if (json !== undefined) throw new InputError("bad_data", "A request takes `json` or `body`, not both.");
  const { open, size } = openableBody(options.body, options.size);
  headers["content-type"] ??= "application/octet-stream";
  if (size !== undefined) headers["content-length"] = String(size);
  return { ...request, headers, body: open };
}

/** A read may be of a file, and so give anything. */
function open({ http }: Session, request: HttpRequest) {
  return http.open({ ...request, anyContent: request.method === "GET" });
}

function retryIfRead<T>({ http }: Session, { method, signal }: HttpRequest, attempt: () => Promise<T>): Promise<T> {
  return method === "GET" || method === "HEAD" ? http.retry(attempt, signal) : attempt();
}

/** Any call, with the usual token, rate limit and errors, and none of the SDK's rules. Only reads are retried. */
export async function callApi(
  session: Session,
  verb: string,
  path: string,
  options: ApiOptions = {},
): Promise<ApiAnswer> {
  const request = requestFor(session, verb, path, options);
  return retryIfRead(session, request, async () => {
    const { status, headers, body } = await open(session, request);
    const bytes = await readBytes(body);
    return { status, headers, text: bytes.toString("utf8"), bytes };
  });
}

/** `callApi` for an answer of any size. A read is retried only until its first byte has come. */
export async function streamApi(
  session: Session,
  verb: string,
  path: string,
  options: ApiOptions = {},
): Promise<StreamedApiAnswer> {
  const request = requestFor(session, verb, path, options);
  const { status, headers, body } = await retryIfRead(session, request, () => open(session, request));
  return { status, headers, body };
}
