// Two runs that start together each find nothing, and each make a draft. Both therefore look again, and the rule that
// they share lets only one go on: a record that is already out wins, and otherwise the older draft does.
import { method, option } from "../../advice.js";
import {
  awaitIndex,
  indexLagOf,
  POLL_MS,
  publishingGapOf,
  searchAny,
  searchOwn,
  untilIndexed,
} from "../../endpoints/own-records.js";
import { NetworkError, StateError } from "../../errors.js";
import { groupBy } from "../../group-by.js";
import { sleep } from "../../http/retry.js";
import { storedIdentityQuery } from "../../metadata/identity.js";
import { isUnusedDraft } from "../../rules/status.js";
import type { CallOptions, Session } from "../../session.js";
import { phrase, type RepoRecord } from "../../wire/record.js";
import { readApplied } from "../memory.js";
import { noteUnusedDrafts } from "../resolve/likeness.js";
import { identityOfRecord, isOwnedBy, oldestFirst, readCurrent, readHits } from "../resolve/records.js";

/** How long a run that is about to publish waits for a search index that has fallen behind. */
const MAX_INDEX_WAIT_MS = 60_000;

export interface LookOptions extends CallOptions {
  /** When this run last made one of the drafts, if it made any. */
  madeAt?: number;
  /** True if something permanent follows, so that the index has to have caught up for certain. */
  thorough: boolean;
}

/** Search hits by their title and creators. */
export type Namesakes = Map<string, RepoRecord[]>;

const lists = (hits: readonly RepoRecord[] | undefined, draft: RepoRecord) => hits?.some(({ id }) => id === draft.id);

/** Searches for all records that share the title and creators of one of these drafts. */
export async function searchNamesakes(session: Session, drafts: readonly RepoRecord[], options: LookOptions) {
  const { madeAt = 0, thorough, signal } = options;
  const search = () => searchAny(session, drafts.map(storedIdentityQuery), options);
  let earlierHits: RepoRecord[] = [];
  if (thorough) {
    // While a rival is being published, it is missing from the index for a moment. So we search twice, with that moment
    // in between. The first search is timed so that the second comes once the index shows every draft older than ours.
    const gapMs = publishingGapOf(session);
    await awaitIndex(session, madeAt - gapMs, options);
    earlierHits = await search();
    await sleep(gapMs, signal);
  }
  let hits: RepoRecord[] = [];
  const showsAllDrafts = async () => {
    hits = await search();
    return drafts.every((draft) => lists(hits, draft)) || undefined;
  };
  await untilIndexed(session, madeAt, showsAllDrafts, { signal });
  const listedOrOwn = new Set([...hits, ...drafts].map(({ id }) => id));
  const rivalsSeenOnlyEarlier = earlierHits.filter(({ id }) => !listedOrOwn.has(id));
  return groupBy([...hits, ...rivalsSeenOnlyEarlier], identityOfRecord);
}

/** A search is trusted once it shows our own draft, which proves both the query and the index. This waits for that. */
async function provenHits(session: Session, own: RepoRecord, namesakes: Namesakes, options: CallOptions) {
  const identity = identityOfRecord(own);
  const search = async (query: string | undefined) =>
    (await searchOwn(session, query, options)).filter((hit) => identityOfRecord(hit) === identity);
  if (lists(namesakes.get(identity), own)) return namesakes.get(identity);
  for (const giveUpAt = Date.now() + MAX_INDEX_WAIT_MS; Date.now() < giveUpAt; await sleep(POLL_MS, options.signal)) {
    // Someone has renamed the draft, which the pre-publish check is about to report.
    if (identityOfRecord(await readCurrent(session, own.id, options)) !== identity) return [];
    if (!lists(await search(`id:${phrase(own.id)}`), own)) continue;
    const hits = await search(storedIdentityQuery(own));
    // If the index has the draft and the query still misses it, the query would miss a duplicate too.
    return lists(hits, own) ? hits : search(undefined);
  }
  const message = `The server's search does not show draft ${own.id} yet, so a duplicate cannot be ruled out. Nothing was published.`;
  throw new NetworkError("index_behind", message, {
    hint: `Run it again later. If you are sure that there is none, add ${option("record", own.id)}.`,
    params: { id: own.id },
  });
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

/** The record of which our draft is a duplicate, if there is one. `isKnown` tells the hits that are other datasets. */
export async function findOriginal(
  session: Session,
  own: RepoRecord,
  namesakes: Namesakes,
  options: LookOptions & { isKnown(hit: RepoRecord): boolean },
): Promise<RepoRecord | undefined> {
  const { madeAt, thorough, isKnown, signal } = options;
  const hits =
    (thorough ? await provenHits(session, own, namesakes, options) : namesakes.get(identityOfRecord(own))) ?? [];
  const knownConcepts = new Set([own, ...hits.filter(isKnown)].map(({ parent }) => parent.id));
  const others: RepoRecord[] = [];
  for (const hit of hits.filter(({ parent }) => !knownConcepts.has(parent.id))) {
    const isOwn = isOwnedBy(hit, own.parent.access?.owned_by?.user);
    if (isOwn && !(await readApplied(session, hit.parent.id))?.separate) others.push(hit);
  }
  // A younger draft's run may miss ours if a busy index is slow to show it as published. So we wait for that run to
  // withdraw, for as long as it keeps adding files.
  const patienceMs = thorough ? 2 * indexLagOf(session) : 0;
  for (let lastChange = Date.now(), lastFiles = ""; ; await sleep(Math.min(POLL_MS, patienceMs), signal)) {
    const rivals = await readHits(others, (id) => readCurrent(session, id, options));
    const ofKind = (kind: Rivalry) => rivals.filter((rival) => rivalryOf(rival, own, madeAt !== undefined) === kind);
    const [older, younger] = [ofKind("older"), ofKind("younger")];
    const original = ofKind("already-out")[0] ?? older.find((draft) => !isUnusedDraft(draft)) ?? older[0];
    if (original) return original;
    const files = JSON.stringify(younger.map((draft) => draft.files));
    if (files !== lastFiles) [lastChange, lastFiles] = [Date.now(), files];
    if (younger.length > 0 && Date.now() - lastChange < patienceMs) continue;
    noteUnusedDrafts(session, rivals.filter(isUnusedDraft));
    return undefined;
  }
}

export function duplicateError(own: RepoRecord, original: RepoRecord, deleted: boolean): StateError {
  const fate = deleted
    ? `The draft ${own.id} that this run made was deleted again.`
    : `Draft ${own.id} was not published.`;
  const error = new StateError(
    "duplicate_record",
    `Your record ${original.id} has the same title and creators. ${fate}`,
    {
      hint: deleted
        ? `Another run probably made it at the same time. Run this again once that has finished. Add ${option("record", original.id)} to be certain, or ${option("new")} for a separate record.`
        : `Add ${option("record", original.id)} or ${option("record", own.id)} to say which one you mean. ${method("drafts.delete", own.id)} removes the draft.`,
      params: { id: original.id, own: own.id, deleted: Number(deleted) },
    },
  );
  error.recordId = original.id;
  return error;
}
