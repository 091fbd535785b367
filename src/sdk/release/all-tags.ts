import picomatch from "picomatch";
import { option } from "../advice.js";
import { asNextVersion } from "../deposit/result.js";
import type { DepositPlan } from "../deposit/types.js";
import { InputError, RepoError } from "../errors.js";
import type { WritingSession } from "../session.js";
import { listSome } from "../text.js";
import { releaseTag } from "./release.js";
import { inReleaseOrder, readTags, topOfRepository } from "./tags.js";
import type { AllTagsOptions, TagOptions, TagResult } from "./types.js";

async function chooseTags(session: WritingSession, { dir = ".", match, signal }: AllTagsOptions): Promise<string[]> {
  const all = await readTags(await topOfRepository(dir, { signal }), { signal });
  const isWanted = match ? picomatch(match, { bash: true }) : (name: string) => /\d/.test(name);
  const chosen = inReleaseOrder(all.filter(({ name }) => isWanted(name))).map(({ name }) => name);
  const others = listSome(all.map(({ name }) => name).filter((name) => !chosen.includes(name)));
  if (others && !match)
    session.notify({ code: "tags_left_out", message: `Left out, as tags that name no release: ${others}.` });
  if (chosen.length > 0) return chosen;
  throw new InputError("no_such_tag", "There is no tag to archive.", { hint: "Get the tags with `git fetch --tags`." });
}

async function release(session: WritingSession, options: TagOptions & { tag: string }): Promise<TagResult> {
  try {
    return { tag: options.tag, ...(await releaseTag(session, options)) };
  } catch (error) {
    if (error instanceof RepoError) error.message = `${options.tag}: ${error.message}`;
    throw error;
  }
}

/** Archives the tags as the versions of one record, oldest first. All of them are checked before the first write. */
export async function releaseAllTags(session: WritingSession, options: AllTagsOptions): Promise<TagResult[]> {
  const { onPlan, onReleased, match: _match, ...shared } = options;
  if (!options.publish && !options.dryRun) {
    throw new InputError(
      "usage",
      "A record has one draft at a time, so several tags can only be archived by publishing them.",
      {
        hint: `Add ${option("publish")}, or ${option("dryRun")} to see the plan.`,
      },
    );
  }
  const tags = await chooseTags(session, options);
  let chain = { record: options.record, new: options.new };
  const follow = ({ choice }: DepositPlan) => {
    if (choice.record) chain = { record: choice.record, new: false };
  };

  const plans: ({ tag: string } & DepositPlan)[] = [];
  const previews: TagResult[] = [];
  // The newest tag comes first here, because it is the likeliest to have the title by which the record is found.
  for (const tag of tags.toReversed()) {
    const inOrder = tag === tags[0] ? <Planned>(planned: Planned) => planned : asNextVersion;
    const keepPlan = (plan: DepositPlan) => {
      follow(plan);
      plans.unshift({ tag, ...inOrder(plan) });
    };
    const preview = await release(session, { ...shared, ...chain, tag, publish: true, dryRun: true, onPlan: keepPlan });
    if ("dry_run" in preview) previews.unshift(inOrder(preview));
  }
  await onPlan?.(plans);
  if (options.dryRun) return previews;

  const results: TagResult[] = [];
  for (const tag of tags) {
    const result = await release(session, { ...shared, ...chain, tag });
    chain = { record: result.id ?? undefined, new: false };
    results.push(result);
    onReleased?.(result);
  }
  return results;
}
