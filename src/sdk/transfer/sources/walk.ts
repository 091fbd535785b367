import {
  accessSync,
  constants,
  type Dirent,
  existsSync,
  readdirSync,
  readFileSync,
  realpathSync,
  type Stats,
  statSync,
} from "node:fs";
import path from "node:path";
import { setImmediate } from "node:timers/promises";
import { InputError, systemCode, throwIfAborted } from "../../errors.js";
import { mayBeInRepository } from "../../git.js";
import { normalKey, parentsOf } from "../../wire/file-keys.js";
import { isInside } from "../download/paths.js";
import { unreadable } from "./disk-file.js";
import type { Finding } from "./findings.js";
import { askGitAbout } from "./git-folder.js";
import { type IgnoreRules, isAskedFor, isExcluded, isTakenBack, parseRules } from "./ignore-rules.js";
import { hasSecretName, IGNORE_FILE, isClutter } from "./left-out.js";
import type { WalkOptions } from "./types.js";

/** The reasons for leaving a file out that a person should be told of. */
export type Omission = "secret" | "circular_link" | "special" | "empty" | "record_file";

export interface WalkListener {
  /** `file` is its real path. `isAllowed` is true if the user has asked for this very file, whatever it holds. */
  take(key: string, file: string, stats: Stats, isAllowed: boolean): void;
  omit?(why: Omission, key: string): void;
  /** Reports something that the user has to decide about before an upload. */
  doubt?(kind: Finding["kind"], key: string, detail?: string): void;
}

/** A folder that is being read. */
interface Place {
  dir: string;
  /** What the keys of its files start with. */
  prefix: string;
  /** The rules of the `.repoignore` files above it, the nearest first. */
  inherited: IgnoreRules[];
  /** The folders on the way to it, which show a link that leads in a circle. */
  ancestors: string[];
  /** The key of the folder above that git ignores, unless the user has said what to do with it. */
  ignoredAbove?: string;
}

/** The calls are synchronous, which is several times faster. After so many entries, other work gets a turn. */
const ENTRIES_PER_TURN = 500;

/** Runs a file system call, and words its failure for the user. */
function reading<T>(file: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    const hasBrokenName = systemCode(error) === "ENOENT" && file.includes("\ufffd");
    if (!hasBrokenName) throw unreadable(file, error);
    throw new InputError("bad_key", `The name of ${file} is not valid UTF-8.`, { hint: "Rename it." });
  }
}

/** Finds the files under one path. */
export class Walk {
  readonly #excluded: IgnoreRules[];
  readonly #recordKeys: Set<string> | undefined;
  readonly #ignoredByGit = new Set<string>();
  readonly #emptySubmodules = new Set<string>();
  #visited = 0;

  /**
   * `root` is a real path. `recordKeys` are given for a mirrored record. Its files were in a record once, so none of
   * them counts as clutter or as a secret, and a `.repoignore` among them is only a file.
   */
  constructor(
    private readonly root: string,
    private readonly options: WalkOptions & { ownFolders: readonly string[] },
    private readonly listener: WalkListener,
    private readonly recordKeys?: readonly string[],
  ) {
    this.#excluded = options.exclude?.length ? [parseRules("", options.exclude)] : [];
    const withFolders = (key: string) => [key, ...parentsOf(key).map((folder) => `${folder}/`)];
    this.#recordKeys = recordKeys && new Set(recordKeys.map(normalKey).flatMap(withFolders));
  }

