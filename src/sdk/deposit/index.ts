export { differingFields, type SaveResult } from "../api/save.js";
export { passGate } from "./gate.js";
export { rememberFields } from "./memory.js";
export { type PublicSummary, summarize, summarizeBody } from "./summary.js";
export type * from "./types.js";
