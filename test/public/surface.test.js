// What the manual shows is a promise. `surface.txt` lists it, and may only ever grow: `npm run docs` adds what is new.
import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { commandTree, fullName } from "../../scripts/commands-page.js";
import { createClient } from "../../src/index.js";
import { builtBin, PROJECT } from "../support/built.js";
import { describedProgram } from "../support/examples.js";
import { folder, writeFiles } from "../support/folder.js";
import { methodsOf } from "../support/methods.js";

const SNAPSHOT = path.join(PROJECT, "test", "public", "surface.txt");
const read = (...parts) => readFileSync(path.join(PROJECT, ...parts), "utf8");
const pages = readdirSync(path.join(PROJECT, "docs")).filter((name) => name.endsWith(".md"));
const manual = [read("README.md"), ...pages.map((name) => read("docs", name))].join("\n");

const exported = [...read("src", "index.ts").matchAll(/^export (?:type )?\{([^}]*)\}/gm)].flatMap(([, list]) =>
  list.match(/\b(?!type\b)\w+/g),
);

function commandLines(program) {
  return commandTree(program).flatMap((command) => {
    const name = fullName(command);
    const aliases = command.aliases().map((alias) => `command ${fullName(command.parent)} ${alias}`);
    const flags = command.options.flatMap(({ long, short }) => [long, short]).filter(Boolean);
    return [`command ${name}`, ...aliases, ...flags.map((flag) => `flag ${name} ${flag}`)];
  });
}

const promised = readFileSync(SNAPSHOT, "utf8").split("\n").filter(Boolean);
const offered = new Set([
  ...exported.map((name) => `export ${name}`),
  ...methodsOf(createClient({ url: "https://repo.test" })).map(([name]) => `method ${name}`),
  ...commandLines(await describedProgram()),
]);

test("no export, method, command or flag has been removed", () => {
  expect(promised.filter((line) => !offered.has(line))).toEqual([]);
});

test("the snapshot lists all that is offered; `npm run docs` adds to it", async () => {
  const lines = [...new Set([...promised, ...offered])].sort();
  await expect(`${lines.join("\n")}\n`).toMatchFileSnapshot(SNAPSHOT);
});

test("the manual names every export", () => {
  expect(exported.filter((name) => !new RegExp(`\`${name}\\b`).test(manual))).toEqual([]);
});

/** What the examples take as given. */
const GIVEN = `
  import type * as sdk from "rdm-repo";
  declare global {
    const repo: sdk.RepoClient, draft: sdk.RepoRecord, id: string, url: string, sandboxToken: string, zenodoToken: string, title: string, publisher: string, summary: unknown;
    const creators: NonNullable<sdk.RecordData["creators"]>, signal: AbortSignal;
    const onProgress: (event: sdk.TransferEvent) => void, askTheUser: (summary: sdk.PublicSummary) => Promise<boolean>;
    const createClient: typeof sdk.createClient, RepoError: typeof sdk.RepoError;
  }`;

test("the manual's examples compile under the settings of `tsc --init`", () => {
  const examples = [...manual.matchAll(/^```[jt]s\n(.*?)^```/gms)].map(([, code], index) => [`${index}.ts`, code]);
  expect(examples.length).toBeGreaterThan(10);
  const dir = folder({ ...Object.fromEntries(examples), "given.d.ts": GIVEN, "package.json": '{"type":"module"}' });
  const tsc = path.join(PROJECT, "node_modules", "typescript", "bin", "tsc");
  // The declarations go under node_modules, where they find zod.
  const types = path.join(path.dirname(builtBin()), "types");
  execFileSync(process.execPath, [tsc, "-p", "tsconfig.build.json", "--outDir", types], { cwd: PROJECT });
  execFileSync(process.execPath, [tsc, "--init"], { cwd: dir });
  const paths = { "rdm-repo": [`${types}/index.d.ts`], "rdm-repo/practice": [`${types}/practice/index.d.ts`] };
  const compilerOptions = {
    paths,
    noEmit: true,
    types: ["node"],
    typeRoots: [path.join(PROJECT, "node_modules/@types")],
  };
  writeFiles(dir, { "examples.json": JSON.stringify({ extends: "./tsconfig.json", compilerOptions }) });
  const { stdout, status } = spawnSync(process.execPath, [tsc, "-p", "examples.json"], { cwd: dir, encoding: "utf8" });
  expect([stdout, status]).toEqual(["", 0]);
});
