import { mkdir, realpath } from "node:fs/promises";
import path from "node:path";
import pLimit from "p-limit";
import * as z from "zod";
import { method } from "../../advice.js";
import { flag } from "../../arguments.js";
import type { RecordRef } from "../../endpoints/record-ref.js";
import { fileInAddress } from "../../endpoints/record-ref.js";
import { InputError } from "../../errors.js";
import type { Session } from "../../session.js";
import { withLock } from "../../state/lock.js";
import { SelectOptions, TransferOptions } from "../types.js";
import { DownloadRun } from "./entry-download.js";
import { FileDownload } from "./file-download.js";
import { clashesAmong, folderOf, nameFoldingOf, pathFault, placeFor, unsafeKey, unwritable } from "./paths.js";
import { type Selection, selectFiles, type Target } from "./select.js";

export const DownloadOptions = z.object({
  ...SelectOptions.shape,
  ...TransferOptions.omit({ transfer: true }).shape,
  /** Replace a local file that differs. Without it, that is an error. */
  overwrite: flag.optional(),
  /** Tell what would be downloaded and what is there already, and write nothing. */
  dryRun: flag.optional(),
  /** Put the files in a folder under `dir` that is named by the record's id, so that records do not mix. */
  folderPerRecord: flag.optional(),
});
export type DownloadOptions = z.infer<typeof DownloadOptions>;

interface SelectionOptions extends DownloadOptions {
  /** Called when a file's new content is verified, and the local file that differs is about to be replaced. */
  beforeReplace?(key: string): Promise<void>;
  /** Gives the files other names than their keys. */
  nameOnDisk?(key: string): string;
}

export interface DownloadedFile {
  key: string;
  size: number;
  path: string;
  /** The server's, which the local file was found to have. For a rejoined file, its pieces', with spaces between. */
  checksum: string;
  action: "downloaded" | "kept";
}

/** For each key that would land on another's place under `root`, that other key. */
async function clashesUnder(root: string, names: string[], dryRun: boolean): Promise<Map<string, string>> {
  const keys = names.filter((key) => !pathFault(key));
  const onAnyDisk = clashesAmong(keys, { case: true, accents: true });
  if (onAnyDisk.size === 0) return onAnyDisk;
  // Asking the disk takes a write, which a dry run may not make.
  return clashesAmong(keys, dryRun ? { case: false, accents: false } : await nameFoldingOf(root));
}

async function downloadTargets({ session, record, targets }: Selection, root: string, options: SelectionOptions) {
  const { dryRun = false, overwrite = false, nameOnDisk = (key) => key } = options;
  const run = new DownloadRun(session, options);
  const clashes = await clashesUnder(
    root,
    targets.map(({ key }) => nameOnDisk(key)),
    dryRun,
  );
  const inTurn = pLimit(run.concurrency);

  const downloadOne = async (target: Target): Promise<DownloadedFile> => {
    const { key, size } = target;
    const name = nameOnDisk(key);
    const other = clashes.get(name);
    const fault = other ? `would take the place of ${JSON.stringify(other)} on this disk` : pathFault(name);
    if (fault) throw unsafeKey(key, fault);
    const destination = dryRun ? path.join(root, name) : await placeFor(root, name);
    const download = new FileDownload(run, record, target, destination);
    const kept = await download.isThere(overwrite);
    if (!kept && !dryRun) await download.fetch(options.beforeReplace);
    const { checksum } = download;
    if (!dryRun) run.emit({ type: "completed", key, size, checksum, kept });
    return { key, size, path: destination, checksum, action: kept ? "kept" : "downloaded" };
  };

  const files = targets.map(({ key, size }) => ({ key, size }));
  if (!dryRun) run.emit({ type: "planned", direction: "download", files });
  return run.each(targets, (target) =>
    inTurn(downloadOne, target).catch((error) => {
      throw unwritable(target.key, error);
    }),
  );
}

/** Writes the selected files under `dir`, each verified. A failure is thrown once the other files have finished. */
export async function downloadSelection(selection: Selection, dir: string, options: SelectionOptions) {
  if (selection.targets.length === 0) return [];
  if (options.dryRun) return downloadTargets(selection, await realpath(dir).catch(() => path.resolve(dir)), options);
  try {
    await mkdir(dir, { recursive: true });
    const root = await realpath(dir);
    const work = (signal: AbortSignal) => downloadTargets(selection, root, { ...options, signal });
    // A download keeps no state of its own, so it can do without the lock where the home folder is read-only.
    const lockOptions = { signal: options.signal, optional: true };
    return await withLock(selection.session, ["download", selection.record.id, root], work, lockOptions);
  } catch (error) {
    throw unwritable(dir, error);
  }
}

export async function downloadFiles(
  session: Session,
  ref: RecordRef,
  dir: string,
  options: DownloadOptions = {},
): Promise<DownloadedFile[]> {
  const member = fileInAddress(ref)?.member;
  if (member !== undefined) {
    throw new InputError("zip_member_address", `That address names ${member}, which is inside a zip.`, {
      hint: `Read it with ${method("files.read")}.`,
    });
  }
  const selection = await selectFiles({ ...session, idsSuffice: true }, ref, options);
  return downloadSelection(selection, options.folderPerRecord ? folderOf(selection.record.id, dir) : dir, options);
}
