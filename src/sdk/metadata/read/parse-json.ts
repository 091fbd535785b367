import { printParseErrorCode, visit } from "jsonc-parser";
import type { Findings } from "../messages.js";
import type { Place } from "../types.js";
import { addKey, assertFewEntries, assertFewValues, assertShallow, placer, unreadable } from "./parse.js";
import { type Branch, Leaf, placed, type Tree } from "./tree.js";

const REASONS: Record<string, string> = {
  InvalidSymbol: 'JSON does not allow this. Texts and keys stand in straight double quotes (").',
  PropertyNameExpected: "A key in double quotes should stand here.",
  ValueExpected: "A value is missing here.",
  ColonExpected: "A colon is missing after the key.",
  CommaExpected: "A comma is missing before this, or a quote inside the text needs a backslash.",
  CloseBraceExpected: "A closing } is missing.",
  CloseBracketExpected: "A closing ] is missing.",
  EndOfFileExpected: "The document has ended before this. Look for a } too many.",
  UnexpectedEndOfString: "The text is not closed on its line. Add the quote, or write a line break as \\n.",
  InvalidEscapeCharacter: "A backslash starts no escape here. Write \\\\ for a backslash.",
  InvalidCharacter: "A text holds a tab or another control character. Write a tab as \\t.",
};

/** Comments and trailing commas are read too, but other tools would stop at them, so they are pointed out. */
export function parseJson(text: string, file: string, findings: Findings): Tree {
  const at = placer(text, file);
  const top: Tree[] = [];
  /** The lists and maps that are being read, the innermost last. */
  const open: (Tree[] | Branch)[] = [];
  const entryCounts: number[] = [];
  let values = 0;
  let key = "";
  let keyPlace: Place = {};
  /** The offset of a comma that no value has followed yet. */
  let comma: number | undefined;
  const notStrict = (offset: number, what: string) => findings.warn("", "json_not_strict", { what }, at(offset));
  const add = <T extends Tree>(offset: number, make: (place: Place) => T): T => {
    const holder = open.at(-1) ?? top;
    const entries = (entryCounts[open.length] ?? 0) + 1;
    entryCounts[open.length] = entries;
    assertFewEntries(entries, () => at(offset));
    assertFewValues(++values, () => at(offset));
    const value = make(Array.isArray(holder) ? at(offset) : keyPlace);
    if (Array.isArray(holder)) holder.push(value);
    else addKey(holder, key, value, findings);
    comma = undefined;
    return value;
  };
  const begin = (offset: number, container: Tree[] | Branch) => {
    open.push(add(offset, (place) => placed(container, place)));
    entryCounts[open.length] = 0;
    assertShallow(open.length, at(offset));
  };
  const end = () => {
    if (comma !== undefined) notStrict(comma, "a comma after the last item");
    comma = undefined;
    open.pop();
  };
  visit(
    text,
    {
      onObjectBegin: (offset) => begin(offset, {}),
      onArrayBegin: (offset) => begin(offset, []),
      onObjectEnd: end,
      onArrayEnd: end,
      onObjectProperty(name, offset) {
        [key, keyPlace] = [name, at(offset)];
      },
      onLiteralValue(value, offset, length) {
        add(
          offset,
          (place) =>
            new Leaf(value, place, typeof value === "number" ? text.slice(offset, offset + length) : undefined),
        );
      },
      onSeparator(character, offset) {
        if (character === ",") comma = offset;
      },
      onComment: (offset) => notStrict(offset, "a comment"),
      onError(code, offset) {
        throw unreadable(at(offset), REASONS[printParseErrorCode(code)] ?? "This is not valid JSON.");
      },
    },
    { allowTrailingComma: true },
  );
  return top[0];
}
