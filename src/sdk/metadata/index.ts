export { applyPatch, namedFields, toBody, withDefaults } from "./body.js";
export { differingFields, fieldValues, lostFields } from "./compare.js";
export { PROBLEM_MESSAGES } from "./messages.js";
export { findRecordFiles, placeProblems, RECORD_FILE_NAMES, readRecord } from "./read.js";
export type * from "./types.js";
export { validateRecord } from "./validate.js";
export { normalDate } from "./values/dates.js";
export { htmlToText, lineToHtml, textToHtml } from "./values/html.js";
export {
  IDENTIFIER_SCHEMES,
  inferScheme,
  normalIdentifier,
  schemeLabel,
} from "./values/identifiers.js";
export { faithfulMarkdown, htmlToMarkdown, markdownToHtml } from "./values/markdown.js";
export { partyName, splitName } from "./values/names.js";
export { LINK_ONLY_TYPES, RECOMMENDED_LICENCES } from "./values/stock.js";
export { STOCK_TERMS, type StockVocabulary, stockTermLabel } from "./values/terms.js";
export { initRecordFile, readRecordFileIfAny, recordJsonSchema, shortRecord, writeRecordFile } from "./write.js";
