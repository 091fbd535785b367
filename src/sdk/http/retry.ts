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

const outageSigns = new WeakSet<NetworkError>();

/** Marks a failure as part of an outage, although the repository may be answering other calls. */
export function asOutage<Failure>(error: Failure): Failure {
  if (error instanceof NetworkError) outageSigns.add(error);
  return error;
}

export function isMarkedAsOutage(error: NetworkError): boolean {
  return outageSigns.has(error);
}

/** Whether a request ended without the server's answer, so that the server may still come to handle it. */
export function gotNoAnswer(error: unknown): boolean {
  if (!(error instanceof NetworkError)) return false;
  return ["connection_lost", "stalled", "garbled"].includes(error.code) || [408, 502, 504].includes(error.status ?? 0);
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

/** Node holds the sources of a combined signal only weakly, and a timeout that is garbage-collected never fires. */
const sourcesInUse = new WeakMap<AbortSignal, AbortSignal[]>();

/** A signal that is aborted when either of the two is. */
export function eitherSignal(first: AbortSignal, second: AbortSignal | undefined): AbortSignal {
  const sources = second ? [first, second] : [first];
  const signal = listenFreely(AbortSignal.any(sources));
  sourcesInUse.set(signal, sources);
  return signal;
}
