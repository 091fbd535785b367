import { InputError, type Problem } from "../../errors.js";
import type { Place, RecordSource } from "../../metadata/types.js";
import type { Profile } from "../../profile.js";

export const MAX_ROWS = 10_000;

/** A sheet may be no larger than this, with its empty rows and cells. */
export const SHEET_LIMITS = { rows: 100_000, columns: 2000, cells: 5_000_000 };

/** How a table's headings are read. */
export interface HeadingRules {
  profile: Profile;
  /** The key that each of the table's own headings stands for. */
  columns?: Record<string, string>;
}

/** One cell of a spreadsheet, as the person who filled it in sees it. */
export interface Cell {
  text: string;
  /** The lines of a cell that has several, empty ones included. */
  lines?: string[];
  /** Why the cell cannot be trusted, with what to do about it. */
  fault?: string;
  /** Marks a number with decimals whose format keeps no trailing zeros, so that 1.10 has become 1.1. */
  losesZeros?: boolean;
}

/** One row of a spreadsheet that is not empty, with the number that the spreadsheet shows beside it. */
export interface SheetRow {
  number: number;
  cells: Cell[];
}

/** One record to deposit, wherever it was described. */
export interface TableRow {
  /** A spreadsheet's own row number. The entries of a list, and folders, are counted from 1. */
  number: number;
  key?: string;
  /** Relative to the table's folder, with forward slashes. */
  paths: string[];
  pathsPlace?: Place;
  source: RecordSource;
  /** Whether the row says that it is a record of its own, whatever other record has its title and creators. */
  isNew: boolean;
  /** The digests of its record's fields, if the row was pulled from the server. */
  pulled?: Record<string, string>;
  place: Place;
  problems: Problem[];
}

export interface Table {
  /** What the rows' paths are relative to. */
  folder: string;
  /** The results file is named after this. Rows that a program passed in have none. */
  name?: string;
  rows: TableRow[];
  /** A spreadsheet's headings, from left to right. */
  headings?: string[];
  /** The key of the record file that each of those columns belongs to. */
  columnKeys?: string[];
  warnings: Problem[];
}

export function tooManyRows(name: string): InputError {
  return new InputError("too_many_rows", `${name} has more than 10,000 rows, which is the most that one batch takes.`, {
    hint: "Split it into several tables.",
  });
}

export function unreadableTable(file: string, reason: string, hint: string, cause?: unknown): InputError {
  return new InputError("unreadable_table", `Cannot read ${file}: ${reason}`, { hint, cause });
}

export function cellOfText(typed: string): Cell {
  const text = typed.trim();
  return typed.includes("\n") ? { text, lines: typed.split("\n").map((line) => line.trim()) } : { text };
}

export function assertSheetFits(file: string, size: typeof SHEET_LIMITS): void {
  for (const kind of ["columns", "rows", "cells"] as const) {
    if (size[kind] <= SHEET_LIMITS[kind]) continue;
    const message = `${file} has more than ${SHEET_LIMITS[kind].toLocaleString("en")} ${kind}, counting the empty ones.`;
    throw new InputError("file_too_large", message, { hint: "Delete what is empty, or split the table." });
  }
}
