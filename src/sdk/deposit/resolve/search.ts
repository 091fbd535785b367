import { locate } from "../../endpoints/locate.js";
import { identityOf } from "../../endpoints/own-records.js";
import { NotFoundError } from "../../errors.js";
import { toBody } from "../../metadata/index.js";
import type { CallOptions, Session } from "../../session.js";
import type { RepoRecord } from "../../wire/record.js";

export const identityOfRecord = (record: RepoRecord) => identityOf(toBody(record));

/** A search of the user's records also lists those that others have shared. */
export function isOwnedBy({ parent }: RepoRecord, user: string | undefined): boolean {
  return user === undefined || (parent.access?.owned_by?.user ?? user) === user;
}

export function readCurrent(session: Session, ref: string, { signal }: CallOptions): Promise<RepoRecord> {
  return locate(session, ref, ["draft", "published"], { signal });
}

/** Orders by the server's own clock. The id settles a tie, so that every run agrees on the order. */
export function oldestFirst(a: RepoRecord, b: RepoRecord): number {
  return Date.parse(a.created) - Date.parse(b.created) || a.id.localeCompare(b.id, "en");
}

/** Reads the newest version of each record among the hits. The index lags: a hit may be deleted or renamed by now. */
export async function readHits(hits: readonly RepoRecord[], read: (id: string) => Promise<RepoRecord>) {
  const byConcept = new Map<string, RepoRecord>();
  for (const hit of hits.toSorted((a, b) => (b.versions.index ?? 0) - (a.versions.index ?? 0))) {
    if (byConcept.has(hit.parent.id)) continue;
    const record = await read(hit.id).catch((error) => {
      if (!(error instanceof NotFoundError)) throw error;
    });
    // A published record counts even while a pending correction gives it another title.
    const stillMatches = record && (record.is_published || identityOfRecord(record) === identityOfRecord(hit));
    if (stillMatches) byConcept.set(hit.parent.id, record);
  }
  return [...byConcept.values()].sort(oldestFirst);
}
