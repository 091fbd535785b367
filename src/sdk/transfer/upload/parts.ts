import { CONNECTIONS } from "../connections/budget.js";
import { MiB } from "../size.js";
import type { TransferOptions } from "../types.js";

export const MAX_PARTS = 10_000;
export const SMALLEST_PART = 5 * MiB;
/** The most that S3 stores as one file. */
export const LARGEST_FILE = 5 * 2 ** 40;
/** Above this, a file is worth resuming and sending over several connections. */
export const LARGE_FILE = 32 * MiB;

/** Each part costs the server a request, and each that is under way is lost when the run is killed. */
const LARGEST_PART = { usual: 16 * MiB, onGoodLine: 24 * MiB };
/** Up to this many rounds on all connections, a last round that is half empty would cost a noticeable share of the time. */
const FEW_ROUNDS = 4;
const FILES_TO_FILL_CONNECTIONS = 16;

export interface Sizing extends Pick<TransferOptions, "transfer" | "connections"> {
  /** Whether the server takes parts, as far as is known. */
  multipart: boolean;
  /** The request size to stay under, where the limits on parts allow it. */
  cap: number;
  /** The size of all files in this upload that are large enough for parts, this one included. */
  sizeOfAll?: number;
  /** Whether the last large upload to this server was fast and met no failure. */
  isLineGood?: boolean;
}

/**
 * The size of a file's parts, or `undefined` for one stream. Even a small file goes as a part where it can: the server
 * refuses a part that a gateway delivers late, while a late stream makes it delete the finished file.
 */
export function partSizeFor(size: number, sizing: Sizing): number | undefined {
  const { transfer = "auto", connections, multipart, cap, isLineGood, sizeOfAll = size } = sizing;
  const goesInParts = transfer === "multipart" || (transfer === "auto" && multipart);
  if (size === 0 || !goesInParts) return undefined;
  // Enough mid-sized files fill the connections by themselves, and one part each saves requests.
  const onePartWillDo = size <= Math.min(LARGE_FILE, cap) && sizeOfAll >= size * FILES_TO_FILL_CONNECTIONS;
  if (onePartWillDo) return Math.max(size, SMALLEST_PART);
  const atOnce = Math.max(connections ?? 0, CONNECTIONS.server);
  const largestAllowed = Math.min(isLineGood ? LARGEST_PART.onGoodLine : LARGEST_PART.usual, cap);
  const total = Math.max(size, sizeOfAll);
  const rounds = Math.ceil(total / (atOnce * largestAllowed));
  const largest = rounds <= FEW_ROUNDS ? Math.ceil(total / (atOnce * rounds)) : largestAllowed;
  const evenSize = Math.ceil(size / Math.ceil(size / largest));
  return Math.max(evenSize, SMALLEST_PART, Math.ceil(size / MAX_PARTS));
}
