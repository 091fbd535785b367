import type { AdviceTable } from "./table.js";

/** Advice about deposits, drafts and publishing. */
export const DEPOSIT_ADVICE: AdviceTable = {};
