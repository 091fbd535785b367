import { createHash } from "node:crypto";
import { throwIfAborted } from "../../errors.js";
import type { Session } from "../../session.js";
import type { LocalFile, TransferOptions } from "../types.js";
import { ServerLimits } from "./limits.js";

/** This many parts are hashed before their turn, so that added connections have something to send at once. */
export const PARTS_AHEAD = 24;

/** For each file, the MD5 in hex of the ranges that were hashed before its upload began. */
const hashedAhead = new WeakMap<LocalFile, Map<string, string>>();

const rangeName = (start: number, end: number) => `${start}-${end}`;

/**
 * Hashes the first parts that an upload of these files would send, until `signal` stops it. That puts the wait for the
 * server's first answers to use. It never fails: the upload meets the same fault, and reports it.
 */
export async function hashFirstParts(session: Session, files: readonly LocalFile[], options: TransferOptions) {
  try {
    const limits = await ServerLimits.load(session, files, options);
    let partsLeft = PARTS_AHEAD;
    for (const file of files.filter(({ remote }) => !remote)) {
      const partSize = limits.plan(file);
      if (!partSize) continue;
      const digests = new Map<string, string>();
      hashedAhead.set(file, digests);
      for (let start = 0; start < file.size && partsLeft > 0; start += partSize, partsLeft--) {
        const end = Math.min(start + partSize, file.size);
        digests.set(rangeName(start, end), await md5OfRange(file, start, end, options.signal));
      }
    }
  } catch {}
}

async function md5OfRange(file: LocalFile, start: number, end: number, signal: AbortSignal | undefined) {
  const hash = createHash("md5");
  for await (const chunk of file.read(start, end)) {
    throwIfAborted(signal);
    hash.update(chunk);
  }
  return hash.digest("hex");
}

/** A part's MD5, if it was hashed ahead. It is given only once, so a part that has to be sent again is hashed afresh. */
export function takeHashedAhead(file: LocalFile, start: number, end: number): string | undefined {
  const digests = hashedAhead.get(file);
  const md5 = digests?.get(rangeName(start, end));
  digests?.delete(rangeName(start, end));
  return md5;
}
