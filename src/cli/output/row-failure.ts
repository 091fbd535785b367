import { type Problem, RepoError } from "../../sdk/errors.js";
import { adviceFor } from "../advice/index.js";
import { withCommandFix } from "../advice/metadata.js";
import type { Context } from "../context.js";
import { describeFailure } from "./report.js";

/** A deposit's advice may name `--record` or `--new`. A table says those things in a column. */
function forTable(advice: string | undefined): string | undefined {
  if (!advice || !/--(record|new)(?![\w-])/.test(advice)) return advice;
  return "In the row's `record` column, put the id of the record that it should change, or `new` for a record of its own.";
}

export function describeRowFailure(error: RepoError, context: Context): ReturnType<typeof describeFailure> {
  const failure = describeFailure(error, context);
  return { ...failure, error: { ...failure.error, hint: forTable(failure.error.hint) } };
}

/** A row's problem can end in the SDK's hint, which names options. This puts the command line's advice in its place. */
export function withCommandAdvice(error: unknown): unknown {
  if (error instanceof RepoError) error.problems &&= error.problems.map(readvised);
  return error;
}

function readvised(problem: Problem): Problem {
  const { code = "", params = {} } = problem;
  const where = String(params.where ?? "");
  const { message } = withCommandFix({ ...problem, message: problem.message.slice(where.length) });
  const hint = typeof params.hint === "string" && message.endsWith(params.hint) ? params.hint : undefined;
  const advised = hint ? message.slice(0, -hint.length) + forTable(adviceFor({ code, hint, params })) : message;
  // With its code, the problem would be worded afresh when it is printed, and lose its row and column.
  return { ...problem, code: undefined, message: where + advised };
}
