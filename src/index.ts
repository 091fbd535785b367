/** The package's exports. Each is named in the manual, and is a promise to users. */

export type { MirrorOptions, MirrorResult } from "./sdk/batch/mirror/types.js";
export { batchTemplate } from "./sdk/batch/template.js";
export type { BatchOptions, BatchResult, BatchRow } from "./sdk/batch/types.js";
export { createClient, type RepoClient } from "./sdk/client.js";
export type { ErrorCode } from "./sdk/codes/registry.js";
export type { CopyOptions, CopyResult } from "./sdk/copy/types.js";
export type { CheckResult } from "./sdk/deposit/inspect/check-record.js";
export { checkRecord } from "./sdk/deposit/inspect/check-record.js";
export type { PublicSummary } from "./sdk/deposit/plan/summary.js";
export type { DepositEvent, DepositOptions, DepositPlan, DepositPreview, DepositResult } from "./sdk/deposit/types.js";
export { describePaperData, describeWork, initRecordFile, readAuthors } from "./sdk/describe/describe.js";
export type { Description, InitOptions, LookUpOptions } from "./sdk/describe/types.js";
export { serverOfDoi } from "./sdk/endpoints/doi-resolver.js";
export type { FileEntry } from "./sdk/endpoints/file-entries.js";
export type { Page } from "./sdk/endpoints/paging.js";
export type { RecordRef } from "./sdk/endpoints/record-ref.js";
export type { SearchOptions } from "./sdk/endpoints/records.js";
export {
  AbortedError,
  AuthError,
  ChecksumError,
  InputError,
  NetworkError,
  NotFoundError,
  type Problem,
  RepoError,
  StateError,
} from "./sdk/errors.js";
export type { Notice } from "./sdk/http/notice.js";
export { toBody } from "./sdk/metadata/body.js";
export type { RecordData } from "./sdk/metadata/record-data.js";
export { recordJsonSchema, shortRecord } from "./sdk/metadata/write.js";
export { clearCache, fetchPinned, listCache, pinnedPath } from "./sdk/pins/pins.js";
export type { FetchOptions, FetchResult, PinOptions } from "./sdk/pins/types.js";
export type { Profile } from "./sdk/profile.js";
export { profileFor } from "./sdk/profile.js";
export type { TagOptions } from "./sdk/release/types.js";
export type { UploadOptions } from "./sdk/resources/files.js";
export type { CallOptions, ClientOptions } from "./sdk/session.js";
export type { DownloadedFile, DownloadOptions } from "./sdk/transfer/download/download.js";
export type { FileInput } from "./sdk/transfer/sources/types.js";
export type { TransferEvent, UploadedFile } from "./sdk/transfer/types.js";
export type { Access, Metadata, RecordBody } from "./sdk/wire/metadata.js";
export type { RepoRecord } from "./sdk/wire/record.js";
export type { Community, RepoRequest } from "./sdk/wire/schemas.js";
