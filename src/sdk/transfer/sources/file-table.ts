import type { Stats } from "node:fs";
import { inKeyOrder } from "../../wire/file-keys.js";
import { type Column, DiskFile } from "./disk-file.js";
import type { SourceList } from "./types.js";

const COLUMNS = {
  size: 0,
  modifiedAt: 1,
  changedAt: 2,
  inode: 3,
  mode: 4,
  /** Where the row's key ends among the bytes of all keys. */
  keyEnd: 5,
  /** The CRC of the whole content, if that was read in one go. Until then it is NaN. */
  wholeCrc: 6,
  /** A later change time at which the content was found to be the same. */
  confirmedAt: 7,
} satisfies Record<Column, number>;
const ROW_WIDTH = Object.keys(COLUMNS).length;

/**
 * The files that were found under one path. An object for each of 100,000 files would cost 50 MB, so they are rows in
 * two flat buffers, and a `DiskFile` is made only for as long as it is needed.
 */
export class FileTable implements SourceList {
  length = 0;
  #numbers = new Float64Array(ROW_WIDTH);
  #keys = Buffer.alloc(0);
  /** The paths that are not simply the folder followed by the key, such as those behind a link. */
  readonly #otherPaths = new Map<number, string>();

  /** `folder` ends in a separator. */
  constructor(private readonly folder = "") {}

  add(key: string, path: string, { size, mtimeMs, ctimeMs, ino, mode }: Stats): DiskFile {
    const row = this.length++;
    const keyStart = this.#keyStart(row);
    const keyEnd = keyStart + Buffer.byteLength(key);
    this.#makeRoom(keyEnd);
    this.#keys.write(key, keyStart);
    this.#numbers.set([size, mtimeMs, ctimeMs, ino, mode, keyEnd, Number.NaN, Number.NaN], row * ROW_WIDTH);
    if (path !== this.folder + key) this.#otherPaths.set(row, path);
    return this.at(row);
  }

  at(row: number): DiskFile {
    return new DiskFile(this, row);
  }

  get(row: number, column: Column): number {
    return this.#numbers[row * ROW_WIDTH + COLUMNS[column]] ?? Number.NaN;
  }

  set(row: number, column: Column, value: number): void {
    this.#numbers[row * ROW_WIDTH + COLUMNS[column]] = value;
  }

  keyOf(row: number): string {
    return this.#keys.toString("utf8", this.#keyStart(row), this.get(row, "keyEnd"));
  }

  pathOf(row: number): string {
    return this.#otherPaths.get(row) ?? this.folder + this.keyOf(row);
  }

  *[Symbol.iterator](): Generator<DiskFile> {
    for (let row = 0; row < this.length; row++) yield this.at(row);
  }

  map<T>(convert: (file: DiskFile) => T): T[] {
    return Array.from(this, (file) => convert(file));
  }

  some(test: (file: DiskFile) => boolean): boolean {
    for (const file of this) if (test(file)) return true;
    return false;
  }

  every(test: (file: DiskFile) => boolean): boolean {
    return !this.some((file) => !test(file));
  }

  /** The same files, in the order of their keys. */
  sorted(): SortedFiles {
    const rows = Array.from({ length: this.length }, (_, row) => row);
    rows.sort((a, b) => inKeyOrder(this.at(a), this.at(b)));
    const at = (index: number) => this.at(rows[index] ?? Number.NaN);
    return {
      length: rows.length,
      at,
      *[Symbol.iterator]() {
        for (const index of rows.keys()) yield at(index);
      },
    };
  }

  #keyStart(row: number): number {
    return row === 0 ? 0 : this.get(row - 1, "keyEnd");
  }

  #makeRoom(keyBytes: number): void {
    if (this.length * ROW_WIDTH > this.#numbers.length) {
      const larger = new Float64Array(this.#numbers.length * 2);
      larger.set(this.#numbers);
      this.#numbers = larger;
    }
    if (keyBytes > this.#keys.length) {
      const larger = Buffer.alloc(keyBytes * 2);
      this.#keys.copy(larger);
      this.#keys = larger;
    }
  }
}

export interface SortedFiles extends Iterable<DiskFile> {
  length: number;
  at(index: number): DiskFile | undefined;
}
