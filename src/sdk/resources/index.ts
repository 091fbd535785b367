export {
  type AccessSettings,
  accessSettingsOf,
  type RecordAccess,
  type Sharing,
} from "../endpoints/access.js";
export type { Communities, SubmitOptions } from "../endpoints/communities.js";
export type { Deletion, DeletionResult } from "../endpoints/deletion.js";
export {
  type Grant,
  type Grantee,
  type GranteeRef,
  type GrantOptions,
  type Grants,
  granteeName,
} from "../endpoints/grants.js";
export {
  type LinkOptions,
  type LinkSummary,
  linkAddress,
  type SecretLink,
  type SecretLinks,
  withoutSecret,
} from "../endpoints/links.js";
export { parseRef, type RecordRef } from "../endpoints/locate.js";
export type { Me } from "../endpoints/me.js";
export { type Page, takeHits } from "../endpoints/paging.js";
export type { Groups, Users } from "../endpoints/people.js";
export type { ApiAnswer, ApiOptions } from "../endpoints/raw.js";
export {
  EXPORT_FORMATS,
  type ExportFormat,
  type MineOptions,
  type Records,
  type SearchOptions,
  STATUS_FILTERS,
} from "../endpoints/records.js";
export {
  type Requests,
  requestParties,
  requestUrl,
  type TimelineEntry,
} from "../endpoints/requests.js";
export type { Review, Reviews } from "../endpoints/reviews.js";
export type { Versions } from "../endpoints/versions.js";
export {
  LICENSE_TAGS,
  VOCABULARIES,
  type Vocabularies,
  type VocabularyEntry,
  type VocabularyKind,
  type VocabularyQuery,
} from "../endpoints/vocabularies.js";
export {
  communityOf,
  conceptDoiOf,
  doiOf,
  landingUrl,
  ownerOf,
  previewUrl,
  recordUrl,
} from "../rules/record-details.js";
export { link, optionalLink, type RepoRecord } from "../wire/record.js";
export type { Community, Group, RepoRequest, User } from "../wire/schemas.js";
