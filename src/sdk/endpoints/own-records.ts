import pLimit from "p-limit";
import { sleep } from "../http/retry.js";
import { toBody } from "../metadata/body.js";
import { identityOf, identityQuery } from "../metadata/identity.js";
import type { CallOptions, Session } from "../session.js";
import type { RecordBody } from "../wire/metadata.js";
import { RecordSchema, type RepoRecord } from "../wire/record.js";
import { everyRecord, type RecordPages } from "./every-record.js";
import { allOf, fetchPage, fitsInAddress, type Page, type PageOptions, takeHits } from "./paging.js";

/** A search shows a write about a second late. This much covers a busy server too. */
const INDEX_LAG_MS = 2500;
export const POLL_MS = 400;

/** How long after a write every search of this server can be expected to show it. */
export function indexLagOf(session: Session): number {
  return session.http.rateLimit.indexLagMs ?? INDEX_LAG_MS;
}

/** Publishing takes a draft out of the index, and its record appears only with the next refresh. This is that gap. */
export function publishingGapOf(session: Session): number {
  return indexLagOf(session) / 2;
}

function ownPage(session: Session, q: string | undefined, options: PageOptions): Promise<Page<RepoRecord>> {
  const request = { url: "/api/user/records", query: { q, allversions: true, sort: "newest" } };
  return fetchPage(session, request, RecordSchema, options);
}

/** All of the user's drafts and versions that a query finds, newest first, however many they are. */
export async function searchOwn(session: Session, q: string | undefined, options: CallOptions): Promise<RepoRecord[]> {
  const pageOf: RecordPages = ({ page, narrowedBy }) =>
    ownPage(session, allOf(q, narrowedBy), { page, signal: options.signal });
  return takeHits(everyRecord(pageOf, "newest"));
}

async function countOwnRecords(session: Session, { signal }: CallOptions = {}): Promise<number> {
  return (await ownPage(session, undefined, { size: 1, signal })).total;
}

const SEARCHES_AT_ONCE = 4;

/**
 * The user's drafts and records that any of the queries finds, and perhaps others. A query that is `undefined` can only
 * be answered by a list of all records. Such a list is also used where it takes fewer turns than the queries would.
 */
export async function searchAny(session: Session, queries: readonly (string | undefined)[], { signal }: CallOptions) {
  const packs: string[] = [];
  for (const query of new Set(queries.filter((each) => each !== undefined))) {
    const joined = `${packs.at(-1)} OR ${query}`;
    if (packs.length > 0 && fitsInAddress(joined)) packs.splice(-1, 1, joined);
    else packs.push(query);
  }
  const turns = Math.ceil(packs.length / SEARCHES_AT_ONCE);
  const listIsQuicker = async () =>
    turns > 1 && Math.ceil((await countOwnRecords(session, { signal })) / session.profile.maxPageSize) < turns;
  if (queries.includes(undefined) || (await listIsQuicker())) return searchOwn(session, undefined, { signal });
  const found = await pLimit(SEARCHES_AT_ONCE).map(packs, (query) => searchOwn(session, query, { signal }));
  return [...new Map(found.flat().map((record) => [record.id, record])).values()];
}

/** Waits until every search can be expected to show what was written at `writtenAt`. */
export async function awaitIndex(session: Session, writtenAt: number, { signal }: CallOptions): Promise<void> {
  const msLeft = Math.min(writtenAt - Date.now(), 0) + indexLagOf(session);
  if (msLeft > 0) await sleep(msLeft, signal);
}

/** Repeats a search until it finds something, or until the index must have caught up with a write at `writtenAt`. */
export async function untilIndexed<T>(
  session: Session,
  writtenAt: number,
  search: () => Promise<T | undefined>,
  { signal }: CallOptions,
): Promise<T | undefined> {
  const lagMs = indexLagOf(session);
  for (;;) {
    const caughtUp = Math.abs(Date.now() - writtenAt) >= lagMs;
    const found = await search();
    if (found !== undefined || caughtUp) return found;
    await sleep(Math.min(POLL_MS, lagMs), signal);
  }
}

function withIdentityOf(body: RecordBody, records: readonly RepoRecord[]): RepoRecord[] {
  const identity = identityOf(body);
  return records.filter((record) => identityOf(toBody(record)) === identity);
}

/** The user's drafts and versions with this body's title and creators, as far as the index knows. */
export async function findByIdentity(session: Session, body: RecordBody, { signal }: CallOptions) {
  return withIdentityOf(body, await searchOwn(session, identityQuery(body), { signal }));
}
