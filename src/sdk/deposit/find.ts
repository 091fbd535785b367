import { locate } from "../endpoints/locate.js";
import { findNamesakes, isNamesake, untilIndexed } from "../endpoints/own-records.js";
import { ifFound, NotFoundError, StateError } from "../errors.js";
import { applyPatch } from "../metadata/index.js";
import type { CallOptions, Session } from "../session.js";
import { listSome } from "../text.js";
import type { RepoRecord } from "../wire/record.js";
import type { Intent } from "./intent.js";
import { type Bookmark, readBookmark } from "./memory.js";

/** The record that a deposit continues, freshly read, and what led to it. */
export interface Found {
  record: RepoRecord;
  by: "name" | "state" | "namesake";
  bookmark?: Bookmark;
}

const read = (session: Session, ref: string, options: CallOptions) =>
  locate(session, ref, ["draft", "published"], options);

/** The record that was named, else the one in local state, else the user's with the same title and creators. */
export async function findRecord(session: Session, user: string, intent: Intent, options: CallOptions) {
  if (intent.new) return undefined;
  if (intent.record !== undefined) {
    const record = await read(session, intent.record, options);
    return { record, by: "name" } satisfies Found;
  }
  const bookmark = await readBookmark(session, user, intent);
  const known = bookmark?.id === undefined ? undefined : await followBookmark(session, bookmark, bookmark.id, options);
  // A run that died while creating its draft left no id, and the index may not show that draft yet.
  const writtenAt = bookmark && bookmark.id === undefined ? bookmark.at : 0;
  return known ?? untilIndexed(writtenAt, () => findNamesake(session, user, intent, options), options);
}

async function followBookmark(session: Session, bookmark: Bookmark, id: string, options: CallOptions) {
  try {
    // Where the draft of a next version was deleted, the chain is still there.
    for (const ref of [id, bookmark.conceptId ?? []].flat()) {
      const record = await ifFound(read(session, ref, options));
      if (record) return { record, by: "state", bookmark } satisfies Found;
    }
  } catch (error) {
    if (!(error instanceof NotFoundError)) throw error;
    throw new StateError("record_deleted", `These files went to record ${id}, which has been deleted since.`, {
      hint: "Add --new to deposit them as a new record, or name another with --record.",
    });
  }
  session.notify({ code: "draft_gone", message: `Draft ${id} of the last run no longer exists.` });
  return undefined;
}

async function findNamesake(session: Session, user: string, { input }: Intent, options: CallOptions) {
  const body = applyPatch({ metadata: {} }, input.patch);
  if (!body.metadata.title || !body.metadata.creators) return undefined;
  const hits = (await findNamesakes(session, body, options)).filter(
    (hit) => (hit.parent.access?.owned_by?.user ?? user) === user,
  );
  for (const published of [false, true]) {
    const chains = new Map<string, RepoRecord>();
    for (const hit of hits) {
      if (hit.is_published !== published || chains.has(hit.parent.id)) continue;
      // The index lags: the hit may have been deleted, renamed or published since.
      const record = await read(session, hit.id, options).catch((error) => {
        if (!(error instanceof NotFoundError)) throw error;
      });
      if (record && (record.is_published || isNamesake(record, body))) chains.set(hit.parent.id, record);
    }
    const [record, ...others] = chains.values();
    if (others.length > 0) {
      const ids = listSome([...chains.values()].map(({ id }) => id));
      throw new StateError("ambiguous_record", `Several of your records have this title and these creators: ${ids}.`, {
        hint: "Name one with --record, or add --new for another.",
      });
    }
    if (record) return { record, by: "namesake" } satisfies Found;
  }
  return undefined;
}
