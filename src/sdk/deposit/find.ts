import { locate } from "../endpoints/locate.js";
import { findByIdentity, isUnusedDraft, untilIndexed, withIdentityOf } from "../endpoints/own-records.js";
import { ifFound, NotFoundError, StateError } from "../errors.js";
import type { CallOptions, Session } from "../session.js";
import { listSome } from "../text.js";
import { compareFiles, type ProgressOptions } from "../transfer/index.js";
import type { RecordBody } from "../wire/metadata.js";
import type { RepoRecord } from "../wire/record.js";
import { type Bookmark, readBookmark, readMovedBookmark, readRenamedBookmark } from "./bookmarks.js";
import { type Intent, namedBody } from "./intent.js";
import type { FoundBy } from "./types.js";

/** The record that a deposit continues, freshly read, and what led to it. */
export interface Found {
  record: RepoRecord;
  by: FoundBy;
  bookmark?: Bookmark;
}

interface FindOptions extends ProgressOptions {
  /** Called once it is clear that the record has to be searched for, and is therefore likely to be new. */
  onSearch?(): void;
}

function read(session: Session, ref: string, { signal }: CallOptions): Promise<RepoRecord> {
  return locate(session, ref, ["draft", "published"], { signal });
}

/** The record that was named, else the one in local state, else the user's with the same title and creators. */
export async function findRecord(
  session: Session,
  user: string,
  intent: Intent,
  options: FindOptions,
): Promise<Found | undefined> {
  if (intent.new) return undefined;
  if (intent.record !== undefined) return { record: await read(session, intent.record, options), by: "name" };
  const bookmark = await readBookmark(session, user, intent);
  const known = bookmark
    ? await followBookmark(session, bookmark, "paths", options)
    : await findMoved(session, user, intent, options);
  if (known) return known;
  options.onSearch?.();
  // A run that died while creating its draft left no id, and the index may not show that draft yet.
  const writtenAt = bookmark && bookmark.id === undefined ? bookmark.at : 0;
  return untilIndexed(writtenAt, () => findByTitle(session, user, intent, options), options);
}

async function followBookmark(session: Session, bookmark: Bookmark, by: FoundBy, options: CallOptions) {
  const { id, conceptId } = bookmark;
  if (id === undefined) return undefined;
  try {
    // If the draft of a next version was deleted, the concept id still leads to the published ones.
    for (const ref of conceptId ? [id, conceptId] : [id]) {
      const record = await ifFound(read(session, ref, options));
      if (record) return { record, by, bookmark } satisfies Found;
    }
  } catch (error) {
    if (!(error instanceof NotFoundError)) throw error;
    throw new StateError("record_deleted", `These files went to record ${id}, which has been deleted since.`, {
      hint: "Pass `new` to deposit them as a new record, or name another with `record`.",
    });
  }
  session.notify({ code: "draft_gone", message: `Draft ${id} of the last run no longer exists.` });
  return undefined;
}

/** The record that the same data went to from another place. */
async function findMoved(session: Session, user: string, intent: Intent, options: FindOptions) {
  const renamed = await readRenamedBookmark(session, user, intent);
  if (renamed) return followBookmark(session, renamed, "moved", options);
  const moved = await readMovedBookmark(session, user, intent);
  const found = moved && (await followBookmark(session, moved, "moved", options));
  if (!found) return undefined;
  const files = await compareFiles(session, intent.files, found.record, options);
  const hasOtherContent = files.some(({ state, unfinished }) => state === "changed" && !unfinished);
  return hasOtherContent ? undefined : found;
}

async function findByTitle(session: Session, user: string, intent: Intent, options: CallOptions) {
  const body = namedBody(intent);
  if (!body.metadata.title || !body.metadata.creators) return undefined;
  const hits = (await findByIdentity(session, body, options)).filter((hit) => isOwnedBy(hit, user));
  const { record, unused } = chooseAmong(await readAfresh(session, body, hits, options));
  noteUnusedDrafts(session, unused);
  return record && ({ record, by: "title" } satisfies Found);
}

export function isOwnedBy(record: RepoRecord, user: string | undefined): boolean {
  const owner = record.parent.access?.owned_by?.user;
  return owner === undefined || user === undefined || owner === user;
}

/** The unpublished draft comes before the published versions of its record, which stay newest first. */
function draftsFirst(records: readonly RepoRecord[]): RepoRecord[] {
  return records.toSorted((a, b) => Number(a.is_published) - Number(b.is_published));
}

/** Reads one version of each record among the hits. The index lags: a hit may be deleted, renamed or published by now. */
export async function readAfresh(
  session: Session,
  body: RecordBody,
  hits: readonly RepoRecord[],
  options: CallOptions,
): Promise<RepoRecord[]> {
  const byConcept = new Map<string, RepoRecord>();
  for (const hit of draftsFirst(hits)) {
    if (byConcept.has(hit.parent.id)) continue;
    const record = await read(session, hit.id, options).catch((error) => {
      if (!(error instanceof NotFoundError)) throw error;
    });
    // A published record counts even while a pending correction gives it another title.
    const stillMatches = record && (record.is_published || withIdentityOf(body, [record]).length > 0);
    if (stillMatches) byConcept.set(hit.parent.id, record);
  }
  return [...byConcept.values()];
}

/** Orders by the server's own clock. The id settles a tie, so that every run agrees on the order. */
export function oldestFirst(a: RepoRecord, b: RepoRecord): number {
  return Date.parse(a.created) - Date.parse(b.created) || a.id.localeCompare(b.id, "en");
}

/**
 * Picks the record to continue among those with one title and the same creators. A draft that was never used is picked
 * only if there is nothing else, and never makes the choice ambiguous.
 */
export function chooseAmong(records: readonly RepoRecord[]): { record?: RepoRecord; unused: RepoRecord[] } {
  const onePerConcept = new Map<string, RepoRecord>();
  for (const record of draftsFirst(records)) {
    if (!onePerConcept.has(record.parent.id)) onePerConcept.set(record.parent.id, record);
  }
  const candidates = [...onePerConcept.values()].sort(oldestFirst);
  const used = candidates.filter((record) => !isUnusedDraft(record));
  if (used.length > 1) {
    const ids = listSome(used.map(({ id }) => id));
    throw new StateError("ambiguous_record", `Several of your records have this title and these creators: ${ids}.`, {
      hint: "Name one with `record`, or pass `new` for another.",
    });
  }
  const record = used[0] ?? candidates[0];
  return { record, unused: candidates.filter((other) => other !== record) };
}

export function noteUnusedDrafts(session: Session, drafts: readonly RepoRecord[]): void {
  for (const { id } of drafts) {
    session.notify({
      code: "unused_draft",
      message: `Draft ${id} has the same title and creators, but is empty and was never saved. A lost request probably left it behind.`,
      hint: "Remove it with `drafts.delete`.",
      params: { id },
    });
  }
}
