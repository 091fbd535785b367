// What one record file may hold. Each limit is far above real use, and keeps a wrong file from costing minutes.

export const MAX_BYTES = 10_000_000;
export const MAX_DEPTH = 64;
/** The entries of one list, or the keys of one map. The largest collaborations have about 15,000 authors. */
export const MAX_ENTRIES = 25_000;
/** The values of a whole file. */
export const MAX_VALUES = 300_000;
/** How much aliases may add to a file, in values. A long text counts as several. */
export const MAX_ALIASED_VALUES = 100_000;
