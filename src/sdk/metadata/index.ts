export { applyPatch, namedFields, toBody, withDefaults } from "./body.js";
export { type ComparisonProfile, differingFields, earlierFieldValues, fieldValues, lostFields } from "./compare.js";
export { recordFields } from "./fields/look-up.js";
export { bodyForRelease, releaseProblems, withThesisGroup } from "./fields/releases.js";
export type * from "./fields/types.js";
export { assignmentsOf, type FieldChanges, unmatchedRemovals } from "./list-edits.js";
export { PROBLEM_MESSAGES, withFix } from "./messages.js";
export { findRecordFiles, placeProblems, RECORD_FILE_NAMES, readRecord } from "./read.js";
export type * from "./record-data.js";
export { type RemovedEntries, removedEntries } from "./removed-entries.js";
export type * from "./types.js";
export { validateRecord } from "./validate.js";
export { normalDate } from "./values/dates.js";
export { htmlToText, lineToHtml, textToHtml } from "./values/html.js";
export { faithfulMarkdown, htmlToMarkdown } from "./values/html-to-markdown.js";
export {
  IDENTIFIER_SCHEMES,
  inferScheme,
  normalIdentifier,
  schemeLabel,
} from "./values/identifiers.js";
export { markdownToHtml } from "./values/markdown.js";
export { partyName, splitName } from "./values/names.js";
export { LINK_ONLY_TYPES, RECOMMENDED_LICENCES } from "./values/stock.js";
export { STOCK_TERMS, type StockVocabulary, stockTermLabel } from "./values/terms.js";
export {
  assertTakesRecordId,
  initRecordFile,
  readRecordFileIfAny,
  recordJsonSchema,
  shortRecord,
  writeRecordFile,
  writeRecordId,
} from "./write.js";
