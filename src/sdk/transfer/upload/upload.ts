import { option } from "../../advice.js";
import { findBucket } from "../../endpoints/file-bucket.js";
import { deleteEntry, listEntries } from "../../endpoints/file-entries.js";
import { readSide } from "../../endpoints/locate.js";
import { patchDraft } from "../../endpoints/save.js";
import { InputError, RepoError } from "../../errors.js";
import { refuse } from "../../rules/reasons.js";
import { enforce } from "../../rules/refusal.js";
import type { CallOptions, Session, WritingSession } from "../../session.js";
import { byKey } from "../../wire/file-keys.js";
import type { RepoRecord } from "../../wire/record.js";
import { wholesAmong } from "../sources/split.js";
import type { LocalFile } from "../sources/types.js";
import type { TransferOptions, UploadedFile } from "../types.js";
import { UploadNoteKeeper } from "../verify/upload-notes.js";
import { deliver } from "./deliver.js";
import { withDraftFiles } from "./draft-lock.js";
import { Journal } from "./journal.js";
import { ServerLimits } from "./limits.js";
import { beginFileChange } from "./locked-files.js";
import { type Job, UploadRun } from "./upload-run.js";

export const TRANSFER_MODES = ["auto", "single", "multipart"] as const;

/** Throws if a file is too large for every request that the server is known to take. It makes no request. */
export async function assertTransferable(session: Session, files: readonly LocalFile[], options: TransferOptions = {}) {
  const limits = await ServerLimits.load(session, files, options);
  for (const file of files) limits.plan(file);
}

/** Replacing a file deletes it first, and the server then forgets that it was the default preview. */
async function restorePreview({ session, draft, signal }: UploadRun, jobs: readonly Job[]): Promise<void> {
  const preview = draft.files.default_preview;
  const job = preview ? byKey(jobs)(preview) : undefined;
  if (!job?.started || !job.checksum || signal.aborted) return;
  const fresh = await readSide(session, draft.id, "draft", { signal });
  if (fresh.files.default_preview) return;
  await patchDraft(session, fresh, { files: { default_preview: job.key } }, { signal });
}

/** Whether the draft, when it was read, had none of these keys. */
function lacksAll(draft: RepoRecord, keys: readonly string[]): boolean {
  const shown = Object.values(draft.files.entries ?? {});
  return shown.length === (draft.files.count ?? shown.length) && !keys.some(byKey(shown));
}

/** A file that broke off as one stream, and now goes as pieces, is no longer missed under its own key. */
async function forgetWholeFiles({ draft, files, notes }: UploadRun): Promise<void> {
  for (const key of wholesAmong(files).keys()) if (lacksAll(draft, [key])) await notes.forgetFile(key);
}

/** The server has no way to replace a file in one step, so a replacement that fails leaves the draft without either. */
function withLossOfOldFile(error: unknown, key: string): unknown {
  if (!(error instanceof RepoError)) return error;
  error.message += ` The draft's earlier ${key} was removed to make way for it, so the draft now lacks that file.`;
  return error;
}

async function uploadWhileLocked(
  session: WritingSession,
  draft: RepoRecord,
  files: readonly LocalFile[],
  options: TransferOptions,
): Promise<UploadedFile[]> {
  const keys = files.map(({ key }) => key);
  const [limits, bucket] = await Promise.all([
    ServerLimits.load(session, files, options),
    options.transfer === "multipart" ? undefined : findBucket(session, draft, options),
  ]);
  const run = new UploadRun(session, { draft, files, limits, bucket }, options);
  const jobs = files.map((file) => run.jobFor(file));
  run.emit({ type: "planned", direction: "upload", files: files.map(({ key, size }) => ({ key, size })) });
  await run.notes.noteBegun(keys);
  await forgetWholeFiles(run);
  await run.open(jobs, { look: !lacksAll(draft, keys) });
  const uploaded = run.each(jobs, async (job): Promise<UploadedFile> => {
    const { key, size } = job;
    const checksum = await deliver(run, job)
      .catch((error) => {
        throw job.removedOldFile ? withLossOfOldFile(error, key) : error;
      })
      .finally(() => run.watch.noteFinished());
    run.emit({ type: "completed", key, size, checksum, kept: !job.started });
    return { key, size, checksum, action: job.started ? "uploaded" : "kept" };
  });
  return uploaded.finally(() => restorePreview(run, jobs));
}

/**
 * Makes the draft hold these files, verified. A file with the same key is kept if it is the same, resumed if it was
 * begun here, and otherwise replaced. A failure is thrown once the other files have finished.
 */
export async function uploadFiles(
  session: WritingSession,
  draft: RepoRecord,
  files: readonly LocalFile[],
  options: TransferOptions = {},
): Promise<UploadedFile[]> {
  if (options.transfer !== undefined && !TRANSFER_MODES.includes(options.transfer)) {
    throw new InputError("usage", `${option("transfer")} is one of ${TRANSFER_MODES.join(", ")}.`);
  }
  if (files.length === 0) return [];
  await beginFileChange(session, draft, options);
  if (!draft.files.enabled) {
    enforce({ ...refuse("files_disabled"), hint: "Turn its files on first: `files: {enabled: true}` in the record." });
  }
  const keys = files.map(({ key }) => key);
  return withDraftFiles(session, draft, keys, options.signal, (signal) =>
    uploadWhileLocked(session, draft, files, { ...options, signal }),
  );
}

/** Deletes these files from a draft. A key that it does not have is no error. */
export async function removeFiles(
  session: WritingSession,
  draft: RepoRecord,
  keys: readonly string[],
  options: CallOptions = {},
): Promise<void> {
  if (keys.length === 0) return;
  await beginFileChange(session, draft, options);
  await withDraftFiles(session, draft, keys, options.signal, async (signal) => {
    const find = byKey(await listEntries(session, draft, { signal }));
    const notes = new UploadNoteKeeper(session.state, draft.id);
    for (const key of new Set(keys)) {
      const entry = find(key);
      if (entry) await deleteEntry(session, entry, { signal, onUnanswered: notes.noteUnanswered });
      await Promise.all([notes.forgetFile(key), new Journal(session, draft.id, key).discard()]);
    }
  });
}
