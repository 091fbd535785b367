import { plainLine } from "../sdk/text.js";

/** Direction marks and other characters with no width. Ink would give each a column, and the terminal none. */
const INVISIBLE = /[\u00ad\u061c\u200b\u200e\u200f\u2060\ufeff]/g;
const THAI_SARA_AM = /([\u0e48-\u0e4b]?)\u0e33/g;
const CONJUNCT = /([\u094d\u09cd\u0acd\u0b4d\u0c4d\u0d4d])\u200d?(?=\p{L})/gu;
const ZERO_WIDTH_NON_JOINER = "\u200c";

/**
 * The same text, spelt so that Ink and a terminal agree on its width. Ink gives one column to a Thai syllable that ends
 * in SARA AM and to an Indic conjunct, while a terminal gives one to each letter, so both are written in their parts.
 * This is only for drawing: what is saved stays as it was typed.
 */
export function drawable(text: string): string {
  return text
    .replace(INVISIBLE, "")
    .replace(THAI_SARA_AM, "\u0e4d$1\u0e32")
    .replace(CONJUNCT, `$1${ZERO_WIDTH_NON_JOINER}`);
}

/** One line of drawable text that cannot steer the terminal. */
export function drawableLine(text: string): string {
  return drawable(plainLine(text));
}
