import { realpath } from "node:fs/promises";
import path from "node:path";
import type { FileEntry } from "../../endpoints/file-entries.js";
import type { Notice } from "../../http/notice.js";
import { OWN_RECORD_FILE_NAMES } from "../../metadata/read.js";
import type { Session, WritingSession } from "../../session.js";
import { byKey, normalKey } from "../../wire/file-keys.js";
import type { RepoRecord } from "../../wire/record.js";
import { findFiles, zipKeyOf } from "../sources/scan.js";
import { splitFile, wholesAmong } from "../sources/split.js";
import type { LocalFile, ScanOptions, WalkOptions } from "../sources/types.js";
import type { FileComparison } from "../types.js";
import { compareStored, noteSameFiles, storedFiles } from "./compare.js";
import type { DigestOptions } from "./digests.js";

export interface VerifyOptions extends ScanOptions, Omit<DigestOptions, "rehash"> {
  /** Trust remembered digests of files whose size and times are unchanged. By default every byte is read. */
  quick?: boolean;
}

export interface VerifiedFile extends Pick<FileComparison, "key" | "size" | "checksum"> {
  state: "same" | "differs" | "unfinished" | "only-local" | "only-remote";
}

export interface Verification {
  id: string;
  /** Whether both sides have the same files, with the same content. */
  ok: boolean;
  files: VerifiedFile[];
}

const STATES = { same: "same", changed: "differs", new: "only-local", extra: "only-remote" } as const;

/** A folder's own record file, which a deposit of that folder leaves out. */
async function usualRecordFiles(paths: readonly string[]): Promise<string[]> {
  const candidates = paths.flatMap((folder) => OWN_RECORD_FILE_NAMES.map((name) => path.join(folder, name)));
  return (await Promise.all(candidates.map((file) => realpath(file).catch(() => [])))).flat();
}

/**
 * Finds the local files in the form that the record holds them in: zipped or not, split or not, and with or without
 * the record file. So no option is needed for any of that.
 */
async function findFilesLike(session: Session, stored: FileEntry[], paths: readonly string[], options: WalkOptions) {
  const find = byKey(stored);
  const wholes = new Map([...wholesAmong(stored)].map(([key, pieces]) => [normalKey(key), pieces]));
  const entriesOf = (key: string) => wholes.get(key) ?? [find(key) ?? []].flat();
  const fit = ({ key, size }: LocalFile) => {
    const entries = entriesOf(key);
    if (entries.length === 0) return 0;
    return entries.reduce((sum, entry) => sum + (entry.size ?? 0), 0) === size ? 1.5 : 1;
  };
  const recordFiles = options.recordFiles ?? (await usualRecordFiles(paths));
  const mayBeZipped = !options.zip && paths.some((each) => entriesOf(zipKeyOf(each)).length > 0);
  let best = { score: -1, files: [] as LocalFile[], notices: [] as Notice[] };
  for (const zip of mayBeZipped ? [false, true] : [options.zip]) {
    for (const leftOut of recordFiles.length > 0 ? [recordFiles, []] : [[]]) {
      const notices: Notice[] = [];
      const listening = { ...session, notify: (notice: Notice) => void notices.push(notice) };
      const files = await findFiles(listening, paths, { ...options, zip, recordFiles: leftOut });
      const score = files.reduce((sum, file) => sum + fit(file), 0);
      if (score > best.score) best = { score, files, notices };
    }
  }
  for (const notice of best.notices) session.notify(notice);
  return best.files.flatMap((file) => {
    const pieces = wholes.get(file.key);
    const pieceSize = pieces?.[0]?.size;
    if (!pieceSize) return file;
    const makesAsManyPieces = Math.ceil(file.size / pieceSize) === pieces.length;
    return makesAsManyPieces ? splitFile(file, pieceSize) : file;
  });
}

/** Compares local files with a record's, and remembers nothing of it. */
export async function comparePaths(
  session: Session,
  record: RepoRecord,
  paths: readonly string[],
  options: VerifyOptions & WalkOptions,
) {
  const stored = await storedFiles(session, record, options);
  const local = await findFilesLike(session, stored, paths, options);
  const compared = await compareStored(session, local, record, stored, { ...options, rehash: !options.quick });
  const find = byKey(stored);
  const files = compared.map(({ key, size, checksum, state }): VerifiedFile => {
    return { key, size, checksum, state: find(key)?.status === "pending" ? "unfinished" : STATES[state] };
  });
  return { compared, files };
}

/** Compares local files with a record's. An upload from here that is found to be whole no longer holds up publishing. */
export async function verifyFiles(
  session: WritingSession,
  record: RepoRecord,
  paths: readonly string[],
  options: VerifyOptions = {},
): Promise<Verification> {
  const { compared, files } = await comparePaths(session, record, paths, options);
  await noteSameFiles(session, record, compared);
  return { id: record.id, ok: files.every(({ state }) => state === "same"), files };
}
