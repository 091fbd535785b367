const withoutAccents = (text: string) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

/** The entries that have every word of `text`. Those that start with it come first, the shortest of them on top. */
export function matching<T>(entries: readonly T[], text: string, namesOf: (entry: T) => string[]): T[] {
  const typed = withoutAccents(text);
  const words = typed.split(/\s+/);
  const ranked = entries.flatMap((entry) => {
    const names = namesOf(entry).map(withoutAccents);
    if (!words.every((word) => names.some((name) => name.includes(word)))) return [];
    const starting = names.filter((name) => name.startsWith(typed)).map(({ length }) => length);
    return [{ entry, rank: typed ? Math.min(...starting, Number.MAX_SAFE_INTEGER) : 0 }];
  });
  return ranked.sort((a, b) => a.rank - b.rank).map(({ entry }) => entry);
}
