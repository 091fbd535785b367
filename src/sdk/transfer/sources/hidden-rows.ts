import { unzipSync } from "fflate";

/** A sheet that unpacks to more than this is not looked at. */
const MAX_SHEET_BYTES = 200_000_000;

const ROW_END = /<\/(?:\w+:)?row>/;
const HIDDEN_ROW_START = /<(?:\w+:)?row\b(?=[^>]*\shidden="(?:1|true)")([^>]*[^/>])>/;
const VALUE = /<(?:\w+:)?(?:v|t)(?: [^>]*)?>[^<]/;

/** The XML of each row of a sheet that holds a value. */
export function filledRows(sheet: Uint8Array): string[] {
  const rows = Buffer.from(sheet).toString("latin1").split(ROW_END);
  return rows.filter((row) => VALUE.test(row));
}

/** The numbers of a sheet's rows that hold a value, and that a person or a filter has hidden. */
export function hiddenRows(sheet: Uint8Array): number[] {
  const starts = filledRows(sheet).flatMap((row) => HIDDEN_ROW_START.exec(row)?.[1] ?? []);
  return starts.map((attributes) => Number(/\sr="(\d+)"/.exec(attributes)?.[1] ?? 0));
}

/** The same for all sheets of an XLSX workbook. A file that is no workbook has none. */
export function hiddenRowsOfWorkbook(bytes: Uint8Array): number[] {
  let unpacked = 0;
  try {
    const sheets = unzipSync(bytes, {
      filter({ name, originalSize }) {
        const isSheet = /^xl\/worksheets\/[^/]+\.xml$/.test(name);
        if (isSheet) unpacked += originalSize;
        return isSheet && unpacked <= MAX_SHEET_BYTES;
      },
    });
    return Object.values(sheets).flatMap(hiddenRows);
  } catch {
    return [];
  }
}
