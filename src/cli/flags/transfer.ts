import { statSync } from "node:fs";
import { type Command, InvalidArgumentError, Option } from "commander";
import { parseSize } from "../../sdk/transfer/size.js";
import { isWebAddress } from "../../sdk/transfer/sources/inputs.js";
import type { ScanOptions } from "../../sdk/transfer/sources/types.js";
import type { TransferOptions } from "../../sdk/transfer/types.js";
import { TRANSFER_MODES } from "../../sdk/transfer/upload/upload.js";
import { collect, positiveInteger } from "./values.js";

export type TransferFlags = Omit<ScanOptions & TransferOptions, "signal" | "onProgress">;

export function size(value: string): number {
  try {
    return parseSize(value);
  } catch {
    throw new InvalidArgumentError("Give a size such as 500MB or 2GiB.");
  }
}

/** The flags that say which local files count. */
export function scanFlags(command: Command): Command {
  return command
    .option("--exclude <pattern>", "leave out what matches, as in .gitignore (repeatable)", collect)
    .option("--follow-links", "follow links that lead out of their folder")
    .addOption(
      new Option("--git-ignored <choice>", "what to do with the files that git ignores").choices([
        "include",
        "exclude",
      ]),
    )
    .option("--skip-empty", "leave out empty files")
    .option("--zip", "pack each folder into one reproducible archive")
    .option("--split <size>", "store files above this size as numbered pieces", size);
}

/** The flags that uploads and downloads share. */
export function paceFlags(command: Command): Command {
  return command
    .option("--concurrency <n>", "files at a time (default: as many as there are connections)", positiveInteger)
    .option("--connections <n>", "connections at a time (default: up to 12, or 16 to S3)", positiveInteger)
    .option("--limit-rate <size>", "the most to move in a second, such as 5MB", (v) => size(v.replace(/\/s$/, "")));
}

/** Every flag of an upload. */
export function transferFlags(command: Command): Command {
  return paceFlags(scanFlags(command)).addOption(
    new Option("--transfer <mode>", "one stream or parts (default: by size)").choices(TRANSFER_MODES),
  );
}

/** The SDK's options among a command's flags. */
export function transferOptions(flags: TransferFlags): ScanOptions & TransferOptions {
  const { exclude, followLinks, gitIgnored, skipEmpty, zip, split, concurrency, connections, transfer, limitRate } =
    flags;
  return { exclude, followLinks, gitIgnored, skipEmpty, zip, split, concurrency, connections, transfer, limitRate };
}

export function foldersAmong(paths: readonly string[]): string[] {
  const isFolder = (path: string) => !isWebAddress(path) && statSync(path, { throwIfNoEntry: false })?.isDirectory();
  return paths.filter(isFolder);
}
