import type { AdviceTable } from "./table.js";

/** Advice about uploading and verifying files. */
export const UPLOAD_ADVICE: AdviceTable = {
  files_locked: ({ id = "RECORD" }) =>
    `Make a new version with \`repo version new ${id}\`. On Zenodo, \`repo files unlock ${id}\` works for 30 days after publishing.`,
};
