// The user's cache of pinned files. Each is named by its SHA-256, and gets that name only when it is whole.
import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { chmod, mkdir, readdir, rm, stat } from "node:fs/promises";
import path from "node:path";
import { throwIfAborted } from "../errors.js";
import { userCacheFolder } from "../folders.js";
import { lockFolder } from "../state/lock.js";
import { renameFile } from "../state/replace.js";
import { MiB } from "../transfer/size.js";

export async function sha256Of(file: string, signal?: AbortSignal): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(file, { highWaterMark: MiB })) {
    throwIfAborted(signal);
    hash.update(chunk);
  }
  return hash.digest("hex");
}

/** A name that is safe on any disk, for a text that may not be. */
export const nameFor = (text: string) => createHash("sha256").update(text).digest("hex").slice(0, 32);

export interface CachedFile {
  sha256: string;
  size: number;
  /** The day on which it entered the cache. */
  added: string;
}

export class Cache {
  readonly dir: string;

  constructor(dir = userCacheFolder(process.env)) {
    this.dir = path.resolve(dir);
  }

  pathOf(sha256: string): string {
    return path.join(this.dir, "sha256", sha256);
  }

  async has(sha256: string): Promise<boolean> {
    return (await stat(this.pathOf(sha256)).catch(() => undefined)) !== undefined;
  }

  /** Makes one of the cache's folders, which only this user can enter, since the files may be restricted. */
  async folder(...names: string[]): Promise<string> {
    const folder = path.join(this.dir, ...names);
    await mkdir(folder, { recursive: true, mode: 0o700 });
    return folder;
  }

  /** Moves a file into the cache, and returns its SHA-256. */
  async take(file: string, signal?: AbortSignal): Promise<string> {
    const sha256 = await sha256Of(file, signal);
    await this.folder("sha256");
    await chmod(file, 0o600);
    await renameFile(file, this.pathOf(sha256));
    return sha256;
  }

  /** Waits until no other process works on `name`. */
  lock(name: string, signal?: AbortSignal) {
    return lockFolder(path.join(this.dir, "locks", name), { signal, waitMs: Number.POSITIVE_INFINITY });
  }

  async #namesIn(folder: string): Promise<string[]> {
    const names = await readdir(path.join(this.dir, folder)).catch(() => []);
    return names.filter((name) => /^[0-9a-f]{32,64}$/.test(name)).sort();
  }

  async list(): Promise<CachedFile[]> {
    const files: CachedFile[] = [];
    for (const sha256 of await this.#namesIn("sha256")) {
      const stats = await stat(this.pathOf(sha256)).catch(() => undefined);
      if (stats) files.push({ sha256, size: stats.size, added: stats.mtime.toISOString().slice(0, 10) });
    }
    return files;
  }

  /** Removes the files, and what is left of downloads that broke off. It waits for one that is under way. */
  async clear(): Promise<CachedFile[]> {
    for (const name of await this.#namesIn("incoming")) {
      const lock = await this.lock(name);
      await rm(path.join(this.dir, "incoming", name), { recursive: true, force: true }).finally(lock.release);
    }
    const files = await this.list();
    for (const { sha256 } of files) await rm(this.pathOf(sha256), { force: true });
    return files;
  }
}
