import { Option } from "commander";
import { InputError } from "../../sdk/errors.js";
import type { AllTagsOptions, TagResult } from "../../sdk/release/types.js";
import { count } from "../../sdk/text.js";
import { forCommandLine } from "../advice.js";
import { releaseInCi, writeJobSummary } from "../ci.js";
import type { Context } from "../context.js";
import { type DepositFlags, depositFlags } from "../flags/deposit.js";
import { transferOptions } from "../flags/transfer.js";
import { DepositDialog } from "../interactive/deposit-dialog.js";
import { planDetails, stepText } from "../output/plan-text.js";
import { problemJson } from "../output/problems.js";
import { withProgress } from "../output/progress.js";
import { table } from "../output/table.js";
import { type Define, examples } from "../program.js";

type Flags = DepositFlags & { prepare?: string; all?: boolean; archive: boolean; checkedOut?: boolean };

export const define: Define = (command, context) => {
  const forOneTag = ["checkedOut", "archive"];
  command
    .argument("[tag]", "the tag to archive (default: the one that is checked out); with --all, a pattern such as 'v*'")
    .argument("[assets...]", "files, folders and https addresses to deposit beside the archive")
    .addOption(
      new Option("--prepare <version>", "reserve that version's DOI, and write it into CITATION.cff").conflicts([
        ...forOneTag,
        ...["all", "publish", "submit"],
      ]),
    )
    .addOption(new Option("--all", "archive all tags, oldest first").conflicts([...forOneTag, "writeId"]))
    .option("--no-archive", "deposit only the assets")
    .option("--checked-out", "take the commit and the metadata that are checked out; the tag only names the version");
  depositFlags(command).action((tag: string | undefined, assets: string[], flags: Flags) => {
    if (flags.prepare !== undefined && tag !== undefined)
      throw new InputError("usage", "--prepare takes a version, and no tag or files.");
    if (flags.all && assets.length > 0)
      throw new InputError("usage", "--all takes no assets, since each release has its own.");
    return flags.all ? releaseAll(context, tag, flags) : releaseOne(context, tag, assets, flags);
  });
  examples(
    command,
    "repo release v1.2.0 --dry-run",
    "repo release v1.2.0 dist/tool.whl --publish",
    "repo release --prepare 1.3.0",
    "repo release --all --publish",
  );
};

function depositOptions({ prepare: _prepare, all: _all, archive: _archive, checkedOut: _checkedOut, ...flags }: Flags) {
  return { ...flags, ...transferOptions(flags) };
}

async function releaseOne(context: Context, tag: string | undefined, paths: string[], flags: Flags): Promise<void> {
  const { out } = context;
  const { prepare: version, archive, checkedOut, dryRun } = flags;
  const repo = await context.client(flags.record);
  const dialog = new DepositDialog(context, dryRun);
  const result = await withProgress(context, async (progress) => {
    const options = { ...depositOptions(flags), ...progress, ...dialog.hooks };
    if (version !== undefined) return repo.prepareRelease(version, options);
    return repo.release({ ...options, ...(await releaseInCi(context.io.env, tag)), paths, archive, checkedOut });
  });
  const file = "file" in result && result.file;
  await dialog.conclude(
    result,
    file
      ? `Wrote the DOI, the version and the date into ${file}. Commit it, tag that commit, and run \`repo release --publish\`.`
      : undefined,
  );
  if (file && dryRun) out.note(`${file} would get the DOI, the version and the date.`);
}

async function releaseAll(context: Context, match: string | undefined, flags: Flags): Promise<void> {
  const { out, io } = context;
  const repo = await context.client(flags.record);
  const { project } = await releaseInCi(io.env, undefined);
  let planLines: string[] = [];
  const onPlan: AllTagsOptions["onPlan"] = async (plans) => {
    const due = plans.filter(({ steps }) => steps.length > 0);
    planLines = plans.filter((plan) => !due.includes(plan)).map(({ tag }) => `${tag} is up to date.`);
    for (const plan of due) {
      const steps = plan.steps.map((step) => `- ${stepText(step)}`);
      planLines.push("", `Plan for ${plan.tag}:`, ...steps, ...(await planDetails(plan, context.options.verbose)));
      out.problems(plan.warnings.map((warning) => ({ ...warning, message: `${plan.tag}: ${warning.message}` })));
      for (const note of plan.notes) out.note(`${plan.tag}: ${forCommandLine(note)}`);
    }
    if (flags.dryRun || due.length === 0 || !out.interactive || context.options.yes) return;
    out.note(planLines.join("\n"));
    await context.confirm(`Publish ${count(due.length, "version")}? This cannot be undone.`);
  };
  const onReleased = (result: TagResult) => {
    if ("problems" in result) out.problems(result.problems ?? []);
    out.note(`${result.tag}: ${result.outcome}, ${result.doi ?? result.url}`);
  };
  const results = await withProgress(context, (progress) =>
    repo.releaseAll({ ...depositOptions(flags), ...progress, project, match, onPlan, onReleased }),
  );
  const releases = results.map((each) =>
    "problems" in each ? { ...each, problems: each.problems?.map(problemJson) } : each,
  );
  if (!flags.dryRun)
    return out.result({ releases }, table(results.map(({ id, outcome, doi, tag }) => [id, outcome, doi, tag])));
  await writeJobSummary(io.env, planLines);
  out.result({ releases }, planLines);
  out.note("This was a dry run: nothing was written.");
}
