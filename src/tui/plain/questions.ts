// Plain mode asks what the screens' dialogs would, one line at a time. Nothing is drawn twice, and nothing moves.
import { createInterface, type Interface } from "node:readline";
import { AbortedError } from "../../sdk/errors.js";
import { plainLine, plainText } from "../../sdk/text.js";
import { t } from "../i18n.js";
import type { Question } from "../parts/confirm.js";
import type { Choice } from "../parts/menu.js";
import type { TextBlock } from "../parts/text-view.js";
import type { SearchOptions } from "../parts/typeahead.js";
import type { Streams } from "../terminal/terminal.js";
import { errorText } from "../wording.js";

export const CLEAR = "-";
export const LIST_CHOICES = "?";
const END_OF_TEXT = ".";

export class Questions {
  readonly #reader: Interface;
  readonly #answers: AsyncIterator<string>;
  /** Whether the input has ended, or the user has interrupted, so that no further question can be answered. */
  hasEnded = false;

  constructor(
    private readonly streams: Streams,
    private readonly signal: AbortSignal,
  ) {
    // The terminal itself echoes and edits a line, which is what a screen reader expects.
    this.#reader = createInterface({ input: streams.stdin, terminal: false, signal });
    this.#answers = this.#reader[Symbol.asyncIterator]();
  }

  close(): void {
    this.#reader.close();
  }

  say(blocks: readonly TextBlock[]): void {
    const texts = blocks.map((block) => plainText(typeof block === "string" ? block : block.text));
    for (const text of texts.filter(Boolean)) this.streams.stdout.write(`${text}\n`);
  }

  async #answer(): Promise<string> {
    const { done, value } = await this.#answers.next();
    this.hasEnded ||= Boolean(done);
    if (done) throw new AbortedError();
    return plainLine(value);
  }

  async line(prompt: string): Promise<string> {
    this.streams.stdout.write(`${plainLine(prompt)}: `);
    const answer = await this.#answer();
    if (!this.streams.stdin.isTTY) this.streams.stdout.write("\n");
    return answer.trim();
  }

  /** Asks for a text in place of `current`. */
  async text(label: string, current: string): Promise<string> {
    const answer = await this.line(current ? `${label} [${current}]` : label);
    return answer === CLEAR ? "" : answer || current;
  }

  /** The same for a text of several lines. */
  async lines(label: string, current: string): Promise<string> {
    this.say([current, t("editor:plain.lines")]);
    const first = await this.line(label);
    if (first === "" || first === END_OF_TEXT) return current;
    if (first === CLEAR) return "";
    const lines = [first];
    for (let next = await this.#answer(); next.trim() !== END_OF_TEXT; next = await this.#answer()) lines.push(next);
    return lines.join("\n");
  }

  /** Lists the choices by number. Enter alone chooses none. */
  async choose<T>(title: string, choices: readonly Choice<T>[]): Promise<T | undefined> {
    const lineOf = ({ label, detail, disabled }: Choice<T>, at: number) =>
      [`${at + 1}. ${label}`, disabled ?? detail].filter(Boolean).join(" – ");
    this.say([title, ...choices.map(lineOf)]);
    for (;;) {
      const answer = await this.line(t("frame.choose"));
      if (answer === "") return undefined;
      const choice =
        choices[Number(answer) - 1] ?? choices.find(({ label }) => label.toLowerCase() === answer.toLowerCase());
      if (choice && !choice.disabled) return choice.value;
      this.say([choice?.disabled ?? t("editor:plain.choose")]);
    }
  }

  async isTicked(label: string): Promise<boolean | undefined> {
    return this.choose(label, [
      { value: true, label: t("editor:form.yes") },
      { value: false, label: t("editor:form.no") },
    ]);
  }

  async ask<T>({ title, text = [], checks = [], answers }: Question<T>): Promise<T | undefined> {
    this.say([title, ...text]);
    for (const label of checks) if (!(await this.isTicked(label))) return undefined;
    return this.choose<T | undefined>("", [...answers, { value: undefined, label: t("frame.cancel") }]);
  }

  async search<T>({ title, search, custom, initial }: SearchOptions<T>): Promise<T | undefined> {
    for (let typed = initial; ; typed = undefined) {
      typed ??= await this.line(`${title} (${t("frame.typeToSearch")})`);
      if (typed === "") return undefined;
      const query = typed === LIST_CHOICES ? "" : typed;
      const found = await search(query, this.signal).catch((error) => void this.say([errorText(error)]));
      const choices = [...(found ?? []), query ? custom?.(query) : undefined].filter((choice) => choice !== undefined);
      if (choices.length === 0) this.say([t("frame.noMatch")]);
      const chosen = choices.length > 0 ? await this.choose("", choices) : undefined;
      if (chosen !== undefined) return chosen;
    }
  }

  /** Runs an action, and says why if it fails. The end of the input is no failure of the action, and is thrown on. */
  async attempt(action: () => unknown): Promise<void> {
    try {
      await action();
    } catch (error) {
      if (!this.hasEnded) this.say([errorText(error)]);
    }
    if (this.hasEnded) throw new AbortedError();
  }
}
