import type { DepositRun } from "../deposit/apply.js";
import { Lookups } from "../deposit/lookups.js";
import { prepareDeposit } from "../deposit/prepare.js";
import { locate } from "../endpoints/locate.js";
import { AuthError, InputError, NotFoundError, type RepoError, StateError } from "../errors.js";
import type { Session } from "../session.js";
import { type EachRow, inParallel } from "./each-row.js";
import { type Match, RecordFinder } from "./find-records.js";
import { groupBy } from "./group-by.js";
import type { RowMemory } from "./row-memory.js";
import type { Row } from "./rows.js";
import type { Cause, TableProblems } from "./table-problems.js";
import type { BatchOptions } from "./types.js";

/** What the steps of one batch share. */
export interface Batch {
  session: Session;
  user: string;
  memory: RowMemory;
  options: BatchOptions;
  atOnce: number;
  startedAt: number;
}

export interface CheckedRows {
  runs: Map<Row, DepositRun>;
  /** The rows that are right in themselves, but whose record is in doubt or cannot be changed as it stands. */
  refused: Map<Row, RepoError>;
  finder: RecordFinder;
}

/** Whether an error is one that the person can put right in the table. */
export function isMistake(error: unknown): error is RepoError {
  const lacksRight = error instanceof AuthError && !/token/.test(error.code);
  return error instanceof InputError || error instanceof NotFoundError || error instanceof StateError || lacksRight;
}

/** Finds every row's record and plans its deposit, with no write. Mistakes in the table go to `problems`. */
export async function checkRows(batch: Batch, rows: readonly Row[], problems: TableProblems): Promise<CheckedRows> {
  const { session, options, atOnce } = batch;
  const { signal } = options;
  const failed = new Set<Row>();
  const eachRow: EachRow = (some, work) =>
    inParallel(some, { atOnce, signal }, (row) =>
      work(row).catch((error) => {
        if (!isMistake(error)) throw error;
        failed.add(row);
        const isAboutItsRecord = error instanceof StateError && finder.matches.has(row);
        if (isAboutItsRecord) finder.doubts.set(row, error);
        else problems.addError(row.source, error, causeOf(error, row));
      }),
    );
  const finder: RecordFinder = new RecordFinder(session, { ...batch, eachRow }, { signal });
  await finder.find(rows);
  reportSharedRecords(finder.matches, problems);

  const runs = new Map<Row, DepositRun>();
  const lookups = new Lookups(session);
  const ready = rows.filter((row) => !failed.has(row) && !finder.doubts.has(row));
  await eachRow(ready, async (row) => {
    const run = await planRow(batch, row, finder.matches.get(row), lookups).finally(() =>
      options.onEvent?.({ type: "advanced" }),
    );
    problems.add(row.source, run.plan.warnings);
    runs.set(row, run);
  });
  const inOrder = <T>(map: Map<Row, T>) => new Map([...map].sort(([a], [b]) => a.source.number - b.source.number));
  return { runs: inOrder(runs), refused: inOrder(finder.doubts), finder };
}

async function planRow(
  { session, options }: Batch,
  row: Row,
  match: Match | undefined,
  lookups: Lookups,
): Promise<DepositRun> {
  const { signal, transfer } = options;
  const by = match?.isCertain ? "name" : "title";
  const planFor = (record: Match["record"] | undefined) =>
    prepareDeposit(session, row.intent, { found: record && { record, by }, lookups, transfer, signal });
  if (!match || match.isFresh) return planFor(match?.record);

  // A search hit is enough to see that there is nothing to do. Any write is planned from the record itself.
  const fromHit = await planFor(match.record).catch((error) => {
    if (!isMistake(error)) throw error;
  });
  if (fromHit?.plan.steps.length === 0) return fromHit;
  return planFor(await locate(session, match.record, ["draft", "published"], { signal }));
}

/** The server's checks name the value that they did not find or may not use, and that leads back to its cell. */
function causeOf({ code, message }: RepoError, { source, intent: { input } }: Row): Cause {
  if (/quota|files/.test(code)) return { field: "paths", ...source.pathsPlace };
  const { record, community, share = {} } = input;
  const values = [
    ...Object.keys(share.people ?? {}).map((name) => ({ field: `share.people.${name}`, value: name })),
    ...Object.keys(share.groups ?? {}).map((name) => ({ field: `share.groups.${name}`, value: name })),
    { field: "record", value: record },
    { field: "community", value: community },
  ];
  const named = values.find(({ value }) => value && message.includes(value))?.field;
  const field = named ?? (community && /communit/i.test(code + message) ? "community" : undefined);
  return field === undefined ? { field: "" } : { field, ...input.locate(field) };
}

function reportSharedRecords(matches: ReadonlyMap<Row, Match>, problems: TableProblems): void {
  for (const group of groupBy(matches, ([, { record }]) => record.parent.id).values()) {
    const [first, ...later] = group.map(([row]) => row.source).sort((a, b) => a.number - b.number);
    for (const row of later) {
      problems.addMessage(
        row,
        `Row ${first?.number} names the same record, or another version of it. Keep one of the two.`,
      );
    }
  }
}
