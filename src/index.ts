/** The package's exports. Each is a promise to users: add to them, and never take one away. */

export type { MirroredRecord, MirrorOptions, MirrorResult } from "./sdk/batch/mirror/types.js";
export type { PullTableOptions } from "./sdk/batch/pull-table.js";
export { batchTemplate } from "./sdk/batch/template.js";
export type {
  BatchEvent,
  BatchFailure,
  BatchInput,
  BatchOptions,
  BatchPhase,
  BatchPlan,
  BatchResult,
  BatchRow,
  BatchRowName,
} from "./sdk/batch/types.js";
export { type ConnectionInfo, createClient, type RepoClient } from "./sdk/client.js";
export type { FailureCode } from "./sdk/codes/failures.js";
export type { RefusalCode } from "./sdk/codes/refusals.js";
export type { ErrorCode } from "./sdk/codes/registry.js";
export type {
  CopiedRecord,
  CopyManyOptions,
  CopyNotes,
  CopyOptions,
  CopyResult,
  CopyRow,
  CopySource,
} from "./sdk/copy/types.js";
export type { CustomFieldDefinition } from "./sdk/custom-fields.js";
export type { NewVersionOptions } from "./sdk/deposit/apply/new-version.js";
export type { CheckedDraft, VersionOrderOptions } from "./sdk/deposit/apply/pre-publish.js";
export type { PublishOptions } from "./sdk/deposit/apply/publish.js";
export type { SubmitReviewOptions } from "./sdk/deposit/apply/submit.js";
export type { ChangedField, FieldChange } from "./sdk/deposit/changes.js";
export type { DiffOptions, RecordDiff } from "./sdk/deposit/diff.js";
export type { CheckOptions, CheckResult } from "./sdk/deposit/inspect/check-record.js";
export type { ShareStep } from "./sdk/deposit/plan/share-steps.js";
export type { PublicSummary } from "./sdk/deposit/plan/summary.js";
export type { SetAccessOptions } from "./sdk/deposit/set-access.js";
export type {
  DepositChoice,
  DepositChoices,
  DepositEvent,
  DepositFile,
  DepositOptions,
  DepositOutcome,
  DepositPlan,
  DepositPreview,
  DepositResult,
  DepositStep,
  FoundBy,
} from "./sdk/deposit/types.js";
export type { DraftOptions, UpdateOptions, UpdatePlan } from "./sdk/deposit/update.js";
export type { AccessRequestOptions, AccessSettings, SettingsChange, Sharing } from "./sdk/endpoints/access.js";
export type { TimelineEntry } from "./sdk/endpoints/comments.js";
export type { CommunityQuery, CommunityRef, Inclusion, SubmitOptions } from "./sdk/endpoints/communities.js";
export type { RuleOptions } from "./sdk/endpoints/community-rules.js";
export type { CommunitySettings, NewCommunity } from "./sdk/endpoints/community-settings.js";
export type { DeletionResult } from "./sdk/endpoints/deletion.js";
export { type DoiLookupOptions, serverOfDoi } from "./sdk/endpoints/doi-resolver.js";
export type { ExportFormat, ExportOptions } from "./sdk/endpoints/exports.js";
export type { FileEntry } from "./sdk/endpoints/file-entries.js";
export type { Grant, Grantee, GranteeRef, GrantOptions, RevokeOptions } from "./sdk/endpoints/grants.js";
export type { LinkOptions, LinkSummary, SecretLink } from "./sdk/endpoints/links.js";
export type { RecordRef } from "./sdk/endpoints/locate.js";
export type { Me } from "./sdk/endpoints/me.js";
export type { Member, MemberQuery, PendingMember } from "./sdk/endpoints/members.js";
export type { InviteOptions, Joining, JoinOptions, MemberRef } from "./sdk/endpoints/membership.js";
export type { Page, PageOptions } from "./sdk/endpoints/paging.js";
export type { ApiAnswer, ApiBody, ApiOptions, StreamedApiAnswer } from "./sdk/endpoints/raw.js";
export type { RecordCommunity, Removal } from "./sdk/endpoints/record-communities.js";
export type { MineOptions, RecordQuery, SearchOptions } from "./sdk/endpoints/records.js";
export type { ReleaseOptions } from "./sdk/endpoints/release.js";
export type { DecisionOptions, RequestQuery, RequestRef } from "./sdk/endpoints/requests.js";
export type { Review, WaitOptions } from "./sdk/endpoints/reviews.js";
export type { Revision } from "./sdk/endpoints/revisions.js";
export type { SaveResult } from "./sdk/endpoints/save.js";
export type { VocabularyEntry, VocabularyKind, VocabularyQuery } from "./sdk/endpoints/vocabularies.js";
export type { ZipListing, ZipMember } from "./sdk/endpoints/zip-members.js";
export {
  AbortedError,
  AuthError,
  ChecksumError,
  type ErrorDetails,
  InputError,
  NetworkError,
  type NewErrorCode,
  NotFoundError,
  type Problem,
  RepoError,
  StateError,
} from "./sdk/errors.js";
export type { HttpOptions, RequestLog } from "./sdk/http/http.js";
export type { Notice } from "./sdk/http/notice.js";
export type { RetryOptions } from "./sdk/http/retrier.js";
export type { FieldChanges } from "./sdk/metadata/list-edits.js";
export type { ReadOptions } from "./sdk/metadata/read.js";
export type {
  AddedByServer,
  AwardData,
  Clearable,
  EmbargoData,
  FundingData,
  IdentifierData,
  IdentifierParts,
  LicenceData,
  LocationData,
  MetadataData,
  OneOrMany,
  OrganizationData,
  PartyData,
  PersonOrOrgData,
  RecordData,
  RelatedWorkData,
  SettingsData,
  SubjectData,
  TermData,
  TextData,
  TextParts,
  TranslatedData,
  VenueData,
} from "./sdk/metadata/record-data.js";
export type { RemovedEntries } from "./sdk/metadata/removed-entries.js";
export type { RecordSource } from "./sdk/metadata/types.js";
export type { Profile } from "./sdk/profile.js";
export type {
  AllTagsOptions,
  PreparedRelease,
  PrepareReleaseOptions,
  RepositoryOptions,
  TagOptions,
  TagResult,
} from "./sdk/release/types.js";
export type { RecordAccess } from "./sdk/resources/access.js";
export type { Communities } from "./sdk/resources/communities.js";
export type { Deletion } from "./sdk/resources/deletion.js";
export type { Dois } from "./sdk/resources/dois.js";
export type { Drafts } from "./sdk/resources/drafts.js";
export type { FileReading } from "./sdk/resources/file-reading.js";
export type { DeleteFilesOptions, Files, ListedFile, UploadOptions } from "./sdk/resources/files.js";
export type { Grants } from "./sdk/resources/grants.js";
export type { SecretLinks } from "./sdk/resources/links.js";
export type { Members } from "./sdk/resources/members.js";
export type { Groups, Users } from "./sdk/resources/people.js";
export type { Records } from "./sdk/resources/records.js";
export type { Requests } from "./sdk/resources/requests.js";
export type { Reviews } from "./sdk/resources/reviews.js";
export type { Versions } from "./sdk/resources/versions.js";
export type { Vocabularies } from "./sdk/resources/vocabularies.js";
export type { AccessChange } from "./sdk/rules/access.js";
export type { BadgeFormat } from "./sdk/rules/badge.js";
export type { CommunitySummary } from "./sdk/rules/community.js";
export type { DeletionForm } from "./sdk/rules/deletion.js";
export type { ServerRelease } from "./sdk/rules/releases.js";
export type { RecordStatus } from "./sdk/rules/status.js";
export type { CallOptions, ClientOptions } from "./sdk/session.js";
export { checkRecord, profileFor, toBody } from "./sdk/standalone.js";
export type { FileAddress } from "./sdk/transfer/download/addresses.js";
export type { DownloadedFile, DownloadOptions } from "./sdk/transfer/download/download.js";
export type { FileReadOptions } from "./sdk/transfer/download/read.js";
export type { SelectOptions } from "./sdk/transfer/download/select.js";
export type { Archive } from "./sdk/transfer/sources/open.js";
export type {
  FileData,
  FileInput,
  LocalFile,
  ScanOptions,
  SourceFile,
  SourceList,
} from "./sdk/transfer/sources/types.js";
export type {
  FileComparison,
  KeyAndSize,
  ProgressOptions,
  TransferEvent,
  TransferOptions,
  UploadedFile,
} from "./sdk/transfer/types.js";
export type { FileMetadataChanges } from "./sdk/transfer/upload/file-metadata.js";
export type { RaiseQuotaOptions } from "./sdk/transfer/upload/quota.js";
export type { UnlockOptions } from "./sdk/transfer/upload/unlock.js";
export type { DigestOptions } from "./sdk/transfer/verify/digests.js";
export type { Verification, VerifiedFile, VerifyOptions } from "./sdk/transfer/verify/verify.js";
export type {
  Access,
  CustomFields,
  Funding,
  Identifier,
  Licence,
  Metadata,
  Party,
  RecordBody,
  Term,
  Visibility,
} from "./sdk/wire/metadata.js";
export type { LinkPermission, Permission } from "./sdk/wire/permissions.js";
export type { RepoRecord } from "./sdk/wire/record.js";
export type { Community, Group, RepoRequest, User } from "./sdk/wire/schemas.js";
