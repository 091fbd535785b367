import path from "node:path";
import { Option } from "commander";
import { InputError } from "../../sdk/errors.js";
import { count, formatSize, listSome } from "../../sdk/text.js";
import type { FileAddress } from "../../sdk/transfer/download/addresses.js";
import type { DownloadedFile, DownloadOptions } from "../../sdk/transfer/download/download.js";
import { pathFault } from "../../sdk/transfer/download/paths.js";
import { totalSize } from "../../sdk/transfer/size.js";
import type { TakenVersion, TransferEvent } from "../../sdk/transfer/types.js";
import type { Context } from "../context.js";
import { paceFlags } from "../flags/transfer.js";
import { collect } from "../flags/values.js";
import { printContent, refuseJson } from "../output/content.js";
import { withProgress } from "../output/progress.js";
import { table } from "../output/table.js";
import { type Define, examples } from "../program.js";
import { clientForReading, versionNote } from "../reading.js";
import { forEachRecord, RECORD_LIST_ARGUMENT, type RecordTask, type Result, shownName } from "../several.js";

interface Flags extends DownloadOptions {
  recordVersion?: string;
  urls?: boolean;
  checksums?: boolean;
}

function summaryOf(files: DownloadedFile[], dryRun: boolean | undefined): string {
  if (files.length === 0) return "There are no files to download.";
  const fetched = files.filter(({ action }) => action === "downloaded");
  const kept = files.length > fetched.length ? `; ${files.length - fetched.length} already there` : "";
  const verb = dryRun ? "would be downloaded" : "downloaded";
  return `${count(fetched.length, "file")} ${verb} (${formatSize(totalSize(fetched))})${kept}.`;
}

/** The records are downloaded side by side, and share one display of progress. */
function downloadAll(context: Context, refs: string, dir: string, options: DownloadOptions): Promise<void> {
  return withProgress(context, ({ onProgress }) =>
    forEachRecord(
      context,
      refs,
      (task) => {
        const prefix = task.several ? `${shownName(task.ref)}/` : "";
        const show = (event: TransferEvent) =>
          onProgress("key" in event ? { ...event, key: prefix + event.key } : event);
        return download(context, task, dir, { ...options, onProgress: show });
      },
      { onlyReads: true },
    ),
  );
}

async function download(context: Context, task: RecordTask, dir: string, options: DownloadOptions): Promise<Result> {
  const { files: fileMethods } = await clientForReading(context, task.ref);
  let version: TakenVersion | undefined;
  const onVersion = (taken: TakenVersion) => {
    version = taken;
    task.note(versionNote(taken));
  };
  const files = await fileMethods.download(task.ref, dir, { ...options, onVersion, folderPerRecord: task.several });
  const summary = summaryOf(files, options.dryRun);
  if (!options.dryRun) return { data: { version, files }, lines: summary };
  const rows = files.map(({ action, size, key }) => [action === "kept" ? "keep" : "download", formatSize(size), key]);
  return { data: { version, files, dry_run: true }, lines: [...table(rows), summary], summary };
}

/** The line that `md5sum --check` reads. It marks a name with a backslash in it by one more at the start. */
function md5sumLine({ key, checksum }: FileAddress, folder: string): string {
  const name = path.posix.join(folder, key);
  return `${name.includes("\\") ? "\\" : ""}${checksum?.slice("md5:".length)}  ${name.replaceAll("\\", "\\\\")}`;
}

function checksumLines(task: RecordTask, files: FileAddress[]): string[] {
  const canBeListed = ({ key, checksum }: FileAddress) => checksum?.startsWith("md5:") && !pathFault(key);
  const leftOut = files.filter((file) => !canBeListed(file)).map(({ key }) => key);
  if (leftOut.length > 0) task.warn(`Left out, for want of an MD5 or a safe name: ${listSome(leftOut)}.`);
  return files.filter(canBeListed).map((file) => md5sumLine(file, task.several ? file.record : ""));
}

async function list(context: Context, task: RecordTask, options: Flags): Promise<Result> {
  const files = await (await clientForReading(context, task.ref)).files.addresses(task.ref, options);
  if (options.urls && files.some(({ restricted }) => restricted)) {
    task.note("These files are not public, so the other tool needs a token or a secret link of its own.");
  }
  const lines = options.urls ? files.map(({ url }) => url) : checksumLines(task, files);
  return { data: { files }, lines, bare: true };
}

async function print(context: Context, ref: string, options: Flags): Promise<void> {
  refuseJson(context);
  if (ref === "-") throw new InputError("usage", "Only one record's file can go to stdout.");
  const { files } = await clientForReading(context, ref);
  const onVersion = (version: TakenVersion) => context.out.note(versionNote(version));
  await printContent(context, await files.read(ref, undefined, { ...options, onVersion }));
}

export const define: Define = (command, context) => {
  command
    .argument("<record>", `${RECORD_LIST_ARGUMENT}; or a secret link, or the address of one file`)
    .argument("[dir]", "where the files go, in a folder for each record if there are several; - prints one file", ".")
    .option("--record-version <name>", "take this version, such as 1.2 or latest")
    .option("--include <glob>", "take only the files that match (repeatable)", collect)
    .option("--exclude <glob>", "leave out the files that match (repeatable)", collect)
    .option("--overwrite", "replace a local file that differs")
    .option("--no-join", "keep a split file as its pieces")
    .option("-n, --dry-run", "show what would be downloaded, and write nothing")
    .addOption(new Option("--urls", "print the files' addresses for another tool").conflicts("checksums"))
    .option("--checksums", "print the files' checksums for `md5sum --check`");
  paceFlags(command).action(async (ref: string, dir: string, { recordVersion, ...flags }: Flags) => {
    const options = { ...flags, version: recordVersion, signal: context.signal };
    if (flags.urls || flags.checksums)
      return forEachRecord(context, ref, (task) => list(context, task, options), { onlyReads: true });
    if (dir !== "-") return downloadAll(context, ref, dir, options);
    if (flags.dryRun) throw new InputError("usage", "--dry-run needs a folder to compare with, and - is stdout.");
    return print(context, ref, options);
  });
  examples(
    command,
    "repo download abcde-12345 ./copy",
    "repo download abcde-12345 ./copy --include '*.csv'",
    "repo download abcde-12345 --urls",
  );
};
