import type { AdviceTable } from "./table.js";

/** Advice about tables and lists of records. */
export const BATCH_ADVICE: AdviceTable = {
  several_sheets: "Choose one with --sheet.",
  empty_table: "Put one record in each row below the headings. `repo batch --template` writes a table to start from.",
};
