import type { FileHandle } from "node:fs/promises";
import { MiB } from "../size.js";

export const CHUNK = MiB / 2;

/** Buffers are reused, because the garbage collector frees them too late to keep a long transfer's memory flat. */
const spareBuffers: Buffer[] = [];

/** A buffer of `CHUNK` bytes, to be handed back with `returnBuffer`. */
export function borrowBuffer(): Buffer {
  return spareBuffers.pop() ?? Buffer.allocUnsafeSlow(CHUNK);
}

export function returnBuffer(buffer: Buffer): void {
  spareBuffers.push(buffer);
}

/**
 * Reads an open file from `start` up to `end`, or up to its own end if that comes first. It reads one chunk ahead, and
 * a chunk is overwritten once the next is asked for.
 */
export async function* chunksOf(handle: FileHandle, start: number, end: number): AsyncGenerator<Uint8Array> {
  const buffers: Buffer[] = [];
  const readInto = (turn: number, position: number) => {
    const buffer = buffers[turn] ?? borrowBuffer();
    buffers[turn] = buffer;
    const length = Math.min(CHUNK, end - position);
    const reading = handle.read(buffer, 0, length, position).then(({ bytesRead }) => buffer.subarray(0, bytesRead));
    // A failure surfaces when the chunk is awaited. Until then it must not count as unhandled.
    reading.catch(() => {});
    return reading;
  };
  if (start >= end) return;
  let next = readInto(0, start);
  try {
    for (let position = start, turn = 1; position < end; turn = 1 - turn) {
      const chunk = await next;
      if (chunk.length === 0) return;
      position += chunk.length;
      if (position < end) next = readInto(turn, position);
      yield chunk;
    }
  } finally {
    await next.catch(() => {});
    buffers.forEach(returnBuffer);
  }
}
