import * as z from "zod";
import { flag } from "../../arguments.js";
import { allowedRecord } from "../../endpoints/allowed.js";
import { readSide, sessionFor } from "../../endpoints/locate.js";
import type { RecordRef } from "../../endpoints/record-ref.js";
import { patchDraft } from "../../endpoints/save.js";
import { AuthError } from "../../errors.js";
import { today } from "../../metadata/values/dates.js";
import { importFilesRefusal } from "../../rules/actions.js";
import { refuse } from "../../rules/reasons.js";
import { enforce, refused } from "../../rules/refusal.js";
import { canManage, newVersionRefusal } from "../../rules/status.js";
import { CallOptions, type Session, type WritingSession } from "../../session.js";
import { importPreviousFiles } from "../../transfer/upload/import-files.js";
import { link, RecordSchema, type RepoRecord } from "../../wire/record.js";

/** Starts the next version as a draft. If one was started before, that one is returned, with whatever it holds. */
export async function startVersion(
  clientSession: WritingSession,
  ref: RecordRef,
  { importFiles, signal }: NewVersionOptions = {},
): Promise<RepoRecord> {
  const session = sessionFor(clientSession, ref);
  const record = await allowedRecord(session, ref, (found) => newVersionRefusal(found, session.profile), { signal });
  const opened = await openNextVersion(session, record, { signal });
  // Before InvenioRDM 14, a new version has no date, and could not be published like that.
  const draft = opened.metadata.publication_date
    ? opened
    : await patchDraft(session, opened, { metadata: { publication_date: today() } }, { signal });
  if (!importFiles) return draft;
  const refusal = importFilesRefusal(draft);
  if (refusal?.code === "has_files" || refusal?.code === "files_disabled") return draft;
  enforce(refusal);
  await importPreviousFiles(session, draft, { signal });
  return readSide(session, draft.id, "draft", { signal });
}

export function openNextVersion(session: Session, record: RepoRecord, { signal }: CallOptions): Promise<RepoRecord> {
  // A repeat after a lost answer finds the draft that the first try made.
  const request = { method: "POST", url: link(record, "versions"), query: { expand: 1 }, repeatable: true, signal };
  return session.http.json(request, RecordSchema).catch((error) => {
    throw explainRefusal(error, record);
  });
}

/** Some servers, Zenodo among them, make no new version of a record with its own DOI. They only say "Permission denied". */
function explainRefusal(error: unknown, record: RepoRecord): unknown {
  const isForbidden = error instanceof AuthError && error.code === "forbidden";
  if (!isForbidden || record.pids.doi?.provider !== "external" || !canManage(record)) return error;
  return refused({
    ...refuse("external_doi_version"),
    hint: "The server refused it although you manage the record. Deposit the new data as a separate record, and link the two under `related`.",
  });
}

export const NewVersionOptions = z.object({
  ...CallOptions.shape,
  /** Links the files of the version before, with no transfer, unless the draft has files already. */
  importFiles: flag.optional(),
});
export type NewVersionOptions = z.infer<typeof NewVersionOptions>;
