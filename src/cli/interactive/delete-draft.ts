import type { RepoClient } from "../../sdk/client.js";
import { enforce } from "../../sdk/rules/refusal.js";
import { deleteDraftRefusal } from "../../sdk/rules/status.js";
import { count } from "../../sdk/text.js";
import type { RepoRecord } from "../../sdk/wire/record.js";
import type { Context } from "../context.js";
import { recordName } from "../output/listing.js";

/** Asks, deletes a draft or discards a correction, and prints which it was. */
export async function deleteDraft(context: Context, repo: RepoClient, draft: RepoRecord): Promise<void> {
  enforce(deleteDraftRefusal(draft));
  const question = draft.is_published
    ? `Discard the unpublished correction of ${recordName(draft)}? The published record stays.`
    : `Delete draft ${recordName(draft)} and its ${count(draft.files.count ?? 0, "file")}?`;
  await context.confirm(question, { needsYes: true });
  await repo.drafts.delete(draft, { signal: context.signal });
  context.out.result(
    { id: draft.id, outcome: draft.is_published ? "correction-discarded" : "draft-deleted" },
    draft.is_published
      ? `Discarded the correction of ${draft.id}. The record is still published; \`repo delete --reason\` asks for its deletion.`
      : `Deleted draft ${draft.id}.`,
  );
}
