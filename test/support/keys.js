const CSI = "\u001b[";

/** What a terminal sends for each key. */
export const KEY = {
  up: `${CSI}A`,
  down: `${CSI}B`,
  right: `${CSI}C`,
  left: `${CSI}D`,
  home: `${CSI}H`,
  end: `${CSI}F`,
  pageUp: `${CSI}5~`,
  pageDown: `${CSI}6~`,
  delete: `${CSI}3~`,
  shiftTab: `${CSI}Z`,
  shiftUp: `${CSI}1;2A`,
  shiftDown: `${CSI}1;2B`,
  f1: "\u001bOP",
  f2: "\u001bOQ",
  enter: "\r",
  tab: "\t",
  escape: "\u001b",
  backspace: "\u007f",
  ctrl: (letter) => String.fromCharCode(letter.charCodeAt(0) - 96),
  space: " ",
  /** Presses the button at one cell, moves to another, and lets go. */
  drag: ([x, y], [toX, toY]) =>
    `${CSI}<0;${x + 1};${y + 1}M${CSI}<32;${toX + 1};${toY + 1}M${CSI}<0;${toX + 1};${toY + 1}m`,
  click: (column, row) => `${CSI}<0;${column + 1};${row + 1}M${CSI}<0;${column + 1};${row + 1}m`,
  wheelDown: (column, row) => `${CSI}<65;${column + 1};${row + 1}M`,
  paste: (text) => `${CSI}200~${text}${CSI}201~`,
};

const shows = (text, wanted) => (typeof wanted === "string" ? text.includes(wanted) : wanted.test(text));

/** Gives a screen, which has `text()` and `press()`, the ways to wait for it. A failure prints what it showed. */
export function watchable(screen, timeoutMs) {
  async function until(holds, what) {
    const deadline = Date.now() + timeoutMs;
    while (!holds(screen.text())) {
      if (Date.now() > deadline) throw new Error(`${what}. The screen:\n${screen.text()}`);
      await new Promise((resolve) => setTimeout(resolve, 15));
    }
    return screen.text();
  }
  return Object.assign(screen, {
    /** The column and row at which `text` starts, on a screen of narrow characters. */
    placeOf(text) {
      const lines = screen.text().split("\n");
      const row = lines.findIndex((line) => line.includes(text));
      if (row < 0) throw new Error(`There is no ${text}. The screen:\n${screen.text()}`);
      return [lines[row].indexOf(text), row];
    },
    click: (text) => screen.press(KEY.click(...screen.placeOf(text))),
    /** Waits until each of these strings or patterns shows. */
    see: (...wanted) => until((text) => wanted.every((one) => shows(text, one)), `Never saw ${wanted.join(" and ")}`),
    gone: (unwanted) => until((text) => !shows(text, unwanted), `Still saw ${unwanted}`),
  });
}
