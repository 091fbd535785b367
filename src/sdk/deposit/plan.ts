import { InputError, type Problem, StateError } from "../errors.js";
import { applyPatch, type RecordBody } from "../metadata/index.js";
import {
  accessInCommunity,
  communityName,
  communityWarning,
  doiChoiceRefusal,
  enforce,
  hasMintedDoi,
  opensAccess,
  refuse,
} from "../rules/index.js";
import { describeShare } from "../sharing/shares.js";
import { count, listSome } from "../text.js";
import { type FileComparison, type LocalFile, quotaRefusal } from "../transfer/index.js";
import { assertNoEdits, changedFields, PREVIEW, wantedBody } from "./fields.js";
import type { Intent } from "./intent.js";
import { planRelease } from "./release.js";
import { summarizeBody } from "./summary.js";
import type { Remote } from "./survey.js";
import { chooseTarget, type Target } from "./target.js";
import type { DepositFile, DepositOutcome, DepositPlan, DepositStep } from "./types.js";
import { assertValid, missingFields, newProblems } from "./validity.js";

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
  const { kind, record, base } = target;
  const notes = [...(target.notes ?? [])];
  const files = planFiles(intent, target, notes);
  const held = files.filter(({ action }) => action !== "removed");
  const wanted = kind === "published" ? base : planBody(intent, remote, target, held, notes);
  const changed = changedFields(base, wanted);
  if (target.baseline) assertNoEdits(intent, target.baseline, changed);
  const warnings = check(intent, remote, target, wanted, held);

  const keysOf = (action: DepositFile["action"]) =>
    files.filter((file) => file.action === action).map(({ key }) => key);
  const uploads = target.files.flatMap(({ state, local }) => (local && state !== "same" ? [local] : []));
  const imports = Boolean(target.imports) && keysOf("kept").length > 0;
  const preview = wanted.files?.default_preview;
  const latePreview = preview && (target.imports || keysOf("uploaded").includes(preview)) ? preview : undefined;
  const body = latePreview ? applyPatch(wanted, { files: { default_preview: null } }) : wanted;
  const fields = changed.filter((field) => field !== PREVIEW || !(latePreview || target.imports));
  const removes = target.imports && !imports ? [] : keysOf("removed");
  const reserves =
    (intent.reserveDoi || intent.input.doi === "managed") && kind !== "published" && !hasMintedDoi(wanted);

  const opens = !record?.is_draft && kind !== "published";
  const removal = steps(removes.length > 0 && { type: "remove-files", keys: removes });
  // A draft cannot become metadata-only while it has files.
  const [removeFirst, removeLater] = wanted.files?.enabled === false ? [removal, []] : [[], removal];
  const editing = steps(
    opens && { type: ({ draft: "create", correction: "correct", "new-version": "new-version" } as const)[kind] },
    ...removeFirst,
    kind !== "published" && (opens ? kind !== "draft" : fields.length > 0) && { type: "save", fields },
    reserves && { type: "reserve-doi" },
  );
  const sending = steps(
    imports && { type: "import-files" },
    ...removeLater,
    uploads.length > 0 && {
      type: "upload",
      keys: keysOf("uploaded"),
      bytes: uploads.reduce((sum, { size }) => sum + size, 0),
    },
    latePreview !== undefined && { type: "set-preview", key: latePreview },
  );
  const release = planRelease(intent, remote, { target, body: wanted, changes: editing.length + sending.length > 0 });
  const shares = planSharing(remote, release.last, notes);
  const work = [...editing, ...release.early, ...sending, ...shares.before, ...release.last, ...shares.after];
  return {
    outcome: outcomeOf(target, work),
    steps: work.length > 0 ? [...planOpening(intent, remote, target, wanted), ...work] : [],
    files,
    summary: summarizeBody(wanted, held),
    notes: [...notes, ...release.notes],
    warnings,
    target,
    body,
    uploads,
  };
}

function steps(...candidates: (DepositStep | false)[]): DepositStep[] {
  return candidates.filter((step) => step !== false);
}

function outcomeOf({ kind, record }: Target, work: DepositStep[]): DepositOutcome {
  if (work.length === 0) return "unchanged";
  if (kind === "new-version") return "new-version";
  return record ? "updated" : "created";
}

