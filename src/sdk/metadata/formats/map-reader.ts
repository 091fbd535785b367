import type { Findings } from "../messages.js";
import { reportDuplicate } from "../read/parse.js";
import { type Branch, isBranch, isNull, Leaf, listOf, placed, placeOf, type Tree } from "../read/tree.js";
import type { Place } from "../types.js";
import { didYouMean, nearest, squash } from "../values/nearest.js";
import { type Level, problemAt, type Remarks } from "./report.js";

/** What all the maps of one file share. */
export interface FileContext {
  findings: Findings;
  remarks: Remarks;
  /** Matches the dotted keys that the format has but a record has no field for. Leaving one out is only a note. */
  unusedKeys: RegExp;
}

/** A record would be wrong without what these keys hold, so a malformed value is an error and is not just left out. */
const ESSENTIAL_KEYS =
  /^(titles?|name|version|types?|upload_type|license|rightsList|access_right|embargo_date|grants|(authors?|creators?)(\.(name|family.?names?|given.?names?))?)$/i;

/** Keys match in any letter case, with any separator, and in both spellings of "licence". */
const normalKey = (typed: string) => squash(typed).replace("licence", "license");

function isEmpty(tree: Tree): boolean {
  if (tree instanceof Leaf) return isNull(tree) || !tree.text.trim();
  return typeof tree === "object" && tree !== null ? Object.values(tree).every(isEmpty) : tree === undefined;
}

/** Reads one map of another tool's file, key by key. At the end it reports every key that nothing took. */
export class MapReader {
  readonly place: Place | undefined;
  readonly #unread = new Map<string, { typed: string; value: Tree }>();
  readonly #asked: string[] = [];

  constructor(
    map: Branch,
    readonly context: FileContext,
    /** The keys that lead to this map, each followed by a dot. */
    private readonly path = "",
  ) {
    this.place = placeOf(map);
    for (const [typed, value] of Object.entries(map)) {
      const first = this.#unread.get(normalKey(typed));
      if (first) reportDuplicate(path + typed, typed, first.value, value, context.findings);
      else if (!isEmpty(value)) this.#unread.set(normalKey(typed), { typed, value });
    }
  }

  get hasUnreadKeys(): boolean {
    return this.#unread.size > 0;
  }

  /** Takes the value of the first of `keys` that has one. */
  take(...keys: string[]): Tree {
    this.#asked.push(...keys);
    for (const key of keys.map(normalKey)) {
      const found = this.#unread.get(key);
      if (found && this.#unread.delete(key)) return found.value;
    }
    return undefined;
  }

  text(...keys: string[]): Leaf | undefined {
    const [first, second] = this.texts(...keys);
    if (second) this.leaveOut("warning", keys[0] ?? "", second, "the record takes only the first of these");
    return first;
  }

  texts(...keys: string[]): Leaf[] {
    return listOf(this.take(...keys)).flatMap((item) => {
      if (isEmpty(item)) return [];
      if (item instanceof Leaf) return item.with(item.text.trim());
      this.#reportShape(keys[0] ?? "", item, "text");
      return [];
    });
  }

  /** Reads each entry of a list of maps. An entry that is only a text is read as a map with the one key `textKey`. */
  each<T>(keys: string | string[], read: (entry: MapReader) => T | undefined, textKey?: string): T[] {
    const [key = ""] = listOf(keys);
    return listOf(this.take(...listOf(keys))).flatMap((item) => {
      if (isEmpty(item)) return [];
      const map = item instanceof Leaf && textKey ? { [textKey]: item } : item;
      if (!isBranch(map)) {
        this.#reportShape(key, item, "a map");
        return [];
      }
      const entry = new MapReader(map, this.context, `${this.path}${key}.`);
      const result = read(entry);
      entry.reportUnread();
      return result === undefined ? [] : [isBranch(result) ? placed(result, entry.place) : result];
    });
  }

  /** Passes over keys that are about the file and not about the work, or that repeat another key. */
  skip(...keys: string[]): void {
    for (const key of keys) this.take(key);
  }

  /** Passes over all the remaining keys, once the caller has said what becomes of the whole entry. */
  skipRest(): void {
    this.#unread.clear();
  }

  /** Leaves `key` out, and says why if the file has it. */
  drop(level: Level, key: string, reason: string): void {
    const value = this.take(key);
    if (value !== undefined) this.leaveOut(level, key, value, reason);
  }

  leaveOut(level: Level, key: string, value: Tree, reason: string, params: Record<string, string> = {}): void {
    this.context.remarks.add(level, this.#field(key), "not_carried", { reason, ...params }, this.#placeOf(value));
  }

  /** Says that a value is carried over, but not as it stood. */
  carriedAs(level: Level, key: string, value: Tree, how: string): void {
    this.context.remarks.add(level, this.#field(key), "carried_as", { how }, this.#placeOf(value));
  }

  refuse(key: string, value: Tree, code: string, message: string): void {
    this.context.findings.problems.push(
      problemAt("error", { field: this.#field(key), code, message }, this.#placeOf(value)),
    );
  }

  reportUnread(): void {
    const { remarks, unusedKeys } = this.context;
    for (const { typed, value } of this.#unread.values()) {
      if (remarks.isFull) return;
      const field = this.#field(typed);
      const isInFormat = unusedKeys.test(field);
      const suggestion = isInFormat ? "" : didYouMean(this.#keyMeantBy(typed));
      remarks.add(isInFormat ? "note" : "warning", field, "no_such_field", { suggestion }, this.#placeOf(value));
    }
  }

  /** The key that `typed` is probably a misspelling of. */
  #keyMeantBy(typed: string): string | undefined {
    const guess = nearest(typed, this.#asked);
    if (!guess || normalKey(guess) === normalKey(typed)) return undefined;
    // A key that is only part of a longer one, as `end` is of `date-end`, is not a misspelling.
    return Math.abs(guess.length - typed.length) <= 2 ? guess : undefined;
  }

  #field(key: string): string {
    return (this.path + key).replace(/\.$/, "");
  }

  #placeOf(value: Tree): Place | undefined {
    return placeOf(value) ?? this.place;
  }

  #reportShape(key: string, tree: Tree, expected: string): void {
    const found = Array.isArray(tree) ? "a list" : isBranch(tree) ? "a map" : "text";
    if (!ESSENTIAL_KEYS.test(this.#field(key))) {
      this.leaveOut("warning", key, tree, `it should be ${expected}, but is ${found}`);
      return;
    }
    const fix = expected === "text" ? ' If it holds ": ", put it in quotes.' : " Give its parts by their keys.";
    this.context.findings.error(this.#field(key), "wrong_shape", { expected, found, fix }, placeOf(tree));
  }
}
