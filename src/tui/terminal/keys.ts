import { plainText } from "../../sdk/text.js";

export interface Key {
  /** A character, `space`, `paste`, or a name such as `enter`, `shift+tab`, `ctrl+s`, `alt+up` or `f1`. */
  name: string;
  /** What it types, if it types anything. */
  text?: string;
  /** What the terminal sent, for a key that types nothing. */
  sent?: string;
  /** For `click`, `drag`, `wheelup` and `wheeldown`: the cell under the mouse, counted from 0. */
  at?: { column: number; row: number };
}

const ESC = "\u001b";
const PASTE_START = `${ESC}[200~`;
const PASTE_END = `${ESC}[201~`;

const CTRL_C = "\u0003";

const CONTROLS: Record<string, string> = {
  "\r": "enter",
  "\n": "enter",
  "\t": "tab",
  "\b": "backspace",
  "\u007f": "backspace",
};
/** By a sequence's last letter, or by its number where it ends in `~`. */
const SEQUENCES: Record<string, string> = {
  A: "up",
  B: "down",
  C: "right",
  D: "left",
  H: "home",
  F: "end",
  P: "f1",
  Q: "f2",
  Z: "shift+tab",
  1: "home",
  3: "delete",
  4: "end",
  5: "pageup",
  6: "pagedown",
  7: "home",
  8: "end",
  11: "f1",
  12: "f2",
};
const LINUX_CONSOLE_KEYS: Record<string, string> = { A: "f1", B: "f2" };
const MODIFIERS: Record<string, string> = { 2: "shift+", 3: "alt+", 5: "ctrl+" };
/** Alt arrives as Esc before the key. Only these count as Alt; before any other key, it is read as the Esc key. */
const WITH_ALT: Record<string, string> = { b: "alt+left", f: "alt+right", "\u007f": "ctrl+w" };

const MOUSE_BUTTONS: Record<number, string> = { 0: "click", 32: "drag", 64: "wheelup", 65: "wheeldown" };

/** What was read from the start of the input. A sequence that is not known has a length, but no key. */
interface Step {
  key?: Key;
  length: number;
}

/** Turns what a terminal sends into keys, however it is cut into chunks. */
export class KeyDecoder {
  #rest = "";
  /** Whether the last paste was handed on without its end marker, so that more of it may still come. */
  #pasteWasCut = false;

  /** Whether a paste has begun and not ended. If nothing more comes, call `endPaste`. */
  get pasting(): boolean {
    return this.#rest.startsWith(PASTE_START);
  }

  /** Whether the input ends in what may be the Esc key, or the start of a sequence. `flush` settles it. */
  get undecided(): boolean {
    return this.#rest !== "" && !this.pasting;
  }

  push(chunk: string): Key[] {
    const keys = this.pasting && chunk === CTRL_C ? this.endPaste() : [];
    // A key comes alone, so a burst of text is the rest of that paste, and must not run as shortcuts.
    const continuesPaste = this.#pasteWasCut && !chunk.startsWith(ESC) && [...chunk].length > 1;
    this.#pasteWasCut = false;
    let input = this.#rest + (continuesPaste ? PASTE_START : "") + chunk;
    for (let step = next(input); step; step = next(input)) {
      if (step.key)
        keys.push(
          step.key.text !== undefined || step.key.at ? step.key : { ...step.key, sent: input.slice(0, step.length) },
        );
      input = input.slice(step.length);
    }
    this.#rest = input;
    return keys;
  }

  /** Nothing more came, so that was the Esc key. */
  flush(): Key[] {
    if (!this.undecided) return [];
    const after = this.#rest.slice(1);
    this.#rest = "";
    return [{ name: "escape" }, ...this.push(after)];
  }

  /** Hands on a paste whose end marker has not come, so that the keys work again. */
  endPaste(): Key[] {
    if (!this.pasting) return [];
    const key = pasteKey(this.#rest.slice(PASTE_START.length));
    this.#rest = "";
    this.#pasteWasCut = true;
    return [key];
  }
}

function pasteKey(pasted: string): Key {
  return { name: "paste", text: plainText(pasted.replace(/\r\n?/g, "\n")) };
}

/** The first key of `input`, or `undefined` where more input must come first. */
function next(input: string): Step | undefined {
  const [character] = input;
  if (character === undefined) return undefined;
  if (character !== ESC) return { key: single(character), length: input.startsWith("\r\n") ? 2 : character.length };
  if (input.startsWith(PASTE_START)) {
    const end = input.indexOf(PASTE_END);
    return end < 0
      ? undefined
      : { key: pasteKey(input.slice(PASTE_START.length, end)), length: end + PASTE_END.length };
  }
  const afterEscape = input.slice(1, 64);
  const isIncomplete = /^(\[\[?[0-?]*|\[M.{0,2}|O)?$/s.test(afterEscape);
  if (isIncomplete) return undefined;
  const wordKey = WITH_ALT[afterEscape.charAt(0)];
  if (wordKey) return { key: { name: wordKey }, length: 2 };
  return mouseReport(afterEscape) ?? keySequence(afterEscape) ?? { key: { name: "escape" }, length: 1 };
}

function mouseReport(afterEscape: string): Step | undefined {
  const modern = /^\[<(\d+);(\d+);(\d+)([Mm])/.exec(afterEscape);
  // An old terminal sends the same three numbers as characters, each raised by 32.
  const old = /^\[M(.)(.)(.)/s.exec(afterEscape);
  const report = modern ?? old;
  if (!report) return undefined;
  const [button = 0, x = 1, y = 1] = report.slice(1, 4).map((part) => (old ? part.charCodeAt(0) - 32 : Number(part)));
  const isRelease = modern ? report[4] === "m" && button === 0 : button === 3;
  if (isRelease) return { key: { name: "release" }, length: 1 + report[0].length };
  const name = report[4] === "m" ? undefined : MOUSE_BUTTONS[button];
  return { key: name ? { name, at: { column: x - 1, row: y - 1 } } : undefined, length: 1 + report[0].length };
}

function keySequence(afterEscape: string): Step | undefined {
  const [whole, numbers = "", last = ""] = /^(?:\[\[?([0-?]*)[ -/]*|O(?=[A-DFHP-S]))([@-~])/.exec(afterEscape) ?? [];
  if (!whole) return undefined;
  const [number = "", modifier = ""] = numbers.split(";");
  const name = whole.startsWith("[[") ? LINUX_CONSOLE_KEYS[last] : SEQUENCES[last === "~" ? number : last];
  return { key: name ? { name: (MODIFIERS[modifier] ?? "") + name } : undefined, length: 1 + whole.length };
}

function single(character: string): Key | undefined {
  const name = CONTROLS[character];
  if (name) return { name };
  const code = character.charCodeAt(0);
  if (code >= 1 && code <= 26) return { name: `ctrl+${String.fromCharCode(96 + code)}` };
  return plainText(character) ? { name: character === " " ? "space" : character, text: character } : undefined;
}
