import { realpath } from "node:fs/promises";
import path from "node:path";
import { inspect, namedBody } from "../deposit/inspect/intent.js";
import type { Input } from "../deposit/resolve/types.js";
import { locate } from "../endpoints/locate.js";
import { groupBy } from "../group-by.js";
import { inParallel, isAboutInput } from "../in-parallel.js";
import { identityOf } from "../metadata/identity.js";
import { readRecord } from "../metadata/read.js";
import type { CallOptions, Session } from "../session.js";
import { keepingDetails } from "./keep-details.js";
import { resultsPatterns, withoutSecrets } from "./results-file.js";
import { inFolder } from "./table/table-row.js";
import type { Table, TableRow } from "./table/types.js";
import type { TableProblems } from "./table-problems.js";
import type { BatchOptions } from "./types.js";

/** A row whose metadata and files have been read. */
export interface Row extends Input {
  source: TableRow;
  /** Tells the row from all others, in this run and the next. */
  key: string;
  /** Its paths as one text. It is missing if there are none, or if another row has the same. */
  paths?: string;
  /** Its title and creators, in a form that the server's rewriting does not change. */
  identity: string;
}

/** Reads one row as `deposit` reads its arguments. It sends no request. */
export async function readRow(session: Session, table: Table, source: TableRow, options: BatchOptions): Promise<Row> {
  const { table: _table, rows: _rows, onPlan: _onPlan, onEvent: _onEvent, ...shared } = options;
  const paths = (await isMetadataOnlyFolder(session, source))
    ? []
    : source.paths.map((each) => inFolder(table.folder, each));
  const intent = await inspect(session, {
    ...shared,
    paths,
    meta: [...[options.meta ?? []].flat(), source.source],
    exclude: [...(options.exclude ?? []), ...resultsPatterns(table, paths)],
    // A row with no paths has nothing to say about its record's files.
    prune: options.prune && paths.length > 0,
  });
  // The file that all rows share tells nothing about one row's record. What has been seen belongs to the row's own source.
  const hasOwnFile = typeof source.source === "string";
  intent.places.meta = hasOwnFile ? [intent.origin] : [];
  if (!hasOwnFile && table.name !== undefined) intent.origin = path.join(await realpath(table.folder), table.name);
  intent.pulled = source.pulled;
  if (!source.pulled) intent.completeInput = keepingDetails(options);
  const names = source.paths.map(withoutSecrets).sort().join("; ").normalize();
  const memory = { key: source.key ?? names, paths: names || undefined, hasKey: source.key !== undefined };
  return { ...memory, source, intent, identity: identityOf(namedBody(intent)), wantsOwnRecord: source.isNew };
}

/** A row that was pulled changes the very version that it came from, unless it has been given files. */
export async function withPulledRecords(
  session: Session,
  rows: readonly Row[],
  problems: TableProblems,
  options: CallOptions & { atOnce: number },
) {
  const updates = new Map<Row, Row | undefined>();
  await inParallel(rows, options, async (row) => {
    const { intent, source } = row;
    if (!source.pulled || intent.record === undefined || source.paths.length > 0) return;
    try {
      const record = await locate(session, intent.record, ["draft", "published"], options);
      // Only a correction is published. A draft that is in the table may be far from ready.
      const consent = record.is_published ? {} : { publish: false, submit: false };
      const message = `${record.id} was never published, so it stays a draft.`;
      if (!record.is_published && (intent.publish || intent.submit)) session.notify({ code: "note", message });
      // The row names the access even if nobody has edited it.
      const thisVersion = intent.thisVersion || record.access.files !== "public";
      updates.set(row, {
        ...row,
        intent: { ...intent, ...consent, thisVersion, inPlace: true },
        found: { record, by: "name" },
      });
    } catch (error) {
      if (!isAboutInput(error)) throw error;
      problems.addError(source, error, { field: "record", ...intent.input.locate("record") });
      updates.set(row, undefined);
    }
  });
  return rows.flatMap((row) => (updates.has(row) ? (updates.get(row) ?? []) : row));
}

/** Such a folder holds its record file, but nothing to upload. */
async function isMetadataOnlyFolder({ profile }: Session, { source }: TableRow): Promise<boolean> {
  return typeof source === "string" && (await readRecord([source], { profile })).patch.files?.enabled === false;
}

/**
 * A row with no `key` is known by its paths, which stay the same when the table is sorted or a title is corrected.
 * Where it has none, or shares them with another row, its record or its title has to do.
 */
export function completeKeys(rows: readonly Row[]): void {
  for (const group of groupBy(rows, (row) => row.intent.places.data.join("\0")).values()) {
    for (const row of group.length > 1 ? group : []) [row.paths, row.intent.places.data] = [undefined, []];
  }
  const recordOrTitle = ({ intent }: Row) =>
    intent.record ? withoutSecrets(intent.record) : namedBody(intent).metadata.title;
  const fallbacks = [recordOrTitle, (row: Row) => row.identity];
  for (const fallback of fallbacks) {
    for (const [key, group] of groupBy(rows, (row) => row.key)) {
      if (key !== "" && group.length === 1) continue;
      for (const row of group) row.key = row.source.key ?? oneLine(fallback(row) ?? "");
    }
  }
}

const oneLine = (text: string) => text.replace(/\s+/g, " ").trim();

/** Reports the rows that would end up as one record, or as the same record twice. */
export function reportRepeats(rows: readonly Row[], problems: TableProblems): void {
  const reportLater = (groups: Map<string, Row[]>, message: (first: number) => string) => {
    for (const [first, ...later] of groups.values()) {
      if (first) for (const row of later) problems.addMessage(row.source, message(first.source.number));
    }
  };
  const named = rows.filter(({ source }) => source.key !== undefined);
  reportLater(
    groupBy(named, ({ key }) => key),
    (first) => `Row ${first} has the same key, and says something else. Give each record its own key.`,
  );

  const guessed = rows.filter(({ intent }) => intent.record === undefined);
  for (const group of groupBy(guessed, ({ identity }) => identity).values()) {
    const [first, ...later] = group;
    const isUnnamed = ({ source }: Row) => source.key === undefined;
    for (const row of later.filter((each) => first && (isUnnamed(first) || isUnnamed(each)))) {
      const advice = "Delete one of the two, or give each a `key` if they really are two records.";
      problems.addMessage(row.source, `Row ${first?.source.number} has the same title and creators. ${advice}`);
    }
  }
  if (problems.hasErrors) return;
  reportLater(
    groupBy(rows, ({ key }) => key),
    (first) => `This row cannot be told from row ${first}. Delete one of the two, or give each a \`key\`.`,
  );
}
