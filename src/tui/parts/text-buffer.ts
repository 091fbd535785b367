import { plainLine, plainText } from "../../sdk/text.js";
import type { Key } from "../terminal/keys.js";
import { graphemes, head, widthOf, wrapRows } from "./measure.js";

/** Text being edited. `cursor` is an offset into it, and never inside a grapheme. */
export interface TextBuffer {
  text: string;
  cursor: number;
}

function lineStart({ text, cursor }: TextBuffer): number {
  return text.slice(0, cursor).lastIndexOf("\n") + 1;
}

function lineEnd({ text, cursor }: TextBuffer): number {
  const end = text.indexOf("\n", cursor);
  return end < 0 ? text.length : end;
}

/** The edges of the grapheme that holds the code unit at `offset`. */
export function graphemeAt(text: string, offset: number): [start: number, end: number] {
  let start = lineStart({ text, cursor: offset });
  for (const grapheme of graphemes(text.slice(start))) {
    if (start + grapheme.length > offset) return [start, start + grapheme.length];
    start += grapheme.length;
  }
  return [text.length, text.length];
}

const before = ({ text, cursor }: TextBuffer) => graphemeAt(text, Math.max(cursor - 1, 0))[0];
const after = ({ text, cursor }: TextBuffer) => graphemeAt(text, cursor)[1];

function wordStart({ text, cursor }: TextBuffer): number {
  let at = text.slice(0, cursor).trimEnd().length;
  while (at > 0 && !/\s/.test(text.charAt(at - 1))) at--;
  return graphemeAt(text, at)[0];
}

function wordEnd({ text, cursor }: TextBuffer): number {
  return graphemeAt(text, cursor + (/^\s*\S*/.exec(text.slice(cursor))?.[0].length ?? 0))[0];
}

type Reach = (buffer: TextBuffer) => number;

const MOVES: Record<string, Reach> = {
  left: before,
  right: after,
  home: lineStart,
  "ctrl+a": lineStart,
  end: lineEnd,
  "ctrl+e": lineEnd,
  "ctrl+left": wordStart,
  "alt+left": wordStart,
  "ctrl+right": wordEnd,
  "alt+right": wordEnd,
  "ctrl+home": () => 0,
  "ctrl+end": ({ text }) => text.length,
};

const ERASES: Record<string, Reach> = {
  backspace: before,
  delete: after,
  "ctrl+w": wordStart,
  "ctrl+u": lineStart,
  "ctrl+k": lineEnd,
};

function replace({ text, cursor }: TextBuffer, to: number, typed: string): TextBuffer {
  const start = text.slice(0, Math.min(cursor, to)) + typed;
  const whole = start + text.slice(Math.max(cursor, to));
  // What now stands on both sides of the cursor may have joined into one grapheme.
  const [from, end] = graphemeAt(whole, start.length);
  return { text: whole, cursor: from === start.length ? from : end };
}

/** The rows of a wrapped buffer, and the one that holds its cursor. */
export function layOut({ text, cursor }: TextBuffer, width: number) {
  const rows = wrapRows(text, width);
  return { rows, row: rows.findLastIndex(({ start }) => start <= cursor) };
}

function moveRow(buffer: TextBuffer, by: number, width: number): TextBuffer | undefined {
  const { text, cursor } = buffer;
  const { rows, row } = layOut(buffer, width);
  const target = rows[row + by];
  if (!target) return undefined;
  const column = widthOf(text.slice(rows[row]?.start, cursor));
  const offset = target.start + head(text.slice(target.start, target.end), column).length;
  // The end of a wrapped row is the start of the next.
  return { text, cursor: offset === rows[row + by + 1]?.start ? before({ text, cursor: offset }) : offset };
}

/**
 * The buffer after one key, or `undefined` if the key is not for it. `wrapAt` makes it a text of several lines,
 * wrapped at that width; without it, pasted line breaks become spaces.
 */
export function editText(buffer: TextBuffer, key: Key, wrapAt?: number): TextBuffer | undefined {
  if (key.text !== undefined) {
    const typed = wrapAt === undefined ? plainLine(key.text.replace(/\n+$/, "")) : plainText(key.text);
    return replace(buffer, buffer.cursor, typed);
  }
  const move = MOVES[key.name];
  if (move) return { text: buffer.text, cursor: move(buffer) };
  const erase = ERASES[key.name];
  if (erase) return replace(buffer, erase(buffer), "");
  if (wrapAt === undefined) return undefined;
  if (key.name === "enter") return replace(buffer, buffer.cursor, "\n");
  return key.name === "up" || key.name === "down" ? moveRow(buffer, key.name === "up" ? -1 : 1, wrapAt) : undefined;
}
