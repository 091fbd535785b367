import {
  entryLost,
  type FileDetails,
  type FileEntry,
  fileDetailsOf,
  hasOtherDetails,
  isCompleted,
  listEntries,
  putEntryMetadata,
} from "../../endpoints/file-entries.js";
import type { RecordRef } from "../../endpoints/record-ref.js";
import { InputError, StateError } from "../../errors.js";
import type { CallOptions, Session, WritingSession } from "../../session.js";
import { byKey } from "../../wire/file-keys.js";
import type { RepoRecord } from "../../wire/record.js";
import { readChangeableDraft } from "./draft-lock.js";
import { readEntry } from "./pick-entries.js";

/** Values to set in a file's own metadata, by name. `null` removes one. */
export type FileMetadataChanges = Record<string, unknown>;

/** The server stores anything under these names, and then fails on every reading of the record unless it is a number. */
const WHOLE_NUMBERS = new Set(["page", "width", "height"]);

function checked(name: string, value: unknown): unknown {
  if (!WHOLE_NUMBERS.has(name) || value === null) return value;
  const number = typeof value === "string" && /^\d+$/.test(value.trim()) ? Number(value) : value;
  if (Number.isSafeInteger(number)) return number;
  throw new InputError("usage", `In a file's metadata, \`${name}\` has to be a whole number.`);
}

export async function updateFileMetadata(
  clientSession: WritingSession,
  ref: RecordRef,
  key: string,
  changes: FileMetadataChanges,
  options: CallOptions,
): Promise<FileEntry> {
  if (typeof changes !== "object" || changes === null || Array.isArray(changes)) {
    throw new InputError("usage", "The changes to a file's metadata have to be an object of names and values.");
  }
  const given = Object.entries(changes).filter(([, value]) => value !== undefined);
  const wanted = given.map(([name, value]) => [name, checked(name, value)] as const);
  const { session, draft } = await readChangeableDraft(clientSession, ref, options);
  const entry = await readEntry(session, draft, key, options);
  if (!isCompleted(entry)) {
    throw new StateError("files_pending", `The upload of ${entry.key} is not finished.`, { hint: "Finish it first." });
  }
  // The server replaces the metadata as a whole.
  const metadata = new Map(Object.entries(entry.metadata ?? {}));
  for (const [name, value] of wanted) {
    if (value === null) metadata.delete(name);
    else metadata.set(name, value);
  }
  return putEntryMetadata(session, entry, Object.fromEntries(metadata), options);
}

/** Gives a draft's files these details, and makes sure that the server has kept them. */
export async function describeFiles(
  session: Session,
  draft: RepoRecord,
  wanted: ReadonlyMap<string, FileDetails>,
  { signal }: CallOptions,
) {
  const find = byKey(await listEntries(session, draft, { signal }));
  for (const [key, details] of wanted) {
    const entry = find(key);
    if (!entry) throw entryLost(key);
    const hidden = details.hidden === fileDetailsOf(entry).hidden ? undefined : details.hidden;
    const saved = await putEntryMetadata(session, entry, details.metadata, { hidden, signal });
    if (hasOtherDetails(details, fileDetailsOf(saved))) {
      throw new StateError("unsupported", `The server did not keep the metadata of ${key}, or that it is hidden.`);
    }
  }
}
