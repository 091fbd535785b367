import { writeFile } from "node:fs/promises";
import { InvalidArgumentError } from "commander";
import { batchTemplate } from "../../sdk/batch/template.js";
import type { BatchFailure, BatchOptions, BatchPlan, BatchResult, BatchRow } from "../../sdk/batch/types.js";
import { InputError, systemCode } from "../../sdk/errors.js";
import { assignmentsOf } from "../../sdk/metadata/list-edits.js";
import { count, plainLine } from "../../sdk/text.js";
import { forCommandLine } from "../advice.js";
import { writeJobSummary } from "../ci.js";
import type { Context } from "../context.js";
import { type MetaFlags, metaFlags, OLDER_VERSION_HELP, THIS_VERSION_HELP } from "../flags/meta.js";
import { type TransferFlags, transferFlags } from "../flags/transfer.js";
import { positiveInteger } from "../flags/values.js";
import { BatchProgress } from "../output/batch-progress.js";
import {
  goesOut,
  planCells,
  planNotes,
  planTotals,
  publishesAny,
  resultCells,
  resultTotals,
  rowDetails,
} from "../output/batch-text.js";
import { headedTable } from "../output/columns.js";
import { problemJson, problemLine } from "../output/problems.js";
import { describeFailure } from "../output/report.js";
import { table } from "../output/table.js";
import { type Define, examples } from "../program.js";

type Flags = MetaFlags &
  TransferFlags &
  Omit<BatchOptions, "meta"> & { template?: boolean; column?: Record<string, string> };

/** Before its question, a terminal is shown this many rows. `--dry-run` shows them all. */
const ROWS_SHOWN = 15;

function addColumn(typed: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, heading, key] = /^(.+)=([^=]*)$/s.exec(typed) ?? [];
  if (heading === undefined) throw new InvalidArgumentError("Write it as HEADING=KEY, such as pdf=paths.");
  return { ...earlier, [heading]: key || "#" };
}

export const define: Define = (command, context) => {
  metaFlags(
    command.argument("[table...]", "a CSV, TSV, XLSX, YAML or JSON file; or folders that each hold a record file"),
  )
    .option("--template", "write a table to start from: to the file that is named, or to stdout")
    .option("--sheet <name>", "the sheet of a workbook, where several list records")
    .option(
      "--column <heading=key>",
      "say what one of the table's own headings stands for; # leaves it out (repeatable)",
      addColumn,
    )
    .option("--publish", "publish every row, once all drafts are complete; this cannot be undone")
    .option("--submit", "submit every row to its community, once all drafts are complete")
    .option("--message <text>", "a message to the curators, with --submit")
    .option("--reserve-doi", "reserve a DOI for each row")
    .option("-n, --dry-run", "check every row, print its plan and write nothing")
    .option("--prune", "remove the files that only the server has")
    .option("--keep", "keep the files that only the server has")
    .option("--new-version", "make a new version where a correction would do")
    .option("--older-version", OLDER_VERSION_HELP)
    .option("--adopt", "continue drafts that hold other work, or that are in review")
    .option("--overwrite", "overwrite fields that were changed on the server")
    .option("--open-access", "allow opening what is restricted on a published record")
    .option("--this-version", THIS_VERSION_HELP)
    .option("--rows-at-once <n>", "rows at a time (default: 4)", positiveInteger);
  transferFlags(command).action(async (paths: string[], flags: Flags) => {
    if (flags.template) return writeTemplate(context, paths);
    if (paths.length > 0) return run(context, paths, flags);
    throw new InputError("usage", "Name a table, or some folders.", {
      hint: "`repo batch --template records.csv` writes a table to start from.",
    });
  });
  examples(
    command,
    "repo batch --template records.csv",
    "repo batch records.csv --meta record.yaml --dry-run",
    "repo batch records.csv --meta record.yaml --publish",
  );
};

async function writeTemplate({ out }: Context, [file, ...others]: string[]): Promise<void> {
  if (file === undefined || file === "-") {
    const template = await batchTemplate();
    return out.result({ template }, template);
  }
  if (others.length > 0 || !/\.[ct]sv$/i.test(file)) {
    throw new InputError("usage", "--template writes one file, whose name ends in .csv or .tsv.", {
      hint: "A spreadsheet can open that file and save it as XLSX.",
    });
  }
  await writeFile(file, await batchTemplate(/\.tsv$/i.test(file) ? "\t" : ","), { flag: "wx" }).catch((error) => {
    if (systemCode(error) !== "EEXIST") throw error;
    throw new InputError("file_exists", `${file} exists already.`, { hint: "Choose another name." });
  });
  out.result({ file }, `Wrote ${file}. Fill in one row for each record, then run \`repo batch ${file} --dry-run\`.`);
}

