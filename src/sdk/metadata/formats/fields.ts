import { mapValues } from "../body.js";
import type { Findings } from "../messages.js";
import { reportDuplicate } from "../read/parse.js";
import { type Branch, isBranch, isNull, Leaf, listOf, placed, placeOf, type Tree } from "../read/tree.js";
import type { Place } from "../types.js";
import { textToHtml } from "../values/html.js";
import { didYouMean, nearest, squash } from "../values/nearest.js";

/** What another format says, as a record file in the short form. `fallback` counts only where no layer says more. */
export interface Conversion {
  file: Branch;
  fallback?: Branch;
  /** Said only where the fallback's licence is used. */
  onFallbackLicence?(): void;
}

/** Keys match in any letter case and spelling of "licence", and with or without a JSON-LD prefix. */
const keyOf = (typed: string) => squash(typed.replace(/^(?:@|schema:|codemeta:)/, "")).replace("licence", "license");

function isEmpty(tree: Tree): boolean {
  if (tree instanceof Leaf) return isNull(tree) || !tree.text.trim();
  return typeof tree === "object" && tree !== null ? Object.values(tree).every(isEmpty) : tree === undefined;
}

/** Reads one map of another format, and at the end names every key that nothing took. */
export class Fields {
  readonly place: Place | undefined;
  readonly #left = new Map<string, { typed: string; value: Tree }>();
  readonly #asked: string[] = [];

  constructor(
    tree: Branch,
    readonly findings: Findings,
    private readonly path = "",
    /** A key that each of a thousand authors has is named once. */
    private readonly named = new Set<string>(),
  ) {
    this.place = placeOf(tree);
    for (const [typed, value] of Object.entries(tree)) {
      const first = this.#left.get(keyOf(typed));
      if (first) reportDuplicate(path + typed, typed, first.value, value, findings);
      else if (!isEmpty(value)) this.#left.set(keyOf(typed), { typed, value });
    }
  }

  /** Whether every key has been taken. */
  get isSpent(): boolean {
    return this.#left.size === 0;
  }

  /** The value of the first of `keys` that has one. */
  take(...keys: string[]): Tree {
    this.#asked.push(...keys);
    for (const key of keys.map(keyOf)) {
      const found = this.#left.get(key);
      if (found && this.#left.delete(key)) return found.value;
    }
    return undefined;
  }

  text(...keys: string[]): Leaf | undefined {
    const [first, second] = this.texts(...keys);
    if (second) this.leaveOut(keys[0] ?? "", second, "the record takes only the first of these");
    return first;
  }

  texts(...keys: string[]): Leaf[] {
    return listOf(this.take(...keys)).flatMap((item) => {
      if (isEmpty(item)) return [];
      if (item instanceof Leaf) return item.with(item.text.trim());
      this.misshapen(keys[0] ?? "", item, "text");
      return [];
    });
  }

  /** Each entry of a list of maps. Where an entry is only a text, it stands for the map's key `bare`. */
  each<T>(keys: string | string[], read: (entry: Fields) => T | undefined, bare?: string): T[] {
    const [key = ""] = listOf(keys);
    const given = this.take(...listOf(keys));
    // JSON-LD wraps a list to say that its order matters.
    return listOf(isBranch(given) ? (given["@list"] ?? given) : given).flatMap((item) => {
      if (isEmpty(item)) return [];
      const map = item instanceof Leaf && bare ? { [bare]: item } : item;
      if (!isBranch(map)) {
        this.misshapen(key, item, "a map");
        return [];
      }
      const entry = new Fields(map, this.findings, `${this.path}${key}.`, this.named);
      const result = read(entry);
      entry.finish();
      return result === undefined ? [] : [isBranch(result) ? placed(result, entry.place) : result];
    });
  }

  /** Passes over keys that are about the file and not the work, or that repeat another. */
  skip(...keys: string[]): void {
    for (const key of keys) this.take(key);
  }

  /** Passes over all that is left, where the caller has said what becomes of the whole entry. */
  skipRest(): void {
    this.#left.clear();
  }

  drop(key: string, reason: string): void {
    const value = this.take(key);
    if (value !== undefined) this.leaveOut(key, value, reason);
  }

  leaveOut(key: string, value: Tree, reason: string): void {
    this.#warn("not_carried", key, value, { reason });
  }

  /** Says that something is carried over, but not as it stood. */
  carried(key: string, value: Tree, how: string): void {
    this.#warn("carried_as", key, value, { how });
  }

  finish(): void {
    for (const { typed, value } of this.#left.values()) {
      if (this.named.has(this.path + typed)) continue;
      this.named.add(this.path + typed);
      const guess = nearest(typed, this.#asked);
      // A part of a longer key, such as `end` in `date-end`, is no slip.
      const suggestion = didYouMean(
        guess && Math.abs(guess.length - typed.length) <= 2 && keyOf(guess) !== keyOf(typed) ? guess : undefined,
      );
      this.#warn("no_such_field", typed, value, { suggestion });
    }
  }

  #warn(
    code: "not_carried" | "carried_as" | "no_such_field",
    key: string,
    value: Tree,
    params: Record<string, string>,
  ): void {
    const field = (this.path + key).replace(/\.$/, "");
    const once = `${field} ${Object.values(params)}`;
    if (this.named.has(once)) return;
    this.named.add(once);
    this.findings.warn(field, code, params, placeOf(value) ?? this.place);
  }

  private misshapen(key: string, tree: Tree, expected: string): void {
    const found = Array.isArray(tree) ? "a list" : isBranch(tree) ? "a map" : "text";
    const fix = expected === "text" ? ' If it holds ": ", put it in quotes.' : " Give its parts by their keys.";
    this.findings.error(this.path + key, "wrong_shape", { expected, found, fix }, placeOf(tree));
  }
}

/** A list that is not empty. A format names a field only where it has something to say. */
export function anyOf(...items: (Tree | Tree[])[]): Tree[] | undefined {
  const list = items.flat().filter((item) => item !== undefined);
  return list.length > 0 ? list : undefined;
}

/** Plain text as a description. Other formats wrap their lines, so only a blank line is a break. */
export function asHtml(text: Leaf | undefined): Leaf | undefined {
  return text?.with(textToHtml(text.text.replace(/(?<=\S)[ \t]*\n(?=[ \t]*[^\s*•-])/g, " ")));
}

export function joinedText(parts: (Leaf | undefined)[], separator: string): Leaf | undefined {
  const given = parts.filter((part) => part !== undefined);
  return given[0]?.with(given.map(({ text }) => text).join(separator));
}

/** A DOI in another format's file belongs to an earlier deposit. Claiming it would hide the new record behind it. */
export function leaveOutDoi(fields: Fields, key: string, doi: Leaf): void {
  const reason = `${doi.text} names an earlier deposit, so this record does not claim it. For a new version of that deposit, add --set record=${doi.text}; to use it as this record's DOI, --set doi=${doi.text}`;
  fields.leaveOut(key, doi, reason);
}

/** Gives the constants in a conversion the place of what they stand beside. */
export function withPlaces(tree: Tree, outer: Place): Tree {
  if (tree === undefined || tree instanceof Leaf) return tree;
  if (tree === null || typeof tree !== "object") return new Leaf(tree, outer);
  const place = placeOf(tree) ?? outer;
  return placed(
    Array.isArray(tree)
      ? tree.map((item) => withPlaces(item, place))
      : mapValues(tree, (item) => withPlaces(item, place)),
    place,
  );
}
