import { isUtf8 } from "node:buffer";
import { createReadStream } from "node:fs";
import { getBOMEncoding, legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { InputError, systemCode } from "../../errors.js";
import { MAX_BYTES } from "./limits.js";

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

/** Bytes as text. A byte-order mark decides. Without one, what is not UTF-8 is what Excel saves on Western Windows. */
export function decodeText(bytes: Buffer): FileText {
  const usual = isUtf8(bytes) ? "utf-8" : "windows-1252";
  return { text: legacyHookDecode(bytes, usual), guessed: usual !== "utf-8" && !getBOMEncoding(bytes) };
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
      if (size > MAX_BYTES) break;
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
  if (size > MAX_BYTES) {
    throw new InputError("file_too_large", `${file} is over 10 MB, which is too large for metadata.`, {
      hint: "Name the record file here. Data files are given to a deposit as its paths.",
    });
  }
  return decodeText(Buffer.concat(chunks));
}
