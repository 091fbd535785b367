import { plainText } from "../../sdk/index.js";

export interface Key {
  /** A character, `space`, `paste`, or a name such as `enter`, `shift+tab`, `ctrl+s`, `alt+up` or `f1`. */
  name: string;
  /** What it types, if it types anything. */
  text?: string;
}

const ESC = "\u001b";
const PASTE_START = `${ESC}[200~`;
const PASTE_END = `${ESC}[201~`;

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
  Z: "shift+tab",
  1: "home",
  3: "delete",
  4: "end",
  5: "pageup",
  6: "pagedown",
  7: "home",
  8: "end",
  11: "f1",
};
const MODIFIERS: Record<string, string> = { 2: "shift+", 3: "alt+", 5: "ctrl+" };
/** Only the word keys count as Alt. Before anything else, an Esc is an Esc that was typed fast. */
const WITH_ALT: Record<string, string> = { b: "alt+left", f: "alt+right", "\u007f": "ctrl+w" };

/** Turns what a terminal sends into keys, however it is cut into chunks. */
export class KeyDecoder {
  #rest = "";

  /** Whether the input ends in what may be the Esc key, or the start of a sequence. `flush` settles it. */
  get undecided(): boolean {
    return this.#rest !== "" && !this.#rest.startsWith(PASTE_START);
  }

  push(chunk: string): Key[] {
    const keys: Key[] = [];
    let input = this.#rest + chunk;
    for (let step = next(input); step; step = next(input)) {
      if (step.key) keys.push(step.key);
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
}

/** The first key of `input` and its length, or `undefined` where more must come. An unknown sequence is no key. */
function next(input: string): { key?: Key; length: number } | undefined {
  const [first] = input;
  if (first === undefined) return undefined;
  if (first !== ESC) {
    const [character = first] = input;
    return { key: single(character), length: input.startsWith("\r\n") ? 2 : character.length };
  }
  if (input.startsWith(PASTE_START)) {
    const end = input.indexOf(PASTE_END);
    if (end < 0) return undefined;
    const text = plainText(input.slice(PASTE_START.length, end).replace(/\r\n?/g, "\n"));
    return { key: { name: "paste", text }, length: end + PASTE_END.length };
  }
  const after = input.slice(1, 64);
  if (/^(\[\[?[0-?]*|O)?$/.test(after)) return undefined;
  const [whole, numbers = "", last = ""] = /^(?:\[\[?([0-?]*)[ -/]*|O(?=[A-DFHP-S]))([@-~])/.exec(after) ?? [];
  if (whole) {
    const [number = "", modifier = ""] = numbers.split(";");
    const name = whole === "[[A" ? "f1" : whole.startsWith("[[") ? undefined : SEQUENCES[last === "~" ? number : last];
    return { key: name ? { name: (MODIFIERS[modifier] ?? "") + name } : undefined, length: 1 + whole.length };
  }
  const word = WITH_ALT[after.charAt(0)];
  return word ? { key: { name: word }, length: 2 } : { key: { name: "escape" }, length: 1 };
}

function single(character: string): Key | undefined {
  const name = CONTROLS[character];
  if (name) return { name };
  const code = character.charCodeAt(0);
  if (code >= 1 && code <= 26) return { name: `ctrl+${String.fromCharCode(96 + code)}` };
  return plainText(character) ? { name: character === " " ? "space" : character, text: character } : undefined;
}
