import stringWidth from "string-width";
import { plainLine } from "../../sdk/text.js";

/** Rows as lines with aligned columns. The last column is never padded or cut, so put the long text there. */
export function table(rows: readonly (readonly (string | number | null | undefined)[])[]): string[] {
  const cells = rows.map((row) => row.map((cell) => plainLine(String(cell ?? ""))));
  const widths: number[] = [];
  for (const row of cells) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, stringWidth(cell));
  }
  const pad = (cell: string, column: number) => cell + " ".repeat((widths[column] ?? 0) - stringWidth(cell));
  return cells.map((row) => row.map(pad).join("  ").trimEnd());
}
