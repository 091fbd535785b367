import { readdirSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { commandsPage, commandTree, fullName, helpExtras } from "../../scripts/commands-page.js";
import { PROJECT } from "../support/built.js";
import { describedProgram, readExample } from "../support/examples.js";
import { formattedMarkdown } from "../support/markdown.js";

const program = await describedProgram();
const commands = commandTree(program);

/** The full name of the command that `line` would run. Throws where commander would not accept the line. */
async function commandRunBy(line) {
  const fresh = await describedProgram();
  let reached;
  for (const command of commandTree(fresh)) {
    command.configureOutput({ writeOut() {}, writeErr() {} });
    command.hook("preAction", (_, acting) => {
      reached = fullName(acting);
      throw new Error("Parsed.");
    });
  }
  await fresh.parseAsync(readExample(line).args, { from: "user" }).catch((error) => {
    if (error.exitCode === 0) reached = "repo";
    if (!reached) throw new Error(`${line}: ${error.message}`);
  });
  return reached;
}

test.each(commands.map((command) => [fullName(command), command]))(
  "`%s` has examples that parse, and one of them is about it",
  async (name, command) => {
    const reached = await Promise.all(helpExtras(command).examples.map(commandRunBy));
    expect(reached).toContainEqual(expect.stringMatching(`^${name}( |$)`));
  },
);

test("an example with a slip would not pass", async () => {
  await expect(commandRunBy("repo deposit --pubilsh")).rejects.toThrow("unknown option");
  await expect(commandRunBy("repo files add")).rejects.toThrow("missing required argument");
});

test("no command has a flag that a global one would take from it", () => {
  const flagsOf = ({ options }) => options.flatMap(({ long, short }) => [long, short]).filter(Boolean);
  const taken = commands.slice(1).flatMap((command) =>
    flagsOf(command)
      .filter((flag) => flagsOf(program).includes(flag))
      .map((flag) => `${fullName(command)} ${flag}`),
  );
  expect(taken).toEqual([]);
});

test("every file in commands/ is a command of the catalogue", () => {
  const files = readdirSync(path.join(PROJECT, "src", "cli", "commands"));
  expect(files.sort()).toEqual(program.commands.map((command) => `${command.name()}.ts`).sort());
});

test("docs/commands.md agrees with the help; `npm run docs` writes it", async () => {
  const page = formattedMarkdown(commandsPage(program));
  await expect(page).toMatchFileSnapshot(path.join(PROJECT, "docs", "commands.md"));
});
