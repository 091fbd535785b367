import { createHash } from "node:crypto";
import { lstat } from "node:fs/promises";
import path from "node:path";
import { option } from "../../advice.js";
import { StateError } from "../../errors.js";
import type { RepoRecord } from "../../wire/record.js";
import { FileTable } from "../sources/file-table.js";
import { plainFile } from "../sources/source.js";
import { pieceOf } from "../sources/split.js";
import type { LocalFile } from "../sources/types.js";
import { digestsOf } from "../verify/digests.js";
import { serverChecksum } from "../verify/server-digest.js";
import { damagedDownload, isServerCopy } from "./content.js";
import { type DownloadRun, EntryDownload, type Segment } from "./entry-download.js";
import { PartialFile } from "./partial-file.js";
import type { Target } from "./select.js";

/** How often an entry is fetched before a wrong checksum is given up on. */
const MAX_FETCHES = 3;

/** Brings one file down into a hidden file beside its place, which takes its name only once it is verified. */
export class FileDownload {
  #segments: Segment[] | undefined;

  constructor(
    private readonly run: DownloadRun,
    private readonly record: RepoRecord,
    private readonly target: Target,
    private readonly destination: string,
  ) {}

  /** The server's checksum. For a rejoined file, those of its pieces with spaces between. */
  get checksum(): string {
    return (this.#segments ?? this.target.entries).map(({ checksum }) => checksum ?? "").join(" ");
  }

  /** Whether the destination holds this file already. If it holds another, that is an error without `overwrite`. */
  async isThere(overwrite: boolean): Promise<boolean> {
    const { target, destination } = this;
    const stats = await lstat(destination).catch(() => undefined);
    if (!stats) return false;
    const mayBeSame = stats.isFile() && stats.size === target.size;
    if (mayBeSame && (await this.#isSame(plainFile(new FileTable().add(target.key, destination, stats))))) return true;
    if (overwrite) return false;
    throw new StateError("file_exists", `${destination} is there already, and is not the record's ${target.key}.`, {
      hint: `Add ${option("overwrite")} to replace it, or choose another folder.`,
      params: { destination },
    });
  }

  async fetch(beforeReplace?: (key: string) => Promise<void>): Promise<void> {
    const { key, size } = this.target;
    const segments = await this.#findSegments();
    // It is named by its content, so that what is left of another version is never continued.
    const name = createHash("sha256").update(`${key}\0${this.checksum}`).digest("hex").slice(0, 16);
    const partial = await PartialFile.open(path.join(path.dirname(this.destination), `.${name}`), size);
    let resumed = partial.bytesHeld;
    let hasStarted = false;
    const report = () => {
      if (!hasStarted) this.run.emit({ type: "started", key, size });
      hasStarted = true;
      resumed = Math.min(resumed, partial.bytesHeld);
      this.run.emit({ type: "progress", key, size, bytes: partial.bytesHeld, resumed });
    };
    try {
      if (resumed > 0 || size === 0) report();
      await this.#fetchSegments(segments, partial, report);
      if (beforeReplace && (await lstat(this.destination).catch(() => undefined))) await beforeReplace(key);
      await partial.finish(this.destination);
    } catch (error) {
      await partial.suspend().catch(() => {});
      throw error;
    }
  }

  async #findSegments(): Promise<Segment[]> {
    if (this.#segments) return this.#segments;
    const segments: Segment[] = [];
    let offset = 0;
    for (const entry of this.target.entries) {
      const checksum = await serverChecksum(this.run.session, this.record, entry, this.run);
      segments.push({ entry, offset, size: entry.size ?? 0, checksum });
      offset += entry.size ?? 0;
    }
    this.#segments = segments;
    return segments;
  }

  async #isSame(local: LocalFile): Promise<boolean> {
    const { session, signal, options } = this.run;
    for (const { entry, offset, size, checksum } of await this.#findSegments()) {
      const part = size === local.size ? local : pieceOf(local, local.key, offset, size);
      const digests = await digestsOf(session, part, checksum, { signal, onProgress: options.onProgress });
      if (!(await isServerCopy(session, entry, checksum, digests, { signal }))) return false;
    }
    return true;
  }

  /** The pieces of a split file come side by side, which is the only way to use several connections without ranges. */
  async #fetchSegments(segments: Segment[], partial: PartialFile, report: () => void): Promise<void> {
    const waiting = [...segments];
    const failures: unknown[] = [];
    const work = async () => {
      for (let next = waiting.shift(); next && failures.length === 0; next = waiting.shift()) {
        await this.#fetchVerified(next, partial, report).catch((error) => failures.push(error));
      }
    };
    await Promise.all(segments.slice(0, this.run.concurrency).map(work));
    if (failures.length > 0) throw failures[0];
  }

  async #fetchVerified(segment: Segment, partial: PartialFile, report: () => void): Promise<void> {
    const { run } = this;
    const { entry, offset, size, checksum } = segment;
    for (let fetches = 1; ; fetches++) {
      const digests = await new EntryDownload(run, segment, partial, report).complete();
      if (await isServerCopy(run.session, entry, checksum, digests, run)) return;
      await partial.forget([offset, offset + size]);
      const error = damagedDownload(entry.key, digests.md5, checksum, "It was not kept.");
      if (fetches === MAX_FETCHES) throw error;
      run.session.notify({ code: "refetch", message: `${error.message} Fetching it again.` });
    }
  }
}
