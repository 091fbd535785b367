import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { commandTree, fullName } from "../../scripts/commands-page.js";
import { forCommandLine } from "../../src/cli/advice.js";
import * as sdk from "../../src/index.js";
import { METHODS, method, OPTIONS, option } from "../../src/sdk/advice.js";
import { PROJECT } from "../support/built.js";
import { describedProgram } from "../support/examples.js";
import { methodsOf } from "../support/methods.js";

const commands = new Map(commandTree(await describedProgram()).map((command) => [fullName(command), command]));
const flagsOf = (command) => (command ? [...command.options.map(({ long }) => long), ...flagsOf(command.parent)] : []);

/** The commands and flags in `advice` that do not exist. A flag outside a quoted command must be one of `shownBy`. */
function unknownIn(advice, shownBy) {
  const missing = (text, command) =>
    (text.match(/(?<![\w-])--[a-z][a-z-]*/g) ?? []).filter(
      (flag) => flag !== "--help" && !flagsOf(command).includes(flag),
    );
  const quoted = [...advice.matchAll(/`(repo (?!cannot )[a-z][^`]*)`/g)].flatMap(([, line]) => {
    const [, first, second] = line.split(" ");
    const command = commands.get(`repo ${first} ${second}`) ?? commands.get(`repo ${first}`);
    const lacksSubcommand =
      command?.commands.length > 0 && /^[a-z-]+$/.test(second ?? "") && !command.registeredArguments[0];
    const isKnown = first === "help" || (command && !(lacksSubcommand && !second.startsWith("-")));
    return isKnown ? missing(line, command).map((flag) => `${flag} in ${line}`) : [line];
  });
  return [...quoted, ...(shownBy ? missing(advice.replace(/`repo [^`]*`/g, ""), shownBy) : [])];
}

test("every flag and command that a hint can name exists on the command that shows it", () => {
  const references = [...OPTIONS.map((name) => option(name)), ...METHODS.map((name) => method(name))];
  const advice = references.map((reference) => `Try ${reference}.`).join(" ");
  for (const [name, command] of commands) expect(unknownIn(forCommandLine(advice, command), command), name).toEqual([]);
  const shown = [...commands.values()].map((command) => forCommandLine(advice, command)).join(" ");
  expect(references.filter((reference) => !shown.includes(forCommandLine(reference)))).toEqual([]);
  expect(unknownIn("Add --zip, or run `repo files drop`.", commands.get("repo copy"))).toHaveLength(2);
});

test("every command that the source quotes exists, with its flags", () => {
  const source = path.join(PROJECT, "src");
  const files = readdirSync(source, { recursive: true }).filter((name) => /\.tsx?$/.test(name));
  const texts = files.map((name) => readFileSync(path.join(source, name), "utf8").replaceAll("\\`", "`"));
  expect(texts.flatMap((text) => text.split("\n")).flatMap((line) => unknownIn(line))).toEqual([]);
});

test("every method that a hint can name exists", () => {
  const client = sdk.createClient({ url: "https://repo.test" });
  const offered = [...methodsOf(client).map(([name]) => name), ...Object.keys(sdk)];
  expect(METHODS.filter((name) => !offered.includes(name))).toEqual([]);
});

test.each([
  ["repo deposit", "Add --record a1. Or add --zip. `repo diff a1` shows it."],
  ["repo copy", "Add --record a1."],
  ["repo batch", "Add a1 in the row's `record` column. Or add --zip."],
])("%s gives the ways on that it has", (name, expected) => {
  const hint = `Add ${option("record", "a1")}. Or add ${option("zip")}. ${method("drafts.diff", "a1")} shows it.`;
  expect(hint).toBe('Add `record: "a1"`. Or add `zip`. `drafts.diff("a1")` shows it.');
  expect(forCommandLine(hint, commands.get(name))).toBe(expected);
});
