import { isDeepStrictEqual } from "node:util";

/** A dotted path, as problems name their fields: `metadata.creators.0.role`. The empty path is the value itself. */
export type Path = string;

const stepsOf = (path: Path) => (path === "" ? [] : path.split("."));

export const joinPath = (...parts: (string | number)[]): Path => parts.filter((part) => part !== "").join(".");

/** Whether `path` is `parent` or lies below it. */
export const isWithin = (path: Path, parent: Path) => path === parent || path.startsWith(`${parent}.`);

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function isEmpty(value: unknown): boolean {
  if (Array.isArray(value)) return value.length === 0;
  return isObject(value) ? Object.values(value).every(isEmpty) : value === undefined || value === null || value === "";
}

/** Equal, where all the ways of holding nothing count as one. */
export function isSame(a: unknown, b: unknown): boolean {
  return a === b || (isEmpty(a) && isEmpty(b)) || isDeepStrictEqual(a, b);
}

export function valueAt(root: unknown, path: Path): unknown {
  let value = root;
  for (const step of stepsOf(path)) {
    if (typeof value !== "object" || value === null || !Object.hasOwn(value, step)) return undefined;
    value = (value as Record<string, unknown>)[step];
  }
  return value;
}

export function textAt(root: unknown, path: Path): string {
  const value = valueAt(root, path);
  return typeof value === "string" || typeof value === "number" ? String(value) : "";
}

export function listAt(root: unknown, path: Path): readonly unknown[] {
  const value = valueAt(root, path);
  return Array.isArray(value) ? value : [];
}

function put(holder: unknown, [step, ...rest]: string[], value: unknown): unknown {
  if (step === undefined) return value;
  const inner = put(valueAt(holder, step), rest, value);
  if (Array.isArray(holder)) return holder.toSpliced(Number(step), 1, ...(isEmpty(inner) ? [] : [inner]));
  const { [step]: _old, ...others } = isObject(holder) ? holder : {};
  return isEmpty(inner) ? others : { ...(isObject(holder) ? holder : {}), [step]: inner };
}

/** A copy with `value` at `path`. An empty value goes, with the parents that it leaves empty; all else is shared. */
export function withValue<T>(root: T, path: Path, value: unknown): T {
  return isSame(valueAt(root, path), value) ? root : (put(root, stepsOf(path), value) as T);
}

export function moved<T>(items: readonly T[], from: number, to: number): T[] {
  return items.toSpliced(from, 1).toSpliced(to, 0, ...items.slice(from, from + 1));
}
