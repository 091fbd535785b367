import { option } from "../../advice.js";
import { StateError } from "../../errors.js";
import { applyPatch, toBody } from "../../metadata/body.js";
import { differingFields } from "../../metadata/compare.js";
import { EARLIER_VERSIONS_DOI } from "../../metadata/formats/release.js";
import { removedEntries } from "../../metadata/removed-entries.js";
import { accessInCommunity, accessRefusal, opensAccess } from "../../rules/access.js";
import { communityName, communityWarning, isRestrictedCommunity } from "../../rules/community.js";
import { hasMintedDoi } from "../../rules/doi.js";
import { refuse } from "../../rules/reasons.js";
import { communityOf } from "../../rules/record-details.js";
import { enforce } from "../../rules/refusal.js";
import { count, listSome } from "../../text.js";
import { totalSize } from "../../transfer/size.js";
import type { LocalFile } from "../../transfer/sources/types.js";
import { lostFilesRefusal } from "../../transfer/verify/compare.js";
import { byKey } from "../../wire/file-keys.js";
import type { RecordBody } from "../../wire/metadata.js";
import { changedFields } from "../changes.js";
import type { ComparedFile } from "../compare-input.js";
import type { Intent } from "../inspect/intent.js";
import { assertValid } from "../inspect/validity.js";
import type { DepositChoice, DepositFile, DepositOutcome, DepositPlan, DepositStep, FoundBy } from "../types.js";
import { checkOutcome } from "./check-plan.js";
import { assertNoEdits, owningCommunity, PREVIEW, wantedBody } from "./fields.js";
import { planRelease } from "./release.js";
import { remarksOn } from "./remarks.js";
import { describeShare } from "./share-steps.js";
import { summarizeBody } from "./summary.js";
import type { Remote } from "./survey.js";
import { chooseTarget, type Target } from "./target.js";

/** The part of a plan that users are shown. */
export function shownPart({ target: _target, body: _body, uploads: _uploads, ...shown }: Plan): DepositPlan {
  return shown;
}

/** The plan, with what applying it needs beside the steps. */
export interface Plan extends DepositPlan {
  target: Target;
  /** What the first save sends. A preview whose file is still to come is set later. */
  body: RecordBody;
  uploads: LocalFile[];
}

/** Compares the input, the server and what was last applied, and returns the steps between them. It does no I/O. */
export function plan(intent: Intent, remote: Remote): Plan {
  const target = chooseTarget(intent, remote);
  const notes = [...(remote.notes ?? []), ...(target.notes ?? [])];
  const files = planFiles(intent, target, notes);
  const held = files.filter(({ action }) => action !== "removed");
  const wanted = target.kind === "published" ? target.base : planBody(intent, remote, target, held, notes);
  const changed = differingFields(target.base, wanted, intent.profile);
  if (target.baseline) assertNoEdits(intent, target.baseline, changed);
  const warnings = checkOutcome(intent, remote, target, wanted, held);

  const transfer = planTransfer(intent, target, files, wanted);
  const previewComesLater = transfer.latePreview !== undefined || target.imports;
  const fields = changed.filter((field) => !(field === PREVIEW && previewComesLater));
  const saving = [...planSave(intent, target, wanted, fields), ...planDoi(intent, target, wanted)];
  // A draft cannot become metadata-only while it has files, so in that case they go before the save.
  const removesFirst = wanted.files?.enabled === false;
  const editing = [...planDraft(target), ...(removesFirst ? transfer.removing : []), ...saving];
  const sending = [...transfer.importing, ...(removesFirst ? [] : transfer.removing), ...transfer.uploading];

  const release = planRelease(intent, remote, { target, body: wanted, changes: editing.length + sending.length > 0 });
  const shares = planSharing(remote, release.last, notes);
  const work = [...editing, ...release.early, ...sending, ...shares.before, ...release.last, ...shares.after];
  return {
    outcome: outcomeOf(target, work),
    choice: describeChoice(intent, remote, target),
    steps: work.length > 0 ? [...planOpening(intent, remote, target, wanted), ...work] : [],
    changes: changedFields(bodyBefore(intent, remote, target), wanted, intent.profile),
    files,
    archives: intent.sources.archives,
    summary: summarizeBody(wanted, held),
    notes: [...notes, ...release.notes, ...(work.length > 0 ? remarksOn(intent, remote, target, wanted) : [])],
    warnings: warnings.filter(({ code }) => code !== EARLIER_VERSIONS_DOI || target.kind === "new-version"),
    target,
    body: transfer.latePreview ? applyPatch(wanted, { files: { default_preview: null } }) : wanted,
    uploads: transfer.uploads,
  };
}

