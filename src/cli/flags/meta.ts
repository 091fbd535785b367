import type { Command } from "commander";
import { InputError } from "../../sdk/errors.js";
import { assignmentsOf } from "../../sdk/metadata/list-edits.js";
import { findRecordFiles } from "../../sdk/metadata/read.js";
import type { Context } from "../context.js";
import { collect } from "./values.js";

export interface MetaFlags {
  meta?: string[];
  set?: string[];
  add?: string[];
  remove?: string[];
}

export const THIS_VERSION_HELP = "restrict this version's files although other versions go on serving the same";

export const OLDER_VERSION_HELP = "publish a version that is older than the newest; it then counts as the newest";

export function metaFlags(command: Command): Command {
  return command
    .option(
      "-m, --meta <file>",
      "a record file, CITATION.cff, .zenodo.json, CodeMeta, DataCite, RO-Crate or Data Package file; several layer in order",
      collect,
    )
    .option("--set <key=value>", "override a field, such as version=2.1; can be repeated", collect)
    .option("--add <key=value>", "add one entry to a list unless it is there, such as keywords=tides", collect)
    .option("--remove <key=value>", "remove the entries of a list that match, such as funding.award=101", collect);
}

/**
 * The files that were named, or else the usual one in `dirs` or the current folder. There may be none.
 * `set` holds the assignments of `--set`, `--add` and `--remove` alike.
 */
export async function metaSources(
  context: Context,
  flags: MetaFlags,
  dirs: string[],
): Promise<{ meta: string[]; set: string[] }> {
  const set = assignmentsOf(flags);
  if (flags.meta?.length) return { meta: flags.meta, set };
  const meta = await findRecordFiles([...dirs, "."]);
  if (meta.length > 0) context.out.note(`Taking the metadata from ${meta.join(", ")}.`);
  return { meta, set };
}

/** `metaSources`, for a command that has nothing to do without metadata. */
export async function requiredMeta(context: Context, flags: MetaFlags, dirs: string[]): ReturnType<typeof metaSources> {
  const sources = await metaSources(context, flags, dirs);
  if (sources.meta.length > 0 || sources.set.length > 0) return sources;
  throw new InputError("no_metadata", `There is no record file in ${dirs[0] ?? "this folder"}.`, {
    hint: "Name one with --meta, or write one with `repo init`.",
  });
}
