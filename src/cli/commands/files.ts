import type { Command } from "commander";
import type { FileEntry } from "../../sdk/endpoints/file-entries.js";
import { InputError } from "../../sdk/errors.js";
import { count, formatSize, listSome } from "../../sdk/text.js";
import { totalSize } from "../../sdk/transfer/size.js";
import type { FileInput } from "../../sdk/transfer/sources/types.js";
import type { FileMetadataChanges } from "../../sdk/transfer/upload/file-metadata.js";
import type { Context } from "../context.js";
import { size as parseSizeArgument, type TransferFlags, transferFlags, transferOptions } from "../flags/transfer.js";
import { collect } from "../flags/values.js";
import { withProgress } from "../output/progress.js";
import { table } from "../output/table.js";
import { type Define, examples } from "../program.js";

const ANY_RECORD = "an id, a DOI, a URL or a secret link";
const DRAFT = "the draft's id or URL";

function briefly({ key, size, checksum }: FileEntry) {
  return { key, size: size ?? null, checksum: checksum ?? null };
}

function defineList(command: Command, context: Context): void {
  const { out, signal } = context;
  const ls = command
    .command("ls")
    .description("list the files of a draft or a record")
    .argument("<record>", ANY_RECORD)
    .action(async (record: string) => {
      const listed = await (await context.client(record)).files.list(record, { signal });
      const files = listed.map((file) => ({ ...briefly(file), status: file.unverified ? "unverified" : file.status }));
      const rows = files.map((file) => [file.status, formatSize(file.size ?? 0), file.checksum ?? "-", file.key]);
      out.result({ files }, table(rows));
      out.note(`${count(files.length, "file")}, ${formatSize(totalSize(files))}`);
    });
  examples(ls, "repo files ls abcde-12345");
}

/** What the arguments of `files add` name. `-` is stdin, and `key` renames the one thing that is given. */
function inputsOf({ io }: Context, paths: string[], key: string | undefined): FileInput[] {
  if (key === undefined) {
    if (!paths.includes("-")) return paths;
    throw new InputError("usage", "What comes from stdin needs a name.", { hint: "Add --key NAME." });
  }
  const [path = "", ...others] = paths;
  if (others.length > 0) {
    throw new InputError("usage", `--key names one file, and ${paths.length} were given.`, {
      hint: "Run the command once for each.",
    });
  }
  if (path !== "-") return [{ key, path }];
  if (io.stdin.isTTY) {
    throw new InputError("usage", "`-` reads the file's content from stdin, and nothing is piped in.", {
      hint: "Write it like `gzip -c readings.csv | repo files add RECORD - --key readings.csv.gz`.",
    });
  }
  return [{ key, data: io.stdin }];
}

function defineAdd(command: Command, context: Context): void {
  type Flags = TransferFlags & { replace?: boolean; key?: string };
  const add = command
    .command("add")
    .description("upload files to a draft and verify them; run it again to resume")
    .argument("<record>", DRAFT)
    .argument("<paths...>", "files, folders whose contents are wanted, https addresses, or - for stdin")
    .option("--key <name>", "the name that the one given file gets in the record")
    .option("--replace", "overwrite a file of the same name that differs");
  transferFlags(add).action(async (record: string, paths: string[], flags: Flags) => {
    const inputs = inputsOf(context, paths, flags.key);
    const repo = await context.client(record);
    const options = { ...transferOptions(flags), replace: flags.replace };
    const files = await withProgress(context, (shown) => repo.files.upload(record, inputs, { ...options, ...shown }));
    const uploaded = files.filter(({ action }) => action === "uploaded");
    const kept = files.length > uploaded.length ? `; ${files.length - uploaded.length} already there` : "";
    const summary = `${count(uploaded.length, "file")} uploaded (${formatSize(totalSize(uploaded))})${kept}.`;
    context.out.result({ files }, summary);
  });
  examples(
    add,
    "repo files add abcde-12345 ./data",
    "repo files add abcde-12345 ./data --replace --limit-rate 5MB",
    "repo files add abcde-12345 https://example.org/readings.csv",
    "repo files add abcde-12345 - --key readings.csv < export.csv",
  );
}

