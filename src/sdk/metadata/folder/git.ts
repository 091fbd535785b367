import { existsSync } from "node:fs";
import path from "node:path";
import type { Problem } from "../../errors.js";
import { askGit } from "../../git.js";
import type { RecordInput } from "../types.js";
import { sameVersion } from "../values/versions.js";

/** A remote as a web address, without the user and password that it may hold. */
function webAddress(remote: string): string | undefined {
  const url = URL.parse(remote.includes("://") ? remote : remote.replace(/^([^/:]+):/, "ssh://$1/"));
  if (!url?.hostname.includes(".")) return undefined;
  return `https://${url.protocol === "https:" ? url.host : url.hostname}${url.pathname.replace(/(\.git)?\/?$/, "")}`;
}

/** Asks git about a folder. Every answer is `undefined` where the folder is in no repository or git is missing. */
export class GitRepository {
  constructor(
    private readonly dir: string,
    private readonly signal?: AbortSignal,
  ) {}

  async exists(): Promise<boolean> {
    return (await this.#run("rev-parse", "--git-dir")) !== undefined;
  }

  /** The name under which the user commits. */
  userName(): Promise<string | undefined> {
    return this.#run("config", "user.name");
  }

  newestTag(): Promise<string | undefined> {
    return this.#run("describe", "--tags", "--abbrev=0");
  }

  /** The tag on the commit that is checked out. */
  currentTag(): Promise<string | undefined> {
    return this.#run("describe", "--tags", "--exact-match");
  }

  /** The web page of the remote `origin`. */
  async webAddress(): Promise<string | undefined> {
    const remote = await this.#run("config", "remote.origin.url");
    return remote && webAddress(remote);
  }

  /** The people who made commits, the busiest first. A shallow clone would name only the last few, so it names none. */
  async authors(): Promise<string[]> {
    if ((await this.#run("rev-parse", "--is-shallow-repository")) !== "false") return [];
    const lines = (await this.#run("shortlog", "--summary", "--numbered", "--no-merges", "HEAD", "--"))?.split("\n");
    const names = lines?.map((line) => line.replace(/^\s*\d+\s/, "")) ?? [];
    return names.filter((name) => !/\bbot\b|^github[ -]actions?$/i.test(name));
  }

  #run(...args: string[]): Promise<string | undefined> {
    return askGit(this.dir, args, { signal: this.signal });
  }
}

const VERSION = "metadata.version";

/** Warns if the version that a file gives is that of none of these tags. */
export function tagDisagreement(input: RecordInput, tags: readonly string[]): Problem[] {
  const version = input.patch.metadata?.version;
  const numbered = tags.filter((tag) => /\d/.test(tag));
  const agrees = (tag: string) => sameVersion(tag, version) || sameVersion(tag.replace(/^\D+/, ""), version);
  if (!version || numbered.length === 0 || numbered.some(agrees)) return [];
  const message = `This says ${version}, but the tag is ${numbered.join(" and ")}. Correct the file if it is out of date.`;
  return [{ field: VERSION, message, severity: "warning", code: "tag_differs", ...input.locate(VERSION) }];
}

/** The same for a file at the top of a repository, and the tags that are checked out there. */
export async function tagProblems(input: RecordInput, signal?: AbortSignal): Promise<Problem[]> {
  const { file = "" } = (input.patch.metadata?.version && input.locate(VERSION)) || {};
  const dir = path.dirname(file);
  if (!existsSync(file) || !existsSync(path.join(dir, ".git"))) return [];
  return tagDisagreement(input, (await askGit(dir, ["tag", "--points-at", "HEAD"], { signal }))?.split("\n") ?? []);
}
