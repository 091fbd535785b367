import type { AdviceTable } from "./table.js";

/** Advice about finding local files and downloading. */
export const DOWNLOAD_ADVICE: AdviceTable = {};
