import { InputError, ifFound } from "../errors.js";
import type { RecordStatus } from "../rules/status.js";
import type { CallOptions, Session } from "../session.js";
import { link, phrase, RecordSchema, type RepoRecord } from "../wire/record.js";
import { RequestSchema } from "../wire/schemas.js";
import { getCommunity } from "./communities.js";
import { everyRecord, type RecordPages } from "./every-record.js";
import { locate } from "./locate.js";
import { ownQuery } from "./own-query.js";
import { allOf, fetchPage, type Page, type PageOptions, wordsQuery } from "./paging.js";
import { parseQuery } from "./query-syntax.js";
import { noteMissingSharedRecords, requireFeature } from "./release.js";

export interface RecordQuery extends PageOptions {
  /** Words as someone typed them. All must occur, and none is an operator. */
  text?: string;
  /** A query in the server's own syntax, such as `metadata.title:tides AND metadata.publication_date:[2020 TO *]`. */
  q?: string;
  /** A resource type. `publication` takes in its subtypes. */
  type?: string;
  /** One of the server's orders, such as `bestmatch`, `newest` or `oldest`. */
  sort?: string;
  /** Every version, not only the newest. */
  allVersions?: boolean;
  /** Only those whose publication date reaches into this year, month or day, or lies after it. */
  since?: string;
  /** The same for the end of a period. */
  until?: string;
}

export interface SearchOptions extends RecordQuery {
  /** A community's slug or id. */
  community?: string;
}

export interface MineOptions extends RecordQuery {
  /** A community's slug or id: its records, and the drafts that are meant for it. */
  community?: string;
  /** `unpublished` is every status but `published`. */
  status?: RecordStatus | "unpublished";
  /** `true` takes only those that others have shared with you, and `false` only your own. */
  shared?: boolean;
}

// The search index has no `status`, so each one is asked for by the fields that it is derived from. A review that has
// been decided may still be indexed as submitted, which `withDecisions` corrects.
const review = (status: string) => `is_published:false AND parent.review.status:${status}`;
const STATUS_QUERIES: Record<NonNullable<MineOptions["status"]>, string> = {
  draft:
    "is_published:false AND versions.index:1 AND NOT parent.review.status:(created OR submitted OR declined OR expired)",
  new_version_draft: "is_published:false AND NOT versions.index:1",
  draft_with_review: review("created"),
  in_review: review("submitted"),
  declined: review("(declined OR submitted)"),
  expired: review("(expired OR submitted)"),
  published: "is_published:true",
  unpublished: "is_published:false",
};

/** Left to itself, the server shows the next version's draft in place of the version that is published. */
const NEWEST = "versions.is_latest:true OR versions.is_latest_draft:true";

/** What `mine` can filter by. */
export const STATUS_FILTERS = Object.keys(STATUS_QUERIES) as (keyof typeof STATUS_QUERIES)[];

/** Every published record that matches. Like all searches, it shows a write about a second late. */
export async function* searchRecords(
  session: Session,
  options: Omit<SearchOptions, "page"> = {},
): AsyncGenerator<RepoRecord, void, undefined> {
  const url = await searchUrl(session, options);
  const pageOf: RecordPages = ({ narrowedBy, ...part }) =>
    fetchRecordsPage(session, url, { ...options, ...part, q: allOf(options.q, narrowedBy) });
  yield* everyRecord(pageOf, options.sort);
}

export async function searchRecordsPage(session: Session, options: SearchOptions = {}): Promise<Page<RepoRecord>> {
  return fetchRecordsPage(session, await searchUrl(session, options), options);
}

/** Your drafts and records, and those shared with you. The last word of `text` may be unfinished. */
export async function* listOwnRecords(
  session: Session,
  options: Omit<MineOptions, "page"> = {},
): AsyncGenerator<RepoRecord, void, undefined> {
  const q = await ownRecordsQuery(session, options);
  let isFirst = true;
  const pageOf: RecordPages = async ({ narrowedBy, ...part }) => {
    const found = await fetchOwnPage(session, allOf(q, narrowedBy), { ...options, ...part });
    if (isFirst && options.shared !== false) await noteMissingSharedRecords(session, found.hits, options);
    isFirst = false;
    return found;
  };
  for await (const hit of everyRecord(pageOf, options.sort)) if (hasStatus(hit, options)) yield hit;
}

function hasStatus(hit: RepoRecord, { status }: MineOptions): boolean {
  return !status || status === "unpublished" || hit.status === status;
}

export async function listOwnRecordsPage(session: Session, options: MineOptions = {}): Promise<Page<RepoRecord>> {
  const page = await fetchOwnPage(session, await ownRecordsQuery(session, options), options);
  const hits = page.hits.filter((hit) => hasStatus(hit, options));
  return { ...page, hits, total: page.total - (page.hits.length - hits.length) };
}

