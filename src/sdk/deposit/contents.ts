import { StateError } from "../errors.js";
import { toBody } from "../metadata/body.js";
import { type ComparisonProfile, differingFields } from "../metadata/compare.js";
import { listSome } from "../text.js";
import { byKey } from "../wire/file-keys.js";
import type { RecordBody } from "../wire/metadata.js";
import type { RepoRecord } from "../wire/record.js";

interface ListedFile {
  key: string;
  size?: number | null;
  checksum?: string | null;
  /** The server's id of the stored bytes. */
  id?: unknown;
}

/** All that publishing makes permanent: the fields, the access and the files. */
export interface Contents {
  body: RecordBody;
  files: readonly ListedFile[];
}

export function contentsOf(record: RepoRecord): Contents {
  return { body: toBody(record), files: Object.values(record.files.entries ?? {}) };
}

function isSameFile(expected: ListedFile, actual: ListedFile): boolean {
  if (expected.size !== actual.size) return false;
  if (expected.checksum === actual.checksum) return true;
  if (expected.checksum?.startsWith("md5:") && actual.checksum?.startsWith("md5:")) return false;
  // After a multipart upload, the server replaces the checksum by an MD5 in its own time. The id stays.
  return expected.id === undefined || expected.id === actual.id;
}

/** The names of the fields and the keys of the files in which two records differ. */
export function differences(expected: Contents, actual: Contents, profile?: ComparisonProfile): string[] {
  return [...differingFields(expected.body, actual.body, profile), ...differingFileKeys(expected, actual)];
}

function differingFileKeys(expected: Contents, actual: Contents): string[] {
  const [findExpected, findActual] = [byKey(expected.files), byKey(actual.files)];
  const lostOrChanged = expected.files.filter((file) => {
    const found = findActual(file.key);
    return !found || !isSameFile(file, found);
  });
  const added = actual.files.filter(({ key }) => !findExpected(key));
  return [...lostOrChanged, ...added].map(({ key }) => key);
}

/** Throws if someone else has changed these fields or files of a draft. */
export function assertNoChanges(changes: readonly string[]): void {
  if (changes.length === 0) return;
  const names = listSome([...new Set(changes)]);
  throw new StateError("changed_meanwhile", `Someone changed the draft during this run: ${names}.`, {
    hint: "Nothing was published. Look at their change, then run it again.",
    params: { changes: names },
  });
}
