import type * as z from "zod";
import { InputError, NetworkError } from "../errors.js";
import type { HttpRequest } from "../http/http.js";
import type { CallOptions, Session } from "../session.js";
import { recallTrait, rememberTrait, type ServerTrait } from "../state/server-traits.js";
import { pageOf, phrase, RecordSchema } from "../wire/record.js";

/** No search reaches past this many hits. */
const RESULT_WINDOW = 10_000;

/** Zenodo's limit for guests, and the lowest one that has been seen. */
const MODEST_PAGE_SIZE = 25;
const FALLBACK_PAGE_SIZES = [MODEST_PAGE_SIZE, 10];

export interface PageOptions extends CallOptions {
  /** The first page is number 1. */
  page?: number;
  size?: number;
}

export interface Page<T> {
  hits: T[];
  /** The number of hits on all pages together. */
  total: number;
  page: number;
  size: number;
  hasNext: boolean;
}

type Search = Pick<HttpRequest, "url" | "query">;

/** Names the limit of one kind of search, such as that of a record's versions for guests. */
function pageLimitTrait({ http }: Session, { url }: Search): ServerTrait {
  const segments = url
    .replace(/^.*?\/api\/|\?.*$/g, "")
    .split("/")
    .filter(Boolean);
  return `largest page of ${segments[0]}/${segments.at(-1)} for ${http.hasToken ? "users" : "guests"}`;
}

async function largestPageSize(session: Session, search: Search): Promise<number> {
  const { http, profile } = session;
  const configured = http.hasToken ? profile.maxPageSize : profile.maxGuestPageSize;
  const learnt = await recallTrait(session, pageLimitTrait(session, search));
  return Math.min(configured, learnt ?? configured);
}

/** The size to try after a failure, if the failure may be a refusal of `size`. */
function smallerPageSize(error: unknown, size: number): number | undefined {
  if (!(error instanceof InputError) || error.status !== 400) return undefined;
  const texts = [error.message, ...(error.problems ?? []).map(({ field, message }) => `${field} ${message}`)];
  const aboutSize = texts.find((text) => /\bsize\b/i.test(text));
  // Not every server says what it refused, so one modest size is tried in any case.
  if (aboutSize === undefined) return size > MODEST_PAGE_SIZE ? MODEST_PAGE_SIZE : undefined;
  const namedLimits = (aboutSize.match(/\d+/g) ?? []).map(Number).filter((limit) => limit > 1 && limit < size);
  return namedLimits[0] ?? FALLBACK_PAGE_SIZES.find((fallback) => fallback < size);
}

/**
 * Reads one page. A single record with an approximate date range, such as `2020~/2021`, makes the server fail to write
 * a whole page of records in its own media type. Such a page is read as plain JSON, which has all that we use.
 */
function readPage<T>({ http }: Session, request: HttpRequest, hit: z.ZodType<T>) {
  const listsRecords = Object.is(hit, RecordSchema);
  const read = (headers?: HttpRequest["headers"]) => http.json({ ...request, headers, repeatable: false }, pageOf(hit));
  const readEitherWay = () =>
    read().catch((error) => {
      if (!listsRecords || !(error instanceof NetworkError) || error.status !== 500) throw error;
      // Zenodo answers plain JSON in an older shape, which fails here. The first failure is then the one to report.
      return read({ accept: "application/json" }).catch(() => Promise.reject(error));
    });
  return http.retry(readEitherWay, request.signal);
}

/** One page of a search. A `size` over what the server gives is lowered to that, and the limit is remembered. */
export async function fetchPage<T>(
  session: Session,
  search: Search,
  hit: z.ZodType<T>,
  { page = 1, size: wantedSize, signal }: PageOptions,
): Promise<Page<T>> {
  const largest = await largestPageSize(session, search);
  const firstSize = Math.min(wantedSize ?? largest, largest);
  checkPage(page, firstSize);

  let size = firstSize;
  for (;;) {
    try {
      const request = { url: search.url, query: { ...search.query, page, size }, signal };
      const answer = await readPage(session, request, hit);
      if (size < firstSize) await rememberTrait(session, pageLimitTrait(session, search), size);
      const { hits, total = hits.length } = answer.hits;
      const hasNext = Boolean(answer.links?.next) && hits.length > 0 && (page + 1) * size <= RESULT_WINDOW;
      return { hits, total, page, size, hasNext };
    } catch (error) {
      const smaller = smallerPageSize(error, size);
      if (smaller === undefined) throw error;
      size = smaller;
    }
  }
}

function checkPage(page: number, size: number): void {
  if (![page, size].every((number) => Number.isInteger(number) && number > 0)) {
    throw new InputError("bad_page", "A page and its size are whole numbers from 1 up.");
  }
  if (page * size > RESULT_WINDOW) {
    throw new InputError("too_deep", `The server gives the first ${RESULT_WINDOW} hits of a search, and no more.`, {
      hint: "Narrow the search, or sort it the other way.",
    });
  }
}

/** Yields the hits of every page. Each page is fetched when it is needed. It throws if the server holds some back. */
export async function* everyHit<T>(pageAt: (page: number) => Promise<Page<T>>): AsyncGenerator<T, void, undefined> {
  for (let number = 1; ; number++) {
    const { hits, total, size, hasNext } = await pageAt(number);
    yield* hits;
    if (hasNext) continue;
    const shown = number * size;
    const isCutOff = total > shown && shown + size > RESULT_WINDOW;
    if (!isCutOff) return;
    throw new InputError("too_deep", `The server gives only the first ${shown} of ${total} hits.`, {
      hint: "Narrow the search.",
    });
  }
}

/** Gathers hits into a list, and asks for no page beyond the one that fills it. */
export async function takeHits<T>(hits: AsyncIterable<T>, most = Number.POSITIVE_INFINITY): Promise<T[]> {
  const taken: T[] = [];
  for await (const hit of hits) if (taken.push(hit) >= most) break;
  return taken;
}

/** The words of typed text. Lone punctuation matches nothing and would make the whole query fail, so it is left out. */
function searchWords(text: string): string[] {
  const words = text.split(/[\s\p{Cc}]+/u).filter(Boolean);
  const meaningful = words.filter((word) => /[\p{L}\p{N}]/u.test(word));
  return meaningful.length > 0 ? meaningful : words;
}

/**
 * Turns typed text into a query that needs every word and takes none for an operator. If `unfinishedIn` names a field,
 * the last word may also be the start of a word in that field. An empty name stands for the search's default fields.
 */
export function wordsQuery(text: string | undefined, unfinishedIn?: string): string | undefined {
  const words = searchWords(text ?? "");
  const terms = words.map((word, index) => {
    const mayBeUnfinished = unfinishedIn !== undefined && index === words.length - 1 && /^[\p{L}\p{N}]+$/u.test(word);
    if (!mayBeUnfinished) return phrase(word);
    const field = unfinishedIn ? `${unfinishedIn}:` : "";
    return `(${phrase(word)} OR ${field}${word.toLowerCase()}*)`;
  });
  return terms.join(" AND ") || undefined;
}

/** Joins queries into one that needs all of them. */
export function allOf(...queries: (string | undefined)[]): string | undefined {
  const given = queries.filter((query) => query?.trim());
  return given.length > 1 ? given.map((query) => `(${query})`).join(" AND ") : given[0];
}

/** Web servers refuse an address of more than about 4,000 bytes. */
const MAX_QUERY_LENGTH = 3000;

export function fitsInAddress(q: string): boolean {
  return new URLSearchParams({ q }).toString().length <= MAX_QUERY_LENGTH;
}
