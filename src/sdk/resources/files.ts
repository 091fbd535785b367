import * as z from "zod";
import { option } from "../advice.js";
import { callback, checkCall, flag, names, number, object, reference, text } from "../arguments.js";
import { type FileEntry, listEntries } from "../endpoints/file-entries.js";
import { asRecord, locate, sessionFor } from "../endpoints/locate.js";
import type { RecordRef } from "../endpoints/record-ref.js";
import { StateError } from "../errors.js";
import { enforce } from "../rules/refusal.js";
import { CallOptions, type WritingSession } from "../session.js";
import { listSome } from "../text.js";
import { openSources, withSources } from "../transfer/sources/open.js";
import { type FileInput, FileInputs, type LocalFile, ScanOptions } from "../transfer/sources/types.js";
import { TransferOptions, type UploadedFile } from "../transfer/types.js";
import { readChangeableDraft } from "../transfer/upload/draft-lock.js";
import { type FileMetadataChanges, updateFileMetadata } from "../transfer/upload/file-metadata.js";
import { importPreviousFiles } from "../transfer/upload/import-files.js";
import { lockedFilesRefusal } from "../transfer/upload/locked-files.js";
import { pickEntries, readEntry } from "../transfer/upload/pick-entries.js";
import { quotaRefusalFor, RaiseQuotaOptions, raiseQuota } from "../transfer/upload/quota.js";
import { commitFile, initFiles, sendContent } from "../transfer/upload/single-steps.js";
import { UnlockOptions, unlockFiles } from "../transfer/upload/unlock.js";
import { removeFiles, uploadFiles } from "../transfer/upload/upload.js";
import { compareStored, noteSameFiles, storedFiles, unverifiedKeys, withMissing } from "../transfer/verify/compare.js";
import { byKey } from "../wire/file-keys.js";
import type { RepoRecord } from "../wire/record.js";
import { FileReading } from "./file-reading.js";

export const UploadOptions = z.object({
  ...ScanOptions.shape,
  ...TransferOptions.shape,
  /** Replace a file that has the same key and other content. Without it, that is an error. */
  replace: flag.optional(),
});
export type UploadOptions = z.infer<typeof UploadOptions>;

export const DeleteFilesOptions = z.object({
  ...CallOptions.shape,
  /** Called once the keys are found, before any is removed. It stops the call by throwing. */
  confirm: callback<(keys: string[]) => Promise<void>>().optional(),
});
export type DeleteFilesOptions = z.infer<typeof DeleteFilesOptions>;

export interface ListedFile extends FileEntry {
  /** It is committed, but its upload from here was never verified, or the server has no checksum for it yet. */
  unverified: boolean;
}

const Objects = z.array(object(), "a list of objects");
const Content = z.union([text, z.instanceof(Uint8Array)], "a string or a Uint8Array");

/** A record's files. `upload` does all that `init`, `content` and `commit` do, and also streams, retries and resumes. */
export class Files extends FileReading {
  readonly #session: WritingSession;

  /** @internal A client makes this. */
  constructor(session: WritingSession) {
    super(session);
    this.#session = session;
  }

