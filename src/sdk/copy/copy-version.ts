// The copy of one version is an input for the engine. It goes only to a record that a copy made, and never by its title.
import { type ListedFile, mediaFileCount } from "../batch/mirror/details.js";
import { type AttemptOptions, depositInput } from "../deposit/attempt.js";
import { type Intent, inspect } from "../deposit/inspect/intent.js";
import { readCurrent } from "../deposit/resolve/records.js";
import type { DepositPlan, DepositPreview, DepositResult } from "../deposit/types.js";
import { type FileDetails, fileDetailsOf, hasOtherDetails, listEntries } from "../endpoints/file-entries.js";
import { toBody } from "../metadata/body.js";
import { fieldsOf } from "../metadata/sections.js";
import type { RecordPatch } from "../metadata/types.js";
import { withValueAt } from "../metadata/values/objects.js";
import { doiOf } from "../rules/record-details.js";
import type { Session, WritingSession } from "../session.js";
import { count, listSome } from "../text.js";
import { isExcluded, parseRules } from "../transfer/sources/ignore-rules.js";
import { assertSendable } from "../transfer/sources/keys.js";
import type { LocalFile } from "../transfer/sources/types.js";
import { rememberDigests } from "../transfer/verify/digests.js";
import { byKey } from "../wire/file-keys.js";
import type { RepoRecord } from "../wire/record.js";
import { bodyFor, communitiesFor, sharesFor } from "./fit-to-target.js";
import { type Original, stateKeyOf } from "./originals.js";
import type { CopyNotes, CopyOptions, CopySource } from "./types.js";

/** Where a version's copy goes. With neither, it starts a record. */
export interface Destination {
  /** The id of the copy that it has already. */
  copy?: string;
  /** The id of a record whose next version it becomes. */
  after?: string;
}

type Options = Omit<CopyOptions, "onPlan"> & { user: string };

/** A server gives a draft these if it names none, so a copy that lacked them would never be up to date. */
const FILLED_IN = ["metadata.publication_date", "metadata.publisher"];

export function sourceOf({ record, server }: Original): CopySource["source"] {
  return { id: record.id, doi: doiOf(record) ?? null, server };
}

/** A copy follows its source, so each field that the source does not have is cleared. */
function clearingOthers(patch: RecordPatch, current: RepoRecord | undefined): RecordPatch {
  const named = fieldsOf(patch).map(([field]) => field);
  const canBeCleared = (field: string) =>
    /^(metadata\.|custom_fields\.|files\.default_preview)/.test(field) && !FILLED_IN.includes(field);
  const held = current ? fieldsOf(toBody(current)).map(([field]) => field) : [];
  const stale = held.filter((field) => canBeCleared(field) && !named.includes(field));
  if (current?.access.embargo?.active && !patch.access?.embargo) stale.push("access.embargo");
  return stale.reduce((cleared, field) => withValueAt(cleared, field, null), patch);
}

/** A file by its size and checksum alone, which is enough to plan with. Without an MD5 it counts as changed. */
async function unfetched(target: Session, { key, size, checksum = "" }: ListedFile): Promise<LocalFile> {
  const file: LocalFile = { key, size, kind: "url", path: key, stamp: "", sources: [], remote: true, async *read() {} };
  await rememberDigests(target, file, { md5: checksum }, Date.now());
  return file;
}

export class VersionCopy {
  private constructor(
    private readonly target: WritingSession,
    private readonly original: Original,
    private readonly options: Options,
    private readonly intent: Intent,
    private readonly listed: readonly ListedFile[],
    readonly notes: CopyNotes,
  ) {}

  /** Reads the original, and fits it to the target. It writes nothing. */
  static async of(target: WritingSession, original: Original, options: Options): Promise<VersionCopy> {
    const { record } = original;
    const notCarried: string[] = [];
    const details = await original.details();
    const rules = [parseRules("", options.exclude ?? [])];
    const isLeftOut = ({ key, size }: ListedFile) => isExcluded(key, rules) || Boolean(options.skipEmpty && size === 0);
    const listed = details.files.filter((file) => !isLeftOut(file));
    const leftOut = details.files.filter(isLeftOut).map(({ key }) => key);
    if (leftOut.length > 0) notCarried.push(`Left out, as you asked: ${listSome(leftOut)}.`);
    if (mediaFileCount(record) > 0)
      notCarried.push(`Its ${count(mediaFileCount(record), "media file")} cannot be carried.`);

    const body = await bodyFor(target, original, options, notCarried);
    if (body.files?.default_preview && !byKey(listed)(body.files.default_preview)) delete body.files.default_preview;
    const [communities, share] = [
      await communitiesFor(target, record, options, notCarried),
      await sharesFor(target, details, options, notCarried),
    ];
    const { set, overwrite, adopt, openAccess, signal } = options;
    const publish = Boolean(options.publish && record.is_published);
    const choices = { set, overwrite, adopt, openAccess, signal, publish, thisVersion: true, olderVersion: true };
    const intent = await inspect(target, { ...choices, meta: { ...body, ...(share && { share }) } });
    // What is published goes out at once, and its communities are asked afterwards.
    if (record.is_published) intent.input.furtherCommunities = communities;
    else if (isFirstDraft(record)) intent.input.community ??= communities[0];
    const files = await Promise.all(listed.map((file) => unfetched(target, file)));
    assertSendable(target, files);
    const described: Intent = {
      ...intent,
      ...{ files, prune: true, places: { data: [], meta: [] }, origin: stateKeyOf(original).join(" ") },
      completeInput: (input, { current }) => ({ ...input, patch: clearingOthers(input.patch, current) }),
    };
    return new VersionCopy(target, original, options, described, listed, {
      source: sourceOf(original),
      not_carried: notCarried,
    });
  }

