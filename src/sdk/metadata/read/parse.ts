import { InputError } from "../../errors.js";
import { Findings } from "../messages.js";
import type { Place } from "../types.js";
import { MAX_DEPTH, MAX_ENTRIES, MAX_VALUES } from "./limits.js";
import { type Branch, Leaf, placed, placeOf, put, type Tree } from "./tree.js";

/** Ends the reading of a file with one problem that has a place. */
export function unreadable(place: Place, reason: string): InputError {
  const findings = new Findings();
  findings.error("", "syntax", { reason }, place);
  const where = place.line === undefined ? "" : ` at line ${place.line}`;
  return new InputError("unreadable_record", `${place.file ?? "The record"} cannot be read${where}.`, {
    problems: findings.problems,
  });
}

export function assertShallow(depth: number, place: Place): void {
  if (depth > MAX_DEPTH)
    throw unreadable(place, `This is nested more than ${MAX_DEPTH} levels deep. No record needs that.`);
}

function tooLarge(place: Place, what: string): InputError {
  return unreadable(place, `${what}, which is the limit for metadata. Deposit data of this size as a file.`);
}

/** `where` is asked only where the limit is passed, since this is called for every value of a file. */
export function assertFewEntries(count: number, where: () => Place): void {
  if (count <= MAX_ENTRIES) return;
  throw tooLarge(where(), `This list or map has more than ${MAX_ENTRIES.toLocaleString("en")} entries`);
}

export function assertFewValues(count: number, where: () => Place): void {
  if (count > MAX_VALUES) throw tooLarge(where(), `The file has more than ${MAX_VALUES.toLocaleString("en")} values`);
}

/** Adds a key to a map that is being read, unless the map has it. */
export function addKey(branch: Branch, key: string, value: Tree, findings: Findings): void {
  if (Object.hasOwn(branch, key)) reportDuplicate(key, key, branch[key], value, findings);
  else put(branch, key, value);
}

export function reportDuplicate(field: string, key: string, first: Tree, second: Tree, findings: Findings): void {
  const line = placeOf(first)?.line;
  findings.error(field, "duplicate_key", { key, where: line ? `, first on line ${line}` : "" }, placeOf(second));
}

/** Turns an offset in `text` into a line and a column. */
export function placer(text: string, file: string | undefined): (offset: number) => Place {
  const starts = [0];
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) starts.push(at + 1);
  return (offset) => {
    let [low, high] = [0, starts.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if ((starts[middle] ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    return { file, line: low + 1, column: offset - (starts[low] ?? 0) + 1 };
  };
}

/** Text pasted from a web page has no-break spaces where the syntax needs plain ones. Offsets stay as they are. */
export function withPlainSpaces(text: string): string {
  if (!text.includes("\u00a0")) return text;
  return text.replace(/^[ \u00a0]*(?:-[ \u00a0]+)*(?:"?[\w@-]+"?:[ \u00a0]+)?/gm, (lead) =>
    lead.replaceAll("\u00a0", " "),
  );
}

/** Whether a file is JSON. YAML can start with a brace too, but then does not quote its first key. */
export function isJson(text: string, file: string): boolean {
  return /^\s*(\/[/*]|\{\s*("|\}|\/[/*]))/.test(text) || (/\.json(ld)?$/i.test(file) && /^\s*[{[]/.test(text));
}

/** Reads YAML or JSON. A syntax error is thrown; what leaves the rest readable goes to `findings`. */
export async function parseText(source: string, file: string, findings: Findings): Promise<Tree> {
  const text = withPlainSpaces(source.replace(/\r\n?/g, "\n"));
  if (text.includes("\0")) {
    const place = placer(text, file)(text.indexOf("\0"));
    throw unreadable(place, "There is a zero byte here, which no text has. Remove it, or name a YAML or JSON file.");
  }
  if (/^\s*```/.test(text)) {
    throw unreadable(
      { file, line: 1, column: 1 },
      "The text is inside a Markdown code fence. Remove the lines with ```.",
    );
  }
  if (!isJson(text, file)) return (await import("./parse-yaml.js")).parseYaml(text, file, findings);
  return (await import("./parse-json.js")).parseJson(text, file, findings);
}

/** A caller's object as a tree. */
export function treeOf(data: unknown, place: Place = {}, depth = 0): Tree {
  assertShallow(depth, place);
  if (data === undefined || data instanceof Leaf) return data;
  if (data instanceof Date) return new Leaf(data.toJSON()?.slice(0, 10) ?? String(data), place);
  if (Array.isArray(data)) {
    assertFewEntries(data.length, () => place);
    const entries = data.map((item) => treeOf(item, place, depth + 1));
    return placed(entries, placeOf(data) ?? place);
  }
  if (data === null || typeof data === "number" || typeof data === "boolean") return new Leaf(data, place);
  if (typeof data !== "object" || data instanceof URL) return new Leaf(String(data), place);
  const entries = Object.entries(data).filter(([, value]) => value !== undefined);
  return Object.fromEntries(entries.map(([key, value]) => [key, treeOf(value, place, depth + 1)]));
}
