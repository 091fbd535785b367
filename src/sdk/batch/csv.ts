export type CsvCell = string | number | null | undefined;

/** Rows as CSV. Text that a spreadsheet would run as a formula gets an apostrophe in front, so that it stays text. */
export async function toCsv(rows: readonly (readonly CsvCell[])[], delimiter = ","): Promise<string> {
  const { stringify } = await import("csv-stringify/sync");
  return stringify(
    rows.map((row) => row.map((cell) => (typeof cell === "string" ? withoutFormula(cell) : cell))),
    // Spreadsheets in many countries split at semicolons too.
    { delimiter, quoted_match: /[;\t]/ },
  );
}

/** Some spreadsheets skip leading spaces, and some take the full-width signs for the plain ones. */
const FORMULA_START = /^'*\s*[=+\-@＝＋－＠]/;

function withoutFormula(text: string): string {
  return FORMULA_START.test(text) ? `'${text}` : text;
}

/** The text of a cell that `toCsv` wrote, without the apostrophe that it added. */
export function fromCsvCell(cell: string): string {
  return cell.startsWith("'") && FORMULA_START.test(cell) ? cell.slice(1) : cell;
}

/** Several CSV documents as one, with every column that any of them has. */
export async function joinCsv(texts: readonly string[]): Promise<string> {
  const [{ parse }, { stringify }] = await Promise.all([import("csv-parse/sync"), import("csv-stringify/sync")]);
  const rows = texts.flatMap((text) => parse<Record<string, string>>(text, { columns: true }));
  return stringify(rows, { header: true, columns: [...new Set(rows.flatMap(Object.keys))] });
}

/** Excel needs a byte-order mark to read anything beyond ASCII. Without such text, scripts are spared the mark. */
export function forSpreadsheets(csv: string): string {
  return /[^\p{ASCII}]/u.test(csv) ? `\ufeff${csv}` : csv;
}