  /** Takes the root as one file. A `.repoignore` beside it can allow what it holds, but cannot leave it out. */
  file(name: string, stats: Stats): void {
    const key = normalKey(name);
    if (!this.#admits(key, [name, path.basename(this.root)], this.#excluded)) return;
    this.#take(key, this.root, stats, [...this.#excluded, ...rulesIn(path.dirname(this.root))]);
  }

  /** Takes all that the root holds. */
  folder(): Promise<void> {
    const isMissing = (key: string) =>
      !key.endsWith("/") && !isExcluded(key, this.#excluded) && !existsSync(path.join(this.root, key));
    for (const key of this.recordKeys?.filter(isMissing) ?? []) this.listener.doubt?.("missing_from_mirror", key);
    return this.#visit({ dir: this.root, prefix: "", inherited: [], ancestors: [] });
  }

  async #visit(place: Place): Promise<void> {
    const { dir, prefix, inherited, ancestors } = place;
    const entries = reading(dir, () => readdirSync(dir, { withFileTypes: true }));
    const has = (wanted: string) => !this.#recordKeys && entries.some(({ name }) => name === wanted);
    const passedOn = has(IGNORE_FILE) ? [...rulesIn(dir, prefix), ...inherited] : inherited;
    const rules = [...this.#excluded, ...passedOn];
    const trail = [...ancestors, dir];
    if (has(".git") || (prefix === "" && !this.#recordKeys && mayBeInRepository(dir))) await this.#askGit(place);
    for (const entry of entries) {
      if (++this.#visited % ENTRIES_PER_TURN === 0) await setImmediate();
      throwIfAborted(this.options.signal);
      const key = prefix + normalKey(entry.name);
      const listedKey = entry.isDirectory() ? `${key}/` : key;
      const listed = path.join(dir, entry.name);
      if (!this.#admits(listedKey, [entry.name], rules) || this.#isOurOwn(listedKey, listed, rules)) continue;
      const ignored = this.#ignoredAs(listedKey, place, rules);
      if (ignored !== undefined && !this.#goesOnWithIgnored(ignored, entry, rules)) continue;
      const file = entry.isSymbolicLink() ? this.#follow(key, listed, rules) : listed;
      if (file === undefined) continue;
      const stats = reading(file, () => statSync(file));
      if (!stats.isDirectory()) {
        this.#take(key, file, stats, rules);
      } else if (trail.includes(file)) {
        this.listener.omit?.("circular_link", key);
      } else if (this.#emptySubmodules.has(listedKey)) {
        this.listener.doubt?.("empty_submodule", listedKey);
      } else if (!isExcluded(`${key}/`, rules)) {
        await this.#visit({
          dir: file,
          prefix: `${key}/`,
          inherited: passedOn,
          ancestors: trail,
          ignoredAbove: ignored,
        });
      }
    }
  }

  async #askGit({ dir, prefix }: Place): Promise<void> {
    const { ignored, emptySubmodules, failure } = await askGitAbout(dir, this.options);
    for (const name of emptySubmodules) this.#emptySubmodules.add(prefix + name);
    if (this.options.gitIgnored === "include") return;
    for (const name of ignored) this.#ignoredByGit.add(prefix + name);
    if (failure !== undefined) this.listener.doubt?.("git_failed", prefix, failure);
  }

  /** The key under which git ignores this entry, unless the user has taken it back. */
  #ignoredAs(key: string, { ignoredAbove }: Place, rules: IgnoreRules[]): string | undefined {
    const ignored = ignoredAbove ?? (this.#ignoredByGit.has(key) ? key : undefined);
    return ignored !== undefined && !isTakenBack(key, rules) ? ignored : undefined;
  }

  /** A folder is looked into, since all of it may be left out anyway, or some of it taken back. */
  #goesOnWithIgnored(ignoredKey: string, entry: Dirent, rules: IgnoreRules[]): boolean {
    const isToBeLeftOut = this.options.gitIgnored === "exclude";
    if (entry.isDirectory()) return !isToBeLeftOut || rules.some(({ spelledOut }) => spelledOut.size > 0);
    if (!isToBeLeftOut) this.listener.doubt?.("git_ignored", ignoredKey);
    return !isToBeLeftOut && entry.isFile();
  }

  /** True for our own settings and state, and for a record file in use. */
  #isOurOwn(key: string, file: string, rules: IgnoreRules[]): boolean {
    const { ownFolders, recordFiles } = this.options;
    const isRecordFile = recordFiles?.includes(file);
    if (!(isRecordFile || ownFolders.includes(file)) || this.#isWantedAnyway(key, rules)) return false;
    if (isRecordFile) this.listener.omit?.("record_file", key);
    return true;
  }

  #isWantedAnyway(key: string, rules: IgnoreRules[]): boolean {
    return this.#recordKeys?.has(key) || isAskedFor(key, rules);
  }

  /** A link has two `names`, its own and its target's, so that it cannot bring in what would be left out. */
  #admits(key: string, names: string[], rules: IgnoreRules[]): boolean {
    if (isExcluded(key, rules)) return false;
    if (this.#isWantedAnyway(key, rules)) return true;
    if (names.some(isClutter)) return false;
    if (!names.some(hasSecretName)) return true;
    this.listener.omit?.("secret", key);
    return false;
  }

  /** The real path that a link leads to, unless the link is left out. */
  #follow(key: string, link: string, rules: IgnoreRules[]): string | undefined {
    const target = targetOf(link);
    if (target === undefined || (!isInside(this.root, target) && !this.options.followLinks)) {
      // A link to a folder is left out by a pattern that ends in a slash too.
      if (!isExcluded(`${key}/`, rules)) this.listener.doubt?.(target ? "outside_link" : "broken_link", key);
      return undefined;
    }
    // git-annex keeps a data set's content under `.git`, so clutter on the way is allowed. A secret is not.
    const leadsToSecret = path.relative(this.root, target).split(path.sep).some(hasSecretName);
    if (!leadsToSecret || isAskedFor(key, rules)) return target;
    this.listener.omit?.("secret", key);
    return undefined;
  }

  #take(key: string, file: string, stats: Stats, rules: IgnoreRules[]): void {
    if (!stats.isFile()) this.listener.omit?.("special", key);
    else if (stats.size === 0 && this.options.skipEmpty) this.listener.omit?.("empty", key);
    else {
      reading(file, () => accessSync(file, constants.R_OK));
      const isWanted = this.#isWantedAnyway(key, rules);
      if (this.#recordKeys && !isWanted) this.listener.doubt?.("not_mirrored", key);
      this.listener.take(key, file, stats, isWanted);
    }
  }
}

function targetOf(link: string): string | undefined {
  try {
    return realpathSync(link);
  } catch {
    return undefined;
  }
}

/** The rules of a folder's `.repoignore`, if it has one. */
export function rulesIn(dir: string, prefix = ""): IgnoreRules[] {
  const file = path.join(dir, IGNORE_FILE);
  if (!existsSync(file)) return [];
  const text = reading(file, () => readFileSync(file, "utf8")).replace(/^\ufeff/, "");
  return [parseRules(prefix, text.split(/\r?\n/))];
}
