import type { FileEntry } from "../../endpoints/file-entries.js";
import type { Session, WritingSession } from "../../session.js";
import { byKey, normalKey } from "../../wire/file-keys.js";
import type { RepoRecord } from "../../wire/record.js";
import { findFiles, zipKeyOf } from "../sources/scan.js";
import { splitFile, wholesAmong } from "../sources/split.js";
import type { FileComparison, LocalFile, ScanOptions } from "../types.js";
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

/** Finds the local files, and zips or splits them wherever the record's files are, so that no option is needed. */
async function findFilesLike(session: Session, stored: FileEntry[], paths: readonly string[], options: ScanOptions) {
  const find = byKey(stored);
  const wholes = new Map([...wholesAmong(stored)].map(([key, pieces]) => [normalKey(key), pieces]));
  const holds = (key: string) => find(key) !== undefined || wholes.has(key);
  let files: LocalFile[] = await findFiles(session, paths, options);
  if (!options.zip && paths.map(zipKeyOf).some(holds)) {
    // The first scan has said what is left out.
    const zipped = await findFiles({ ...session, notify() {} }, paths, { ...options, zip: true });
    const countHeld = (candidates: LocalFile[]) => candidates.filter(({ key }) => holds(key)).length;
    if (countHeld(zipped) > countHeld(files)) files = zipped;
  }
  return files.flatMap((file) => {
    const pieces = wholes.get(file.key);
    const pieceSize = pieces?.[0]?.size;
    if (!pieceSize) return file;
    const makesAsManyPieces = Math.ceil(file.size / pieceSize) === pieces.length;
    return makesAsManyPieces ? splitFile(file, pieceSize) : file;
  });
}

/** Compares local files with a record's. An upload from here that is found to be whole no longer holds up publishing. */
export async function verifyFiles(
  session: WritingSession,
  record: RepoRecord,
  paths: readonly string[],
  options: VerifyOptions = {},
): Promise<Verification> {
  const stored = await storedFiles(session, record, options);
  const local = await findFilesLike(session, stored, paths, options);
  const compared = await compareStored(session, local, record, stored, { ...options, rehash: !options.quick });
  await noteSameFiles(session, record, compared);
  const find = byKey(stored);
  const files = compared.map(({ key, size, checksum, state }): VerifiedFile => {
    return { key, size, checksum, state: find(key)?.status === "pending" ? "unfinished" : STATES[state] };
  });
  return { id: record.id, ok: files.every(({ state }) => state === "same"), files };
}
