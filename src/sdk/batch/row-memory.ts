import { realpath } from "node:fs/promises";
import * as z from "zod";
import type { Lead } from "../deposit/bookmarks.js";
import type { Prepared } from "../deposit/plan/prepare.js";
import { groupBy } from "../group-by.js";
import { doiOf, recordUrl } from "../rules/record-details.js";
import type { CallOptions, Session, WritingSession } from "../session.js";
import type { RepoRecord } from "../wire/record.js";
import { linesOfOtherTables, type ResultLine, ResultsFile } from "./results-file.js";
import type { Row } from "./rows.js";
import type { Table } from "./table/types.js";
import type { BatchRow } from "./types.js";

const Remembered = z.object({ id: z.string() });

/**
 * Which record each row went to. The results file travels with the table. This machine's state has the same ids, for
 * when that file is lost, or was not saved in time.
 */
export class RowMemory {
  private constructor(
    private readonly session: Session,
    /** Names the user and the table in local state. Rows that a program passed in have no such name. */
    private readonly stateKey: string[] | undefined,
    readonly results: ResultsFile | undefined,
    /** The lines of the results file. While there is none, those of the tables beside it, since it may have been renamed. */
    private readonly linesByPaths: Map<string, ResultLine[]>,
  ) {}

  static async stateKeyOf(user: string, { folder, name }: Table): Promise<string[] | undefined> {
    return name === undefined ? undefined : [user, await realpath(folder), name];
  }

  static async open(session: Session, user: string, table: Table, options: CallOptions): Promise<RowMemory> {
    const { folder, name } = table;
    const results = name === undefined ? undefined : await ResultsFile.open(session, folder, name, options);
    const lines =
      results?.lines.size === 0 ? await linesOfOtherTables(session, folder, options) : results?.lines.values();
    const byPaths = groupBy(
      [...(lines ?? [])].filter(({ id }) => id),
      ({ key, paths }) => paths ?? key,
    );
    return new RowMemory(session, await RowMemory.stateKeyOf(user, table), results, byPaths);
  }

  /** The rows, each with the records that its key and its paths went to. */
  async withLeads(rows: readonly Row[]): Promise<Row[]> {
    const led: Row[] = [];
    for (const row of rows) {
      const { key, paths } = row;
      const inState =
        this.stateKey && (await this.session.state.read("batch-rows", [...this.stateKey, key], Remembered));
      const idsByKey = new Set([this.results?.lines.get(key)?.id, inState?.id]);
      const leads: Lead[] = [...idsByKey].flatMap((id) => (id ? { by: "key", id } : []));
      const [line, another] = (paths && this.linesByPaths.get(paths)) || [];
      if (line?.id && !another) leads.push({ by: "paths", id: line.id });
      led.push({ ...row, leads });
    }
    return led;
  }

  /** The records that the results file lists under keys that no row has any more. */
  idsBesides(rows: readonly Row[]): string[] {
    const keys = new Set(rows.map(({ key }) => key));
    return [...(this.results?.lines.values() ?? [])].flatMap(({ key, id }) => (id && !keys.has(key) ? id : []));
  }

  /** Writes the results file for the first time. A row that has `failed` already keeps the line that it had. */
  async begin({ planned, inputs }: Prepared<Row>, failed: readonly BatchRow[]): Promise<void> {
    const lines = new Map(planned.map((row) => [row.key, lineFor(row, row.plan.target.record ?? row.found?.record)]));
    await this.results?.begin(inputs.map(({ key }) => lines.get(key) ?? this.results?.lines.get(key) ?? { key }));
    for (const row of failed) this.finish(row);
  }

  /** Notes a row's record as soon as it exists. */
  async remember({ state }: WritingSession, row: Row, record: RepoRecord): Promise<void> {
    this.results?.update(lineFor(row, record));
    const key = this.stateKey && [...this.stateKey, row.key];
    const isNews = key && (await state.read("batch-rows", key, Remembered))?.id !== record.id;
    if (isNews) await state.write("batch-rows", key, { id: record.id });
  }

  /** Forgets a draft that this run made and has deleted again. */
  async forget({ state }: WritingSession, { key }: Row): Promise<void> {
    this.results?.update({ key, id: undefined, doi: undefined, url: undefined, status: undefined });
    if (this.stateKey) await state.remove("batch-rows", [...this.stateKey, key]);
  }

  finish(row: BatchRow): void {
    const { key } = row;
    if ("error" in row) {
      const details = row.error.problems?.filter(({ severity }) => severity === "error").map(({ message }) => message);
      this.results?.update({ key, outcome: "failed", error: [row.error.message, ...(details ?? [])].join(" ") });
    } else {
      const { id, doi, url, status, outcome } = row;
      this.results?.update({ key, id, doi, url, status, outcome, error: undefined });
    }
  }
}

function lineFor({ key, paths }: Row, record: RepoRecord | undefined): ResultLine {
  const line = { key, paths: paths === key ? undefined : paths };
  return record ? { ...line, id: record.id, doi: doiOf(record), url: recordUrl(record), status: record.status } : line;
}
