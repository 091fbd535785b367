import type { RepoError } from "../errors.js";
import type { CallOptions } from "../session.js";

/** A file on disk as it was when scanned. */
export interface SourceFile {
  path: string;
  size: number;
  /** Size, times and inode: it differs once the content may. */
  stamp: string;
  /** When it last changed, in milliseconds. */
  changedAt: number;
  executable: boolean;
}

/** What becomes one file of a record: a plain file, a folder's zip, or a piece of either. */
export interface LocalFile {
  key: string;
  size: number;
  kind: "file" | "zip" | "piece";
  /** The real path of the file or folder that it comes from. */
  path: string;
  /** Where a piece starts in its whole. */
  offset?: number;
  /** Differs once the content may. */
  stamp: string;
  sources: readonly SourceFile[];
  /** The bytes from `start` up to `end`. A chunk is overwritten once the next is asked for. */
  read(start: number, end: number): AsyncIterable<Uint8Array>;
}

export interface ScanOptions extends CallOptions {
  /** Patterns to leave out, written as in `.gitignore`. `!NAME` takes a file that is left out by default. */
  exclude?: readonly string[];
  /** Follow symbolic links that lead out of their folder. */
  followLinks?: boolean;
  skipEmpty?: boolean;
  /** Pack each folder into one archive, `FOLDER.zip`. */
  zip?: boolean;
  /** Store a file of more than this many bytes as numbered pieces. */
  split?: number;
}

export interface ProgressOptions extends CallOptions {
  onProgress?(event: TransferEvent): void;
}

export interface TransferOptions extends ProgressOptions {
  /** Files at a time. Default: 3. */
  concurrency?: number;
  /** Parts at a time, over all files. Default: 8. */
  connections?: number;
  /** Default: `auto`, which sends large files in parts where the server takes them. */
  transfer?: "auto" | "single" | "multipart";
  /** Bytes a second, over all connections. */
  limitRate?: number;
}

interface OfFile {
  key: string;
  size: number;
}

/** `planned` comes first. Each of its files then ends in `completed` or `failed`, unless the whole call stops. */
export type TransferEvent =
  | { type: "planned"; direction: "upload" | "download"; files: OfFile[] }
  | ({ type: "started" } & OfFile)
  /** `bytes` are across, `resumed` of them from an earlier run. It falls when something must be sent again. */
  | ({ type: "progress"; bytes: number; resumed: number } & OfFile)
  /** Every byte is across, and the server's digest is awaited. */
  | ({ type: "verifying" } & OfFile)
  /** `kept` means that it was there already. */
  | ({ type: "completed"; checksum: string; kept: boolean } & OfFile)
  | ({ type: "failed"; error: RepoError } & OfFile)
  /** A local file is being read to compare it. This can come before `planned`. */
  | ({ type: "hashing"; bytes: number } & OfFile);

export interface UploadedFile extends OfFile {
  /** `md5:` and the digest, which the server's copy was found to have. */
  checksum: string;
  action: "uploaded" | "kept";
}

export interface FileComparison extends OfFile {
  /** `new` is only here, `extra` only on the server. */
  state: "same" | "changed" | "new" | "extra";
  local?: LocalFile;
  /** The server's. */
  checksum?: string;
  /** The server's copy is an upload that is pending, or that was never verified. */
  unfinished?: boolean;
}
