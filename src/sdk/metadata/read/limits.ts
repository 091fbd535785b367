// What one record file may hold. Each limit is far above real use, and keeps a wrong file from costing minutes.

export const MOST_BYTES = 10_000_000;
export const MOST_DEPTH = 64;
/** The entries of one list, or the keys of one map. The largest collaborations have about 15,000 authors. */
export const MOST_ENTRIES = 25_000;
/** The values of a whole file. */
export const MOST_VALUES = 300_000;
/** How much aliases may add to a file, in values. A long text counts as several. */
export const MOST_ALIASED_VALUES = 100_000;
