import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, realpath, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { method, option } from "../../advice.js";
import { InputError, systemCode } from "../../errors.js";
import { normalKey, parentsOf } from "../../wire/file-keys.js";
import { PARTIAL_SUFFIX } from "../sources/left-out.js";

export function isInside(folder: string, file: string): boolean {
  const relative = path.relative(folder, file);
  return relative.split(path.sep)[0] !== ".." && !path.isAbsolute(relative);
}

const WINDOWS_DEVICE = /^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\.|$)/i;

/** Windows has short names, and ignores dots and spaces at a name's end. macOS ignores invisible characters. */
function meansGitFolder(name: string): boolean {
  return /(^|\\)(\.git|git~\d+)[. ]*($|[:\\])/i.test(name.replace(/\p{Cf}/gu, ""));
}

/** Why a key cannot be a path under the download folder. The server takes any text as a key, `../x` included. */
export function pathFault(key: string, platform: string = process.platform): string | undefined {
  const names = key.split("/");
  if (names.some((name) => /^\.{0,2}$/.test(name))) return "is not a plain path inside the folder";
  if (/\p{Cc}/u.test(key.replaceAll("\t", ""))) return "holds a control character";
  // Git would run what a record puts there.
  if (names.some(meansGitFolder)) return "would write into a `.git` folder";
  if (platform !== "win32") return undefined;
  if (/[\\<>:"|?*\t]/.test(key)) return "holds a character that Windows does not allow in a name";
  const reserved = names.some((name) => WINDOWS_DEVICE.test(name) || /[. ]$/.test(name));
  return reserved ? "is a name that Windows reserves or would shorten" : undefined;
}

/** Which differences between two names a disk ignores. */
export interface NameFolding {
  case: boolean;
  accents: boolean;
}

/** Finds out by writing one empty file, and looking for it under other spellings. */
export async function nameFoldingOf(dir: string): Promise<NameFolding> {
  const id = randomUUID();
  const probe = (letters: string) => path.join(dir, `.${id}${letters}${PARTIAL_SUFFIX}`);
  await writeFile(probe("a\u00e9"), "");
  const folding = { case: existsSync(probe("A\u00e9")), accents: existsSync(probe("ae\u0301")) };
  await rm(probe("a\u00e9"));
  return folding;
}

/** For each key that would land on another's file or folder on such a disk, that other key. */
export function clashesAmong(keys: readonly string[], folding: NameFolding): Map<string, string> {
  const fold = (key: string) => {
    const spelled = folding.accents ? normalKey(key) : key;
    return folding.case ? spelled.toUpperCase().toLowerCase() : spelled;
  };
  const owners = new Map<string, string>();
  const clashes = new Map<string, string>();
  const noteClash = (key: string, other: string | undefined) => other && clashes.set(key, other).set(other, key);
  for (const key of keys) {
    noteClash(key, owners.get(fold(key)));
    owners.set(fold(key), key);
  }
  for (const key of keys) for (const parent of parentsOf(key)) noteClash(key, owners.get(fold(parent)));
  return clashes;
}

export function unsafeKey(key: string, fault: string): InputError {
  return new InputError("unsafe_key", `Not downloading ${JSON.stringify(key)}: it ${fault}.`, {
    hint: `Fetch that file with ${method("files.read")}, and save it under a name of your own. Leave it out here with ${option("exclude")}.`,
    params: { key },
  });
}

/** The folder under `dir` for one record. Its id comes from a server, so it is not trusted to be a plain name. */
export function folderOf(recordId: string, dir: string): string {
  if (/^[\w-]+$/.test(recordId)) return path.join(dir, recordId);
  throw new InputError("unsafe_id", `The record's id ${JSON.stringify(recordId)} cannot be the name of a folder.`);
}

/** Makes the folders above a key under the real path `root`, and returns its path. No link may lead it outside. */
export async function placeFor(root: string, key: string): Promise<string> {
  for (const parent of parentsOf(key)) {
    const folder = path.join(root, parent);
    await mkdir(folder).catch((error) => {
      if (systemCode(error) !== "EEXIST") throw error;
    });
    if (!isInside(root, await realpath(folder))) throw unsafeKey(key, "would follow a link out of the folder");
  }
  return path.join(root, key);
}

/** The error for a failed system call while writing `file`; any other error stays as it is. */
export function unwritable(file: string, error: unknown): unknown {
  const code = error instanceof Error && "syscall" in error ? systemCode(error) : undefined;
  if (code === undefined) return error;
  return code === "ENOSPC" || code === "EDQUOT"
    ? new InputError("disk_full", `There is no room left for ${file}.`, { hint: "Make room, then run it again." })
    : new InputError("unwritable", `Cannot write ${file} (${code}).`, { hint: "Check it, or choose another folder." });
}
