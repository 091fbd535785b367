import type { AdviceTable } from "./table.js";

/** Advice about tables and lists of records. */
export const BATCH_ADVICE: AdviceTable = {};
