import type { ErrorCode } from "./codes/registry.js";

/** One thing wrong with a record, placed in its file where that is known. The message includes the fix. */
export interface Problem {
  /** The server's dotted path, such as `metadata.creators.0.person_or_org.family_name`. */
  field: string;
  message: string;
  severity: "error" | "warning";
  /** A remark that needs no action, such as where a value came from. It is a warning that a strict check lets pass. */
  note?: boolean;
  file?: string;
  line?: number;
  column?: number;
  /** Names the rule, so that an interface can word it in its own language with `params`. */
  code?: string;
  params?: Record<string, string | number>;
}

export interface ErrorDetails {
  /** What to do next. */
  hint?: string;
  problems?: Problem[];
  /** The HTTP status, where a server's answer caused the error. */
  status?: number;
  /** The values in the message, for an interface that words it in its own language. */
  params?: Record<string, string | number>;
  cause?: unknown;
}

/** The base of every expected failure. `code` is stable across releases; `message` is not. */
export class RepoError extends Error {
  readonly code: ErrorCode;
  hint?: string;
  problems?: Problem[];
  readonly status?: number;
  readonly params?: Record<string, string | number>;
  /** The record that was being worked on, once it exists. */
  recordId?: string;

  constructor(code: ErrorCode, message: string, { cause, ...details }: ErrorDetails = {}) {
    super(message, cause === undefined ? undefined : { cause });
    this.name = new.target.name;
    this.code = code;
    this.hint = details.hint;
    this.problems = details.problems;
    this.status = details.status;
    this.params = details.params;
  }
}

/** Bad usage, metadata or files, whether found here or by the server. */
export class InputError extends RepoError {}

/** The token is missing (`no_token`), not accepted (`bad_token`) or lacks the right (`forbidden`). */
export class AuthError extends RepoError {}

/** No such record, file or other thing (`not_found`), or a record that was removed (`deleted`). */
export class NotFoundError extends RepoError {}

/** The record's state, or this server, does not allow it. */
export class StateError extends RepoError {}

/** The line or the server failed. Trying again may work. */
export class NetworkError extends RepoError {}

/** The server holds other bytes than were sent or expected. */
export class ChecksumError extends RepoError {}

/** The caller's signal was aborted. */
export class AbortedError extends RepoError {
  constructor() {
    super("interrupted", "Interrupted.", { hint: "Run the same command again to continue." });
  }
}

export function throwIfAborted(signal: AbortSignal | undefined): void {
  if (signal?.aborted) throw new AbortedError();
}

export function hasErrors(problems: readonly Problem[]): boolean {
  return problems.some((problem) => problem.severity === "error");
}

/** Turns "there is none" into `undefined`. A removed record stays an error, since its id will never work again. */
export async function ifFound<T>(request: Promise<T>): Promise<T | undefined> {
  try {
    return await request;
  } catch (error) {
    if (error instanceof NotFoundError && error.code === "not_found") return undefined;
    throw error;
  }
}

/** The `code` of a failed system call, such as `ENOENT`. */
export function systemCode(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}
