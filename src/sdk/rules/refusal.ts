import type { ErrorCode } from "../codes/registry.js";
import { AuthError, InputError, RepoError, StateError } from "../errors.js";

/** Why something is not allowed. The SDK throws it, a command prints it, and a screen greys its button with it. */
export interface Refusal {
  /** Stable. It becomes the error's `code`, and the terminal UI translates by it, with `params`. */
  code: ErrorCode;
  reason: string;
  hint?: string;
  params?: Record<string, string | number>;
  /** What stands in the way. Default: the record's state. */
  kind?: "state" | "input" | "permission";
}

const ERRORS = { state: StateError, input: InputError, permission: AuthError };

const thrownRefusals = new WeakSet<RepoError>();

/** A refusal as the error to throw. */
export function refused({ code, reason, hint, params, kind = "state" }: Refusal): RepoError {
  const error = new ERRORS[kind](code, reason, { hint, params });
  thrownRefusals.add(error);
  return error;
}

/** Whether an error was made from a rule's refusal, so that its `code` and `params` are those of that refusal. */
export function isRefusalError(error: unknown): error is RepoError {
  return error instanceof RepoError && thrownRefusals.has(error);
}

/** Throws a rule's refusal, if it returned one. */
export function enforce(refusal: Refusal | undefined): void {
  if (refusal) throw refused(refusal);
}
