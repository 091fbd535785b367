import { AuthError, InputError, NotFoundError, type RepoError, StateError, throwIfAborted } from "./errors.js";

/** So many records are worked on at a time, unless the user chooses another number. */
export const RECORDS_AT_ONCE = 4;

/**
 * Runs `work` on the items in order, so many at a time. After an error or an interruption no further item is begun,
 * and those under way end before it throws.
 */
export async function inParallel<T>(
  items: readonly T[],
  { atOnce = RECORDS_AT_ONCE, signal }: { atOnce?: number; signal?: AbortSignal },
  work: (item: T) => Promise<void>,
): Promise<void> {
  const queue = items.values();
  const errors: unknown[] = [];
  const worker = async () => {
    for (const item of queue) {
      if (errors.length > 0 || signal?.aborted) return;
      await work(item).catch((error) => errors.push(error));
    }
  };
  await Promise.all(Array.from({ length: Math.min(atOnce, items.length) }, worker));
  if (errors.length > 0) throw errors[0];
  throwIfAborted(signal);
}

/** True if an error concerns one input or its record. A failure of the line or the token would stop every other too. */
export function isAboutInput(error: unknown): error is RepoError {
  const lacksRight = error instanceof AuthError && !/token/.test(error.code);
  return error instanceof InputError || error instanceof NotFoundError || error instanceof StateError || lacksRight;
}
