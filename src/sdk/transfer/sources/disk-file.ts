import { closeSync, fstatSync, openSync, readFileSync, type Stats, statSync } from "node:fs";
import { type FileHandle, open } from "node:fs/promises";
import { crc32 } from "node:zlib";
import { option } from "../../advice.js";
import { InputError, RepoError, systemCode, throwIfAborted } from "../../errors.js";
import { chunksOf } from "./chunks.js";
import type { SourceFile } from "./types.js";

export type Column = "size" | "modifiedAt" | "changedAt" | "inode" | "mode" | "keyEnd" | "wholeCrc" | "confirmedAt";

/** Where a file's facts are kept. */
interface FileRows {
  keyOf(row: number): string;
  pathOf(row: number): string;
  get(row: number, column: Column): number;
  set(row: number, column: Column, value: number): void;
}

export function unreadable(path: string, cause: unknown): InputError {
  return new InputError("unreadable", `Cannot read ${path} (${systemCode(cause)}).`, {
    hint: `Check its permissions, or leave it out with ${option("exclude")}.`,
    params: { path },
    cause,
  });
}

export function fileChanged(path: string): InputError {
  return new InputError("file_changed", `${path} changed while it was being read.`, {
    hint: "Wait until nothing writes to it, then run this again.",
    params: { path },
  });
}

/**
 * A file on disk, which notices if it changes after it was scanned.
 *
 * A new size, modification time or inode always counts as a change. The change time (ctime) alone is unclear: it moves
 * when a backup tool sets an extended attribute, and also when a program writes and then restores the modification
 * time. Such a file counts as touched, and only its content can tell the two apart.
 */
export class DiskFile implements SourceFile {
  constructor(
    private readonly table: FileRows,
    private readonly row: number,
  ) {}

  get key(): string {
    return this.table.keyOf(this.row);
  }

  get path(): string {
    return this.table.pathOf(this.row);
  }

  get size(): number {
    return this.#get("size");
  }

  get changedAt(): number {
    return this.#get("changedAt");
  }

  get executable(): boolean {
    return (this.#get("mode") & 0o100) !== 0;
  }

  get stamp(): string {
    return `${this.size}:${this.#get("modifiedAt")}:${this.changedAt}:${this.#get("inode")}`;
  }

  /** The last chunk is held back if the file has plainly changed, so that a torn copy does not arrive whole. */
  async *read(start: number, end: number): AsyncGenerator<Uint8Array> {
    let handle: FileHandle | undefined;
    try {
      handle = await open(this.path);
      let position = start;
      for await (const chunk of chunksOf(handle, start, end)) {
        position += chunk.length;
        if (position === end) this.#assertSameFile(await handle.stat());
        yield chunk;
      }
      if (position < end) throw fileChanged(this.path);
    } catch (error) {
      throw this.#readFailure(error);
    } finally {
      await handle?.close();
    }
  }

  /** Reads a small file at once. Over many thousands of files, this is ten times faster than `read`. */
  readAll(): { content: Buffer; crc: number } {
    let descriptor: number | undefined;
    try {
      descriptor = openSync(this.path, "r");
      const content = readFileSync(descriptor);
      this.#assertSameFile(fstatSync(descriptor));
      const crc = crc32(content);
      if (content.length !== this.size) throw fileChanged(this.path);
      this.#assertSameCrc(crc);
      return { content, crc };
    } catch (error) {
      throw this.#readFailure(error);
    } finally {
      if (descriptor !== undefined) closeSync(descriptor);
    }
  }

  /** Reads the whole file for its CRC, and throws if that differs from an earlier reading. */
  async crc(signal?: AbortSignal): Promise<number> {
    let crc = 0;
    for await (const chunk of this.read(0, this.size)) {
      throwIfAborted(signal);
      crc = crc32(chunk, crc);
    }
    this.#assertSameCrc(crc);
    return crc;
  }

  /** Throws if the file has changed since the scan. If it was only touched, it returns the new change time. */
  async check(signal?: AbortSignal): Promise<number | undefined> {
    try {
      const stats = statSync(this.path);
      this.#assertSameFile(stats);
      if (stats.ctimeMs === this.changedAt) return undefined;
      if (this.#wasReadWhole && stats.ctimeMs !== this.#get("confirmedAt")) await this.crc(signal);
      this.table.set(this.row, "confirmedAt", stats.ctimeMs);
      return stats.ctimeMs;
    } catch (error) {
      throw this.#readFailure(error);
    }
  }

  #get(column: Column): number {
    return this.table.get(this.row, column);
  }

  get #wasReadWhole(): boolean {
    return !Number.isNaN(this.#get("wholeCrc"));
  }

  #assertSameCrc(crc: number): void {
    if (!this.#wasReadWhole) this.table.set(this.row, "wholeCrc", crc);
    if (crc !== this.#get("wholeCrc")) throw fileChanged(this.path);
  }

  #assertSameFile({ size, mtimeMs, ino }: Stats): void {
    const isSame = size === this.size && mtimeMs === this.#get("modifiedAt") && ino === this.#get("inode");
    if (!isSame) throw fileChanged(this.path);
  }

  #readFailure(error: unknown): RepoError {
    if (error instanceof RepoError) return error;
    return systemCode(error) === "ENOENT" ? fileChanged(this.path) : unreadable(this.path, error);
  }
}
