export { applyPatch, namedFields, toBody, withDefaults } from "./body.js";
export { type CheckOptions, type CheckResult, checkRecord, forAnyServer, inputProblems } from "./check.js";
export { fieldValues, lostFields } from "./compare.js";
export { diffWithServer, type FieldChange, type RecordDiff } from "./diff.js";
export { type Fault, PROBLEM_MESSAGES, type ProblemCode, wordFault } from "./messages.js";
export { findRecordFiles, placeProblems, RECORD_FILE_NAMES, type ReadOptions, readRecord } from "./read.js";
export type * from "./types.js";
export { type ValidateOptions, validateRecord } from "./validate.js";
export { dateFault, normalDate } from "./values/dates.js";
export { htmlToText, lineToHtml, textToHtml } from "./values/html.js";
export {
  IDENTIFIER_SCHEMES,
  identifierFault,
  inferScheme,
  normalIdentifier,
  schemeLabel,
  urlFault,
} from "./values/identifiers.js";
export { faithfulMarkdown, htmlToMarkdown, markdownToHtml } from "./values/markdown.js";
export { partyName, splitName } from "./values/names.js";
export { LINK_ONLY_TYPES, RECOMMENDED_LICENCES } from "./values/stock.js";
export { languageName, STOCK_TERMS, type StockVocabulary, stockTermId, stockTermLabel } from "./values/terms.js";
export { checkVocabularies } from "./vocabularies.js";
export { initRecordFile, readRecordFileIfAny, recordJsonSchema, shortRecord, writeRecordFile } from "./write.js";
