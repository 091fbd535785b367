/** A word without its letter case and separators, so that `IsPartOf`, `is-part-of` and `is_part_of` are one. */
export function squash(word: string): string {
  return word.toLowerCase().replace(/[\s_-]+/g, "");
}

/** Edits between two words, where swapping two neighbours is one. */
function distance(a: string, b: string): number {
  let before: number[] = [];
  let above = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const swapped = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      row[j] = Math.min(
        (above[j] ?? 0) + 1,
        (row[j - 1] ?? 0) + 1,
        (above[j - 1] ?? 0) + (a[i - 1] === b[j - 1] ? 0 : 1),
        swapped ? (before[j - 2] ?? i + j) + 1 : i + j,
      );
    }
    [before, above] = [above, row];
  }
  return above[b.length] ?? 0;
}

/** The candidate that `typed` is most likely a slip for, or a part of. Among equals, the first. */
export function nearest(typed: string, candidates: Iterable<string>): string | undefined {
  const word = squash(typed);
  if (word.length > 64) return undefined;
  let best: string | undefined;
  let least = Math.max(1, Math.floor(word.length / 3)) + 1;
  for (const candidate of candidates) {
    const other = squash(candidate);
    const part = Math.min(word.length, other.length) >= 3 && (other.includes(word) || word.includes(other));
    const gap = Math.abs(word.length - other.length);
    const score = part ? Math.min(gap, 1.5 + gap / 100) : gap < least ? distance(word, other) : least;
    if (score < least) [best, least] = [candidate, score];
  }
  return best;
}

/** The sentence that offers `guess`, to follow another. */
export function didYouMean(guess: string | undefined): string {
  return guess === undefined ? "" : ` Did you mean "${guess}"?`;
}

/** Looks up a table by a word from outside, which may be `constructor` or `__proto__`. */
export function lookUp<T>(table: Readonly<Record<string, T>>, key: string): T | undefined {
  return Object.hasOwn(table, key) ? table[key] : undefined;
}
