import { option } from "../../advice.js";
import { InputError } from "../../errors.js";
import { formatSize } from "../../text.js";
import { inKeyOrder } from "../../wire/file-keys.js";
import type { LocalFile } from "./types.js";

const MAX_PIECES = 10_000;

/** `name.part002-of-012`: the names sort in order for `cat`, and show whether one is missing. */
function pieceKey(key: string, index: number, pieces: number): string {
  const padded = (n: number) => String(n).padStart(Math.max(3, String(pieces).length), "0");
  return `${key}.part${padded(index + 1)}-of-${padded(pieces)}`;
}

export function pieceOf(file: LocalFile, key: string, offset: number, size: number): LocalFile {
  return {
    ...file,
    kind: "piece",
    key,
    size,
    offset,
    read: (start, end) => file.read(offset + start, offset + end),
    prepare: async (start, end, signal) => file.prepare?.(offset + start, offset + end, signal),
  };
}

/** Cuts a file into pieces that read from it in place. A file that fits in one piece stays as it is. */
export function splitFile(file: LocalFile, pieceSize: number): LocalFile[] {
  const pieces = Math.ceil(file.size / pieceSize);
  if (pieces <= 1) return [file];
  if (pieces > MAX_PIECES) {
    throw new InputError("too_many_pieces", `Pieces of ${formatSize(pieceSize)} would make ${pieces} of ${file.key}.`, {
      hint: `Give ${option("split")} a larger size, such as 1GB.`,
    });
  }
  return Array.from({ length: pieces }, (_, index) => {
    const offset = index * pieceSize;
    return pieceOf(file, pieceKey(file.key, index, pieces), offset, Math.min(pieceSize, file.size - offset));
  });
}

/** Finds the complete sets of pieces among `items`. Each set is in order, under the key of the file that it makes. */
export function wholesAmong<T extends { key: string }>(items: readonly T[]): Map<string, T[]> {
  const keyed = new Map(items.map((item) => [item.key, item]));
  const wholes = new Map<string, T[]>();
  for (const { key } of [...items].sort(inKeyOrder)) {
    const [, whole, total] = /^(.+)\.part0+1-of-(\d{3,5})$/s.exec(key) ?? [];
    const length = Number(total);
    if (whole === undefined || length < 2 || keyed.has(whole) || wholes.has(whole)) continue;
    const pieces = Array.from({ length }, (_, index) => keyed.get(pieceKey(whole, index, length)));
    if (pieces.every((piece) => piece !== undefined)) wholes.set(whole, pieces);
  }
  return wholes;
}
