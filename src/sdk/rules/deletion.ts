import type { Profile } from "../profile.js";
import { optionalLink, type RepoRecord } from "../wire/record.js";
import { daysSince } from "./days.js";
import { refuse } from "./reasons.js";
import type { Refusal } from "./refusal.js";
import { canManage } from "./status.js";

export const DELETION_COMMENT_LENGTH = 25;

/** What someone must acknowledge before a published record is deleted. */
export const DELETION_ACKNOWLEDGEMENTS = {
  permanent: "The record and its files will be gone, and this cannot be undone.",
  tombstone: "Its address and its DOI will lead to a page that says it was removed, and cannot be used again.",
};

export interface DeletionForm {
  /** An id of the vocabulary `removal-reasons`. */
  reason?: string;
  comment?: string;
  /** The answer to each question of the profile's checklist, by its name. Every answer must be `false`, for no. */
  checklist?: Record<string, boolean | undefined>;
  /** Which of `DELETION_ACKNOWLEDGEMENTS` are accepted, or `true` for both. */
  acknowledged?: boolean | Partial<Record<keyof typeof DELETION_ACKNOWLEDGEMENTS, boolean>>;
}

/** What a request for deletion will do. The server does not say, so it is `unknown` unless the profile knows. */
export function deletionMode(record: RepoRecord, profile: Profile, now?: Date): "immediate" | "request" | "unknown" {
  const days = profile.immediateDeletionDays;
  if (days === undefined) return profile.deletionRequests ? "unknown" : "immediate";
  return daysSince(record.created, now) < days ? "immediate" : "request";
}

/** Whether this published record's deletion can be asked for at all. */
export function deletionRefusal(record: RepoRecord, profile: Profile, now?: Date): Refusal | undefined {
  if (!record.is_published) return refuse("not_published");
  if (!canManage(record)) return refuse("deletion_not_owner");
  if (!record.is_draft && !optionalLink(record, "request_deletion")) return refuse("deletion_unavailable");
  const isTooLate = deletionMode(record, profile, now) === "request" && !profile.deletionRequests;
  return isTooLate ? refuse("deletion_too_late", { days: profile.immediateDeletionDays ?? 0 }) : undefined;
}

/** The first thing that the form still lacks. A comment is needed unless the deletion is known to be immediate. */
export function deletionFormRefusal(
  form: DeletionForm,
  { record, profile, now }: { record: RepoRecord; profile: Profile; now?: Date },
): Refusal | undefined {
  for (const { name, label, message } of profile.deletionChecklist) {
    if (form.checklist?.[name]) return refuse("deletion_checklist", { name, message });
    if (form.checklist?.[name] === undefined) return refuse("deletion_unanswered", { name, question: label });
  }
  if (!form.reason?.trim()) return refuse("deletion_needs_reason");
  const isCommentTooShort = [...(form.comment?.trim() ?? "")].length < DELETION_COMMENT_LENGTH;
  if (isCommentTooShort && deletionMode(record, profile, now) !== "immediate") {
    return refuse("deletion_needs_comment", { least: DELETION_COMMENT_LENGTH });
  }
  const { acknowledged = false } = form;
  const acknowledgesBoth =
    typeof acknowledged === "boolean" ? acknowledged : acknowledged.permanent && acknowledged.tombstone;
  return acknowledgesBoth ? undefined : refuse("deletion_unacknowledged");
}
