export { applyPatch, namedFields, toBody, withDefaults } from "./body.js";
export { fieldValues, lostFields } from "./compare.js";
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
export { RECOMMENDED_LICENCES } from "./values/stock.js";
export { languageName, STOCK_TERMS, type StockVocabulary, stockTermId } from "./values/terms.js";
export { checkVocabularies } from "./vocabularies.js";