  async preview(destination: Destination): Promise<{ plan: DepositPlan; preview: DepositPreview }> {
    const plans: DepositPlan[] = [];
    const preview = await this.#deposit(destination, {}, { dryRun: true, onPlan: (plan) => void plans.push(plan) });
    return { plan: plans[0] as DepositPlan, preview: preview as DepositPreview };
  }

  async apply(given: Destination): Promise<DepositResult> {
    const { plan } = await this.preview(given);
    const keys = plan.files.filter(({ action }) => action === "uploaded").map(({ key }) => key);
    if (keys.length === 0) return (await this.#deposit(given)) as DepositResult;

    // Only a save shows whether the server has a custom field, so that comes before any file is fetched.
    const hasCustomFields = Object.values(this.intent.input.patch.custom_fields ?? {}).some((value) => value !== null);
    const withoutFiles = { files: [], prune: false, publish: false, fileDetails: undefined };
    const saved = hasCustomFields ? await this.#deposit(given, withoutFiles) : undefined;
    const { concurrency, connections, limitRate, onProgress, signal } = this.options;
    const sourceKeys = this.listed
      .map(({ key }) => key)
      .filter((key) => byKey(keys.map((each) => ({ key: each })))(key));
    const fetched = await this.original.fetch(sourceKeys, { concurrency, connections, limitRate, onProgress, signal });
    const files = this.intent.files.map((file) => byKey(fetched.files)(file.key) ?? file);
    const result = await this.#deposit(saved?.id ? { copy: saved.id } : given, { files });
    await fetched.release();
    return { ...(result as DepositResult), outcome: plan.outcome };
  }

  async #deposit({ copy, after }: Destination, changes: Partial<Intent> = {}, more: Partial<AttemptOptions> = {}) {
    const { target, options } = this;
    const id = copy ?? after;
    const record = id === undefined ? undefined : await readCurrent(target, id, options);
    const asVersion = await (copy && record?.is_published ? this.#asCorrection(record) : this.#asDraft(record, copy));
    const intent = { ...this.intent, ...asVersion, ...changes };
    const onRecord = (made: RepoRecord) => target.state.write("copies", stateKeyOf(this.original), { id: made.id });
    const { user, concurrency, connections, limitRate, transfer, onProgress, onEvent, signal } = options;
    const passedOn = { user, concurrency, connections, limitRate, transfer, onProgress, onEvent, signal };
    return depositInput(
      target,
      { intent, found: record && { record, by: "copy" } },
      { ...passedOn, onRecord, ...more },
    );
  }

  /** A published copy keeps its files and its DOI, whatever the source's `version` has become. */
  #asCorrection(copy: RepoRecord): Partial<Intent> {
    const held = Object.values(copy.files.entries ?? {});
    const differs = ({ key, size, checksum }: ListedFile) => {
      const entry = byKey(held)(key);
      const areComparable = checksum?.startsWith("md5:") && entry?.checksum?.startsWith("md5:");
      return entry?.size !== size || (areComparable && entry?.checksum !== checksum);
    };
    const keys = [...this.listed.filter(differs), ...held.filter(({ key }) => !byKey(this.listed)(key))].map(
      ({ key }) => key,
    );
    const note = `The copy is published, so these files stay as they are there: ${listSome(keys)}.`;
    if (keys.length > 0 && !this.notes.not_carried.includes(note)) this.notes.not_carried.push(note);
    return { record: copy.id, inPlace: true, copy: {}, files: [], prune: false };
  }

  async #asDraft(record: RepoRecord | undefined, copyId: string | undefined): Promise<Partial<Intent>> {
    const entries = record ? await listEntries(this.target, record, this.options) : [];
    const hasWork = (file: ListedFile) => {
      const entry = byKey(entries)(file.key);
      // A file that is uploaded starts with no details.
      return hasOtherDetails(file, fileDetailsOf(entry?.checksum === file.checksum ? entry : undefined));
    };
    const fileDetails = new Map<string, FileDetails>(this.listed.filter(hasWork).map((file) => [file.key, file]));
    const isNextVersion = record !== undefined && (copyId === undefined || !isFirstDraft(record));
    // Each version has the access of its own source, whatever the one before it has.
    return {
      record: record?.id,
      new: !record,
      copy: { isNextVersion },
      fileDetails,
      ...(isNextVersion && { openAccess: true }),
    };
  }
}

function isFirstDraft({ is_published, status }: RepoRecord): boolean {
  return !is_published && status !== "new_version_draft";
}
