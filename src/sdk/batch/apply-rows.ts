import { type DepositRun, isReleasing } from "../deposit/apply.js";
import { DuplicateFound, settleDuplicates } from "../deposit/duplicates.js";
import { identityOf, indexLagOf } from "../endpoints/own-records.js";
import { AbortedError, AuthError, InputError, NetworkError, RepoError, systemCode } from "../errors.js";
import { toBody } from "../metadata/index.js";
import type { RepoRecord } from "../wire/record.js";
import type { Batch, CheckedRows } from "./check-rows.js";
import { inParallel } from "./each-row.js";
import { groupBy } from "./group-by.js";
import type { Row } from "./rows.js";
import { searchForRows } from "./search-rows.js";
import type { BatchPhase, BatchRow } from "./types.js";

/** After so many rows in a row have failed for want of a line or a token, the rest are not tried. */
const MOST_FAILURES_IN_A_ROW = 8;
/** How long rows that are about to be published wait for a search index that has fallen behind. */
const LONGEST_INDEX_WAIT_MS = 60_000;

export const nameOf = ({ source, key }: Row) => ({ row: source.number, key });
const goesOut = (run: DepositRun) => run.plan.steps.some(isReleasing);
const isFirstDraft = (record: RepoRecord | undefined): record is RepoRecord =>
  record !== undefined && !record.is_published && (record.versions.index ?? 1) === 1;

/** Carries out the rows' plans: first all drafts, then a look for duplicates, and only then what cannot be undone. */
export class RowApplier {
  /** The rows that have neither finished nor failed. */
  readonly #going: Map<Row, DepositRun>;
  /** The ids of all rows' records, and which rows made theirs in this run. */
  readonly #ids = new Set<string>();
  readonly #madeHere = new Set<Row>();
  #lastMadeAt = 0;
  #failuresInARow: RepoError[] = [];

  constructor(
    private readonly batch: Batch,
    private readonly checked: CheckedRows,
    private readonly onRow: (result: BatchRow) => void,
  ) {
    this.#going = new Map(checked.runs);
    for (const { record } of checked.finder.matches.values()) this.#ids.add(record.id);
  }

  async apply(): Promise<void> {
    await this.#phase("drafting", (row, run) => this.#completeDraft(row, run));
    const rivalsOf = await this.#searchForDuplicates();
    if (![...this.#going.values()].some(goesOut)) {
      return this.#eachRow((row, run) => this.#finish(row, run, rivalsOf));
    }
    await this.#phase("releasing", (row, run) => this.#finish(row, run, rivalsOf));
  }

  async #phase(phase: BatchPhase, work: (row: Row, run: DepositRun) => Promise<void>): Promise<void> {
    const { onEvent } = this.batch.options;
    // Rows whose drafts are complete get their turn, even if the last rows before them all failed.
    this.#failuresInARow = [];
    onEvent?.({ type: "phase", phase, rows: this.#going.size });
    await this.#eachRow((row, run) => work(row, run).finally(() => onEvent?.({ type: "advanced" })));
  }

  #eachRow(work: (row: Row, run: DepositRun) => Promise<void>): Promise<void> {
    const { atOnce, options } = this.batch;
    return inParallel([...this.#going], { atOnce, signal: options.signal }, async ([row, run]) => {
      const hasWork = run.plan.steps.length > 0;
      try {
        if (hasWork) this.#assertWorthTrying();
        await work(row, run);
        if (hasWork) this.#failuresInARow = [];
      } catch (error) {
        await this.#fail(row, run, error);
      }
    });
  }

  #assertWorthTrying(): void {
    const last = this.#failuresInARow[MOST_FAILURES_IN_A_ROW - 1];
    if (!last) return;
    const Kind = last instanceof AuthError ? AuthError : NetworkError;
    const message = `This row was put off, because ${MOST_FAILURES_IN_A_ROW} rows before it failed: ${last.message}`;
    throw new Kind("row_put_off", message);
  }

