import type { Profile } from "../profile.js";
import type { RepoRecord } from "../wire/record.js";
import { type AccessFacts, embargoRefusal, restrictRefusal } from "./access.js";
import {
  type CommunityFacts,
  canPublishDirectly,
  communityRefusal,
  isRestrictedCommunity,
  visibilityRefusal,
} from "./community.js";
import { deletionRefusal } from "./deletion.js";
import { type DoiChoice, discardDoiRefusal, doiChoiceOf, doiRefusal, hasMintedDoi, reserveDoiRefusal } from "./doi.js";
import { type RefusalCode, refuse } from "./reasons.js";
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
export interface FormFacts {
  profile: Profile;
  /** Left out before the first save. */
  record?: RepoRecord;
  /** The community that is chosen now, saved or not. */
  community?: CommunityFacts;
  access?: AccessFacts;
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

const when = (condition: unknown, code: RefusalCode) => (condition ? refuse(code) : undefined);
const action = (shown: unknown, ...refusals: (Refusal | undefined)[]): ActionState =>
  shown ? { shown: true, refusal: refusals.find(Boolean) } : { shown: false };

function filesOf(record: RepoRecord | undefined): NonNullable<FormFacts["files"]> {
  const count = record?.files.count ?? Object.keys(record?.files.entries ?? {}).length;
  return { enabled: record?.files.enabled ?? true, count, unfinished: 0 };
}

/** Whether the files of the version before can be linked into this draft. */
export function importFilesRefusal(record: RepoRecord, files = filesOf(record)): Refusal | undefined {
  return (
    when(record.is_published, "files_locked") ??
    when((record.versions.index ?? 1) < 2, "no_previous_version") ??
    when(!files.enabled, "files_disabled") ??
    when(files.count > 0, "has_files")
  );
}

/** The state of every control of the deposit form. */
export function recordActions(facts: FormFacts) {
  const { profile, record, community, now, files = filesOf(record), doi = doiChoiceOf(record, profile) } = facts;
  const access = facts.access ?? record?.access ?? { record: "public", files: "public" };
  const status = record ? statusOf(record) : "draft";
  const firstRelease = status !== "published" && status !== "new_version_draft";
  const ended = status === "declined" || status === "expired";
  const forCommunity = firstRelease && !ended && community !== undefined;

  const busy = when(facts.busy, "busy");
  const readOnly = when(facts.mayEdit === false, "cannot_edit");
  const notManager = record && manageRefusal(record);
  const locked = when(record?.is_published, "files_locked");
  const choosing = record && setReviewRefusal(record);
  const leaving = (verb: "publish" | "submit") =>
    when(record && !record.is_draft, "already_published") ??
    when(status === "in_review", "in_review") ??
    notManager ??
    busy ??
    when(files.enabled && files.count === 0, "no_files") ??
    when(files.enabled && files.unfinished > 0, "files_unfinished") ??
    // An own DOI is a field of the form, saved and checked with the others.
    (doi === "external" ? undefined : doiRefusal(record, { profile, choice: doi, action: verb }));
  const unwelcome = community && communityRefusal(community, { access });

  return {
    save: action(true, readOnly, busy),
    preview: action(true, busy),
    publish: action(!forCommunity && !ended && status !== "in_review", leaving("publish")),
    publishWithoutCommunity: action(ended || (forCommunity && status !== "in_review"), leaving("publish")),
    publishToCommunity: action(forCommunity && canPublishDirectly(community), leaving("publish"), unwelcome),
    submitReview: action(forCommunity, leaving("submit"), unwelcome),
    cancelReview: action(status === "in_review", record && cancelReviewRefusal(record), busy),
    viewRequest: action(status === "in_review" || ended),
    /** The header's select and change. After a decline or an expiry, `changeCommunity` starts again instead. */
    selectCommunity: action(firstRelease, choosing, ended ? refuse(`review_${status}`) : undefined),
    removeCommunity: action(firstRelease && community, choosing, ended ? refuse(`review_${status}`) : undefined),
    changeCommunity: action(ended, choosing, busy),
    deleteDraft: action(
      record?.is_draft ?? true,
      readOnly,
      record ? deleteDraftRefusal(record) : refuse("not_saved"),
      busy,
    ),
    requestDeletion: action(record?.is_published, record && deletionRefusal(record, profile, now)),
    newVersion: action(record?.is_published, record && newVersionRefusal(record, profile, facts.mayEdit)),
    share: action(true, record ? shareRefusal(record) : refuse("not_saved")),

    changeFiles: action(files.enabled, readOnly, locked),
    importFiles: action(record && !importFilesRefusal(record, files), readOnly, busy),
    metadataOnly: action(
      profile.metadataOnlyRecords || !files.enabled,
      readOnly,
      locked,
      when(files.count > 0, "has_files"),
    ),

    publicRecord: action(true, community && visibilityRefusal(community, { record: "public" })),
    restrictRecord: action(true, restrictRefusal({ profile, record, now })),
    filesAccess: action(
      access.record === "public" && files.enabled && files.count > 0 && !isRestrictedCommunity(community),
    ),
    embargo: action(true, embargoRefusal(access, { community, hasFiles: files.enabled })),

    reserveDoi: action(doi === "managed" && !hasMintedDoi(record), readOnly, reserveDoiRefusal(record, profile), busy),
    discardDoi: action(!discardDoiRefusal(record), readOnly, busy),
  };
}

export type RecordAction = keyof ReturnType<typeof recordActions>;
