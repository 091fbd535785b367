import { existsSync } from "node:fs";
import { stat } from "node:fs/promises";
import { Option } from "commander";
import type { RepoClient } from "../../sdk/client.js";
import { type CheckResult, checkRecord } from "../../sdk/deposit/inspect/check-record.js";
import { hasErrors, InputError, NetworkError, type Problem } from "../../sdk/errors.js";
import { redact } from "../../sdk/http/address.js";
import { assignmentsOf } from "../../sdk/metadata/list-edits.js";
import { findRecordFiles, readRecord } from "../../sdk/metadata/read.js";
import { profileFor } from "../../sdk/profile.js";
import { count } from "../../sdk/text.js";
import type { Context } from "../context.js";
import { type MetaFlags, metaFlags, requiredMeta } from "../flags/meta.js";
import { problemJson } from "../output/problems.js";
import { type Define, examples } from "../program.js";

interface Flags extends MetaFlags {
  online?: boolean;
  offline?: boolean;
  strict?: boolean;
  each?: boolean;
  fix?: boolean;
}

/** One record to check. */
interface Target {
  /** The folder or the files that the user named. */
  path: string;
  /** The files that are layered to make the record. There are none where a folder has no record file. */
  files: string[];
  /** True if `path` names a record on the server. */
  isOnServer?: boolean;
}

type Checker = (files: string[]) => Promise<CheckResult>;

async function isFolder(path: string): Promise<boolean> {
  return Boolean((await stat(path).catch(() => undefined))?.isDirectory());
}

/** An id such as `abcde-12345` or `1234567`, a DOI or an address, unless there is a file of that name. */
function namesRecord(argument: string): boolean {
  return /^([a-z0-9]{5}-[a-z0-9]{5}$|\d+$|(doi:|10\.\d{4,}\/|https?:\/\/))/i.test(argument) && !existsSync(argument);
}

/** Each folder is a record. Files are layered into one more, or with `--each` are one each. */
async function targetsOf(context: Context, paths: string[], flags: Flags): Promise<Target[]> {
  const { meta = [], each } = flags;
  if (paths.some(namesRecord)) {
    if (
      paths.every(namesRecord) &&
      meta.length === 0 &&
      !flags.offline &&
      !flags.fix &&
      assignmentsOf(flags).length === 0
    ) {
      return paths.map((path) => ({ path, files: [], isOnServer: true }));
    }
    throw new InputError("usage", "A record on the server is checked as it is there, with no files or changes.", {
      hint: "Name only records, or only files and folders. `repo diff` compares the two.",
    });
  }
  if (each && paths.length === 0 && meta.length > 0) return meta.map((file) => ({ path: file, files: [file] }));
  const folders: string[] = [];
  const files: string[] = [];
  for (const path of paths) ((await isFolder(path)) ? folders : files).push(path);

  const isOneRecord = folders.length === 0 ? !each || files.length === 0 : paths.length === 1 && !each;
  if (isOneRecord) {
    const sources = await requiredMeta(context, { ...flags, meta: [...files, ...meta] }, folders);
    return [{ path: sources.meta.join(", "), files: sources.meta }];
  }
  const targets: Target[] = [];
  for (const folder of folders) targets.push({ path: folder, files: [...(await findRecordFiles([folder])), ...meta] });
  const groups = each ? files.map((file) => [file]) : [files].filter((group) => group.length > 0);
  return [...targets, ...groups.map((group) => ({ path: group.join(", "), files: [...group, ...meta] }))];
}

async function checkOnline(client: RepoClient, files: string[], { set, fix }: Flags, signal: AbortSignal) {
  const linked: Problem[] = [];
  for (const file of fix ? files : []) linked.push(...(await client.drafts.linkTerms(file, { signal })));
  const result = await client.drafts.checkRecord(files, { set, signal });
  return { ...result, problems: [...linked, ...result.problems] };
}

/** Checks on the server if the flags ask for that. A server that is only the default is not contacted. */
async function checkerFor(context: Context, flags: Flags): Promise<Checker> {
  const { signal, options } = context;
  const { set } = flags;
  const needsServer = flags.online || flags.fix;
  const isOnline = needsServer || (!flags.offline && Boolean(options.url || options.practice));
  let client = isOnline ? await context.client() : undefined;
  const server = await context.server();
  const profile = server && profileFor(server.url, server.profile);
  return async (files) => {
    try {
      if (client) return await checkOnline(client, files, flags, signal);
    } catch (error) {
      if (needsServer || !(error instanceof NetworkError)) throw error;
      context.out.warn(`${error.message} The ids are checked against a stock server's instead.`);
      client = undefined;
    }
    return checkRecord(files, { set, profile, signal });
  };
}

function failed(problems: Problem[]): CheckResult {
  return { valid: false, record: { metadata: {} }, problems };
}

