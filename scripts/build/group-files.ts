import { readFileSync } from "node:fs";
import path from "node:path";
import { sourceFile, withDirectImports } from "./skip-index-files.js";

// esbuild makes one output file for each set of sources that the same lazy imports lead to. A mere check would load
// 80 of them, and Node spends over a millisecond on each. So sources that are mostly needed together form a group, and
// whatever imports one of them is made to import them all. esbuild then keeps the group in one file.

/** Each group is these sources, and everything that they import which no earlier group holds. */
const GROUP_ROOTS = [
  ["src/version.ts"],
  // What every command needs of the SDK.
  [
    "src/sdk/errors.ts",
    "src/sdk/text.ts",
    "src/sdk/profile.ts",
    "src/sdk/folders.ts",
    "src/sdk/transfer/size.ts",
    "src/sdk/endpoints/record-ref.ts",
  ],
  ["src/sdk/deposit/inspect/check-record.ts", "src/sdk/metadata/read/layers.ts"],
  ["src/sdk/state/lock.ts", "src/sdk/wire/record.ts"],
  ["src/sdk/client.ts"],
  ["src/sdk/deposit/attempt.ts", "src/sdk/transfer/sources/walk.ts"],
  ["src/sdk/transfer/download/download.ts"],
  ["src/cli/io.ts"],
  ["src/cli/run.ts"],
  ["src/cli/context.ts"],
].map((roots) => roots.map((root) => path.resolve(root)));

const STATIC_IMPORT = /^(?:import|export) (?!type )(?:\{[^}]*\}|\*) from "([^"]*)";/gm;

const knownImports = new Map<string, string[]>();

/** The project's own sources that this one imports when it is loaded. */
function importsOf(file: string): string[] {
  const known = knownImports.get(file);
  if (known) return known;
  const source = withDirectImports(file, readFileSync(file, "utf8"));
  const specifiers = [...source.matchAll(STATIC_IMPORT)].map(([, specifier = ""]) => specifier);
  const imports = specifiers.filter((name) => /^\.|\.tsx?$/.test(name)).map((name) => sourceFile(file, name));
  knownImports.set(file, imports);
  return imports;
}

/** These sources, and all that they lead to. */
function reachedFrom(files: string[]): Set<string> {
  const reached = new Set(files);
  for (const file of reached) for (const imported of importsOf(file)) reached.add(imported);
  return reached;
}

const groups = GROUP_ROOTS.map((roots) => ({ roots, reached: reachedFrom(roots) }));

const groupOf = (file: string) => groups.find(({ reached }) => reached.has(file));

export const isInGroup = (file: string): boolean => groupOf(file) !== undefined;

/** The statements that import the whole of each group which this source leads to. */
export function groupImportsFor(file: string): string {
  const needed = new Set([...reachedFrom([file])].map(groupOf));
  // A whole group may lead to more groups than its one source did.
  for (const group of needed) for (const reached of group?.reached ?? []) needed.add(groupOf(reached));
  const roots = groups.filter((group) => needed.has(group)).flatMap((group) => group.roots);
  return roots.map((root) => `import ${JSON.stringify(root)};`).join("");
}
