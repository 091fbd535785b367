import { enforce } from "../../sdk/rules/refusal.js";
import { publishRefusal } from "../../sdk/rules/status.js";
import { count } from "../../sdk/text.js";
import type { Context } from "../context.js";
import { OLDER_VERSION_HELP } from "../flags/meta.js";
import { summaryLine, summaryLines } from "../output/plan-text.js";
import { findingsTo } from "../output/problems.js";
import { recordResult } from "../output/record-text.js";
import { type Define, examples } from "../program.js";
import { forEachRecord, RECORDS_ARGUMENT, type RecordTask, type Result } from "../several.js";

type Flags = { dryRun?: boolean; olderVersion?: boolean };

export const define: Define = (command, context) => {
  command
    .argument("<records...>", RECORDS_ARGUMENT)
    .option("-n, --dry-run", "check each draft and show what would become public, but publish nothing")
    .option("--older-version", OLDER_VERSION_HELP)
    .action((refs: string[], flags: Flags) =>
      forEachRecord(context, refs, (task) => publish(context, task, flags), {
        onlyReads: flags.dryRun,
        question: (waiting) => `Publish ${count(waiting, "draft")}? This cannot be undone.`,
      }),
    );
  examples(command, "repo publish abcde-12345", "repo ls --status draft --ids | repo publish - --dry-run");
};

async function publish({ out, options, signal }: Context, task: RecordTask, flags: Flags): Promise<Result> {
  const { dryRun, olderVersion } = flags;
  const repo = await task.client();
  const record = await repo.records.current(task.ref, { signal });
  // This is no error, so that a pipeline whose last run lost the answer can simply run again.
  if (!record.is_draft) {
    if (!task.several) task.note("It is published already.");
    if (record.versions.is_latest && record.versions.is_latest_draft === false) {
      task.warn("Its next version is still a draft, with an id of its own: `repo ls --status new_version_draft`.");
    }
    return recordResult(record, "published already");
  }
  enforce(publishRefusal(record));
  const { draft, summary } = await repo.drafts.check(record, { olderVersion, signal });
  if (dryRun) {
    const lines = [...summaryLines(summary), "This was a dry run: nothing was published."];
    return { data: { id: draft.id, dry_run: true, summary }, lines, summary: `would publish  ${summaryLine(summary)}` };
  }
  if (out.interactive && !options.yes && !task.several) task.note(summaryLines(summary).join("\n"));
  await task.confirm("Publishing cannot be undone. Go on?", { listed: summaryLine(summary) });
  const published = await repo.drafts.publish(draft, {
    ifUnchanged: draft,
    olderVersion,
    onFindings: findingsTo(task),
    signal,
  });
  if (!task.several) task.note("Published.");
  return recordResult(published, "published");
}
