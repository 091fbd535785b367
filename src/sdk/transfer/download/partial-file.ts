import { constants } from "node:fs";
import { type FileHandle, open, readFile, rm, writeFile } from "node:fs/promises";
import * as z from "zod";
import { renameFile } from "../../state/replace.js";
import { MiB } from "../size.js";
import { borrowBuffer, chunksOf, returnBuffer } from "../sources/chunks.js";
import { PARTIAL_SUFFIX } from "../sources/left-out.js";
import { gapsIn, type Span, totalLength, withoutSpan, withSpan } from "./spans.js";

const SpanList = z.object({ format: z.literal(1), spans: z.array(z.tuple([z.int().min(0), z.int().min(0)])) });

const SAVE_EVERY_MS = 500;
/** Flushing as the bytes arrive leaves little to wait for at the end. */
const FLUSH_EVERY_BYTES = 32 * MiB;

/** Hashing gets as much work done in a turn of the event loop as has been read, and has to keep up with many sockets. */
const CHUNKS_AHEAD = 7;

const NO_LINKS = constants.O_NOFOLLOW ?? 0;

/**
 * The hidden file that a download goes into, and the knowledge of which bytes it has.
 *
 * While it is filled from the front, its length says that. Once ranges arrive out of order, a second hidden file lists
 * them. Neither has to be right after a crash, because the whole content is verified before it gets its name.
 */
export class PartialFile {
  #spans: Span[] = [];
  #hasList = false;
  #saving: Promise<void> = Promise.resolve();
  #savedAt = 0;
  #flushing: Promise<void> | undefined;
  #unflushedBytes = 0;

  private constructor(
    private readonly handle: FileHandle,
    private readonly path: string,
    private readonly listPath: string,
    private readonly size: number,
  ) {}

  /** Opens what an earlier run left under `stem`, or starts afresh. */
  static async open(stem: string, size: number): Promise<PartialFile> {
    const path = stem + PARTIAL_SUFFIX;
    const handle = await open(path, constants.O_RDWR | constants.O_CREAT | NO_LINKS);
    const file = new PartialFile(handle, path, `${stem}.ranges${PARTIAL_SUFFIX}`, size);
    await file.#load().catch(async (error) => {
      await handle.close();
      throw error;
    });
    return file;
  }

  get bytesHeld(): number {
    return totalLength(this.#spans);
  }

  gapsIn(span: Span): Span[] {
    return gapsIn(span, this.#spans);
  }

  read([start, end]: Span): AsyncIterable<Uint8Array> {
    return chunksOf(this.handle, start, end, CHUNKS_AHEAD);
  }

  /** Writes the chunks from `start` on, and keeps what has arrived even if they fail. It calls `written` as it goes. */
  async fill(start: number, chunks: AsyncIterable<Uint8Array>, written: () => void): Promise<void> {
    // Chunks come off the socket small, and a write for each would cost more than the transfer.
    const buffer = borrowBuffer();
    let position = start;
    let filled = 0;
    const writeBuffer = async () => {
      const bytes = buffer.subarray(0, filled);
      filled = 0;
      await this.#write(position, bytes);
      position += bytes.length;
      written();
    };
    try {
      for await (const chunk of chunks) {
        for (let at = 0; at < chunk.length; ) {
          const taken = chunk.subarray(at, at + buffer.length - filled);
          buffer.set(taken, filled);
          at += taken.length;
          filled += taken.length;
          if (filled === buffer.length) await writeBuffer();
        }
      }
    } finally {
      if (filled > 0) await writeBuffer();
      returnBuffer(buffer);
    }
  }

  /** Treats these bytes as missing from now on. */
  async forget(span: Span): Promise<void> {
    const before = this.bytesHeld;
    this.#spans = withoutSpan(this.#spans, span);
    if (this.bytesHeld < before) await this.#saveList();
  }

  /** Gives the complete and verified file its name. */
  async finish(destination: string): Promise<void> {
    await this.#flushing;
    await this.handle.truncate(this.size);
    await this.handle.datasync();
    await this.handle.close();
    await renameFile(this.path, destination);
    await this.#removeList();
  }

  /** Keeps what has arrived for the next run. If nothing has, no file stays behind. */
  async suspend(): Promise<void> {
    await this.handle.close();
    if (this.#spans.length > 0) return this.#hasList ? this.#saveList() : undefined;
    await rm(this.path, { force: true });
    await this.#removeList();
  }

  async #load(): Promise<void> {
    const length = Math.min((await this.handle.stat()).size, this.size);
    const text = await readFile(this.listPath, { encoding: "utf8", flag: constants.O_RDONLY | NO_LINKS }).catch(
      () => {},
    );
    this.#hasList = text !== undefined;
    const listed = text === undefined ? [[0, length] as const] : parseSpans(text);
    this.#spans = withoutSpan(listed.reduce(withSpan, []), [length, Number.POSITIVE_INFINITY]);
  }

  async #write(position: number, bytes: Uint8Array): Promise<void> {
    const leavesHole = position > (this.#spans[0]?.[1] ?? 0);
    if (leavesHole && !this.#hasList) await this.#saveList();
    for (let at = 0; at < bytes.length; ) {
      at += (await this.handle.write(bytes, at, bytes.length - at, position + at)).bytesWritten;
    }
    this.#spans = withSpan(this.#spans, [position, position + bytes.length]);
    this.#unflushedBytes += bytes.length;
    if (this.#unflushedBytes >= FLUSH_EVERY_BYTES && !this.#flushing) this.#startFlush();
    if (this.#hasList && performance.now() - this.#savedAt > SAVE_EVERY_MS) await this.#saveList();
  }

  #startFlush(): void {
    this.#unflushedBytes = 0;
    this.#flushing = this.handle.datasync().then(() => {
      this.#flushing = undefined;
    });
    // A failed flush stays in `#flushing`, where `finish` meets it.
    this.#flushing.catch(() => {});
  }

  #saveList(): Promise<void> {
    this.#hasList = true;
    this.#savedAt = performance.now();
    const flag = constants.O_WRONLY | constants.O_CREAT | constants.O_TRUNC | NO_LINKS;
    const save = () => writeFile(this.listPath, JSON.stringify({ format: 1, spans: this.#spans }), { flag });
    this.#saving = this.#saving.then(save, save);
    return this.#saving;
  }

  async #removeList(): Promise<void> {
    if (this.#hasList) await rm(this.listPath, { force: true });
  }
}

/** A damaged list counts as an empty one. */
function parseSpans(text: string): Span[] {
  try {
    return SpanList.parse(JSON.parse(text)).spans;
  } catch {
    return [];
  }
}
