import { MiB } from "../size.js";
import type { TransferOptions } from "../types.js";

export const MOST_PARTS = 10_000;
export const SMALLEST_PART = 5 * MiB;
/** In 10,000 parts, these are far below the largest part that S3 takes, 5 GiB. */
export const LARGEST_FILE = 5 * 2 ** 40;
/** Above this, a file is worth resuming and sending over several connections. */
export const LARGE_FILE = 32 * MiB;
export const DEFAULT_CONNECTIONS = 8;

/** The bytes in flight over all connections, which is what a kill costs. */
const IN_FLIGHT = 128 * MiB;

export interface Sizing extends Pick<TransferOptions, "transfer" | "connections"> {
  /** Whether the server takes parts, as far as is known. */
  multipart: boolean;
  /** The request size to stay under, where the limits on parts allow it. */
  cap: number;
}

/** The size of a file's parts, or `undefined` for one stream. */
export function partSizeFor(size: number, sizing: Sizing): number | undefined {
  const { transfer = "auto", connections = DEFAULT_CONNECTIONS, multipart, cap } = sizing;
  const worthIt = multipart && size > Math.max(Math.min(LARGE_FILE, cap), SMALLEST_PART);
  if (size === 0 || !(transfer === "multipart" || (transfer === "auto" && worthIt))) return undefined;
  // Each part costs a request and a pause on its connection. With two rounds, a fast one still makes up for a slow one.
  const wanted = Math.min(Math.min(size / 2, IN_FLIGHT) / Math.max(connections, DEFAULT_CONNECTIONS), cap);
  return Math.max(Math.ceil(wanted), SMALLEST_PART, Math.ceil(size / MOST_PARTS));
}
