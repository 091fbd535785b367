import type { FailureCode } from "./failures.js";
import * as failures from "./failures.js";
import { REFUSALS, type RefusalCode } from "./refusals.js";

function refusalsOfKind(wanted: string): Partial<Record<RefusalCode, string>> {
  const refusals = Object.entries(REFUSALS).filter(([, { kind }]) => kind === wanted);
  return Object.fromEntries(refusals.map(([code, { reason }]) => [code, reason]));
}

/** The registry of error codes: for each class of error, its codes and what they mean. */
export const ERROR_CODES = {
  InputError: { ...refusalsOfKind("input"), ...failures.INPUT_CODES },
  AuthError: { ...refusalsOfKind("permission"), ...failures.AUTH_CODES },
  NotFoundError: failures.NOT_FOUND_CODES,
  StateError: { ...refusalsOfKind("state"), ...failures.STATE_CODES },
  NetworkError: failures.NETWORK_CODES,
  ChecksumError: failures.CHECKSUM_CODES,
  AbortedError: failures.ABORTED_CODES,
  RepoError: failures.UNEXPECTED_CODES,
};

/** Every code that an error can have. A later release may add more. */
export type ErrorCode = RefusalCode | FailureCode;
