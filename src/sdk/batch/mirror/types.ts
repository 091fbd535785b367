import * as z from "zod";
import { callback, flag, text, texts } from "../../arguments.js";
import type { RepoError } from "../../errors.js";
import type { DownloadedFile } from "../../transfer/download/download.js";
import { TransferOptions } from "../../transfer/types.js";

/** With no `records`, `community`, `q` or `text`, a mirror takes your own records and drafts. */
export const MirrorOptions = z.object({
  ...TransferOptions.omit({ transfer: true }).shape,
  /** Take these records, by id, DOI or URL. */
  records: texts.optional(),
  /** Take a community's published records, by its slug or id. */
  community: text.optional(),
  /** Take the published records that match this query in the server's own syntax. */
  q: text.optional(),
  /** Take the published records that have all these words. */
  text: text.optional(),
  /** Search among your own records and drafts, in place of all published records. */
  mine: flag.optional(),
  /** Take every version of each record, and not only the newest. */
  allVersions: flag.optional(),
  /** Leave out the files. */
  metadataOnly: flag.optional(),
  /** Tell what would be fetched, and write nothing. */
  dryRun: flag.optional(),
  /** Called as each record is finished. */
  onRecord: callback<(record: MirroredRecord) => void>().optional(),
});
export type MirrorOptions = z.infer<typeof MirrorOptions>;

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
