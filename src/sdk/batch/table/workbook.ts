import { readSheet } from "read-excel-file/node";
import { option } from "../../advice.js";
import { InputError, RepoError } from "../../errors.js";
import { listSome } from "../../text.js";
import type { CountHeadings } from "./delimited.js";
import { columnLetter, columnNumber, HEADER_SEARCH_ROWS } from "./header.js";
import {
  assertSheetFits,
  type Cell,
  cellOfText,
  MAX_ROWS,
  type SheetRow,
  tooManyRows,
  unreadableTable,
} from "./types.js";
import { readLayout, type SheetLayout, type WorkbookLayout } from "./workbook-layout.js";

const SAVE_AGAIN = "Save it as XLSX or CSV.";

/** Reads the sheet that is named, or else the only one that lists records. */
export async function readWorkbook(
  bytes: Buffer,
  file: string,
  wanted: string | undefined,
  countHeadings: CountHeadings,
): Promise<{ rows: SheetRow[]; sheetName?: string }> {
  const sheets = await readSheets(bytes, file);
  const tables = sheets.filter(({ rows = [] }) => listsRecords(rows, countHeadings));
  const names = (some: readonly Sheet[]) => some.map(({ name }) => `"${name}"`).join(", ");
  if (wanted === undefined && tables.length > 1) {
    throw new InputError("several_sheets", `Several sheets of ${file} list records: ${names(tables)}.`, {
      hint: `Choose one with ${option("sheet")}.`,
    });
  }
  const likeliest = tables[0] ?? sheets.find(({ rows }) => !rows) ?? sheets.find(({ rows }) => rows?.length);
  const sheet =
    wanted === undefined ? likeliest : sheets.find(({ name }) => name.toLowerCase() === wanted.toLowerCase());
  if (!sheet && wanted !== undefined) {
    throw new InputError("no_such_sheet", `${file} has no sheet "${wanted}".`, {
      hint: `Choose from ${names(sheets)}.`,
    });
  }
  if (sheet && !sheet.rows) throw tooManyRows(file);
  if (sheet?.hiddenRows.length) {
    throw new InputError("hidden_rows", `${file} has hidden rows: ${listSome(sheet.hiddenRows.map(String))}.`, {
      hint: "Show them, or clear the filter, to deposit them too. To leave them out, delete them.",
    });
  }
  return { rows: sheet?.rows ?? [], sheetName: tables.length > 1 ? sheet?.name : undefined };
}

interface Sheet {
  name: string;
  /** A sheet that is too long to be a table is not read. It may be data that stands beside the table. */
  rows?: SheetRow[];
  hiddenRows: number[];
}

/** A sheet of instructions may well have one cell that reads like a heading, so it takes two. */
function listsRecords(rows: readonly SheetRow[], countHeadings: CountHeadings): boolean {
  return rows.slice(0, HEADER_SEARCH_ROWS).some((row) => countHeadings(row) > 1);
}

async function readSheets(bytes: Buffer, file: string): Promise<Sheet[]> {
  try {
    const layout = readLayout(bytes, file);
    if (!layout)
      throw unreadableTable(file, "it is an archive or an OpenDocument file, not an XLSX workbook.", SAVE_AGAIN);
    const sheets: Sheet[] = [];
    for (const name of layout.visibleSheets) {
      const isTooLong = layout.countRows(name) > MAX_ROWS + HEADER_SEARCH_ROWS;
      const rows = isTooLong ? undefined : await readRows(bytes, file, name, layout);
      sheets.push({ name, rows, hiddenRows: layout.hiddenRows(name) });
    }
    return sheets;
  } catch (error) {
    if (error instanceof RepoError) throw error;
    throw unreadableTable(
      file,
      "the workbook is damaged or incomplete.",
      `Open it in a spreadsheet. ${SAVE_AGAIN}`,
      error,
    );
  }
}

