import path from "node:path";
import { Option } from "commander";
import { InputError } from "../../sdk/errors.js";
import { userCacheFolder } from "../../sdk/folders.js";
import { addPin, fetchAll, fetchOne } from "../../sdk/pins/fetch.js";
import type { FetchResult, PinChange, PinOptions } from "../../sdk/pins/types.js";
import { count, listSome } from "../../sdk/text.js";
import type { Context } from "../context.js";
import { paceFlags, size } from "../flags/transfer.js";
import { collect } from "../flags/values.js";
import { withProgress } from "../output/progress.js";
import { type Define, examples } from "../program.js";

interface Flags extends PinOptions {
  recordVersion?: string;
  path?: string;
}

const versionOf = ({ version, doi, id }: PinChange["to"]) => `${version} (${doi ?? id})`;

function changeLines({ from, to, added, changed, removed }: PinChange): string[] {
  if (!from) return [`Pinned "${to.title}" ${versionOf(to)} in ${to.folder}.`];
  const move = from.id === to.id ? `other files in ${versionOf(to)}` : `${versionOf(from)} → ${versionOf(to)}`;
  const lists = Object.entries({ added, changed, removed }).filter(([, names]) => names.length > 0);
  return [`${to.folder}: ${move}`, ...lists.map(([verb, names]) => `  ${verb}: ${listSome(names, 20)}`)];
}

const OUTCOMES = {
  downloaded: "downloaded",
  copied: "copied from the cache",
  extracted: "unpacked",
  kept: "already in place",
  removed: "removed",
};

function report({ out }: Context, result: FetchResult, { update }: Flags): void {
  const counts = Object.entries(OUTCOMES).flatMap(([action, words]) => {
    const files = result.files.filter((file) => file.action === action);
    return files.length > 0 ? `${count(files.length, "file")} ${words}` : [];
  });
  const noNews = update && result.changes.length === 0 ? ["There is no newer version."] : [];
  out.result(result, [
    ...result.changes.flatMap(changeLines),
    ...noNews,
    `${counts.join(", ") || "No files are pinned"}.`,
  ]);
}

/** The code that talks to servers is loaded only if a file is missing. */
async function run(context: Context, ref: string | undefined, folder: string | undefined, flags: Flags): Promise<void> {
  const { include, exclude, extract, join, recordVersion } = flags;
  const describesRecord = include || exclude || extract !== undefined || join === false || recordVersion;
  if (ref === undefined && describesRecord)
    throw new InputError("usage", "Name the record that these options are for.");
  if (ref !== undefined && flags.path !== undefined)
    throw new InputError("usage", "--path takes no record. Pin that first.");
  const reading = () => import("../reading.js");
  await withProgress(context, async (progress) => {
    const options: PinOptions = {
      ...flags,
      ...progress,
      version: recordVersion,
      cacheDir: userCacheFolder(context.io.env),
      connect: async (server) => (await reading()).clientOfServer(context, server),
    };
    if (flags.path !== undefined) {
      const found = await fetchOne(flags.path, options);
      return context.out.result({ path: found }, found);
    }
    if (ref === undefined) return report(context, await fetchAll(options), flags);
    const origin = {
      server: (await context.server(ref))?.url,
      session: async () => (await (await reading()).clientForReading(context, ref)).session,
    };
    report(context, await addPin(origin, ref, folder === undefined ? "data" : path.resolve(folder), options), flags);
  });
}

export const define: Define = (command, context) => {
  command
    .argument("[record]", "a record to pin: an id, a DOI, a secret link, or the address of the record or of one file")
    .argument("[folder]", "where its files go, inside the project (default: data)")
    .option("--update", "move to the newest versions, and say what changed")
    .addOption(new Option("--offline", "send no request").conflicts("update"))
    .addOption(new Option("--path <file>", "fetch only this pinned file, and print its path").conflicts("update"))
    .option("--extract", "also unpack each zip into a folder of its name")
    .option("--record-version <name>", "pin this version, such as 1.2")
    .option("--include <glob>", "pin only the files that match (repeatable)", collect)
    .option("--exclude <glob>", "leave out the files that match (repeatable)", collect)
    .option("--no-join", "keep a split file as its pieces")
    .option("--overwrite", "replace a file that was changed here")
    .option("--max-size <size>", "the most that one run may write (default: 50GB)", size)
    .option("--lock <file>", "the lock file, whose folder is the project (default: repo.lock)");
  paceFlags(command).action((ref: string | undefined, folder: string | undefined, flags: Flags) =>
    run(context, ref, folder, flags),
  );
  examples(command, "repo fetch 10.5281/zenodo.1234567 data --include '*.csv'", "repo fetch", "repo fetch --update");
};
