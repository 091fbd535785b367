import { accessSync, constants, readdirSync, readFileSync, realpathSync, type Stats, statSync } from "node:fs";
import path from "node:path";
import { setImmediate } from "node:timers/promises";
import ignore, { type Ignore } from "ignore";
import { InputError, systemCode, throwIfAborted } from "../../errors.js";
import { normalKey } from "../../wire/file-keys.js";
import { isInside } from "../download/paths.js";
import { DiskFile, unreadable } from "./disk-file.js";
import { hasSecretName, holdsPrivateKey, IGNORE_FILE, isClutter } from "./left-out.js";
import type { ScanOptions } from "./types.js";

export interface WalkListener {
  take(file: DiskFile): void;
  omit(why: Omission, key: string): void;
}

/** Why something was left out that a person should hear of. */
export type Omission = "secret" | "outside_link" | "broken_link" | "special" | "empty";

/** One `.repoignore`, or the `exclude` option. */
interface Rules {
  /** The key prefix of the folder that its patterns start from. */
  base: string;
  matcher: Ignore;
  /** The names that a `!` line spells out. A wildcard is not enough to take a secret. */
  named: Set<string>;
}

function rulesOf(base: string, patterns: readonly string[]): Rules {
  const lines = patterns.map(normalKey);
  const named = lines.filter((line) => line.startsWith("!")).map((line) => path.posix.basename(line.slice(1).trim()));
  return { base, matcher: ignore({ ignorecase: false, allowRelativePaths: true }).add(lines), named: new Set(named) };
}

function reading<T>(file: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (systemCode(error) !== "ENOENT" || !file.includes("\ufffd")) throw unreadable(file, error);
    throw new InputError("bad_key", `The name of ${file} is not valid UTF-8.`, { hint: "Rename it." });
  }
}

/** Finds the files under one path. The calls are synchronous, which is several times faster, with pauses between. */
export class Walk {
  readonly #rootPrefix: string;
  readonly #excluded: Rules[];
  #visited = 0;

  constructor(
    /** A real path. */
    private readonly root: string,
    private readonly options: ScanOptions,
    private readonly listener: WalkListener,
  ) {
    this.#rootPrefix = root + path.sep;
    this.#excluded = options.exclude?.length ? [rulesOf("", options.exclude)] : [];
  }

  /** Takes the root as one file. */
  file(name: string, stats: Stats): void {
    const key = normalKey(name);
    if (this.#admits(key, [name, path.basename(this.root)], this.#excluded)) {
      this.#take(key, this.root, stats, this.#excluded);
    }
  }

  /** Takes what a folder holds. `inherited` has the nearest rules first; `above` are the folders on the way here. */
  async folder(dir = this.root, base = "", inherited: Rules[] = [], above: string[] = []): Promise<void> {
    const entries = reading(dir, () => readdirSync(dir, { withFileTypes: true }));
    const ignoreFile = path.join(dir, IGNORE_FILE);
    const own = entries.some(({ name }) => name === IGNORE_FILE)
      ? [rulesOf(base, reading(ignoreFile, () => readFileSync(ignoreFile, "utf8")).split(/\r\n|\n|^\ufeff/))]
      : [];
    const passedOn = [...own, ...inherited];
    const rules = [...this.#excluded, ...passedOn];
    const trail = [...above, dir];
    for (const entry of entries) {
      if (++this.#visited % 500 === 0) await setImmediate();
      throwIfAborted(this.options.signal);
      const key = base + normalKey(entry.name);
      if (!this.#admits(entry.isDirectory() ? `${key}/` : key, [entry.name], rules)) continue;
      const listed = path.join(dir, entry.name);
      const file = entry.isSymbolicLink() ? this.#follow(key, listed, rules) : listed;
      if (file === undefined) continue;
      const stats = reading(file, () => statSync(file));
      if (!stats.isDirectory()) this.#take(key, file, stats, rules);
      else if (trail.includes(file)) this.listener.omit("broken_link", key);
      else if (!isExcluded(`${key}/`, rules)) await this.folder(file, `${key}/`, passedOn, trail);
    }
  }

  /** `names` are all that it goes by: a link must not bring in what would be left out under its own name. */
  #admits(key: string, names: string[], rules: Rules[]): boolean {
    if (isExcluded(key, rules)) return false;
    if (isAskedFor(key, rules)) return true;
    if (names.some(isClutter)) return false;
    if (!names.some(hasSecretName)) return true;
    this.listener.omit("secret", key);
    return false;
  }

  #follow(key: string, link: string, rules: Rules[]): string | undefined {
    let target: string;
    try {
      target = realpathSync(link);
    } catch {
      return void this.listener.omit("broken_link", key);
    }
    if (!isInside(this.root, target) && !this.options.followLinks) return void this.listener.omit("outside_link", key);
    // git-annex keeps a data set's content under `.git`, so only secrets count here.
    const secret = path.relative(this.root, target).split(path.sep).some(hasSecretName);
    return secret && !isAskedFor(key, rules) ? void this.listener.omit("secret", key) : target;
  }

  #take(key: string, file: string, stats: Stats, rules: Rules[]): void {
    if (!stats.isFile()) this.listener.omit("special", key);
    else if (stats.size === 0 && this.options.skipEmpty) this.listener.omit("empty", key);
    else if (!isAskedFor(key, rules) && reading(file, () => holdsPrivateKey(file, stats.size)))
      this.listener.omit("secret", key);
    else {
      reading(file, () => accessSync(file, constants.R_OK));
      this.listener.take(new DiskFile(key, file, stats, this.#rootPrefix));
    }
  }
}

/** The first rules with an opinion decide. A folder's key ends in a slash. */
function isExcluded(key: string, rules: Rules[]): boolean {
  for (const { base, matcher } of rules) {
    const { ignored, unignored } = matcher.test(key.slice(base.length));
    if (ignored || unignored) return ignored;
  }
  return false;
}

function isAskedFor(key: string, rules: Rules[]): boolean {
  return rules.some(
    ({ base, matcher, named }) => named.has(path.posix.basename(key)) && matcher.test(key.slice(base.length)).unignored,
  );
}
