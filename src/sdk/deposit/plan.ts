import { StateError } from "../errors.js";
import { applyPatch, differingFields } from "../metadata/index.js";
import {
  accessInCommunity,
  communityName,
  communityWarning,
  enforce,
  hasMintedDoi,
  isRestrictedCommunity,
  opensAccess,
  refuse,
} from "../rules/index.js";
import { count, listSome } from "../text.js";
import { type FileComparison, type LocalFile, totalSize } from "../transfer/index.js";
import { byKey } from "../wire/file-keys.js";
import type { RecordBody } from "../wire/metadata.js";
import { checkOutcome } from "./check-plan.js";
import { assertNoEdits, homeOf, PREVIEW, wantedBody } from "./fields.js";
import type { Intent } from "./intent.js";
import { planRelease } from "./release.js";
import { describeShare } from "./shares.js";
import { summarizeBody } from "./summary.js";
import type { Remote } from "./survey.js";
import { chooseTarget, type Target } from "./target.js";
import type { DepositFile, DepositOutcome, DepositPlan, DepositStep } from "./types.js";
import { assertValid } from "./validity.js";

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
  const changed = differingFields(base, wanted);
  if (target.baseline) assertNoEdits(intent, target.baseline, changed);
  const warnings = checkOutcome(intent, remote, target, wanted, held);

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
      bytes: totalSize(uploads),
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
function planBody(intent: Intent, remote: Remote, { base }: Target, held: DepositFile[], notes: string[]) {
  const home = homeOf(intent, remote);
  const body = wantedBody(intent, base, home);
  if (home && isRestrictedCommunity(home) && differingFields(body, wantedBody(intent, base)).length > 0) {
    notes.push(
      `${communityName(home)} is restricted, so the record and its files are restricted too, with no end date.`,
    );
  }
  const warning = remote.community && !remote.latest && communityWarning(remote.community);
  if (warning) notes.push(warning.reason);
  const preview = body.files?.default_preview;
  const file = preview ? byKey(held)(preview) : undefined;
  // Before the files exist, as with `--reserve-doi`, the preview waits for the run that brings them.
  if (!file && intent.input.patch.files?.default_preview && held.length > 0) {
    const message = `There is no file "${preview}". The files are: ${listSome(held.map(({ key }) => key))}.`;
    assertValid([{ field: PREVIEW, message, severity: "error" }], intent.input);
  }
  return preview ? applyPatch(body, { files: { default_preview: file?.key ?? null } }) : body;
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
