import { createReadStream } from "node:fs";
import { InputError, systemCode } from "../../errors.js";
import { asWindows1252 } from "../values/unicode.js";
import { MOST_BYTES } from "./limits.js";

export interface FileText {
  text: string;
  /** Whether the bytes were not Unicode, and were taken for Windows-1252. */
  guessed: boolean;
}

const REASONS: Record<string, string> = {
  ENOENT: "there is no such file",
  ENOTDIR: "there is no such file",
  EISDIR: "it is a folder",
  EACCES: "permission is denied",
};

function utf32(bytes: Buffer, little: boolean): string {
  const points = Array.from({ length: bytes.length >> 2 }, (_, i) =>
    bytes[little ? "readUInt32LE" : "readUInt32BE"](i * 4),
  );
  return points.map((point) => String.fromCodePoint(point <= 0x10ffff ? point : 0xfffd)).join("");
}

/** Tells the encoding by its byte-order mark, or by where the zero bytes of the first character are. */
function decode(bytes: Buffer): FileText {
  const head = bytes.subarray(0, 4).toString("hex");
  const wholePairs = () => Buffer.from(bytes.subarray(0, bytes.length & ~1));
  const isUtf32BigEndian = head.startsWith("0000");
  const isUtf32 = isUtf32BigEndian || /^(fffe|..00)0000/.test(head);
  const isUtf16LittleEndian = /^(fffe|..00)/.test(head);
  const isUtf16BigEndian = /^(feff|00)/.test(head);
  if (isUtf32) return { text: utf32(bytes, !isUtf32BigEndian), guessed: false };
  if (isUtf16LittleEndian) return { text: wholePairs().toString("utf16le"), guessed: false };
  if (isUtf16BigEndian) return { text: wholePairs().swap16().toString("utf16le"), guessed: false };
  try {
    return { text: new TextDecoder("utf-8", { fatal: true }).decode(bytes), guessed: false };
  } catch {
    return { text: asWindows1252(bytes.toString("latin1").replace(/^ï»¿/, "")), guessed: true };
  }
}

/** Bytes as text, in whatever encoding they were saved, without a byte-order mark. */
export function decodeText(bytes: Buffer): FileText {
  const { text, guessed } = decode(bytes);
  return { text: text.replace(/^\ufeff+/, ""), guessed };
}

/** Reads a small text file in whatever encoding it was saved. Its line ends are left as they are. */
export async function readTextFile(file: string): Promise<FileText> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    // Counting what arrives also holds for a pipe, which has no size to ask for.
    for await (const chunk of createReadStream(file, { highWaterMark: 1 << 20 })) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > MOST_BYTES) break;
    }
  } catch (error) {
    const code = systemCode(error) ?? "";
    throw new InputError(
      code === "ENOENT" ? "no_such_file" : "unreadable_file",
      `Cannot read ${file}: ${REASONS[code] ?? code}.`,
      {
        hint: "Check the path.",
        cause: error,
      },
    );
  }
  if (size > MOST_BYTES) {
    throw new InputError("file_too_large", `${file} is over 10 MB, which is too large for metadata.`, {
      hint: "Name the record file here. Data files belong in `paths`.",
    });
  }
  return decodeText(Buffer.concat(chunks));
}
