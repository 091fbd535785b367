import { accessSync, constants, readdirSync, readFileSync, realpathSync, type Stats, statSync } from "node:fs";
import path from "node:path";
import { setImmediate } from "node:timers/promises";
import { InputError, systemCode, throwIfAborted } from "../../errors.js";
import { normalKey, parentsOf } from "../../wire/file-keys.js";
import { isInside } from "../download/paths.js";
import { unreadable } from "./disk-file.js";
import { type IgnoreRules, isAskedFor, isExcluded, parseRules } from "./ignore-rules.js";
import { hasSecretName, holdsPrivateKey, IGNORE_FILE, isClutter } from "./left-out.js";
import type { ScanOptions } from "./types.js";

/** The reasons for leaving a file out that a person should be told of. */
export type Omission = "secret" | "outside_link" | "broken_link" | "special" | "empty";

export interface WalkListener {
  /** `file` is its real path. */
  take(key: string, file: string, stats: Stats): void;
  omit(why: Omission, key: string): void;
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
  #visited = 0;

  /**
   * `root` is a real path. `recordKeys` are given for a mirrored record. Its files were in a record once, so none of
   * them counts as clutter or as a secret, and a `.repoignore` among them is only a file.
   */
  constructor(
    private readonly root: string,
    private readonly options: ScanOptions,
    private readonly listener: WalkListener,
    recordKeys?: readonly string[],
  ) {
    this.#excluded = options.exclude?.length ? [parseRules("", options.exclude)] : [];
    const withFolders = (key: string) => [key, ...parentsOf(key).map((folder) => `${folder}/`)];
    this.#recordKeys = recordKeys && new Set(recordKeys.map(normalKey).flatMap(withFolders));
  }

  /** Takes the root as one file. */
  file(name: string, stats: Stats): void {
    const key = normalKey(name);
    if (this.#admits(key, [name, path.basename(this.root)], this.#excluded)) {
      this.#take(key, this.root, stats, this.#excluded);
    }
  }

  /** Takes all that the root holds. */
  folder(): Promise<void> {
    return this.#visit({ dir: this.root, prefix: "", inherited: [], ancestors: [] });
  }

  async #visit({ dir, prefix, inherited, ancestors }: Place): Promise<void> {
    const entries = reading(dir, () => readdirSync(dir, { withFileTypes: true }));
    const hasIgnoreFile = !this.#recordKeys && entries.some(({ name }) => name === IGNORE_FILE);
    const passedOn = hasIgnoreFile ? [readIgnoreFile(dir, prefix), ...inherited] : inherited;
    const rules = [...this.#excluded, ...passedOn];
    const trail = [...ancestors, dir];
    for (const entry of entries) {
      if (++this.#visited % ENTRIES_PER_TURN === 0) await setImmediate();
      throwIfAborted(this.options.signal);
      const key = prefix + normalKey(entry.name);
      if (!this.#admits(entry.isDirectory() ? `${key}/` : key, [entry.name], rules)) continue;
      const listed = path.join(dir, entry.name);
      const file = entry.isSymbolicLink() ? this.#follow(key, listed, rules) : listed;
      if (file === undefined) continue;
      const stats = reading(file, () => statSync(file));
      if (!stats.isDirectory()) {
        this.#take(key, file, stats, rules);
      } else if (trail.includes(file)) {
        this.listener.omit("broken_link", key);
      } else if (!isExcluded(`${key}/`, rules)) {
        await this.#visit({ dir: file, prefix: `${key}/`, inherited: passedOn, ancestors: trail });
      }
    }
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
    this.listener.omit("secret", key);
    return false;
  }

  /** The real path that a link leads to, unless the link is left out. */
  #follow(key: string, link: string, rules: IgnoreRules[]): string | undefined {
    const target = targetOf(link);
    const omission = target === undefined ? "broken_link" : this.#reasonNotToFollow(key, target, rules);
    if (!omission) return target;
    this.listener.omit(omission, key);
    return undefined;
  }

  #reasonNotToFollow(key: string, target: string, rules: IgnoreRules[]): Omission | undefined {
    if (!isInside(this.root, target) && !this.options.followLinks) return "outside_link";
    // git-annex keeps a data set's content under `.git`, so clutter on the way is allowed. A secret is not.
    const leadsToSecret = path.relative(this.root, target).split(path.sep).some(hasSecretName);
    return leadsToSecret && !isAskedFor(key, rules) ? "secret" : undefined;
  }

  #take(key: string, file: string, stats: Stats, rules: IgnoreRules[]): void {
    const omission = this.#reasonNotToTake(key, file, stats, rules);
    if (omission) {
      this.listener.omit(omission, key);
      return;
    }
    reading(file, () => accessSync(file, constants.R_OK));
    this.listener.take(key, file, stats);
  }

  #reasonNotToTake(key: string, file: string, stats: Stats, rules: IgnoreRules[]): Omission | undefined {
    if (!stats.isFile()) return "special";
    if (stats.size === 0 && this.options.skipEmpty) return "empty";
    if (this.#isWantedAnyway(key, rules)) return undefined;
    return reading(file, () => holdsPrivateKey(file, stats.size)) ? "secret" : undefined;
  }
}

function targetOf(link: string): string | undefined {
  try {
    return realpathSync(link);
  } catch {
    return undefined;
  }
}

function readIgnoreFile(dir: string, prefix: string): IgnoreRules {
  const file = path.join(dir, IGNORE_FILE);
  const text = reading(file, () => readFileSync(file, "utf8")).replace(/^\ufeff/, "");
  return parseRules(prefix, text.split(/\r?\n/));
}
