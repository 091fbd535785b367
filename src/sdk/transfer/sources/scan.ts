import { realpath, stat } from "node:fs/promises";
import path from "node:path";
import { InputError, systemCode } from "../../errors.js";
import type { Session } from "../../session.js";
import { listSome } from "../../text.js";
import { inKeyOrder, keyFault, normalKey, parentsOf } from "../../wire/file-keys.js";
import { assertCounts } from "../size.js";
import type { LocalFile, ScanOptions } from "../types.js";
import { plainFile, unreadable } from "./source.js";
import { splitFile } from "./split.js";
import type { Omission } from "./walk.js";
import { zipFolder } from "./zip.js";

const OMISSIONS: Record<Omission, (names: string) => string> = {
  secret: (names) => `Left out, as likely secrets: ${names}. To take one, put !NAME in .repoignore or in --exclude.`,
  outside_link: (names) => `Left out, as links that lead out of the folder: ${names}. --follow-links takes them.`,
  broken_link: (names) => `Left out, as links that lead nowhere or in a circle: ${names}.`,
  special: (names) => `Left out, as pipes, sockets or devices: ${names}.`,
  empty: (names) => `Left out, as empty: ${names}.`,
};

export function zipKeyOf(folder: string): string {
  return normalKey(`${path.basename(path.resolve(folder)) || "files"}.zip`);
}

async function scanPath(session: Session, given: string, options: ScanOptions): Promise<LocalFile[]> {
  const root = await realpath(given).catch((error) => {
    if (systemCode(error) !== "ENOENT" && systemCode(error) !== "ENOTDIR") throw unreadable(given, error);
    throw new InputError("no_such_path", `There is no file or folder "${given}".`, { hint: "Check the path." });
  });
  const { Walk } = await import("./walk.js");
  const omitted = new Map<Omission, string[]>();
  const walk = new Walk(root, options, (why, key) => omitted.get(why)?.push(key) ?? omitted.set(why, [key]));
  const stats = await stat(root);
  if (stats.isDirectory()) await walk.folder();
  else walk.file(path.basename(given), stats);
  for (const [why, keys] of omitted) {
    const names = listSome(keys.sort(), 10);
    session.notify({ code: `left_out_${why}`, message: OMISSIONS[why](names), params: { names, count: keys.length } });
  }
  // A shell's `*` names empty and excluded files too, and leaving those out was asked for.
  const askedAway = stats.isFile() && !omitted.has("secret");
  if (walk.found.length === 0 && !askedAway) throw nothingIn([given]);
  const files = walk.found.map(({ key, source }) => plainFile(key, source));
  if (!options.zip || !stats.isDirectory()) return files;
  return [zipFolder(zipKeyOf(given), root, distinct(files))];
}

function nothingIn(paths: readonly string[]): InputError {
  return new InputError("no_files", `${listSome(paths)} yields no files.`, {
    hint: "It is empty, or all of it is left out: see .repoignore, --exclude and --skip-empty.",
  });
}

/** The files in key order. One named twice counts once; two that want the same key are an error. */
function distinct(files: LocalFile[]): LocalFile[] {
  const taken = new Map<string, LocalFile>();
  const clashes: string[] = [];
  for (const file of files) {
    const other = taken.get(file.key);
    if (other && other.path !== file.path) clashes.push(`${file.key} (${other.path} and ${file.path})`);
    taken.set(file.key, file);
  }
  for (const folder of new Set(files.flatMap((file) => parentsOf(file.key)))) {
    if (taken.has(folder)) clashes.push(`${folder} (a file and a folder)`);
  }
  if (clashes.length === 0) return [...taken.values()].sort(inKeyOrder);
  throw new InputError("duplicate_key", `Two files would get the same name: ${listSome(clashes)}.`, {
    hint: "Rename one, or give the folder above both, so that their paths tell them apart.",
  });
}

/** Refuses what the server would only refuse after the upload has begun. */
export function assertSendable(session: Session, files: readonly { key: string; size: number }[]): void {
  const faults = files.flatMap(({ key }) => {
    const fault = keyFault(key);
    return fault ? [`${JSON.stringify(key)} ${fault}`] : [];
  });
  if (faults.length > 0) {
    throw new InputError("bad_key", `The server cannot store a file whose name ${listSome(faults, 3)}.`, {
      hint: "Rename it, leave it out with --exclude, or pack its folder with --zip.",
    });
  }
  const empty = session.profile.emptyFiles ? [] : files.filter(({ size }) => size === 0).map(({ key }) => key);
  if (empty.length > 0) {
    throw new InputError("empty_files", `This server takes no empty files: ${listSome(empty)}.`, {
      hint: "Leave them out with --skip-empty, or pack their folder with --zip.",
    });
  }
}

/** What these paths hold, keyed as a record would hold it. */
export async function findFiles(session: Session, paths: readonly string[], options: ScanOptions = {}) {
  const { split } = options;
  assertCounts({ split });
  const found: LocalFile[][] = [];
  for (const given of paths) found.push(await scanPath(session, given, options));
  const files = found.flat().flatMap((file) => (split ? splitFile(file, split) : file));
  if (paths.length > 0 && files.length === 0) throw nothingIn(paths);
  return distinct(files);
}

/** `findFiles`, checked for all that would fail on the server, but for the quota. It makes no request. */
export async function scanFiles(
  session: Session,
  paths: readonly string[],
  options: ScanOptions = {},
): Promise<LocalFile[]> {
  const files = await findFiles(session, paths, options);
  assertSendable(session, files);
  return files;
}
