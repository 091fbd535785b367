import pLimit from "p-limit";
import { countOwnRecords, identityQuery, indexLagOf, searchOwn } from "../endpoints/own-records.js";
import { sleep } from "../http/retry.js";
import type { CallOptions, Session } from "../session.js";
import type { RecordBody } from "../wire/metadata.js";
import { phrase, type RepoRecord } from "../wire/record.js";

/** Web servers refuse an address of more than about 4,000 bytes. */
const LONGEST_QUERY = 3000;
const SEARCHES_AT_ONCE = 4;

/** How often a server that is not busy renews its index. */
export const USUAL_INDEX_LAG_MS = 1200;

interface Wanted {
  /** Every record with the title and creators of one of these. */
  bodies: readonly RecordBody[];
  ids?: readonly string[];
  /** The search waits until it can show what was written at this time, but no longer than `mostLagMs` after it. */
  writtenAt: number;
  mostLagMs?: number;
  /** Lists all records, for when a query has missed one. */
  listAll?: boolean;
}

/**
 * The user's drafts and records that rows may belong to, and perhaps others. It lists them all, or asks for a few dozen
 * rows at a time, whichever takes fewer turns: a list comes a page at a time, and the queries run side by side.
 */
export async function searchForRows(session: Session, wanted: Wanted, { signal }: CallOptions): Promise<RepoRecord[]> {
  const { bodies, ids = [], writtenAt, mostLagMs = Number.POSITIVE_INFINITY } = wanted;
  const total = await countOwnRecords(session, { signal });
  const early = writtenAt + Math.min(indexLagOf(session), mostLagMs) - Date.now();
  if (early > 0) await sleep(early, signal);

  const byIdentity = bodies.map(identityQuery);
  const queries = packQueries([...byIdentity.flatMap((query) => query ?? []), ...ids.map((id) => `id:${phrase(id)}`)]);
  const pagesOfAll = Math.ceil(total / session.profile.maxPageSize);
  const listIsQuicker = pagesOfAll < Math.ceil(queries.length / SEARCHES_AT_ONCE);
  const hasRowWithoutQuery = byIdentity.includes(undefined);
  if (wanted.listAll || hasRowWithoutQuery || listIsQuicker) return searchOwn(session, undefined, { signal });
  const found = await pLimit(SEARCHES_AT_ONCE).map(queries, (query) => searchOwn(session, query, { signal }));
  return [...new Map(found.flat().map((record) => [record.id, record])).values()];
}

/** Joins queries with OR, into as few as fit in an address. */
function packQueries(queries: readonly string[]): string[] {
  const packs: string[][] = [];
  let room = 0;
  for (const query of new Set(queries)) {
    const { length } = new URLSearchParams({ OR: query }).toString();
    if (length + 1 > room) {
      packs.push([]);
      room = LONGEST_QUERY;
    }
    packs.at(-1)?.push(query);
    room -= length + 1;
  }
  return packs.map((pack) => pack.join(" OR "));
}
