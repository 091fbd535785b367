import path from "node:path";
import ignore, { type Ignore } from "ignore";
import { normalKey } from "../../wire/file-keys.js";

/** The patterns of one `.repoignore`, or of the `exclude` option. */
export interface IgnoreRules {
  /** What the keys start with in the folder that the patterns are relative to. */
  prefix: string;
  matcher: Ignore;
  /** The names that a `!` line spells out. A wildcard is not enough to take a secret. */
  spelledOut: Set<string>;
}

export function parseRules(prefix: string, patterns: readonly string[]): IgnoreRules {
  const lines = patterns.map(normalKey);
  const names = lines.filter((line) => line.startsWith("!")).map((line) => path.posix.basename(line.slice(1).trim()));
  const matcher = ignore({ ignorecase: false, allowRelativePaths: true }).add(lines);
  return { prefix, matcher, spelledOut: new Set(names) };
}

/** The first rules that mention the key decide. A folder's key ends in a slash. */
export function isExcluded(key: string, rules: readonly IgnoreRules[]): boolean {
  for (const { prefix, matcher } of rules) {
    const { ignored, unignored } = matcher.test(key.slice(prefix.length));
    if (ignored || unignored) return ignored;
  }
  return false;
}

/** Whether a `!` line names this very file, which takes it even if it looks like clutter or a secret. */
export function isAskedFor(key: string, rules: readonly IgnoreRules[]): boolean {
  const name = path.posix.basename(key);
  return rules.some(
    ({ prefix, matcher, spelledOut }) => spelledOut.has(name) && matcher.test(key.slice(prefix.length)).unignored,
  );
}

/** True if any `!` line takes the key. Unlike a secret, what git ignores can be taken with a wildcard. */
export function isTakenBack(key: string, rules: readonly IgnoreRules[]): boolean {
  return rules.some(({ prefix, matcher }) => matcher.test(key.slice(prefix.length)).unignored);
}
