// Pinned data, for a program. Each function loads its code when it is first called.
import { checkCall, text } from "../arguments.js";
import type { CachedFile } from "./cache.js";
import { CacheOptions, FetchOptions, type FetchResult, PathOptions } from "./types.js";

/** Makes the project's folders match its lock file. It sends no request while the files are in place or in the cache. */
export async function fetchPinned(options: FetchOptions = {}): Promise<FetchResult> {
  checkCall("fetchPinned", [FetchOptions, options]);
  return (await import("./fetch.js")).fetchAll(options);
}

/** The absolute path of one pinned file, which is fetched if need be. `name` is its path in the project, or its name. */
export async function pinnedPath(name: string, options: PathOptions = {}): Promise<string> {
  checkCall("pinnedPath", [text, name], [PathOptions, options]);
  return (await import("./fetch.js")).fetchOne(name, options);
}

export async function listCache({ cacheDir }: CacheOptions = {}): Promise<CachedFile[]> {
  return new (await import("./cache.js")).Cache(cacheDir).list();
}

/** Empties the cache, and returns what it held. The files in projects stay. */
export async function clearCache(options: CacheOptions = {}): Promise<CachedFile[]> {
  checkCall("clearCache", [CacheOptions, options]);
  return new (await import("./cache.js")).Cache(options.cacheDir).clear();
}
