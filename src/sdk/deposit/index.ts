export type { SaveResult } from "../endpoints/save.js";
export { type CheckResult, checkRecord, forAnyServer, inputProblems } from "./check-record.js";
export { diffWithServer } from "./diff.js";
export { passGate } from "./gate.js";
export { rememberFields } from "./memory.js";
export { type PublicSummary, summarize } from "./summary.js";
export type * from "./types.js";
export type { DraftOptions, UpdateOptions } from "./write-draft.js";
