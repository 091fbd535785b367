import { existsSync, readFileSync } from "node:fs";
import path from "node:path";

// The command line imports the SDK through `sdk/index.ts`. esbuild would then load everything that this file exports
// for every command. This build step points each import at the file that defines the name, so a command loads only
// what it uses.

/** Where a name is defined, and what it is called there. */
interface Origin {
  file: string;
  name: string;
}

const INDEX_IMPORT = /^import \{([^}]*)\} from "(\.[^"]*\/index\.js)";/gm;
const RE_EXPORT = /^export (?:\*|\{([^}]*)\}) from "(\.[^"]*)";/gm;
const DECLARATION = /^export (?:async )?(?:abstract )?(?:function\*?|class|const|let) (\w+)/gm;

const HTML_PARSER = path.resolve("node_modules/htmlparser2/dist/esm");

/** Two libraries have an index too. Each of these imports is replaced by one that brings in only what is used. */
const LIBRARY_PARTS: [whole: string, part: string][] = [
  ['import { z } from "zod";', 'import * as z from "zod";'],
  ['import { Parser } from "htmlparser2";', `import { Parser } from ${JSON.stringify(`${HTML_PARSER}/Parser.js`)};`],
  [
    'import { Tokenizer } from "htmlparser2";',
    `import Tokenizer from ${JSON.stringify(`${HTML_PARSER}/Tokenizer.js`)};`,
  ],
];

export function sourceFile(importer: string, specifier: string): string {
  const file = path.resolve(path.dirname(importer), specifier).replace(/\.js$/, ".ts");
  return existsSync(file) ? file : `${file}x`;
}

/** The values in the braces of an import or an export, each as its name there and its name here. */
function valuesIn(list: string): [there: string, here: string][] {
  const entries = list.split(",").map((entry) => entry.trim());
  return entries
    .filter((entry) => entry && !entry.startsWith("type "))
    .map((entry) => {
      const [there = entry, here = there] = entry.split(" as ");
      return [there, here];
    });
}

const knownExports = new Map<string, Map<string, Origin>>();

function exportsOf(file: string): Map<string, Origin> {
  const known = knownExports.get(file);
  if (known) return known;
  const origins = new Map<string, Origin>();
  knownExports.set(file, origins);
  const source = readFileSync(file, "utf8");
  for (const [, name = ""] of source.matchAll(DECLARATION)) origins.set(name, { file, name });
  for (const [, list, specifier = ""] of source.matchAll(RE_EXPORT)) {
    const target = sourceFile(file, specifier);
    const inner = exportsOf(target);
    if (list === undefined) for (const [name, origin] of inner) origins.set(name, origin);
    else
      for (const [there, here] of valuesIn(list)) origins.set(here, inner.get(there) ?? { file: target, name: there });
  }
  return origins;
}

export function withDirectImports(file: string, source: string): string {
  const withLibraryParts = LIBRARY_PARTS.reduce((text, [whole, part]) => text.replace(whole, part), source);
  return withLibraryParts.replace(INDEX_IMPORT, (_, list: string, specifier: string) => {
    const index = sourceFile(file, specifier);
    const imports = valuesIn(list).map(([there, here]) => {
      const origin = exportsOf(index).get(there) ?? { file: index, name: there };
      return `import { ${origin.name} as ${here} } from ${JSON.stringify(origin.file)};`;
    });
    return imports.join("\n");
  });
}
