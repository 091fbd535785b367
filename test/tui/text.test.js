import fc from "fast-check";
import stringWidth from "string-width";
import { describe, expect, test } from "vitest";
import { clip, fit, graphemes, wrapRows, wrapText } from "../../src/tui/parts/measure.js";
import { editText } from "../../src/tui/parts/text-buffer.js";

const FAMILY = "👨‍👩‍👧";
const pieces = fc.constantFrom("a", "word", " ", "\n", "潮", "。", FAMILY, "e\u0301", "🇸🇪");
const texts = fc.array(pieces, { maxLength: 40 }).map((parts) => parts.join(""));
const segments = (text) => [...new Intl.Segmenter().segment(text)];

/** Applies keys to text in which `|` marks the cursor. A key in quotes is typed. */
function after(marked, keys, wrapAt) {
  let buffer = { text: marked.replace("|", ""), cursor: marked.indexOf("|") };
  for (const name of keys) {
    buffer = editText(buffer, name.startsWith("'") ? { name: "paste", text: name.slice(1, -1) } : { name }, wrapAt);
    if (!buffer) return undefined;
  }
  return `${buffer.text.slice(0, buffer.cursor)}|${buffer.text.slice(buffer.cursor)}`;
}

describe("editing text", () => {
  test.each([
    [`a${FAMILY}|`, ["backspace"], "a|"],
    ["|e\u0301x", ["delete"], "|x"],
    [`|${FAMILY}潮`, ["right", "'x'"], `${FAMILY}x|潮`],
    ["|", ["backspace", "left", "delete", "right"], "|"],
    ["one two  |", ["ctrl+w"], "one |"],
    ["one two|", ["ctrl+left", "ctrl+left", "ctrl+right"], "one| two"],
    ["one |two", ["ctrl+k"], "one |"],
    ["one |two", ["ctrl+u"], "|two"],
    ["o|ne", ["home", "'<'", "end", "'>'"], "<one>|"],
    ["|", ["'one\ntwo\n'"], "one two|"],
    ["one|", ["enter"], undefined],
    ["one|", ["ctrl+s"], undefined],
  ])("on one line, %j after %j is %j", (start, keys, end) => expect(after(start, keys)).toBe(end));

  test.each([
    ["one|", ["enter", "'two'"], "one\ntwo|"],
    ["one\n|two", ["backspace"], "one|two"],
    ["潮汐表\nabcd|", ["up"], "潮汐|表\nabcd"],
    ["al|pha beta gamma", ["down"], "alpha beta ga|mma"],
    ["one\ntw|o", ["home"], "one\n|two"],
    ["o|ne\ntwo", ["up"], undefined],
    ["one\ntw|o", ["down"], undefined],
  ])("on several lines, %j after %j is %j", (start, keys, end) => expect(after(start, keys, 12)).toBe(end));

  test("never leaves the cursor inside a grapheme", () => {
    const moves = ["left", "right", "up", "down", "backspace", "delete", "ctrl+w", "ctrl+left", "ctrl+right", "home"];
    const key = fc.oneof(
      fc.constantFrom(...moves).map((name) => ({ name })),
      fc.oneof(pieces, fc.constant("\u0301")).map((text) => ({ name: "paste", text })),
    );
    const onEdges = fc.property(texts, fc.array(key), (text, keys) => {
      let buffer = { text, cursor: text.length };
      for (const one of keys) {
        buffer = editText(buffer, one, 7) ?? buffer;
        expect([...segments(buffer.text).map(({ index }) => index), buffer.text.length]).toContain(buffer.cursor);
      }
    });
    fc.assert(onEdges, { seed: 1, numRuns: 300 });
  });
});

describe("measuring text", () => {
  test("finds the graphemes of a long text, which it reads in pieces", () => {
    const text = `ab${FAMILY}e\u0301🇸🇪🇸🇪潮`.repeat(200);
    expect([...graphemes(text)]).toEqual(segments(text).map(({ segment }) => segment));
  });

  test("wraps within the width and loses nothing", () => {
    const whole = fc.property(texts, fc.integer({ min: 2, max: 20 }), (text, width) => {
      const rows = wrapRows(text, width).map(({ start, end }) => text.slice(start, end));
      expect(rows.join("")).toBe(text.replaceAll("\n", ""));
      for (const row of rows) expect(stringWidth(row)).toBeLessThanOrEqual(width);
      expect(stringWidth(fit(text, width))).toBe(width);
    });
    fc.assert(whole, { seed: 1, numRuns: 300 });
  });

  test("breaks at spaces, and marks what it cuts", () => {
    expect(wrapText("tide gauge readings", 12)).toEqual(["tide gauge", "readings"]);
    expect(wrapText("tide gauge readings", 12, 1)).toEqual(["tide gauge…"]);
    expect(clip("潮汐表です", 6)).toBe("潮汐…");
    expect(clip("a\u001b]52;c;eA==\u0007\u001b[2Jb\nc", 10)).toBe("ab c");
  });
});
