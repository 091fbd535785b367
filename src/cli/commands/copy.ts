import type { CopyOptions, DepositPreview, DepositResult } from "../../sdk/index.js";
import { connect } from "../connect.js";
import type { Context } from "../context.js";
import { paceFlags } from "../flags/transfer.js";
import { collect } from "../flags/values.js";
import { stepText } from "../output/plan-text.js";
import { withProgress } from "../output/progress.js";
import { recordLines } from "../output/record-text.js";
import { type Define, examples } from "../program.js";
import { clientForReading } from "../reading.js";
import { destinationServer } from "../settings/server.js";

interface Flags extends CopyOptions {
  to: string;
  recordVersion?: string;
}

function printPlan({ out }: Context, preview: DepositPreview, server: string): void {
  const steps = preview.plan.map((step, index) => `${index + 1}. ${stepText(step)}`);
  out.result(preview, steps.length > 0 ? [`Plan for ${server}:`, ...steps] : `The copy on ${server} is up to date.`);
  out.note("This was a dry run: nothing was written.");
}

function printCopy({ out }: Context, copy: DepositResult, server: string): void {
  if (copy.outcome === "unchanged") out.note(`The copy on ${server} is up to date.`);
  else out.note(`Copied to a draft on ${server}. Look it over there, then publish it.`);
  out.result(copy, recordLines(copy));
}

async function run(ref: string, { to, recordVersion, ...flags }: Flags, context: Context): Promise<void> {
  const { out } = context;
  const target = connect(context, await destinationServer(to, context.io.env));
  const source = await clientForReading(context, ref);
  const result = await withProgress(context, (shown) =>
    source.copy(ref, target, {
      ...flags,
      ...shown,
      version: recordVersion,
      onPlan: (plan) => out.problems(plan.warnings),
      onEvent: (event) => out.note(event.type === "record" ? `Record ${event.id}: ${event.url}` : stepText(event.step)),
    }),
  );
  if ("dry_run" in result) printPlan(context, result, target.url);
  else printCopy(context, result, target.url);
}

export const define: Define = (command, context) => {
  command
    .argument("<record>", "the record to copy: an id, a DOI, a URL or a secret link")
    .requiredOption("--to <profile>", "the server that gets the draft: a profile, an address, or practice")
    .option("--record-version <name>", "copy this version, such as 1.2 or latest")
    .option("--set <key=value>", "change a field in the copy, such as publisher=Zenodo (repeatable)", collect)
    .option("--record <record>", "copy into this record of the second server")
    .option("--new", "make another draft, even if a copy is there")
    .option("--overwrite", "overwrite fields that were changed in the copy")
    .option("--adopt", "continue a draft there that holds other work, or that is in review")
    .option("-n, --dry-run", "print the plan and write nothing");
  paceFlags(command).action((ref: string, flags: Flags) => run(ref, flags, context));
  examples(command, "repo copy abcde-12345 --to practice");
};
