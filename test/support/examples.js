import { commandTree, helpExtras } from "../../scripts/commands-page.js";
import { Context } from "../../src/cli/context.js";
import { defineCommand, outline } from "../../src/cli/program.js";

/** Every command defined, with no streams: enough to describe and to parse, not to run. */
export async function describedProgram() {
  const program = outline();
  const context = new Context({ env: {} }, {});
  await Promise.all(program.commands.map((command) => defineCommand(command, context)));
  return program;
}

/** Every example in the help, once. */
export async function allExamples() {
  return [...new Set(commandTree(await describedProgram()).flatMap((command) => helpExtras(command).examples))];
}

/** An example as a shell would read it: the arguments after `repo`, and the file on its standard input. */
export function readExample(line) {
  const words = (/^(?:source <|eval "\$)\((.*)\)/.exec(line)?.[1] ?? line).match(/(?:"[^"]*"|'[^']*'|\S)+/g);
  const start = words.indexOf("repo");
  if (start < 0) throw new Error(`This example does not run repo: ${line}`);
  const end = words.findIndex((word, at) => at > start && /^([<>|&]+$|#)/.test(word));
  return {
    args: words.slice(start + 1, end < 0 ? undefined : end).map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2")),
    stdinFile: words[end] === "<" ? words[end + 1] : undefined,
  };
}
