export type { SaveResult } from "../endpoints/save.js";
export type { CheckedDraft } from "./apply/pre-publish.js";
export type { PublishOptions } from "./apply/publish.js";
export type { SubmitReviewOptions } from "./apply/submit.js";
export type { DiffOptions, FieldChange, RecordDiff } from "./diff.js";
export { type CheckResult, checkRecord, forAnyServer, inputProblems } from "./inspect/check-record.js";
export { type PublicSummary, summarize } from "./plan/summary.js";
export type * from "./types.js";
export type { DraftOptions, UpdateOptions, UpdatePlan } from "./update.js";
