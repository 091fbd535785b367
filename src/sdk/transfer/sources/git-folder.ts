import { existsSync, readdirSync } from "node:fs";
import path from "node:path";
import { GitError, git } from "../../git.js";
import type { CallOptions } from "../../session.js";
import { normalKey } from "../../wire/file-keys.js";

/** What git says about a folder. The names are relative to it, and that of a folder ends in a slash. */
export interface GitFolder {
  ignored: string[];
  emptySubmodules: string[];
  /** Why git gave no answer. */
  failure?: string;
}

const NOT_TRACKED: GitFolder = { ignored: [], emptySubmodules: [] };
const SUBMODULE_MODE = "160000";

/** A folder in which git tracks nothing, such as an ignored `dist`, has nothing to be asked about. */
export async function askGitAbout(dir: string, { signal }: CallOptions): Promise<GitFolder> {
  const list = async (...flags: string[]) =>
    (await git(dir, ["ls-files", "-z", ...flags], { signal })).split("\0").filter(Boolean);
  try {
    const tracked = await list("--stage");
    if (tracked.length === 0) return NOT_TRACKED;
    const ignored = await list("--others", "--ignored", "--exclude-standard", "--directory");
    const submodules = tracked
      .filter((line) => line.startsWith(SUBMODULE_MODE))
      .map((line) => line.replace(/^[^\t]*\t/, ""));
    const isEmpty = (name: string) =>
      !existsSync(path.join(dir, name)) || readdirSync(path.join(dir, name)).length === 0;
    return {
      ignored: ignored.map(normalKey),
      emptySubmodules: submodules.filter(isEmpty).map((name) => `${normalKey(name)}/`),
    };
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    return /not a git repository|invalid gitfile/.test(error.said)
      ? NOT_TRACKED
      : { ...NOT_TRACKED, failure: error.said };
  }
}
