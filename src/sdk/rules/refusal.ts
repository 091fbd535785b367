import { AuthError, InputError, type RepoError, StateError } from "../errors.js";

/** Why something is not allowed. The SDK throws it, a command prints it, and a screen greys its button with it. */
export interface Refusal {
  /** Stable. It becomes the error's `code`, and the terminal UI translates by it, with `params`. */
  code: string;
  reason: string;
  hint?: string;
  params?: Record<string, string | number>;
  /** What stands in the way. Default: the record's state. */
  kind?: "state" | "input" | "permission";
}

const ERRORS = { state: StateError, input: InputError, permission: AuthError };

/** A refusal as the error to throw. */
export function refused({ code, reason, hint, params, kind = "state" }: Refusal): RepoError {
  return new ERRORS[kind](code, reason, { hint, params });
}

/** Throws a rule's refusal, if it returned one. */
export function enforce(refusal: Refusal | undefined): void {
  if (refusal) throw refused(refusal);
}
