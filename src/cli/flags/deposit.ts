import type { Command } from "commander";
import type { DepositChoices } from "../../sdk/deposit/types.js";
import { type MetaFlags, metaFlags, OLDER_VERSION_HELP, THIS_VERSION_HELP } from "./meta.js";
import { type TransferFlags, transferFlags } from "./transfer.js";

export type DepositFlags = MetaFlags &
  TransferFlags &
  DepositChoices & { record?: string; message?: string; dryRun?: boolean; writeId?: boolean };

/** The flags that `deposit` and `release` share. */
export function depositFlags(command: Command): Command {
  metaFlags(command)
    .option("--record <record>", "continue this record, by id, DOI or URL; any version stands for all")
    .option("--write-id", "write the record's id into the record file, so that later runs are certain of it")
    .option("--publish", "publish it; this cannot be undone")
    .option("--submit", "submit it to the record file's community for review")
    .option("--message <text>", "a message to the curators, with --submit")
    .option("--reserve-doi", "reserve the DOI; with no path, to write it into the files first")
    .option("-n, --dry-run", "print the plan and write nothing")
    .option("--prune", "remove the files that only the server has")
    .option("--keep", "keep the files that only the server has")
    .option("--new", "start a new record, even if one matches")
    .option("--new-version", "make a new version where a correction would do")
    .option("--older-version", OLDER_VERSION_HELP)
    .option("--adopt", "continue a draft that holds other work, or that is in review")
    .option("--overwrite", "overwrite fields that were changed on the server")
    .option("--open-access", "allow opening what is restricted on a published record")
    .option("--this-version", THIS_VERSION_HELP);
  return transferFlags(command);
}
