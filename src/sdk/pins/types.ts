import * as z from "zod";
import { callback, flag, kind, number, text } from "../arguments.js";
import type { RepoClient } from "../client.js";
import { SelectOptions, TransferOptions } from "../transfer/types.js";
import type { Pin } from "./lock-file.js";

export const CacheOptions = z.object({
  /** Default: `REPO_CACHE_DIR`, or else the user's cache folder. */
  cacheDir: text.optional(),
});
export type CacheOptions = z.infer<typeof CacheOptions>;

export const PathOptions = z.object({
  ...CacheOptions.shape,
  ...TransferOptions.omit({ transfer: true }).shape,
  /** The lock file. Its folder is the project. Default: `repo.lock` in the current folder. */
  lock: text.optional(),
  /** Sends no request, and fails if a file is neither in place nor in the cache. */
  offline: flag.optional(),
  /** Replaces a file that was changed in the project. */
  overwrite: flag.optional(),
  /** The most bytes that one call writes into the project. Default: 50 GB. */
  maxSize: number.optional(),
  /** Used for the records on its own server. Any other server is asked without a token. */
  client: kind<RepoClient>("a client from `createClient`", (value) => "session" in Object(value)).optional(),
  /** @internal Gives the client for each server that the lock names. */
  connect: callback<(server: string) => Promise<RepoClient>>().optional(),
});
export type PathOptions = z.infer<typeof PathOptions>;

export const FetchOptions = z.object({
  ...PathOptions.shape,
  /** Moves the pins to the newest versions. */
  update: flag.optional(),
});
export type FetchOptions = z.infer<typeof FetchOptions>;

export const PinOptions = z.object({
  ...FetchOptions.omit({ client: true }).shape,
  ...SelectOptions.omit({ onVersion: true }).shape,
  /** Also unpacks each zip into a folder of its name. */
  extract: flag.optional(),
});
export type PinOptions = z.infer<typeof PinOptions>;

export interface FetchedFile {
  /** Relative to the project, with `/` between its parts. */
  path: string;
  size: number;
  action: "kept" | "copied" | "downloaded" | "extracted" | "removed";
}

/** How one pin has changed. The lists hold the names of files. */
export interface PinChange {
  /** Missing for a record that was not pinned before. */
  from?: Omit<Pin, "files">;
  to: Omit<Pin, "files">;
  added: string[];
  changed: string[];
  removed: string[];
}

export interface FetchResult {
  lock: string;
  changes: PinChange[];
  files: FetchedFile[];
}
