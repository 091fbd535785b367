import type { FoundBy } from "../types.js";

/** All that is known for and against one record being the one that an input means. */
export interface Evidence {
  foundBy: FoundBy;
  /** True if the input says that it is a record of its own, whatever other record resembles it. */
  wantsOwnRecord?: boolean;
  /** True if the record was published, and has been deleted since. */
  isDeleted?: boolean;
  /** True if the same lead points to a second record. */
  hasAlternative?: boolean;
  /** True if the input fits another record better than this one. */
  fitsAnotherRecord?: boolean;
  /** True if the record fits another input of the same run better than this one. */
  fitsAnotherInput?: boolean;
  /** True if another input of the same run leads to this record too. */
  isShared?: boolean;
  /** Each of these three is true if the input differs from what went to the record before. */
  otherTitle?: boolean;
  otherCreators?: boolean;
  otherFiles?: boolean;
  hasFiles?: boolean;
  /** True if the record has a DOI, or this run would reserve one. */
  doiAtStake?: boolean;
  /** True if local state says that other paths filled the record's draft. */
  filledFromElsewhere?: boolean;
}

/** What follows from each case: the input goes to the record, is resolved as if there were none, or stops. */
export const VERDICTS = {
  certain: "continue",
  "same-dataset": "continue",
  "copy-deleted": "pass-over",
  "own-record-wanted": "pass-over",
  deleted: "stop",
  "several-records": "stop",
  "fits-another-record": "stop",
  "fits-another-input": "stop",
  "filled-from-elsewhere": "stop",
  "title-without-files": "stop",
  "title-and-files": "stop",
  "title-and-creators": "stop",
} as const;

export type Verdict = keyof typeof VERDICTS;

export type Doubt = { [Name in Verdict]: (typeof VERDICTS)[Name] extends "stop" ? Name : never }[Verdict];

export function isDoubt(verdict: Verdict): verdict is Doubt {
  return VERDICTS[verdict] === "stop";
}

/** Decides whether a record is the one that an input means. Every command finds its records by this one rule. */
export function judge(evidence: Evidence): Verdict {
  const { foundBy, isDeleted } = evidence;
  if (foundBy === "name") return "certain";
  // A copy is remembered under the id of its source, which never comes to stand for another dataset.
  if (foundBy === "copy") return isDeleted ? "copy-deleted" : "certain";
  if (evidence.hasAlternative) return "several-records";
  if (evidence.fitsAnotherRecord) return "fits-another-record";
  const doubt = isDeleted ? "deleted" : signOfOtherDataset(evidence);
  if (doubt) return evidence.wantsOwnRecord ? "own-record-wanted" : doubt;
  return evidence.isShared ? "fits-another-input" : "same-dataset";
}

function signOfOtherDataset(evidence: Evidence): Doubt | undefined {
  const { foundBy, otherTitle, otherCreators, otherFiles, hasFiles, doiAtStake } = evidence;
  if (evidence.fitsAnotherInput) return "fits-another-input";
  if (evidence.filledFromElsewhere && otherFiles) return "filled-from-elsewhere";
  if (foundBy === "title" || !otherTitle) return undefined;
  // With neither files nor a key, nothing tells a new title from a new record.
  const isBareGuess = foundBy === "moved" || (foundBy === "paths" && doiAtStake);
  if (!hasFiles && isBareGuess) return "title-without-files";
  if (otherFiles) return "title-and-files";
  return otherCreators ? "title-and-creators" : undefined;
}
