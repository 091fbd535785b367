import { type Command, InvalidArgumentError, Option } from "commander";
import { type CsvCell, toCsv } from "../../sdk/batch/csv.js";
import { InputError } from "../../sdk/errors.js";
import type { Context } from "../context.js";
import { table } from "./table.js";

/** One thing that a list can show about each item. */
export interface Column<T> {
  /** The value for CSV and JSON. A list becomes one cell, with semicolons between its entries. */
  value(item: T): CsvCell | readonly string[];
  /** The value for a person, where that differs, such as `1.5 GB` for a number of bytes. */
  text?(item: T): CsvCell;
  /** The sum for all items, where one makes sense. */
  total?(items: readonly T[]): { value: number; text?: string };
}

/** How one kind of item is listed. */
export interface Listing<T> {
  /** By name, in lower case. */
  columns: Record<string, Column<T>>;
  /** The columns of the table, unless others are chosen. */
  tableColumns: readonly string[];
  /** The columns of the CSV, unless others are chosen. Default: all. */
  csvColumns?: readonly string[];
  /** What `--json` gives for an item, unless columns are chosen. Default: the item. */
  json?(item: T): unknown;
}

export interface ColumnFlags {
  ids?: boolean;
  format?: "table" | "csv";
  columns?: string[];
  totals?: boolean;
}

/** Adds `--ids`, `--format` and `--columns`. */
export function columnFlags<T>(command: Command, { columns }: Listing<T>): Command {
  const names = Object.keys(columns);
  const parseColumns = (typed: string, earlier: string[] = []) => {
    const chosen = typed.split(/[\s,]+/).filter(Boolean);
    if (chosen.length === 0) throw new InvalidArgumentError(`Choose from ${names.join(", ")}.`);
    const known = chosen.flatMap((word) => {
      const name = word.toLowerCase().replaceAll("-", "_");
      if (name === "all") return names;
      if (names.includes(name)) return [name];
      throw new InvalidArgumentError(`There is no column "${word}". Choose from ${names.join(", ")}.`);
    });
    return [...new Set([...earlier, ...known])];
  };
  return command
    .addOption(
      new Option("--ids", "print only the ids, to pipe into another command").conflicts([
        "format",
        "columns",
        "totals",
      ]),
    )
    .addOption(new Option("--format <format>", "a table to read, or CSV for a spreadsheet").choices(["table", "csv"]))
    .option("--columns <names>", `what to show, joined by commas: all, or any of ${names.join(", ")}`, parseColumns);
}

export function chosenColumns<T>(listing: Listing<T>, { format, columns }: ColumnFlags): readonly string[] {
  return columns ?? (format === "csv" ? (listing.csvColumns ?? Object.keys(listing.columns)) : listing.tableColumns);
}

/** Prints a list in the form that the flags ask for. */
export async function printColumns<T extends { id: string }>(
  context: Context,
  items: readonly T[],
  listing: Listing<T>,
  flags: ColumnFlags,
  whenEmpty: string,
): Promise<void> {
  const { ids, format, columns: chosen } = flags;
  const { out, options } = context;
  if (options.json && format === "csv") {
    throw new InputError("usage", "--json and --format csv contradict each other.", { hint: "Keep one." });
  }
  if (items.length === 0) out.note(whenEmpty);
  if (ids) {
    const list = items.map(({ id }) => id);
    return out.result(list, list);
  }

  const { columns, json = (item) => item } = listing;
  const names = chosenColumns(listing, flags);
  const value = (item: T, name: string) => columns[name]?.value(item);
  const sums = names.map((name) => (flags.totals ? columns[name]?.total?.(items) : undefined));
  if (options.json) {
    const picked = (item: T) => Object.fromEntries(names.map((name) => [name, value(item, name) ?? null]));
    const records = items.map((item) => (chosen ? picked(item) : json(item)));
    const totals = Object.fromEntries(names.map((name, index) => [name, sums[index]?.value]));
    return out.result(flags.totals ? { records, totals: { records: items.length, ...totals } } : records);
  }
  const labelled = sums.indexOf(undefined);
  const lastRows = (cells: CsvCell[]) =>
    flags.totals ? [cells.map((cell, index) => (index === labelled ? `Total of ${items.length}` : cell))] : [];
  if (format === "csv") {
    const rows = items.map((item) => names.map((name) => oneCell(value(item, name))));
    return out.result(undefined, await toCsv([names, ...rows, ...lastRows(sums.map((sum) => sum?.value))]));
  }
  const text = (item: T, name: string) => String(columns[name]?.text?.(item) ?? oneCell(value(item, name)) ?? "");
  const rows = items.map((item) => names.map((name) => text(item, name) || "-"));
  out.result(
    undefined,
    headedTable(context, names, [...rows, ...lastRows(sums.map((sum) => sum?.text ?? sum?.value))]),
  );
}

function oneCell(value: CsvCell | readonly string[]): CsvCell {
  return typeof value === "object" && value !== null ? value.join("; ") : value;
}

/** A table whose headings only a terminal gets, so that a pipe receives nothing but rows. */
export function headedTable(context: Context, headings: readonly string[], rows: readonly CsvCell[][]): string[] {
  const headed = context.io.stdout.isTTY && rows.length > 0;
  return table(headed ? [headings.map((heading) => heading.toUpperCase()), ...rows] : rows);
}
