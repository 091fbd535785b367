import { method } from "../../advice.js";
import { type FileEntry, isCompleted, listEntries } from "../../endpoints/file-entries.js";
import type { Refusal } from "../../rules/refusal.js";
import type { CallOptions, Session, WritingSession } from "../../session.js";
import { listSome } from "../../text.js";
import { byKey, inKeyOrder } from "../../wire/file-keys.js";
import type { RepoRecord } from "../../wire/record.js";
import type { LocalFile } from "../sources/types.js";
import type { FileComparison } from "../types.js";
import { filesUnlocked } from "../upload/locked-files.js";
import { SMALLEST_PART } from "../upload/parts.js";
import { type DigestOptions, digestsOf, matches } from "./digests.js";
import { comparableChecksum, knownChecksum, serverChecksum } from "./server-digest.js";
import { type MissingFiles, UploadNoteKeeper, UploadNotes } from "./upload-notes.js";

/**
 * Whether the record's own summary of a file shows it to be committed and hashed. A summary has no status. An MD5
 * means "committed", except on a multipart upload that another client began with one. Such a file has no `metadata`
 * yet, which the server adds soon after a commit.
 */
function isPlainlyCommitted(file: { size?: number | null; checksum?: string | null; metadata?: unknown }): boolean {
  const mayBeMultipart = (file.size ?? 0) > SMALLEST_PART;
  return /^md5:[0-9a-f]{32}$/.test(file.checksum ?? "") && (Boolean(file.metadata) || !mayBeMultipart);
}

/** A record's files. Where the record itself tells enough, no request is made, and the entries then have no links. */
export async function storedFiles(session: Session, record: RepoRecord, options: CallOptions): Promise<FileEntry[]> {
  const { entries, count } = record.files;
  const shown = Object.values(entries ?? {});
  const showsAll = count === undefined ? entries !== undefined : shown.length === count;
  if (!showsAll || !shown.every(isPlainlyCommitted)) return listEntries(session, record, options);
  return shown.map(({ key, size, checksum, id }) => {
    return { key, size, checksum, file_id: typeof id === "string" ? id : undefined, status: "completed", links: {} };
  });
}

/** The file's MD5 if the server's copy has the same bytes. */
export async function checksumIfSame(
  session: Session,
  record: RepoRecord,
  entry: FileEntry,
  file: LocalFile,
  options: DigestOptions,
): Promise<string | undefined> {
  if (!isCompleted(entry) || entry.size !== file.size) return undefined;
  const checksum = await serverChecksum(session, record, entry, options);
  const ours = await digestsOf(session, file, checksum, options);
  const theirs = await comparableChecksum(session, record, { ...entry, checksum }, ours, options);
  return matches(ours, theirs) ? ours.md5 : undefined;
}

/** Compares local files with a record's, in key order. */
export async function compareFiles(
  session: Session,
  local: readonly LocalFile[],
  record: RepoRecord,
  options: DigestOptions = {},
): Promise<FileComparison[]> {
  return compareStored(session, local, record, await storedFiles(session, record, options), options);
}

/** The same, for a caller that has listed the record's files already. */
export async function compareStored(
  session: Session,
  local: readonly LocalFile[],
  record: RepoRecord,
  stored: readonly FileEntry[],
  options: DigestOptions,
): Promise<FileComparison[]> {
  const find = byKey(stored);
  const unverified = new Set(await new UploadNotes(session.state, record.id).unverifiedAmong(stored));
  const describe = (entry: FileEntry) => ({
    key: entry.key,
    size: entry.size ?? 0,
    checksum: entry.checksum ?? undefined,
    unfinished: !isCompleted(entry) || unverified.has(entry),
  });
  const extra = new Set(stored);
  const compared: FileComparison[] = [];
  for (const file of local) {
    const { key, size } = file;
    const entry = find(key);
    if (!entry) {
      compared.push({ key, size, state: "new", local: file });
      continue;
    }
    extra.delete(entry);
    const checksum = await checksumIfSame(session, record, entry, file, options);
    compared.push(
      checksum
        ? { key: entry.key, size, state: "same", local: file, checksum }
        : { ...describe(entry), size, state: "changed", local: file },
    );
  }
  for (const entry of extra) compared.push({ ...describe(entry), state: "extra" });
  return compared.sort(inKeyOrder);
}

