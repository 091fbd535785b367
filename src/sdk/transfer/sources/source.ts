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

const digestsFromCache = new WeakMap<LocalFile, string>();

/** Notes that a file's `md5:…` was taken from the cache without reading it, for `assertUnchanged` to compare with. */
export function noteCachedDigest(file: LocalFile, md5: string): void {
  digestsFromCache.set(file, md5);
}

async function md5Of(file: LocalFile, signal: AbortSignal | undefined): Promise<string> {
  const hash = createHash("md5");
  for await (const chunk of file.read(0, file.size)) {
    throwIfAborted(signal);
    hash.update(chunk);
  }
  return `md5:${hash.digest("hex")}`;
}

/** Checks each of a file's sources, and returns one whose change time has moved, if there is any. */
async function checkSources(file: LocalFile, signal: AbortSignal | undefined): Promise<DiskFile | undefined> {
  // A piece of a zip is checked while the members of later pieces are still unread, which is no fault.
  const mayBeUnread = digestsFromCache.has(file) || file.kind === "piece";
  let touched: DiskFile | undefined;
  let checked = 0;
  for (const source of file.sources) {
    if (!(source instanceof DiskFile)) continue;
    const state = await source.check(signal);
    if (state === "unread" && !mayBeUnread) throw fileChanged(source.path);
    if (state !== "untouched") touched = source;
    if (++checked % CHECKS_PER_TURN === 0) await setImmediate();
  }
  return touched;
}

/** Throws if the content of a file on disk differs from when it was scanned. A change to its attributes is allowed. */
export async function assertUnchanged(files: readonly LocalFile[], { signal }: CallOptions = {}): Promise<void> {
  for (const file of files) {
    const touched = await checkSources(file, signal);
    const cachedDigest = digestsFromCache.get(file);
    if (!touched || cachedDigest === undefined) continue;
    if (cachedDigest !== (await md5Of(file, signal))) throw fileChanged(touched.path);
  }
}
