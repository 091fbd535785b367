import { execFile } from "node:child_process";
import { promisify } from "node:util";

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
    return promisify(execFile)("git", args, { cwd: this.dir, signal: this.signal, timeout: 5000 }).then(
      ({ stdout }) => stdout.trim() || undefined,
      () => undefined,
    );
  }
}
