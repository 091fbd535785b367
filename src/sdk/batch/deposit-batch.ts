import { whoAmI } from "../endpoints/me.js";
import { AbortedError, InputError, RepoError } from "../errors.js";
import { readRecord } from "../metadata/index.js";
import type { Session } from "../session.js";
import { withLock } from "../state/lock.js";
import { nameOf, RowApplier } from "./apply-rows.js";
import { type Batch, type CheckedRows, checkRows, isMistake } from "./check-rows.js";
import { inParallel } from "./each-row.js";
import { lineFor, RowMemory } from "./row-memory.js";
import { completeKeys, type Row, readRow, reportRepeats } from "./rows.js";
import { readTable } from "./table/read-table.js";
import type { Table } from "./table/types.js";
import { TableProblems } from "./table-problems.js";
import type { BatchOptions, BatchResult, BatchRow } from "./types.js";

const USUAL_ROWS_AT_ONCE = 4;
const MOST_ROWS_AT_ONCE = 32;

/** Deposits one record for each row. It checks all rows first, and throws before any write if the table has a mistake. */
export async function depositBatch(session: Session, options: BatchOptions): Promise<BatchResult> {
  const startedAt = Date.now();
  const atOnce = rowsAtOnce(options);
  const table = await readTable(options, session.profile);
  // A shared file that cannot be read is one error, not one for each row.
  await readRecord([options.meta ?? []].flat(), { set: options.set, profile: session.profile });
  options.onEvent?.({ type: "phase", phase: "checking", rows: table.rows.length });
  const problems = new TableProblems(table);
  const rows = await readRows(session, table, options, problems);
  if (rows.length === 0) problems.throwIfAny();

  // The rows that can be read go on to the server's checks, so that one run reports every mistake.
  const preferMistakes = (error: unknown): never => {
    if (error instanceof RepoError && !(error instanceof AbortedError)) problems.throwIfAny();
    throw error;
  };
  const { id: user } = await whoAmI(session, options).catch(preferMistakes);
  const work = async (signal: AbortSignal | undefined) => {
    const memory = await RowMemory.open(session, user, table, { signal });
    const batch = { session, user, memory, options: { ...options, signal }, atOnce, startedAt };
    const checked = await checkRows(batch, rows, problems).catch(preferMistakes);
    problems.throwIfAny();
    return carryOut(batch, rows, checked, problems);
  };
  const stateKey = options.dryRun ? undefined : await RowMemory.stateKeyOf(user, table);
  return stateKey ? withLock(session, ["batch", ...stateKey], work, options) : work(options.signal);
}

function rowsAtOnce({ rowsAtOnce = USUAL_ROWS_AT_ONCE }: BatchOptions): number {
  if (Number.isInteger(rowsAtOnce) && rowsAtOnce >= 1 && rowsAtOnce <= MOST_ROWS_AT_ONCE) return rowsAtOnce;
  throw new InputError("usage", `The number of rows at a time is a whole number from 1 to ${MOST_ROWS_AT_ONCE}.`);
}

async function readRows(
  session: Session,
  table: Table,
  options: BatchOptions,
  problems: TableProblems,
): Promise<Row[]> {
  const rows: Row[] = [];
  await inParallel(table.rows, { atOnce: USUAL_ROWS_AT_ONCE, signal: options.signal }, async (source) => {
    try {
      rows.push(await readRow(session, table, source, options));
    } catch (error) {
      const isAboutOptions = error instanceof RepoError && error.params?.situation === "prune_and_keep";
      if (!isMistake(error) || isAboutOptions) throw error;
      problems.addError(source, error, { field: "paths", ...source.pathsPlace });
    }
  });
  rows.sort((a, b) => a.source.number - b.source.number);
  completeKeys(rows);
  reportRepeats(rows, problems);
  return rows;
}

async function carryOut(
  batch: Batch,
  rows: readonly Row[],
  checked: CheckedRows,
  problems: TableProblems,
): Promise<BatchResult> {
  const { memory, options } = batch;
  const { runs, refused, finder } = checked;
  const results: BatchRow[] = [];
  const report = (result: BatchRow) => {
    results.push(result);
    options.onEvent?.({ type: "row", result });
  };
  const summary = () => ({
    rows: results.sort((a, b) => a.row - b.row),
    failed: results.filter((row) => "error" in row).length,
  });
  for (const [row, error] of refused) {
    error.recordId ??= finder.matches.get(row)?.record.id;
    report({ ...nameOf(row), error });
  }
  const planned = [...runs].map(([row, { plan }]) => {
    const { target: _target, body: _body, uploads: _uploads, ...shown } = plan;
    return { ...nameOf(row), ...shown };
  });
  await options.onPlan?.({ rows: planned, warnings: problems.list() });
  if (options.dryRun) {
    for (const [row, run] of runs) report({ ...nameOf(row), ...run.preview() });
    return summary();
  }

  await memory.results?.begin(
    rows.map((row) => {
      const record = runs.get(row)?.record ?? finder.matches.get(row)?.record;
      const earlier = refused.has(row) ? memory.results?.lines.get(row.key) : undefined;
      if (earlier) return earlier;
      return record && !refused.has(row) ? lineFor(row.key, record) : { key: row.key };
    }),
  );
  for (const result of results) memory.finish(result);
  try {
    const onRow = (result: BatchRow) => {
      memory.finish(result);
      report(result);
    };
    await new RowApplier(batch, checked, onRow).apply();
  } finally {
    await memory.results?.save();
  }
  return { ...summary(), resultsFile: memory.results?.file };
}