/** What the changes are measured against. A draft that is about to go out is set against what the public sees now. */
function bodyBefore({ publish }: Intent, { latest }: Remote, { kind, record }: Target): RecordBody | undefined {
  const goesOut = publish && kind !== "published";
  const before = (goesOut ? latest?.record : undefined) ?? record ?? latest?.record;
  return before && toBody(before);
}

function outcomeOf({ kind, record }: Target, work: DepositStep[]): DepositOutcome {
  if (work.length === 0) return "unchanged";
  if (kind === "new-version") return "new-version";
  return record ? "updated" : "created";
}

const HOW_FOUND: Record<FoundBy, string> = {
  name: "you named it",
  key: "this key went to it before",
  copy: "an earlier copy went to it",
  paths: "these paths went to it before",
  moved: "these files went to it before, from a path that is gone",
  title: "it is yours, and has the same title and creators",
};

const WHAT_FOLLOWS: Record<Target["kind"], string> = {
  draft: "It is a draft",
  correction: "It is corrected in place",
  "new-version": "It gets a new version",
  published: "It stays as it is",
};

function describeChoice(intent: Intent, { foundBy, latest }: Remote, { kind, record, why }: Target): DepositChoice {
  const id = (record ?? latest?.record)?.id;
  if (!foundBy || id === undefined) {
    const because = intent.new ? "you asked for one" : "none is named, and none of yours matches";
    return { record: null, found_by: null, reason: `A new record, because ${because}.` };
  }
  const consequence = why ? ` ${WHAT_FOLLOWS[kind]}, because ${why}.` : "";
  return { record: id, found_by: foundBy, reason: `Record ${id}, because ${HOW_FOUND[foundBy]}.${consequence}` };
}

/** The step that gets a draft to work in, unless one is open. */
function planDraft({ kind, record }: Target): DepositStep[] {
  if (kind === "published" || record?.is_draft) return [];
  if (kind === "draft") return [{ type: "create" }];
  return [{ type: kind === "correction" ? "correct" : "new-version" }];
}

function planSave(
  { profile }: Intent,
  { kind, record, base }: Target,
  wanted: RecordBody,
  fields: string[],
): DepositStep[] {
  // Creating a draft saves it too.
  if (kind === "published" || (kind === "draft" && !record)) return [];
  // A version that has just been started needs a save in any case, because the server gives it no date.
  if (record?.is_draft && fields.length === 0) return [];
  const removes = removedEntries(base, wanted, profile);
  return [{ type: "save", fields, ...(removes.length > 0 && { removes }) }];
}

function planDoi({ reserveDoi, input }: Intent, { kind }: Target, wanted: RecordBody): DepositStep[] {
  const isAskedFor = reserveDoi || input.doi === "managed";
  return isAskedFor && kind !== "published" && !hasMintedDoi(wanted) ? [{ type: "reserve-doi" }] : [];
}

function planTransfer({ prune, fileDetails }: Intent, target: Target, files: DepositFile[], wanted: RecordBody) {
  const keysOf = (action: DepositFile["action"]) =>
    files.filter((file) => file.action === action).map(({ key }) => key);
  const [kept, uploaded] = [keysOf("kept"), keysOf("uploaded")];
  const removed = [...keysOf("removed"), ...(prune ? (target.lost ?? []) : [])];
  const uploads = target.files.flatMap(({ state, local }) => (local && state !== "same" ? [local] : []));
  const replaces = target.files
    .filter(({ state, unfinished }) => state === "changed" && !unfinished)
    .map(({ key }) => key);
  // A new version that keeps no file imports none, and so has none to remove.
  const startsEmpty = target.imports && kept.length === 0;
  const preview = wanted.files?.default_preview;
  const latePreview = preview && (target.imports || uploaded.includes(preview)) ? preview : undefined;

  const importing: DepositStep[] = target.imports && !startsEmpty ? [{ type: "import-files" }] : [];
  const removing: DepositStep[] = removed.length > 0 && !startsEmpty ? [{ type: "remove-files", keys: removed }] : [];
  const uploading: DepositStep[] = [];
  if (uploads.length > 0) {
    uploading.push({
      type: "upload",
      keys: uploaded,
      bytes: totalSize(uploads),
      ...(replaces.length > 0 && { replaces }),
    });
  }
  if (fileDetails?.size) uploading.push({ type: "describe-files", keys: [...fileDetails.keys()] });
  if (latePreview) uploading.push({ type: "set-preview", key: latePreview });
  return { importing, removing, uploading, uploads, latePreview };
}

