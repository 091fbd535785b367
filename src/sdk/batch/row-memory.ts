import { realpath } from "node:fs/promises";
import { z } from "zod";
import { doiOf, recordUrl } from "../rules/index.js";
import type { CallOptions, Session } from "../session.js";
import type { RepoRecord } from "../wire/record.js";
import { ResultsFile } from "./results-file.js";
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
    readonly stateKey: string[] | undefined,
    readonly results: ResultsFile | undefined,
  ) {}

  static async stateKeyOf(user: string, { folder, name }: Table): Promise<string[] | undefined> {
    return name === undefined ? undefined : [user, await realpath(folder), name];
  }

  static async open(session: Session, user: string, table: Table, options: CallOptions): Promise<RowMemory> {
    const results =
      table.name === undefined ? undefined : await ResultsFile.open(session, table.folder, table.name, options);
    return new RowMemory(session, await RowMemory.stateKeyOf(user, table), results);
  }

  async idOf(key: string): Promise<string | undefined> {
    const listed = this.results?.lines.get(key)?.id;
    if (listed || !this.stateKey) return listed ?? undefined;
    return (await this.session.state.read("batch-rows", [...this.stateKey, key], Remembered))?.id;
  }

  /** The records that the results file lists under keys that no row has any more. */
  idsBesides(keys: ReadonlySet<string>): string[] {
    return [...(this.results?.lines.values() ?? [])].flatMap(({ key, id }) => (id && !keys.has(key) ? id : []));
  }

  /** Notes a row's record as soon as it exists. */
  async remember(key: string, record: RepoRecord): Promise<void> {
    const isNews = this.results?.lines.get(key)?.id !== record.id;
    this.results?.update(lineFor(key, record));
    if (isNews && this.stateKey)
      await this.session.state.write("batch-rows", [...this.stateKey, key], { id: record.id });
  }

  /** Forgets a draft that this run made and has deleted again. */
  async forget(key: string): Promise<void> {
    this.results?.update({ key, id: undefined, doi: undefined, url: undefined, status: undefined });
    if (this.stateKey) await this.session.state.remove("batch-rows", [...this.stateKey, key]);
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

export function lineFor(key: string, record: RepoRecord) {
  return { key, id: record.id, doi: doiOf(record), url: recordUrl(record), status: record.status };
}
