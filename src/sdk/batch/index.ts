export { type CsvCell, toCsv } from "./csv.js";
