import path from "node:path";
import { InputError, type Problem } from "../../errors.js";
import { Leaf } from "../../metadata/read/tree.js";
import type { Place } from "../../metadata/types.js";
import type { Profile } from "../../profile.js";
import { count } from "../../text.js";
import { type FilledCell, recordOf, splitEntries } from "./cells-to-record.js";
import { type Column, findHeader, readHeader } from "./header.js";
import { tableRow } from "./table-row.js";
import { type Cell, MOST_ROWS, type SheetRow, type Table, type TableRow, tooManyRows } from "./types.js";

const FORMULA_ERROR = /^#(N\/A|NAME\?|REF!|VALUE!|DIV\/0!|NUM!|NULL!|SPILL!)$/;
const SHORTENED_NUMBER = /^\d([.,]\d+)?E\+\d\d$/;

/** Reads the rows of a spreadsheet by its headings. A heading that is wrong is wrong for every row, so it is thrown. */
export function readSheetRows(sheet: readonly SheetRow[], file: string, profile: Profile): Omit<Table, "name"> {
  const folder = path.dirname(file);
  const header = findHeader(sheet, profile);
  if (!header) return { folder, rows: [], warnings: [] };
  const { columns, problems } = readHeader(header, file, profile);
  if (problems.length > 0) {
    throw new InputError("bad_columns", `The headings of ${file} have ${count(problems.length, "problem")}.`, {
      problems,
      hint: "A heading is `key`, `paths` or a key of the record file, with dots for nested ones.",
    });
  }
  const headings = columns.map(({ heading }) => heading);
  const repeatsHeader = ({ cells }: SheetRow) => headings.every((heading, i) => (cells[i]?.text ?? "") === heading);
  const below = sheet.filter((row) => row.number > header.number && !repeatsHeader(row));
  if (below.length > MOST_ROWS) throw tooManyRows(file);
  const rows = below.flatMap((row) => readRow(row, columns, file) ?? []);
  const columnKeys = columns.map((column) => (column.kind === "field" ? (column.steps[0]?.key ?? "") : column.kind));
  return { folder, rows, headings, columnKeys, warnings: [] };
}

/** A row with nothing but notes in it gives `undefined`. */
function readRow({ number, cells }: SheetRow, columns: readonly Column[], file: string): TableRow | undefined {
  const problems: Problem[] = [];
  const complain = (place: Place, message: string) =>
    problems.push({ field: "", message, severity: "error", ...place });
  const filled: FilledCell[] = [];
  const paths: Leaf[] = [];
  let key: Leaf | undefined;
  for (const [index, cell] of cells.entries()) {
    const column = columns[index];
    const { text } = cell;
    if ((!text && !cell.fault) || column?.kind === "note") continue;
    const isRowNumber = index === 0 && column?.kind === "unnamed" && /^\d+$/.test(text);
    if (isRowNumber) continue;

    const place = { file, line: number, column: index + 1 };
    const fault = faultOf(cell, column);
    const leaf = new Leaf(text === "null" ? null : text, place);
    if (fault) complain(place, fault);
    else if (column?.kind === "key") key = new Leaf(text, place);
    else if (column?.kind === "paths") paths.push(...splitEntries(text).map((entry) => leaf.with(entry)));
    else if (column?.kind === "field") filled.push({ steps: column.steps, leaf });

    if (cell.losesZeros && column?.kind === "field" && column.steps.at(-1)?.key === "version") {
      const message = "The version is a number here, so 1.10 would have become 1.1. Format the column as text.";
      problems.push({ field: "", message, severity: "warning", ...place });
    }
  }
  if (filled.length + paths.length + problems.length === 0 && !key) return undefined;
  const record = recordOf(filled, complain);
  return tableRow({ ...record, key, paths }, { number, place: { file, line: number }, problems }, path.dirname(file));
}

function faultOf({ text, fault }: Cell, column: Column | undefined): string | undefined {
  if (!column || column.kind === "unnamed") {
    return `"${text}" stands in a column with no heading. Add one, or put quotation marks around a cell that holds the delimiter.`;
  }
  if (FORMULA_ERROR.test(text)) return `The cell's formula failed with ${text}. Correct it in the spreadsheet.`;
  if (SHORTENED_NUMBER.test(text)) {
    return `The spreadsheet has shortened a long number to ${text}. Format the column as text, and type it again.`;
  }
  return fault;
}
