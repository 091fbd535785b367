// Copies records to another server, or restores them from a mirror. All are checked before the first write.
import { method, option } from "../advice.js";
import { asNextVersion } from "../deposit/result.js";
import type { DepositPlan } from "../deposit/types.js";
import { locate, sessionFor } from "../endpoints/locate.js";
import { whoAmI } from "../endpoints/me.js";
import type { RecordRef } from "../endpoints/record-ref.js";
import { listVersions } from "../endpoints/versions.js";
import { AbortedError, AuthError, InputError, NotFoundError, RepoError, StateError } from "../errors.js";
import { groupBy } from "../group-by.js";
import { redact } from "../http/address.js";
import { inParallel, isAboutInput } from "../in-parallel.js";
import type { Session, WritingSession } from "../session.js";
import { withLock } from "../state/lock.js";
import { recordToRead } from "../transfer/download/select.js";
import type { RepoRecord } from "../wire/record.js";
import { type Destination, sourceOf, VersionCopy } from "./copy-version.js";
import { earlierCopyOf } from "./earlier-copies.js";
import { type Original, originalOnServer, originalsInMirror } from "./originals.js";
import type { CopiedRecord, CopyManyOptions, CopyNotes, CopyOptions, CopyResult, CopyRow } from "./types.js";

type Options = CopyManyOptions & Pick<CopyOptions, "record">;

/** The versions of one record that are to be copied, and those others that may have a copy already. */
interface Chain {
  wanted: Original[];
  others: Original[];
}

interface Step {
  original: Original;
  copy: VersionCopy;
  destination: Destination;
  plan: CopyNotes & DepositPlan;
  preview: CopiedRecord;
}

const placeOf = ({ record }: Original) => record.versions.index ?? 1;

/** A mirror also keeps drafts that were deleted or overtaken since. Only the last that follows all published versions counts. */
function inOrder(session: Session, versions: readonly Original[]): Original[] {
  const distinct = [...new Map(versions.map((each) => [each.record.id, each])).values()];
  const published = distinct.filter(({ record }) => record.is_published).sort((a, b) => placeOf(a) - placeOf(b));
  const drafts = distinct
    .filter(({ record }) => !record.is_published)
    .sort((a, b) => a.record.created.localeCompare(b.record.created));
  const next = drafts.filter((draft) => published.every((each) => placeOf(each) < placeOf(draft))).slice(-1);
  for (const { record } of drafts.filter((draft) => !next.includes(draft))) {
    session.notify({
      code: "draft_overtaken",
      message: `Draft ${record.id} is left out, since a later version has taken its place.`,
    });
  }
  return [...published, ...next];
}

function assertInOrder(
  { wanted, others }: Chain,
  copies: Map<Original, RepoRecord | undefined>,
  { publish }: Options,
): void {
  const uncopied = wanted.filter((each) => !copies.get(each));
  const [first] = uncopied;
  const later = first && [...wanted, ...others].find((each) => placeOf(each) > placeOf(first) && copies.get(each));
  if (first && later) {
    throw new StateError(
      "version_older",
      `A later version, ${later.record.id}, has been copied already, so ${first.record.id} would count as the newest.`,
      {
        hint: `Add ${option("new")} to copy the versions, in order, to another record.`,
      },
    );
  }
  const isUnpublished = (each: Original) =>
    wanted.includes(each) ? !copies.get(each)?.is_published && !publish : copies.get(each)?.is_published === false;
  const waiting = [...wanted, ...others].find(
    (each) => isUnpublished(each) && uncopied.some((next) => placeOf(next) > placeOf(each)),
  );
  if (waiting) {
    throw new InputError(
      "usage",
      `A record has one draft at a time, so the copy of ${waiting.record.id} has to be published before the next version.`,
      {
        hint: `Add ${option("publish")} and ${option("allVersions")}.`,
      },
    );
  }
}

async function planChain(target: WritingSession, chain: Chain, options: Options & { user: string }): Promise<Step[]> {
  const copies = new Map<Original, RepoRecord | undefined>();
  for (const original of options.new ? [] : [...chain.wanted, ...chain.others])
    copies.set(original, await earlierCopyOf(target, original, options));
  const named =
    options.record === undefined ? undefined : await locate(target, options.record, ["draft", "published"], options);
  if (named && chain.wanted[0]) copies.clear();
  assertInOrder(chain, copies, options);
  const publishedCopy =
    [...copies.values()].find((copy) => copy?.is_published) ?? (named?.is_published ? named : undefined);

  const steps: Step[] = [];
  for (const original of chain.wanted) {
    const destination = {
      copy: (named?.is_published ? undefined : named)?.id ?? copies.get(original)?.id,
      after: publishedCopy?.id,
    };
    const copy = await VersionCopy.of(target, original, options);
    // A version that waits for the one before it is checked as a record of its own.
    const waits = !destination.copy && steps.some(({ plan }) => plan.steps.some(({ type }) => type === "publish"));
    const { plan, preview } = await copy.preview(waits ? {} : destination);
    const [shownPlan, shownPreview] = waits ? [asNextVersion(plan), asNextVersion(preview)] : [plan, preview];
    steps.push({
      original,
      copy,
      destination,
      plan: { ...copy.notes, ...shownPlan },
      preview: { ...copy.notes, ...shownPreview },
    });
  }
  return steps;
}

