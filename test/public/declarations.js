// Reads the package's type declarations. The compiler prints them in a very regular form, which is all that this knows.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import path from "node:path";

const ENTRIES = { "rdm-repo": "index.d.ts", "rdm-repo/practice": "practice/index.d.ts" };
const DECLARATION = /^(?:export )?(?:declare )?(?:abstract )?(class|interface|type|function|const) (\w+)/;
const NAMES_FROM_FILE = /^(?:import|export)(?: type)? (?:\*|\{(.*)\}) from "(\.[^"]*)";/;

/** Compiles the declarations of the project in `projectDir` into `outDir`. */
export function emitDeclarations(projectDir, outDir) {
  const tsc = path.join(projectDir, "node_modules", "typescript", "bin", "tsc");
  const flags = ["-p", "tsconfig.build.json", "--outDir", outDir];
  execFileSync(process.execPath, [tsc, ...flags], { cwd: projectDir });
}

const modules = new Map();

/** A file's own declarations, the names that it takes from other files, and the files that it exports whole. */
function readModule(file) {
  if (modules.has(file)) return modules.get(file);
  const module = { declared: new Map(), borrowed: new Map(), exportedWhole: [] };
  const source = readFileSync(file, "utf8").replace(/\/\*\*.*?\*\//gs, "");
  const exportedByName = [...source.matchAll(/^export (?:type )?\{(.*)\};/gm)].flatMap(([, list]) =>
    list.match(/\w+/g),
  );
  for (const text of source.split(/\n(?=[a-z])/).map((statement) => statement.trim())) {
    const [, kind, name] = DECLARATION.exec(text) ?? [];
    const [, list, specifier] = NAMES_FROM_FILE.exec(text) ?? [];
    if (name) module.declared.set(name, { file, kind, name, text: (module.declared.get(name)?.text ?? "") + text });
    if (!specifier) continue;
    const target = declarationFile(file, specifier);
    if (list === undefined) module.exportedWhole.push(target);
    for (const entry of list?.split(",").filter((each) => each.trim()) ?? []) {
      const [there, here = there] = entry.replace("type ", "").trim().split(" as ");
      const isExported = text.startsWith("export") || exportedByName.includes(here);
      module.borrowed.set(here, { file: target, name: there, isExported });
    }
  }
  modules.set(file, module);
  return module;
}

function declarationFile(importer, specifier) {
  return path.resolve(path.dirname(importer), specifier.replace(/\.js$/, ".d.ts"));
}

/** The declaration that `name` means inside `file`, if it is one of the project's. */
function resolve(file, name) {
  const { declared, borrowed, exportedWhole } = readModule(file);
  if (declared.has(name)) return declared.get(name);
  if (borrowed.has(name)) return resolve(borrowed.get(name).file, borrowed.get(name).name);
  const offersIt = (other) => readModule(other).borrowed.get(name)?.isExported !== false;
  return exportedWhole
    .filter(offersIt)
    .map((other) => resolve(other, name))
    .find(Boolean);
}

/** The project's declarations that a piece of `file` mentions. */
function mentionedIn(file, text) {
  const inline = /import\("(\.[^"]*)"\)\.(\w+)/g;
  const imported = [...text.matchAll(inline)].map(([, from, name]) => resolve(declarationFile(file, from), name));
  const named =
    text
      .replace(inline, "")
      .replace(/keyof typeof \w+/g, "")
      .replace(/"[^"]*"/g, "")
      .match(/(?<![.\w])[A-Z]\w*\b(?!\??:)/g) ?? [];
  return [...imported, ...named.map((name) => resolve(file, name))].filter(Boolean);
}

/** Every export of the package, with the entry point that has it. */
export function publicDeclarations(dir) {
  return Object.entries(ENTRIES).flatMap(([entry, name]) => {
    const file = path.join(dir, name);
    const source = readFileSync(file, "utf8");
    const listed = [...source.matchAll(/^export (?:type )?\{(.*)\}/gm)].flatMap(([, list]) => list.split(","));
    const declared = [...source.matchAll(/^export (?:declare )?(?:class|interface|type|function|const) (\w+)/gm)];
    const names = [...listed.map((item) => item.trim().split(" ").at(-1)), ...declared.map(([, each]) => each)];
    return names.filter(Boolean).map((each) => ({ entry, name: each, declaration: resolve(file, each) }));
  });
}

/** The types that a public signature mentions, directly or through others, and that a program cannot import. */
export function unexportedTypes(dir) {
  const exported = new Set(publicDeclarations(dir).map(({ declaration }) => declaration));
  const reached = new Set(exported);
  for (const { file, text } of reached) {
    for (const other of mentionedIn(file, text)) reached.add(other);
  }
  return [...reached].filter((declaration) => declaration.kind !== "const" && !exported.has(declaration));
}

/** The properties and methods of a type with its inherited ones, or the choices of a union. */
function membersOf({ file, kind, name, text }) {
  const hasBody = kind === "class" || kind === "interface";
  const head = hasBody ? text.slice(0, text.indexOf("{")) : text.split("\n")[0];
  const own = [...text.matchAll(/^ {4}(?:readonly |get |static )?"?([\w-]+)"?\??[:(<]/gm)].map(([, member]) => member);
  const quoted = [...head.matchAll(/"([\w-]+)"/g)].map(([, word]) => word);
  // `keyof typeof TABLE` has the table's keys as its choices.
  const bases = mentionedIn(file, head.replace("keyof typeof", "").replace(/\bPick<.*?>/g, "")).filter(
    (base) => base.name !== name,
  );
  const inherited = bases.flatMap(membersOf);
  if (/\bPick</.test(head)) return [...own, ...quoted, ...inherited];
  if (/\bOmit</.test(head)) return [...own, ...inherited.filter((member) => !quoted.includes(member))];
  const choices = hasBody ? [] : quoted;
  return [...own.filter((member) => member !== "constructor"), ...choices, ...inherited];
}

/** One line for each export and for each of its members, such as `rdm-repo DepositOptions.prune`. */
export function declarationLines(dir) {
  const exported = publicDeclarations(dir);
  // A type that is reachable without being exported, such as the class of `client.files`, is promised too.
  const reachable = unexportedTypes(dir).map((declaration) => ({ name: declaration.name, declaration }));
  const members = [...exported, ...reachable]
    .filter(({ declaration }) => declaration.kind !== "function")
    .flatMap(({ name, declaration }) => membersOf(declaration).map((member) => `member ${name}.${member}`));
  return [...exported.map(({ entry, name }) => `export ${entry} ${name}`), ...members];
}
