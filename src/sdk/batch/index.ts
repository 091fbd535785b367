export { type CsvCell, toCsv } from "./csv.js";
export { batchTemplate } from "./template.js";
export type * from "./types.js";
