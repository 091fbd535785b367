import path from "node:path";
import { strFromU8, unzipSync } from "fflate";
import { Parser } from "htmlparser2";
import { InputError } from "../../errors.js";
import { filledRows, hiddenRows } from "../../transfer/sources/hidden-rows.js";
import { columnNumber } from "./header.js";
import type { SHEET_LIMITS } from "./types.js";

// read-excel-file gives a workbook's values. This file reads what it leaves out and a person sees all the same: which
// sheets and rows are hidden, how each number is formatted, which cells are merged, and which formulas have no result.

const MAX_UNPACKED_BYTES = 400_000_000;

/** The built-in formats that matter here, by their id. The other built-in dates all show a day and a year. */
const BUILT_IN_FORMATS: Record<string, string> = {
  ...{ 2: "0.00", 4: "#,##0.00", 16: "d-mmm", 17: "mmm-yy" },
  ...Object.fromEntries([18, 19, 20, 21, 32, 33, 45, 46, 47].map((id) => [id, "h:mm"])),
  // These differ between China, Japan and Korea. In Japan they show a month of a year, and a day of a month.
  ...{ 34: "yyyy m", 52: "yyyy m", 55: "yyyy m", 35: "m d", 53: "m d", 56: "m d" },
};

export interface SheetLayout {
  /** Number formats, such as `0.00` or `mmm-yy`, by cell address. */
  formats: Map<string, string>;
  /** The addresses of the cells whose formula failed or was never calculated. */
  failed: Set<string>;
  /** Ranges such as `B2:B5`. */
  merged: string[];
  /** The number that each formatted cell holds. For a date, it counts days. */
  numbers: Map<string, number>;
  countsFrom1904: boolean;
  /** How far the cells with values reach. */
  size: typeof SHEET_LIMITS;
}

export interface WorkbookLayout {
  visibleSheets: string[];
  sheet(name: string): SheetLayout;
  hiddenRows(name: string): number[];
  /** How many of a sheet's rows hold a value. This is much quicker than reading them. */
  countRows(name: string): number;
}

type Attributes = Record<string, string | undefined>;
interface Handlers {
  open?(tag: string, attributes: Attributes): void;
  close?(tag: string): void;
  text?(text: string): void;
}

const withoutPrefix = (name: string) => name.slice(name.indexOf(":") + 1);

function walk(xml: Uint8Array | undefined, { open, close, text }: Handlers): void {
  const handlers = {
    onopentag: (tag: string, attributes: Attributes) => open?.(withoutPrefix(tag), attributes),
    onclosetag: (tag: string) => close?.(withoutPrefix(tag)),
    ontext: text,
  };
  if (xml) new Parser(handlers, { xmlMode: true }).end(strFromU8(xml));
}

/** Gives `undefined` for an archive that is not an XLSX workbook. */
export function readLayout(bytes: Uint8Array, file: string): WorkbookLayout | undefined {
  let unpacked = 0;
  const parts = unzipSync(bytes, {
    filter({ name, originalSize }) {
      if (!/\.(xml|rels)$/.test(name)) return false;
      unpacked += originalSize;
      if (unpacked <= MAX_UNPACKED_BYTES) return true;
      throw new InputError("file_too_large", `${file} unpacks to over 400 MB, which is too large for a table.`, {
        hint: "Save the sheet that lists the records as CSV.",
      });
    },
  });
  if (!parts["xl/workbook.xml"]) return undefined;

  const targets = new Map<string | undefined, string>();
  walk(parts["xl/_rels/workbook.xml.rels"], {
    open: (_tag, { Id, Target = "" }) => targets.set(Id, path.posix.resolve("/xl", Target).slice(1)),
  });
  const sheetParts = new Map<string, string>();
  const visibleSheets: string[] = [];
  let countsFrom1904 = false;
  walk(parts["xl/workbook.xml"], {
    open(tag, { name = "", state = "visible", date1904, ...others }) {
      if (date1904 === "1" || date1904 === "true") countsFrom1904 = true;
      if (tag !== "sheet") return;
      const id = Object.entries(others).find(([key]) => withoutPrefix(key) === "id")?.[1];
      sheetParts.set(name, targets.get(id) ?? "");
      if (state === "visible") visibleSheets.push(name);
    },
  });
  const formats = readFormats(parts["xl/styles.xml"]);
  const xmlOf = (name: string) => parts[sheetParts.get(name) ?? ""];
  return {
    visibleSheets,
    sheet: (name) => ({ ...readSheetLayout(xmlOf(name), formats), countsFrom1904 }),
    hiddenRows: (name) => hiddenRows(xmlOf(name) ?? new Uint8Array()),
    countRows: (name) => filledRows(xmlOf(name) ?? new Uint8Array()).length,
  };
}

/** The number format of each cell style, in the order that cells refer to them. */
function readFormats(xml: Uint8Array | undefined): (string | undefined)[] {
  const codes = new Map<string | undefined, string | undefined>(Object.entries(BUILT_IN_FORMATS));
  const formats: (string | undefined)[] = [];
  let inCellStyles = false;
  walk(xml, {
    open(tag, { numFmtId, formatCode }) {
      if (tag === "numFmt") codes.set(numFmtId, formatCode);
      if (tag === "cellXfs") inCellStyles = true;
      if (tag === "xf" && inCellStyles) formats.push(codes.get(numFmtId));
    },
    close(tag) {
      if (tag === "cellXfs") inCellStyles = false;
    },
  });
  return formats;
}

function readSheetLayout(xml: Uint8Array | undefined, formats: readonly (string | undefined)[]) {
  const size = { rows: 0, columns: 0, cells: 0 };
  const layout: Omit<SheetLayout, "countsFrom1904"> = {
    formats: new Map(),
    failed: new Set(),
    merged: [],
    numbers: new Map(),
    size,
  };
  let cell: Attributes = {};
  let hasFormula = false;
  let hasValue = false;
  let inValue = false;
  walk(xml, {
    open(tag, attributes) {
      if (tag === "c") [cell, hasFormula, hasValue] = [attributes, false, false];
      if (tag === "f") hasFormula = true;
      if (tag === "mergeCell" && attributes.ref) layout.merged.push(attributes.ref);
      inValue = tag === "v";
    },
    text(text) {
      hasValue ||= inValue;
      if (inValue && cell.s && cell.r && (cell.t ?? "n") === "n") layout.numbers.set(cell.r, Number(text));
    },
    close(tag) {
      inValue = false;
      if (tag !== "c" || cell.r === undefined) return;
      if (hasValue || cell.t === "inlineStr") {
        size.rows = Math.max(size.rows, Number(cell.r.replace(/^\D+/, "")));
        size.columns = Math.max(size.columns, columnNumber(cell.r.replace(/\d+$/, "")));
        size.cells = size.rows * size.columns;
      }
      const format = formats[Number(cell.s ?? 0)];
      if (format && hasValue) layout.formats.set(cell.r, format);
      const isUncalculated = hasFormula && !hasValue && cell.t !== "str";
      if (cell.t === "e" || isUncalculated) layout.failed.add(cell.r);
    },
  });
  return layout;
}
