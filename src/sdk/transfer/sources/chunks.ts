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

/** A read that is under way, or done. It asked for `length` bytes, and `buffer` is borrowed for it. */
interface Read {
  position: number;
  length: number;
  buffer: Buffer;
  bytesRead: Promise<number>;
}

/**
 * Reads an open file from `start` up to `end`, or up to its own end if that comes first. It reads so many chunks `ahead`,
 * and a chunk is overwritten once the next is asked for.
 */
export async function* chunksOf(handle: FileHandle, start: number, end: number, ahead = 1): AsyncGenerator<Uint8Array> {
  const reads: Read[] = [];
  let asked = start;
  function readNext(): void {
    const [position, length, buffer] = [asked, Math.min(CHUNK, end - asked), borrowBuffer()];
    const bytesRead = handle.read(buffer, 0, length, position).then((result) => result.bytesRead);
    // A failure surfaces when the chunk is awaited. Until then it must not count as unhandled.
    bytesRead.catch(() => {});
    reads.push({ position, length, buffer, bytesRead });
    asked += length;
  }
  async function dropReads(count: number): Promise<void> {
    for (const { buffer, bytesRead } of reads.splice(0, count)) {
      await bytesRead.catch(() => {});
      returnBuffer(buffer);
    }
  }
  try {
    for (;;) {
      while (reads.length <= ahead && asked < end) readNext();
      const [first] = reads;
      const bytesRead = await first?.bytesRead;
      if (!first || !bytesRead) return;
      yield first.buffer.subarray(0, bytesRead);
      // After a short read, as a network disk may give, the later reads began at the wrong place.
      const wasShort = bytesRead < first.length;
      if (wasShort) asked = first.position + bytesRead;
      await dropReads(wasShort ? reads.length : 1);
    }
  } finally {
    await dropReads(reads.length);
  }
}
