// Writes records as a table that a batch reads back. Each field has one column, or one for each part if it is a map, so
// that deleting a column never changes another. Every cell is read back before it is written.

import { writeFile } from "node:fs/promises";
import { stringify as toYaml } from "yaml";
import * as z from "zod";
import { option } from "../advice.js";
import { flag } from "../arguments.js";
import { fieldDigests } from "../deposit/memory.js";
import { locate } from "../endpoints/locate.js";
import type { RecordRef } from "../endpoints/record-ref.js";
import { InputError, StateError, systemCode } from "../errors.js";
import { inParallel } from "../in-parallel.js";
import { applyPatch, toBody } from "../metadata/body.js";
import { differingFields } from "../metadata/compare.js";
import { readRecord } from "../metadata/read.js";
import { fieldsOf } from "../metadata/sections.js";
import { isObject } from "../metadata/values/objects.js";
import { shortRecord } from "../metadata/write.js";
import type { Profile } from "../profile.js";
import { CallOptions, type Session } from "../session.js";
import { unwritable } from "../transfer/download/paths.js";
import type { RecordBody } from "../wire/metadata.js";
import type { RepoRecord } from "../wire/record.js";
import { forSpreadsheets } from "./csv.js";
import { guardedCell, KEPT_AS_IT_IS, pulledCell } from "./table/pulled.js";
import { readSheetRows } from "./table/sheet-rows.js";
import { MAX_ROWS, tooManyRows } from "./table/types.js";

export const PullTableOptions = z.object({
  ...CallOptions.shape,
  /** Takes what is published even where a record has a pending correction. */
  published: flag.optional(),
  /** Replaces a file that is there. */
  overwrite: flag.optional(),
});
export type PullTableOptions = z.infer<typeof PullTableOptions>;

/** The most that a cell of Excel holds. */
const MAX_CELL_LENGTH = 32_767;

/** These columns come first, and are there even if no record fills them. */
const USUAL_COLUMNS =
  "record #status #doi title type creators description date version publisher license keywords".split(" ");

type Cells = Record<string, string>;

const oneLineYaml = (value: unknown) =>
  toYaml(value, { collectionStyle: "flow", lineWidth: 0, flowCollectionPadding: false, blockQuote: false }).trim();

/** An entry of a list as people type it, if it is simple enough for that. */
function plainEntry(entry: unknown): string | undefined {
  if (!isObject(entry)) return String(entry);
  const { name, orcid, organization, ...others } = entry;
  if (Object.keys(others).length > 0) return undefined;
  if (organization) return `${organization} (organization)`;
  return name ? `${name}${orcid ? ` (${orcid})` : ""}` : undefined;
}

/** The cells for a key of the record file. With `asYaml`, a list is written in a form that holds anything. */
function cellsOf(heading: string, value: unknown, asYaml: boolean): Cells {
  const isOneEntry = isObject(value) && heading === "license";
  if (Array.isArray(value) || isOneEntry) {
    const entries = [value].flat();
    const plain = entries.map(plainEntry);
    const text = asYaml || plain.includes(undefined) ? `[${entries.map(oneLineYaml).join(",\n ")}]` : plain.join("; ");
    return { [heading]: text };
  }
  if (!isObject(value)) return { [heading]: String(value) };
  return Object.assign({}, ...Object.entries(value).map(([key, part]) => cellsOf(`${heading}.${key}`, part, asYaml)));
}

async function readsBackAs(part: RecordBody, cells: Cells, profile: Profile): Promise<boolean> {
  const rowOf = (number: number, texts: string[]) => ({ number, cells: texts.map((text) => ({ text: text.trim() })) });
  const guarded = Object.values(cells).map((text) => guardedCell(text, { isCsv: true }));
  if (guarded.some(({ length }) => length > MAX_CELL_LENGTH)) return false;
  try {
    const sheet = [
      rowOf(1, ["pulled", ...Object.keys(cells)]),
      rowOf(2, [pulledCell({ none: "00000000" }), ...guarded]),
    ];
    const [row] = readSheetRows(sheet, "", { profile }).rows;
    const { patch, problems } = await readRecord([row?.source ?? {}], { profile });
    const hasErrors = [...problems, ...(row?.problems ?? [])].some(({ severity }) => severity === "error");
    return !hasErrors && differingFields(applyPatch({ metadata: {} }, patch), part, profile).length === 0;
  } catch (error) {
    if (error instanceof InputError) return false;
    throw error;
  }
}

