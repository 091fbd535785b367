import { readdir, readFile, rm } from "node:fs/promises";
import path from "node:path";
import { searchOwn } from "../endpoints/own-records.js";
import { InputError, systemCode } from "../errors.js";
import { decodeText } from "../metadata/read/text-file.js";
import { recordUrl } from "../rules/record-details.js";
import type { CallOptions, Session } from "../session.js";
import { renameFile, writeWhole } from "../state/replace.js";
import { isWebAddress } from "../transfer/sources/inputs.js";
import { phrase } from "../wire/record.js";
import { forSpreadsheets, fromCsvCell, toCsv } from "./csv.js";
import { readDelimited } from "./table/delimited.js";
import type { SheetRow, Table } from "./table/types.js";

const COLUMNS = ["key", "id", "doi", "url", "status", "outcome", "error", "paths"] as const;

/** One line of a results file. */
export type ResultLine = Partial<Record<(typeof COLUMNS)[number], string | null>> & { key: string };

export function isResultsFile(file: string): boolean {
  return /\.results(\.[\w.-]+)?\.csv$/i.test(file);
}

/** An address without its query or password. A secret link has its token there, and a signed address its signature. */
export function withoutSecrets(name: string): string {
  const hasSecrets = isWebAddress(name) || /[?&]token=/.test(name);
  return hasSecrets ? name.replace(/\?.*/s, "").replace(/\/\/[^/]*@/, "//") : name;
}

function hostOf({ url }: Pick<ResultLine, "url">): string | undefined {
  return URL.parse(url ?? "")?.host;
}

/** The patterns that keep a table's results out of a deposit, where one of a row's paths is a folder that holds them. */
export function resultsPatterns({ folder, name }: Table, paths: readonly string[]): string[] {
  if (name === undefined) return [];
  const inside = paths.map((each) => path.relative(each, folder).split(path.sep)).filter(([first]) => first !== "..");
  const literal = (steps: string[]) =>
    steps
      .filter(Boolean)
      .join("/")
      .replace(/[\\*?[\]]/g, "\\$&");
  return inside.map((steps) => `/${literal([...steps, name])}.results*.csv`);
}

/** `NAME.results.csv`, which tells people each row's DOI, and tells the next run which record a row went to. */
export class ResultsFile {
  #lines = new Map<string, ResultLine>();
  #timer: NodeJS.Timeout | undefined;
  #saving: Promise<void> = Promise.resolve();
  #hasWarned = false;
  /** The host of the records that the file listed, where that is not the server of this run. */
  #otherHost: string | undefined;
  #wasSetAside = false;

  private constructor(
    private readonly session: Session,
    readonly file: string,
  ) {}