async function ownRecordsQuery(session: Session, options: MineOptions): Promise<string | undefined> {
  const { q, text, status, shared, community, signal } = options;
  assertReadable(q);
  if (status !== undefined && !STATUS_FILTERS.includes(status)) {
    throw new InputError("bad_status", `"${status}" is not a status.`, {
      hint: `Choose from ${STATUS_FILTERS.join(", ")}.`,
    });
  }
  // A server that cannot filter by sharing ignores the parameter, and would list the user's own records as shared.
  if (shared) await requireFeature(session, "sharedRecords", { signal });
  const id = community === undefined ? undefined : phrase((await getCommunity(session, community, { signal })).id);
  const inCommunity = id && `parent.communities.ids:${id} OR parent.review.receiver.community:${id}`;
  return allOf(
    ownQuery(q, text),
    status && STATUS_QUERIES[status],
    inCommunity,
    options.allVersions ? undefined : NEWEST,
  );
}

async function fetchOwnPage(
  session: Session,
  q: string | undefined,
  { shared, text, ...options }: MineOptions,
): Promise<Page<RepoRecord>> {
  const sort = options.sort ?? (text?.trim() ? "bestmatch" : "updated-desc");
  const page = await fetchRecordsPage(
    session,
    "/api/user/records",
    { ...options, q, sort, allVersions: true },
    { shared_with_me: shared },
  );
  return { ...page, hits: await withDecisions(session, page.hits, options) };
}

/** The server keeps each date as the range of days that it stands for, so that 2025 falls in any period that touches it. */
function periodQuery({ since, until }: RecordQuery): string | undefined {
  if (since === undefined && until === undefined) return undefined;
  const [from, to] = [since ? daysOf(since).first : "*", until ? daysOf(until).last : "*"];
  if (since && until && from > to)
    throw new InputError("usage", `${since} is later than ${until}, so no date lies between them.`);
  return `metadata.publication_date_range:[${from} TO ${to}]`;
}

function daysOf(date: string): { first: string; last: string } {
  const [year = 0, month, day] = date.split("-").map(Number);
  const dayAt = (monthIndex: number, dayOfMonth: number) =>
    new Date(new Date(0).setUTCFullYear(year, monthIndex, dayOfMonth)).toJSON()?.slice(0, 10);
  const first = dayAt((month ?? 1) - 1, day ?? 1);
  if (!/^\d{4}(-\d\d){0,2}$/.test(date) || !first?.startsWith(date)) {
    throw new InputError("usage", `"${date}" is not a date.`, { hint: "Write it as 2025, 2025-03 or 2025-03-31." });
  }
  return { first, last: day === undefined ? dayAt(month ?? 12, 0) : first };
}

/** The query is checked by itself, since the brackets that join it to others could mend or hide a fault in it. */
function assertReadable(q: string | undefined): void {
  if (q?.trim()) parseQuery(q);
}

async function searchUrl(session: Session, { q, community, signal }: SearchOptions): Promise<string> {
  assertReadable(q);
  if (community === undefined) return "/api/records";
  return link(await getCommunity(session, community, { signal }), "records");
}

function fetchRecordsPage(
  session: Session,
  url: string,
  options: RecordQuery,
  more: { shared_with_me?: boolean } = {},
): Promise<Page<RepoRecord>> {
  const { text, type, sort, allVersions } = options;
  const ofType =
    type && `metadata.resource_type.id:${phrase(type)} OR metadata.resource_type.props.type:${phrase(type)}`;
  const query = {
    q: allOf(options.q, wordsQuery(text), ofType, periodQuery(options)),
    sort,
    allversions: allVersions || undefined,
    ...more,
  };
  return fetchPage(session, { url, query }, RecordSchema, options);
}

/**
 * Reads afresh each hit whose review has been decided. The index of records learns of a decline only through a
 * background queue, while the index of requests has it at once.
 */
async function withDecisions(session: Session, hits: RepoRecord[], { signal }: CallOptions): Promise<RepoRecord[]> {
  const reviewOf = (hit: RepoRecord) => (hit.status === "in_review" ? hit.parent.review?.id : undefined);
  const ids = hits.flatMap((hit) => reviewOf(hit) ?? []);
  if (ids.length === 0) return hits;
  // Only the start of each id is sent, so that the address stays short enough with a hundred of them.
  const query = { q: `uuid:(${ids.map((id) => `${id.slice(0, 8)}*`).join(" ")})`, is_open: false };
  const decided = await fetchPage(session, { url: "/api/requests/", query }, RequestSchema, { signal });
  const current: RepoRecord[] = [];
  for (const hit of hits) {
    const isStale = decided.hits.some(({ id, is_open }) => id === reviewOf(hit) && !is_open);
    current.push((isStale && (await ifFound(locate(session, hit, ["draft", "published"], { signal })))) || hit);
  }
  return current;
}
