import type { RefusalCode } from "../codes/refusals.js";
import type { Profile } from "../profile.js";
import type { RepoRecord } from "../wire/record.js";
import { refuse } from "./reasons.js";
import { enforce, type Refusal } from "./refusal.js";

type Verb = "publish" | "submit" | "setReview" | "removeReview" | "cancelReview" | "deleteDraft";

/** Each status with its name, what it means, and the verbs that it refuses. */
export const STATUSES = {
  draft: {
    label: "Draft",
    message: "Not published yet. Publish it, or choose a community and submit it.",
    refuses: { submit: "no_community", removeReview: "no_community", cancelReview: "not_in_review" },
  },
  new_version_draft: {
    label: "New version draft",
    message: "The next version of a published record. Publish it when it is ready.",
    refuses: {
      submit: "review_new_version",
      setReview: "review_new_version",
      removeReview: "review_new_version",
      cancelReview: "not_in_review",
    },
  },
  draft_with_review: {
    label: "Draft with review",
    message: "A community is chosen. Submit the draft when it is ready.",
    refuses: { publish: "has_community", cancelReview: "not_in_review" },
  },
  in_review: {
    label: "In review",
    message: "The community's curators will decide. If they accept it, it is published.",
    refuses: {
      publish: "in_review",
      submit: "in_review",
      setReview: "in_review",
      removeReview: "in_review",
      deleteDraft: "in_review",
    },
  },
  declined: {
    label: "Declined",
    message: "The curators declined it. Start a new submission, or publish it without a community.",
    refuses: { publish: "review_declined", submit: "review_declined", cancelReview: "not_in_review" },
  },
  expired: {
    label: "Expired",
    message: "No decision came in time. Start a new submission, or publish it without a community.",
    refuses: { publish: "review_expired", submit: "review_expired", cancelReview: "not_in_review" },
  },
  published: {
    label: "Published",
    message: "Its metadata can be corrected. Other files need a new version.",
    refuses: {
      submit: "review_published",
      setReview: "review_published",
      removeReview: "review_published",
      cancelReview: "not_in_review",
    },
  },
} satisfies Record<string, { label: string; message: string; refuses: Partial<Record<Verb, RefusalCode>> }>;

export type RecordStatus = keyof typeof STATUSES;

/** The record's status. One that is unknown throws, since nothing can be said of what it allows. */
export function statusOf({ status }: Pick<RepoRecord, "status">): RecordStatus {
  if (!Object.hasOwn(STATUSES, status)) enforce(refuse("unknown_status", { status }));
  return status as RecordStatus;
}

/** No answer says so outright, but the server shows a record's grants only to those who manage it. */
export function canManage(record: RepoRecord): boolean {
  return record.parent.access?.grants !== undefined;
}

export function manageRefusal(record: RepoRecord): Refusal | undefined {
  return canManage(record) ? undefined : refuse("not_manager");
}

function statusRefusal(record: RepoRecord, verb: Verb): Refusal | undefined {
  const refuses: Partial<Record<Verb, RefusalCode>> = STATUSES[statusOf(record)].refuses;
  return refuses[verb] && refuse(refuses[verb]);
}

/** Whether the record's status, and the user's rights, allow a plain publish. */
export function publishRefusal(record: RepoRecord): Refusal | undefined {
  if (!record.is_draft) return refuse("already_published");
  return statusRefusal(record, "publish") ?? manageRefusal(record);
}

export function submitRefusal(record: RepoRecord): Refusal | undefined {
  return statusRefusal(record, "submit") ?? manageRefusal(record);
}

/** Whether the draft's community can be chosen or replaced. */
export function setReviewRefusal(record: RepoRecord): Refusal | undefined {
  return statusRefusal(record, "setReview") ?? manageRefusal(record);
}

export function removeReviewRefusal(record: RepoRecord): Refusal | undefined {
  return statusRefusal(record, "removeReview") ?? manageRefusal(record);
}

export function cancelReviewRefusal(record: RepoRecord): Refusal | undefined {
  return statusRefusal(record, "cancelReview") ?? manageRefusal(record);
}

export function deleteDraftRefusal(record: RepoRecord): Refusal | undefined {
  return record.is_draft ? statusRefusal(record, "deleteDraft") : refuse("already_published");
}

/**
 * Whether a new version can start from this record. The level `edit` is enough, but a published record does not show
 * it, so the server has the last word unless the caller knows `mayEdit`.
 */
export function newVersionRefusal(record: RepoRecord, profile: Profile, mayEdit = true): Refusal | undefined {
  if (!record.is_published) return refuse("not_published");
  if (!mayEdit) return refuse("cannot_version");
  const ownDoi = record.pids.doi?.provider === "external";
  return ownDoi && !profile.externalDoiVersions ? refuse("external_doi_version") : undefined;
}

/**
 * Two requests for a new version that arrive together each get a draft, and the server would publish both. It counts
 * only one of them as the next version, and this tells the other.
 */
export function isSupersededDraft({ status, versions }: RepoRecord): boolean {
  return status === "new_version_draft" && versions.is_latest_draft === false;
}

/** The highest revision of a new draft. Saving it or deleting a file raises it; uploads do not. */
const FIRST_REVISION = 5;

/** Whether nobody has saved this draft since it was made. */
export function neverEdited({ revision_id, created, updated }: RepoRecord): boolean {
  return revision_id <= FIRST_REVISION && Date.parse(updated) - Date.parse(created) < 10_000;
}

/** Whether a first draft was made and then never touched, as happens when the answer to its creation is lost. */
export function isUnusedDraft(record: RepoRecord): boolean {
  return record.status === "draft" && !record.files.count && neverEdited(record);
}
