import * as z from "zod";
import { method } from "../../advice.js";
import { locate, readSide } from "../../endpoints/locate.js";
import type { RecordRef } from "../../endpoints/record-ref.js";
import { ifFound, StateError } from "../../errors.js";
import { toBody } from "../../metadata/body.js";
import { doiRefusal } from "../../rules/doi.js";
import { refuse } from "../../rules/reasons.js";
import { enforce } from "../../rules/refusal.js";
import { isSupersededDraft, statusOf } from "../../rules/status.js";
import { CallOptions, type Session } from "../../session.js";
import { droppedFrom } from "../../state/dropped-fields.js";
import { filesRefusal } from "../../transfer/verify/compare.js";
import { waitForLateRequests } from "../../transfer/verify/late-requests.js";
import type { RepoRecord } from "../../wire/record.js";
import { assertValid, missingFields } from "../inspect/validity.js";
import { olderVersionError } from "../plan/remarks.js";
import { type PublicSummary, summarize } from "../plan/summary.js";
import { DepositChoices } from "../types.js";

/** A draft that has passed the pre-publish check. */
export interface CheckedDraft {
  /** The draft as the server had it during the check. */
  draft: RepoRecord;
  summary: PublicSummary;
}

/** The one check before anything is published or submitted. It reads the draft afresh and returns it. */
export async function checkDraft(session: Session, ref: RecordRef, { signal }: CallOptions = {}): Promise<RepoRecord> {
  const { profile } = session;
  const read = () => locate(session, ref, ["draft", "published"], { signal });
  let draft = await read();
  if (draft.is_draft && (await waitForLateRequests(session, draft.id, { signal }))) draft = await read();
  if (!draft.is_draft) enforce(refuse("already_published"));
  if (isSupersededDraft(draft)) {
    throw new StateError(
      "superseded_draft",
      `Draft ${draft.id} is not its record's next version: another was started at the same time.`,
      {
        hint: `Continue with the one that ${method("versions.create", draft.parent.id)} gives.`,
        params: { id: draft.id, concept: draft.parent.id },
      },
    );
  }
  const problems = await droppedFrom(session, draft.id);
  if (problems.length > 0) {
    throw new StateError("fields_dropped", "The server left out part of this draft's metadata when it was saved.", {
      problems,
      hint: "Save those fields correctly, or clear them with null, and try again.",
    });
  }
  assertValid(missingFields(toBody(draft), { profile, existing: draft }));
  enforce(await filesRefusal(session, draft, { signal }));
  if (draft.files.enabled && draft.files.count === 0) enforce(refuse("no_files"));
  if (!draft.is_published) enforce(doiRefusal(draft, { profile, action: draft.parent.review ? "submit" : "publish" }));
  return draft;
}

export const VersionOrderOptions = z.object({
  ...CallOptions.shape,
  ...DepositChoices.pick({ olderVersion: true }).shape,
});
export type VersionOrderOptions = z.infer<typeof VersionOrderOptions>;

/** A deposit's plan has made this check already. A draft that is published by itself has had no plan. */
export async function assertVersionOrder(session: Session, draft: RepoRecord, options: VersionOrderOptions) {
  if (options.olderVersion || statusOf(draft) !== "new_version_draft" || !draft.metadata.version) return;
  const latest = await ifFound(readSide(session, draft.parent.id, "published", options));
  const error = latest && olderVersionError(toBody(draft), latest);
  if (error) throw error;
}

export async function checkAndSummarize(
  session: Session,
  ref: RecordRef,
  options: VersionOrderOptions,
): Promise<CheckedDraft> {
  const draft = await checkDraft(session, ref, options);
  await assertVersionOrder(session, draft, options);
  return { draft, summary: summarize(draft) };
}
