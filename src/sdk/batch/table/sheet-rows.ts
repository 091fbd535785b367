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
const VERSION_AS_NUMBER = "The version is a number here, so 1.10 would have become 1.1. Format the column as text.";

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
  const used = cells
    .map((cell, index) => ({ cell, column: columns[index], place: { file, line: number, column: index + 1 } }))
    .filter(({ cell, column }) => isToBeRead(cell, column));
  if (used.length === 0) return undefined;

  const problems: Problem[] = [];
  const complain = (place: Place, message: string, severity: Problem["severity"] = "error") =>
    problems.push({ field: "", message, severity, ...place });
  const filled: FilledCell[] = [];
  const paths: Leaf[] = [];
  let key: Leaf | undefined;
  for (const { cell, column, place } of used) {
    const { text } = cell;
    const fault = faultOf(cell, column);
    if (fault) complain(place, fault);
    else if (column?.kind === "key") key = new Leaf(text, place);
    else if (column?.kind === "paths") paths.push(...splitEntries(text).map((entry) => new Leaf(entry, place)));
    else if (column?.kind === "field") filled.push({ steps: column.steps, leaf: leafOf(text, place) });
    if (cell.losesZeros && isVersion(column)) complain(place, VERSION_AS_NUMBER, "warning");
  }
  const record = recordOf(filled, complain);
  return tableRow({ ...record, key, paths }, { number, place: { file, line: number }, problems }, path.dirname(file));
}

const leafOf = (text: string, place: Place) => new Leaf(text === "null" ? null : text, place);
const isVersion = (column: Column | undefined) => column?.kind === "field" && column.steps.at(-1)?.key === "version";

function isToBeRead({ text, fault }: Cell, column: Column | undefined): boolean {
  const isRowNumber = column?.kind === "unnamed" && column.number === 1 && /^\d+$/.test(text);
  return Boolean(text || fault) && column?.kind !== "note" && !isRowNumber;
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
