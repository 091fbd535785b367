export type { AccessRequestOptions, SettingsChange } from "./access.js";
export {
  type AccessSettings,
  accessSettingsOf,
  type Sharing,
} from "./access.js";
export { checkVocabularies } from "./check-vocabularies.js";
export type { TimelineEntry } from "./comments.js";
export type { CommunityQuery, CommunityRef, Inclusion, SubmitOptions } from "./communities.js";
export {
  type CommunitySettings,
  type NewCommunity,
  REVIEW_POLICIES,
  SUBMISSION_POLICIES,
} from "./community-settings.js";
export type { DeletionResult } from "./deletion.js";
export type { ExportOptions } from "./exports.js";
export { EXPORT_FORMAT_NAMES, EXPORT_FORMATS, type ExportFormat } from "./exports.js";
export {
  type Grant,
  type Grantee,
  type GranteeRef,
  type GrantOptions,
  granteeName,
} from "./grants.js";
export {
  type LinkOptions,
  type LinkSummary,
  linkAddress,
  type SecretLink,
  withoutSecret,
} from "./links.js";
export type { RecordRef } from "./locate.js";
export type { Me } from "./me.js";
export type { Member, MemberQuery, PendingMember } from "./members.js";
export type { InviteOptions, Joining, JoinOptions, MemberRef } from "./membership.js";
export type { PageOptions } from "./paging.js";
export { type Page, takeHits } from "./paging.js";
export type { ApiAnswer, ApiOptions } from "./raw.js";
export type { RecordCommunity, Removal } from "./record-communities.js";
export { parseRef } from "./record-ref.js";
export {
  type MineOptions,
  type SearchOptions,
  STATUS_FILTERS,
} from "./records.js";
export type { ReleaseOptions } from "./release.js";
export type { DecisionOptions, RequestQuery, RequestRef } from "./requests.js";
export {
  requestParties,
  requestUrl,
} from "./requests.js";
export type { Review, WaitOptions } from "./reviews.js";
export type { Revision } from "./revisions.js";
export {
  LICENSE_TAGS,
  VOCABULARIES,
  type VocabularyEntry,
  type VocabularyKind,
  type VocabularyQuery,
} from "./vocabularies.js";
