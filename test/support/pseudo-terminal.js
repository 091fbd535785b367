import { spawn } from "node:child_process";
import { fileURLToPath } from "node:url";
import xterm from "@xterm/headless";
import { KEY, watchable } from "./keys.js";

export { KEY };

const HELPER = fileURLToPath(new URL("pseudo-terminal.py", import.meta.url));
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * Runs a command line in a real pseudo-terminal (made by python3) and reads it through a terminal emulator.
 * `server` goes into the environment. `exited` resolves to `{ code, restored }`. Call `close` when done.
 */
export function startTerminal(command, { server, env, cwd, columns = 80, rows = 24 } = {}) {
  const emulator = new xterm.Terminal({ cols: columns, rows, allowProposedApi: true });
  const locale = { LC_ALL: undefined, LC_MESSAGES: undefined, LANG: "en_US.UTF-8" };
  const plain = { TERM: "xterm-256color", NODE_ENV: undefined, CI: undefined, VISUAL: undefined, ...locale };
  const child = spawn("python3", [HELPER, columns, rows, ...command], {
    cwd,
    env: { ...process.env, ...plain, INVENIO_URL: server?.url, INVENIO_TOKEN: server?.token, ...env },
    stdio: ["pipe", "pipe", "pipe", "pipe"],
  });
  let mode = "";
  const screen = {
    emulator,
    /** Every byte that the program wrote. */
    output: "",
    /** What it put on the clipboard. */
    copied: [],
    text() {
      const buffer = emulator.buffer.active;
      const line = (_, row) => buffer.getLine(buffer.baseY + row)?.translateToString(true) ?? "";
      return Array.from({ length: emulator.rows }, line).join("\n");
    },
    async press(...inputs) {
      for (const input of inputs) {
        child.stdin.write(input);
        // An Esc that is followed at once by `b` or `f` would be Alt with that letter.
        if (input === KEY.escape) await pause(100);
      }
    },
    resize(newColumns, newRows) {
      emulator.resize(newColumns, newRows);
      child.stdio[3].write(`resize ${newColumns} ${newRows}\n`);
    },
    signal: (name) => child.stdio[3].write(`signal ${name}\n`),
    exited: new Promise((resolve, reject) => {
      child.on("error", reject).on("close", (code) => {
        emulator.write("", () => {
          const { bracketedPasteMode, mouseTrackingMode, wraparoundMode } = emulator.modes;
          const cursor = screen.output.lastIndexOf("[?25h") >= screen.output.lastIndexOf("[?25l");
          const normal = emulator.buffer.active.type === "normal";
          const modesReset = wraparoundMode && !bracketedPasteMode && mouseTrackingMode === "none";
          resolve({ code, restored: mode === "cooked" && normal && cursor && modesReset });
        });
      });
    }),
    close() {
      child.stdin.end();
      return screen.exited;
    },
  };
  emulator.parser.registerOscHandler(
    52,
    (data) => screen.copied.push(Buffer.from(data.slice(2), "base64").toString()) > 0,
  );
  child.stdin.on("error", () => {});
  child.stdio[3].on("error", () => {});
  child.stderr.on("data", (text) => {
    mode += text;
  });
  child.stdout.setEncoding("utf8").on("data", (text) => {
    screen.output += text;
    emulator.write(text);
  });
  return watchable(screen, 40_000);
}
