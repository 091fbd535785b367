import path from "node:path";
import { InputError, type Problem } from "../../errors.js";
import { groupBy } from "../../group-by.js";
import { knownFields } from "../../metadata/fields/look-up.js";
import { Leaf } from "../../metadata/read/tree.js";
import type { Place } from "../../metadata/types.js";
import { count } from "../../text.js";
import { fromCsvCell } from "../csv.js";
import { type FilledCell, recordOf, splitEntries } from "./cells-to-record.js";
import { type Column, findHeader, readHeader } from "./header.js";
import { digestsInCell, KEPT_AS_IT_IS } from "./pulled.js";
import { tableRow } from "./table-row.js";
import {
  type Cell,
  type HeadingRules,
  MAX_ROWS,
  type SheetRow,
  type Table,
  type TableRow,
  tooManyRows,
} from "./types.js";

/** Several keys can stand for one field, as `keywords` and `subjects` do. */
const metadataKeyOf = (key: string) =>
  key === "keywords"
    ? "subjects"
    : (knownFields()
        .find(({ shortKey }) => shortKey === key)
        ?.path.replace(/^metadata\./, "") ?? key);

const FORMULA_ERROR = /^#(N\/A|NAME\?|REF!|VALUE!|DIV\/0!|NUM!|NULL!|SPILL!)$/;
const SHORTENED_NUMBER = /^\d([.,]\d+)?E\+\d\d$/;
const VERSION_AS_NUMBER = "The version is a number here, so 1.10 would have become 1.1. Format the column as text.";

/** Reads the rows of a spreadsheet by its headings. A heading that is wrong is wrong for every row, so it is thrown. */
export function readSheetRows(sheet: readonly SheetRow[], file: string, rules: HeadingRules): Omit<Table, "name"> {
  const folder = path.dirname(file);
  const header = findHeader(sheet, rules);
  if (!header) return { folder, rows: [], warnings: [] };
  const { columns, problems, mapping } = readHeader(header, sheet.slice(sheet.indexOf(header) + 1), file, rules);
  if (problems.length > 0) {
    throw new InputError("bad_columns", `The headings of ${file} have ${count(problems.length, "problem")}.`, {
      problems,
      hint: headingAdvice({ ...rules.columns, ...mapping }),
    });
  }
  const headings = columns.map(({ heading }) => heading);
  const repeatsHeader = ({ cells }: SheetRow) => headings.every((heading, i) => (cells[i]?.text ?? "") === heading);
  const below = sheet.filter((row) => row.number > header.number && !repeatsHeader(row));
  if (below.length > MAX_ROWS) throw tooManyRows(file);
  const rows = joinRowsOfFiles(below, columns).flatMap((row) => readRow(row, columns, file) ?? []);
  const columnKeys = columns.map((column) => (column.kind === "field" ? (column.steps[0]?.key ?? "") : column.kind));
  return { folder, rows, headings, columnKeys, warnings: [] };
}

function headingAdvice(mapping: Record<string, string>): string {
  const rule = "A heading is `key`, `paths` or a key of the record file, with dots for nested ones.";
  const lines = Object.entries(mapping).map(([heading, key]) => `  ${JSON.stringify(heading)}: ${JSON.stringify(key)}`);
  if (lines.length === 0) return rule;
  const offer =
    'To use the table as it is, check this mapping and put it into the metadata file that all rows share. A column that is mapped to "#" is not deposited.';
  return [`${rule} ${offer}`, "columns:", ...lines].join("\n");
}

/** Some tables have a row for each file. Rows with one key are one record, if they say the same wherever both say anything. */
function joinRowsOfFiles(rows: readonly SheetRow[], columns: readonly Column[]): SheetRow[] {
  const keyIndex = columns.findIndex(({ kind }) => kind === "key");
  const joined = (index: number, group: SheetRow[]): Cell | undefined => {
    const filled = group.flatMap(({ cells }) =>
      cells[index]?.text || cells[index]?.fault ? (cells[index] ?? []) : [],
    );
    const { kind } = columns[index] ?? {};
    if (kind === "paths") return { text: filled.map(({ text }) => text).join("\n") };
    return kind === "note" || kind === "unnamed" || filled.every(({ text }) => text === filled[0]?.text)
      ? (filled[0] ?? { text: "" })
      : undefined;
  };
  const hasPaths = ({ cells }: SheetRow) => columns.some(({ kind }, index) => kind === "paths" && cells[index]?.text);
  return [...groupBy(rows, (row) => row.cells[keyIndex]?.text || row).values()].flatMap((group) => {
    const [first, second] = group;
    if (!first || !second || !group.every(hasPaths)) return group;
    const cells = Array.from({ length: Math.max(...group.map((row) => row.cells.length)) }, (_, index) =>
      joined(index, group),
    );
    return cells.every((cell) => cell !== undefined) ? { number: first.number, cells } : group;
  });
}

/** An emptied cell of a pulled row clears its field. These keys are settings of a row, and not fields. */
const NEVER_CLEARED =
  /^(record|doi|community|share|metadata_only|default_preview|files|pids|access|embargo|metadata|custom_fields|description_file|columns)$/;

/** What stands for the empty cells of a pulled row: `null` for each field that no cell of the row fills or keeps. */
function clearedFields(cells: readonly Cell[], columns: readonly Column[], place: Place): FilledCell[] {
  const pathOf = (column: Column) => {
    if (column.kind !== "field") return [];
    const [first, second] = column.steps;
    if (first?.key === "access") return second?.key === "embargo" ? [first, second] : [];
    if (first?.key === "custom_fields" && second) return [first, second];
    return first && !NEVER_CLEARED.test(first.key) ? [{ ...first, entry: undefined }] : [];
  };
  const nameOf = (column: Column) =>
    pathOf(column)
      .map(({ key }) => metadataKeyOf(key))
      .join(".");
  return [...groupBy(columns, nameOf)].flatMap(([name, [first, ...others]]) => {
    const isEmpty =
      first && [first, ...others].every(({ number }) => !cells[number - 1]?.text && !cells[number - 1]?.fault);
    return name && isEmpty ? { steps: pathOf(first), leaf: new Leaf(null, { ...place, column: first.number }) } : [];
  });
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
  const stamp = used.find(({ column }) => column?.kind === "pulled");
  const pulled = stamp && digestsInCell(stamp.cell.text);
  if (stamp && !pulled) complain(stamp.place, "This cell has been changed. Pull the record again.");
  for (const { cell, column, place } of used) {
    const text = stamp ? cell.text.replace(/^'/, "") : fromCsvCell(cell.text);
    const fault = faultOf(cell, column);
    if (fault) complain(place, fault);
    else if (stamp && cell.text === KEPT_AS_IT_IS) continue;
    else if (column?.kind === "key") key = new Leaf(cell.text, place);
    else if (column?.kind === "paths") paths.push(...splitEntries(text).map((entry) => new Leaf(entry, place)));
    else if (column?.kind === "field")
      filled.push({
        steps: column.steps,
        leaf: new Leaf(cell.text === "null" ? null : text, place),
        lines: cell.lines,
      });
    if (cell.losesZeros && isVersion(column)) complain(place, VERSION_AS_NUMBER, "warning");
  }
  const place = { file, line: number };
  const record = recordOf([...filled, ...(pulled ? clearedFields(cells, columns, place) : [])], complain);
  return { ...tableRow({ ...record, key, paths }, { number, place, problems }, path.dirname(file)), pulled };
}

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
