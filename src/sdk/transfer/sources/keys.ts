import { option } from "../../advice.js";
import { InputError } from "../../errors.js";
import type { Session } from "../../session.js";
import { listSome } from "../../text.js";
import { inKeyOrder, keyFault, parentsOf } from "../../wire/file-keys.js";
import { splitFile } from "./split.js";
import type { LocalFile } from "./types.js";

interface Named {
  key: string;
  path: string;
}

/** Throws if two different files want the same key, or if one's key is another's folder. They come in key order. */
export function assertNoClashes(sorted: Iterable<Named>): void {
  const clashes: string[] = [];
  const folders = new Set<string>();
  let previous: Named | undefined;
  for (const file of sorted) {
    if (previous?.key === file.key && previous.path !== file.path) {
      clashes.push(`${file.key} (${previous.path} and ${file.path})`);
    }
    for (const folder of parentsOf(file.key)) folders.add(folder);
    previous = file;
  }
  for (const { key } of sorted) if (folders.has(key)) clashes.push(`${key} (a file and a folder)`);
  if (clashes.length === 0) return;
  throw new InputError("duplicate_key", `Two files would get the same name: ${listSome(clashes)}.`, {
    hint: "Rename one, or give the folder above both, so that their paths tell them apart.",
  });
}

/** The files in key order. One that is named twice counts once. */
export function distinctFiles<T extends Named>(files: readonly T[]): T[] {
  const sorted = [...files].sort(inKeyOrder);
  assertNoClashes(sorted);
  return sorted.filter(({ key }, index) => key !== sorted[index - 1]?.key);
}

/** The files as the record will hold them: in pieces where they are larger than `split`, and in key order. */
export function recordFiles(wholes: readonly LocalFile[], split: number | undefined): LocalFile[] {
  return distinctFiles(split ? wholes.flatMap((file) => splitFile(file, split)) : wholes);
}

export function assertKeysUsable(files: readonly { key: string }[]): void {
  const faults = files.flatMap(({ key }) => {
    const fault = keyFault(key);
    return fault ? [`${JSON.stringify(key)} ${fault}`] : [];
  });
  if (faults.length === 0) return;
  throw new InputError("bad_key", `The server cannot store a file whose name ${listSome(faults, 3)}.`, {
    hint: `Rename it, or leave it out with ${option("exclude")}. Or pack its folder with ${option("zip")}.`,
    params: { count: faults.length },
  });
}

/** Refuses what the server would only refuse after the upload has begun. */
export function assertSendable(session: Session, files: readonly { key: string; size: number }[]): void {
  assertKeysUsable(files);
  const empty = files.filter(({ size }) => size === 0).map(({ key }) => key);
  if (session.profile.emptyFiles || empty.length === 0) return;
  throw new InputError("empty_files", `This server takes no empty files: ${listSome(empty)}.`, {
    hint: `Leave them out with ${option("skipEmpty")}. Or pack their folder with ${option("zip")}.`,
  });
}
