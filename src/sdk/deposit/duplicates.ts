// Two runs that start together each find nothing, and each make a draft. Both therefore look again, and the rule that
// they share lets only one go on: a record that is already out wins, and otherwise the older draft does.
import { deleteDraft } from "../endpoints/drafts.js";
import { locate } from "../endpoints/locate.js";
import {
  findSameIdentity,
  identityOf,
  indexLagOf,
  isUnusedDraft,
  listOwnRecords,
  searchOwn,
  withIdentityOf,
} from "../endpoints/own-records.js";
import { NetworkError, StateError } from "../errors.js";
import { sleep } from "../http/retry.js";
import { toBody } from "../metadata/index.js";
import type { CallOptions, Session } from "../session.js";
import { phrase, type RepoRecord } from "../wire/record.js";
import { isOwnedBy, noteUnusedDrafts, oldestFirst, readAfresh } from "./find.js";
import { readApplied } from "./memory.js";

const POLL_MS = 400;
/** How long a run that is about to publish waits for a search index that has fallen behind. */
const LONGEST_INDEX_WAIT_MS = 60_000;

export interface DuplicateOptions extends CallOptions {
  /** Whether this run made the draft. Only then may it delete it. */
  madeHere: boolean;
}

/** How another record with the same title and creators bears on our draft. */
export type Rivalry = "already-out" | "older" | "younger" | "left-over";

export function rivalryOf(other: RepoRecord, own: RepoRecord, madeHere: boolean): Rivalry {
  const isOut = other.is_published || other.status === "in_review" || other.status === "new_version_draft";
  if (isOut) return "already-out";
  // Beside a draft of this run, an empty one may belong to a run that has only just begun.
  if (isUnusedDraft(other) && !madeHere) return "left-over";
  return oldestFirst(other, own) < 0 ? "older" : "younger";
}

/** Our draft is a duplicate of `original`. */
export class DuplicateFound extends StateError {
  constructor(
    readonly own: RepoRecord,
    readonly original: RepoRecord,
    deleted = false,
  ) {
    const fate = deleted
      ? `The draft ${own.id} that this run made was deleted again.`
      : `Draft ${own.id} was not published.`;
    super("duplicate_record", `Your record ${original.id} has the same title and creators. ${fate}`, {
      hint: deleted
        ? "Another run probably made it at the same time. Run this again once that has finished, or pass `new` for a separate record."
        : "Pass `record` with the id of the one that you mean.",
      params: { id: original.id, own: own.id, deleted: Number(deleted) },
    });
    this.recordId = original.id;
  }
}

/** Deletes the duplicate that this run made, and returns the error that says so. */
export async function withdraw(session: Session, { own, original }: DuplicateFound, { signal }: CallOptions) {
  await deleteDraft(session, own, { signal });
  return new DuplicateFound(own, original, true);
}

/** Throws `DuplicateFound` if one of the hits, which share our draft's title and creators, comes before it. */
export async function assertNoDuplicate(
  session: Session,
  own: RepoRecord,
  hits: readonly RepoRecord[],
  { madeHere, signal, patienceMs = 0 }: DuplicateOptions & { patienceMs?: number },
): Promise<void> {
  const others: RepoRecord[] = [];
  for (const hit of hits) {
    const isOther = hit.parent.id !== own.parent.id && isOwnedBy(hit, own.parent.access?.owned_by?.user);
    if (isOther && !(await readApplied(session, hit.parent.id))?.separate) others.push(hit);
  }
  // A younger draft's run may miss ours while the index moves it from the drafts to the records. So we wait for that
  // run to withdraw, for as long as it keeps adding files.
  for (let lastChange = Date.now(), lastFiles = ""; ; ) {
    const rivals = (await readAfresh(session, toBody(own), others, { signal })).sort(oldestFirst);
    const ofKind = (kind: Rivalry) => rivals.filter((rival) => rivalryOf(rival, own, madeHere) === kind);
    const older = ofKind("older");
    const original = ofKind("already-out")[0] ?? older.find((draft) => !isUnusedDraft(draft)) ?? older[0];
    if (original) throw new DuplicateFound(own, original);
    const younger = ofKind("younger");
    const files = JSON.stringify(younger.map((draft) => draft.files));
    if (files !== lastFiles) [lastChange, lastFiles] = [Date.now(), files];
    if (younger.length === 0 || Date.now() - lastChange >= patienceMs) {
      return noteUnusedDrafts(session, rivals.filter(isUnusedDraft));
    }
    await sleep(Math.min(POLL_MS, patienceMs), signal);
  }
}

