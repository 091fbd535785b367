import type { AdviceTable } from "./table.js";

/** Advice about sharing, communities and review. */
export const SHARING_ADVICE: AdviceTable = {};
