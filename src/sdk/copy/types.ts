import * as z from "zod";
import { callback, flag, text } from "../arguments.js";
import { DepositOptions, type DepositPlan, type DepositPreview, type DepositResult } from "../deposit/types.js";
import type { RepoError } from "../errors.js";
import { TransferOptions } from "../transfer/types.js";

/** `record`, `new` and the others that a deposit has too are about the copy. */
export const CopyOptions = z.object({
  ...TransferOptions.shape,
  ...DepositOptions.pick({
    set: true,
    record: true,
    new: true,
    overwrite: true,
    adopt: true,
    openAccess: true,
    exclude: true,
    skipEmpty: true,
    dryRun: true,
    onPlan: true,
    onEvent: true,
  }).shape,
  /** Copy this version of the record: its name, such as `1.2`, or `latest`. */
  version: text.optional(),
  /** Publishes the copy of what is published. The copy of a draft stays a draft. */
  publish: flag.optional(),
  /** Asks the target's communities of the same names to take the copy. */
  communities: flag.optional(),
  /** Shares the copy with the target's people and groups of the same names. */
  shares: flag.optional(),
});
export type CopyOptions = z.infer<typeof CopyOptions>;

/** Names the record that was copied. */
export interface CopySource {
  source: { id: string; doi: string | null; server: string };
}

export interface CopyNotes extends CopySource {
  /** What the copy lacks, or has in another form. */
  not_carried: string[];
}

export type CopiedRecord = CopyNotes & (DepositResult | DepositPreview);

export const CopyManyOptions = z.object({
  ...CopyOptions.omit({ record: true, onPlan: true }).shape,
  /** Copies every published version, in order, as the versions of one record. */
  allVersions: flag.optional(),
  /** Called once all records have been checked, before the first write. Throw to stop. */
  onPlan: callback<(plans: (CopyNotes & DepositPlan)[]) => void | Promise<void>>().optional(),
  /** Called as each version is finished, or has failed. */
  onCopied: callback<(row: CopyRow) => void | Promise<void>>().optional(),
});
export type CopyManyOptions = z.infer<typeof CopyManyOptions>;

export type CopyRow = CopiedRecord | (CopySource & { error: RepoError });

export interface CopyResult {
  rows: CopyRow[];
  failed: number;
}
