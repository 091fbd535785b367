import type { CallOptions, Session } from "../session.js";
import { link, RecordSchema, type RepoRecord } from "../wire/record.js";
import { asRecord, sessionFor } from "./locate.js";
import { everyHit, fetchPage, takeHits } from "./paging.js";
import type { RecordRef } from "./record-ref.js";

/**
 * The published versions, newest first. This is a search, so it shows a write about a second late: to learn of a
 * version that was just published, read the concept id with `records.get`.
 */
export async function listVersions(
  clientSession: Session,
  ref: RecordRef,
  { signal }: CallOptions = {},
): Promise<RepoRecord[]> {
  const session = sessionFor(clientSession, ref);
  const record = await asRecord(session, ref, { signal });
  const request = { url: link(record, "versions"), query: { sort: "version" } };
  const versions = await takeHits(everyHit((page) => fetchPage(session, request, RecordSchema, { page, signal })));
  return versions.sort((a, b) => (b.versions.index ?? 0) - (a.versions.index ?? 0));
}
