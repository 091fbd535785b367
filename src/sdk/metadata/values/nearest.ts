/** A word without its letter case and separators, so that `IsPartOf`, `is-part-of` and `is_part_of` are one. */
export function squash(word: string): string {
  return word.toLowerCase().replace(/[\s_-]+/g, "");
}

/** The number of edits that turn one word into another. Swapping two neighbouring letters counts as one. */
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

const LONGEST_WORD = 64;
const SHORTEST_PART = 3;

/** How far apart two words are, in edits. A word that is part of the other ranks between one edit and two. */
function score(word: string, other: string, limit: number): number {
  const lengthGap = Math.abs(word.length - other.length);
  const isPart = Math.min(word.length, other.length) >= SHORTEST_PART && (other.includes(word) || word.includes(other));
  if (isPart) return Math.min(lengthGap, 1.5 + lengthGap / 100);
  // The distance is never less than the gap, so there is no need to compute it past the limit.
  return lengthGap < limit ? distance(word, other) : limit;
}

/** The candidate that `typed` is most likely a slip for, or a part of. Among equals, the first. */
export function nearest(typed: string, candidates: Iterable<string>): string | undefined {
  const word = squash(typed);
  if (word.length > LONGEST_WORD) return undefined;
  let best: string | undefined;
  // A slip changes at most a third of a word's letters.
  let bestScore = Math.max(1, Math.floor(word.length / 3)) + 1;
  for (const candidate of candidates) {
    const candidateScore = score(word, squash(candidate), bestScore);
    if (candidateScore < bestScore) [best, bestScore] = [candidate, candidateScore];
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
