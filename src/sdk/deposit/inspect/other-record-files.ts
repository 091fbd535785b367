// A data folder can hold a record file of its own beside the one in use, as when a table's row names that folder.
import { realpath } from "node:fs/promises";
import { InputError } from "../../errors.js";
import { applyPatch } from "../../metadata/body.js";
import { filesNamed } from "../../metadata/folder/files-named.js";
import { OWN_RECORD_FILE_NAMES, readRecord } from "../../metadata/read.js";
import type { Profile } from "../../profile.js";
import { opensAccess } from "../../rules/access.js";
import type { Access, RecordBody } from "../../wire/metadata.js";

/** The kinds of metadata file that can restrict a record. */
const NAMES = [...OWN_RECORD_FILE_NAMES, ".zenodo.json"];

export interface OtherRecordFile {
  file: string;
  access: Access;
}

export async function readOtherRecordFiles(folders: readonly string[], inUse: readonly string[], profile: Profile) {
  const others: OtherRecordFile[] = [];
  for (const file of (await Promise.all(folders.map((folder) => filesNamed(folder, NAMES)))).flat()) {
    // A file of that name that cannot be read as a record is just data.
    const read = async () => (inUse.includes(await realpath(file)) ? undefined : readRecord([file], { profile }));
    const { patch = {} } = (await read().catch(() => {})) ?? {};
    const { access } = applyPatch({ metadata: {} }, { access: patch.access });
    const embargoHasEnded = access?.embargo?.until && Date.parse(access.embargo.until) <= Date.now();
    if (access && !embargoHasEnded) others.push({ file, access });
  }
  return others;
}

/** Stops a deposit that would make public what a record file among its data holds back. */
export function assertNothingOpenedUnseen(others: readonly OtherRecordFile[], { access }: RecordBody): void {
  const stricter = others.find((other) => access && opensAccess(other.access, access));
  if (!stricter) return;
  throw new InputError("access_conflict", `${stricter.file} restricts what this would make public.`, {
    hint: "Give the record the same `access`. If it is meant to be public, take `access` out of that file.",
    params: { file: stricter.file },
  });
}