/** Files that each describe a whole record were probably meant to be checked one by one. */
async function layeredRecordsProblems(files: string[], { asNote }: { asNote: boolean }): Promise<Problem[]> {
  if (files.length < 2) return [];
  const inputs = await Promise.all(files.map(async (file) => ({ file, input: await readAlone(file) })));
  const whole = inputs.filter(({ input }) => input?.title && input.creators).map(({ file }) => file);
  if (whole.length < 2) return [];
  const message = `${whole.join(", ")} each look like a whole record, but are laid over each other and checked as one. To check them one by one, add --each.`;
  return [{ field: "", message, severity: "warning", ...(asNote && { note: true }), file: whole.at(-1) }];
}

/** The metadata that a file gives by itself. A pipe cannot be read a second time, and gives none. */
async function readAlone(file: string) {
  const isFile = (await stat(file)).isFile();
  return isFile ? (await readRecord([file])).patch.metadata : undefined;
}

async function checkTarget(check: Checker, { path, files }: Target, flags: Flags, isOneOfSeveral: boolean) {
  if (files.length === 0 && isOneOfSeveral) {
    const message = "There is no record file in this folder. Write one with `repo init`.";
    return failed([{ field: "", message, severity: "error", file: path }]);
  }
  try {
    const result = await check(files);
    // `--meta` is there to layer files, so with it this is only a remark.
    const layered = flags.each ? [] : await layeredRecordsProblems(files, { asNote: Boolean(flags.meta) });
    return { ...result, problems: [...result.problems, ...layered] };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    // A file that cannot be parsed is a finding like any other. So is a missing one among several.
    if (error.problems) return failed(error.problems);
    if (!isOneOfSeveral || !/file/.test(error.code)) throw error;
    return failed([{ field: "", message: error.message, severity: "error", file: path }]);
  }
}

async function checkOnServer(context: Context, ref: string): Promise<CheckResult> {
  const { clientForReading } = await import("../reading.js");
  return (await clientForReading(context, ref)).drafts.checkStored(ref, { signal: context.signal });
}

/** Such as `valid: 1 warning and 2 notes`. */
function verdict(valid: boolean, problems: Problem[]): string {
  const kinds = problems.map(({ severity, note }) => (note ? "note" : severity));
  const counts = ["error", "warning", "note"]
    .filter((kind) => kinds.some((other) => other === kind))
    .map((kind) => count(kinds.filter((other) => other === kind).length, kind));
  const listed = counts.join(", ").replace(/, (?=[^,]*$)/, " and ");
  return `${valid ? "valid" : "not valid"}${listed && `: ${listed}`}`;
}

async function run(context: Context, paths: string[], flags: Flags): Promise<void> {
  const targets = await targetsOf(context, paths, flags);
  const check = targets.some(({ isOnServer }) => isOnServer) ? undefined : await checkerFor(context, flags);
  const isList = targets.length > 1 || Boolean(flags.each);
  const results = [];
  const lines = [];
  for (const target of targets) {
    const { record, problems } = await (check
      ? checkTarget(check, target, flags, isList)
      : checkOnServer(context, target.path));
    const valid = flags.strict ? problems.every(({ note }) => note) : !hasErrors(problems);
    // Annotations are wanted beside the JSON too.
    if (!context.options.json || context.io.env.GITHUB_ACTIONS === "true") context.out.problems(problems);
    const name = target.isOnServer ? redact(target.path) : target.path;
    results.push({ path: name, valid, record, problems: problems.map(problemJson) });
    lines.push(`${isList || target.isOnServer ? `${name} is` : "The metadata is"} ${verdict(valid, problems)}.`);
  }
  const valid = results.every((result) => result.valid);
  const problems = results.flatMap((result) => result.problems);
  context.out.result({ valid, record: results[0]?.record, problems, ...(isList && { results }) }, lines);
  if (!valid) context.exitCode = 2;
}

export const define: Define = (command, context) => {
  metaFlags(command)
    .argument(
      "[path...]",
      "folders, metadata files to lay over each other, or records on the server (default: this folder)",
    )
    .option("--each", "check each file as a record of its own")
    .option("--online", "also ask the server about every vocabulary id (default with --url and --practice)")
    .addOption(new Option("--offline", "make no request").conflicts(["online", "fix"]))
    .option("--fix", "write the server's ids for funders, awards, affiliations and subjects into the record file")
    .option("--strict", "fail on warnings too, but not on notes")
    .action((paths: string[], flags: Flags) => run(context, paths, flags));
  examples(
    command,
    "repo check",
    "repo check CITATION.cff --set version=2.1 --profile zenodo",
    "repo check --each records/*.yaml --strict",
    "repo check --meta record.yaml --practice",
    "repo check --fix",
    "repo check abcde-12345",
  );
};
