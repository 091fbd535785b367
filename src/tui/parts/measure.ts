import stringWidth from "string-width";
import { plainText } from "../../sdk/index.js";
import { drawable, drawableLine } from "../drawable.js";

const segmenter = new Intl.Segmenter();
const ASCII = /^[ -~]*$/;
const widths = new Map<string, number>();
/** Segmenting takes quadratic time, so long text goes in pieces. */
const PIECE = 500;

/** What a reader takes for single characters: a letter with its accents, or a whole emoji. */
export function* graphemes(text: string): Generator<string> {
  for (let at = 0; at < text.length; ) {
    const piece = text.slice(at, at + PIECE);
    const found = ASCII.test(piece) ? [...piece] : Array.from(segmenter.segment(piece), ({ segment }) => segment);
    // The piece may end inside a grapheme, or inside a surrogate pair of one.
    if (at + PIECE < text.length && found.length > 2) found.length -= 2;
    for (const grapheme of found) {
      at += grapheme.length;
      yield grapheme;
    }
  }
}

/** The columns that one grapheme takes. */
export function cellsOf(grapheme: string): number {
  const width = widths.get(grapheme) ?? stringWidth(drawableLine(grapheme));
  widths.set(grapheme, width);
  return width;
}

export function widthOf(text: string): number {
  if (ASCII.test(text)) return text.length;
  let width = 0;
  for (const grapheme of graphemes(text)) width += cellsOf(grapheme);
  return width;
}

/** The longest start of `text` that fits in `width` columns. */
export function head(text: string, width: number): string {
  let used = 0;
  let end = 0;
  for (const grapheme of graphemes(text)) {
    used += cellsOf(grapheme);
    if (used > width) break;
    end += grapheme.length;
  }
  return text.slice(0, end);
}

/** One safe line of at most `width` columns, with `…` where it was cut. */
export function clip(text: string, width: number): string {
  const line = drawableLine(text);
  if (head(line, width).length === line.length) return line;
  return width < 1 ? "" : `${head(line, width - 1)}…`;
}

/** `clip`, padded to exactly `width` columns. */
export function fit(text: string, width: number, align: "left" | "right" = "left"): string {
  const line = clip(text, width);
  const padding = " ".repeat(Math.max(width - widthOf(line), 0));
  return align === "left" ? line + padding : padding + line;
}

/** Where each row starts and ends when `text` is wrapped: at spaces, or anywhere in a script that has none. */
export function wrapRows(text: string, width: number): { start: number; end: number }[] {
  const rows: { start: number; end: number }[] = [];
  let at = 0;
  for (const line of text.split("\n")) {
    let [start, used, gap, usedAtGap] = [at, 0, at, 0];
    for (const grapheme of graphemes(line)) {
      const cells = cellsOf(grapheme);
      if (cells > 1 && !/[、。，）」』：；？！]/.test(grapheme)) [gap, usedAtGap] = [at, used];
      while (used + cells > width && at > start) {
        const cut = gap > start ? gap : at;
        rows.push({ start, end: cut });
        [start, used] = [cut, cut === at ? 0 : used - usedAtGap];
      }
      at += grapheme.length;
      used += cells;
      if (grapheme === " ") [gap, usedAtGap] = [at, used];
    }
    rows.push({ start, end: at++ });
  }
  return rows;
}

/** Safe lines of at most `width` columns. Past `most` lines, the last ends in `…`. */
export function wrapText(text: string, width: number, most = Number.POSITIVE_INFINITY): string[] {
  const plain = drawable(plainText(text)).replaceAll("\t", "  ");
  const lines = wrapRows(plain, width).map(({ start, end }) => plain.slice(start, end).trimEnd());
  if (lines.length <= most) return lines;
  return [...lines.slice(0, most - 1), `${head(lines[most - 1] ?? "", width - 1)}…`];
}

export function clamp(value: number, least: number, most: number): number {
  return Math.max(least, Math.min(value, most));
}
