// A table is a list of inputs for the engine. What is particular to it is here: rows, their mistakes and their results.

import { apply } from "../deposit/apply/apply.js";
import type { Hooks } from "../deposit/apply/job.js";
import { assertPruneOrKeep } from "../deposit/inspect/intent.js";
import { shownPart } from "../deposit/plan/plan.js";
import { type Prepared, prepare } from "../deposit/plan/prepare.js";
import { previewOf } from "../deposit/result.js";
import { whoAmI } from "../endpoints/me.js";
import { AbortedError, InputError, RepoError } from "../errors.js";
import { inParallel, isAboutInput, RECORDS_AT_ONCE } from "../in-parallel.js";
import { readRecord } from "../metadata/read.js";
import type { Session, WritingSession } from "../session.js";
import { withLock } from "../state/lock.js";
import { forRow, reportMistakes } from "./row-errors.js";
import { RowMemory } from "./row-memory.js";
import { completeKeys, type Row, readRow, reportRepeats, withPulledRecords } from "./rows.js";
import { readTable } from "./table/read-table.js";
import type { Table } from "./table/types.js";
import { TableProblems } from "./table-problems.js";
import type { BatchOptions, BatchResult, BatchRow } from "./types.js";

const MAX_ROWS_AT_ONCE = 32;

const nameOf = ({ source, key }: Row) => ({ row: source.number, key });

/** Deposits one record for each row. It checks all rows first, and throws before any write if the table has a mistake. */
export async function depositBatch(session: WritingSession, options: BatchOptions): Promise<BatchResult> {
  // A run that was killed a moment ago may have made drafts that the index does not show yet.
  const writtenAt = Date.now();
  const { rowsAtOnce: atOnce = RECORDS_AT_ONCE, onEvent } = options;
  if (!Number.isInteger(atOnce) || atOnce < 1 || atOnce > MAX_ROWS_AT_ONCE) {
    throw new InputError("usage", `The number of rows at a time is a whole number from 1 to ${MAX_ROWS_AT_ONCE}.`);
  }
  const { profile } = session;
  // A shared file that cannot be read is one error, not one for each row.
  const { columns } = await readRecord([options.meta ?? []].flat(), { set: options.set, profile });
  const table = await readTable(options, { profile, columns: { ...columns, ...options.columns } });
  onEvent?.({ type: "phase", phase: "checking", rows: table.rows.length });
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
    const onAdvanced = () => onEvent?.({ type: "advanced" });
    const shared = { ...options, signal, user, atOnce, writtenAt, onAdvanced, leftBehind: memory.idsBesides(rows) };
    const found = await withPulledRecords(session, await memory.withLeads(rows), problems, shared).catch(
      preferMistakes,
    );
    const prepared = await prepare(session, found, shared).catch(preferMistakes);
    const inDoubt = reportMistakes(prepared, problems);
    problems.throwIfAny();

    const results: BatchRow[] = [];
    const report = (result: BatchRow) => {
      results.push(result);
      onEvent?.({ type: "row", result });
    };
    for (const { error, ...row } of inDoubt) if (error) report({ ...nameOf(row), error: forRow(error) });
    const plans = prepared.planned.map((row) => ({ ...nameOf(row), ...shownPart(row.plan) }));
    await options.onPlan?.({ rows: plans, warnings: problems.list() });
    if (options.dryRun) for (const row of prepared.planned) report({ ...nameOf(row), ...previewOf(row.plan) });
    else {
      await memory.begin(prepared, results);
      await applyRows(session, prepared, memory, shared, report).finally(() => memory.results?.save());
    }
    const resultsFile = options.dryRun ? undefined : memory.results?.file;
    const failed = results.filter((row) => "error" in row).length;
    return { rows: results.sort((a, b) => a.row - b.row), failed, ...(resultsFile && { resultsFile }) };
  };
  const stateKey = options.dryRun ? undefined : await RowMemory.stateKeyOf(user, table);
  return stateKey ? withLock(session, ["batch", ...stateKey], work, options) : work(options.signal);
}

async function readRows(
  session: Session,
  table: Table,
  options: BatchOptions,
  problems: TableProblems,
): Promise<Row[]> {
  assertPruneOrKeep(options);
  const rows: Row[] = [];
  await inParallel(table.rows, options, async (source) => {
    try {
      rows.push(await readRow(session, table, source, options));
    } catch (error) {
      if (!isAboutInput(error)) throw error;
      problems.addError(source, error, { field: "paths", ...source.pathsPlace });
    }
  });
  rows.sort((a, b) => a.source.number - b.source.number);
  completeKeys(rows);
  reportRepeats(rows, problems);
  return rows;
}

/** The user has agreed to these plans and no others, so a row that would need a new plan fails. */
function applyRows(
  session: WritingSession,
  prepared: Prepared<Row>,
  memory: RowMemory,
  options: BatchOptions,
  report: (result: BatchRow) => void,
) {
  const { onEvent } = options;
  const hooksFor = (row: Row): Hooks => ({
    onProgress: (transfer) => onEvent?.({ type: "transfer", ...nameOf(row), transfer }),
    onRecord: (record) => memory.remember(session, row, record),
    onWithdrawn: () => memory.forget(session, row),
    onEnd({ run, stop: { error } = {} }) {
      const result = { ...nameOf(row), ...(error ? { error: forRow(error) } : run.result()) };
      memory.finish(result);
      report(result);
    },
  });
  return apply(session, prepared, {
    ...options,
    hooksFor,
    onPhase: (phase, rows) => onEvent?.({ type: "phase", phase, rows }),
  });
}
