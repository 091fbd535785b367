import { throwIfAborted } from "../errors.js";
import type { Row } from "./rows.js";

/** Runs `work` for some rows at a time, and takes care of a row that fails. */
export type EachRow = (rows: readonly Row[], work: (row: Row) => Promise<void>) => Promise<void>;

/**
 * Runs `work` on the items in order, so many at a time. After an error or an interruption no further item is begun,
 * and those under way end before it throws.
 */
export async function inParallel<T>(
  items: readonly T[],
  { atOnce, signal }: { atOnce: number; signal?: AbortSignal },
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
  throwIfAborted(signal);
  if (errors.length > 0) throw errors[0];
}
