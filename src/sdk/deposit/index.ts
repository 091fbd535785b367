export type { SaveResult } from "../endpoints/save.js";
export { type CheckResult, checkRecord, forAnyServer, inputProblems } from "./check-record.js";
export type { DiffOptions, FieldChange, RecordDiff } from "./diff.js";
export type { CheckedDraft } from "./pre-publish.js";
export type { PublishOptions } from "./publish.js";
export type { SubmitReviewOptions } from "./submit.js";
export { type PublicSummary, summarize } from "./summary.js";
export type * from "./types.js";
export type { DraftOptions, UpdateOptions, UpdatePlan } from "./write-draft.js";
