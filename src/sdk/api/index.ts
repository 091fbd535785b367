export {
  type AccessSettings,
  accessSettingsOf,
  type RecordAccess,
  type Sharing,
} from "./access.js";
export type { Communities, SubmitOptions } from "./communities.js";
export type { Deletion, DeletionResult } from "./deletion.js";
export { communityOf, conceptDoiOf, doiOf, landingUrl, ownerOf, previewUrl, recordUrl } from "./facts.js";
export { type Grant, type Grantee, type GranteeRef, type GrantOptions, type Grants, granteeName } from "./grants.js";
export {
  type LinkOptions,
  type LinkSummary,
  linkAddress,
  type SecretLink,
  type SecretLinks,
  withoutSecret,
} from "./links.js";
export { parseRef, type RecordRef } from "./locate.js";
export type { Me } from "./me.js";
export { type Page, takeHits } from "./paging.js";
export type { Groups, Users } from "./people.js";
export type { ApiAnswer, ApiOptions } from "./raw.js";
export {
  EXPORT_FORMATS,
  type ExportFormat,
  type MineOptions,
  type Records,
  type SearchOptions,
  STATUS_FILTERS,
} from "./records.js";
export {
  type Requests,
  requestParties,
  requestUrl,
  type TimelineEntry,
} from "./requests.js";
export type { Review, Reviews } from "./reviews.js";
export type { Community, Group, RepoRequest, User } from "./schemas.js";
export type { Versions } from "./versions.js";
export {
  LICENSE_TAGS,
  VOCABULARIES,
  type Vocabularies,
  type VocabularyEntry,
  type VocabularyKind,
  type VocabularyQuery,
} from "./vocabularies.js";
export { link, optionalLink, type RepoRecord } from "./wire.js";
