// The records of a zip archive without compression, as laid down in PKWARE's APPNOTE.TXT. Times and owners are left
// out, so that equal content always gives equal bytes.

/** A number this large does not fit in the classic records, and goes in a ZIP64 record instead. */
const MAX_32_BITS = 0xffff_ffff;
const MAX_16_BITS = 0xffff;

const LOCAL_HEADER = 0x04034b50;
const CENTRAL_HEADER = 0x02014b50;
const END_OF_DIRECTORY = 0x06054b50;
const ZIP64_END_OF_DIRECTORY = 0x06064b50;
const ZIP64_LOCATOR = 0x07064b50;
const ZIP64_EXTRA_FIELD = 1;

const CLASSIC_VERSION = 10;
const ZIP64_VERSION = 45;
const MADE_ON_UNIX = 0x0300;
const UTF8_NAMES = 0x0800;
const NO_COMPRESSION = 0;
const MIDNIGHT = 0;
const JANUARY_1980 = 0x21;

export interface ZipEntry {
  name: string;
  size: number;
  /** Where its local header starts in the archive. */
  offset: number;
  executable: boolean;
}

type Field = [bytes: 2 | 4 | 8, value: number];
const u16 = (value: number): Field => [2, value];
const u32 = (value: number): Field => [4, value];
const u64 = (value: number): Field => [8, value];

/** Writes the fields one after another, least significant byte first. */
function pack(fields: Field[]): Buffer {
  const buffer = Buffer.allocUnsafe(fields.reduce((sum, [bytes]) => sum + bytes, 0));
  let at = 0;
  for (const [bytes, value] of fields) {
    at = bytes === 8 ? buffer.writeBigUInt64LE(BigInt(value), at) : buffer.writeUIntLE(value, at, bytes);
  }
  return buffer;
}

function needsZip64({ size, offset }: ZipEntry): boolean {
  return size >= MAX_32_BITS || offset >= MAX_32_BITS;
}

export function localHeaderLength(entry: ZipEntry): number {
  return 30 + Buffer.byteLength(entry.name) + (needsZip64(entry) ? 20 : 0);
}

export function centralHeaderLength(entry: ZipEntry): number {
  return 46 + Buffer.byteLength(entry.name) + (needsZip64(entry) ? 28 : 0);
}

function zip64Extra(entry: ZipEntry, numbers: number[]): Buffer {
  return pack(needsZip64(entry) ? [u16(ZIP64_EXTRA_FIELD), u16(numbers.length * 8), ...numbers.map(u64)] : []);
}

/** The fields that an entry's local and central headers share. */
function sharedFields(entry: ZipEntry, crc: number, name: Buffer, extra: Buffer): Field[] {
  const versionNeeded = needsZip64(entry) ? ZIP64_VERSION : CLASSIC_VERSION;
  const size = needsZip64(entry) ? MAX_32_BITS : entry.size;
  const method = [u16(versionNeeded), u16(UTF8_NAMES), u16(NO_COMPRESSION)];
  return [
    ...method,
    u16(MIDNIGHT),
    u16(JANUARY_1980),
    u32(crc),
    u32(size),
    u32(size),
    u16(name.length),
    u16(extra.length),
  ];
}

/** What stands before an entry's content. */
export function localHeader(entry: ZipEntry, crc: number): Buffer {
  const name = Buffer.from(entry.name);
  const extra = zip64Extra(entry, [entry.size, entry.size]);
  return Buffer.concat([pack([u32(LOCAL_HEADER), ...sharedFields(entry, crc, name, extra)]), name, extra]);
}

/** An entry's line in the directory at the end of the archive. */
export function centralHeader(entry: ZipEntry, crc: number): Buffer {
  const name = Buffer.from(entry.name);
  const extra = zip64Extra(entry, [entry.size, entry.size, entry.offset]);
  const unixMode = entry.executable ? 0o100755 : 0o100644;
  const fixed = pack([
    u32(CENTRAL_HEADER),
    u16(MADE_ON_UNIX | ZIP64_VERSION),
    ...sharedFields(entry, crc, name, extra),
    u16(0), // The length of its comment.
    u16(0), // The disk that it starts on.
    u16(0), // Its internal attributes.
    u32(unixMode * 0x10000),
    u32(needsZip64(entry) ? MAX_32_BITS : entry.offset),
  ]);
  return Buffer.concat([fixed, name, extra]);
}

/** The records that close the archive, and say where its directory of `count` entries is. */
export function endRecords(count: number, directoryStart: number, directoryLength: number): Buffer {
  const directoryEnd = directoryStart + directoryLength;
  const classic = pack([
    u32(END_OF_DIRECTORY),
    u32(0), // This disk, and the one with the directory.
    u16(Math.min(count, MAX_16_BITS)), // The entries on this disk.
    u16(Math.min(count, MAX_16_BITS)),
    u32(Math.min(directoryLength, MAX_32_BITS)),
    u32(Math.min(directoryStart, MAX_32_BITS)),
    u16(0), // The length of the archive's comment.
  ]);
  if (count < MAX_16_BITS && directoryEnd < MAX_32_BITS) return classic;
  const zip64 = pack([
    u32(ZIP64_END_OF_DIRECTORY),
    u64(44), // The length of the rest of this record.
    u16(MADE_ON_UNIX | ZIP64_VERSION),
    u16(ZIP64_VERSION),
    u64(0), // This disk, and the one with the directory.
    u64(count), // The entries on this disk.
    u64(count),
    u64(directoryLength),
    u64(directoryStart),
  ]);
  const numberOfDisks = 1;
  const locator = pack([u32(ZIP64_LOCATOR), u32(0), u64(directoryEnd), u32(numberOfDisks)]);
  return Buffer.concat([zip64, locator, classic]);
}
