import { type FileEntry, isCompleted, listEntries } from "../../endpoints/file-entries.js";
import type { Refusal } from "../../rules/refusal.js";
import type { CallOptions, Session } from "../../session.js";
import { listSome } from "../../text.js";
import { byKey, inKeyOrder } from "../../wire/file-keys.js";
import type { RepoRecord } from "../../wire/record.js";
import type { FileComparison, LocalFile } from "../types.js";
import { SMALLEST_PART } from "../upload/parts.js";
import { type DigestOptions, digestsOf, isComparable, matches } from "./digests.js";
import { knownChecksum, serverChecksum } from "./server-digest.js";
import { UnverifiedMarks } from "./unverified-files.js";

/**
 * A record shows no status. A checksum means "committed", except on a multipart upload that another client began with
 * one; such a file has no `metadata` yet, which the server adds soon after a commit.
 */
function isSettled(file: { size?: number | null; checksum?: string | null; metadata?: unknown }): boolean {
  return isComparable(file.checksum) && (Boolean(file.metadata) || (file.size ?? 0) <= SMALLEST_PART);
}

/** A record's files, without links where the record itself shows each to be committed and hashed. */
export async function storedFiles(session: Session, record: RepoRecord, options: CallOptions): Promise<FileEntry[]> {
  const { entries, count } = record.files;
  const shown = Object.values(entries ?? {});
  const enough = (entries !== undefined || count === 0) && shown.every(isSettled);
  if (!enough) return listEntries(session, record, options);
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
  const theirs = await serverChecksum(session, record, entry, options);
  const ours = await digestsOf(session, file, theirs, options);
  return matches(ours, theirs) ? ours.md5 : undefined;
}

/**
 * `compareStored`, where `local` is all that the record is meant to get: an upload that broke off and left nothing on
 * the server is forgotten unless it is among them.
 */
export async function compareFiles(
  session: Session,
  local: readonly LocalFile[],
  record: RepoRecord,
  options: DigestOptions = {},
): Promise<FileComparison[]> {
  const stored = await storedFiles(session, record, options);
  const marks = new UnverifiedMarks(session.state, record.id);
  for (const key of local.length > 0 ? await marks.besides([...stored, ...local]) : []) await marks.clear(key);
  return compareStored(session, local, record, stored, options);
}

/** Sets local files against a record's, in key order. A file found to be the same counts as verified from then on. */
export async function compareStored(
  session: Session,
  local: readonly LocalFile[],
  record: RepoRecord,
  stored: readonly FileEntry[],
  options: DigestOptions,
): Promise<FileComparison[]> {
  const find = byKey(stored);
  const marks = new UnverifiedMarks(session.state, record.id);
  const isMarked = await marks.read();
  const describe = (entry: FileEntry) => ({
    key: entry.key,
    size: entry.size ?? 0,
    checksum: entry.checksum ?? undefined,
    unfinished: !isCompleted(entry) || isMarked(entry.key),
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
    if (checksum && isMarked(key)) await marks.clear(key);
    compared.push(
      checksum
        ? { key: entry.key, size, state: "same", local: file, checksum }
        : { ...describe(entry), size, state: "changed", local: file },
    );
  }
  for (const entry of extra) compared.push({ ...describe(entry), state: "extra" });
  return compared.sort(inKeyOrder);
}

/** The keys of committed files that are not known to be whole. */
export async function unverifiedKeys(session: Session, draft: RepoRecord, entries: readonly FileEntry[]) {
  const isMarked = await new UnverifiedMarks(session.state, draft.id).read();
  const keys: string[] = [];
  // A published record's files cannot change, whatever became of an upload.
  for (const entry of draft.is_published ? [] : entries.filter(isCompleted)) {
    if (isMarked(entry.key) || !(entry.checksum || (await knownChecksum(session, entry)))) keys.push(entry.key);
  }
  return keys;
}

/** The draft's entries, and with the status `missing` those whose upload from here left none. */
export async function withMissing(session: Session, draft: RepoRecord, entries: readonly FileEntry[]) {
  const keys = draft.is_published ? [] : await new UnverifiedMarks(session.state, draft.id).besides(entries);
  return [...entries, ...keys.map((key): FileEntry => ({ key, status: "missing", links: {} }))].sort(inKeyOrder);
}

/** Why a freshly read draft's files are not fit to publish. */
export async function filesRefusal(
  session: Session,
  draft: RepoRecord,
  options: CallOptions = {},
): Promise<Refusal | undefined> {
  const stored = await withMissing(session, draft, await storedFiles(session, draft, options));
  const pending = listSome(stored.filter((entry) => !isCompleted(entry)).map(({ key }) => key));
  if (pending) {
    return {
      code: "files_pending",
      reason: `The upload of ${pending} is not finished.`,
      hint: `Run the upload again to finish it, or remove it with \`repo files rm ${draft.id} KEY\`.`,
      params: { keys: pending },
    };
  }
  const unverified = listSome(await unverifiedKeys(session, draft, stored));
  if (!unverified) return undefined;
  return {
    code: "files_unverified",
    reason: `The server's copy of ${unverified} has not been verified.`,
    hint: `Run the upload again, or check it with \`repo verify ${draft.id} PATH\`.`,
    params: { keys: unverified },
  };
}
