import type { Problem } from "../../sdk/errors.js";
import { withFix } from "../../sdk/metadata/messages.js";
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

const FLAGS_FOR_FILES: Record<string, string> = {
  outside_link: "--follow-links takes what such links lead to.",
  git_ignored: "--git-ignored include, or --git-ignored exclude, answers for all such files.",
  git_failed: "--git-ignored include takes them all.",
};

/** A problem with the command or the flag that helps with it, where there is one. */
export function withCommandFix(problem: Problem): Problem {
  const flag = FLAGS_FOR_FILES[problem.code ?? ""];
  if (flag) return { ...problem, message: `${problem.message} ${flag}` };
  const vocabulary = problem.code === "term_refused" ? problem.params?.listedIn : undefined;
  return vocabulary ? withFix(problem, `\`repo vocab ${vocabulary}\` lists what it has.`) : problem;
}
