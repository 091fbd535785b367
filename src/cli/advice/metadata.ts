import type { AdviceTable } from "./table.js";

/** Advice about record files and their fields. */
export const METADATA_ADVICE: AdviceTable = {};
