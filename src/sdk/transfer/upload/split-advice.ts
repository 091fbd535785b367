/** Works out a `split` size for a file that cannot get across as one stream. */
import { option } from "../../advice.js";
import { putBytes } from "../../endpoints/file-entries.js";
import { RepoError, throwIfAborted } from "../../errors.js";
import { eitherSignal, sleep } from "../../http/retry.js";
import type { Profile } from "../../profile.js";
import type { Session } from "../../session.js";
import { MiB } from "../size.js";
import { quotaOf } from "./quota.js";

type Sized = readonly { size: number }[];

/** About the most that the sockets on both ends hold, which was written but has not arrived. */
export const SOCKET_BUFFERS = 8 * MiB;
/** A server that will refuse a request for its size says so within this time. */
const REFUSAL_MS = 2000;
/** 500 GB, 200 GB, 100 GB, 50 GB and so on, down to 100 kB. */
const ROUND_SIZES = [11, 10, 9, 8, 7, 6, 5].flatMap((power) => [5, 2, 1].map((digit) => digit * 10 ** power));

function countPieces(files: Sized, pieceSize: number): number {
  return files.reduce((sum, { size }) => sum + Math.max(Math.ceil(size / pieceSize), 1), 0);
}

/** Keeps two digits, so that the size is easy to type. */
function roundDown(bytes: number): number {
  const unit = 10 ** Math.max(Math.floor(Math.log10(bytes)) - 1, 0);
  return Math.max(Math.floor(bytes / unit) * unit, 1);
}

/** Advice to store the files as pieces of at most `largestPiece` bytes. */
export function splitAdvice(profile: Profile, files: Sized, largestPiece: number) {
  const split = roundDown(largestPiece);
  const pieces = countPieces(files, split);
  const { maxFiles } = quotaOf(profile);
  const tooMany = pieces > maxFiles;
  const crowding = tooMany ? ` That makes ${pieces} files and a record holds ${maxFiles}, so use several records.` : "";
  return {
    hint: `Add ${option("split", split)} to store it as pieces.${crowding}`,
    params: { split, ...(tooMany && { pieces, maxFiles }) },
  };
}

/**
 * The size of piece that is likely to get through, where streams broke after sending these numbers of bytes. It is
 * well under their usual reach, but grows towards it where the record could not hold that many pieces.
 */
export function pieceSizeAfterBreaks(profile: Profile, files: Sized, reaches: readonly number[]): number {
  const usualReach = reaches.toSorted((a, b) => a - b)[Math.floor((reaches.length - 1) / 2)] ?? 0;
  const cautious = Math.max((usualReach - SOCKET_BUFFERS) / 2, usualReach / 8, 1);
  const candidates = [1, 1.25, 1.5, 2, 3, 4].map((factor) => cautious * factor);
  const fits = (size: number) => countPieces(files, roundDown(size)) <= quotaOf(profile).maxFiles;
  return candidates.find((size) => size < usualReach * 0.8 && fits(size)) ?? cautious;
}

/** Announces a request of this size, sends one byte of it, and hangs up. A 413 comes without waiting for the body. */
async function refusesSize(session: Session, url: string, size: number, callerSignal: AbortSignal): Promise<boolean> {
  const hangUp = new AbortController();
  const signal = eitherSignal(hangUp.signal, callerSignal);
  async function* body() {
    yield new Uint8Array(1);
    await sleep(REFUSAL_MS, signal);
    hangUp.abort();
    throwIfAborted(signal);
  }
  try {
    await putBytes(session, "", size, { url, body, signal });
    return false;
  } catch (error) {
    throwIfAborted(callerSignal);
    return error instanceof RepoError && (error.status === 413 || error.code === "connection_lost");
  } finally {
    hangUp.abort();
  }
}

/** Finds a round request size that the server takes at `url`, after it refused `refusedSize`. No file is stored. */
export async function findAcceptedSize(session: Session, url: string, refusedSize: number, signal: AbortSignal) {
  const candidates = ROUND_SIZES.filter((size) => size < refusedSize);
  for (const size of candidates) if (!(await refusesSize(session, url, size, signal))) return size;
  return (candidates.at(-1) ?? refusedSize) / 2;
}
