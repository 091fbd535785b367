import { type Problem, RepoError } from "../../sdk/index.js";
import { adviceFor } from "../advice/index.js";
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
  const { code, params, message } = problem;
  const hint = params?.hint;
  if (code === undefined || typeof hint !== "string" || !message.endsWith(hint)) return problem;
  return { ...problem, message: message.slice(0, -hint.length) + forTable(adviceFor({ code, hint, params })) };
}
