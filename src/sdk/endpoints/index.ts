export {
  type AccessSettings,
  accessSettingsOf,
  type Sharing,
} from "./access.js";
export { checkVocabularies } from "./check-vocabularies.js";
export type { SubmitOptions } from "./communities.js";
export type { DeletionResult } from "./deletion.js";
export { EXPORT_FORMATS, type ExportFormat } from "./exports.js";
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
export { parseRef, type RecordRef } from "./locate.js";
export type { Me } from "./me.js";
export { type Page, takeHits } from "./paging.js";
export type { ApiAnswer, ApiOptions } from "./raw.js";
export {
  type MineOptions,
  type SearchOptions,
  STATUS_FILTERS,
} from "./records.js";
export type { ReleaseOptions } from "./release.js";
export {
  requestParties,
  requestUrl,
  type TimelineEntry,
} from "./requests.js";
export type { Review } from "./reviews.js";
export {
  LICENSE_TAGS,
  VOCABULARIES,
  type VocabularyEntry,
  type VocabularyKind,
  type VocabularyQuery,
} from "./vocabularies.js";
