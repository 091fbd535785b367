import type { DepositChoices, DepositPlan, DepositPreview, DepositResult } from "../deposit/types.js";
import type { Problem, RepoError } from "../errors.js";
import type { RecordData } from "../metadata/record-data.js";
import type { RecordSource } from "../metadata/types.js";
import type { ScanOptions } from "../transfer/sources/types.js";
import type { TransferEvent, TransferOptions } from "../transfer/types.js";

/** One record to deposit: the keys of a record file, with its files and folders and an optional name. */
export type BatchInput = RecordData & { key?: string; paths?: string | string[] };

export interface BatchOptions extends Omit<DepositChoices, "new">, ScanOptions, Omit<TransferOptions, "onProgress"> {
  /** A CSV, TSV, XLSX, YAML or JSON file; or folders that each hold a record file. */
  table?: string | string[];
  /** The rows themselves, in place of a table. They get no results file. */
  rows?: BatchInput[];
  /** The sheet of a workbook, where several list records. */
  sheet?: string;
  /** The key that each of the table's own headings stands for. `#` leaves a column out. It is laid over `columns` in `meta`. */
  columns?: Record<string, string>;
  /** What all rows share. A row's own values are laid over it. */
  meta?: RecordSource | RecordSource[];
  /** Overrides such as `version=2.1`, applied last to every row. */
  set?: string[];
  /** For the curators, with `submit`. */
  message?: string;
  /** How many rows are worked on at a time. Default: 4. */
  rowsAtOnce?: number;
  /** Returns each row's plan and writes nothing, not even the results file. */
  dryRun?: boolean;
  /** Called once, when every row has passed its checks and before the first write. Throw to stop. */
  onPlan?(plan: BatchPlan): void | Promise<void>;
  onEvent?(event: BatchEvent): void;
}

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
