import { randomUUID } from "node:crypto";
import { type FileHandle, open, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { addAbortSignal, Readable } from "node:stream";
import type { ReadableStream as NodeWebStream } from "node:stream/web";
import { InputError, RepoError, systemCode, throwIfAborted } from "../../errors.js";
import { formatSize } from "../../text.js";
import { chunksOf } from "./chunks.js";
import { dataFile } from "./data.js";
import type { LocalFile } from "./types.js";

export type Stream = AsyncIterable<Uint8Array | string> | ReadableStream<Uint8Array>;

/** Generators show no sign of having been read, and would give an empty file the second time. */
const consumed = new WeakSet<Stream>();

export function wasConsumed(stream: Stream): boolean {
  const isLocked = stream instanceof ReadableStream && stream.locked;
  return consumed.has(stream) || isLocked || Readable.isDisturbed(stream as Readable);
}

function asReadable(stream: Stream): Readable {
  if (stream instanceof Readable) return stream;
  return stream instanceof ReadableStream ? Readable.fromWeb(stream as NodeWebStream) : Readable.from(copied(stream));
}

/** A generator may reuse its buffer, while `Readable.from` reads ahead. */
async function* copied(chunks: AsyncIterable<unknown>) {
  for await (const chunk of chunks) yield chunk instanceof Uint8Array ? Buffer.from(chunk) : chunk;
}

/** The bytes of a caller's stream. It ends at once when the signal is aborted, even if the stream is silent. */
export async function* bytesOfStream(key: string, stream: Stream, signal?: AbortSignal): AsyncGenerator<Uint8Array> {
  consumed.add(stream);
  const readable = asReadable(stream);
  if (signal) addAbortSignal(signal, readable);
  try {
    for await (const chunk of readable) {
      if (typeof chunk === "string") yield Buffer.from(chunk, readable.readableEncoding ?? "utf8");
      else if (chunk instanceof Uint8Array) yield chunk;
      else throw new InputError("bad_source", `The stream for ${key} gives something other than bytes or text.`);
    }
  } catch (cause) {
    throwIfAborted(signal);
    if (cause instanceof RepoError) throw cause;
    const reason = systemCode(cause) ? ` (${systemCode(cause)})` : "";
    throw new InputError("bad_source", `The stream for ${key} failed before its end${reason}.`, {
      hint: "Nothing of it was uploaded. Its own error is this one's `cause`.",
      cause,
    });
  }
}

/** Temporary copies of content that can be read only once, so that it can be retried, sent in parts and verified. */
export class Spool {
  readonly #files: { handle: FileHandle; path: string }[] = [];

  /** `limit` is the most bytes that the server would take, past which there is no point in going on. */
  constructor(private readonly limit = Number.POSITIVE_INFINITY) {}

  async store(key: string, chunks: AsyncIterable<Uint8Array>): Promise<LocalFile> {
    try {
      const handle = await this.#createFile();
      const size = await this.#fill(handle, key, chunks);
      return dataFile(key, size, (start, end) => chunksOf(handle, start, end));
    } catch (cause) {
      if (cause instanceof RepoError) throw cause;
      throw new InputError("spool_failed", `Cannot keep a copy of ${key} in ${tmpdir()} (${systemCode(cause)}).`, {
        hint: "Make room there, or set TMPDIR to a folder that has enough.",
        cause,
      });
    }
  }

  async close(): Promise<void> {
    for (const file of this.#files.splice(0)) {
      await file.handle.close().catch(() => {});
      await rm(file.path, { force: true }).catch(() => {});
    }
  }

  async #createFile(): Promise<FileHandle> {
    const file = path.join(tmpdir(), `rdm-repo-${randomUUID()}`);
    const handle = await open(file, "wx+", 0o600);
    this.#files.push({ handle, path: file });
    // An open file lives on without its name, and the system frees it even if this process is killed.
    await rm(file).catch(() => {});
    return handle;
  }

  async #fill(handle: FileHandle, key: string, chunks: AsyncIterable<Uint8Array>): Promise<number> {
    let size = 0;
    for await (const chunk of chunks) {
      if (size + chunk.length > this.limit) {
        throw new InputError(
          "bad_source",
          `${key} is larger than the ${formatSize(this.limit)} that a record may hold.`,
        );
      }
      await handle.writeFile(chunk);
      size += chunk.length;
    }
    return size;
  }
}
