import { createHash } from "node:crypto";
import { constants } from "node:fs";
import { type FileHandle, lstat, open, rename, rm } from "node:fs/promises";
import path from "node:path";
import { type FileEntry, openContent } from "../../endpoints/file-entries.js";
import { ChecksumError, NetworkError, StateError, throwIfAborted } from "../../errors.js";
import type { RepoRecord } from "../../wire/record.js";
import type { Batch } from "../batch.js";
import { CHUNK, chunksOf } from "../sources/chunks.js";
import { DiskFile } from "../sources/disk-file.js";
import { PARTIAL_SUFFIX } from "../sources/left-out.js";
import { plainFile } from "../sources/source.js";
import { pieceOf } from "../sources/split.js";
import type { LocalFile } from "../types.js";
import { type DigestOptions, digestsOf, Hasher, matches, partSizeIn } from "../verify/digests.js";
import { serverChecksum } from "../verify/server-digest.js";

/** One file to write: an entry, or the pieces that rejoin into it. */
export interface Target {
  key: string;
  size: number;
  entries: FileEntry[];
}

/** One entry's place in the file. */
interface Segment {
  entry: FileEntry;
  offset: number;
  size: number;
  checksum: string;
}

const MOST_FETCHES = 3;

/** Brings one file down into a hidden file beside its place, which takes its name only once it is verified. */
export class FileFetch {
  readonly #segments: Segment[] = [];
  #resumed = 0;

  constructor(
    private readonly batch: Batch,
    private readonly record: RepoRecord,
    private readonly target: Target,
    private readonly file: string,
  ) {}

  /** The server's checksum; those of the pieces, for a rejoined file. */
  get checksum(): string {
    return this.#segments.map(({ checksum }) => checksum).join(" ");
  }

  /** Returns whether it had to be fetched. */
  async run(overwrite: boolean): Promise<boolean> {
    const { batch, target, file } = this;
    let offset = 0;
    for (const entry of target.entries) {
      const checksum = await serverChecksum(batch.session, this.record, entry, batch);
      this.#segments.push({ entry, offset, size: entry.size ?? 0, checksum });
      offset += entry.size ?? 0;
    }
    const there = await lstat(file).catch(() => undefined);
    if (there?.isFile() && (await this.#equals(plainFile(new DiskFile(target.key, file, there))))) return false;
    if (there && !overwrite) {
      throw new StateError("file_exists", `${file} is there already, and is not the record's ${target.key}.`, {
        hint: "Add --overwrite to replace it, or choose another folder.",
      });
    }
    batch.emit({ type: "started", key: target.key, size: target.size });
    // Named by content, so that what is left of another version is never continued.
    const name = createHash("sha256").update(`${target.key}\0${this.checksum}`).digest("hex").slice(0, 16);
    const partial = path.join(path.dirname(file), `.${name}${PARTIAL_SUFFIX}`);
    const handle = await open(partial, constants.O_RDWR | constants.O_CREAT | (constants.O_NOFOLLOW ?? 0));
    try {
      for (const segment of this.#segments) await this.#complete(segment, handle);
      await handle.truncate(target.size);
      await handle.datasync();
    } catch (error) {
      if ((await handle.stat()).size === 0) await rm(partial, { force: true });
      throw error;
    } finally {
      await handle.close();
    }
    await rename(partial, file);
    return true;
  }

  async #equals(local: LocalFile): Promise<boolean> {
    if (local.size !== this.target.size) return false;
    const options: DigestOptions = { signal: this.batch.signal, onProgress: this.batch.options.onProgress };
    for (const { offset, size, checksum } of this.#segments) {
      const part = size === local.size ? local : pieceOf(local, local.key, offset, size);
      if (!matches(await digestsOf(this.batch.session, part, checksum, options), checksum)) return false;
    }
    return true;
  }

  async #complete(segment: Segment, handle: FileHandle): Promise<void> {
    const { entry, offset, size, checksum } = segment;
    for (let fetches = 1; ; fetches++) {
      const held = new Hasher(size, partSizeIn(checksum));
      for await (const chunk of chunksOf(handle, offset, offset + size)) {
        throwIfAborted(this.batch.signal);
        held.update(chunk);
        this.#resumed += chunk.length;
        this.#report(offset + held.bytes);
      }
      const digests = (held.bytes === size ? held : await this.#fill(segment, handle, held)).digests();
      if (matches(digests, checksum)) return;
      await handle.truncate(offset);
      this.#resumed = Math.min(this.#resumed, offset);
      const message = `What arrived of ${entry.key} is ${digests.md5}, and the server says ${checksum}.`;
      if (fetches === MOST_FETCHES) {
        throw new ChecksumError("checksum_mismatch", message, {
          hint: "It was not kept. If this persists, tell the repository that its copy is damaged.",
        });
      }
      this.batch.session.notify({ code: "refetch", message: `${message} Fetching it again.` });
    }
  }

  /** Fetches what `held` has not seen, and returns the hasher of it all. */
  #fill({ entry, offset, size, checksum }: Segment, handle: FileHandle, held: Hasher): Promise<Hasher> {
    const { batch } = this;
    let hasher = held;
    let furthest = held.bytes;
    // Chunks come off the socket small, and a write for each would cost more than the transfer.
    const buffer = Buffer.allocUnsafe(Math.min(CHUNK, size));
    let filled = 0;
    const flush = async () => {
      for (let at = 0; at < filled; ) {
        at += (await handle.write(buffer, at, filled - at, offset + hasher.bytes + at)).bytesWritten;
      }
      hasher.update(buffer.subarray(0, filled));
      filled = 0;
      if (hasher.bytes > furthest) batch.advance();
      furthest = Math.max(furthest, hasher.bytes);
    };
    return batch.retry(async () => {
      if (hasher.bytes === size) return hasher;
      const { status, body } = await openContent(batch.session, entry, hasher.bytes, batch);
      // Files on a server's disk ignore `Range`.
      if (status !== 206) {
        hasher = new Hasher(size, partSizeIn(checksum));
        this.#resumed = Math.min(this.#resumed, offset);
      }
      try {
        for await (const chunk of batch.paced(body, () => this.#report(offset + hasher.bytes + filled))) {
          if (hasher.bytes + filled + chunk.length > size) {
            filled = 0;
            hasher = new Hasher(size, partSizeIn(checksum));
            throw new NetworkError("bad_answer", `The server sent more of ${entry.key} than its size.`);
          }
          for (let at = 0; at < chunk.length; ) {
            const taken = chunk.subarray(at, at + buffer.length - filled);
            buffer.set(taken, filled);
            at += taken.length;
            filled += taken.length;
            if (filled === buffer.length) await flush();
          }
        }
      } finally {
        await flush();
      }
      if (hasher.bytes < size) throw new NetworkError("connection_lost", `${entry.key} ended before its size.`);
      return hasher;
    });
  }

  #report(bytes: number): void {
    const { key, size } = this.target;
    this.batch.emit({ type: "progress", key, size, bytes, resumed: this.#resumed });
  }
}
