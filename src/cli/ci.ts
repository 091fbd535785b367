// What CI systems tell a job, and where they take its report. Forgejo and Gitea use GitHub's variables.
import { appendFile, readFile } from "node:fs/promises";
import path from "node:path";
import * as z from "zod";
import type { TagOptions } from "../sdk/release/types.js";
import { plainText } from "../sdk/text.js";
import type { Io } from "./io.js";

type Env = Io["env"];

/** GitHub shows no summary that is larger than 1 MiB. */
const MAX_SUMMARY_CHARACTERS = 200_000;

const ReleaseEvent = z.object({ release: z.object({ tag_name: z.string(), body: z.string().nullish() }) });

async function githubRelease({ GITHUB_EVENT_PATH: file }: Env) {
  const event =
    file &&
    (await readFile(file, "utf8")
      .then(JSON.parse)
      .catch(() => undefined));
  return ReleaseEvent.safeParse(event).data?.release;
}

/** What the job knows of the release that is named, or else of the one that it runs for. */
export async function releaseInCi(
  env: Env,
  named: string | undefined,
): Promise<Pick<TagOptions, "tag" | "project" | "notes" | "archiveName">> {
  if (env.CI_PROJECT_NAME) {
    const [project, tag] = [env.CI_PROJECT_NAME, named ?? (env.CI_COMMIT_TAG || undefined)];
    // GitLab's pipelines name the archive as `tr` does, with a dash for each byte that is not allowed.
    const archiveName =
      tag &&
      Buffer.from(`${project}-${tag}`)
        .toString("latin1")
        .replace(/[^\w.+-]/g, "-");
    return { project, tag, archiveName, notes: tag === env.CI_COMMIT_TAG ? env.CI_RELEASE_DESCRIPTION : undefined };
  }
  const release = await githubRelease(env);
  const ownTag = release?.tag_name ?? (env.GITHUB_REF_TYPE === "tag" ? env.GITHUB_REF_NAME : undefined);
  const tag = named ?? ownTag;
  const isOwn = tag === ownTag || `v${tag}` === ownTag;
  const project = env.GITHUB_REPOSITORY && path.posix.basename(env.GITHUB_REPOSITORY);
  return { project: project || undefined, tag, notes: (isOwn && release?.body) || undefined };
}

/** Adds a plan to the job's summary page, where there is one. */
export async function writeJobSummary({ GITHUB_STEP_SUMMARY: file }: Env, lines: readonly string[]): Promise<void> {
  if (!file) return;
  const whole = plainText(lines.join("\n")).trim();
  const text =
    whole.length > MAX_SUMMARY_CHARACTERS
      ? `${whole.slice(0, MAX_SUMMARY_CHARACTERS)}\nThe rest is too long for this page.`
      : whole;
  // In an indented block, nothing that a title or a file name holds is read as Markdown.
  await appendFile(file, `### What a deposit would do\n\n${text.replace(/^/gm, "    ")}\n\n`);
}