/** Notes that the files which a comparison found to be the same count as verified from now on. */
export async function noteSameFiles(session: WritingSession, record: RepoRecord, compared: readonly FileComparison[]) {
  const notes = new UploadNoteKeeper(session.state, record.id);
  const same = compared.filter(({ state }) => state === "same");
  for (const { key } of await notes.unverifiedAmong(same)) await notes.noteVerified(key);
}

/**
 * The same, where the local files are all that the draft is meant to get. So an earlier upload that broke off and left
 * nothing on the server is given up, unless it is among them.
 */
export async function noteWholeInput(session: WritingSession, draft: RepoRecord, compared: readonly FileComparison[]) {
  const notes = new UploadNoteKeeper(session.state, draft.id);
  for (const key of (await notes.missingFrom(compared)).unfinished) await notes.forgetUpload(key);
  await noteSameFiles(session, draft, compared);
}

/** Once a record's files are locked, it no longer matters what became of an upload from here. */
async function uploadsMatter(session: Session, record: RepoRecord, options: CallOptions): Promise<boolean> {
  return !record.is_published || filesUnlocked(session, record, options);
}

/** The keys of committed files that are not known to be whole. */
export async function unverifiedKeys(
  session: Session,
  draft: RepoRecord,
  entries: readonly FileEntry[],
  options: CallOptions = {},
): Promise<string[]> {
  const unverified = new Set(await new UploadNotes(session.state, draft.id).unverifiedAmong(entries));
  const keys: string[] = [];
  for (const entry of entries.filter(isCompleted)) {
    const hasChecksum = Boolean(entry.checksum || (await knownChecksum(session, entry)));
    if (unverified.has(entry) || !hasChecksum) keys.push(entry.key);
  }
  return keys.length > 0 && (await uploadsMatter(session, draft, options)) ? keys : [];
}

/** The files that this machine has put into the draft, or began to, and that are not among `present`. */
export async function missingFiles(
  session: Session,
  draft: RepoRecord,
  present: readonly { key: string }[],
  options: CallOptions = {},
): Promise<MissingFiles> {
  const missing = await new UploadNotes(session.state, draft.id).missingFrom(present);
  const hasAny = missing.lost.length + missing.unfinished.length > 0;
  return hasAny && (await uploadsMatter(session, draft, options)) ? missing : { lost: [], unfinished: [] };
}

/** Refuses to publish a draft without these files, which it once held. */
export function lostFilesRefusal({ id }: RepoRecord, lost: readonly string[]): Refusal | undefined {
  if (lost.length === 0) return undefined;
  const keys = listSome(lost);
  return {
    code: "files_missing",
    reason: `Draft ${id} held ${keys}, which the server no longer has.`,
    hint: `Upload what is missing again. To publish without it, accept that with ${method("files.delete", id)}.`,
    params: { keys, id },
  };
}

/** The draft's entries, and one with the status `missing` for each file from here that has none. */
export async function withMissing(
  session: Session,
  draft: RepoRecord,
  entries: readonly FileEntry[],
  options: CallOptions = {},
): Promise<FileEntry[]> {
  const { lost, unfinished } = await missingFiles(session, draft, entries, options);
  const missing = [...lost, ...unfinished];
  return [...entries, ...missing.map((key): FileEntry => ({ key, status: "missing", links: {} }))].sort(inKeyOrder);
}

/** Why a freshly read draft's files are not fit to publish. */
export async function filesRefusal(
  session: Session,
  draft: RepoRecord,
  options: CallOptions = {},
): Promise<Refusal | undefined> {
  const stored = await storedFiles(session, draft, options);
  const { lost, unfinished } = await missingFiles(session, draft, stored, options);
  if (lost.length > 0) return lostFilesRefusal(draft, lost);
  const pending = listSome([...stored.filter((entry) => !isCompleted(entry)).map(({ key }) => key), ...unfinished]);
  if (pending) {
    return {
      code: "files_pending",
      reason: `The upload of ${pending} is not finished.`,
      hint: `Run the upload again to finish it, or remove it with ${method("files.delete", draft.id)}.`,
      params: { keys: pending, id: draft.id },
    };
  }
  const unverified = listSome(await unverifiedKeys(session, draft, stored, options));
  if (!unverified) return undefined;
  return {
    code: "files_unverified",
    reason: `The server's copy of ${unverified} has not been verified.`,
    hint: `Run the upload again, or check it with ${method("files.verify", draft.id)}.`,
    params: { keys: unverified, id: draft.id },
  };
}
