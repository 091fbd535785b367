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

/** Throws if the content of a file on disk differs from when it was scanned. A change to its attributes is allowed. */
export async function assertUnchanged(files: readonly LocalFile[], { signal }: CallOptions = {}): Promise<void> {
  let checked = 0;
  for (const file of files) {
    const cachedDigest = digestsFromCache.get(file);
    let touched: DiskFile | undefined;
    for (const source of file.sources) {
      if (!(source instanceof DiskFile)) continue;
      const state = await source.check(signal);
      if (state !== "untouched") touched = source;
      // A piece of a zip is checked while the members of later pieces are still unread, which is no fault.
      if (state === "unread" && cachedDigest === undefined && file.kind !== "piece") throw fileChanged(source.path);
      if (++checked % 1000 === 0) await setImmediate();
    }
    if (touched && cachedDigest !== undefined && cachedDigest !== (await md5Of(file, signal))) {
      throw fileChanged(touched.path);
    }
  }
}