function actionFor(
  { state, isRecordFile }: ComparedFile,
  { prune }: Intent,
  kind: Target["kind"],
): DepositFile["action"] {
  if (state === "new" || state === "changed") return "uploaded";
  const staysPublished = isRecordFile && (kind === "published" || kind === "correction");
  return state === "extra" && prune && !staysPublished ? "removed" : "kept";
}

function planFiles(intent: Intent, { kind, record, files, lost = [] }: Target, notes: string[]): DepositFile[] {
  const extra = files.filter(({ state, isRecordFile }) => state === "extra" && !isRecordFile).map(({ key }) => key);
  const releases = intent.publish || intent.submit;
  const releasesFiles = releases && (kind === "draft" || kind === "new-version");
  if (record && releases && kind !== "published" && !intent.prune) enforce(lostFilesRefusal(record, lost));
  // With no path given, nothing was said about the files of what is published already.
  const needsDecision = extra.length > 0 && (intent.files.length > 0 || releasesFiles);
  if (needsDecision && !intent.prune && !intent.keep) {
    const message = `Only the server has ${count(extra.length, "file")}: ${listSome(extra)}.`;
    const hint = `Add ${option("prune")} to remove what you did not give, or ${option("keep")} to keep it.`;
    if (releases) throw new StateError("extra_files", message, { hint });
    notes.push(`${message} ${hint}`);
  }
  return files.map((file) => {
    const action = actionFor(file, intent, kind);
    return { key: file.key, size: file.size, checksum: action === "uploaded" ? null : (file.checksum ?? null), action };
  });
}

/** The body that the input asks for, made to fit the community and the files. */
function planBody(intent: Intent, remote: Remote, { record, base }: Target, held: DepositFile[], notes: string[]) {
  const community = owningCommunity(intent, remote);
  // A deposit's access gives way to a restricted community. An update asks for nothing else, so it is refused.
  const asked = intent.inPlace && intent.input.patch.access && wantedBody(intent, base).access;
  if (asked && record && isRestrictedCommunity(communityOf(record))) {
    enforce(accessRefusal(asked, { profile: intent.profile, record, community }));
  }
  const body = wantedBody(intent, base, community);
  if (community && isRestrictedCommunity(community) && differingFields(body, wantedBody(intent, base)).length > 0) {
    notes.push(
      `${communityName(community)} is restricted, so the record and its files are restricted too, with no end date.`,
    );
  }
  const warning = remote.community && !remote.latest && communityWarning(remote.community);
  if (warning) notes.push(warning.reason);
  const preview = body.files?.default_preview;
  const file = preview ? byKey(held)(preview) : undefined;
  // A run that only reserves the DOI has no files yet. The preview then waits for the run that brings them.
  if (!file && intent.input.patch.files?.default_preview && held.length > 0) {
    const message = `There is no file "${preview}". The files are: ${listSome(held.map(({ key }) => key))}.`;
    assertValid([{ field: PREVIEW, message, severity: "error" }], intent.input);
  }
  return preview ? applyPatch(body, { files: { default_preview: file?.key ?? null } }) : body;
}

function planOpening(
  { openAccess, inPlace, publish }: Intent,
  { latest }: Remote,
  { kind, base }: Target,
  { access: after }: RecordBody,
): DepositStep[] {
  if (!latest || !after || kind === "published" || !opensAccess(latest.record.access, after)) return [];
  // What the draft has opened before was agreed to then. An update needs the agreement again only to publish it.
  if (inPlace && !publish && base.access && !opensAccess(base.access, after)) return [];
  if (!openAccess) enforce(refuse("opens_access"));
  return [{ type: "open-access", before: accessInCommunity(latest.record.access, undefined), after }];
}

/** A view link needs something published, so on a first release it comes last. */
function planSharing({ shares }: Remote, last: DepositStep[], notes: string[]) {
  const before: DepositStep[] = [];
  const after: DepositStep[] = [];
  const publishes = last.some(({ type }) => type === "publish");
  for (const planned of shares) {
    const share = planned.afterPublish && !publishes ? { ...planned, action: "wait" as const } : planned;
    if (share.action === "leave" || share.action === "wait") notes.push(`Sharing: ${describeShare(share)}.`);
    else (share.afterPublish ? after : before).push({ type: "share", share });
  }
  return { before, after };
}
