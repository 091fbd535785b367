import { readFile, writeFile } from "node:fs/promises";
import { parse } from "csv-parse/sync";
import { forSpreadsheets, toCsv } from "../../sdk/batch/csv.js";
import type { CopyRow } from "../../sdk/copy/types.js";
import { InputError } from "../../sdk/errors.js";

const COLUMNS = [
  "old_id",
  "old_doi",
  "old_server",
  "new_id",
  "new_doi",
  "new_server",
  "url",
  "status",
  "not_carried",
  "error",
];

type Line = Record<string, string | null | undefined>;

const keyOf = (line: Line) => [line.old_server, line.old_id, line.new_server].join(" ");

/** The table of old and new ids that a copy writes. It keeps the lines of earlier runs. */
export class IdTable {
  private constructor(
    private readonly file: string,
    private readonly target: string,
    private readonly lines: Map<string, Line>,
  ) {}

  static async open(file: string, target: string): Promise<IdTable> {
    const text = await readFile(file, "utf8").catch(() => "");
    if (text && !text.replace(/^\ufeff/, "").startsWith(COLUMNS.join())) {
      throw new InputError("file_exists", `${file} exists, and is not a table of copies.`, {
        hint: "Name another file with --table.",
      });
    }
    const earlier = parse<Line>(text, { columns: true, bom: true, relax_column_count: true });
    const table = new IdTable(file, target, new Map(earlier.map((line) => [keyOf(line), line])));
    await table.#save();
    return table;
  }

  add(row: CopyRow): Promise<void> {
    const names = {
      old_id: row.source.id,
      old_doi: row.source.doi,
      old_server: row.source.server,
      new_server: this.target,
    };
    const outcome =
      "error" in row
        ? { ...this.lines.get(keyOf(names)), error: row.error.message }
        : {
            new_id: row.id,
            new_doi: row.doi,
            url: row.url,
            status: row.status,
            not_carried: row.not_carried.join(" "),
          };
    this.lines.set(keyOf(names), { ...outcome, ...names });
    return this.#save();
  }

  async #save(): Promise<void> {
    const rows = [...this.lines.values()].map((line) => COLUMNS.map((name) => line[name]));
    await writeFile(this.file, forSpreadsheets(await toCsv([COLUMNS, ...rows])));
  }
}
