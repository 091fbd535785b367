import fs from "node:fs";
import { pipeline, Readable } from "node:stream";
import { createInflateRaw } from "node:zlib";

// Reads classic zips, which is enough for practising. One that needs ZIP64 counts as unreadable.

export interface Member {
  key: string;
  size: number;
  crc: number;
  compressedSize: number;
  isDeflated: boolean;
  headerOffset: number;
}

const END_SIGNATURE = Buffer.from("PK\x05\x06", "latin1");
const END_RECORD_LENGTH = 22;
const LONGEST_COMMENT = 0xffff;
const CENTRAL_HEADER_LENGTH = 46;
const LOCAL_HEADER_LENGTH = 30;
const DEFLATE = 8;

function readAt(file: string, position: number, length: number): Buffer {
  const descriptor = fs.openSync(file, "r");
  try {
    const buffer = Buffer.alloc(length);
    return buffer.subarray(0, fs.readSync(descriptor, buffer, 0, length, position));
  } finally {
    fs.closeSync(descriptor);
  }
}

function readDirectory(file: string): Buffer | undefined {
  const { size } = fs.statSync(file);
  const tailLength = Math.min(size, END_RECORD_LENGTH + LONGEST_COMMENT);
  const tail = readAt(file, size - tailLength, tailLength);
  const end = tail.lastIndexOf(END_SIGNATURE);
  if (end < 0 || end + END_RECORD_LENGTH > tail.length) return undefined;
  const length = tail.readUInt32LE(end + 12);
  const start = tail.readUInt32LE(end + 16);
  return start + length <= size ? readAt(file, start, length) : undefined;
}

/** The files in a zip, without its folders. It is `undefined` if the file is not a zip. */
export function listZip(file: string): Member[] | undefined {
  const directory = readDirectory(file);
  if (!directory) return undefined;
  const members: Member[] = [];
  for (let at = 0; at + CENTRAL_HEADER_LENGTH <= directory.length; ) {
    const header = directory.subarray(at);
    const nameLength = header.readUInt16LE(28);
    const extraAndCommentLength = header.readUInt16LE(30) + header.readUInt16LE(32);
    members.push({
      key: header.toString("utf8", CENTRAL_HEADER_LENGTH, CENTRAL_HEADER_LENGTH + nameLength),
      isDeflated: header.readUInt16LE(10) === DEFLATE,
      crc: header.readUInt32LE(16),
      compressedSize: header.readUInt32LE(20),
      size: header.readUInt32LE(24),
      headerOffset: header.readUInt32LE(42),
    });
    at += CENTRAL_HEADER_LENGTH + nameLength + extraAndCommentLength;
  }
  return members.filter(({ key }) => !key.endsWith("/"));
}

export function openMember(file: string, { headerOffset, compressedSize, isDeflated }: Member): Readable {
  if (compressedSize === 0) return Readable.from([]);
  const header = readAt(file, headerOffset, LOCAL_HEADER_LENGTH);
  const nameAndExtraLength = header.readUInt16LE(26) + header.readUInt16LE(28);
  const start = headerOffset + LOCAL_HEADER_LENGTH + nameAndExtraLength;
  const stored = fs.createReadStream(file, { start, end: start + compressedSize - 1 });
  return isDeflated ? pipeline(stored, createInflateRaw(), () => {}) : stored;
}
