import { AbortedError, InputError, type Problem } from "../../sdk/errors.js";
import { plainLine, plainText } from "../../sdk/text.js";
import type { Io } from "../io.js";
import { problemAnnotation, problemLine } from "./problems.js";

const OVER_PREVIOUS_LINE = "\u001b[1A\r\u001b[K";

/** Alone decides on colour, prompts and redrawing, and strips control sequences from all that it prints. */
export class Output {
  /** Set while something redraws itself on stderr, to print a message without tearing it. */
  interject: ((text: string) => void) | undefined;

  /** Whether the result is out. Under `--json`, nothing may follow it on stdout. */
  answered = false;

  private countdown: NodeJS.Timeout | undefined;

  constructor(
    private readonly io: Io,
    private readonly json: boolean,
  ) {}

  /** True if a person can be asked. They are still at the terminal when stdin is a pipe. */
  get interactive(): boolean {
    return Boolean(this.io.stderr.isTTY);
  }

  /** Whether a line on stderr can be drawn again. */
  get redraws(): boolean {
    return Boolean(this.io.stderr.isTTY) && this.io.env.TERM !== "dumb";
  }

  /** Prints the command's result to stdout, once: `data` under `--json`, else the lines. */
  result(data: unknown, lines: string | readonly string[] = []): void {
    if (this.json && this.answered) return;
    this.answered = true;
    clearInterval(this.countdown);
    // JSON escapes the ASCII controls but not these, which some terminals obey too.
    const escaped = (text: string) => text.replace(/[\u007f-\u009f]/g, (c) => `\\u00${c.charCodeAt(0).toString(16)}`);
    const text = this.json ? escaped(JSON.stringify(data ?? null, null, 2)) : plainText([lines].flat().join("\n"));
    // This takes any progress bars away, which the result would otherwise tear.
    this.interject?.("");
    if (text) this.io.stdout.write(text.endsWith("\n") ? text : `${text}\n`);
  }

  /** Prints the command's result to stdout exactly as it is, as fast as the reader takes it. */
  async resultBytes(chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>): Promise<void> {
    this.answered = true;
    for await (const chunk of chunks) {
      const failure = await new Promise((written) => this.io.stdout.write(chunk, written));
      // The launcher tells a reader that has left from a full disk, and sets the exit code.
      if (failure) return;
    }
  }

  /** Prints progress or a message to stderr. */
  note(text: string): void {
    this.message(plainText(text));
  }

  /** Prints a line about a wait. In a terminal it counts the seconds down, until they end or another message comes. */
  countDown(seconds: number, line: (secondsLeft: number) => string): void {
    // A line that wraps could not be drawn again in its place.
    const fitted = (left: number) => line(left).slice(0, (this.io.stderr.columns || 80) - 1);
    this.note(this.redraws ? fitted(seconds) : line(seconds));
    if (!this.redraws) return;
    let left = seconds;
    this.countdown = setInterval(() => {
      left -= 1;
      if (left <= 0) clearInterval(this.countdown);
      this.write(`${OVER_PREVIOUS_LINE}${fitted(left)}\n`);
    }, 1000).unref();
  }

  warn(text: string): void {
    this.message(`${this.paint(33, "warning:")} ${plainText(text)}`);
  }

  error(text: string): void {
    this.message(`${this.paint(31, "error:")} ${plainText(text)}`);
  }

  /** Prints problems to stderr; in GitHub Actions, as annotations too. */
  problems(problems: readonly Problem[]): void {
    for (const problem of problems) {
      this.note(plainLine(problemLine(problem)));
      if (this.io.env.GITHUB_ACTIONS === "true") this.note(problemAnnotation(problem));
    }
  }

  /** Asks for one line. Check `interactive` first. */
  async ask(question: string, { hidden = false } = {}): Promise<string> {
    const { stdin, stderr } = this.io;
    const input = stdin.isTTY ? stdin : this.openKeyboard(question);
    const { createInterface } = await import("node:readline/promises");
    // With no output, readline still takes the terminal's echo away but has nowhere to repeat the keys.
    const lines = createInterface(hidden ? { input, terminal: true, historySize: 0 } : { input, output: stderr });
    const prompt = `${plainText(question)} `;
    if (hidden) stderr.write(prompt);
    const left = new AbortController();
    lines.once("SIGINT", () => left.abort()).once("close", () => left.abort());
    try {
      const signal = AbortSignal.any([left.signal, this.io.signal]);
      return (await lines.question(prompt, { signal })).trim();
    } catch {
      throw new AbortedError();
    } finally {
      lines.close();
      if (input !== stdin) input.destroy();
      if (hidden) stderr.write("\n");
    }
  }

  private openKeyboard(question: string): NodeJS.ReadStream {
    try {
      return this.io.openKeyboard();
    } catch (cause) {
      throw new InputError("needs_yes", `${question} The terminal cannot be read.`, { hint: "Add --yes.", cause });
    }
  }

  private message(text: string): void {
    clearInterval(this.countdown);
    this.write(`${text}\n`);
  }

  private write(text: string): void {
    if (this.interject) this.interject(text);
    else this.io.stderr.write(text);
  }

  private paint(colour: number, text: string): string {
    return this.redraws && !this.io.env.NO_COLOR ? `\u001b[${colour}m${text}\u001b[0m` : text;
  }
}
