import type { RefusalCode } from "../codes/refusals.js";
import type { Profile } from "../profile.js";
import type { RepoRecord } from "../wire/record.js";
import { type AccessState, embargoRefusal, restrictRefusal } from "./access.js";
import {
  type CommunitySummary,
  canPublishDirectly,
  communityRefusal,
  isRestrictedCommunity,
  visibilityRefusal,
} from "./community.js";
import { deletionRefusal } from "./deletion.js";
import { type DoiChoice, discardDoiRefusal, doiChoiceOf, doiRefusal, hasMintedDoi, reserveDoiRefusal } from "./doi.js";
import { refuse } from "./reasons.js";
import type { Refusal } from "./refusal.js";
import { shareRefusal } from "./sharing.js";
import {
  cancelReviewRefusal,
  deleteDraftRefusal,
  manageRefusal,
  newVersionRefusal,
  setReviewRefusal,
  statusOf,
} from "./status.js";

/** What a form holds. Whatever is left out is read from `record`. */
export interface FormState {
  profile: Profile;
  /** Left out before the first save. */
  record?: RepoRecord;
  /** The community that is chosen now, saved or not. */
  community?: CommunitySummary;
  access?: AccessState;
  files?: { enabled: boolean; count: number; unfinished: number };
  doi?: DoiChoice;
  /** Whether a save, a publish or a submission is under way. */
  busy?: boolean;
  /** `false` where the server has refused this user the record's draft. */
  mayEdit?: boolean;
  now?: Date;
}

/** A control is hidden, or shown; one that is shown is disabled if it has a refusal. */
export interface ActionState {
  shown: boolean;
  refusal?: Refusal;
}

const refuseIf = (condition: unknown, code: RefusalCode) => (condition ? refuse(code) : undefined);
/** A control that is shown gets the first of its refusals that applies. */
const control = (shown: unknown, ...refusals: (Refusal | undefined)[]): ActionState =>
  shown ? { shown: true, refusal: refusals.find(Boolean) } : { shown: false };

function filesOf(record: RepoRecord | undefined): NonNullable<FormState["files"]> {
  const count = record?.files.count ?? Object.keys(record?.files.entries ?? {}).length;
  return { enabled: record?.files.enabled ?? true, count, unfinished: 0 };
}

/** Whether the files of the version before can be linked into this draft. */
export function importFilesRefusal(record: RepoRecord, files = filesOf(record)): Refusal | undefined {
  return (
    refuseIf(record.is_published, "files_locked") ??
    refuseIf((record.versions.index ?? 1) < 2, "no_previous_version") ??
    refuseIf(!files.enabled, "files_disabled") ??
    refuseIf(files.count > 0, "has_files")
  );
}

/** The state of every control of the deposit form. */
export function recordActions(form: FormState) {
  const { profile, record, community, now, files = filesOf(record), doi = doiChoiceOf(record, profile) } = form;
  const access = form.access ?? record?.access ?? { record: "public", files: "public" };
  const status = record ? statusOf(record) : "draft";
  const isFirstVersionDraft = status !== "published" && status !== "new_version_draft";
  const reviewEnded = status === "declined" || status === "expired";
  const goesToCommunity = isFirstVersionDraft && !reviewEnded && community !== undefined;

  const busy = refuseIf(form.busy, "busy");
  const readOnly = refuseIf(form.mayEdit === false, "cannot_edit");
  const notManager = record && manageRefusal(record);
  const filesLocked = refuseIf(record?.is_published, "files_locked");
  const cannotChoose = record && setReviewRefusal(record);
  const releaseRefusal = (verb: "publish" | "submit") =>
    refuseIf(record && !record.is_draft, "already_published") ??
    refuseIf(status === "in_review", "in_review") ??
    notManager ??
    busy ??
    refuseIf(files.enabled && files.count === 0, "no_files") ??
    refuseIf(files.enabled && files.unfinished > 0, "files_unfinished") ??
    // A DOI that the record brings along is a field of the form, and is checked with the other fields.
    (doi === "external" ? undefined : doiRefusal(record, { profile, choice: doi, action: verb }));
  const endedRefusal = reviewEnded ? refuse(`review_${status}`) : undefined;
  const refusedByCommunity = community && communityRefusal(community, { access });

  return {
    save: control(true, readOnly, busy),
    preview: control(true, busy),
    publish: control(!goesToCommunity && !reviewEnded && status !== "in_review", releaseRefusal("publish")),
    publishWithoutCommunity: control(
      reviewEnded || (goesToCommunity && status !== "in_review"),
      releaseRefusal("publish"),
    ),
    publishToCommunity: control(
      goesToCommunity && canPublishDirectly(community),
      releaseRefusal("publish"),
      refusedByCommunity,
    ),
    submitReview: control(goesToCommunity, releaseRefusal("submit"), refusedByCommunity),
    cancelReview: control(status === "in_review", record && cancelReviewRefusal(record), busy),
    viewRequest: control(status === "in_review" || reviewEnded),
    // After a decline or an expiry, these two are disabled, and `changeCommunity` starts the review again.
    selectCommunity: control(isFirstVersionDraft, cannotChoose, endedRefusal),
    removeCommunity: control(isFirstVersionDraft && community, cannotChoose, endedRefusal),
    changeCommunity: control(reviewEnded, cannotChoose, busy),
    deleteDraft: control(
      record?.is_draft ?? true,
      readOnly,
      record ? deleteDraftRefusal(record) : refuse("not_saved"),
      busy,
    ),
    requestDeletion: control(record?.is_published, record && deletionRefusal(record, profile, now)),
    newVersion: control(record?.is_published, record && newVersionRefusal(record, profile, form.mayEdit)),
    share: control(true, record ? shareRefusal(record) : refuse("not_saved")),

    changeFiles: control(files.enabled, readOnly, filesLocked),
    importFiles: control(record && !importFilesRefusal(record, files), readOnly, busy),
    metadataOnly: control(
      profile.metadataOnlyRecords || !files.enabled,
      readOnly,
      filesLocked,
      refuseIf(files.count > 0, "has_files"),
    ),

    publicRecord: control(true, community && visibilityRefusal(community, { record: "public" })),
    restrictRecord: control(true, restrictRefusal({ profile, record, now })),
    filesAccess: control(
      access.record === "public" && files.enabled && files.count > 0 && !isRestrictedCommunity(community),
    ),
    embargo: control(true, embargoRefusal(access, { community, hasFiles: files.enabled })),

    reserveDoi: control(doi === "managed" && !hasMintedDoi(record), readOnly, reserveDoiRefusal(record, profile), busy),
    discardDoi: control(!discardDoiRefusal(record), readOnly, busy),
  };
}

export type RecordAction = keyof ReturnType<typeof recordActions>;
