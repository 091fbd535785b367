import type { AdviceTable } from "./table.js";

/** Advice about other tools' metadata files. */
export const FORMATS_ADVICE: AdviceTable = {};
