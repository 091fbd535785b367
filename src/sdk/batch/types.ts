import * as z from "zod";
import { callback, flag, names, number, object, text, texts } from "../arguments.js";
import { DepositChoices, type DepositPlan, type DepositPreview, type DepositResult } from "../deposit/types.js";
import type { Problem, RepoError } from "../errors.js";
import { RecordSources } from "../metadata/field-changes.js";
import type { RecordData } from "../metadata/record-data.js";
import { ScanOptions } from "../transfer/sources/types.js";
import { type TransferEvent, TransferOptions } from "../transfer/types.js";

/** One record to deposit: the keys of a record file, with its files and folders and an optional name. */
export type BatchInput = RecordData & { key?: string; paths?: string | string[] };

export const BatchOptions = z.object({
  ...DepositChoices.omit({ new: true }).shape,
  ...ScanOptions.shape,
  ...TransferOptions.omit({ onProgress: true }).shape,
  /** A CSV, TSV, XLSX, YAML or JSON file; or folders that each hold a record file. */
  table: names.optional(),
  /** The rows themselves, in place of a table. They get no results file. */
  rows: z.array(object<BatchInput>(), "a list of objects").optional(),
  /** The sheet of a workbook, where several list records. */
  sheet: text.optional(),
  /** The key that each of the table's own headings stands for. `#` leaves a column out. It is laid over `columns` in `meta`. */
  columns: object<Record<string, string>>().optional(),
  /** What all rows share. A row's own values are laid over it. */
  meta: RecordSources.optional(),
  /** Overrides such as `version=2.1`, applied last to every row. */
  set: texts.optional(),
  /** For the curators, with `submit`. */
  message: text.optional(),
  /** How many rows are worked on at a time. Default: 4. */
  rowsAtOnce: number.optional(),
  /** Returns each row's plan and writes nothing, not even the results file. */
  dryRun: flag.optional(),
  /** Called once, when every row has passed its checks and before the first write. Throw to stop. */
  onPlan: callback<(plan: BatchPlan) => void | Promise<void>>().optional(),
  onEvent: callback<(event: BatchEvent) => void>().optional(),
});
export type BatchOptions = z.infer<typeof BatchOptions>;

export interface BatchRowName {
  /** A spreadsheet's own row number. The entries of a list, and folders, are counted from 1. */
  row: number;
  /** The row's `key`. A row without one is known by its paths, or failing that by its title. */
  key: string;
}

export interface BatchPlan {
  rows: (BatchRowName & DepositPlan)[];
  warnings: Problem[];
}

/** Every row is checked, then all drafts are completed, and only then are they published or submitted. */
export type BatchPhase = "checking" | "drafting" | "releasing";

export type BatchEvent =
  | { type: "phase"; phase: BatchPhase; rows: number }
  /** One more row has come through the current phase, or has failed in it. */
  | { type: "advanced" }
  | ({ type: "transfer"; transfer: TransferEvent } & BatchRowName)
  /** Nothing more will happen to this row. */
  | { type: "row"; result: BatchRow };

export type BatchFailure = BatchRowName & { error: RepoError };

export type BatchRow = (BatchRowName & (DepositResult | DepositPreview)) | BatchFailure;

export interface BatchResult {
  /** In the order of the table. */
  rows: BatchRow[];
  failed: number;
  /** Where the ids and DOIs were written. */
  resultsFile?: string;
}
