import type { AdviceTable } from "./table.js";

/** Advice about uploading and verifying files. */
export const UPLOAD_ADVICE: AdviceTable = {};
