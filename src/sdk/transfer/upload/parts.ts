import { MiB } from "../size.js";
import type { TransferOptions } from "../types.js";

export const MOST_PARTS = 10_000;
export const SMALLEST_PART = 5 * MiB;
/** The most that S3 stores as one file. */
export const LARGEST_FILE = 5 * 2 ** 40;
/** Above this, a file is worth resuming and sending over several connections. */
export const LARGE_FILE = 32 * MiB;

/** Each part costs the server a request, and each that is under way is lost when the run is killed. */
const LARGEST_USUAL_PART = 16 * MiB;
/** Enough for a first round on three connections, which is measured, and then for sixteen at once. */
const WANTED_PARTS = 19;
const FILES_TO_FILL_CONNECTIONS = 16;

export interface Sizing extends Pick<TransferOptions, "transfer" | "connections"> {
  /** Whether the server takes parts, as far as is known. */
  multipart: boolean;
  /** The request size to stay under, where the limits on parts allow it. */
  cap: number;
  /** The size of all files in this upload that are large enough for parts, this one included. */
  sizeOfAll?: number;
}

/**
 * Whether parts beat one stream. A draft takes one stream at a time but many parts, so several mid-sized files go in
 * parts where one alone would not.
 */
function partsPayOff(size: number, { cap, sizeOfAll = size }: Sizing): boolean {
  return size > SMALLEST_PART && (Math.max(size, sizeOfAll) > LARGE_FILE || size > cap);
}

/** The size of a file's parts, or `undefined` for one stream. */
export function partSizeFor(size: number, sizing: Sizing): number | undefined {
  const { transfer = "auto", connections = 0, multipart, cap, sizeOfAll = size } = sizing;
  const chosen = transfer === "auto" && multipart && partsPayOff(size, sizing);
  if (size === 0 || !(chosen || transfer === "multipart")) return undefined;
  // Enough mid-sized files fill the connections by themselves. One part each saves requests and half of the hashing.
  const onePartWillDo = size <= Math.min(LARGE_FILE, cap) && sizeOfAll >= size * FILES_TO_FILL_CONNECTIONS;
  if (onePartWillDo) return Math.max(size, SMALLEST_PART);
  const share = Math.max(size, sizeOfAll) / Math.max(WANTED_PARTS, 2 * connections);
  const largest = Math.floor(Math.min(share + 1, LARGEST_USUAL_PART, cap));
  const evenSize = Math.ceil(size / Math.ceil(size / largest));
  return Math.max(evenSize, SMALLEST_PART, Math.ceil(size / MOST_PARTS));
}
