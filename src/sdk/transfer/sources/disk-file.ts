import { closeSync, fstatSync, openSync, readFileSync, type Stats, statSync } from "node:fs";
import { type FileHandle, open } from "node:fs/promises";
import { crc32 } from "node:zlib";
import { InputError, RepoError, systemCode, throwIfAborted } from "../../errors.js";
import { chunksOf } from "./chunks.js";
import type { SourceFile } from "./types.js";

export function unreadable(path: string, cause: unknown): InputError {
  return new InputError("unreadable", `Cannot read ${path} (${systemCode(cause)}).`, {
    hint: "Check its permissions, or leave it out with `exclude`.",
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

/** The CRC of the bytes from `start` up to `reached`, as they were when they were first read. */
interface EarlierRead {
  start: number;
  reached: number;
  crc: number;
}

/**
 * A file on disk, which notices if it changes after it was scanned.
 *
 * A new size, modification time or inode always counts as a change. The change time (ctime) alone is unclear: it moves
 * when a backup tool sets an extended attribute, and also when a program writes and then restores the modification
 * time. To tell the two apart, the CRC of everything that is read is kept, and compared if the change time has moved.
 *
 * A folder can hold hundreds of thousands of these, so the path and the stamp are put together only when asked for.
 */
export class DiskFile implements SourceFile {
  readonly size: number;
  readonly changedAt: number;
  readonly executable: boolean;
  readonly #folder: string;
  readonly #name: string;
  readonly #modifiedAt: number;
  readonly #inode: number;
  /** The CRC of the whole content, if that was read in one go. */
  #wholeCrc: number | undefined;
  /** One entry for each range that was asked for. */
  #earlierReads: Map<string, EarlierRead> | undefined;
  /** A later change time at which the content was found to be the same. */
  #confirmedAt: number | undefined;

  /** `path` is the real path. Where it is `folder` followed by the key, many files share that one string. */
  constructor(
    readonly key: string,
    path: string,
    stats: Stats,
    folder = "",
  ) {
    const isUnderFolder = path === folder + key;
    this.#folder = isUnderFolder ? folder : "";
    this.#name = isUnderFolder ? key : path;
    this.size = stats.size;
    this.changedAt = stats.ctimeMs;
    this.executable = (stats.mode & 0o100) !== 0;
    this.#modifiedAt = stats.mtimeMs;
    this.#inode = stats.ino;
  }

  get path(): string {
    return this.#folder + this.#name;
  }

  get stamp(): string {
    return `${this.size}:${this.#modifiedAt}:${this.changedAt}:${this.#inode}`;
  }

  /** The last chunk is held back if the file has plainly changed, so that a torn copy does not arrive whole. */
  async *read(start: number, end: number): AsyncGenerator<Uint8Array> {
    let handle: FileHandle | undefined;
    try {
      handle = await open(this.path);
      const earlier = this.#earlierRead(start, end);
      let position = start;
      for await (const chunk of chunksOf(handle, start, end)) {
        if (position === earlier.reached) {
          earlier.crc = crc32(chunk, earlier.crc);
          earlier.reached += chunk.length;
        }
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
      this.#wholeCrc ??= crc;
      if (content.length !== this.size || crc !== this.#wholeCrc) throw fileChanged(this.path);
      return { content, crc };
    } catch (error) {
      throw this.#readFailure(error);
    } finally {
      if (descriptor !== undefined) closeSync(descriptor);
    }
  }

  /**
   * Throws if the file has changed since the scan. Otherwise it tells how that is known: the file is `untouched`, or
   * its change time has moved and all that was read of it is the `same`, or it is `unread` and there is no telling.
   */
  async check(signal?: AbortSignal): Promise<"untouched" | "same" | "unread"> {
    try {
      const stats = statSync(this.path);
      this.#assertSameFile(stats);
      if (stats.ctimeMs === this.changedAt) return "untouched";
      if (this.size > 0 && this.#wholeCrc === undefined && !this.#earlierReads) return "unread";
      if (stats.ctimeMs !== this.#confirmedAt) await this.#compareWithEarlierReads(signal);
      this.#confirmedAt = stats.ctimeMs;
      return "same";
    } catch (error) {
      throw this.#readFailure(error);
    }
  }

  async #compareWithEarlierReads(signal: AbortSignal | undefined): Promise<void> {
    if (this.#wholeCrc !== undefined) this.readAll();
    if (!this.#earlierReads) return;
    const handle = await open(this.path);
    try {
      // These are copied, because other parts of the file may still be being read.
      for (const earlier of [...this.#earlierReads.values()].map((read) => ({ ...read }))) {
        let crc = 0;
        for await (const chunk of chunksOf(handle, earlier.start, earlier.reached)) {
          throwIfAborted(signal);
          crc = crc32(chunk, crc);
        }
        if (crc !== earlier.crc) throw fileChanged(this.path);
      }
    } finally {
      await handle.close();
    }
  }

  #earlierRead(start: number, end: number): EarlierRead {
    const range = `${start}-${end}`;
    this.#earlierReads ??= new Map();
    const read = this.#earlierReads.get(range) ?? { start, reached: start, crc: 0 };
    this.#earlierReads.set(range, read);
    return read;
  }

  #assertSameFile({ size, mtimeMs, ino }: Stats): void {
    if (size !== this.size || mtimeMs !== this.#modifiedAt || ino !== this.#inode) throw fileChanged(this.path);
  }

  #readFailure(error: unknown): RepoError {
    if (error instanceof RepoError) return error;
    return systemCode(error) === "ENOENT" ? fileChanged(this.path) : unreadable(this.path, error);
  }
}
