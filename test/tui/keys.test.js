import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { KeyDecoder } from "../../src/tui/terminal/keys.js";
import { KEY } from "../support/keys.js";

function decode(...chunks) {
  const decoder = new KeyDecoder();
  return [...chunks.flatMap((chunk) => decoder.push(chunk)), ...decoder.flush()];
}

const names = (...chunks) => decode(...chunks).map(({ name }) => name);

describe("the key decoder", () => {
  test.each([
    ["\u007f", "backspace"],
    ["\b", "backspace"],
    ["\u001b[3~", "delete"],
    ["\u001bOA", "up"],
    ["\u001b[1;5D", "ctrl+left"],
    ["\u001b[1;2B", "shift+down"],
    ["\u001bb", "alt+left"],
    ["\u001b[1~", "home"],
    ["\u001b[Z", "shift+tab"],
    ["\u001b[[A", "f1"],
    ["\u0013", "ctrl+s"],
    ["\r\n", "enter"],
    ["\u001b", "escape"],
    ["🌊", "🌊"],
  ])("reads %j as %s", (input, name) => expect(names(input)).toEqual([name]));

  test("keeps every key of one chunk, and an Esc among them", () => {
    expect(names(`a\r${KEY.down}\u001bq\u001b${KEY.up}`)).toEqual([
      "a",
      "enter",
      "down",
      "escape",
      "q",
      "escape",
      "up",
    ]);
  });

  test("drops a sequence that it does not know, and types none of it", () => {
    expect(names("\u001b[15~\u001b[?1;2c\u001b[Ix")).toEqual(["x"]);
  });

  test("makes one key of a paste, with its line breaks and without its controls", () => {
    expect(decode(KEY.paste("one\r\ntwo\r\u001b[31mthree\u0003"))).toEqual([
      { name: "paste", text: "one\ntwo\nthree" },
    ]);
  });

  test("waits for the end of a paste, however long that takes", () => {
    const decoder = new KeyDecoder();
    expect([...decoder.push("\u001b[200~one\r"), ...decoder.flush()]).toEqual([]);
    expect(decoder.push("two\u001b[201~")).toEqual([{ name: "paste", text: "one\ntwo" }]);
  });

  test("hands on a paste that never ends, and takes a late rest of it for text too", () => {
    const decoder = new KeyDecoder();
    decoder.push("\u001b[200~one");
    expect(decoder.endPaste()).toEqual([{ name: "paste", text: "one" }]);
    expect(decoder.push("p\rq\u001b[201~")).toEqual([{ name: "paste", text: "p\nq" }]);
    expect(decoder.push("q")).toEqual([{ name: "q", text: "q" }]);
  });

  test("lets Ctrl+C through a paste that has not ended", () => {
    expect(names("\u001b[200~one", KEY.ctrl("c"))).toEqual(["paste", "ctrl+c"]);
  });

  test.each([
    [KEY.click(4, 2), "click"],
    [KEY.wheelDown(4, 2), "wheeldown"],
    ["\u001b[M %#\u001b[M#%#", "click"],
  ])("reads the mouse report %j", (input, name) =>
    expect(decode(input)).toMatchObject([
      { name, at: { column: 4, row: 2 } },
      ...(name === "click" ? [{ name: "release" }] : []),
    ]),
  );

  test("reads the same keys wherever the input is cut", () => {
    const keys = fc.constantFrom("a", "é", " ", KEY.enter, KEY.up, KEY.delete, KEY.f1, KEY.paste("x\ry"), KEY.shiftUp);
    const cutAnywhere = fc.property(fc.array(keys), fc.nat(), (typed, place) => {
      const input = typed.join("");
      const cut = place % (input.length + 1);
      expect(decode(input.slice(0, cut), input.slice(cut))).toEqual(typed.flatMap((key) => decode(key)));
    });
    fc.assert(cutAnywhere, { seed: 1, numRuns: 300 });
  });
});
