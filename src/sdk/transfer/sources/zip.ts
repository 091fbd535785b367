import { createHash } from "node:crypto";
import { setImmediate } from "node:timers/promises";
import { crc32 } from "node:zlib";
import type { LocalFile } from "../types.js";
import { CHUNK, readSmall } from "./source.js";

// Zip libraries write a stream from its start. Parallel parts, resuming and pieces all need any range of the archive
// on demand, which storing without compression allows: every offset follows from the names and sizes.

const MAX32 = 0xffff_ffff;
const UTF8_NAMES = 0x0800;
const JANUARY_1980 = 0x21;
const MADE_ON_UNIX = 0x0300;
const ZIP64_VERSION = 45;

type Field = [bytes: 2 | 4 | 8, value: number];

function pack(...fields: Field[]): Buffer {
  const buffer = Buffer.allocUnsafe(fields.reduce((sum, [bytes]) => sum + bytes, 0));
  let at = 0;
  for (const [bytes, value] of fields) {
    at = bytes === 8 ? buffer.writeBigUInt64LE(BigInt(value), at) : buffer.writeUIntLE(value, at, bytes);
  }
  return buffer;
}

interface Member {
  file: LocalFile;
  /** Where its local header starts. */
  offset: number;
  crc?: number | Promise<number>;
}

const isLarge = ({ file, offset }: Member) => file.size >= MAX32 || offset >= MAX32;

function headerLength(member: Member, central: boolean): number {
  return (central ? 46 : 30) + Buffer.byteLength(member.file.key) + (isLarge(member) ? (central ? 28 : 20) : 0);
}

/** A member's local or central header. Times and owners are left out, so that equal content gives equal bytes. */
function header(member: Member, crc: number, central: boolean): Buffer {
  const { file, offset } = member;
  const large = isLarge(member);
  const name = Buffer.from(file.key);
  const wide = (central ? [file.size, file.size, offset] : [file.size, file.size]).map((n): Field => [8, n]);
  const extra = large ? pack([2, 1], [2, wide.length * 8], ...wide) : Buffer.alloc(0);
  const size: Field = [4, large ? MAX32 : file.size];
  // biome-ignore format: version needed, flags, method, time, date; then digest and lengths
  const shared: Field[] = [
    [2, large ? ZIP64_VERSION : 10], [2, UTF8_NAMES], [2, 0], [2, 0], [2, JANUARY_1980],
    [4, crc], size, size, [2, name.length], [2, extra.length],
  ];
  const mode = file.sources[0]?.executable ? 0o100755 : 0o100644;
  // biome-ignore format: comment length, disk, internal and external attributes, place
  const listing: Field[] = [[2, 0], [2, 0], [2, 0], [4, mode * 0x10000], [4, large ? MAX32 : offset]];
  const fixed = central
    ? pack([4, 0x02014b50], [2, MADE_ON_UNIX | ZIP64_VERSION], ...shared, ...listing)
    : pack([4, 0x04034b50], ...shared);
  return Buffer.concat([fixed, name, extra]);
}

/** The records that close the archive, with ZIP64's where the plain one cannot hold the numbers. */
function ending(members: number, start: number, length: number): Buffer {
  const few: Field = [2, Math.min(members, 0xffff)];
  const clipped = (n: number): Field => [4, Math.min(n, MAX32)];
  const plain = pack([4, 0x06054b50], [4, 0], few, few, clipped(length), clipped(start), [2, 0]);
  if (members < 0xffff && start + length < MAX32) return plain;
  // biome-ignore format: the record, its counts and places, and its locator
  const wide = pack(
    [4, 0x06064b50], [8, 44], [2, MADE_ON_UNIX | ZIP64_VERSION], [2, ZIP64_VERSION], [4, 0], [4, 0],
    [8, members], [8, members], [8, length], [8, start],
    [4, 0x07064b50], [4, 0], [8, start + length], [4, 1],
  );
  return Buffer.concat([wide, plain]);
}

const SMALL_MEMBER = 64 * 1024;

/** The content of a small member, whose CRC comes from the same read. */
function smallContent(member: Member): Buffer | undefined {
  const [source] = member.file.sources;
  if (!source || source.size > SMALL_MEMBER) return undefined;
  const content = readSmall(source);
  member.crc ??= crc32(content);
  return content;
}

/** It goes in the header before the content, so a large member is read once more for it. */
function crcOf(member: Member): number | Promise<number> {
  member.crc ??= (async () => {
    let crc = 0;
    for await (const chunk of member.file.read(0, member.file.size)) crc = crc32(chunk, crc);
    member.crc = crc;
    return crc;
  })();
  return member.crc;
}

/** Joins small chunks, so that a folder of tiny files does not cost a write to the socket for each. */
async function* gathered(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  const buffer = Buffer.allocUnsafeSlow(CHUNK / 4);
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

/** A folder's `files`, in key order, as one archive that exists only while it is read. */
export function zipFolder(key: string, path: string, files: readonly LocalFile[]): LocalFile {
  const stamp = createHash("sha256");
  let directoryStart = 0;
  let directoryLength = 0;
  const members = files.map((file) => {
    const member: Member = { file, offset: directoryStart };
    directoryStart += headerLength(member, false) + file.size;
    directoryLength += headerLength(member, true);
    stamp.update(`${file.key}\0${file.stamp}\0`);
    return member;
  });
  const tail = ending(members.length, directoryStart, directoryLength);

  async function* read(start: number, end: number): AsyncGenerator<Uint8Array> {
    let position = 0;
    let visited = 0;
    /** Steps over the next `length` bytes of the archive, and returns the range of them that is wanted. */
    const wanted = (length: number): [number, number] | undefined => {
      const [from, to] = [Math.max(start - position, 0), Math.min(end - position, length)];
      position += length;
      return from < to ? [from, to] : undefined;
    };
    for (const central of [false, true]) {
      for (const member of members) {
        if (position >= end) return;
        const head = wanted(headerLength(member, central));
        const range = central ? undefined : wanted(member.file.size);
        if (!head && !range) continue;
        if (++visited % 100 === 0) await setImmediate();
        const small = range || member.crc === undefined ? smallContent(member) : undefined;
        if (head) yield header(member, await crcOf(member), central).subarray(...head);
        if (range) yield* small ? [small.subarray(...range)] : member.file.read(...range);
      }
    }
    const last = wanted(tail.length);
    if (last) yield tail.subarray(...last);
  }

  return {
    key,
    size: directoryStart + directoryLength + tail.length,
    kind: "zip",
    path,
    stamp: stamp.digest("hex"),
    sources: files.flatMap((file) => file.sources),
    read: (start, end) => gathered(read(start, end)),
  };
}
