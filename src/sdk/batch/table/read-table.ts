import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import path from "node:path";
import { method } from "../../advice.js";
import { InputError, systemCode } from "../../errors.js";
import { Findings } from "../../metadata/messages.js";
import { parseText, treeOf } from "../../metadata/read/parse.js";
import { decodeText } from "../../metadata/read/text-file.js";
import { isBranch, isNull, placeOf, type Tree } from "../../metadata/read/tree.js";
import { isResultsFile } from "../results-file.js";
import type { BatchOptions } from "../types.js";
import { readDelimited } from "./delimited.js";
import { readFolders } from "./folders.js";
import { countHeadings } from "./header.js";
import { readSheetRows } from "./sheet-rows.js";
import { tableRow } from "./table-row.js";
import { type HeadingRules, MAX_ROWS, type SheetRow, type Table, tooManyRows, unreadableTable } from "./types.js";

const MAX_BYTES = 100_000_000;
const ZIP_SIGNATURE = "504b0304";
/** Excel's format before 2007, in which it also wraps a workbook that has a password. */
const OLD_EXCEL_SIGNATURE = "d0cf11e0";

/** Reads the rows to deposit. What is wrong with one row is noted in that row; the rest is thrown. */
export async function readTable(
  options: Pick<BatchOptions, "table" | "rows" | "sheet">,
  rules: HeadingRules,
): Promise<Table> {
  const given = [options.table ?? []].flat();
  if ((given.length === 0) === (options.rows === undefined)) {
    throw new InputError("usage", "A batch takes either `table` or `rows`.");
  }
  const table = options.rows ? readList(treeOf(options.rows), undefined) : await readPaths(given, options.sheet, rules);
  const name = given[0] ?? "The list";
  if (table.rows.length > MAX_ROWS) throw tooManyRows(name);
  if (table.rows.length > 0) return table;
  throw new InputError("empty_table", `${name} has no rows to deposit.`, {
    hint: `Put one record in each row below the headings. ${method("batchTemplate")} gives a table to start from.`,
  });
}

async function readPaths(given: readonly string[], sheet: string | undefined, rules: HeadingRules): Promise<Table> {
  // On a second run, a shell's * takes in the first run's results too.
  const paths = given.length > 1 ? given.filter((each) => !isResultsFile(each)) : given;
  const files: string[] = [];
  for (const each of paths) if (!(await examine(each)).isDirectory()) files.push(each);
  const [file] = files;
  if (file === undefined) return readFolders(paths);
  if (paths.length > 1) {
    throw new InputError("usage", `${file} is not a folder.`, { hint: "Name one table, or any number of folders." });
  }
  return readTableFile(file, sheet, rules);
}

function examine(file: string) {
  return stat(file).catch((error) => Promise.reject(cannotOpen(file, error)));
}

/** The limit holds for what arrives, since a pipe or a device has no size to ask for. */
async function readBytes(file: string): Promise<Buffer> {
  const isSmall = (await examine(file)).size <= MAX_BYTES;
  const chunks = isSmall
    ? await createReadStream(file, { end: MAX_BYTES, highWaterMark: 1 << 20 })
        .toArray()
        .catch((error) => Promise.reject(cannotOpen(file, error)))
    : [];
  if (isSmall && chunks.reduce((size, chunk) => size + chunk.length, 0) <= MAX_BYTES) return Buffer.concat(chunks);
  throw new InputError("file_too_large", `${file} is over 100 MB, which is too large for a table.`, {
    hint: "Name the table that lists the records. The data files go into its `paths` column.",
  });
}

function cannotOpen(file: string, cause: unknown): InputError {
  const code = systemCode(cause);
  if (code !== "ENOENT") return unreadableTable(file, `${code}.`, "Check the path and its permissions.", cause);
  return new InputError("no_such_file", `There is no file or folder ${file}.`, { hint: "Check the path.", cause });
}

/** The content decides how a file is read, because a name such as `export.xls` often hides CSV. */
async function readTableFile(file: string, sheet: string | undefined, rules: HeadingRules): Promise<Table> {
  const bytes = await readBytes(file);
  const { name } = path.parse(file);
  const knownHeadings = (row: SheetRow) => countHeadings(row, rules);
  const signature = bytes.subarray(0, 4).toString("hex");
  if (signature === ZIP_SIGNATURE) {
    const { readWorkbook } = await import("./workbook.js");
    const { rows, sheetName } = await readWorkbook(bytes, file, sheet, knownHeadings);
    return { ...readSheetRows(rows, file, rules), name: sheetName ? `${name}.${sheetName}` : name };
  }
  if (signature === OLD_EXCEL_SIGNATURE) {
    throw unreadableTable(
      file,
      "it is in Excel's old format, or has a password.",
      "Save it as XLSX or CSV, with no password.",
    );
  }
  if (sheet !== undefined) throw new InputError("usage", `${file} is not a workbook, so it has no sheets.`);

  const { text, guessed } = decodeText(bytes);
  if (text.includes("\0")) throw unreadableTable(file, "it is not text.", "Name a CSV, TSV, XLSX, YAML or JSON file.");
  const findings = new Findings();
  if (guessed) findings.warn("", "encoding_guessed", {}, { file });
  const isList = /\.(ya?ml|json)$/i.test(file) || /^\s*(\[\s*\{|---\s*\n|- \w+: )/.test(text);
  if (isList && entriesIn(text) > MAX_ROWS) throw tooManyRows(file);
  const table = isList
    ? readList(await parseText(text, file, findings), file)
    : readSheetRows(readDelimited(text, file, knownHeadings), file, rules);
  return { ...table, name, warnings: findings.problems };
}

/** Counts a list's entries much sooner than they can be read with their lines and columns. */
function entriesIn(text: string): number {
  try {
    const list: unknown = JSON.parse(text);
    return Array.isArray(list) ? list.length : 0;
  } catch {
    return text.match(/^-\s/gm)?.length ?? 0;
  }
}

function readList(list: Tree, file: string | undefined): Table {
  const folder = path.dirname(file ?? ".");
  if (isNull(list) || list === undefined) return { folder, rows: [], warnings: [] };
  if (!Array.isArray(list)) {
    const hint = 'Start each record with "- " in YAML, or put them all inside [ ] in JSON.';
    throw unreadableTable(file ?? "the rows", "it is not a list of records.", hint);
  }
  const rows = list.map((entry, index) => {
    const place = placeOf(entry) ?? { file };
    const message = "An entry of the list has to be `key: value` pairs.";
    const problems = isBranch(entry) ? [] : [{ field: "", message, severity: "error" as const, ...place }];
    return tableRow(isBranch(entry) ? entry : {}, { number: index + 1, place, problems }, folder);
  });
  return { folder, rows, warnings: [] };
}
