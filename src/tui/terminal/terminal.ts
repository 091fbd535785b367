import { EventEmitter } from "node:events";
import stringWidth from "string-width";
import { type Key, KeyDecoder } from "./keys.js";

export interface Streams {
  stdin: NodeJS.ReadStream;
  stdout: NodeJS.WriteStream;
  env: Record<string, string | undefined>;
}

const CSI = "\u001b[";
// The alternate screen, no cursor, bracketed paste and no wrapping at the margin; then the reverse.
const ENTER = `${CSI}?1049h${CSI}?25l${CSI}?2004h${CSI}?7l`;
const MOUSE_ON = `${CSI}?1000h${CSI}?1002h${CSI}?1006h`;
const MOUSE_OFF = `${CSI}?1006l${CSI}?1002l${CSI}?1000l`;
const LEAVE = `${MOUSE_OFF}${CSI}0m${CSI}?7h${CSI}?2004l${CSI}?25h${CSI}?1049l`;
// biome-ignore lint/suspicious/noControlCharactersInRegex: it matches escape sequences
const COLOUR = /\u001b\[(?:[349]\d|10\d)(?:;[\d;]+)?m/g;
/** How long the rest of an escape sequence may take to arrive. */
const ESCAPE_MS = 40;
/** How long a paste may stay silent before its end marker counts as lost. */
const PASTE_MS = 1000;

/** A text field underlines its caret, and nothing else is underlined. Anywhere else, the focus has the pointer. */
const FOCUS_MARKS = [`${CSI}4m`, "❯"];

/** Shows the terminal's own cursor where the focus is. Magnifiers, braille lines and input methods follow it. */
function cursorAtFocus(lines: string[]): string {
  for (const mark of FOCUS_MARKS) {
    const row = lines.findIndex((line) => line.includes(mark));
    const before = lines[row]?.split(mark)[0];
    if (before !== undefined) return `${CSI}${row + 1};${stringWidth(before) + 1}H${CSI}?25h`;
  }
  return "";
}

/**
 * Owns the real terminal: its modes, its keys (`keys` events) and its size (`resize`). Ink only lays frames out. They
 * are painted here, changed lines alone and each at its own row, so that a slow line carries little, and a character
 * whose width the terminal judges differently cannot shift the rest.
 */
export class Terminal extends EventEmitter {
  readonly env: Streams["env"];
  readonly #stdin: Streams["stdin"];
  readonly #stdout: Streams["stdout"];
  readonly #decoder = new KeyDecoder();
  #open = false;
  /** Whether it is with another program, and to be taken back afterwards. */
  #lent = false;
  #mouse: boolean;
  #frame = "";
  #painted: string[] | undefined;
  #painting: NodeJS.Immediate | undefined;
  #silenceTimer: NodeJS.Timeout | undefined;

  constructor({ stdin, stdout, env }: Streams) {
    super();
    this.#stdin = stdin;
    this.#stdout = stdout;
    this.env = env;
    this.#mouse = !/^(0|off|no|false)$/i.test(env.REPO_MOUSE ?? "");
  }

  get columns(): number {
    return this.#stdout.columns || 80;
  }

  get rows(): number {
    return this.#stdout.rows || 24;
  }

  /** Whether clicks and the wheel come to this program. While they do not, the terminal selects text with them. */
  get mouse(): boolean {
    return this.#mouse;
  }

  set mouse(wanted: boolean) {
    this.#mouse = wanted;
    if (this.#open) this.#stdout.write(wanted ? MOUSE_ON : MOUSE_OFF);
  }

  open(): void {
    if (this.#open) return;
    this.#open = true;
    this.#stdin.setRawMode(true).setEncoding("utf8").on("data", this.#read).on("end", this.#hungUp).resume();
    this.#stdout.on("resize", this.#resized).write(ENTER + (this.#mouse ? MOUSE_ON : ""));
    process.on("exit", this.close).on("uncaughtExceptionMonitor", this.close);
    this.#resized();
  }

  /** Puts the terminal back as it was. Safe to call twice, and on a terminal that is gone. */
  readonly close = (): void => {
    this.#lent = false;
    if (!this.#open) return;
    this.#open = false;
    clearTimeout(this.#silenceTimer);
    process.off("exit", this.close).off("uncaughtExceptionMonitor", this.close);
    this.#stdout.off("resize", this.#resized).write(LEAVE);
    const gone = () => {};
    this.#stdin.off("data", this.#read).off("end", this.#hungUp).on("error", gone);
    this.#stdin.setRawMode(false).pause().off("error", gone);
  };

  show(frame: string): void {
    this.#frame = this.env.NO_COLOR || this.env.FORCE_COLOR === "0" ? frame.replace(COLOUR, "") : frame;
    this.#painting ??= setImmediate(() => this.#paint());
  }

  redraw(): void {
    this.#painted = undefined;
    this.show(this.#frame);
  }

  /** Lends the terminal to another program. */
  async suspend<T>(work: () => Promise<T>): Promise<T> {
    this.close();
    this.#lent = true;
    try {
      return await work();
    } finally {
      if (this.#lent) this.open();
    }
  }

  /** Ctrl+Z, which raw mode turns into a mere key. The signal returns when the shell continues the job. */
  async background(): Promise<void> {
    if (process.platform !== "win32") await this.suspend(async () => process.kill(0, "SIGTSTP"));
  }

  /** Asks the terminal to set its clipboard (OSC 52), which works through ssh. */
  copy(text: string): void {
    this.#stdout.write(`\u001b]52;c;${Buffer.from(text).toString("base64")}\u0007`);
  }

  #paint(): void {
    this.#painting = undefined;
    if (!this.#open) return;
    const before = this.#painted;
    const lines = this.#frame.split("\n").slice(0, this.rows);
    let changes = before ? "" : `${CSI}2J`;
    for (let row = 0; row < Math.max(lines.length, before?.length ?? 0); row++) {
      if (lines[row] !== before?.[row]) changes += `${CSI}${row + 1};1H${CSI}2K${lines[row] ?? ""}`;
    }
    this.#painted = lines;
    if (changes) this.#stdout.write(`${CSI}?2026h${CSI}?25l${changes}${cursorAtFocus(lines)}${CSI}?2026l`);
  }

  readonly #read = (chunk: string): void => {
    clearTimeout(this.#silenceTimer);
    this.emit("keys", this.#decoder.push(chunk));
    const after = (ms: number, settle: () => Key[]) => setTimeout(() => this.emit("keys", settle()), ms);
    if (this.#decoder.undecided) this.#silenceTimer = after(ESCAPE_MS, () => this.#decoder.flush());
    if (this.#decoder.pasting) this.#silenceTimer = after(PASTE_MS, () => this.#decoder.endPaste());
  };

  readonly #resized = (): void => {
    this.emit("resize");
    this.redraw();
  };

  readonly #hungUp = (): void => {
    this.emit("hangup");
  };
}
