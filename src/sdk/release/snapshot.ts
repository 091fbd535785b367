// A commit is archived in a repository of our own, which borrows the objects of the user's. So the user's working copy
// is never touched, and none of their settings, filters or later branches has a say in the bytes.
import { createHash } from "node:crypto";
import { createReadStream, existsSync } from "node:fs";
import { appendFile, copyFile, mkdir } from "node:fs/promises";
import { devNull } from "node:os";
import path from "node:path";
import { pipeline } from "node:stream/promises";
import { askGit, type GitOptions, git } from "../git.js";
import type { CallOptions } from "../session.js";

const ISOLATED = { GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: "1", GIT_ATTR_NOSYSTEM: "1", TZ: "UTC" };
const SETTINGS = [`core.attributesFile=${devNull}`, "core.eol=lf", "core.looseCompression=0"];

const SUBMODULE_MODE = "160000";
const LFS_POINTER_SIZES = { min: 100, max: 1024 };
/** A pointer as `git cat-file --batch` prints it: the id of its blob, and the SHA-256 of the content that it stands for. */
const LFS_POINTER =
  /^([0-9a-f]{40,}) blob \d+\nversion https:\/\/git-lfs\.github\.com\/spec\/v1\noid sha256:([0-9a-f]{64})\n/gm;

interface TreeEntry {
  mode: string;
  id: string;
  size: number;
  file: string;
}

/** A repository whose files go into the archive: the user's own, or a submodule. */
interface Part {
  commit: string;
  /** What the paths of its files start with. */
  prefix: string;
  /** The folders in which git may keep its objects. */
  gitDirs: string[];
}

async function gitDirOf(workingCopy: string, options: CallOptions): Promise<string> {
  return path.resolve(workingCopy, (await git(workingCopy, ["rev-parse", "--git-common-dir"], options)).trim());
}

async function hasSha256(file: string, expected: string): Promise<boolean> {
  if (!existsSync(file)) return false;
  const hash = createHash("sha256");
  await pipeline(createReadStream(file), hash);
  return hash.digest("hex") === expected;
}

export class Snapshot {
  /** The submodules whose commits this machine does not have. */
  readonly missingSubmodules: string[] = [];
  #commit = "";
  #gitDir = "";

  /** `top` is the user's repository, and `dir` the folder that gets the commit's files. */
  constructor(
    private readonly top: string,
    readonly dir: string,
    private readonly options: CallOptions,
  ) {}

