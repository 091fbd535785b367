import * as z from "zod";
import { callback, flag, text } from "../arguments.js";
import type { Problem } from "../errors.js";
import { FieldChanges, RecordSources } from "../metadata/field-changes.js";
import type { RemovedEntries } from "../metadata/removed-entries.js";
import type { Archive } from "../transfer/sources/open.js";
import { FileInputs, ScanOptions } from "../transfer/sources/types.js";
import { TransferOptions } from "../transfer/types.js";
import type { Access } from "../wire/metadata.js";
import type { ChangedField } from "./changes.js";
import type { ShareStep } from "./plan/share-steps.js";
import type { PublicSummary } from "./plan/summary.js";

/** What a deposit may do. Without them it only fills a draft, and stops where it is in doubt. */
export const DepositChoices = z.object({
  /** Publishes, for good. */
  publish: flag.optional(),
  /** Submits to the record's community for review. With `publish`, only where it does not allow publishing at once. */
  submit: flag.optional(),
  reserveDoi: flag.optional(),
  /** Removes the files that only the server has. */
  prune: flag.optional(),
  /** Keeps the files that only the server has. Publishing needs this or `prune` if there are any. */
  keep: flag.optional(),
  /** Starts a new record, even if one matches. */
  new: flag.optional(),
  /** Makes a new version of a published record where a correction would do. */
  newVersion: flag.optional(),
  /** Continues a draft that is someone else's work, or that is in review. */
  adopt: flag.optional(),
  /** Overwrites fields that were changed on the server. */
  overwrite: flag.optional(),
  /** Allows opening what is restricted on a published record or its next version. */
  openAccess: flag.optional(),
  /** Allows restricting a published version's files while other versions go on serving the same files. */
  thisVersion: flag.optional(),
  /** Allows publishing a version whose number is below that of the newest. It then counts as the newest for good. */
  olderVersion: flag.optional(),
});
export type DepositChoices = z.infer<typeof DepositChoices>;

export const DepositOptions = z.object({
  ...DepositChoices.shape,
  ...FieldChanges.shape,
  ...ScanOptions.shape,
  ...TransferOptions.shape,
  /** Files, folders, addresses, `{ key, path }` or `{ key, data }`. With none, only the metadata is deposited. */
  paths: FileInputs.optional(),
  /** Record files or objects, layered in order. */
  meta: RecordSources.optional(),
  /** The record to continue, by id, DOI or URL. Any version stands for all of them. */
  record: text.optional(),
  /** Writes `record:` into the record file, so that later runs on any machine are certain of the record. */
  writeId: flag.optional(),
  /** For the curators, with `submit`. */
  message: text.optional(),
  /** Returns the plan and writes nothing. */
  dryRun: flag.optional(),
  /** Called before the first write. Throw to stop. */
  onPlan: callback<(plan: DepositPlan) => void | Promise<void>>().optional(),
  onEvent: callback<(event: DepositEvent) => void>().optional(),
});
export type DepositOptions = z.infer<typeof DepositOptions>;

export type DepositEvent = { type: "record"; id: string; url: string } | { type: "step"; step: DepositStep };

export type DepositStep =
  | { type: "open-access"; before: Access; after: Access }
  | { type: "create" }
  | { type: "new-version" }
  | { type: "correct" }
  /** `removes` names the entries that the server has in a list, and the input does not. */
  | { type: "save"; fields: string[]; removes?: RemovedEntries[] }
  | { type: "reserve-doi" }
  | { type: "set-community"; community: string }
  | { type: "remove-community" }
  | { type: "import-files" }
  | { type: "remove-files"; keys: string[] }
  /** `replaces` names those of the `keys` under which the server has other content. */
  | { type: "upload"; keys: string[]; bytes: number; replaces?: string[] }
  /** Gives files the metadata and the hidden flag that they have in the record that is copied. */
  | { type: "describe-files"; keys: string[] }
  | { type: "set-preview"; key: string }
  | { type: "share"; share: ShareStep }
  | { type: "publish"; community?: string }
  | { type: "submit"; community: string }
  | { type: "add-to-community"; community: string; review: boolean };

export type DepositOutcome = "created" | "updated" | "new-version" | "unchanged";

export interface DepositFile {
  key: string;
  size: number;
  /** As the server writes it: `md5:…`. A dry run has none for a file that it would upload. */
  checksum: string | null;
  action: "uploaded" | "kept" | "removed";
}

/**
 * What led to a record: it was named, a table's key or an earlier copy went to it, these paths or their earlier place
 * did, or it has the same title and creators.
 */
export type FoundBy = "name" | "key" | "copy" | "paths" | "moved" | "title";

/** Which record a deposit has chosen, and why. The first two are `null` for a new record. */
export interface DepositChoice {
  record: string | null;
  found_by: FoundBy | null;
  /** A sentence or two for the user. */
  reason: string;
}

/** What a deposit is about to do. */
export interface DepositPlan {
  outcome: DepositOutcome;
  choice: DepositChoice;
  steps: DepositStep[];
  /** The fields that change, with their values. A plan that publishes is compared with what is public now. */
  changes: ChangedField[];
  files: DepositFile[];
  /** What each zip holds that is packed for this deposit. */
  archives: Archive[];
  /** The record as it will be. */
  summary: PublicSummary;
  /** What it leaves as it is, and other things worth knowing. */
  notes: string[];
  warnings: Problem[];
}

export interface DepositResult {
  id: string;
  concept_id: string;
  /** The record's status, except that an unpublished correction of a published record is `draft`. */
  status: string;
  outcome: DepositOutcome;
  version: string | null;
  doi: string | null;
  concept_doi: string | null;
  url: string;
  files: DepositFile[];
  /** What the rules of the record's communities found. It is left out where they found nothing. */
  problems?: Problem[];
}

/** A dry run's answer: the record as it stands, with nulls where there is none yet, and the steps that would follow. */
export type DepositPreview = Pick<DepositResult, "outcome" | "files"> & {
  [Key in Exclude<keyof DepositResult, "outcome" | "files" | "problems">]: DepositResult[Key] | null;
} & {
  dry_run: true;
  plan: DepositStep[];
  choice: DepositChoice;
  changes: ChangedField[];
  archives: Archive[];
  notes: string[];
};
