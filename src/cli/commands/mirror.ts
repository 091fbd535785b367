import type { MirroredRecord, MirrorOptions } from "../../sdk/batch/mirror/types.js";
import { count, formatSize, plainLine } from "../../sdk/text.js";
import { totalSize } from "../../sdk/transfer/size.js";
import type { Context } from "../context.js";
import { paceFlags } from "../flags/transfer.js";
import { collect } from "../flags/values.js";
import { withProgress } from "../output/progress.js";
import { describeFailure } from "../output/report.js";
import { type Define, examples } from "../program.js";
import { clientForReading } from "../reading.js";
import { readRecordList } from "../several.js";

interface Flags extends MirrorOptions {
  record?: string[];
  query?: string;
}

function printRecord(context: Context, { id, title, outcome, restricted, error }: MirroredRecord): void {
  const { out, options } = context;
  if (!options.json) out.result(undefined, plainLine(`${outcome.padEnd("unchanged".length)}  ${id}  ${title}`));
  if (restricted) out.warn(`The files of ${id} are restricted, so only its metadata is mirrored.`);
  if (!error) return;
  const failure = describeFailure(error, context);
  out.problems(failure.problems);
  out.error(`${id}: ${failure.error.message}`);
  if (failure.error.hint) out.note(failure.error.hint);
  context.exitCode = Math.max(context.exitCode, failure.exitCode);
}

function summaryOf(records: MirroredRecord[], dryRun: boolean | undefined): string {
  if (records.length === 0) return "No records match, so there is nothing to mirror.";
  const outcomes = (["new", "updated", "unchanged", "failed"] as const).flatMap((outcome) => {
    const number = records.filter((record) => record.outcome === outcome).length;
    return number > 0 ? [`${number} ${outcome}`] : [];
  });
  const fetched = records.flatMap(({ files }) => files).filter(({ action }) => action === "downloaded");
  const verb = dryRun ? "would be downloaded" : "downloaded";
  const files = `${count(fetched.length, "file")} ${verb} (${formatSize(totalSize(fetched))})`;
  return `${count(records.length, "record")}: ${outcomes.join(", ")}. ${files}.`;
}

async function run(dir: string, { record, query, ...flags }: Flags, context: Context): Promise<void> {
  const records = record && (await readRecordList(context, record));
  const repo = records?.[0] === undefined ? await context.client() : await clientForReading(context, records[0]);
  const onRecord = (mirrored: MirroredRecord) => printRecord(context, mirrored);
  const result = await withProgress(context, (shown) =>
    repo.mirror(dir, { ...flags, ...shown, records, q: query, onRecord }),
  );
  const rows = result.records.map((row) => ({ ...row, error: row.error && describeFailure(row.error, context).error }));
  context.out.note(summaryOf(result.records, flags.dryRun));
  context.out.result({ ...result, records: rows, ...(flags.dryRun && { dry_run: true }) });
}

export const define: Define = (command, context) => {
  command
    .argument("<dir>", "where the records go, each in a folder named by its id; by default they are your own")
    .option("--community <slug>", "take a community's published records")
    .option("-q, --query <query>", "take the published records that match a query in the server's own syntax")
    .option("--mine", "apply --community and --query to your own records and drafts")
    .option("--record <record>", "take this record (repeatable); - reads them from stdin, one a line", collect)
    .option("--all-versions", "take every version, not only the newest")
    .option("--metadata-only", "leave out the files")
    .option("-n, --dry-run", "show what would be fetched, and write nothing");
  paceFlags(command).action((dir: string, flags: Flags) => run(dir, flags, context));
  examples(command, "repo mirror ./backup --dry-run", "repo mirror ./backup --record abcde-12345 --all-versions");
};
