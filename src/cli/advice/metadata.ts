import { type Problem, withFix } from "../../sdk/index.js";
import type { AdviceTable } from "./table.js";

/** Advice about record files and their fields. */
export const METADATA_ADVICE: AdviceTable = {
  bad_set({ reason, action, key }) {
    const example = action === "set" ? "version=2.1" : "keywords=tides";
    const advice: Record<string, string> = {
      form: `Write it like --${action} ${example}.`,
      empty: `If a variable is unset, set it. To clear the field, write --set ${key}=null.`,
      index: "Set the whole list, like --set 'keywords=[tides, sea level]', or use --add and --remove for one entry.",
      "not-a-list": `Use --set for it. --${action} is for lists such as keywords, creators and funding.`,
    };
    return advice[String(reason)];
  },
  file_too_large: "Name the record file here. Data files are given to `repo deposit` as paths.",
  foreign_format: "Write to record.yaml instead. `repo init` makes one from this file.",
};

/** A problem about an id that the server lacks, with the command that lists the ids that it has. */
export function withVocabularyCommand(problem: Problem): Problem {
  const vocabulary = problem.code === "term_refused" ? problem.params?.listedIn : undefined;
  return vocabulary ? withFix(problem, `\`repo vocab ${vocabulary}\` lists what it has.`) : problem;
}
