import { createHash } from "node:crypto";
import { setImmediate } from "node:timers/promises";
import { throwIfAborted } from "../../errors.js";
import type { CallOptions } from "../../session.js";
import { DiskFile, fileChanged } from "./disk-file.js";
import type { LocalFile } from "./types.js";

/** A file on disk as one file of a record. */
export function plainFile(source: DiskFile, key = source.key): LocalFile {
  const { path, size, stamp } = source;
  return { key, size, kind: "file", path, stamp, sources: [source], read: (start, end) => source.read(start, end) };
}

/** The checks are synchronous. After so many, other work gets a turn. */
const CHECKS_PER_TURN = 1000;

/** The `md5:…` that this run has relied on for each file, and the latest touch since which it is known to hold. */
const contents = new WeakMap<LocalFile, { md5: string; confirmedAt?: number }>();

/** Notes a file's digest, for `assertUnchanged` to compare with should the file be touched. */
export function noteContent(file: LocalFile, md5: string): void {
  if (!contents.has(file)) contents.set(file, { md5 });
}

async function md5Of(file: LocalFile, signal: AbortSignal | undefined): Promise<string> {
  const hash = createHash("md5");
  for await (const chunk of file.read(0, file.size)) {
    throwIfAborted(signal);
    hash.update(chunk);
  }
  return `md5:${hash.digest("hex")}`;
}

/** Throws if one of a file's sources has plainly changed. Otherwise it tells which was touched last, if any was. */
export async function lastTouch(file: LocalFile, signal: AbortSignal | undefined) {
  let last: { path: string; at: number } | undefined;
  let checked = 0;
  for (const source of file.sources) {
    if (!(source instanceof DiskFile)) continue;
    const at = await source.check(signal);
    if (at !== undefined && at >= (last?.at ?? 0)) last = { path: source.path, at };
    if (++checked % CHECKS_PER_TURN === 0) await setImmediate();
  }
  return last;
}

/** Throws if the content of a file on disk differs from what was read of it. A change to its attributes is allowed. */
export async function assertUnchanged(files: readonly LocalFile[], { signal }: CallOptions = {}): Promise<void> {
  for (const file of files) {
    const touch = await lastTouch(file, signal);
    const content = contents.get(file);
    if (!touch || !content || content.confirmedAt === touch.at) continue;
    if (content.md5 !== (await md5Of(file, signal))) throw fileChanged(touch.path);
    content.confirmedAt = touch.at;
  }
}