function planFiles(intent: Intent, { kind, files }: Target, notes: string[]): DepositFile[] {
  const extra = files.filter(({ state }) => state === "extra").map(({ key }) => key);
  // With no path given, nothing was said about the files of what is published already.
  const inQuestion =
    intent.files.length > 0 || ((kind === "draft" || kind === "new-version") && (intent.publish || intent.submit));
  if (extra.length > 0 && inQuestion && !intent.prune && !intent.keep) {
    const message = `Only the server has ${count(extra.length, "file")}: ${listSome(extra)}.`;
    const hint = "Add --prune to remove what you did not give, or --keep to keep it.";
    if (intent.publish || intent.submit) throw new StateError("extra_files", message, { hint });
    notes.push(`${message} ${hint}`);
  }
  const actionOf = ({ state }: FileComparison): DepositFile["action"] =>
    state === "new" || state === "changed" ? "uploaded" : state === "extra" && intent.prune ? "removed" : "kept";
  return files.map((file) => {
    const action = actionOf(file);
    return { key: file.key, size: file.size, checksum: action === "uploaded" ? null : (file.checksum ?? null), action };
  });
}

/** The body that the input asks for, made to fit the community and the files. */
function planBody(
  intent: Intent,
  { community, latest }: Remote,
  { base }: Target,
  held: DepositFile[],
  notes: string[],
) {
  let body = wantedBody(intent, base);
  if (community && !latest && body.access) {
    const access = accessInCommunity(body.access, community);
    if (access.record !== body.access.record) {
      notes.push(`${communityName(community)} is restricted, so the record and its files are restricted too.`);
      body = { ...body, access };
    }
    const warning = communityWarning(community);
    if (warning) notes.push(warning.reason);
  }
  const preview = body.files?.default_preview?.normalize();
  const file = held.find(({ key }) => key.normalize() === preview);
  // Before the files exist, as with `--reserve-doi`, the preview waits for the run that brings them.
  if (!file && intent.input.patch.files?.default_preview && held.length > 0) {
    const message = `There is no file "${preview}". The files are: ${listSome(held.map(({ key }) => key))}.`;
    assertValid([{ field: PREVIEW, message, severity: "error" }], intent.input);
  }
  return preview ? applyPatch(body, { files: { default_preview: file?.key ?? null } }) : body;
}

/** Throws for all that would fail later, or be lost. Returns the warnings. */
function check(intent: Intent, { latest }: Remote, target: Target, body: RecordBody, held: DepositFile[]): Problem[] {
  const { profile, input } = intent;
  const { kind, record, base } = target;
  if (kind === "published") return assertValid(input.problems, input);
  const leaving = intent.publish || intent.submit;
  const against = { profile, existing: latest?.record ?? record };
  const problems = [...input.problems, ...newProblems(body, base, against)];
  if (leaving || !against.existing) problems.push(...missingFields(body, against));
  const ownDoi = body.pids?.doi?.provider === "external" ? body.pids.doi.identifier?.toLowerCase() : undefined;
  if (kind === "new-version" && ownDoi && ownDoi === latest?.record.pids.doi?.identifier?.toLowerCase()) {
    const message = "This is the DOI of the last version. Give the new version its own.";
    problems.push({ field: "pids.doi", message, severity: "error" });
  }
  const warnings = assertValid(problems, input);

  if (ownDoi && intent.reserveDoi) {
    throw new InputError("usage", "The record has its own DOI, so there is none to reserve.", {
      hint: "Drop --reserve-doi.",
    });
  }
  const choice = ownDoi ? "external" : intent.reserveDoi ? "managed" : input.doi;
  if (choice) enforce(doiChoiceRefusal(choice, profile, record));
  if (body.files?.enabled === false) {
    if (held.length > 0)
      enforce({ ...refuse("has_files"), hint: "Add --prune to remove them and make it metadata-only." });
  } else if (held.length === 0 && (leaving || !(against.existing || intent.reserveDoi))) {
    enforce({ ...refuse("no_files"), kind: "input", hint: "Name a file or a folder, or set `metadata_only: true`." });
  }
  if (held.some(({ action }) => action === "uploaded")) enforce(quotaRefusal(profile, held));
  return warnings;
}

function planOpening({ openAccess }: Intent, { latest }: Remote, { kind }: Target, { access: after }: RecordBody) {
  if (!latest || !after || kind === "published" || !opensAccess(latest.record.access, after)) return [];
  if (!openAccess) enforce(refuse("opens_access"));
  return steps({ type: "open-access", before: accessInCommunity(latest.record.access, undefined), after });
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
