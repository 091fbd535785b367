export { type CsvCell, forSpreadsheets, joinCsv, toCsv } from "./csv.js";
export { batchTemplate } from "./template.js";
export type * from "./types.js";