async function run(context: Context, paths: string[], flags: Flags): Promise<void> {
  const repo = await context.client();
  const { add: _add, remove: _remove, column: columns, ...choices } = flags;
  const progress = new BatchProgress(context);
  let planned: BatchPlan = { rows: [], warnings: [] };
  const result = await repo
    .batch({
      ...choices,
      table: paths,
      columns,
      set: assignmentsOf(flags),
      signal: context.signal,
      async onPlan(plan) {
        planned = plan;
        progress.stop();
        progress.expect(plan);
        await present(context, plan, flags);
      },
      onEvent(event) {
        progress.add(event);
        if (event.type === "row" && "error" in event.result) printFailure(context, event.result);
        else if (event.type === "row") printFindings(context, event.result);
      },
    })
    .finally(() => progress.stop());
  printResult(context, result, flags.dryRun ? planned : undefined);
}

async function present(context: Context, plan: BatchPlan, { dryRun }: Flags): Promise<void> {
  const { out } = context;
  out.problems(plan.warnings);
  const leaving = plan.rows.filter(goesOut);
  const asks = !dryRun && leaving.length > 0 && out.interactive && !context.options.yes;
  const detailed = asks ? leaving.slice(0, ROWS_SHOWN) : dryRun && !context.options.json ? plan.rows : [];
  for (const details of await rowDetails(detailed, context.options.verbose)) out.note(details);
  for (const note of planNotes(plan)) out.note(forCommandLine(note));
  if (dryRun) return summarizeInCi(context, plan);
  if (!asks) return out.note(planTotals(plan));

  // The question comes before the uploads, so that nobody has to wait for them to answer it.
  const hidden = leaving.length - ROWS_SHOWN;
  const more = hidden > 0 ? [`and ${count(hidden, "more row")}; --dry-run lists them all`] : [];
  out.note(["", ...table(leaving.slice(0, ROWS_SHOWN).map(planCells)), ...more, "", planTotals(plan)].join("\n"));
  await context.confirm(
    publishesAny(plan)
      ? "Publishing cannot be undone. Go on?"
      : "If the curators accept, that cannot be undone. Go on?",
  );
}

async function summarizeInCi({ io, options }: Context, plan: BatchPlan): Promise<void> {
  if (!io.env.GITHUB_STEP_SUMMARY) return;
  const details = await rowDetails(plan.rows, options.verbose);
  await writeJobSummary(io.env, [planTotals(plan), ...table(plan.rows.map(planCells)), ...planNotes(plan), ...details]);
}

function printFailure(context: Context, { row, key, error: thrown }: BatchFailure): void {
  const { out } = context;
  const { error, problems } = describeFailure(thrown, context);
  out.problems(problems);
  out.error(plainLine(`Row ${row} (${key}): ${error.message}`));
  if (error.hint) out.note(error.hint);
}

function printFindings({ out }: Context, row: BatchRow): void {
  for (const problem of "problems" in row ? (row.problems ?? []) : [])
    out.note(`Row ${row.row}: ${problemLine({ ...problem, file: undefined })}`);
}

function printResult(
  context: Context,
  { rows, failed, resultsFile }: BatchResult,
  dryRun: BatchPlan | undefined,
): void {
  const { out } = context;
  const jsonRows = rows.map((row) => {
    if (!("error" in row)) return "problems" in row ? { ...row, problems: row.problems?.map(problemJson) } : row;
    const { error, exitCode } = describeFailure(row.error, context);
    context.exitCode = Math.max(context.exitCode, exitCode);
    return { ...row, error };
  });
  const data = { rows: jsonRows, failed };
  if (dryRun) {
    const lines = headedTable(context, ["row", "key", "plan", "title"], dryRun.rows.map(planCells));
    out.result(data, [...lines, planTotals(dryRun)]);
    if (failed > 0) out.note(`${count(failed, "row")} would fail.`);
    out.note("This was a dry run: nothing was written.");
    return;
  }
  out.result(data, headedTable(context, ["id", "row", "outcome", "status", "doi", "key"], rows.flatMap(resultCells)));
  out.note(`${resultTotals(rows)} The ids and DOIs are in ${resultsFile}.`);
  if (failed > 0) out.note("Run the same command again to go on with the rows that failed.");
}
