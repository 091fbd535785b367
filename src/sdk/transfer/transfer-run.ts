import { AbortedError, AuthError, type NetworkError, RepoError, throwIfAborted } from "../errors.js";
import { eitherSignal } from "../http/retry.js";
import type { Session } from "../session.js";
import { listSome } from "../text.js";
import { type Budget, budgetOf, type Carrier, MAX_CONNECTIONS } from "./connections/budget.js";
import type { Demand, Lease } from "./connections/pool.js";
import { assertCounts } from "./size.js";
import type { TransferEvent, TransferOptions } from "./types.js";

/** Failures that every other file would meet too. */
const SHARED_FAILURES = new Set([
  ...["unreachable", "tls", "rate_limited", "bad_token", "no_token"],
  ...["draft_gone", "files_locked", "state_unusable", "disk_full"],
]);

/** A request on trial sends this much: enough to reach the server, and little enough to leave no backlog. */
const TRIAL_BYTES = 16 * 1024;
/** Under a rate limit, bytes leave this often, so that the server never sees a long silence. */
const SLICES_A_SECOND = 20;

/** A request that needs a connection. */
export interface ConnectionDemand extends Demand {
  carrier: Carrier;
  /** It carries a whole file, so the option `concurrency` decides how many of its kind run at once. */
  wholeFile?: boolean;
}

/** What a request works with while it has a connection. */
export interface Connection {
  signal: AbortSignal;
  /** Passes the body's chunks on at the allowed pace, and reports the length of each once it has been taken. */
  paced(chunks: AsyncIterable<Uint8Array>, taken: (bytes: number) => void): AsyncIterable<Uint8Array>;
}

interface Failure {
  key: string;
  error: RepoError;
}

/** What the files of one upload or download share: a signal, the client's connections, and their retries. */
export class TransferRun {
  readonly signal: AbortSignal;
  /** The most files to work on at once. Unless the caller fixed it, the connections are the real limit. */
  readonly concurrency: number;
  readonly budget: Budget;
  readonly #stop = new AbortController();
  #advances = 0;

  constructor(
    readonly session: Session,
    readonly options: TransferOptions,
  ) {
    const { concurrency, connections, limitRate, signal } = options;
    assertCounts({ concurrency, connections, limitRate });
    this.concurrency = concurrency ?? Math.max(connections ?? 0, MAX_CONNECTIONS);
    this.budget = budgetOf(session);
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

  /** Runs `request` once the client has a connection for it. It must not ask for a second one meanwhile. */
  withConnection<T>(
    demand: ConnectionDemand,
    request: (connection: Connection) => Promise<T>,
    signal = this.signal,
  ): Promise<T> {
    const { concurrency, connections, limitRate } = this.options;
    const withLease = (lease: Lease) =>
      request({ signal: lease.signal, paced: (chunks, taken) => this.#pacedOn(lease, chunks, taken) });
    if (demand.wholeFile && concurrency) return withLease({ signal, moved() {} });
    const pool = connections ? this.budget.fixedPool(connections) : this.budget.poolFor(demand, limitRate);
    return pool.run(demand, withLease, signal);
  }

  /** Passes chunks on at the rate limit, for a body that has no connection from `withConnection`. */
  paced(chunks: AsyncIterable<Uint8Array>, taken: (bytes: number) => void, signal = this.signal) {
    return this.#pacedOn({ signal, moved() {} }, chunks, taken);
  }

  async *#pacedOn(lease: Lease, chunks: AsyncIterable<Uint8Array>, taken: (bytes: number) => void) {
    const { limitRate } = this.options;
    const sliceSize = limitRate ? Math.ceil(limitRate / SLICES_A_SECOND) : Number.POSITIVE_INFINITY;
    let { trial } = lease;
    for await (const chunk of chunks) {
      for (let at = 0; at < chunk.length; ) {
        const slice = chunk.subarray(at, at + (trial ? Math.min(TRIAL_BYTES, sliceSize) : sliceSize));
        at += slice.length;
        if (limitRate) await this.budget.waitForRate(limitRate, slice.length, lease.signal);
        yield slice;
        lease.moved(slice.length);
        taken(slice.length);
        if (!trial) continue;
        await trial;
        trial = undefined;
        throwIfAborted(lease.signal);
      }
    }
  }

  /** Starts `work` on every file, and throws only once all have ended: one bad file does not stop the others. */
  async each<F extends { key: string; size: number }, T>(files: readonly F[], work: (file: F) => Promise<T>) {
    const failures: Failure[] = [];
    let stoppedBy: unknown;
    const noteFailure = ({ key, size }: F, error: unknown) => {
      if (this.signal.aborted) return;
      if (stopsEveryFile(error)) {
        stoppedBy = error;
        this.#stop.abort();
      }
      if (!(error instanceof RepoError)) return;
      failures.push({ key, error });
      this.emit({ type: "failed", key, size, error });
    };
    const outcomes = await Promise.all(
      files.map(async (file): Promise<T[]> => {
        try {
          return [await work(file)];
        } catch (error) {
          noteFailure(file, error);
          return [];
        }
      }),
    );
    if (stoppedBy) throw stoppedBy;
    const results = outcomes.flat(1) as T[];
    if (results.length === files.length) return results;
    throwIfAborted(this.signal);
    throw combine(failures, files.length);
  }
}

function stopsEveryFile(error: unknown): boolean {
  return !(error instanceof RepoError) || error instanceof AbortedError || SHARED_FAILURES.has(error.code);
}

/** Makes one error of several. It has the kind and the advice of the first, and lists each as a problem. */
function combine(failures: Failure[], total: number): unknown {
  const first = (failures.find(({ error }) => error instanceof AuthError) ?? failures[0])?.error;
  if (!first || failures.length === 1) return first;
  const Kind = first.constructor as typeof RepoError;
  const keys = listSome(failures.map(({ key }) => key));
  return new Kind(first.code, `${failures.length} of ${total} files failed: ${keys}.`, {
    hint: first.hint,
    status: first.status,
    params: first.params,
    problems: failures.map(({ key, error }) => ({ field: `files.${key}`, message: error.message, severity: "error" })),
  });
}