  /** Reads what an earlier run wrote about this server. A table is often tried on a sandbox first, whose ids mean nothing here. */
  static async open(session: Session, folder: string, name: string, options: CallOptions): Promise<ResultsFile> {
    const results = new ResultsFile(session, path.join(folder, `${name}.results.csv`));
    let lines = await readLines(results.file);
    if (!(await areFromThisServer(session, lines, options))) {
      results.#otherHost = lines.map(hostOf).find(Boolean);
      lines = await readLines(results.#asideFor(new URL(session.http.url).host));
      results.#wasSetAside = lines.length > 0;
    }
    for (const line of lines) {
      if (results.#lines.has(line.key)) throw repeatedKey(results.file, line.key);
      results.#lines.set(line.key, line);
    }
    return results;
  }

  get lines(): ReadonlyMap<string, ResultLine> {
    return this.#lines;
  }

  /**
   * Writes the file for the first time, which also proves that it can be written. The table's rows come first. Those
   * that have left the table stay below them, in case they come back.
   */
  async begin(current: readonly ResultLine[]): Promise<void> {
    const keys = new Set(current.map(({ key }) => key));
    const ids = new Set(current.map(({ id }) => id));
    const left = [...this.#lines.values()].filter(({ key, id }) => id && !keys.has(key) && !ids.has(id));
    const lines = [...current, ...left.map((line) => ({ ...line, outcome: "not in the table", error: undefined }))];
    this.#lines = new Map(lines.map((line) => [line.key, line]));
    try {
      if (this.#otherHost !== undefined) await this.#setAside(this.#otherHost);
      await this.#write();
      if (this.#wasSetAside) await rm(this.#asideFor(new URL(this.session.http.url).host));
    } catch (error) {
      if (!systemCode(error)) throw error;
      throw new InputError("results_unwritable", `Cannot write ${this.file} (${systemCode(error)}).`, {
        hint: "Close it if a spreadsheet has it open, or put the table in a folder that you may write to.",
        cause: error,
      });
    }
  }

  /** Changes one line. A longer file is saved less often, so that saving takes the same share of every run. */
  update(line: ResultLine): void {
    this.#lines.set(line.key, { ...this.#lines.get(line.key), ...line });
    this.#timer ??= setTimeout(() => this.save(), Math.max(200, this.#lines.size)).unref();
  }

  /** A failure is a warning here: the records exist, and the next run finds them without this file. */
  save(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#saving = this.#saving
      .then(() => this.#write())
      .catch((error) => {
        const message = `Cannot write ${this.file} (${systemCode(error)}). The next run will bring it up to date.`;
        if (!this.#hasWarned) this.session.notify({ code: "results_not_saved", message });
        this.#hasWarned = true;
      });
    return this.#saving;
  }

  async #write(): Promise<void> {
    const lines = [...this.#lines.values()];
    // Where no row has a key of its own, the keys are the paths.
    const columns = COLUMNS.filter((name) => name !== "paths" || lines.some(({ paths }) => paths));
    const text = await toCsv([columns, ...lines.map((line) => columns.map((name) => line[name]))]);
    await writeWhole(this.file, forSpreadsheets(text));
  }

  async #setAside(host: string): Promise<void> {
    const aside = this.#asideFor(host);
    await renameFile(this.file, aside);
    const message = `${this.file} listed records on ${host}. That list is now ${aside}.`;
    this.session.notify({ code: "results_set_aside", message });
  }

  #asideFor(host: string): string {
    return this.file.replace(/\.csv$/, `.${host.replace(/[^\w.-]/g, "-")}.csv`);
  }
}

/** What the other results files in a folder say about this server. A file that cannot be read is none of ours. */
export async function linesOfOtherTables(
  session: Session,
  folder: string,
  options: CallOptions,
): Promise<ResultLine[]> {
  const found: ResultLine[] = [];
  for (const name of (await readdir(folder)).filter(isResultsFile)) {
    const lines = await readLines(path.join(folder, name)).catch(() => []);
    if (await areFromThisServer(session, lines, options)) found.push(...lines);
  }
  return [...new Map(found.map((line) => [line.id, line])).values()];
}

async function areFromThisServer(
  session: Session,
  lines: readonly ResultLine[],
  options: CallOptions,
): Promise<boolean> {
  const { host } = new URL(session.http.url);
  const deposited = lines.flatMap(({ id, url }) => (id ? { id, host: hostOf({ url }) ?? host } : []));
  if (deposited.some((line) => line.host === host)) return true;
  if (deposited.length === 0) return false;

  // One server can have several addresses, so a few of the records are looked for here.
  const sample = deposited.slice(0, 20);
  const found = await searchOwn(session, sample.map(({ id }) => `id:${phrase(id)}`).join(" OR "), options);
  // Zenodo and its sandbox both count their records from 1, whereas a random id is unique everywhere.
  const isRandom = (id: string) => !/^\d+$/.test(id);
  return found.some((record) => isRandom(record.id) || hostOf({ url: recordUrl(record) }) === sample[0]?.host);
}

/** Reads the file as it was written, or as a spreadsheet has sorted it and saved it again. */
async function readLines(file: string): Promise<ResultLine[]> {
  const bytes = await readFile(file).catch((error) => {
    if (systemCode(error) === "ENOENT") return Buffer.alloc(0);
    throw unreadableResults(file, `${systemCode(error)}`, error);
  });
  const headingsOf = ({ cells }: SheetRow) => cells.map(({ text }) => text.toLowerCase());
  const countHeadings = (row: SheetRow) => COLUMNS.filter((name) => headingsOf(row).includes(name)).length;
  const [header, ...rows] = readDelimited(decodeText(bytes).text, file, countHeadings, Number.POSITIVE_INFINITY);
  if (!header) return [];
  const headings = headingsOf(header);
  if (!headings.includes("key") || !headings.includes("id"))
    throw unreadableResults(file, "it has no `key` and `id` columns");
  return rows.map(({ cells }) => {
    const values = COLUMNS.map((name) => [name, fromCsvCell(cells[headings.indexOf(name)]?.text ?? "") || undefined]);
    const line: Partial<ResultLine> = Object.fromEntries(values);
    return { ...line, key: (line.key ?? "").replace(/\?(.*&)?token=.*/s, "") };
  });
}

function repeatedKey(file: string, key: string): InputError {
  return new InputError(
    "unreadable_results",
    `${file} has two lines with the key ${key}, so it does not tell their records apart.`,
    {
      hint: "A spreadsheet may have changed a key, such as 1.10 into 1.1. Give each line the key of its row again.",
    },
  );
}

function unreadableResults(file: string, reason: string, cause?: unknown): InputError {
  return new InputError("unreadable_results", `Cannot read the results of the last run in ${file}: ${reason}.`, {
    hint: "Restore the file, or move it away. Without it, rows find their records by title and creators.",
    cause,
  });
}
