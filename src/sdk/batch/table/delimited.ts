import { CsvError, type Options, parse } from "csv-parse/sync";
import { HEADER_SEARCH_ROWS } from "./header.js";
import { MOST_ROWS, type SheetRow, tooManyRows, unreadableTable } from "./types.js";

const DELIMITERS = [",", ";", "\t", "|"];

/** How many of a row's cells are headings that we know. */
export type CountHeadings = (row: SheetRow) => number;

/** Reads CSV or TSV. The delimiter is the one under which the most known headings stand in one row. */
export function readDelimited(
  source: string,
  file: string,
  countHeadings: CountHeadings,
  most = MOST_ROWS,
): SheetRow[] {
  const text = withoutCodeFence(source.replace(/\r\n?/g, "\n"));
  const score = (delimiter: string) => {
    const top = parseRows(text.slice(0, 1 << 16), file, { delimiter, skip_records_with_error: true }, Infinity);
    const rows = top.slice(0, HEADER_SEARCH_ROWS);
    // Where no heading is known, the widest first row gives the most useful complaint.
    return Math.max(0, ...rows.map(countHeadings)) + (rows[0]?.cells.length ?? 0) / 1e6;
  };
  const scores = DELIMITERS.map(score);
  const delimiter = DELIMITERS[scores.indexOf(Math.max(...scores))];
  return parseRows(text, file, { delimiter }, most);
}

/**
 * Removes a Markdown code fence from around the whole table. The fence's first line is left as an empty line, so that
 * the rows keep their numbers.
 */
function withoutCodeFence(text: string): string {
  const trimmed = text.trim();
  const isFenced = trimmed.startsWith("```") && trimmed.endsWith("\n```");
  if (!isFenced) return text;
  const beforeClosingFence = text.slice(0, text.lastIndexOf("```"));
  const openingFence = /```.*/;
  return beforeClosingFence.replace(openingFence, "");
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
        const cells = record.map((cell) => ({ text: cell.trim() }));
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
