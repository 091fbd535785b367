import type { RepoError } from "../../errors.js";
import type { DownloadedFile } from "../../transfer/download/download.js";
import type { TransferOptions } from "../../transfer/types.js";

/** With no `records`, `community`, `q` or `text`, a mirror takes your own records and drafts. */
export interface MirrorOptions extends Omit<TransferOptions, "transfer"> {
  /** Take these records, by id, DOI or URL. */
  records?: readonly string[];
  /** Take a community's published records, by its slug or id. */
  community?: string;
  /** Take the published records that match this query in the server's own syntax. */
  q?: string;
  /** Take the published records that have all these words. */
  text?: string;
  /** Search among your own records and drafts, in place of all published records. */
  mine?: boolean;
  /** Take every version of each record, and not only the newest. */
  allVersions?: boolean;
  /** Leave out the files. */
  metadataOnly?: boolean;
  /** Tell what would be fetched, and write nothing. */
  dryRun?: boolean;
  /** Called as each record is finished. */
  onRecord?(record: MirroredRecord): void;
}

export interface MirroredRecord {
  id: string;
  title: string;
  /** The record's folder. */
  path: string;
  outcome: "new" | "updated" | "unchanged" | "failed";
  files: DownloadedFile[];
  /** Its files are restricted and not shared with you, so only its metadata was taken. */
  restricted: boolean;
  error?: RepoError;
}

export interface MirrorResult {
  records: MirroredRecord[];
  /** How many of them failed. */
  failed: number;
}
