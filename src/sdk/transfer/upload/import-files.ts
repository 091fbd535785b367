import { EntriesSchema, type FileEntry, listEntries } from "../../endpoints/file-entries.js";
import type { RecordRef } from "../../endpoints/record-ref.js";
import { importFilesRefusal } from "../../rules/actions.js";
import { enforce } from "../../rules/refusal.js";
import type { CallOptions, WritingSession } from "../../session.js";
import { link } from "../../wire/record.js";
import { UploadNoteKeeper } from "../verify/upload-notes.js";
import { readChangeableDraft } from "./draft-lock.js";

/** Links the previous version's files into a new version that has none, with no transfer. */
export async function importPreviousFiles(
  clientSession: WritingSession,
  ref: RecordRef,
  options: CallOptions = {},
): Promise<FileEntry[]> {
  const { session, draft } = await readChangeableDraft(clientSession, ref, options);
  enforce(importFilesRefusal(draft));
  const { signal } = options;
  const url = `${link(draft, "self")}/actions/files-import`;
  const imported = await session.http.once(
    async () => (await session.http.json({ method: "POST", url, signal }, EntriesSchema)).entries,
    () => listEntries(session, draft, options).then((entries) => (entries.length > 0 ? entries : undefined)),
    signal,
  );
  await new UploadNoteKeeper(session.state, draft.id).noteHeld(imported.map(({ key }) => key));
  return imported;
}
