import { statSync } from "node:fs";
import type { CopyManyOptions, CopyOptions, CopyRow } from "../../sdk/copy/types.js";
import { InputError } from "../../sdk/errors.js";
import { count, plainLine } from "../../sdk/text.js";
import { forCommandLine } from "../advice.js";
import { connect } from "../connect.js";
import type { Context } from "../context.js";
import { paceFlags } from "../flags/transfer.js";
import { collect } from "../flags/values.js";
import { DepositDialog } from "../interactive/deposit-dialog.js";
import { IdTable } from "../output/id-table.js";
import { planDetails, stepText } from "../output/plan-text.js";
import { withProgress } from "../output/progress.js";
import { describeFailure } from "../output/report.js";
import { table } from "../output/table.js";
import { type Define, examples } from "../program.js";
import { clientForReading } from "../reading.js";
import { destinationServer } from "../settings/server.js";
import { readRecordList } from "../several.js";

interface Flags extends Omit<CopyOptions, "onPlan"> {
  to: string;
  recordVersion?: string;
  allVersions?: boolean;
  table?: string;
}

const USUAL_TABLE = "copies.csv";

/** Text that starts with `/`, `./` or `../` counts as a folder even if it is missing, so that the error says so. */
const isFolder = (given: string) =>
  /^\.{0,2}[\\/]/.test(given) || (!given.includes("://") && statSync(given, { throwIfNoEntry: false })?.isDirectory());

function printNotCarried({ out }: Context, rows: readonly CopyRow[]): void {
  const lines = rows.flatMap((row) =>
    "error" in row ? [] : row.not_carried.map((text) => plainLine(`${row.source.id}: ${forCommandLine(text)}`)),
  );
  if (lines.length > 0) out.note(["Not carried:", ...lines].join("\n  "));
}

async function copyOne(
  context: Context,
  ref: string,
  { to, recordVersion, table: file, ...flags }: Flags,
): Promise<void> {
  const target = connect(context, await destinationServer(to, context.io.env));
  const source = await clientForReading(context, ref);
  const ids = file === undefined || flags.dryRun ? undefined : await IdTable.open(file, target.url);
  const dialog = new DepositDialog(context, flags.dryRun);
  const result = await withProgress(context, (shown) =>
    source.copy(ref, target, { ...flags, ...shown, ...dialog.hooks, version: recordVersion }),
  );
  await ids?.add(result);
  printNotCarried(context, [result]);
  const isDraft = result.status !== "published";
  const ending = isDraft
    ? `Copied to a draft on ${target.url}. Look it over there, then publish it.`
    : `Published on ${target.url}.`;
  await dialog.conclude(result, result.outcome === "unchanged" ? `The copy on ${target.url} is up to date.` : ending);
}

async function copyMany(context: Context, given: string[], flags: Flags): Promise<void> {
  const { out, options } = context;
  const { to, recordVersion, table: file = USUAL_TABLE, record, ...choices } = flags;
  const folders = given.filter(isFolder);
  if (record !== undefined)
    throw new InputError("usage", "--record names the copy of one record, so it takes no list.");
  if (folders.length > 0 && folders.length < given.length)
    throw new InputError("usage", "Name either records or a mirror's folders, and not both.");
  const target = connect(context, await destinationServer(to, context.io.env));
  const ids = flags.dryRun ? undefined : await IdTable.open(file, target.url);
  const planLines: string[] = [];
  const onPlan: CopyManyOptions["onPlan"] = async (plans) => {
    const publishing = plans.filter(({ steps }) =>
      steps.some(({ type }) => type === "publish" || type === "add-to-community"),
    );
    const asks = !flags.dryRun && publishing.length > 0 && out.interactive && !options.yes;
    for (const plan of asks || (flags.dryRun && !options.json) ? plans : []) {
      const { source, steps } = plan;
      const details = steps.length > 0 ? await planDetails(plan, options.verbose) : [];
      planLines.push(
        steps.length > 0 ? `Plan for ${source.id}:` : `The copy of ${source.id} is up to date.`,
        ...steps.map((step) => `- ${stepText(step)}`),
        ...details,
        "",
      );
    }
    if (!asks) return;
    out.note(planLines.join("\n"));
    await context.confirm(`Publish ${count(publishing.length, "version")} on ${target.url}? This cannot be undone.`);
  };
  const onCopied = async (row: CopyRow) => {
    await ids?.add(row);
    if (!("error" in row)) return;
    const { error, problems, exitCode } = describeFailure(row.error, context);
    out.problems(problems);
    out.error(`${row.source.id}: ${error.message}`);
    if (error.hint) out.note(error.hint);
    context.exitCode = Math.max(context.exitCode, exitCode);
  };
  const { rows, failed } = await withProgress(context, async (shown) => {
    const shared = { ...choices, ...shown, onPlan, onCopied };
    if (folders.length > 0) return target.restore(folders, shared);
    const refs = await readRecordList(context, given);
    const source = await (refs[0] === undefined ? context.client() : clientForReading(context, refs[0]));
    return source.copyMany(refs, target, { ...shared, version: recordVersion });
  });
  const data = {
    rows: rows.map((row) => ("error" in row ? { ...row, error: describeFailure(row.error, context).error } : row)),
    failed,
  };
  const lines = table(
    rows.flatMap((row) => ("error" in row ? [] : [[row.id, row.source.id, row.outcome, row.status, row.doi]])),
  );
  out.result(data, flags.dryRun ? planLines : lines);
  printNotCarried(context, rows);
  const totals = `${count(rows.length, "version")}, of which ${failed} failed.`;
  out.note(
    flags.dryRun
      ? `${totals} This was a dry run: nothing was written.`
      : `${totals} The old and new ids are in ${file}.`,
  );
}

export const define: Define = (command, context) => {
  command
    .argument("<sources...>", "ids, DOIs, URLs or secret links; - to read them from stdin; or the folder of a mirror")
    .requiredOption("--to <profile>", "the server that gets the copies: a profile, an address, or practice")
    .option("--all-versions", "copy every version, in order, as one record; a mirror gives all that it holds")
    .option("--record-version <name>", "copy this version, such as 1.2 or latest")
    .option("--publish", "publish the copies of what is published; this cannot be undone")
    .option("--communities", "ask the target's communities of the same names to take the copies")
    .option("--shares", "share the copies with the target's people and groups of the same names")
    .option("--set <key=value>", "change a field in the copies, such as publisher=Zenodo (repeatable)", collect)
    .option("--exclude <pattern>", "leave out the files that match, as in .gitignore (repeatable)", collect)
    .option("--skip-empty", "leave out empty files")
    .option("--table <file>", `where to list the old and new ids (default, for several: ${USUAL_TABLE})`)
    .option("--record <record>", "copy into this draft of the target, or make it the next version of this record")
    .option("--new", "make another record, even if a copy is there")
    .option("--overwrite", "overwrite fields that were changed in the copy")
    .option("--adopt", "continue a draft there that holds other work, or that is in review")
    .option("--open-access", "allow opening what is restricted on a published copy")
    .option("-n, --dry-run", "print the plan and write nothing");
  paceFlags(command).action((given: string[], flags: Flags) => {
    const [only = "-", another] = given;
    const isOneVersion =
      another === undefined && !flags.allVersions && !/^(-|[\w-]+,.*)$/.test(only) && !isFolder(only);
    return isOneVersion ? copyOne(context, only, flags) : copyMany(context, given, flags);
  });
  examples(command, "repo copy abcde-12345 --to practice", "repo copy ./backup --to practice --publish --dry-run");
};
