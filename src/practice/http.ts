import type { Context, Hono } from "hono";
import type { Traits } from "./flavor.js";
import { isObject, type Json } from "./model.js";
import type { Store } from "./store.js";

/** The one user's token. It is no secret: all that it opens is a folder on this machine. */
export const TOKEN = "practice-token";
const VENDOR_TYPE = "application/vnd.inveniordm.v1+json";

/** What every route works with. */
export interface Site {
  url: string;
  store: Store;
  traits: Traits;
  /** How long a new draft stays out of searches. */
  indexLagMs: number;
  /** Whether the first publish is taken for spam, which blocks the account. */
  blocksAsSpam: boolean;
  /** The account is blocked, so its token counts as none. */
  blocked?: boolean;
}

export type Routes = (app: Hono, site: Site) => void;

export interface FieldError {
  field: string;
  messages: string[];
}

/** Thrown anywhere in a route, it becomes the answer. */
export class Refused extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly errors?: FieldError[],
  ) {
    super(message);
  }
}

export const denied = () => new Refused(403, "Permission denied.");
export const notFound = (message = "Not found.") => new Refused(404, message);
export const crashed = () => new Refused(500, "The server met an internal error.");
export const notServed = (what: string) => new Refused(501, `${what} is not in the practice repository.`);
export const rejected = (errors: FieldError[]) => new Refused(400, "A validation error occurred.", errors);
export const invalid = (field: string, message: string) => rejected([{ field, messages: [message] }]);

export function answer(body: unknown, status = 200, headers: Record<string, string> = {}): Response {
  return Response.json(body, { status, headers });
}

export function noContent(): Response {
  return new Response(null, { status: 204 });
}

/** A wrong token counts as none. */
export function isUser(c: Context): boolean {
  return c.req.header("authorization") === `Bearer ${TOKEN}`;
}

export function requireUser(c: Context): void {
  if (!isUser(c)) throw denied();
}

export function wantsVendorType(c: Context): boolean {
  return c.req.header("accept")?.includes(VENDOR_TYPE) ?? false;
}

/** A yes-or-no query parameter; `undefined` if it is absent. */
export function flag(c: Context, name: string): boolean | undefined {
  const value = c.req.query(name);
  return value === undefined ? undefined : /^(1|true)$/i.test(value);
}

export function requireContentType(c: Context, type: string): void {
  if (c.req.header("content-type")?.split(";")[0]?.trim() !== type) {
    throw new Refused(415, `Invalid 'Content-Type' header. Expected one of: ${type}`);
  }
}

/** The request's JSON, or `undefined` if it has no body. */
export async function readJson(c: Context): Promise<unknown> {
  const bytes = await c.req.arrayBuffer();
  if (bytes.byteLength === 0) return undefined;
  requireContentType(c, "application/json");
  let text: string;
  try {
    text = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw crashed();
  }
  try {
    return JSON.parse(text);
  } catch {
    throw new Refused(400, "Unable to decode JSON data in request body.");
  }
}

export async function readObject(c: Context): Promise<Json> {
  const body = (await readJson(c)) ?? {};
  if (!isObject(body)) throw invalid("_schema", "Invalid input type.");
  return body;
}

export function listOf(hits: readonly unknown[]) {
  return { hits: { hits, total: hits.length } };
}

const RESULT_WINDOW = 10_000;

/** The page of `hits` that the request asks for. */
export function pageOf<T>(c: Context, site: Site, hits: readonly T[], view: (hit: T) => unknown = (hit) => hit) {
  const page = Number(c.req.query("page") ?? 1);
  const size = Number(c.req.query("size") ?? 25);
  if (![page, size].every((number) => Number.isInteger(number) && number > 0) || page * size > RESULT_WINDOW) {
    throw new Refused(400, "Invalid querystring parameters.");
  }
  const address = (number: number) => {
    const url = new URL(c.req.url);
    url.searchParams.set("page", String(number));
    url.searchParams.set("size", String(size));
    return site.url + url.pathname + url.search;
  };
  return {
    hits: { hits: hits.slice((page - 1) * size, page * size).map(view), total: hits.length },
    links: {
      self: address(page),
      prev: page > 1 ? address(page - 1) : undefined,
      next: page * size < hits.length ? address(page + 1) : undefined,
    },
  };
}
