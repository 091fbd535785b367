import {
  commitEntry,
  type FileEntry,
  initEntries,
  isCompleted,
  listEntries,
  putBytes,
} from "../endpoints/file-entries.js";
import { asRecord, type RecordRef, sessionFor } from "../endpoints/locate.js";
import { ChecksumError, NotFoundError, StateError } from "../errors.js";
import { enforce } from "../rules/refusal.js";
import type { CallOptions, Session } from "../session.js";
import { listSome } from "../text.js";
import { assertSendable, scanFiles } from "../transfer/sources/scan.js";
import type { LocalFile, ScanOptions, TransferOptions, UploadedFile } from "../transfer/types.js";
import { readChangeableDraft } from "../transfer/upload/draft-lock.js";
import { importPreviousFiles } from "../transfer/upload/import-files.js";
import { lockedFilesRefusal } from "../transfer/upload/locked-files.js";
import { quotaRefusal } from "../transfer/upload/quota.js";
import { removeFiles, uploadFiles } from "../transfer/upload/upload.js";
import { compareStored, storedFiles, unverifiedKeys, withMissing } from "../transfer/verify/compare.js";
import { Hasher } from "../transfer/verify/digests.js";
import { UnverifiedMarks } from "../transfer/verify/unverified-files.js";
import { byKey } from "../wire/file-keys.js";
import { link, type RepoRecord } from "../wire/record.js";
import { FileReading } from "./file-reading.js";

export interface UploadOptions extends ScanOptions, TransferOptions {
  /** Replace a file that has the same key and other content. Without it, that is an error. */
  replace?: boolean;
}

export interface DeleteFilesOptions extends CallOptions {
  /** Called once the keys are found, before any is removed. It stops the call by throwing. */
  confirm?(keys: string[]): Promise<void>;
}

export interface ListedFile extends FileEntry {
  /** It is committed, but its upload from here was never verified, or the server has no checksum for it yet. */
  unverified: boolean;
}

/** A record's files. `upload` does all that `init`, `content` and `commit` do, and also streams, retries and resumes. */
export class Files extends FileReading {
  readonly #session: Session;
  /** The digest of what `content` sent, by the entry's address, for `commit` to check. */
  readonly #sent = new Map<string, string>();

  constructor(session: Session) {
    super(session);
    this.#session = session;
  }