async function readRows(bytes: Buffer, file: string, name: string, workbook: WorkbookLayout): Promise<SheetRow[]> {
  const layout = workbook.sheet(name);
  assertSheetFits(file, layout.size);
  const values = await readSheet(bytes, name, { trim: false });
  const grid = values.map((row, rowIndex) =>
    row.map((value, columnIndex) => cellOf(value, `${columnLetter(columnIndex + 1)}${rowIndex + 1}`, layout)),
  );
  const isFilled = (cells: Cell[]) => cells.some(({ text, fault }) => text || fault);
  const rows = grid.map((cells, index) => ({ number: index + 1, cells })).filter(({ cells }) => isFilled(cells));
  for (const range of layout.merged) copyDown(grid, range);
  return rows;
}

/** A cell that is merged over several rows is stored in the first, and is meant for all of them. */
function copyDown(grid: Cell[][], range: string): void {
  const [, letters = "", top, bottom] = /^([A-Z]+)(\d+):[A-Z]+(\d+)$/.exec(range) ?? [];
  const column = columnNumber(letters) - 1;
  const cell = grid[Number(top) - 1]?.[column];
  if (cell) for (const row of grid.slice(Number(top), Number(bottom))) row[column] = cell;
}

function cellOf(value: unknown, address: string, { formats, failed, numbers, countsFrom1904 }: SheetLayout): Cell {
  if (failed.has(address)) {
    return { text: "", fault: "The cell's formula has no result. Open the workbook, correct it and save it again." };
  }
  // Quoted text, escaped characters and [colours or locales] say nothing about the number.
  const format = formats.get(address)?.replace(/"[^"]*"|\\.|\[[^\]]*\]|;.*/g, "");
  const days = numbers.get(address);
  if (value instanceof Date)
    return dateCell(countsFrom1904 && days !== undefined ? new Date(Date.UTC(1904, 0, 1 + days)) : value, days, format);
  if (typeof value === "number") return numberCell(value, format);
  return cellOfText(String(value ?? "").replace(/\r\n?/g, "\n"));
}

/** A whole number in this range, in a cell that is formatted as a date, is far likelier to be a year than a day of 1905. */
const LIKELY_YEARS = { first: 1800, last: 2100 };

/** A date as precise as its format shows it, since a spreadsheet stores March 2024 as the first of that month. */
function dateCell(date: Date, days = 0, format = "ymd"): Cell {
  const text = date.toISOString().slice(0, 10);
  if (Number.isInteger(days) && days >= LIKELY_YEARS.first && days <= LIKELY_YEARS.last) {
    return {
      text,
      fault: `This is either the year ${days} or the day ${text}, which a spreadsheet stores alike. Format the cell as text, and type it again.`,
    };
  }
  if (!/[yeg]/i.test(format)) {
    const fault =
      "The spreadsheet shows a date or time with no year here, as it does when it takes 1.10 for a date. Format the cell as text, and type it again.";
    return { text, fault };
  }
  if (/d/i.test(format)) return { text };
  return { text: text.slice(0, /m/i.test(format) ? 7 : 4) };
}

/** A number with the zeros that its format shows, as in 1.10 or 007. It is never rounded. */
function numberCell(value: number, format = ""): Cell {
  // A spreadsheet keeps fifteen digits. The rest is noise from binary fractions, or digits that it has already lost.
  const [whole = "", fraction = ""] = String(Number(value.toPrecision(15))).split(".");
  if (Math.abs(value) >= 1e15) {
    const fault =
      "The spreadsheet has lost the last digits of this long number. Format the cell as text, and type it again.";
    return { text: whole, fault };
  }
  const [, leadingZeros = "", decimals = ""] = /^[#,]*(0*)(?:\.(0*)#*)?$/.exec(format) ?? [];
  const digits = [value < 0 ? whole : whole.padStart(leadingZeros.length, "0"), fraction.padEnd(decimals.length, "0")];
  return { text: digits.filter(Boolean).join("."), losesZeros: fraction !== "" && decimals === "" };
}
