import { EventEmitter } from "node:events";
import { stripVTControlCharacters } from "node:util";
import { render } from "ink-testing-library";
import { onTestFinished } from "vitest";
import { App } from "../../src/tui/frame/app.js";
import { Ui } from "../../src/tui/frame/ui.js";
import { chooseLocale, loadLocale } from "../../src/tui/i18n.js";
import { KeyDecoder } from "../../src/tui/terminal/keys.js";
import { watchable } from "./keys.js";

export { KEY } from "./keys.js";

/**
 * Opens `draw(close, ui)` as the first screen, under ink-testing-library. `press` types and resolves once the keys
 * are handled; `see` and `gone` wait for text. `copied` and `closed` tell what the screen did.
 */
export async function openScreen(draw, { columns = 80, rows = 24, locale = "en_US", env = {} } = {}) {
  await loadLocale(chooseLocale([locale], {}));
  const copied = [];
  const terminal = Object.assign(new EventEmitter(), {
    columns,
    rows,
    mouse: true,
    env: { PATH: process.env.PATH, ...env },
    copy: (text) => copied.push(text),
    suspend: (work) => work(),
    redraw() {},
  });
  const ui = new Ui(terminal);
  const ink = render(null);
  Object.defineProperty(ink.stdout, "columns", { get: () => terminal.columns });
  ink.rerender(<App ui={ui} />);
  onTestFinished(() => {
    ui.end();
    ink.unmount();
  });
  const screen = {
    ui,
    copied,
    closed: false,
    text: () => stripVTControlCharacters(ink.lastFrame() ?? ""),
    async press(...inputs) {
      const decoder = new KeyDecoder();
      await ui.press(inputs.flatMap((input) => [...decoder.push(input), ...decoder.flush()]));
      // The library keeps every frame, and only the last is read.
      ink.frames.length = 0;
    },
    async resize(newColumns, newRows) {
      Object.assign(terminal, { columns: newColumns, rows: newRows }).emit("resize");
      await ui.press([]);
    },
  };
  const close = () => {
    screen.closed = true;
  };
  ui.ended.then(close, close);
  ui.screen((done) => draw(done, ui)).then(close);
  await ui.press([]);
  return watchable(screen, 20_000);
}
