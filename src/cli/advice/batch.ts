import type { AdviceTable } from "./table.js";

/** Advice about tables and lists of records. */
export const BATCH_ADVICE: AdviceTable = {
  several_sheets: "Choose one with --sheet.",
  bad_columns: "A heading is `key`, `paths` or a key of the record file. `repo batch --template` shows the usual ones.",
  empty_table: "Put one record in each row below the headings. `repo batch --template` writes a table to start from.",
};
