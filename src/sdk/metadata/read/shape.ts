import { knownFields, sectionAndKey } from "../fields/look-up.js";
import type { Findings } from "../messages.js";
import { type Scalar, type Shape, takesAnything, takesMap } from "../schema/shapes.js";
import { didYouMean, lookUp, nearest } from "../values/nearest.js";
import { joinPath } from "../values/objects.js";
import { placeholderIn } from "../values/placeholders.js";
import { keyIn, nearestKey } from "./keys.js";
import { reportDuplicate } from "./parse.js";
import { type Branch, isBranch, isNull, Leaf, placed, placeOf, put, type Tree } from "./tree.js";

/** Data of type `T` as a tree. */
export type Shaped<T> = unknown extends T
  ? Tree
  : T extends undefined
    ? undefined
    : T extends string | number | boolean | null
      ? Leaf
      : T extends readonly (infer Item)[]
        ? Shaped<Item>[]
        : { [Key in keyof T]: Shaped<T[Key]> };

/** Other words for some of the fixed choices. */
const CHOICE_SYNONYMS: Record<string, string> = {
  open: "public",
  organisational: "organizational",
  person: "personal",
  organization: "organizational",
};
const BOOLEANS: Record<string, boolean> = { true: true, yes: true, on: true, false: false, no: false, off: false };

/** A file with more unknown keys than this is no record file, and listing them all would help nobody. */
const MAX_UNKNOWN_KEYS = 100;

/** The server's path for each key at the top of a file. Problems are reported by these. */
const SERVER_PATHS = new Map([
  ["keywords", "metadata.subjects"],
  ["description_file", "metadata.description_file"],
]);
for (const field of knownFields()) {
  const { section, key } = sectionAndKey(field);
  if (section === "metadata")
    for (const name of [key, field.shortKey ?? key]) SERVER_PATHS.set(name, `metadata.${key}`);
}

function pathOfKey(path: string, key: string): string {
  const serverPath = path === "" || path === "metadata" ? SERVER_PATHS.get(key) : undefined;
  return serverPath ?? (path ? `${path}.${key}` : key);
}

const LISTS_OF_PEOPLE = ["metadata.creators", "metadata.contributors"];

function isEmpty(tree: Tree): boolean {
  return tree instanceof Leaf && (isNull(tree) || !tree.text.trim());
}

/** Fits a tree to a shape as people type it. What does not fit is reported and left out. */
export class Shaper {
  #unknownKeys = 0;

  constructor(private readonly findings: Findings) {}

  fit(tree: Tree, shape: Shape, path = ""): Tree {
    if (shape.ignored || tree === undefined) return undefined;
    if (takesAnything(shape)) return tree;
    if (tree instanceof Leaf && isEmpty(tree)) return shape.clearable ? tree.with(null) : undefined;
    if (tree instanceof Leaf && shape.scalar) return this.#scalar(tree, shape.scalar, path);
    if (Array.isArray(tree) && shape.list) return this.#list(tree, shape.list, path);
    if (isBranch(tree) && takesMap(shape)) {
      const isOnlyEntry = shape.list !== undefined && shape.list.keys === shape.keys;
      return this.#map(tree, shape, isOnlyEntry ? joinPath(path, 0) : path);
    }
    this.#reportWrongShape(tree, shape, path);
    return undefined;
  }

  #list(list: Tree[], entryShape: Shape, path: string): Tree[] {
    // An empty keyword costs nothing, but an empty author is someone whose name got lost.
    const emptyPeople = LISTS_OF_PEOPLE.includes(path) ? list.filter(isEmpty) : [];
    for (const entry of emptyPeople) this.findings.warn(path, "entry_empty", {}, placeOf(entry));
    const entries = list.map((entry, i) => this.fit(entry, entryShape, joinPath(path, i)));
    const fitting = entries.filter((entry) => entry !== undefined);
    return placed(fitting, placeOf(list));
  }

  #reportWrongShape(tree: Tree, { scalar, list, keys, anyKey }: Shape, path: string): void {
    const expected = [scalar && "text", (keys || anyKey) && "a map", list && "a list"].filter(Boolean).join(" or ");
    const found = Array.isArray(tree) ? "a list" : isBranch(tree) ? "a map" : "text";
    let fix = "";
    if (found === "text") fix = " Write it as `key: value` pairs.";
    else if (scalar) fix = ' If it is text that holds ": " or starts with a bracket, put it in quotes.';
    this.findings.error(path, "wrong_shape", { expected, found, fix }, placeOf(tree));
  }

  #scalar(leaf: Leaf, scalar: Scalar, path: string): Leaf | undefined {
    const value = leaf.text.trim();
    if (scalar.type === "text" || scalar.type === "string") {
      const placeholder = placeholderIn(value);
      if (placeholder) this.findings.warn(path, "placeholder", { value: placeholder }, leaf.place);
      return leaf.value === value ? leaf : leaf.with(value);
    }
    if (scalar.type === "number") {
      if (Number.isFinite(Number(value))) return leaf.with(Number(value));
      const params = { expected: "a number such as 53.5", found: `"${value}"`, fix: "" };
      this.findings.error(path, "wrong_shape", params, leaf.place);
      return undefined;
    }
    const word = value.toLowerCase();
    const choices = scalar.type === "choice" ? scalar.choices : ["true", "false"];
    const meant = lookUp(CHOICE_SYNONYMS, word) ?? word;
    const chosen = scalar.type === "choice" ? choices.find((choice) => choice === meant) : lookUp(BOOLEANS, word);
    if (chosen !== undefined) return leaf.with(chosen);
    const suggestion = didYouMean(nearest(value, choices));
    this.findings.error(path, "not_a_choice", { value, choices: choices.join(", "), suggestion }, leaf.place);
    return undefined;
  }

  #map(tree: Branch, shape: Shape, path: string): Branch {
    const result: Branch = placed({}, placeOf(tree));
    for (const [typed, value] of Object.entries(tree)) {
      if (value === undefined) continue;
      const key = keyIn(shape, typed) ?? typed;
      const valueShape = lookUp(shape.keys ?? {}, key) ?? shape.anyKey;
      const field = pathOfKey(path, key);
      if (!valueShape) this.#reportUnknownKey(typed, value, shape, path);
      else if (Object.hasOwn(result, key)) reportDuplicate(field, typed, result[key], value, this.findings);
      else put(result, key, this.fit(value, valueShape, field));
    }
    return result;
  }

  #reportUnknownKey(key: string, value: Tree, shape: Shape, path: string): void {
    this.#unknownKeys++;
    if (this.#unknownKeys === MAX_UNKNOWN_KEYS + 1) this.findings.error(path, "more_unknown_keys", {}, placeOf(value));
    if (this.#unknownKeys > MAX_UNKNOWN_KEYS) return;
    const suggestion = didYouMean(nearestKey(shape, key));
    // In `{name: Doe, Jane}`, the comma ends the name and makes a key of the rest.
    const isStrayText = !suggestion && path !== "" && isNull(value);
    const code = isStrayText ? "stray_text" : "unknown_key";
    this.findings.error(path ? `${path}.${key}` : key, code, { key, suggestion }, placeOf(value));
  }
}
