import { randomUUID } from "node:crypto";
import { InputError } from "../../errors.js";
import { CHUNK } from "./chunks.js";
import type { LocalFile } from "./types.js";

/** Content that has no place on disk. Nothing can tell whether it is the same as in an earlier call. */
export function dataFile(key: string, size: number, read: LocalFile["read"]): LocalFile {
  return { key, size, kind: "data", path: `the data for ${key}`, stamp: randomUUID(), sources: [], read };
}

export function fileOfBytes(key: string, bytes: Uint8Array): LocalFile {
  return dataFile(key, bytes.length, async function* (start, end) {
    for (let position = start; position < end; position += CHUNK) {
      yield bytes.subarray(position, Math.min(position + CHUNK, end));
    }
  });
}

export function fileOfBlob(key: string, blob: Blob): LocalFile {
  return dataFile(key, blob.size, async function* (start, end) {
    // A Blob in memory streams as one chunk, which would copy all of it at once.
    for (let position = start; position < end; position += CHUNK) {
      const slice = blob.slice(position, Math.min(position + CHUNK, end));
      const bytes = await slice.arrayBuffer().catch((cause) => {
        throw new InputError("bad_source", `The Blob for ${key} cannot be read.`, {
          hint: "If it stands for a file, that file has changed. Make the Blob again.",
          cause,
        });
      });
      yield new Uint8Array(bytes);
    }
  });
}
