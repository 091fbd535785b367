import type { UpdateOptions, UpdatePlan } from "../../sdk/deposit/update.js";
import { InputError } from "../../sdk/errors.js";
import { assignmentsOf } from "../../sdk/metadata/list-edits.js";
import { count, listSome } from "../../sdk/text.js";
import type { Context } from "../context.js";
import { type MetaFlags, metaFlags, metaSources, THIS_VERSION_HELP } from "../flags/meta.js";
import { deleteDraft } from "../interactive/delete-draft.js";
import { removalText } from "../output/plan-text.js";
import { findingsTo } from "../output/problems.js";
import { printRecord, RECORD_ARGUMENT, recordResult } from "../output/record-text.js";
import { type Define, examples } from "../program.js";
import { forEachRecord, RECORDS_ARGUMENT, type RecordTask, type Result } from "../several.js";

type UpdateFlags = MetaFlags &
  Pick<UpdateOptions, "openAccess" | "overwrite" | "thisVersion" | "publish" | "adopt" | "dryRun">;

export const define: Define = (command, context) => {
  const { signal } = context;

  const create = metaFlags(command.command("create").description("make a new draft, with no files"));
  create.action(async (flags: MetaFlags) => {
    const repo = await context.client();
    const { meta, set } = await metaSources(context, flags, []);
    printRecord(context, await repo.drafts.create(meta, { set, onFindings: findingsTo(context.out), signal }));
  });
  examples(create, "repo draft create --meta record.yaml");

  const update = metaFlags(command.command("update").description("change the fields that are named, and keep the rest"))
    .argument("<records...>", RECORDS_ARGUMENT)
    .option("--publish", "publish the correction of a published record; a first draft stays a draft")
    .option("--adopt", "with --publish, also publish what a pending correction already holds")
    .option("--overwrite", "overwrite fields that were changed on the server since --meta's file last went there")
    .option("--open-access", "allow opening what is restricted on a published record")
    .option("--this-version", THIS_VERSION_HELP)
    .option("-n, --dry-run", "show the changes and write nothing")
    .action((refs: string[], flags: UpdateFlags) => {
      if (!flags.meta?.length && assignmentsOf(flags).length === 0) {
        throw new InputError("usage", "Nothing to change.", { hint: "Give --meta, --set, --add or --remove." });
      }
      return forEachRecord(context, refs, (task) => updateOne(context, task, flags), {
        onlyReads: flags.dryRun,
        question: (waiting) => `Publish the corrections of ${count(waiting, "record")}?`,
      });
    });
  examples(
    update,
    "repo draft update abcde-12345 --set version=1.1",
    "repo ls --ids | repo draft update - --remove keywords=tide --add keywords=tides --publish --dry-run",
  );

  const remove = command
    .command("delete")
    .description("delete a draft and its files, or discard a correction")
    .argument("<record>", RECORD_ARGUMENT)
    .action(async (ref: string) => {
      const repo = await context.client(ref);
      await deleteDraft(context, repo, await repo.records.current(ref, { signal }));
    });
  examples(remove, "repo draft delete abcde-12345 --yes");
  examples(command, "repo draft create --meta record.yaml");
};

async function updateOne(context: Context, task: RecordTask, flags: UpdateFlags): Promise<Result> {
  const { meta = [], ...options } = flags;
  const repo = await task.client();
  let plan: UpdatePlan | undefined;
  const onPlan = (planned: UpdatePlan) => {
    plan = planned;
    return present(context, task, planned, flags);
  };
  const record = await repo.drafts.update(task.ref, meta, {
    ...options,
    onPlan,
    onFindings: findingsTo(task),
    signal: context.signal,
  });
  const changed = plan?.changes.map(({ field }) => field) ?? [];
  if (flags.dryRun && plan) return previewResult(task, plan);
  if (plan?.publishes) {
    if (!task.several) task.note("Published.");
    return recordResult(record, "corrected and published");
  }
  if (!task.several && !record.is_draft) task.note("Nothing differs, so no correction was opened.");
  else if (!task.several && record.is_published)
    task.note(`The correction is a draft until \`repo publish ${record.id}\`.`);
  return recordResult(record, changed.length > 0 ? "saved as a draft" : "unchanged");
}

async function present(
  { out, options }: Context,
  task: RecordTask,
  plan: UpdatePlan,
  flags: UpdateFlags,
): Promise<void> {
  if (!task.several) out.problems(plan.warnings);
  for (const removal of plan.unmatched) task.note(`No entry matches ${removal}.`);
  if (flags.publish && !plan.record.is_published) {
    task.warn(`It was never published, so it stays a draft. \`repo publish ${plan.record.id}\` publishes it.`);
  }
  if (flags.dryRun) return;
  for (const removal of plan.removes) task.note(`This will ${removalText(removal)}.`);
  if (!plan.publishes) return;
  if (out.interactive && !options.yes && !task.several)
    task.note(plan.changes.flatMap(({ lines }) => lines).join("\n"));
  await task.confirm("Publish this correction?", { listed: `changes ${changedFields(plan)}` });
}

function changedFields({ changes }: UpdatePlan): string {
  return listSome(changes.map(({ field }) => field)) || "what its pending correction holds";
}

function previewResult(task: RecordTask, plan: UpdatePlan): Result {
  const { record, changes, removes, publishes } = plan;
  const data = {
    id: record.id,
    dry_run: true,
    changes: changes.map(({ field, server, file }) => ({ field, before: server, after: file })),
    removes,
    publishes,
  };
  if (changes.length === 0 && !publishes) return { data, lines: "Nothing would change.", summary: "unchanged" };
  const summary = `would change ${changedFields(plan)}${publishes ? ", and publish it" : ""}`;
  const lines = changes.flatMap((change) => change.lines);
  // Among several records, stdout has one line for each, so the changed lines go beside it.
  if (task.several) task.note(["the changes are", ...lines.filter((line) => /^[-+]/.test(line))].join("\n  "));
  return { data, lines: [...lines, "", `This ${summary}. Nothing was written.`], summary };
}
