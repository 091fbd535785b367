const LONGEST_KEY = 255;

/** The form in which keys are compared and sent. macOS spells `é` as two characters, most other systems as one. */
export function normalKey(key: string): string {
  return key.normalize("NFC");
}

/** Finds things by key: by its exact spelling, else by its normal form. */
export function byKey<T extends { key: string }>(items: readonly T[]): (key: string) => T | undefined {
  const exact = new Map(items.map((item) => [item.key, item]));
  const normal = new Map(items.map((item) => [normalKey(item.key), item]));
  return (key) => exact.get(key) ?? normal.get(normalKey(key));
}

export function inKeyOrder(a: { key: string }, b: { key: string }): number {
  return a.key < b.key ? -1 : Number(a.key > b.key);
}

/**
 * Why a key cannot work. The server accepts each of these at init, and then has no address that reaches the content:
 * it reads `a/container/b` as "b in the archive a".
 */
export function keyFault(key: string): string | undefined {
  if (key.length > LONGEST_KEY && [...key].length > LONGEST_KEY) return `is longer than ${LONGEST_KEY} characters`;
  if (/[\n\r\0]/.test(key)) return "holds a line break or a NUL";
  if (/(^|\/)\.{0,2}(\/|$)/.test(key)) return "has an empty, `.` or `..` part";
  if (/.\/container(\/|$)/s.test(key)) return "holds `/container`, so that nobody could download it";
  return undefined;
}

/** The folders above a key: `a` and `a/b` for `a/b/c`. */
export function parentsOf(key: string): string[] {
  return [...key.matchAll(/\//g)].map((slash) => key.slice(0, slash.index));
}
