import * as z from "zod";
import { flag, isPlainData, kind, number, oneOrMore, texts } from "../../arguments.js";
import { CallOptions } from "../../session.js";

/** A file on disk as it was when it was scanned. */
export interface SourceFile {
  readonly path: string;
  readonly size: number;
  /** Made of the size, the times and the inode, so it changes whenever the content may have changed. */
  readonly stamp: string;
  /** When the file or its attributes last changed, in milliseconds. */
  readonly changedAt: number;
  readonly executable: boolean;
}

/** Some files on disk. An array will do, but a zip's many thousands are kept more compactly. */
export interface SourceList extends Iterable<SourceFile> {
  readonly length: number;
  map<T>(convert: (file: SourceFile) => T): T[];
  some(test: (file: SourceFile) => boolean): boolean;
  every(test: (file: SourceFile) => boolean): boolean;
}

/**
 * The content of one file of a record, wherever it comes from. Any range of it can be read, any number of times and
 * several ranges at once, which is all that progress, retries, parts and verification need.
 */
export interface LocalFile {
  key: string;
  size: number;
  /** `data` was given in memory or as a stream. A `piece` is part of a file that was split. */
  kind: "file" | "zip" | "piece" | "data" | "url";
  /** The real path of the file or folder that it comes from. For a URL or for data, a name to show in messages. */
  path: string;
  /** Where a piece starts in its whole. */
  offset?: number;
  /** Changes whenever the content may have changed. */
  stamp: string;
  /** The files on disk that it is made of. There are none for a URL or for data. */
  sources: SourceList;
  /** What a zip holds. */
  members?: Iterable<{ key: string; size: number }>;
  /** Each read goes over the network, so it is worth reading the content only once. */
  remote?: boolean;
  /** The bytes from `start` up to `end`. A chunk is overwritten once the next is asked for. */
  read(start: number, end: number): AsyncIterable<Uint8Array>;
  /**
   * Does the slow work that reading this range would otherwise pause for. Call it before a request is opened, since
   * servers drop a request that falls silent.
   */
  prepare?(start: number, end: number, signal?: AbortSignal): Promise<void>;
}

export const ScanOptions = z.object({
  ...CallOptions.shape,
  /** Patterns to leave out, written as in `.gitignore`. `!NAME` takes a file that is left out by default. */
  exclude: texts.optional(),
  /** Follow symbolic links that lead out of their folder. */
  followLinks: flag.optional(),
  /** What to do with the files that git ignores in a folder that it tracks. Without it, such a file is an error. */
  gitIgnored: z.enum(["include", "exclude"], '"include" or "exclude"').optional(),
  skipEmpty: flag.optional(),
  /** Pack each folder into one archive, `FOLDER.zip`. */
  zip: flag.optional(),
  /** Store a file of more than this many bytes as numbered pieces. */
  split: number.optional(),
});
export type ScanOptions = z.infer<typeof ScanOptions>;

/** What the engine adds to the user's choices. */
export interface WalkOptions extends ScanOptions {
  /** The real paths of the record files in use. They describe the data, and are no part of it. */
  recordFiles?: readonly string[];
}

/** A file's content: text, bytes, a Blob, a Node or web stream, or a `URL` object to fetch it from. */
export type FileData =
  string | ArrayBuffer | ArrayBufferView | Blob | AsyncIterable<Uint8Array | string> | ReadableStream<Uint8Array> | URL;

/**
 * Something to upload: the path of a file or folder, an http(s) address, `{ key, path }` to store a file or folder
 * under another name, or `{ key, data }` for content that is not on disk.
 */
export type FileInput = string | URL | { key: string; path: string } | { key: string; data: FileData };

export const FileInputs = oneOrMore(
  kind<FileInput>("a file", (value) => typeof value === "string" || value instanceof URL || isPlainData(value)),
  "a path, a URL, `{ key, data }` or `{ key, path }`",
);
