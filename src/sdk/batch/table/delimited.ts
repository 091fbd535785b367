import { CsvError, type Options, parse } from "csv-parse/sync";
import { HEADER_SEARCH_ROWS } from "./header.js";
import {
  assertSheetFits,
  cellOfText,
  MAX_ROWS,
  SHEET_LIMITS,
  type SheetRow,
  tooManyRows,
  unreadableTable,
} from "./types.js";

const EMPTY = { text: "" };
const DELIMITERS = [",", ";", "\t", "|"];

/** How many of a row's cells are headings that we know. */
export type CountHeadings = (row: SheetRow) => number;

/** Reads CSV or TSV. The delimiter is the one under which the most known headings stand in one row. */
export function readDelimited(source: string, file: string, countHeadings: CountHeadings, most = MAX_ROWS): SheetRow[] {
  const text = withoutEmptyEnd(source).replaceAll("\r\n", "\n").replaceAll("\r", "\n");
  if (text.trimStart().startsWith("```")) {
    throw unreadableTable(
      file,
      "it starts with ```, as a block of code in Markdown does.",
      "Delete that line and the one that closes it.",
    );
  }
  const score = (delimiter: string) => {
    const top = parseRows(
      text.slice(0, 1 << 16),
      file,
      { delimiter, to: 1000, skip_records_with_error: true },
      Infinity,
    );
    const rows = top.slice(0, HEADER_SEARCH_ROWS);
    // Where no heading is known, the widest first row gives the most useful complaint.
    return Math.max(0, ...rows.map(countHeadings)) + (rows[0]?.cells.length ?? 0) / 1e6;
  };
  const scores = DELIMITERS.map(score);
  const delimiter = DELIMITERS[scores.indexOf(Math.max(...scores))];
  assertSheetFits(file, sizeOf(text, delimiter));
  return parseRows(text, file, { delimiter }, most);
}

/** A spreadsheet may save a million empty rows after the last one. */
function withoutEmptyEnd(text: string): string {
  let end = text.length;
  while (end > 0 && "\r\n,;\t| ".includes(text.charAt(end - 1))) end--;
  const lineEnd = text.slice(end).search(/[\r\n]/);
  return lineEnd < 0 ? text : text.slice(0, end + lineEnd);
}

/** Counting is much quicker than parsing, and needs no memory. */
function sizeOf(text: string, delimiter: string | undefined): typeof SHEET_LIMITS {
  const size = { rows: 1, columns: 1, cells: 1 };
  let [isQuoted, inRow] = [false, 1];
  for (let index = 0; index < text.length; index++) {
    const character = text[index];
    const startsCell = index === 0 || text[index - 1] === delimiter || '\n "'.includes(text.charAt(index - 1));
    if (character === '"' && (isQuoted || startsCell)) isQuoted = !isQuoted;
    if (isQuoted || (character !== "\n" && character !== delimiter)) continue;
    inRow = character === "\n" ? 1 : inRow + 1;
    if (character === "\n") size.rows++;
    size.columns = Math.max(size.columns, inRow);
    if (++size.cells > SHEET_LIMITS.cells) break;
  }
  return size;
}

/** Rows are numbered as a spreadsheet numbers them: an empty one counts, and a line break inside a cell does not. */
function parseRows(text: string, file: string, options: Options, most: number): SheetRow[] {
  const rows: SheetRow[] = [];
  let number = 0;
  try {
    parse(text, {
      ...options,
      record_delimiter: "\n",
      relax_column_count: true,
      relax_quotes: true,
      // Someone who types a table puts a space after the comma, and before the quotation mark.
      ltrim: options.delimiter !== "\t",
      on_record(record: string[]) {
        number++;
        const cells = record.map((cell) => (cell ? cellOfText(cell) : EMPTY));
        if (cells.some((cell) => cell.text)) rows.push({ number, cells });
        if (rows.length > most + HEADER_SEARCH_ROWS) throw tooManyRows(file);
        return null;
      },
    });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    const reason = error.code === "CSV_QUOTE_NOT_CLOSED" ? "is never closed" : "is out of place";
    const hint = 'Put the whole cell in quotation marks, and double those inside it: "a ""quoted"" word".';
    throw unreadableTable(file, `a quotation mark in row ${number + 1} ${reason}.`, hint, error);
  }
  return rows;
}
