export type { SaveResult } from "../endpoints/save.js";
export { diffWithServer } from "./diff.js";
export { passGate } from "./gate.js";
export { rememberFields } from "./memory.js";
export { type PublicSummary, summarize } from "./summary.js";
export type * from "./types.js";
