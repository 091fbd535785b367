import { existsSync } from "node:fs";
import type { RecordDiff } from "../../sdk/deposit/diff.js";
import { readRecord } from "../../sdk/metadata/read.js";
import { count, listSome, plainLine } from "../../sdk/text.js";
import type { VerifiedFile } from "../../sdk/transfer/verify/verify.js";
import type { Context } from "../context.js";
import { type MetaFlags, metaFlags, metaSources, requiredMeta } from "../flags/meta.js";
import { foldersAmong, scanFlags, type TransferFlags, transferOptions } from "../flags/transfer.js";
import { type Define, examples } from "../program.js";
import { clientForReading } from "../reading.js";

type Flags = MetaFlags & TransferFlags & { published?: boolean; exitCode?: boolean };

const FILE_STATES: Record<VerifiedFile["state"], string> = {
  same: "  %s",
  differs: "! %s has other content",
  unfinished: "! %s is not fully uploaded",
  "only-local": "+ %s is only here",
  "only-remote": "- %s is only on the server",
};

export const define: Define = (command, context) => {
  metaFlags(command)
    .argument("[record]", "its id, DOI or URL (default: the file's `record:`, or yours with its title and creators)")
    .argument("[paths...]", "files and folders to compare with the record's files")
    .option("--published", "compare with the published record even where it has a draft")
    .option("--exit-code", "exit with 5 if anything differs");
  scanFlags(command).action((first: string | undefined, rest: string[], flags: Flags) => {
    const startsWithPath = first !== undefined && existsSync(first);
    return startsWithPath ? run(context, undefined, [first, ...rest], flags) : run(context, first, rest, flags);
  });
  examples(command, "repo diff", "repo diff abcde-12345 --meta CITATION.cff", "repo diff abcde-12345 ./data");
};

async function run(context: Context, ref: string | undefined, paths: string[], flags: Flags): Promise<void> {
  const findMeta = ref !== undefined && paths.length > 0 ? metaSources : requiredMeta;
  const { meta, set } = await findMeta(context, flags, foldersAmong(paths));
  const named = ref ?? (await readRecord(meta, { set })).record;
  const repo = await (named === undefined ? context.client() : clientForReading(context, named));
  const options = { record: ref, paths, set, published: flags.published, signal: context.signal };
  const diff = await repo.drafts.diff(meta, { ...transferOptions(flags), ...options });
  const { record, changes, files, warnings } = diff;
  const hasMeta = meta.length + set.length > 0;
  const kept = hasMeta ? diff.kept : [];
  context.out.problems(warnings);

  const same = changes.length === 0 && files.every(({ state }) => state === "same");
  const data = { id: record.id, same, changes: changes.map(({ lines: _, ...change }) => change), kept };
  context.out.result({ ...data, ...(paths.length > 0 && { files }) }, [
    ...(hasMeta ? fieldLines(diff, meta.join(", ") || "--set") : []),
    ...(paths.length > 0 ? fileLines(files) : []),
  ]);
  if (flags.exitCode && !same) context.exitCode = 5;
}

function fieldLines({ record, changes, kept }: RecordDiff, sourceName: string): string[] {
  const side = `${record.is_draft ? "draft" : "record"} ${record.id}`;
  const keptLines = kept.length > 0 ? [`Only on the server, and kept: ${listSome(kept, 10)}.`] : [];
  if (changes.length === 0) return [`A deposit would change no field of ${side}.`, ...keptLines];
  const total = `${count(changes.length, "field differs", "fields differ")}.`;
  return [`--- ${side}`, `+++ ${sourceName}`, ...changes.flatMap(({ lines }) => lines), "", total, ...keptLines];
}

function fileLines(files: VerifiedFile[]): string[] {
  const unequal = files.filter(({ state }) => state !== "same");
  if (unequal.length === 0) return ["The files are the same."];
  const lines = unequal.map(({ state, key }) => FILE_STATES[state].replace("%s", () => plainLine(key)));
  return [...lines, `${count(unequal.length, "file differs", "files differ")}.`];
}
