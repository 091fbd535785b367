import type { DepositOptions, DepositPlan, DepositPreview, DepositResult } from "../deposit/types.js";
import type { RepoError } from "../errors.js";
import type { TransferOptions } from "../transfer/types.js";

/** `record`, `new` and the others that a deposit has too are about the copy. */
export interface CopyOptions
  extends TransferOptions,
    Pick<
      DepositOptions,
      | "set"
      | "record"
      | "new"
      | "overwrite"
      | "adopt"
      | "openAccess"
      | "exclude"
      | "skipEmpty"
      | "dryRun"
      | "onPlan"
      | "onEvent"
    > {
  /** Copy this version of the record: its name, such as `1.2`, or `latest`. */
  version?: string;
  /** Publishes the copy of what is published. The copy of a draft stays a draft. */
  publish?: boolean;
  /** Asks the target's communities of the same names to take the copy. */
  communities?: boolean;
  /** Shares the copy with the target's people and groups of the same names. */
  shares?: boolean;
}

/** Names the record that was copied. */
export interface CopySource {
  source: { id: string; doi: string | null; server: string };
}

export interface CopyNotes extends CopySource {
  /** What the copy lacks, or has in another form. */
  not_carried: string[];
}

export type CopiedRecord = CopyNotes & (DepositResult | DepositPreview);

export interface CopyManyOptions extends Omit<CopyOptions, "record" | "onPlan"> {
  /** Copies every published version, in order, as the versions of one record. */
  allVersions?: boolean;
  /** Called once all records have been checked, before the first write. Throw to stop. */
  onPlan?(plans: (CopyNotes & DepositPlan)[]): void | Promise<void>;
  /** Called as each version is finished, or has failed. */
  onCopied?(row: CopyRow): void | Promise<void>;
}

export type CopyRow = CopiedRecord | (CopySource & { error: RepoError });

export interface CopyResult {
  rows: CopyRow[];
  failed: number;
}