  /** The files of a draft or a published record, in key order. A file from here that the draft lacks is `missing`. */
  async list(ref: RecordRef, options: CallOptions = {}): Promise<ListedFile[]> {
    const session = sessionFor(this.#session, ref);
    const record = await asRecord(session, ref, options);
    const entries = await withMissing(session, record, await listEntries(session, record, options), options);
    const unverified = new Set(await unverifiedKeys(session, record, entries, options));
    return entries.map((entry) => ({ ...entry, unverified: unverified.has(entry.key) }));
  }

  /** One file of a draft or a published record, with its own `metadata`. */
  async get(ref: RecordRef, key: string, options: CallOptions = {}): Promise<FileEntry> {
    const session = sessionFor(this.#session, ref);
    return readEntry(session, await asRecord(session, ref, options), key, options);
  }

  /**
   * Uploads files, folders, URLs and data to a draft, and verifies each. Called again, it sends only what is missing.
   * A stream is copied to a temporary file first, so that it can be sent again after a failure.
   */
  async upload(
    ref: RecordRef,
    inputs: FileInput | readonly FileInput[],
    options: UploadOptions = {},
  ): Promise<UploadedFile[]> {
    checkCall("files.upload", [reference, ref], [FileInputs, inputs], [UploadOptions, options]);
    const all: readonly FileInput[] = Array.isArray(inputs) ? inputs : [inputs];
    // A stream can be read only once, so it is not touched until the draft is known to take files.
    if (all.some((input) => typeof input !== "string")) await readChangeableDraft(this.#session, ref, options);
    return withSources(this.#session, all, options, async (files) => {
      const { session, draft } = await readChangeableDraft(this.#session, ref, options);
      return addFiles(session, draft, files, options);
    });
  }

  /** Lists what `upload` would send for these paths, and refuses what `upload` would. It asks the server nothing. */
  async scan(paths: string | readonly string[], options: ScanOptions = {}): Promise<LocalFile[]> {
    return (await openSources(this.#session, [paths].flat(), options)).files;
  }

  /**
   * Uploads and verifies files that `scan` found. Unlike `upload`, it replaces a file of the same key without asking,
   * and leaves the check of the quota to the caller.
   */
  async uploadScanned(
    draft: RepoRecord,
    files: readonly LocalFile[],
    options: TransferOptions = {},
  ): Promise<UploadedFile[]> {
    checkCall("files.uploadScanned", [reference, draft], [Objects, files], [TransferOptions, options]);
    return uploadFiles(this.#session, draft, files, options);
  }

  /** Removes whatever a draft has of these files, finished or not. Unlike in `delete`, a missing key is no error. */
  async discard(draft: RepoRecord, keys: string | readonly string[], options: CallOptions = {}): Promise<void> {
    checkCall("files.discard", [reference, draft], [names, keys], [CallOptions, options]);
    return removeFiles(this.#session, draft, [keys].flat(), options);
  }

  /** Removes files from a draft, and returns their entries. If one is missing, none is removed. */
  async delete(
    ref: RecordRef,
    keys: string | readonly string[],
    options: DeleteFilesOptions = {},
  ): Promise<FileEntry[]> {
    checkCall("files.delete", [reference, ref], [names, keys], [DeleteFilesOptions, options]);
    const { session, draft } = await readChangeableDraft(this.#session, ref, options);
    const listed = await withMissing(session, draft, await listEntries(session, draft, options), options);
    const entries = pickEntries(listed, [keys].flat(), draft);
    const found = entries.map(({ key }) => key);
    await options.confirm?.(found);
    await removeFiles(session, draft, found, options);
    return entries;
  }

  /** Whether this draft's files can be changed: it was never published, or its files were unlocked. */
  async canChange(draft: RepoRecord, options: CallOptions = {}): Promise<boolean> {
    return (await lockedFilesRefusal(this.#session, draft, options)) === undefined;
  }

  /** Links the previous version's files into a new version that has none, with no transfer. */
  async importPrevious(ref: RecordRef, options: CallOptions = {}): Promise<FileEntry[]> {
    checkCall("files.importPrevious", [reference, ref], [CallOptions, options]);
    return importPreviousFiles(this.#session, ref, options);
  }

  /** Sets the named values in a draft file's own metadata and keeps the others. `null` removes one. */
  async updateMetadata(
    ref: RecordRef,
    key: string,
    changes: FileMetadataChanges,
    options: CallOptions = {},
  ): Promise<FileEntry> {
    checkCall("files.updateMetadata", [reference, ref], [text, key], [object(), changes], [CallOptions, options]);
    return updateFileMetadata(this.#session, ref, key, changes, options);
  }

  /**
   * Raises a draft's quota to this many bytes in all, rounded up to whole gigabytes, and returns the new quota.
   * Zenodo grants up to 200 GB. Most other servers leave it to their administrators.
   */
  async raiseQuota(ref: RecordRef, bytes: number, options: RaiseQuotaOptions = {}): Promise<number> {
    checkCall("files.raiseQuota", [reference, ref], [number, bytes], [RaiseQuotaOptions, options]);
    const session = sessionFor(this.#session, ref);
    return raiseQuota(session, await locate(session, ref, ["draft", "published"], options), bytes, options);
  }

  /**
   * Lets the files of a published record be changed under the same DOI, which Zenodo allows for 30 days. It returns the
   * draft in which to change them. The public sees nothing of it until that draft is published.
   */
  async unlock(ref: RecordRef, options: UnlockOptions = {}): Promise<RepoRecord> {
    checkCall("files.unlock", [reference, ref], [UnlockOptions, options]);
    return unlockFiles(this.#session, ref, options);
  }

  /** Makes pending entries for these keys. */
  async init(
    ref: RecordRef,
    files: readonly { key: string; size: number }[],
    options: CallOptions = {},
  ): Promise<FileEntry[]> {
    checkCall("files.init", [reference, ref], [Objects, files], [CallOptions, options]);
    return initFiles(this.#session, ref, files, options);
  }

  /** Sends the content of a pending entry from memory. It counts as unverified until it is committed. */
  async content(ref: RecordRef, key: string, data: string | Uint8Array, options: CallOptions = {}): Promise<void> {
    checkCall("files.content", [reference, ref], [text, key], [Content, data], [CallOptions, options]);
    return sendContent(this.#session, ref, key, data, options);
  }

  /** Completes an entry. If `content` sent it from this machine, the server's digest is checked against that. */
  async commit(ref: RecordRef, key: string, options: CallOptions = {}): Promise<FileEntry> {
    checkCall("files.commit", [reference, ref], [text, key], [CallOptions, options]);
    return commitFile(this.#session, ref, key, options);
  }
}

/** Uploads those of `files` that the draft lacks, after checking for clashes and against the quota. */
async function addFiles(
  session: WritingSession,
  draft: RepoRecord,
  files: readonly LocalFile[],
  options: UploadOptions,
) {
  const compared = await compareStored(session, files, draft, await storedFiles(session, draft, options), options);
  const clashes = compared.filter(({ state, unfinished }) => state === "changed" && !unfinished);
  if (clashes.length > 0 && !options.replace) {
    const keys = listSome(clashes.map(({ key }) => key));
    throw new StateError("file_exists", `The draft already has ${keys}, with other content.`, {
      hint: `Add ${option("replace")} to overwrite it, or rename yours.`,
      params: { keys },
    });
  }
  await noteSameFiles(session, draft, compared);
  const wanted = compared.flatMap(({ state, local }) => (local && state !== "same" ? [local] : []));
  if (wanted.length > 0) enforce(await quotaRefusalFor(session, draft, compared, options));
  const uploaded = byKey(await uploadFiles(session, draft, wanted, options));
  return compared
    .filter(({ local }) => local)
    .map(({ key, size, checksum = "" }): UploadedFile => uploaded(key) ?? { key, size, checksum, action: "kept" });
}
