import { createHash } from "node:crypto";
import { setImmediate } from "node:timers/promises";
import { CHUNK } from "./chunks.js";
import type { DiskFile } from "./disk-file.js";
import type { SortedFiles } from "./file-table.js";
import type { LocalFile, SourceList } from "./types.js";
import {
  centralHeader,
  centralHeaderLength,
  endRecords,
  localHeader,
  localHeaderLength,
  type ZipEntry,
} from "./zip-format.js";

// Zip libraries write a stream from its start. Parallel parts, resuming and pieces all need any range of the archive
// on demand. Storing without compression allows that, because every offset then follows from the names and sizes.

/** A member up to this size is read in one go, which gives its content and its CRC together. */
const SMALL_MEMBER = 64 * 1024;

/** Small members are read synchronously. After so many, other work gets a turn. */
const MEMBERS_PER_TURN = 100;

const UNKNOWN_CRC = -1;

/** The bytes from `start` up to `end` of the archive. */
interface Range {
  start: number;
  end: number;
}

/** The part of `bytes`, which stand at `offset` in the archive, that lies in the range. */
function clip(bytes: Uint8Array, offset: number, { start, end }: Range): Uint8Array {
  return bytes.subarray(Math.max(start - offset, 0), Math.max(end - offset, 0));
}

/** The indexes of the sections that overlap the range. Section `i` runs from `offsets[i]` up to `offsets[i + 1]`. */
function* sectionsIn(offsets: Float64Array, { start, end }: Range): Generator<number> {
  let low = 0;
  let high = offsets.length - 1;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((offsets[middle + 1] ?? 0) <= start) low = middle + 1;
    else high = middle;
  }
  for (let index = low; index < offsets.length - 1 && (offsets[index] ?? 0) < end; index++) yield index;
}

/** The layout is each member's header and content, then a directory with a header for each, then the end records. */
class Archive {
  readonly size: number;
  // Typed arrays keep a folder of many thousands of files small in memory.
  readonly #memberOffsets: Float64Array;
  readonly #directoryOffsets: Float64Array;
  readonly #crcs: Float64Array;
  readonly #pendingCrcs = new Map<number, Promise<number>>();
  readonly #ending: Buffer;

