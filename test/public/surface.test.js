// What the package offers is a promise. `surface.txt` lists it, and may only ever grow: `npm run docs` adds what is new.
import { readFileSync } from "node:fs";
import path from "node:path";
import { beforeAll, expect, test } from "vitest";
import { commandTree, fullName } from "../../scripts/commands-page.js";
import { PROJECT } from "../support/built.js";
import { describedProgram } from "../support/examples.js";
import { folder } from "../support/folder.js";
import { declarationLines, emitDeclarations, unexportedTypes } from "./declarations.js";

const SNAPSHOT = path.join(PROJECT, "test", "public", "surface.txt");

function commandLines(program) {
  return commandTree(program).flatMap((command) => {
    const name = fullName(command);
    const aliases = command.aliases().map((alias) => `command ${fullName(command.parent)} ${alias}`);
    const flags = command.options.flatMap(({ long, short }) => [long, short]).filter(Boolean);
    return [`command ${name}`, ...aliases, ...flags.map((flag) => `flag ${name} ${flag}`)];
  });
}

let declarations;
let offered;
const promised = readFileSync(SNAPSHOT, "utf8").split("\n").filter(Boolean);

beforeAll(async () => {
  declarations = folder();
  emitDeclarations(PROJECT, declarations);
  offered = new Set([...declarationLines(declarations), ...commandLines(await describedProgram())]);
});

test("no export, member, command or flag has been removed", () => {
  expect(promised.filter((line) => !offered.has(line))).toEqual([]);
});

test("the snapshot lists all that is offered; `npm run docs` adds to it", async () => {
  const lines = [...new Set([...promised, ...offered])].sort();
  await expect(`${lines.join("\n")}\n`).toMatchFileSnapshot(SNAPSHOT);
});

test("every type in a public signature is exported", () => {
  const missing = unexportedTypes(declarations).map(
    ({ name, file }) => `${name} in ${path.relative(declarations, file)}`,
  );
  expect(missing).toEqual([]);
});
