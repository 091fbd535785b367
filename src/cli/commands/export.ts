import { Option } from "commander";
import { joinCsv } from "../../sdk/batch/csv.js";
import { EXPORT_FORMAT_NAMES, EXPORT_FORMATS, type ExportFormat } from "../../sdk/endpoints/exports.js";
import { InputError } from "../../sdk/errors.js";
import { inParallel } from "../../sdk/in-parallel.js";
import type { Context } from "../context.js";
import { type Define, examples } from "../program.js";
import { clientForReading, clientOfServer } from "../reading.js";
import { RECORDS_ARGUMENT, readRecordList } from "../several.js";

function isJsonFormat(format: ExportFormat): boolean {
  return Object.entries(EXPORT_FORMATS).some(([name, mediaType]) => name === format && mediaType.endsWith("json"));
}

type Flags = { format: ExportFormat; style?: string };

/** The texts of several records as one document of that format. */
async function joined(format: ExportFormat, texts: string[]): Promise<string> {
  if (format.startsWith("csv")) return joinCsv(texts);
  return texts.map((text) => text.trim()).join(format === "bibtex" ? "\n\n" : "\n");
}

/** A record to export. One from a lock file names its own server. */
interface Source {
  ref: string;
  server?: string;
}

const isLockFile = (argument: string) => argument.endsWith(".lock") && !argument.includes("://");

async function pinnedRecords(lockFile: string): Promise<Source[]> {
  const { readLock } = await import("../../sdk/pins/lock-file.js");
  const pins = await readLock(lockFile);
  return [...new Map(pins.map(({ server, id }) => [`${server} ${id}`, { server, ref: id }])).values()];
}

async function run(context: Context, given: string[], { format, style }: Flags): Promise<void> {
  const [lockFiles, named] = [given.filter(isLockFile), given.filter((argument) => !isLockFile(argument))];
  const refs = named.length > 0 ? await readRecordList(context, named) : [];
  const pinned = await Promise.all(lockFiles.map(pinnedRecords));
  const sources: Source[] = [...refs.map((ref) => ({ ref })), ...pinned.flat()];
  const isList = refs.length !== 1 || given.includes("-") || lockFiles.length > 0;
  if (isList && /xml|dublin-core|dcat/.test(format)) {
    throw new InputError("usage", `An XML document holds one record, so ${format} takes no list.`);
  }
  const texts = new Map<Source, string>();
  await inParallel(sources, context, async (source) => {
    const { ref, server } = source;
    const repo = await (server ? clientOfServer(context, server) : clientForReading(context, ref));
    texts.set(source, await repo.records.export(ref, format, { style, signal: context.signal }));
  });
  const inOrder = sources.flatMap((source) => texts.get(source) ?? []);
  if (isJsonFormat(format)) {
    const documents = inOrder.map((text): unknown => JSON.parse(text));
    const data = isList ? documents : documents[0];
    return context.out.result(data, JSON.stringify(data, null, 2));
  }
  const text = isList ? await joined(format, inOrder) : (inOrder[0] ?? "");
  context.out.result({ format, text }, text);
}

export const define: Define = (command, context) => {
  command
    .argument("<records...>", `${RECORDS_ARGUMENT}; or a lock file, for all that it pins`)
    .addOption(new Option("-f, --format <format>", "what to print").choices(EXPORT_FORMAT_NAMES).default("citation"))
    .option("--style <style>", "a citation's CSL style, such as ieee (default: apa)")
    .action((refs: string[], flags: Flags) => run(context, refs, flags));
  examples(
    command,
    "repo export abcde-12345",
    "repo ls --status published --ids | repo export - --format bibtex",
    "repo export abcde-12345 --format datacite-json",
    "repo export repo.lock --format bibtex",
    "repo export abcde-12345 --format badge",
  );
};
