import stringWidth from "string-width";
import { plainText } from "../../sdk/text.js";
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

/** Like `clip`, but keeps the last third of the text. */
export function clipMiddle(text: string, width: number): string {
  const line = drawableLine(text);
  if (widthOf(line) <= width) return line;
  const reversed = [...graphemes(line)].reverse();
  const kept = [...graphemes(head(reversed.join(""), Math.floor(width / 3)))].length;
  const end = reversed.slice(0, kept).reverse().join("");
  return clip(line, width - widthOf(end)) + end;
}

/** `clip`, padded to exactly `width` columns. */
export function fit(text: string, width: number, align: "left" | "right" = "left"): string {
  const line = clip(text, width);
  const padding = " ".repeat(Math.max(width - widthOf(line), 0));
  return align === "left" ? line + padding : padding + line;
}

/** Chinese and Japanese lines may break before any character but these. */
const CLOSING_PUNCTUATION = /[、。，）」』：；？！]/;
const THAI = /\p{Script=Thai}/u;
const wordSegmenter = new Intl.Segmenter("th", { granularity: "word" });

/** Thai has no spaces between words, so a dictionary finds where they start. */
function thaiWordStarts(line: string): Set<number> {
  if (!THAI.test(line) || line.length > 10 * PIECE) return new Set();
  const words = [...wordSegmenter.segment(line)].filter(({ segment }) => THAI.test(segment));
  return new Set(words.map(({ index }) => index));
}

/** Where each row starts and ends when `text` is wrapped: at spaces, or as a script without spaces allows. */
export function wrapRows(text: string, width: number): { start: number; end: number }[] {
  const rows: { start: number; end: number }[] = [];
  let at = 0;
  for (const line of text.split("\n")) {
    const [lineStart, wordStarts] = [at, thaiWordStarts(line)];
    let [start, used] = [at, 0];
    let lastBreak = { at, used };
    for (const grapheme of graphemes(line)) {
      const cells = cellsOf(grapheme);
      const isIdeograph = cells > 1 && !/\p{M}|\u0e33/u.test(grapheme) && !CLOSING_PUNCTUATION.test(grapheme);
      if (isIdeograph || wordStarts.has(at - lineStart)) lastBreak = { at, used };
      while (used + cells > width && at > start) {
        const cut = lastBreak.at > start ? lastBreak : { at, used };
        rows.push({ start, end: cut.at });
        [start, used] = [cut.at, used - cut.used];
      }
      at += grapheme.length;
      used += cells;
      if (grapheme === " ") lastBreak = { at, used };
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
