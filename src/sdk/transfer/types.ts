import * as z from "zod";
import { callback, choice, flag, number, text, texts } from "../arguments.js";
import type { RepoError } from "../errors.js";
import { CallOptions } from "../session.js";
import type { LocalFile } from "./sources/types.js";

export const ProgressOptions = z.object({
  ...CallOptions.shape,
  onProgress: callback<(event: TransferEvent) => void>().optional(),
});
export type ProgressOptions = z.infer<typeof ProgressOptions>;

export const TransferOptions = z.object({
  ...ProgressOptions.shape,
  /** Files at a time. By default only the connections limit them. */
  concurrency: number.optional(),
  /** Connections at a time, over all files. By default the number follows the line and the server. */
  connections: number.optional(),
  /** Default: `auto`, which sends files in parts where the server takes them. */
  transfer: choice<"auto" | "single" | "multipart">().optional(),
  /** Bytes a second, over all connections. Calls on one client that give the same limit share it. */
  limitRate: number.optional(),
});
export type TransferOptions = z.infer<typeof TransferOptions>;

export interface TakenVersion {
  id: string;
  /** Such as `1.2`, or `v3` for a third version that has no name. */
  name: string;
  doi?: string;
  conceptDoi?: string;
  isDraft: boolean;
}

export const SelectOptions = z.object({
  ...CallOptions.shape,
  /** Take this version of the record: its name, such as `1.2`, or `latest`. */
  version: text.optional(),
  /** Globs of the keys to take; by default, all. One without a slash matches at any depth. */
  include: texts.optional(),
  exclude: texts.optional(),
  /** Whether the pieces of a split file are rejoined. Default: true. */
  join: flag.optional(),
  /** Is told which version the files come from, since a concept DOI does not say that. */
  onVersion: callback<(version: TakenVersion) => void>().optional(),
});
export type SelectOptions = z.infer<typeof SelectOptions>;

export interface KeyAndSize {
  key: string;
  size: number;
}

/** `planned` comes first. Each of its files then ends in `completed` or `failed`, unless the whole call stops. */
export type TransferEvent =
  | { type: "planned"; direction: "upload" | "download"; files: KeyAndSize[] }
  | ({ type: "started" } & KeyAndSize)
  /** `bytes` have been moved, `resumed` of them by an earlier run. The count falls when something is sent again. */
  | ({ type: "progress"; bytes: number; resumed: number } & KeyAndSize)
  /** Every byte is across, and the server's digest is awaited. */
  | ({ type: "verifying" } & KeyAndSize)
  /** `kept` means that it was there already. */
  | ({ type: "completed"; checksum: string; kept: boolean } & KeyAndSize)
  | ({ type: "failed"; error: RepoError } & KeyAndSize)
  /** A local file is being read to compare it. This can come before `planned`. */
  | ({ type: "hashing"; bytes: number } & KeyAndSize);

export interface UploadedFile extends KeyAndSize {
  /** `md5:` and the file's digest. The server's copy was found to have the same. */
  checksum: string;
  action: "uploaded" | "kept";
}

export interface FileComparison extends KeyAndSize {
  /** A `new` file is only on this machine, and an `extra` one only on the server. */
  state: "same" | "changed" | "new" | "extra";
  local?: LocalFile;
  /** The checksum of the server's copy. */
  checksum?: string;
  /** The server's copy is an upload that is pending, or that was never verified. */
  unfinished?: boolean;
}
