import { type FileEntry, isCompleted, listEntries } from "../../endpoints/file-entries.js";
import type { Refusal } from "../../rules/refusal.js";
import type { CallOptions, Session } from "../../session.js";
import { listSome } from "../../text.js";
import { byKey, inKeyOrder } from "../../wire/file-keys.js";
import type { RepoRecord } from "../../wire/record.js";
import type { FileComparison, LocalFile } from "../types.js";
import { filesUnlocked } from "../upload/locked-files.js";
import { SMALLEST_PART } from "../upload/parts.js";
import { type DigestOptions, digestsOf, matches } from "./digests.js";
import { comparableChecksum, knownChecksum, serverChecksum } from "./server-digest.js";
import { UnverifiedFiles } from "./unverified-files.js";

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

/**
 * Compares a record with `local`, which is all that it is meant to get. So an earlier upload that broke off and left
 * nothing on the server is forgotten, unless it is among them.
 */
export async function compareFiles(
  session: Session,
  local: readonly LocalFile[],
  record: RepoRecord,
  options: DigestOptions = {},
): Promise<FileComparison[]> {
  const stored = await storedFiles(session, record, options);
  if (local.length > 0) {
    const unverified = new UnverifiedFiles(session.state, record.id);
    for (const key of await unverified.besides([...stored, ...local])) await unverified.clear(key);
  }
  return compareStored(session, local, record, stored, options);
}

/** Compares local files with `stored`, in key order. A file found to be the same counts as verified from then on. */
export async function compareStored(
  session: Session,
  local: readonly LocalFile[],
  record: RepoRecord,
  stored: readonly FileEntry[],
  options: DigestOptions,
): Promise<FileComparison[]> {
  const find = byKey(stored);
  const unverified = new UnverifiedFiles(session.state, record.id);
  await clearCommittedElsewhere(unverified, stored);
  const isUnverified = await unverified.read();
  const describe = (entry: FileEntry) => ({
    key: entry.key,
    size: entry.size ?? 0,
    checksum: entry.checksum ?? undefined,
    unfinished: !isCompleted(entry) || isUnverified(entry.key),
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
    if (checksum && isUnverified(key)) await unverified.clear(key);
    compared.push(
      checksum
        ? { key: entry.key, size, state: "same", local: file, checksum }
        : { ...describe(entry), size, state: "changed", local: file },
    );
  }
  for (const entry of extra) compared.push({ ...describe(entry), state: "extra" });
  return compared.sort(inKeyOrder);
}

/** Verifies the files whose content was sent from here and that another client has committed. */
async function clearCommittedElsewhere(unverified: UnverifiedFiles, entries: readonly FileEntry[]): Promise<void> {
  const isUnverified = await unverified.read();
  for (const { key, checksum } of entries.filter((entry) => isCompleted(entry) && isUnverified(entry.key))) {
    if (checksum && checksum === (await unverified.sentChecksum(key))) await unverified.clear(key);
  }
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
  const unverified = new UnverifiedFiles(session.state, draft.id);
  await clearCommittedElsewhere(unverified, entries);
  const isUnverified = await unverified.read();
  const keys: string[] = [];
  for (const entry of entries.filter(isCompleted)) {
    const hasChecksum = Boolean(entry.checksum || (await knownChecksum(session, entry)));
    if (isUnverified(entry.key) || !hasChecksum) keys.push(entry.key);
  }
  return keys.length > 0 && (await uploadsMatter(session, draft, options)) ? keys : [];
}

/** The draft's entries, and one with the status `missing` for each upload from here that left none. */
export async function withMissing(
  session: Session,
  draft: RepoRecord,
  entries: readonly FileEntry[],
  options: CallOptions = {},
): Promise<FileEntry[]> {
  const keys = await new UnverifiedFiles(session.state, draft.id).besides(entries);
  const missing = keys.length > 0 && (await uploadsMatter(session, draft, options)) ? keys : [];
  return [...entries, ...missing.map((key): FileEntry => ({ key, status: "missing", links: {} }))].sort(inKeyOrder);
}

/** Why a freshly read draft's files are not fit to publish. */
export async function filesRefusal(
  session: Session,
  draft: RepoRecord,
  options: CallOptions = {},
): Promise<Refusal | undefined> {
  const stored = await withMissing(session, draft, await storedFiles(session, draft, options), options);
  const pending = listSome(stored.filter((entry) => !isCompleted(entry)).map(({ key }) => key));
  if (pending) {
    return {
      code: "files_pending",
      reason: `The upload of ${pending} is not finished.`,
      hint: "Upload it again to finish it, or remove it with `files.delete`.",
      params: { keys: pending, id: draft.id },
    };
  }
  const unverified = listSome(await unverifiedKeys(session, draft, stored, options));
  if (!unverified) return undefined;
  return {
    code: "files_unverified",
    reason: `The server's copy of ${unverified} has not been verified.`,
    hint: "Upload it again, or check it with `files.verify`.",
    params: { keys: unverified, id: draft.id },
  };
}
