import { sleep } from "../http/retry.js";
import { fieldValues, toBody } from "../metadata/index.js";
import type { CallOptions, Session } from "../session.js";
import type { RecordBody } from "../wire/metadata.js";
import { phrase, RecordSchema, type RepoRecord } from "../wire/record.js";
import { everyHit, fetchPage, takeHits } from "./paging.js";

/** A search shows a write about a second late. This much covers a busy server too. */
export const INDEX_LAG_MS = 2500;
const POLL_MS = 400;

/** All of the user's drafts and versions that a query finds. */
export function searchOwn(session: Session, q: string | undefined, { signal }: CallOptions): Promise<RepoRecord[]> {
  const request = { url: "/api/user/records", query: { q, allversions: true, sort: "newest" } };
  return takeHits(everyHit(session, (page) => fetchPage(session, request, RecordSchema, { page, signal })));
}

/** Whether a record has this body's title and creators. */
export function isNamesake(record: RepoRecord, body: RecordBody): boolean {
  const identity = ({ metadata: { title, creators = [] } }: RecordBody) => {
    // An added ORCID or affiliation does not make other creators.
    const names = creators.map(({ person_or_org }) => ({
      person_or_org: { ...person_or_org, identifiers: undefined },
    }));
    const values = fieldValues({ metadata: { title, creators: names } });
    return `${values["metadata.title"]}\n${values["metadata.creators"]}`;
  };
  return identity(toBody(record)) === identity(body);
}

/** The user's drafts and versions with this body's title and creators, as far as the index knows. */
export async function findNamesakes(session: Session, body: RecordBody, options: CallOptions): Promise<RepoRecord[]> {
  const title = (body.metadata.title ?? "").normalize().replace(/\s+/g, " ");
  const q = /[\p{L}\p{N}]/u.test(title) ? `metadata.title:${phrase(title)}` : undefined;
  return (await searchOwn(session, q, options)).filter((hit) => isNamesake(hit, body));
}

/** Repeats a search until it finds something, or until the index must have caught up with a write at `writtenAt`. */
export async function untilIndexed<T>(
  writtenAt: number,
  search: () => Promise<T | undefined>,
  { signal }: CallOptions,
): Promise<T | undefined> {
  for (;;) {
    const caughtUp = Math.abs(Date.now() - writtenAt) >= INDEX_LAG_MS;
    const found = await search();
    if (found !== undefined || caughtUp) return found;
    await sleep(POLL_MS, signal);
  }
}
