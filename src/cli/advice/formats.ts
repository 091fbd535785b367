import type { Problem } from "../../sdk/errors.js";
import type { AdviceTable } from "./table.js";

/** Advice about other tools' metadata files. */
export const FORMATS_ADVICE: AdviceTable = {};

/** Where a problem's advice names the SDK's `set` option, the command line has `--set`. */
export function withSetFlag(problem: Problem): Problem {
  const asFlag = (_: string, assignment: string) =>
    /^[\w=./:-]*$/.test(assignment) ? `\`--set ${assignment}\`` : `\`--set '${assignment.replaceAll("'", "'\\''")}'\``;
  return { ...problem, message: problem.message.replace(/`set: \["(.*?)"\]`/g, asFlag) };
}
