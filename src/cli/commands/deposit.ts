import { statSync } from "node:fs";
import {
  type DepositChoices,
  type DepositPlan,
  type DepositResult,
  type DepositStep,
  isWebAddress,
} from "../../sdk/index.js";
import { withFlags } from "../advice/deposit.js";
import type { Context } from "../context.js";
import { type MetaFlags, metaFlags, metaSources, THIS_VERSION_HELP } from "../flags/meta.js";
import { type TransferFlags, transferFlags, transferOptions } from "../flags/transfer.js";
import { stepText, summaryLines } from "../output/plan-text.js";
import { withProgress } from "../output/progress.js";
import { recordLines } from "../output/record-text.js";
import { type Define, examples } from "../program.js";

type Flags = MetaFlags &
  TransferFlags &
  DepositChoices & { record?: string; message?: string; dryRun?: boolean; writeId?: boolean };

export const define: Define = (command, context) => {
  metaFlags(
    command.argument("[paths...]", "files, folders and https addresses; a folder's contents keep their relative paths"),
  )
    .option("--record <record>", "continue this record, by id, DOI or URL; any version stands for all")
    .option("--write-id", "write the record's id into the record file, so that later runs are certain of it")
    .option("--publish", "publish it; this cannot be undone")
    .option("--submit", "submit it to the record file's community for review")
    .option("--message <text>", "a message to the curators, with --submit")
    .option("--reserve-doi", "reserve the DOI; with no path, to write it into the files first")
    .option("-n, --dry-run", "print the plan and write nothing")
    .option("--prune", "remove the files that only the server has")
    .option("--keep", "keep the files that only the server has")
    .option("--new", "start a new record, even if one matches")
    .option("--new-version", "make a new version where a correction would do")
    .option("--adopt", "continue a draft that holds other work, or that is in review")
    .option("--overwrite", "overwrite fields that were changed on the server")
    .option("--open-access", "allow opening what is restricted on a published record")
    .option("--this-version", THIS_VERSION_HELP);
  transferFlags(command).action((paths: string[], flags: Flags) => run(context, paths, flags));
  examples(
    command,
    "repo deposit ./data --meta record.yaml",
    "repo deposit ./data --meta record.yaml --publish",
    "repo deposit --meta record.yaml --reserve-doi",
    "repo deposit ./data --meta record.yaml --record abcde-12345 --set version=2.0 --prune --dry-run",
  );
};

async function run(context: Context, paths: string[], flags: Flags): Promise<void> {
  const { out } = context;
  const repo = await context.client(flags.record);
  const folders = paths.filter(
    (path) => !isWebAddress(path) && statSync(path, { throwIfNoEntry: false })?.isDirectory(),
  );
  const sources = await metaSources(context, flags, folders);
  // `sources.set` holds these two as well.
  const { add: _add, remove: _remove, ...choices } = flags;
  const done: DepositStep["type"][] = [];
  const result = await withProgress(context, (progress) =>
    repo.deposit({
      ...choices,
      ...sources,
      ...transferOptions(flags),
      ...progress,
      paths,
      onPlan: (plan) => present(context, plan, flags),
      onEvent: (event) => {
        if (event.type === "step") done.push(event.step.type);
        out.note(event.type === "record" ? `Record ${event.id}: ${event.url}` : stepText(event.step));
      },
    }),
  );
  if ("dry_run" in result) {
    const lines = result.plan.map((step, i) => `${i + 1}. ${stepText(step)}`);
    const heading = result.id ? `Plan for record ${result.id}:` : "Plan:";
    const steps = lines.length > 0 ? [heading, ...lines] : [`Record ${result.id} is up to date.`];
    out.result(result, [result.choice.reason, ...steps]);
    return out.note("This was a dry run: nothing was written.");
  }
  out.note(closing(result, done.includes("publish")));
  out.result(result, recordLines(result));
}

async function present(context: Context, plan: DepositPlan, { dryRun }: Flags): Promise<void> {
  const { out } = context;
  out.problems(plan.warnings);
  for (const note of plan.notes) out.note(withFlags(note));
  const final = plan.steps.find(({ type }) => type === "publish" || type === "submit" || type === "add-to-community");
  if (dryRun || !final || !out.interactive || context.options.yes) return;
  // Asked now, so that nobody has to wait for the upload to answer.
  out.note(["", ...summaryLines(plan.summary), "", ...plan.steps.map((step) => `- ${stepText(step)}`), ""].join("\n"));
  await context.confirm(
    final.type === "publish"
      ? "Publishing cannot be undone. Go on?"
      : "If the curators accept, that cannot be undone. Go on?",
  );
}

function closing({ outcome, status }: DepositResult, published: boolean): string {
  const isUnchanged = outcome === "unchanged";
  if (published) return "Published.";
  if (status === "published") {
    return `Already published, and ${isUnchanged ? "nothing differs" : "its metadata and files stay as they are"}.`;
  }
  if (status === "in_review") return "In review. `repo review wait` waits for the decision.";
  const nextFlag = status === "draft" || status === "new_version_draft" ? "--publish" : "--submit";
  return `${isUnchanged ? "Nothing differs. It is still" : "Saved as"} a draft: add ${nextFlag} when it is ready.`;
}
