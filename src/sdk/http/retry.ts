import { setMaxListeners } from "node:events";
import { setTimeout } from "node:timers/promises";
import { AbortedError, NetworkError } from "../errors.js";

export const RETRY_DELAYS_MS: readonly number[] = [0, 1000, 3000, 5000];

const TRANSIENT_CODES = new Set([
  "unreachable",
  "connection_lost",
  "stalled",
  "server_error",
  "bad_answer",
  "garbled",
  "link_expired",
  "upload_lost",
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

/** Lets any number of parallel requests listen to one signal, which Node would otherwise warn of as a leak. */
export function listenFreely<Signal extends AbortSignal | undefined>(signal: Signal): Signal {
  if (signal) setMaxListeners(0, signal);
  return signal;
}

/** A signal that is aborted when either of the two is. */
export function eitherSignal(first: AbortSignal, second: AbortSignal | undefined): AbortSignal {
  return listenFreely(AbortSignal.any(second ? [first, second] : [first]));
}
