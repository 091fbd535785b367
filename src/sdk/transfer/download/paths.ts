import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, realpath, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { InputError, systemCode } from "../../errors.js";
import { normalKey, parentsOf } from "../../wire/file-keys.js";
import { PARTIAL_SUFFIX } from "../sources/left-out.js";

export function isInside(folder: string, file: string): boolean {
  const relative = path.relative(folder, file);
  return relative.split(path.sep)[0] !== ".." && !path.isAbsolute(relative);
}

const WINDOWS_DEVICE = /^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\.|$)/i;

/** Why a key cannot be a path under the download folder. The server takes any text as a key, `../x` included. */
export function pathFault(key: string, platform: string = process.platform): string | undefined {
  const names = key.split("/");
  if (names.some((name) => /^\.{0,2}$/.test(name))) return "is not a plain path inside the folder";
  if (/\p{Cc}/u.test(key.replaceAll("\t", ""))) return "holds a control character";
  // Git would run what a record puts there.
  if (names.some((name) => name.toLowerCase() === ".git")) return "would write into a `.git` folder";
  if (platform !== "win32") return undefined;
  if (/[\\<>:"|?*\t]/.test(key)) return "holds a character that Windows does not allow in a name";
  const reserved = names.some((name) => WINDOWS_DEVICE.test(name) || /[. ]$/.test(name));
  return reserved ? "is a name that Windows reserves or would shorten" : undefined;
}

/** What a disk does not tell apart in names. */
export interface Blindness {
  case: boolean;
  accents: boolean;
}

export async function blindnessOf(dir: string): Promise<Blindness> {
  const probe = (letters: string) => path.join(dir, `.${id}${letters}${PARTIAL_SUFFIX}`);
  const id = randomUUID();
  await writeFile(probe("a\u00e9"), "");
  const blindness = { case: existsSync(probe("A\u00e9")), accents: existsSync(probe("ae\u0301")) };
  await rm(probe("a\u00e9"));
  return blindness;
}

/** For each key that would land on another's file or folder on such a disk, that other key. */
export function clashesAmong(keys: readonly string[], blind: Blindness): Map<string, string> {
  const fold = (key: string) => {
    const spelled = blind.accents ? normalKey(key) : key;
    return blind.case ? spelled.toUpperCase().toLowerCase() : spelled;
  };
  const owners = new Map<string, string>();
  const clashes = new Map<string, string>();
  const meet = (key: string, other: string | undefined) => other && clashes.set(key, other).set(other, key);
  for (const key of keys) {
    meet(key, owners.get(fold(key)));
    owners.set(fold(key), key);
  }
  for (const key of keys) for (const parent of parentsOf(key)) meet(key, owners.get(fold(parent)));
  return clashes;
}

export function unsafeKey(key: string, fault: string): InputError {
  return new InputError("unsafe_key", `Not downloading ${JSON.stringify(key)}: it ${fault}.`, {
    hint: "Fetch that file from the record's page under a name of your own, and leave it out here with --exclude.",
    params: { key },
  });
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
