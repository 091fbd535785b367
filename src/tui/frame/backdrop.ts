import { stripVTControlCharacters } from "node:util";
import { cellsOf, graphemes } from "../parts/measure.js";

// Ink shifts the rest of a row when a dialog's edge covers half of a wide character. So behind a dialog, each wide
// character is laid out as two narrow stand-ins from a private-use plane, and put back once the frame is composed.

const FIRST_STAND_IN = 0x100000;
const RIGHT_HALF = "\u{10fffd}";
const HALVES = /([\u{100000}-\u{10fffc}])(\u{10fffd})?|\u{10fffd}/gu;
const [DIM, NOT_DIM] = ["\u001b[2m", "\u001b[22m"];

const leftHalves = new Map<string, string>();
const originals = new Map<string, string>();

function inHalves(grapheme: string): string {
  const cells = cellsOf(grapheme);
  if (cells < 2) return grapheme;
  const leftHalf = leftHalves.get(grapheme) ?? String.fromCodePoint(FIRST_STAND_IN + leftHalves.size);
  leftHalves.set(grapheme, leftHalf);
  originals.set(leftHalf, cells === 2 ? grapheme : "  ");
  return leftHalf + RIGHT_HALF.repeat(cells - 1);
}

/** A line of the screen as it is drawn behind a dialog: dim, and safe to be covered from any column. */
export function asBackdrop(line: string): string {
  return DIM + Array.from(graphemes(stripVTControlCharacters(line)), inHalves).join("") + NOT_DIM;
}

/** Puts the wide characters back into a frame. One that a dialog half covers becomes a space. */
export function joinHalves(frame: string): string {
  return frame.replace(HALVES, (_, left?: string, right?: string) => (left && right && originals.get(left)) || " ");
}
