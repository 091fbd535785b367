import { type Problem, withFix } from "../../sdk/index.js";
import type { AdviceTable } from "./table.js";

/** Advice about record files and their fields. */
export const METADATA_ADVICE: AdviceTable = {
  file_too_large: "Name the record file here. Data files are given to `repo deposit` as paths.",
  foreign_format: "Write to record.yaml instead. `repo init` makes one from this file.",
};

/** A problem about an id that the server lacks, with the command that lists the ids that it has. */
export function withVocabularyCommand(problem: Problem): Problem {
  const vocabulary = problem.code === "term_refused" ? problem.params?.listedIn : undefined;
  return vocabulary ? withFix(problem, `\`repo vocab ${vocabulary}\` lists what it has.`) : problem;
}
