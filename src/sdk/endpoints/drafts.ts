import { ifFound } from "../errors.js";
import { enforce } from "../rules/refusal.js";
import { deleteDraftRefusal } from "../rules/status.js";
import type { CallOptions, Session, WritingSession } from "../session.js";
import { noteDropped } from "../state/dropped-fields.js";
import { link, RecordSchema, type RepoRecord } from "../wire/record.js";

export async function editRecord(session: Session, record: RepoRecord, { signal }: CallOptions = {}) {
  if (record.is_draft) return record;
  // Where a draft is open already, the server returns that one.
  const request = { method: "POST", url: link(record, "draft"), query: { expand: 1 }, repeatable: true, signal };
  return session.http.json(request, RecordSchema);
}

export async function deleteDraft(
  session: WritingSession,
  draft: RepoRecord,
  { signal }: CallOptions = {},
): Promise<void> {
  enforce(deleteDraftRefusal(draft));
  // A repeat after a lost answer gets a 404, which counts as success.
  await ifFound(session.http.text({ method: "DELETE", url: link(draft, "self"), repeatable: true, signal }));
  await noteDropped(session, draft.id, []);
}