/** One field in the plainest form that reads back as the same. */
async function cellsOfField(field: string, value: unknown, profile: Profile): Promise<Cells> {
  const [section = "", ...rest] = field.split(".");
  const part = { metadata: {}, [section]: { [rest.join(".")]: value } } as RecordBody;
  // A value that has no short form stays in the server's, which most keys of the record file take too.
  const { metadata: inServerForm, keywords, subjects, ...short } = (await shortRecord(part)).data;
  // Keywords and the terms of a vocabulary are one list, and so they share a column.
  if (subjects) short.subjects = [keywords ?? [], subjects].flat();
  else if (keywords) short.keywords = keywords;
  const entries = Object.entries({ ...short, ...(isObject(inServerForm) && inServerForm) });
  const forms = [false, true].map(
    (asYaml): Cells => Object.assign({}, ...entries.map(([key, each]) => cellsOf(key, each, asYaml))),
  );
  for (const cells of forms) if (await readsBackAs(part, cells, profile)) return cells;
  return Object.fromEntries(Object.keys(forms[0] ?? {}).map((heading) => [heading, KEPT_AS_IT_IS]));
}

async function rowOf(record: RepoRecord, profile: Profile, form: { isCsv: boolean }): Promise<Cells> {
  const body = toBody(record);
  const { access: { record: visibility, files, embargo } = record.access } = body;
  const cells: Cells = { record: record.id, "#status": record.status, "#doi": record.pids.doi?.identifier ?? "" };
  const kept: Cells = {};
  for (const [field, value] of fieldsOf(body).filter(([name]) => /^(metadata|custom_fields)\./.test(name))) {
    for (const [heading, text] of Object.entries(await cellsOfField(field, value, profile))) {
      (text === KEPT_AS_IT_IS && value !== text ? kept : cells)[heading] = text;
    }
  }
  Object.assign(cells, { "access.record": visibility, "access.files": files });
  if (embargo?.active)
    Object.assign(cells, { "access.embargo.until": embargo.until, "access.embargo.reason": embargo.reason ?? "" });
  const guarded = Object.entries(cells).map(([heading, text]) => [heading, guardedCell(text, form)]);
  return { ...Object.fromEntries(guarded), ...kept, pulled: pulledCell(fieldDigests(body)) };
}

async function contentOf(grid: string[][], file: string): Promise<string | Buffer> {
  if (!/\.xlsx$/i.test(file)) {
    const { stringify } = await import("csv-stringify/sync");
    return forSpreadsheets(stringify(grid, { delimiter: /\.tsv$/i.test(file) ? "\t" : ",", quoted_match: /[;\t]/ }));
  }
  const { default: writeXlsx } = await import("write-excel-file/node");
  // The format `@` keeps what is typed into a cell as text, such as the version 1.10.
  const rows = grid.map((row, index) =>
    row.map((value) => ({ value, type: String, format: "@", ...(index === 0 && { fontWeight: "bold" as const }) })),
  );
  return writeXlsx(rows, { stickyRowsCount: 1, columns: grid[0]?.map(() => ({ width: 28 })) }).toBuffer();
}

export async function pullTable(session: Session, refs: readonly RecordRef[], file: string, options: PullTableOptions) {
  if (!/\.([ct]sv|xlsx)$/i.test(file))
    throw new InputError("usage", "The name of a table ends in .csv, .tsv or .xlsx.");
  if (refs.length > MAX_ROWS) throw tooManyRows("The list of records");
  const rows = new Map<RecordRef, Cells>();
  await inParallel(refs, options, async (ref) => {
    const record = await locate(session, ref, options.published ? ["published"] : ["draft", "published"], options);
    rows.set(ref, await rowOf(record, session.profile, { isCsv: !/\.xlsx$/i.test(file) }));
  });
  const distinct = [...new Map(refs.map((ref): Cells => rows.get(ref) ?? {}).map((row) => [row.record, row])).values()];
  const others = [...new Set(distinct.flatMap(Object.keys))].filter(
    (name) => name !== "pulled" && !USUAL_COLUMNS.includes(name),
  );
  const headings = [...USUAL_COLUMNS, ...others.sort(), "pulled"];
  const content = await contentOf([headings, ...distinct.map((row) => headings.map((name) => row[name] ?? ""))], file);
  await writeFile(file, content, { flag: options.overwrite ? "w" : "wx" }).catch((error) => {
    if (systemCode(error) !== "EEXIST") throw unwritable(file, error);
    throw new StateError("table_exists", `${file} exists, and may hold edits.`, {
      hint: `Choose another name, or add ${option("overwrite")}.`,
    });
  });
  return { file, ids: distinct.map((row) => row.record?.replace(/^'/, "") ?? "") };
}
