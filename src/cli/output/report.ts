import { CommanderError } from "commander";
import {
  AbortedError,
  AuthError,
  ChecksumError,
  InputError,
  NetworkError,
  NotFoundError,
  RepoError,
  StateError,
  systemCode,
} from "../../sdk/errors.js";
import { redact } from "../../sdk/http/address.js";
import { forCommandLine } from "../advice.js";
import type { Context } from "../context.js";
import { Crash } from "../io.js";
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

/** Hiding a shorter one would garble the message, and no server issues such a token. */
const SHORTEST_SECRET = 8;

function usageError({ code, message }: CommanderError): InputError {
  const hint = "Add --help for the usage and an example.";
  if (code === "commander.help") return new InputError("usage", "Name a command.", { hint });
  // Someone who tries `--token=…` or `-t…` must not find it in the log.
  const text = message.replace(/^error: /, "").replace(/^(unknown option '(?:--[^=']*|-.)).*'/, "$1'");
  return new InputError("usage", text, {
    hint: /^unknown option '[\w-]*token/.test(text)
      ? "A flag would show the token to other users of this machine. Run `repo login`, or set INVENIO_TOKEN."
      : hint,
  });
}

function explain(thrown: unknown, { signal, options }: Context): RepoError {
  const crashed = signal.reason instanceof Crash;
  const error = crashed ? signal.reason.cause : thrown;
  if (error instanceof RepoError) return error;
  if (signal.aborted && !crashed) return new AbortedError();
  if (error instanceof CommanderError) return usageError(error);
  if (error instanceof Error && systemCode(error) && "path" in error) {
    return new InputError("file_error", error.message, { hint: "Check the path, its permissions and the free space." });
  }
  const text = error instanceof Error ? (options.verbose && error.stack) || error.message : String(error);
  return new RepoError("unexpected", text, { hint: "This is a fault in repo. --verbose shows where." });
}

export function exitCodeOf(error: RepoError): number {
  return EXIT_CODES.find(([kind]) => error instanceof kind)?.[1] ?? 1;
}

/** A failure as the command line shows it: with its own advice, and with every secret hidden. */
export function describeFailure(thrown: unknown, context: Context) {
  const error = explain(thrown, context);
  const secrets = context.secrets.filter((secret) => secret && secret.length >= SHORTEST_SECRET);
  const message = redact(error.message, secrets);
  const advice = context.advise(error.hint);
  const hint = advice && redact(advice, secrets);
  const problems = error.problems?.map((problem) => ({
    ...problem,
    message: forCommandLine(redact(problem.message, secrets), context.command),
  }));
  return {
    error: { code: error.code, message, hint, problems: problems?.map(problemJson), id: error.recordId },
    problems: problems ?? [],
    exitCode: exitCodeOf(error),
  };
}

/** Prints a failure, as text or as the one JSON document, and returns its exit code. */
export function report(thrown: unknown, context: Context): number {
  const { out } = context;
  const { error, problems, exitCode } = describeFailure(thrown, context);
  if (context.options.json && !out.answered) {
    out.result({ error });
  } else {
    out.problems(problems);
    out.error(error.message);
    if (error.hint) out.note(error.hint);
  }
  return exitCode;
}
