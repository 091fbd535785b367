import { execFile } from "node:child_process";
import { promisify } from "node:util";

export interface GitFacts {
  /** The committer's own name. */
  name?: string;
  /** The newest tag, without a leading v. */
  version?: string;
  /** The web page of the remote `origin`. */
  url?: string;
}

/** A remote as a web address, without the user and password that it may hold. */
function webAddress(remote: string): string | undefined {
  const url = URL.parse(remote.includes("://") ? remote : remote.replace(/^([^/:]+):/, "ssh://$1/"));
  if (!url?.hostname.includes(".")) return undefined;
  return `https://${url.protocol === "https:" ? url.host : url.hostname}${url.pathname.replace(/\.git\/?$/, "")}`;
}

/** What git knows of a folder: nothing where it is in no repository, or git is not installed. */
export async function gitFacts(dir: string, signal?: AbortSignal): Promise<GitFacts> {
  const git = (...args: string[]) =>
    promisify(execFile)("git", args, { cwd: dir, signal, timeout: 5000 }).then(
      ({ stdout }) => stdout.trim() || undefined,
      () => undefined,
    );
  if (!(await git("rev-parse", "--git-dir"))) return {};
  const [name, tag, remote] = await Promise.all([
    git("config", "user.name"),
    git("describe", "--tags", "--abbrev=0"),
    git("config", "remote.origin.url"),
  ]);
  return { name, version: tag?.replace(/^v(?=\d)/, ""), url: remote && webAddress(remote) };
}