  /** The files of a draft or a published record, in key order. An upload from here that left no entry is `missing`. */
  async list(ref: RecordRef, options: CallOptions = {}): Promise<ListedFile[]> {
    const session = sessionFor(this.#session, ref);
    const record = await asRecord(session, ref, options);
    const entries = await withMissing(session, record, await listEntries(session, record, options));
    const unverified = new Set(await unverifiedKeys(session, record, entries));
    return entries.map((entry) => ({ ...entry, unverified: unverified.has(entry.key) }));
  }

  /** Uploads files and folders to a draft and verifies each. Called again, it sends only what is missing. */
  async upload(
    ref: RecordRef,
    paths: string | readonly string[],
    options: UploadOptions = {},
  ): Promise<UploadedFile[]> {
    const files = await scanFiles(this.#session, [paths].flat(), options);
    const { session, draft } = await readChangeableDraft(this.#session, ref, options);
    const compared = await compareStored(session, files, draft, await storedFiles(session, draft, options), options);
    const taken = listSome(compared.filter((f) => f.state === "changed" && !f.unfinished).map(({ key }) => key));
    if (taken && !options.replace) {
      throw new StateError("file_exists", `The draft already has ${taken}, with other content.`, {
        hint: "Add --replace to overwrite, or rename yours.",
        params: { keys: taken },
      });
    }
    const wanted = compared.flatMap(({ state, local }) => (local && state !== "same" ? [local] : []));
    if (wanted.length > 0) enforce(quotaRefusal(session.profile, compared));
    const uploaded = byKey(await uploadFiles(session, draft, wanted, options));
    return compared
      .filter(({ local }) => local)
      .map(({ key, size, checksum = "" }) => uploaded(key) ?? { key, size, checksum, action: "kept" });
  }

  /** Lists what `upload` would send for these paths, and refuses what the server would refuse. It makes no request. */
  scan(paths: string | readonly string[], options: ScanOptions = {}): Promise<LocalFile[]> {
    return scanFiles(this.#session, [paths].flat(), options);
  }

  /**
   * Uploads and verifies files that `scan` found. Unlike `upload`, it replaces a file of the same key without asking,
   * and leaves the check of the quota to the caller.
   */
  uploadScanned(
    draft: RepoRecord,
    files: readonly LocalFile[],
    options: TransferOptions = {},
  ): Promise<UploadedFile[]> {
    return uploadFiles(this.#session, draft, files, options);
  }

  /** Removes whatever a draft has of these files, finished or not. Unlike in `delete`, a missing key is no error. */
  discard(draft: RepoRecord, keys: string | readonly string[], options: CallOptions = {}): Promise<void> {
    return removeFiles(this.#session, draft, [keys].flat(), options);
  }

  /** Removes files from a draft, and returns their entries. If one is missing, none is removed. */
  async delete(
    ref: RecordRef,
    keys: string | readonly string[],
    options: DeleteFilesOptions = {},
  ): Promise<FileEntry[]> {
    const { session, draft } = await readChangeableDraft(this.#session, ref, options);
    const listed = await withMissing(session, draft, await listEntries(session, draft, options));
    const entries = pick(listed, [keys].flat(), draft);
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
  importPrevious(ref: RecordRef, options: CallOptions = {}): Promise<FileEntry[]> {
    return importPreviousFiles(this.#session, ref, options);
  }

  /** Makes pending entries for these keys. */
  async init(
    ref: RecordRef,
    files: readonly { key: string; size: number }[],
    options: CallOptions = {},
  ): Promise<FileEntry[]> {
    assertSendable(this.#session, files);
    const { session, draft } = await readChangeableDraft(this.#session, ref, options);
    const keys = files.map(({ key }) => key);
    const entries = await session.http.once(
      () => initEntries(session, draft, files, options),
      () => listEntries(session, draft, options).then((all) => (keys.every(byKey(all)) ? all : undefined)),
      options.signal,
    );
    return pick(entries, keys, draft);
  }

  /** Sends the content of a pending entry from memory. It counts as unverified until `commit`. */
  async content(ref: RecordRef, key: string, data: string | Uint8Array, options: CallOptions = {}): Promise<void> {
    const bytes = typeof data === "string" ? Buffer.from(data) : data;
    const hasher = new Hasher(bytes.length);
    hasher.update(bytes);
    async function* body() {
      yield bytes;
    }
    const { session, draft } = await readChangeableDraft(this.#session, ref, options);
    await session.http.retry(async () => {
      const entry = await entryOf(session, draft, key, options);
      // The server would answer 200 and delete the file.
      if (isCompleted(entry)) {
        throw new StateError("file_exists", `${key} is committed already.`, { hint: "Delete it first." });
      }
      await new UnverifiedMarks(session.state, draft.id).add([key]);
      this.#sent.set(link(entry, "self"), hasher.digests().md5);
      await putBytes(session, key, bytes.length, { url: link(entry, "content"), body, signal: options.signal });
    }, options.signal);
  }

  /** Completes an entry, and checks the server's digest against what `content` sent. */
  async commit(ref: RecordRef, key: string, options: CallOptions = {}): Promise<FileEntry> {
    const { session, draft } = await readChangeableDraft(this.#session, ref, options);
    const entry = await commitEntry(session, await entryOf(session, draft, key, options), options);
    const sent = this.#sent.get(link(entry, "self"));
    if (sent === undefined) return entry;
    if (sent !== entry.checksum) {
      throw new ChecksumError("checksum_mismatch", `The server's copy of ${key} is ${entry.checksum}, not ${sent}.`, {
        hint: "Delete it and send it again.",
      });
    }
    await new UnverifiedMarks(session.state, draft.id).clear(key);
    this.#sent.delete(link(entry, "self"));
    return entry;
  }
}

function noSuchFile(keys: readonly string[], record: RepoRecord): NotFoundError {
  return new NotFoundError("no_such_file", `${record.id} has no file ${listSome(keys)}.`, {
    hint: `\`repo files ls ${record.id}\` lists what it has.`,
  });
}

function pick(entries: readonly FileEntry[], keys: readonly string[], record: RepoRecord): FileEntry[] {
  const find = byKey(entries);
  const missing = keys.filter((key) => !find(key));
  if (missing.length > 0) throw noSuchFile(missing, record);
  return [...new Set(keys.flatMap((key) => find(key) ?? []))];
}

async function entryOf(session: Session, draft: RepoRecord, key: string, options: CallOptions): Promise<FileEntry> {
  const entry = byKey(await listEntries(session, draft, options))(key);
  if (!entry) throw noSuchFile([key], draft);
  return entry;
}
