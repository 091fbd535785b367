export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function mapValues<T, U>(object: Record<string, T>, map: (value: T, key: string) => U): Record<string, U> {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, map(value, key)]));
}

/** The value at a dotted path, or `undefined`. The empty path gives `holder` itself. */
export function valueAt(holder: unknown, path: string): unknown {
  if (path === "") return holder;
  let value = holder;
  for (const key of path.split(".")) value = isObject(value) && Object.hasOwn(value, key) ? value[key] : undefined;
  return value;
}

/** Joins two dotted paths, of which the second can be empty. */
export function joinPath(path: string, part: string | number | undefined): string {
  return part === undefined || part === "" ? path : `${path}.${part}`;
}

/** `metadata.creators.role` for `metadata.creators.3.role`. */
export function withoutIndexes(path: string): string {
  return path.replace(/\.\d+(?=\.|$)/g, "");
}

/** A value without its empty texts, lists and maps, at any depth. It is `undefined` if nothing is left. */
export function withoutEmptyParts(value: unknown): unknown {
  if (Array.isArray(value)) {
    const items = value.map(withoutEmptyParts).filter((item) => item !== undefined);
    return items.length > 0 ? items : undefined;
  }
  if (!isObject(value)) return value === null || value === "" ? undefined : value;
  const entries = Object.entries(mapValues(value, withoutEmptyParts)).filter(([, item]) => item !== undefined);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** A copy of `holder` with `value` at a dotted path. `undefined` removes the key, and any map that is empty without it. */
export function withValueAt<T extends object>(holder: T, path: string, value: unknown): T {
  const [key = "", ...rest] = path.split(".");
  const old = valueAt(holder, key);
  const next = rest.length === 0 ? value : withValueAt(isObject(old) ? old : {}, rest.join("."), value);
  const isGone = next === undefined || (rest.length > 0 && isObject(next) && Object.keys(next).length === 0);
  return Object.fromEntries(
    Object.entries({ ...holder, [key]: next }).filter(([name]) => !isGone || name !== key),
  ) as T;
}