function defineRemove(command: Command, context: Context): void {
  const rm = command
    .command("rm")
    .description("remove files from a draft")
    .argument("<record>", DRAFT)
    .argument("<keys...>", "names as `repo files ls` shows them")
    .action(async (record: string, keys: string[]) => {
      const repo = await context.client(record);
      const confirm = (found: string[]) =>
        context.confirm(`Remove ${listSome(found)} from the draft?`, { needsYes: true });
      const removed = await repo.files.delete(record, keys, { signal: context.signal, confirm });
      const files = removed.map((file) => ({ ...briefly(file), action: "removed" }));
      context.out.result({ files }, `${count(files.length, "file")} removed.`);
    });
  examples(rm, "repo files rm abcde-12345 notes.txt --yes");
}

/** Reads `NAME=VALUE`. A value stays text, so that `1.10` keeps its zero, and `null` removes the name. */
function metadataChange(setting: string): [string, string | null] {
  const [, name, value] = /^([^=]+)=(.*)$/s.exec(setting) ?? [];
  if (name === undefined || value === undefined || name.trim() === "") {
    throw new InputError("usage", `--set takes NAME=VALUE, not "${setting}".`, {
      hint: 'Write it like --set description="Hourly readings".',
    });
  }
  return [name.trim(), value === "null" ? null : value];
}

function defineMetadata(command: Command, context: Context): void {
  const { out, signal } = context;
  const meta = command
    .command("meta")
    .description("show a file's own metadata, or change it in a draft")
    .argument("<record>", ANY_RECORD)
    .argument("<key>", "the file's name as `repo files ls` shows it")
    .option("--set <name=value>", "set one value; null removes it (repeatable)", collect)
    .action(async (record: string, key: string, flags: { set?: string[] }) => {
      const changes: FileMetadataChanges | undefined = flags.set && Object.fromEntries(flags.set.map(metadataChange));
      const { files } = await context.client(record);
      const file = await (changes
        ? files.updateMetadata(record, key, changes, { signal })
        : files.get(record, key, { signal }));
      const metadata = file.metadata ?? {};
      const shown = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value));
      const rows = Object.entries(metadata).map(([name, value]) => [name, shown(value)]);
      out.result({ ...briefly(file), metadata }, table(rows));
      if (rows.length === 0) out.note("This file has no metadata of its own.");
    });
  examples(
    meta,
    "repo files meta abcde-12345 readings.csv",
    'repo files meta abcde-12345 readings.csv --set description="Hourly readings" --set encoding=utf-8',
  );
}

function defineQuota(command: Command, context: Context): void {
  const quota = command
    .command("quota")
    .description("raise a draft's storage quota, where the server lets its owner do that (Zenodo does)")
    .argument("<record>", DRAFT)
    .argument("<size>", "the new total, such as 80GB; it is rounded up to whole gigabytes", parseSizeArgument)
    .option("--allow-lower", "set it even if the quota may be higher now")
    .action(async (record: string, bytes: number, { allowLower }: { allowLower?: boolean }) => {
      if (bytes < 1e9) {
        throw new InputError("bad_size", `A quota of ${formatSize(bytes)} is less than the least, 1 GB.`, {
          hint: "Give the new total with its unit, such as 80GB.",
        });
      }
      const repo = await context.client(record);
      const maxStorage = await repo.files.raiseQuota(record, bytes, { allowLower, signal: context.signal });
      context.out.result({ quota: maxStorage }, `The record can now hold ${formatSize(maxStorage)}.`);
    });
  examples(quota, "repo files quota 1234567 80GB --profile zenodo");
}

function defineUnlock(command: Command, context: Context): void {
  const unlock = command
    .command("unlock")
    .description("let a published record's files be changed under the same DOI (on Zenodo, for 30 days)")
    .argument("<record>", "the published record's id, DOI or URL")
    .option("--comment <text>", "why the files have to change, in 25 characters or more")
    .action(async (record: string, { comment }: { comment?: string }) => {
      const repo = await context.client(record);
      const { id } = await repo.files.unlock(record, { comment, signal: context.signal });
      context.out.result({ id, unlocked: true }, `The files of ${id} are unlocked, in a draft.`);
      context.out.note(`Change them with \`repo files add\` and \`repo files rm\`, then run \`repo publish ${id}\`.`);
    });
  examples(unlock, "repo files unlock 1234567 --profile zenodo");
}

export const define: Define = (command, context) => {
  examples(command, "repo files ls abcde-12345", "repo files add abcde-12345 ./data");
  for (const defineVerb of [defineList, defineAdd, defineRemove, defineMetadata, defineQuota, defineUnlock]) {
    defineVerb(command, context);
  }
};
