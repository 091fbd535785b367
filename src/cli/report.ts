import { CommanderError } from "commander";
import {
  AbortedError,
  AuthError,
  ChecksumError,
  InputError,
  NetworkError,
  NotFoundError,
  RepoError,
  redact,
  StateError,
} from "../sdk/index.js";
import type { Context } from "./context.js";
import { problemJson } from "./problems.js";

const EXIT_CODES = [
  [InputError, 2],
  [AuthError, 3],
  [NotFoundError, 4],
  [StateError, 5],
  [NetworkError, 6],
  [ChecksumError, 7],
  [AbortedError, 130],
] as const;

function explain(error: unknown, context: Context): RepoError {
  if (error instanceof RepoError) return error;
  if (context.signal.aborted) return new AbortedError();
  if (error instanceof CommanderError) {
    const message = error.code === "commander.help" ? "Name a subcommand." : error.message.replace(/^error: /, "");
    // Someone who tries `--token=…` must not find it in the log.
    const hidden = message.replace(/(--[\w-]*token[\w-]*)=[^']*/, "$1");
    return new InputError("usage", hidden, { hint: "Add --help for the usage and an example." });
  }
  const text = error instanceof Error ? (context.options.verbose && error.stack) || error.message : String(error);
  return new RepoError("unexpected", text, { hint: "This is a fault in repo. --verbose shows where." });
}

/** Prints a failure, as text or as the one JSON document, and returns its exit code. */
export function report(thrown: unknown, context: Context): number {
  const error = explain(thrown, context);
  const { code, hint, problems, recordId } = error;
  const message = redact(error.message, [context.io.env.INVENIO_TOKEN?.trim()]);
  if (context.options.json) {
    context.out.result({ error: { code, message, hint, problems: problems?.map(problemJson), id: recordId } });
  } else {
    context.out.problems(problems ?? []);
    context.out.error(message);
    if (hint) context.out.note(hint);
  }
  return EXIT_CODES.find(([kind]) => error instanceof kind)?.[1] ?? 1;
}