/** `rows` are the records that have failed already. A failure ends its own record's later versions, and no others. */
async function copyChains(
  target: WritingSession,
  chains: Chain[],
  options: Options,
  rows: CopyRow[] = [],
): Promise<CopyResult> {
  const { id: user } = await whoAmI(target, options);
  const report = async (row: CopyRow) => {
    rows.push(row);
    await options.onCopied?.(row);
  };
  const fail = async (originals: readonly Original[], error: unknown) => {
    if (!(error instanceof RepoError) || error instanceof AbortedError || error.code === "bad_token") throw error;
    for (const original of originals) await report({ source: sourceOf(original), error });
  };
  for (const row of rows) await options.onCopied?.(row);
  const planned = new Map<Chain, Step[]>();
  await inParallel(chains, options, (chain) =>
    planChain(target, chain, { ...options, user }).then(
      (steps) => void planned.set(chain, steps),
      (error) => fail(chain.wanted, error),
    ),
  );
  const work = chains.map((chain) => planned.get(chain) ?? []);
  await options.onPlan?.(work.flat().map(({ plan }) => plan));

  for (const steps of work) {
    let after: string | undefined;
    for (const [index, { original, copy, destination, preview }] of steps.entries()) {
      const apply = () => copy.apply({ ...destination, after: after ?? destination.after });
      const lockKey = ["copy", original.server, original.record.parent.id];
      try {
        const result = options.dryRun ? preview : await withLock(target, lockKey, apply, options);
        after = result.id ?? undefined;
        await report({ ...copy.notes, ...result });
      } catch (error) {
        await fail(
          steps.slice(index).map((step) => step.original),
          error,
        );
        break;
      }
    }
  }
  return { rows, failed: rows.filter((row) => "error" in row).length };
}

function chainsOf(session: Session, wanted: readonly Original[], known: readonly Original[] = []): Chain[] {
  const recordOf = ({ server, record }: Original) => `${server} ${record.parent.id}`;
  const knownVersions = groupBy(known, recordOf);
  return [...groupBy(wanted, recordOf)].map(([key, versions]) => {
    const isWanted = ({ record }: Original) => versions.some((each) => each.record.id === record.id);
    const others = new Map(
      (knownVersions.get(key) ?? []).filter((each) => !isWanted(each)).map((each) => [each.record.id, each]),
    );
    return { wanted: inOrder(session, versions), others: [...others.values()] };
  });
}

export async function copyRecords(
  source: Session,
  refs: readonly RecordRef[],
  target: WritingSession,
  options: Options,
): Promise<CopyResult> {
  if (source.http.url === target.http.url) {
    throw new InputError("same_server", `The record is on ${target.http.url} already.`, {
      hint: `To start a second record from it there, use ${method("mirror")}, and deposit that folder as a new record.`,
    });
  }
  const { signal, version, allVersions } = options;
  const [wanted, known, failures]: [Original[], Original[], CopyRow[]] = [[], [], []];
  for (const ref of refs) {
    try {
      const session = sessionFor(source, ref);
      const read = (each: RecordRef) => locate(session, each, ["published", "draft"], { signal });
      const record = await recordToRead(session, ref, { signal, version });
      const isOnlyVersion = (record.versions.index ?? 1) === 1 && record.versions.is_latest_draft !== false;
      // The list is a search, which can lack a version that was published a moment ago.
      const hits = isOnlyVersion
        ? []
        : [...(await listVersions(session, record, { signal })), await read(record.parent.id)];
      const asOriginal = (each: RepoRecord) => originalOnServer(session, each, target, options);
      wanted.push(asOriginal(record));
      for (const hit of hits) (allVersions ? wanted : known).push(asOriginal(allVersions ? await read(hit) : hit));
    } catch (error) {
      if (!isAboutInput(error)) throw error;
      failures.push({
        source: { id: typeof ref === "string" ? redact(ref) : ref.id, doi: null, server: source.http.url },
        error,
      });
    }
  }
  return copyChains(target, chainsOf(source, wanted, known), options, failures);
}

export async function copyRecord(
  source: Session,
  ref: RecordRef,
  target: WritingSession,
  options: CopyOptions,
): Promise<CopiedRecord> {
  const onPlan: Options["onPlan"] = ([plan]) => plan && options.onPlan?.(plan);
  const {
    rows: [row],
  } = await copyRecords(source, [ref], target, { ...options, onPlan });
  if (!row || "error" in row) throw row?.error;
  return row;
}

/** True if the record is on the server that it was mirrored from, where a restored one would be its duplicate. */
async function isStillThere(target: Session, { server, record }: Original, options: Options): Promise<boolean> {
  if (server !== target.http.url || options.new) return false;
  try {
    return (await locate(target, record, ["draft", "published"], options)).parent.id === record.parent.id;
  } catch (error) {
    if (error instanceof NotFoundError) return false;
    if (error instanceof AuthError && isAboutInput(error)) return true;
    throw error;
  }
}

export async function restoreMirror(
  target: WritingSession,
  dirs: readonly string[],
  options: CopyManyOptions,
): Promise<CopyResult> {
  const originals: Original[] = [];
  for (const dir of dirs) originals.push(...(await originalsInMirror(target, dir)));
  const lost: Chain[] = [];
  for (const chain of chainsOf(target, originals)) {
    const there: string[] = [];
    for (const original of chain.wanted)
      if (await isStillThere(target, original, options)) there.push(original.record.id);
    if (there.length === 0) lost.push(chain);
    else
      target.notify({
        code: "still_there",
        message: `The server still has ${there.join(", ")}, so that record is not restored.`,
      });
  }
  return copyChains(target, lost, options);
}