  constructor(private readonly members: SortedFiles) {
    const count = members.length;
    this.#memberOffsets = new Float64Array(count + 1);
    this.#directoryOffsets = new Float64Array(count + 1);
    this.#crcs = new Float64Array(count).fill(UNKNOWN_CRC);
    let position = 0;
    for (let index = 0; index < count; index++) {
      const entry = this.#entry(index);
      position += localHeaderLength(entry) + entry.size;
      this.#memberOffsets[index + 1] = position;
    }
    const directoryStart = position;
    this.#directoryOffsets[0] = directoryStart;
    for (let index = 0; index < count; index++) {
      position += centralHeaderLength(this.#entry(index));
      this.#directoryOffsets[index + 1] = position;
    }
    this.#ending = endRecords(count, directoryStart, position - directoryStart);
    this.size = position + this.#ending.length;
  }

  /** Works out the CRCs that the headers in this range need, and that reading it would have to pause for. */
  async prepare(range: Range, signal: AbortSignal | undefined): Promise<void> {
    for (const index of sectionsIn(this.#memberOffsets, range)) {
      const entry = this.#entry(index);
      const includesHeader = range.start < entry.offset + localHeaderLength(entry);
      if (includesHeader && entry.size > SMALL_MEMBER) await this.#crcOf(index, signal);
    }
    for (const index of sectionsIn(this.#directoryOffsets, range)) {
      const entry = this.#entry(index);
      // A small member that lies in the range gets its CRC while it is sent.
      if (entry.offset < range.start || entry.size > SMALL_MEMBER) await this.#crcOf(index, signal);
      if (index % MEMBERS_PER_TURN === 0) await setImmediate();
    }
  }

  async *read(range: Range): AsyncGenerator<Uint8Array> {
    for (const index of sectionsIn(this.#memberOffsets, range)) {
      if (index % MEMBERS_PER_TURN === 0) await setImmediate();
      if (this.#member(index).size > SMALL_MEMBER) yield* this.#readLargeMember(index, range);
      else yield this.#readSmallMember(index, range);
    }
    for (const index of sectionsIn(this.#directoryOffsets, range)) {
      if (index % MEMBERS_PER_TURN === 0) await setImmediate();
      const header = centralHeader(this.#entry(index), await this.#crcOf(index));
      yield clip(header, this.#directoryOffsets[index] ?? 0, range);
    }
    yield clip(this.#ending, this.size - this.#ending.length, range);
  }

  #readSmallMember(index: number, range: Range): Uint8Array {
    const entry = this.#entry(index);
    const { content, crc } = this.#member(index).readAll();
    this.#crcs[index] = crc;
    return clip(Buffer.concat([localHeader(entry, crc), content]), entry.offset, range);
  }

  async *#readLargeMember(index: number, range: Range): AsyncGenerator<Uint8Array> {
    const entry = this.#entry(index);
    const contentOffset = entry.offset + localHeaderLength(entry);
    if (range.start < contentOffset) yield clip(localHeader(entry, await this.#crcOf(index)), entry.offset, range);
    const start = Math.max(range.start - contentOffset, 0);
    const end = Math.min(range.end - contentOffset, entry.size);
    if (start < end) yield* this.#member(index).read(start, end);
  }

  /** The CRC goes in the header before the content, so a large member has to be read once more for it. */
  async #crcOf(index: number, signal?: AbortSignal): Promise<number> {
    const known = this.#crcs[index] ?? UNKNOWN_CRC;
    if (known !== UNKNOWN_CRC) return known;
    const pending = this.#pendingCrcs.get(index) ?? computeCrc(this.#member(index), signal);
    this.#pendingCrcs.set(index, pending);
    const crc = await pending.finally(() => this.#pendingCrcs.delete(index));
    this.#crcs[index] = crc;
    return crc;
  }

  #member(index: number): DiskFile {
    const member = this.members.at(index);
    if (!member) throw new RangeError(`The archive has no member ${index}.`);
    return member;
  }

  #entry(index: number): ZipEntry {
    const { key, size, executable } = this.#member(index);
    return { name: key, size, executable, offset: this.#memberOffsets[index] ?? 0 };
  }
}

async function computeCrc(member: DiskFile, signal: AbortSignal | undefined): Promise<number> {
  return member.size <= SMALL_MEMBER ? member.readAll().crc : member.crc(signal);
}

/** Joins small chunks, so that a folder of tiny files does not cost a write to the socket for each. */
async function* joinSmallChunks(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  const buffer = Buffer.allocUnsafeSlow(CHUNK / 2);
  let filled = 0;
  for await (const chunk of chunks) {
    if (filled > 0 && filled + chunk.length > buffer.length) {
      yield buffer.subarray(0, filled);
      filled = 0;
    }
    if (chunk.length > buffer.length) yield chunk;
    else {
      buffer.set(chunk, filled);
      filled += chunk.length;
    }
  }
  if (filled > 0) yield buffer.subarray(0, filled);
}

/** A folder's files, given in key order, as one archive that exists only while it is read. */
export function zipFolder(key: string, path: string, members: SortedFiles, sources: SourceList = []): LocalFile {
  const archive = new Archive(members);
  const stamp = createHash("sha256");
  for (const member of members) stamp.update(`${member.key}\0${member.stamp}\0`);
  return {
    key,
    size: archive.size,
    kind: "zip",
    path,
    stamp: stamp.digest("hex"),
    sources,
    members,
    read: (start, end) => joinSmallChunks(archive.read({ start, end })),
    prepare: (start, end, signal) => archive.prepare({ start, end }, signal),
  };
}
