import type { z } from "zod";
import { InputError } from "../errors.js";
import type { HttpRequest } from "../http/http.js";
import type { CallOptions, Session } from "../session.js";
import { pageOf, phrase } from "../wire/record.js";

/** No search reaches past this many hits. */
const RESULT_WINDOW = 10_000;

export interface PageOptions extends CallOptions {
  /** From 1. */
  page?: number;
  size?: number;
}

export interface Page<T> {
  hits: T[];
  /** Of all pages together. */
  total: number;
  page: number;
  size: number;
  hasNext: boolean;
}

/** One page of a search. A `size` over what the server gives is lowered to that. */
export async function fetchPage<T>(
  session: Session,
  { url, query }: Pick<HttpRequest, "url" | "query">,
  hit: z.ZodType<T>,
  { page = 1, size: asked, signal }: PageOptions,
): Promise<Page<T>> {
  const { http, profile } = session;
  const most = http.hasToken ? profile.maxPageSize : profile.maxGuestPageSize;
  const size = Math.min(asked ?? most, most);
  if (![page, size].every((number) => Number.isInteger(number) && number > 0)) {
    throw new InputError("bad_page", "A page and its size are whole numbers from 1 up.");
  }
  if (page * size > RESULT_WINDOW) {
    throw new InputError("too_deep", `The server gives the first ${RESULT_WINDOW} hits of a search, and no more.`, {
      hint: "Narrow the search, or sort it the other way.",
    });
  }
  const answer = await http.json({ url, query: { ...query, page, size }, signal }, pageOf(hit));
  const { hits, total = hits.length } = answer.hits;
  const hasNext = Boolean(answer.links?.next) && hits.length > 0 && (page + 1) * size <= RESULT_WINDOW;
  return { hits, total, page, size, hasNext };
}

/** The hits of page after page, each fetched when it is needed. */
export async function* everyHit<T>(
  session: Session,
  pageAt: (page: number) => Promise<Page<T>>,
): AsyncGenerator<T, void, undefined> {
  for (let number = 1; ; number++) {
    const { hits, total, size, hasNext } = await pageAt(number);
    yield* hits;
    if (hasNext) continue;
    if (total > number * size && (number + 1) * size > RESULT_WINDOW) {
      const message = `The server gives only the first ${number * size} of ${total} hits. Narrow the search for the rest.`;
      session.notify({ code: "result_window", message, params: { shown: number * size, total } });
    }
    return;
  }
}

/** Gathers hits into a list, and asks for no page beyond the one that fills it. */
export async function takeHits<T>(hits: AsyncIterable<T>, most = Number.POSITIVE_INFINITY): Promise<T[]> {
  const taken: T[] = [];
  for await (const hit of hits) if (taken.push(hit) >= most) break;
  return taken;
}

/**
 * Typed text as a query that needs every word and holds no operator. The last word may also be the start of one in
 * the field `unfinishedIn`.
 */
export function wordsQuery(text: string | undefined, unfinishedIn?: string): string | undefined {
  const words = (text ?? "").split(/[\s\p{Cc}]+/u).filter(Boolean);
  // A lone dash matches nothing, and would take the other words down with it.
  const meaningful = words.filter((word) => /[\p{L}\p{N}]/u.test(word));
  const terms = (meaningful.length > 0 ? meaningful : words).map((word, index, all) =>
    unfinishedIn && index === all.length - 1 && /^[\p{L}\p{N}]+$/u.test(word)
      ? `(${phrase(word)} OR ${unfinishedIn}:${word.toLowerCase()}*)`
      : phrase(word),
  );
  return terms.join(" AND ") || undefined;
}

/** The query that needs all of these. */
export function allOf(...queries: (string | undefined)[]): string | undefined {
  const given = queries.filter((query) => query?.trim());
  return given.length > 1 ? given.map((query) => `(${query})`).join(" AND ") : given[0];
}
