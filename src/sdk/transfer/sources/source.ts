import { closeSync, fstatSync, openSync, readFileSync, type Stats, statSync } from "node:fs";
import { type FileHandle, open } from "node:fs/promises";
import { setImmediate } from "node:timers/promises";
import { InputError, systemCode } from "../../errors.js";
import { MiB } from "../size.js";
import type { LocalFile, SourceFile } from "../types.js";

export const CHUNK = MiB;

/** Read buffers are reused: the collector frees them too late to keep a long upload's memory flat. */
const spareBuffers: Buffer[] = [];

function stampOf({ size, mtimeMs, ctimeMs, ino }: Stats): string {
  return `${size}:${mtimeMs}:${ctimeMs}:${ino}`;
}

export function sourceOf(path: string, stats: Stats): SourceFile {
  const executable = (stats.mode & 0o100) !== 0;
  return { path, size: stats.size, stamp: stampOf(stats), changedAt: stats.ctimeMs, executable };
}

export function plainFile(key: string, source: SourceFile): LocalFile {
  const { path, size, stamp } = source;
  return { key, size, kind: "file", path, stamp, sources: [source], read: (from, to) => readRange(source, from, to) };
}

export function unreadable(path: string, cause: unknown): InputError {
  return new InputError("unreadable", `Cannot read ${path} (${systemCode(cause)}).`, {
    hint: "Check its permissions, or leave it out with --exclude.",
    cause,
  });
}

function changed({ path }: SourceFile): InputError {
  return new InputError("file_changed", `${path} changed while it was being read.`, {
    hint: "Wait until nothing writes to it, then run this again.",
    params: { path },
  });
}

function readFailure(source: SourceFile, error: unknown): InputError {
  if (error instanceof InputError) return error;
  return systemCode(error) === "ENOENT" ? changed(source) : unreadable(source.path, error);
}

/** Reads one chunk ahead. The last chunk is held back if the file has changed, so a torn copy never arrives whole. */
export async function* readRange(source: SourceFile, start: number, end: number): AsyncGenerator<Uint8Array> {
  const buffers: Buffer[] = [];
  let handle: FileHandle | undefined;
  let ahead: Promise<Buffer> | undefined;
  const readAt = (file: FileHandle, position: number, turn: number) => {
    const buffer = buffers[turn] ?? spareBuffers.pop() ?? Buffer.allocUnsafeSlow(CHUNK);
    buffers[turn] = buffer;
    const length = Math.min(CHUNK, end - position);
    const reading = file.read(buffer, 0, length, position).then(({ bytesRead }) => buffer.subarray(0, bytesRead));
    // It is awaited only after the consumer has had its turn.
    reading.catch(() => {});
    return reading;
  };
  try {
    handle = await open(source.path);
    ahead = readAt(handle, start, 0);
    for (let position = start, turn = 1; position < end; turn ^= 1) {
      const chunk: Buffer = await ahead;
      position += chunk.length;
      if (chunk.length === 0) throw changed(source);
      if (position < end) ahead = readAt(handle, position, turn);
      else if (stampOf(await handle.stat()) !== source.stamp) throw changed(source);
      yield chunk;
    }
  } catch (error) {
    throw readFailure(source, error);
  } finally {
    await ahead?.catch(() => {});
    await handle?.close();
    spareBuffers.push(...buffers);
  }
}

/** A small file at once. Over many thousands, this is ten times faster than calls that wait their turn in a pool. */
export function readSmall(source: SourceFile): Buffer {
  let fd: number | undefined;
  try {
    fd = openSync(source.path, "r");
    const content = readFileSync(fd);
    if (content.length !== source.size || stampOf(fstatSync(fd)) !== source.stamp) throw changed(source);
    return content;
  } catch (error) {
    throw readFailure(source, error);
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}

/** Throws if a source differs from when it was scanned. */
export async function assertUnchanged(files: readonly LocalFile[]): Promise<void> {
  let looked = 0;
  for (const source of new Set(files.flatMap((file) => file.sources))) {
    let stamp: string | undefined;
    try {
      stamp = stampOf(statSync(source.path));
    } catch {}
    if (stamp !== source.stamp) throw changed(source);
    if (++looked % 1000 === 0) await setImmediate();
  }
}
