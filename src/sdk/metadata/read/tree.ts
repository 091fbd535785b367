import type { Place } from "../types.js";

/** One value of a file, with where it was written. `text` is its spelling, so that `1.10` can stay "1.10". */
export class Leaf {
  constructor(
    readonly value: string | number | boolean | null,
    readonly place: Place,
    readonly text = value === null ? "" : String(value),
  ) {}

  /** Another value that stems from this one. */
  with(value: string | number | boolean | null): Leaf {
    return new Leaf(value, this.place);
  }
}

/**
 * Data whose values know their places. Readers turn one tree into another and reuse its leaves, so every field of the
 * result can be traced to a line. A bare value has no place; `undefined` is no value.
 */
export type Tree = Leaf | Tree[] | Branch | string | number | boolean | null | undefined;
export type Branch = { [key: string]: Tree };

export function isBranch(tree: unknown): tree is Branch {
  return typeof tree === "object" && tree !== null && !Array.isArray(tree) && !(tree instanceof Leaf);
}

export function isNull(tree: Tree): boolean {
  return tree === null || (tree instanceof Leaf && tree.value === null);
}

/** One value where a list is expected is a list of one. */
export function listOf<T>(value: T | T[] | undefined): T[] {
  return value === undefined ? [] : Array.isArray(value) ? value : [value];
}

/** Sets a key that came from outside, and may be `__proto__`. */
export function put<T>(object: Record<string, T>, key: string, value: T): void {
  if (key === "__proto__")
    Object.defineProperty(object, key, { value, enumerable: true, configurable: true, writable: true });
  else object[key] = value;
}

const places = new WeakMap<object, Place>();

/** Notes where a list or a map was written. */
export function placed<T extends object>(container: T, place: Place | undefined): T {
  if (place && !(container instanceof Leaf)) places.set(container, place);
  return container;
}

/** Where a tree was written. For one that was put together from parts, this is the place of its earliest part. */
export function placeOf(tree: Tree): Place | undefined {
  if (tree instanceof Leaf) return tree.place;
  if (typeof tree !== "object" || tree === null) return undefined;
  let first = places.get(tree);
  if (first) return first;
  for (const child of Object.values(tree)) {
    const place = placeOf(child);
    const isEarlier = (place?.line ?? Infinity) < (first?.line ?? Infinity);
    if (!first || isEarlier) first = place;
  }
  if (first) places.set(tree, first);
  return first;
}

/** The place of the deepest part of `path` that has one. */
export function placeAt(tree: Tree, path: readonly string[]): Place | undefined {
  const [key, ...rest] = path;
  if (key === undefined || typeof tree !== "object" || tree === null || tree instanceof Leaf) return placeOf(tree);
  return (Object.hasOwn(tree, key) ? placeAt(Reflect.get(tree, key), rest) : undefined) ?? placeOf(tree);
}

/** The data without its places. */
export function plain(tree: Tree): unknown {
  if (tree instanceof Leaf) return tree.value;
  if (Array.isArray(tree)) return tree.filter((item) => item !== undefined).map(plain);
  if (!isBranch(tree)) return tree;
  const object: Record<string, unknown> = {};
  for (const key of Object.keys(tree)) if (tree[key] !== undefined) put(object, key, plain(tree[key]));
  return object;
}

/** `over` laid on `under`: maps merge, and all else replaces. */
export function layered(under: Tree, over: Tree): Tree {
  if (over === undefined) return under;
  if (!isBranch(under) || !isBranch(over)) return over;
  const merged = { ...under };
  for (const [key, value] of Object.entries(over)) {
    put(merged, key, layered(Object.hasOwn(under, key) ? under[key] : undefined, value));
  }
  return placed(merged, placeOf(over));
}
