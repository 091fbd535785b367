import type { Stats } from "node:fs";
import { realpath, stat } from "node:fs/promises";
import path from "node:path";
import { InputError, systemCode } from "../../errors.js";
import type { Notice } from "../../http/http.js";
import type { Session } from "../../session.js";
import { listSome } from "../../text.js";
import { normalKey } from "../../wire/file-keys.js";
import { assertCounts, MiB } from "../size.js";
import { unreadable } from "./disk-file.js";
import { FileTable } from "./file-table.js";
import type { PathInput } from "./inputs.js";
import { assertNoClashes, assertSendable, recordFiles } from "./keys.js";
import { mirroredFilesAt } from "./mirrored.js";
import { plainFile } from "./source.js";
import type { LocalFile, ScanOptions } from "./types.js";
import type { Omission, WalkListener } from "./walk.js";
import { zipFolder } from "./zip.js";

export function noticeOfOmission(why: Omission, keys: string[]): Notice {
  const names = listSome(keys.sort(), 10);
  const params = { names, count: keys.length };
  switch (why) {
    case "secret": {
      const hint = "To take one, put !NAME in .repoignore or in `exclude`.";
      return { code: "left_out_secret", message: `Left out, as likely secrets: ${names}.`, hint, params };
    }
    case "outside_link": {
      const message = `Left out, as links that lead out of the folder: ${names}.`;
      return { code: "left_out_outside_link", message, hint: "`followLinks` takes them.", params };
    }
    case "broken_link": {
      const message = `Left out, as links that lead nowhere or in a circle: ${names}.`;
      return { code: "left_out_broken_link", message, params };
    }
    case "special":
      return { code: "left_out_special", message: `Left out, as pipes, sockets or devices: ${names}.`, params };
    case "empty":
      return { code: "left_out_empty", message: `Left out, as empty: ${names}.`, params };
  }
}

export function noFiles(names: readonly string[]): InputError {
  return new InputError("no_files", `${listSome(names)} yields no files.`, {
    hint: "It is empty, or all of it is left out: see .repoignore, `exclude` and `skipEmpty`.",
    params: { names: listSome(names) },
  });
}

export function zipKeyOf(folder: string): string {
  return normalKey(`${path.basename(path.resolve(folder)) || "files"}.zip`);
}

/** A path as it was given, resolved. */
export interface Root {
  /** The real path of the file or folder to walk. */
  path: string;
  /** Its own name, as it was given. */
  name: string;
  stats: Stats;
  /** The keys of the record that it is a mirror of, if it is one. */
  recordKeys?: string[];
}

async function resolveRoot(given: string): Promise<Root> {
  const real = await realpath(given).catch((error) => {
    if (systemCode(error) !== "ENOENT" && systemCode(error) !== "ENOTDIR") throw unreadable(given, error);
    throw new InputError("no_such_path", `There is no file or folder "${given}".`, { hint: "Check the path." });
  });
  const stats = await stat(real);
  const mirrored = stats.isDirectory() ? await mirroredFilesAt(real) : undefined;
  return { path: mirrored?.folder ?? real, name: path.basename(given), stats, recordKeys: mirrored?.keys };
}

/** Tells the listener of each file under a root, and of each that is left out. */
export async function walkRoot(root: Root, options: ScanOptions, listener: WalkListener): Promise<void> {
  const { Walk } = await import("./walk.js");
  const walk = new Walk(root.path, options, listener, root.recordKeys);
  if (root.stats.isDirectory()) await walk.folder();
  else walk.file(root.name, root.stats);
}

const EARLY_READ_BYTES = 8 * MiB;
const EARLY_READ_FILES = 500;

/**
 * Reads as many small files as costs next to nothing. A change that restores the modification time can only be told
 * from a change of attributes by comparing with an earlier read, and this gives them one from the start.
 */
function readEarly(files: FileTable): void {
  let bytesLeft = EARLY_READ_BYTES;
  for (let row = 0; row < Math.min(files.length, EARLY_READ_FILES); row++) {
    const file = files.at(row);
    if (file.size > bytesLeft) continue;
    bytesLeft -= file.size;
    file.readAll();
  }
}

/** What one path holds: the files that were `found` on disk, and the `files` of a record that they make. */
export async function filesUnder(
  session: Session,
  { path: given, key }: PathInput,
  options: ScanOptions,
): Promise<{ root: Root; found: FileTable; files: LocalFile[] }> {
  const root = await resolveRoot(given);
  const found = new FileTable(root.path + path.sep);
  const omitted = new Map<Omission, string[]>();
  await walkRoot(root, options, {
    take: (name, file, stats) => found.add(name, file, stats),
    omit: (why, name) => omitted.get(why)?.push(name) ?? omitted.set(why, [name]),
  });
  for (const [why, names] of omitted) session.notify(noticeOfOmission(why, names));
  // A shell's `*` also names empty and excluded files, and the user has asked to leave those out.
  const leftOutOnRequest = root.stats.isFile() && !omitted.has("secret");
  if (found.length === 0 && !leftOutOnRequest) throw noFiles([given]);
  readEarly(found);

  if (!root.stats.isDirectory()) return { root, found, files: found.map((file) => plainFile(file, key)) };
  if (options.zip) {
    const members = found.sorted();
    assertNoClashes(members);
    return { root, found, files: [zipFolder(key ?? zipKeyOf(given), root.path, members, found)] };
  }
  const prefix = key === undefined ? "" : key.replace(/\/?$/, "/");
  return { root, found, files: found.map((file) => plainFile(file, prefix + file.key)) };
}

/** What these paths hold, keyed as a record would hold it. */
export async function findFiles(session: Session, paths: readonly string[], options: ScanOptions = {}) {
  assertCounts({ split: options.split });
  const wholes: LocalFile[][] = [];
  for (const given of paths) wholes.push((await filesUnder(session, { kind: "path", path: given }, options)).files);
  const files = recordFiles(wholes.flat(), options.split);
  if (paths.length > 0 && files.length === 0) throw noFiles(paths);
  return files;
}

/** `findFiles`, checked for all that the server would refuse, except for its quota. It makes no request. */
export async function scanFiles(
  session: Session,
  paths: readonly string[],
  options: ScanOptions = {},
): Promise<LocalFile[]> {
  const files = await findFiles(session, paths, options);
  assertSendable(session, files);
  return files;
}
