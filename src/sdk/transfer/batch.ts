import { AbortedError, AuthError, type NetworkError, RepoError, throwIfAborted } from "../errors.js";
import { eitherSignal, sleep } from "../http/retry.js";
import type { Session } from "../session.js";
import { listSome } from "../text.js";
import { assertCounts } from "./size.js";
import type { TransferEvent, TransferOptions } from "./types.js";

const DEFAULT_CONCURRENCY = 3;

/** Failures that every other file would meet too. */
const SHARED_FAILURES = new Set([
  ...["unreachable", "tls", "rate_limited", "bad_token", "no_token"],
  ...["draft_gone", "files_locked", "state_unusable", "disk_full"],
]);

/** What the files of one upload or download share: a signal, a rate limit, and the count of what has moved on. */
export class Batch {
  readonly signal: AbortSignal;
  readonly concurrency: number;
  readonly #stop = new AbortController();
  #advances = 0;
  /** When the rate limit allows the next byte. */
  #dueAt = 0;

  constructor(
    readonly session: Session,
    readonly options: TransferOptions,
  ) {
    const { concurrency = DEFAULT_CONCURRENCY, connections, limitRate, signal } = options;
    assertCounts({ concurrency, connections, limitRate });
    this.concurrency = concurrency;
    this.signal = eitherSignal(this.#stop.signal, signal);
  }

  emit(event: TransferEvent): void {
    this.options.onProgress?.(event);
  }

  /** Notes progress that will not be lost, which gives every failing request its retries back. */
  advance(): void {
    this.#advances++;
  }

  retry<T>(attempt: (lastFailure?: NetworkError) => Promise<T>, signal = this.signal): Promise<T> {
    return this.session.http.retry(attempt, signal, () => this.#advances);
  }

  /** Passes chunks on at the rate limit, and reports the length of each once it has been taken. */
  async *paced(chunks: AsyncIterable<Uint8Array>, taken: (bytes: number) => void, signal = this.signal) {
    const { limitRate } = this.options;
    // Small enough that the server never sees a long silence.
    const step = limitRate ? Math.ceil(limitRate / 20) : Number.POSITIVE_INFINITY;
    for await (const chunk of chunks) {
      for (let at = 0; at < chunk.length; at += step) {
        const slice = chunk.subarray(at, at + step);
        if (limitRate) {
          // A little credit makes up for timers that fire late.
          this.#dueAt = Math.max(this.#dueAt, performance.now() - 50) + (slice.length / limitRate) * 1000;
          if (this.#dueAt > performance.now()) await sleep(this.#dueAt - performance.now(), signal);
        }
        yield slice;
        taken(slice.length);
      }
    }
  }

  /** Starts `work` on every file, and throws only once all have ended: one bad file does not stop the others. */
  async each<F extends { key: string; size: number }, T>(files: readonly F[], work: (file: F) => Promise<T>) {
    const failures: { key: string; error: RepoError }[] = [];
    let stoppedBy: unknown;
    const results = await Promise.all(
      files.map((file) =>
        work(file).then(
          (result) => [result],
          (error): T[] => {
            if (this.signal.aborted) return [];
            if (!(error instanceof RepoError) || error instanceof AbortedError || SHARED_FAILURES.has(error.code)) {
              stoppedBy = error;
              this.#stop.abort();
            }
            if (error instanceof RepoError) {
              failures.push({ key: file.key, error });
              this.emit({ type: "failed", key: file.key, size: file.size, error });
            }
            return [];
          },
        ),
      ),
    );
    if (stoppedBy) throw stoppedBy;
    const done = results.flat(1) as T[];
    if (done.length === files.length) return done;
    throwIfAborted(this.signal);
    throw together(failures, files.length);
  }
}

/** One error for all that failed: of the kind of the first, with each as a problem. */
function together(failures: { key: string; error: RepoError }[], total: number): unknown {
  const first = (failures.find(({ error }) => error instanceof AuthError) ?? failures[0])?.error;
  if (!first || failures.length === 1) return first;
  const Kind = first.constructor as typeof RepoError;
  return new Kind(first.code, `${failures.length} of ${total} files failed: ${listSome(failures.map((f) => f.key))}.`, {
    hint: first.hint,
    status: first.status,
    problems: failures.map(({ key, error }) => ({ field: `files.${key}`, message: error.message, severity: "error" })),
  });
}