/** For a caller that has searched by itself: stops if our draft is a duplicate, and deletes it if this run made it. */
export async function settleDuplicates(
  session: Session,
  own: RepoRecord,
  hits: readonly RepoRecord[],
  options: DuplicateOptions,
): Promise<void> {
  try {
    await assertNoDuplicate(session, own, hits, { ...options, patienceMs: 2 * indexLagOf(session) });
  } catch (error) {
    throw error instanceof DuplicateFound && options.madeHere ? await withdraw(session, error, options) : error;
  }
}

interface LookOptions extends CallOptions {
  /** When this run made the draft, if it did. */
  madeAt?: number;
  /** Whether something permanent follows, so that the index has to have caught up for certain. */
  thorough: boolean;
}

/** Searches for the records that share our draft's title and creators, and throws `DuplicateFound` if one comes first. */
export async function lookForDuplicates(session: Session, own: RepoRecord, options: LookOptions): Promise<void> {
  const { madeAt, thorough, signal } = options;
  const hits = await searchOnceIndexed(session, own, options);
  const patienceMs = thorough ? 2 * indexLagOf(session) : 0;
  await assertNoDuplicate(session, own, hits, { madeHere: madeAt !== undefined, patienceMs, signal });
}

/** A search is trusted once it finds our own draft, which proves both the query and the index. */
async function searchOnceIndexed(session: Session, own: RepoRecord, { madeAt = 0, thorough, signal }: LookOptions) {
  const firstLook = Date.now();
  for (;;) {
    const askedAt = Date.now();
    const hits = await findSameIdentity(session, own, { signal });
    const lagMs = indexLagOf(session);
    if (lists(hits, own)) {
      // A rival that was made just before ours can reach the index just after it.
      if (!thorough || askedAt - madeAt >= lagMs) return hits;
      await sleep(Math.max(madeAt + lagMs - Date.now(), 1), signal);
      continue;
    }
    const waitedMs = askedAt - firstLook;
    if (waitedMs >= lagMs) {
      const found = thorough ? await searchOtherwise(session, own, { signal }) : hits;
      if (found) return found;
    }
    if (waitedMs >= LONGEST_INDEX_WAIT_MS) throw indexBehind(own);
    await sleep(POLL_MS, signal);
  }
}

function lists(hits: readonly RepoRecord[], own: RepoRecord): boolean {
  return hits.some(({ id }) => id === own.id);
}

/** For a search that misses our draft for longer than it should. It returns `undefined` if the index is just behind. */
async function searchOtherwise(session: Session, own: RepoRecord, options: CallOptions) {
  const body = toBody(own);
  const current = await locate(session, own, ["draft", "published"], options);
  // Someone has renamed the draft, which the pre-publish check is about to report.
  if (identityOf(toBody(current)) !== identityOf(body)) return [];
  const isIndexed = lists(withIdentityOf(body, await searchOwn(session, `id:${phrase(own.id)}`, options)), own);
  if (!isIndexed) return undefined;
  const hits = await findSameIdentity(session, own, options);
  // If the index has the draft and the query still misses it, the query would miss a duplicate too.
  return lists(hits, own) ? hits : withIdentityOf(body, await listOwnRecords(session, options));
}

function indexBehind({ id }: RepoRecord): NetworkError {
  const message = `The server's search does not show draft ${id} yet, so a duplicate cannot be ruled out. Nothing was published.`;
  return new NetworkError("index_behind", message, {
    hint: "Run it again later. If you are sure that there is none, name the draft with `record`.",
    params: { id },
  });
}