  /** Gives `dir` the commit's history and tags and, with `withFiles`, its own files, so that its metadata can be read. */
  async open(revision: string, { withFiles }: { withFiles: boolean }): Promise<void> {
    const ask = async (...args: string[]) => (await git(this.top, args, this.options)).trim();
    this.#commit = await ask("rev-parse", "--verify", `${revision}^{commit}`);
    this.#gitDir = await gitDirOf(this.top, this.options);
    await mkdir(this.dir, { recursive: true });
    await this.#git([
      "init",
      "--quiet",
      "--template=",
      `--object-format=${await ask("rev-parse", "--show-object-format")}`,
    ]);
    await this.#borrowObjects(this.#gitDir);
    const shallow = path.join(this.#gitDir, "shallow");
    if (existsSync(shallow)) await copyFile(shallow, path.join(this.dir, ".git", "shallow"));
    const tags = await git(
      this.top,
      ["for-each-ref", "--format=create %(refname) %(objectname)", "refs/tags"],
      this.options,
    );
    await this.#git(["update-ref", "--stdin"], { input: tags });
    await this.#git(["update-ref", "--no-deref", "HEAD", this.#commit]);
    const origin = await askGit(this.top, ["config", "remote.origin.url"], this.options);
    if (origin) await this.#git(["config", "--", "remote.origin.url", origin]);
    await this.#git(["read-tree", this.#commit]);
    if (withFiles) await this.#git(["checkout-index", "--all"]);
  }

  /** Writes the zip, with the files of submodules and the content of LFS files wherever this machine has them. */
  async archive(file: string, folderName: string): Promise<void> {
    const commit = this.#commit;
    if (await this.#fillIn({ commit, prefix: "", gitDirs: [this.#gitDir] })) {
      // The commit stays the one that is archived, so that the zip has its id and its time.
      const [whole, own] = [await this.#git(["write-tree"]), await this.#git(["rev-parse", `${commit}^{tree}`])];
      await this.#git(["replace", own.trim(), whole.trim()]);
    }
    await this.#git(["archive", "--format=zip", `--prefix=${folderName}/`, `--output=${file}`, commit]);
  }

  /** Replaces a part's pointers and submodules in the index by what they stand for. True if there were any. */
  async #fillIn(part: Part): Promise<boolean> {
    const listed = await this.#git(["ls-tree", "-r", "-l", "-z", part.commit]);
    const entries = [...listed.matchAll(/(\d+) \w+ (\w+) +(\S+)\t([^\0]*)\0/g)].map(
      ([, mode = "", id = "", size, file = ""]): TreeEntry => ({ mode, id, size: Number(size), file }),
    );
    let hasChanged = await this.#fillInLfs(part, entries);
    for (const entry of entries.filter(({ mode }) => mode === SUBMODULE_MODE)) {
      hasChanged = (await this.#fillInSubmodule(part, entry)) || hasChanged;
    }
    return hasChanged;
  }

  async #fillInLfs({ prefix, gitDirs }: Part, entries: readonly TreeEntry[]): Promise<boolean> {
    const small = entries.filter(({ size }) => size >= LFS_POINTER_SIZES.min && size <= LFS_POINTER_SIZES.max);
    const contents = await this.#git(["cat-file", "--batch"], { input: small.map(({ id }) => `${id}\n`).join("") });
    const pointers = new Map([...contents.matchAll(LFS_POINTER)].map(([, id, sha256 = ""]) => [id, sha256]));
    let updates = "";
    for (const { mode, id, file } of small) {
      const sha256 = pointers.get(id);
      if (sha256 === undefined) continue;
      const places = gitDirs.map((dir) =>
        path.join(dir, "lfs", "objects", sha256.slice(0, 2), sha256.slice(2, 4), sha256),
      );
      const stored = places.find((place) => existsSync(place));
      // A pointer that stays is found when the archive is inspected.
      if (!stored || !(await hasSha256(stored, sha256))) continue;
      const blob = await this.#git(["hash-object", "-w", "--no-filters", "--", stored]);
      updates += `${mode} ${blob.trim()}\t${prefix}${file}\0`;
    }
    await this.#git(["update-index", "-z", "--index-info"], { input: updates });
    return updates !== "";
  }

  async #fillInSubmodule(parent: Part, { id: commit, file }: TreeEntry): Promise<boolean> {
    const place = parent.prefix + file;
    const gitDirs = await this.#gitDirsOfSubmodule(parent, file);
    for (const dir of gitDirs) await this.#borrowObjects(dir);
    if ((await askGit(this.dir, ["rev-parse", "--verify", `${commit}^{commit}`], this.#gitOptions)) === undefined) {
      this.missingSubmodules.push(`${place}/`);
      return false;
    }
    await this.#git(["update-index", "--force-remove", "--", place]);
    await this.#git(["read-tree", `--prefix=${place}/`, commit]);
    await this.#fillIn({ commit, prefix: `${place}/`, gitDirs });
    return true;
  }

  /** Git keeps a submodule under its name, even after it has left the working copy. An old clone keeps it in its folder. */
  async #gitDirsOfSubmodule({ commit, prefix, gitDirs }: Part, file: string): Promise<string[]> {
    const query = ["config", "-z", `--blob=${commit}:.gitmodules`, "--get-regexp", "^submodule\\..*\\.path$"];
    const paths = ((await askGit(this.dir, query, this.#gitOptions)) ?? "").split("\0");
    const name = paths
      .find((entry) => entry.endsWith(`.path\n${file}`))
      ?.slice("submodule.".length, -`.path\n${file}`.length);
    const workingCopy = path.join(this.top, prefix, file);
    const checkedOut = existsSync(path.join(workingCopy, ".git")) ? [await gitDirOf(workingCopy, this.options)] : [];
    const byName = gitDirs.map((dir) => path.join(dir, "modules", name ?? file));
    return [...new Set([...checkedOut, ...byName])].filter((dir) => existsSync(path.join(dir, "objects")));
  }

  async #borrowObjects(gitDir: string): Promise<void> {
    const info = path.join(this.dir, ".git", "objects", "info");
    await mkdir(info, { recursive: true });
    await appendFile(path.join(info, "alternates"), `${path.join(gitDir, "objects")}\n`);
  }

  get #gitOptions(): GitOptions {
    return { signal: this.options.signal, env: ISOLATED, config: SETTINGS };
  }

  #git(args: readonly string[], { input }: Pick<GitOptions, "input"> = {}): Promise<string> {
    return git(this.dir, args, { ...this.#gitOptions, input });
  }
}