  async #completeDraft(row: Row, run: DepositRun): Promise<void> {
    const { memory, options } = this.batch;
    const { signal, concurrency, connections, transfer, limitRate } = options;
    const isNew = run.record === undefined && run.plan.steps.some(({ type }) => type === "create");
    await run.complete({
      ...{ signal, concurrency, connections, transfer, limitRate },
      isTaken: (id) => this.#ids.has(id),
      onProgress: (event) => options.onEvent?.({ type: "transfer", ...nameOf(row), transfer: event }),
      onRecord: (record) => {
        this.#ids.add(record.id);
        if (isNew) {
          this.#madeHere.add(row);
          this.#lastMadeAt = Date.now();
        }
        return memory.remember(row.key, record);
      },
    });
  }

  /**
   * Another machine may be depositing the same table. This searches once for all new drafts, and returns what gives a
   * row the other records with its title and creators.
   */
  async #searchForDuplicates(): Promise<(row: Row, draft: RepoRecord) => RepoRecord[]> {
    const { finder } = this.checked;
    const known = finder.strangers;
    const found = finder.withoutKnown(await this.#searchUntilAllAreShown());
    const knownIds = new Set(known.map(({ parent }) => parent.id));
    const others = [...known, ...found].filter(({ id }) => !this.#ids.has(id));
    const byIdentity = groupBy(others, (record) => identityOf(toBody(record)));
    return (row, draft) => {
      const rivals = byIdentity.get(identityOf(toBody(draft))) ?? [];
      return row.source.isNew ? rivals.filter(({ parent }) => !knownIds.has(parent.id)) : rivals;
    };
  }

  /** A search is trusted for a row once it shows the row's own draft, which proves both the query and the index. */
  async #searchUntilAllAreShown(): Promise<RepoRecord[]> {
    const { session, options } = this.batch;
    const hits = new Map<string, RepoRecord>();
    let waiting = [...this.#going].filter(([row]) => this.#madeHere.has(row));
    const giveUpAt = Date.now() + LONGEST_INDEX_WAIT_MS;
    try {
      for (let look = 1; waiting.length > 0; look++) {
        const bodies = waiting.flatMap(([, { record }]) => (record ? toBody(record) : []));
        const writtenAt = look === 1 ? this.#lastMadeAt : Date.now() + Math.max(0, 400 - indexLagOf(session));
        for (const hit of await searchForRows(session, { bodies, writtenAt, listAll: look > 2 }, options))
          hits.set(hit.id, hit);
        waiting = waiting.filter(([, run]) => goesOut(run) && !hits.has(run.record?.id ?? ""));
        if (waiting.length > 0 && Date.now() > giveUpAt) throw indexBehind();
      }
    } catch (error) {
      // A draft that stays a draft is looked at again by the run that publishes it.
      if (!(error instanceof RepoError) || error instanceof AbortedError) throw error;
      for (const [row, run] of waiting.filter(([, run]) => goesOut(run))) await this.#fail(row, run, copyOf(error));
    }
    return [...hits.values()];
  }

  async #finish(row: Row, run: DepositRun, rivalsOf: (row: Row, draft: RepoRecord) => RepoRecord[]): Promise<void> {
    const { session, options } = this.batch;
    const { signal } = options;
    if (isFirstDraft(run.record) && row.intent.record === undefined) {
      const madeHere = this.#madeHere.has(row);
      await settleDuplicates(session, run.record, rivalsOf(row, run.record), { madeHere, signal });
    }
    await run.release({ signal });
    this.#going.delete(row);
    this.onRow({ ...nameOf(row), ...run.result() });
  }

  async #fail(row: Row, run: DepositRun, thrown: unknown): Promise<void> {
    const isFileError = thrown instanceof Error && systemCode(thrown) && "path" in thrown;
    const error = isFileError ? new InputError("file_error", thrown.message, { cause: thrown }) : thrown;
    if (!(error instanceof RepoError) || error instanceof AbortedError) throw error;
    const mayHitAll = error instanceof NetworkError || (error instanceof AuthError && /token/.test(error.code));
    if (mayHitAll) this.#failuresInARow.push(error);
    if (error instanceof DuplicateFound && this.#madeHere.has(row)) await this.batch.memory.forget(row.key);
    error.recordId ??= run.record?.id;
    this.#going.delete(row);
    this.onRow({ ...nameOf(row), error });
  }
}

/** Each row gets an error of its own, since an error carries its row's record id. */
function copyOf({ code, message, hint, params }: RepoError): RepoError {
  return new NetworkError(code, message, { hint, params });
}

function indexBehind(): NetworkError {
  const message = "The server's search does not show this row's draft yet, so a duplicate cannot be ruled out.";
  return new NetworkError("row_not_indexed", message, { hint: "It was not published. Run the batch again later." });
}
