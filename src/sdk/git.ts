import { existsSync } from "node:fs";
import path from "node:path";
import { InputError, systemCode, throwIfAborted } from "./errors.js";
import { plainLine } from "./text.js";

export class GitError extends InputError {
  constructor(
    command: string | undefined,
    /** The first line of git's own message. */
    readonly said: string,
  ) {
    super("git_failed", `\`git ${command}\` failed: ${said}`);
  }
}

export interface GitOptions {
  signal?: AbortSignal;
  /** Settings for this one call, each as `NAME=VALUE`. */
  config?: readonly string[];
  env?: Record<string, string>;
  input?: string;
}

/** Runs git in a folder, with no shell, and returns what it prints. */
export async function git(dir: string, args: readonly string[], { signal, config = [], env, input }: GitOptions = {}) {
  const { execFile } = await import("node:child_process");
  // A repository's own settings could otherwise make a mere listing start a program.
  const settings = ["core.fsmonitor=false", ...config].flatMap((setting) => ["-c", setting]);
  // Inside a git hook, these would lead every call to the hook's repository.
  const { GIT_DIR: _dir, GIT_WORK_TREE: _tree, GIT_INDEX_FILE: _index, ...inherited } = process.env;
  const options = { cwd: dir, signal, maxBuffer: Number.POSITIVE_INFINITY, env: { ...inherited, LC_ALL: "C", ...env } };
  return new Promise<string>((resolve, reject) => {
    const child = execFile("git", [...settings, ...args], options, (error, stdout, stderr) => {
      if (!error) return resolve(stdout);
      const said = systemCode(error) === "ENOENT" ? "git is not installed." : plainLine(stderr.split("\n")[0] ?? "");
      reject(new GitError(args[0], said));
    });
    child.stdin?.on("error", () => {}).end(input);
  }).finally(() => throwIfAborted(signal));
}

/** The same for a question that may have no answer. It gives the text without its last line break. */
export function askGit(dir: string, args: readonly string[], options?: GitOptions): Promise<string | undefined> {
  return git(dir, args, options).then(
    (text) => text.trim() || undefined,
    (error) => (error instanceof GitError ? undefined : Promise.reject(error)),
  );
}

/** True if the folder or one above it has a `.git`. Outside a repository, this saves starting git. */
export function mayBeInRepository(dir: string): boolean {
  const parent = path.dirname(dir);
  return existsSync(path.join(dir, ".git")) || (parent !== dir && mayBeInRepository(parent));
}
