import type { Stats } from "node:fs";
import { realpath, stat } from "node:fs/promises";
import path from "node:path";
import { setImmediate } from "node:timers/promises";
import { option } from "../../advice.js";
import { InputError, systemCode, throwIfAborted } from "../../errors.js";
import type { Notice } from "../../http/notice.js";
import type { Session } from "../../session.js";
import { listSome } from "../../text.js";
import { normalKey } from "../../wire/file-keys.js";
import { assertCounts } from "../size.js";
import { unreadable } from "./disk-file.js";
import { FileTable } from "./file-table.js";
import { contentInspector, type Finding, MAX_INSPECTED_BYTES } from "./findings.js";
import type { PathInput } from "./inputs.js";
import { assertNoClashes, recordFiles } from "./keys.js";
import { mirroredFilesAt } from "./mirrored.js";
import { plainFile } from "./source.js";
import type { LocalFile, WalkOptions } from "./types.js";
import type { Omission, WalkListener } from "./walk.js";
import { zipFolder } from "./zip.js";

export function noticeOfOmission(why: Omission, keys: string[]): Notice {
  const names = listSome(keys.sort(), 10);
  const params = { names, count: keys.length };
  switch (why) {
    case "secret": {
      const hint = `To take one, put !NAME in .repoignore or in ${option("exclude")}.`;
      return { code: "left_out_secret", message: `Left out, as likely secrets: ${names}.`, hint, params };
    }
    case "circular_link":
      return { code: "left_out_broken_link", message: `Left out, as links that lead in a circle: ${names}.`, params };
    case "record_file": {
      const hint = "To publish it with the data, put !NAME in .repoignore.";
      return { code: "left_out_record_file", message: `Left out, as the record file in use: ${names}.`, hint, params };
    }
    case "special":
      return { code: "left_out_special", message: `Left out, as pipes, sockets or devices: ${names}.`, params };
    case "empty":
      return { code: "left_out_empty", message: `Left out, as empty: ${names}.`, params };
  }
}

export function noFiles(names: readonly string[]): InputError {
  return new InputError("no_files", `${listSome(names)} yields no files.`, {
    hint: `It is empty, or all of it is left out: see .repoignore, ${option("exclude")} and ${option("skipEmpty")}.`,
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
export async function walkRoot(session: Session, root: Root, options: WalkOptions, listener: WalkListener) {
  const { Walk } = await import("./walk.js");
  const realPaths = [session.configDir, session.state.dir].map((dir) => realpath(dir).catch(() => dir));
  const ownFolders = await Promise.all(realPaths);
  const walk = new Walk(root.path, { ...options, ownFolders }, listener, root.recordKeys);
  if (root.stats.isDirectory()) await walk.folder();
  else walk.file(root.name, root.stats);
}

/** What one path holds. */
export interface ScannedPath {
  input: PathInput;
  root: Root;
  /** The files on disk. */
  found: FileTable;
  /** The files of a record that they make. */
  files: LocalFile[];
  /** The keys that the record files in use would have had, if they had not been left out. */
  recordFileKeys: string[];
  /** Reads the files that are small enough, and returns all that the user has to decide about. */
  inspect(): Promise<Finding[]>;
}

/** The reads are synchronous. After so many, other work gets a turn. */
const READS_PER_TURN = 200;

export async function filesUnder(session: Session, input: PathInput, options: WalkOptions): Promise<ScannedPath> {
  const { path: given, key } = input;
  const root = await resolveRoot(given);
  const isFolder = root.stats.isDirectory();
  const found = new FileTable(root.path + path.sep);
  const omitted = new Map<Omission, string[]>();
  const doubts = new Map<string, Finding>();
  const allowed = new Set<string>();
  const shownPath = (name: string) => (isFolder ? path.join(given, name) : given);
  await walkRoot(session, root, options, {
    take(name, file, stats, isAllowed) {
      found.add(name, file, stats);
      if (isAllowed) allowed.add(name);
    },
    omit: (why, name) => omitted.get(why)?.push(name) ?? omitted.set(why, [name]),
    doubt: (kind, name, detail) => doubts.set(name, { kind, file: shownPath(name), detail }),
  });
  for (const [why, names] of omitted) session.notify(noticeOfOmission(why, names));
  // A shell's `*` also names empty and excluded files, and the user has asked to leave those out.
  const leftOutOnRequest = !isFolder && root.stats.isFile() && !omitted.has("secret");
  if (found.length === 0 && doubts.size === 0 && !leftOutOnRequest) throw noFiles([given]);

  // This read has a second use. A change that restores a file's modification time shows only against an earlier read.
  const inspect = async () => {
    const inspectContent = contentInspector(session);
    const findings = [...doubts.values()];
    for (let row = 0; row < found.length; row++) {
      if (row % READS_PER_TURN === 0) await setImmediate().then(() => throwIfAborted(options.signal));
      const file = found.at(row);
      if (file.size > MAX_INSPECTED_BYTES || allowed.has(file.key)) continue;
      const finding = await inspectContent(shownPath(file.key), file.readAll().content);
      if (finding) findings.push(finding);
    }
    return findings;
  };
  const prefix = key === undefined ? "" : key.replace(/\/?$/, "/");
  const recordFileKeys = (omitted.get("record_file") ?? []).map((name) => prefix + name);
  const scanned = { input, root, found, recordFileKeys, inspect };
  if (!isFolder) return { ...scanned, files: found.map((file) => plainFile(file, key)) };
  if (!options.zip) return { ...scanned, files: found.map((file) => plainFile(file, prefix + file.key)) };
  const members = found.sorted();
  assertNoClashes(members);
  return { ...scanned, files: [zipFolder(key ?? zipKeyOf(given), root.path, members, found)] };
}

/** What these paths hold, keyed as a record would hold it. This is for comparing, so it objects to no content. */
export async function findFiles(session: Session, paths: readonly string[], options: WalkOptions = {}) {
  assertCounts({ split: options.split });
  const wholes: LocalFile[][] = [];
  for (const given of paths) wholes.push((await filesUnder(session, { kind: "path", path: given }, options)).files);
  const files = recordFiles(wholes.flat(), options.split);
  if (paths.length > 0 && files.length === 0) throw noFiles(paths);
  return files;
}
