import type { Context } from "../context.js";
import { type DepositFlags, depositFlags } from "../flags/deposit.js";
import { metaSources } from "../flags/meta.js";
import { foldersAmong, transferOptions } from "../flags/transfer.js";
import { DepositDialog } from "../interactive/deposit-dialog.js";
import { withProgress } from "../output/progress.js";
import { type Define, examples } from "../program.js";

export const define: Define = (command, context) => {
  command.argument("[paths...]", "files, folders and https addresses; a folder's contents keep their relative paths");
  depositFlags(command).action((paths: string[], flags: DepositFlags) => run(context, paths, flags));
  examples(
    command,
    "repo deposit ./data --meta record.yaml",
    "repo deposit ./data --meta record.yaml --publish",
    "repo deposit --meta record.yaml --reserve-doi",
    "repo deposit ./data --meta record.yaml --record abcde-12345 --set version=2.0 --prune --dry-run",
  );
};

async function run(context: Context, paths: string[], flags: DepositFlags): Promise<void> {
  const repo = await context.client(flags.record);
  const sources = await metaSources(context, flags, foldersAmong(paths));
  // `sources.set` holds these two as well.
  const { add: _add, remove: _remove, ...choices } = flags;
  const dialog = new DepositDialog(context, flags.dryRun);
  const result = await withProgress(context, (progress) =>
    repo.deposit({ ...choices, ...sources, ...transferOptions(flags), ...progress, ...dialog.hooks, paths }),
  );
  await dialog.conclude(result);
}
