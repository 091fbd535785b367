import { setMaxListeners } from "node:events";
import { setTimeout } from "node:timers/promises";
import { AbortedError, NetworkError } from "../errors.js";

export const RETRY_DELAYS_MS: readonly number[] = [0, 1000, 3000, 5000];

const TRANSIENT_CODES = new Set([
  ...["unreachable", "connection_lost", "stalled", "server_error", "bad_answer"],
  ...["garbled", "link_expired", "upload_lost"],
]);

/** Whether the same request may succeed later. */
export function isTransient(error: unknown): error is NetworkError {
  return error instanceof NetworkError && TRANSIENT_CODES.has(error.code);
}

export async function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  try {
    await setTimeout(ms, undefined, { signal });
  } catch {
    throw new AbortedError();
  }
}

/** Aborted when either is. Any number of requests may listen to it. */
export function eitherSignal(first: AbortSignal, second: AbortSignal | undefined): AbortSignal {
  const signal = AbortSignal.any(second ? [first, second] : [first]);
  setMaxListeners(0, signal);
  return signal;
}
