import { method } from "../../advice.js";
import { type FileEntry, listEntries } from "../../endpoints/file-entries.js";
import { NotFoundError } from "../../errors.js";
import type { CallOptions, Session } from "../../session.js";
import { listSome } from "../../text.js";
import { byKey } from "../../wire/file-keys.js";
import type { RepoRecord } from "../../wire/record.js";

function noSuchFile(keys: readonly string[], { id }: RepoRecord): NotFoundError {
  return new NotFoundError("no_such_file", `${id} has no file ${listSome(keys)}.`, {
    hint: `${method("files.list", id)} lists what it has.`,
    params: { id },
  });
}

/** The entries with these keys, each once. It throws if one is missing. */
export function pickEntries(entries: readonly FileEntry[], keys: readonly string[], record: RepoRecord): FileEntry[] {
  const find = byKey(entries);
  const missing = keys.filter((key) => !find(key));
  if (missing.length > 0) throw noSuchFile(missing, record);
  return [...new Set(keys.flatMap((key) => find(key) ?? []))];
}

/** Reads one file's entry afresh. It goes through the list, since the server may spell the key in another Unicode form. */
export async function readEntry(session: Session, record: RepoRecord, key: string, options: CallOptions) {
  const entry = byKey(await listEntries(session, record, options))(key);
  if (!entry) throw noSuchFile([key], record);
  return entry;
}
