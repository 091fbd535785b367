import { Command } from "commander";
import { CATALOGUE } from "./catalogue.js";
import type { Context } from "./context.js";

/** What each file in `commands/` exports as `define`: it adds arguments, options, subcommands and the action. */
export type Define = (command: Command, context: Context) => void;

/** The program with every command named but none defined, which is all that `repo --help` needs. */
export function outline(configure: (program: Command) => void = () => {}): Command {
  const program = new Command("repo")
    .description("Publish research data to an InvenioRDM repository, such as Zenodo.")
    .option("-V, --version", "print the version of this program")
    .option("--url <url>", "the server (or INVENIO_URL); the token is INVENIO_TOKEN or the profile's")
    .option("--profile <name>", "a saved or built-in server (or INVENIO_PROFILE)")
    .option("--practice", "use the embedded practice repository, where nothing is really published")
    .option("--json", "print one JSON document")
    .option("-y, --yes", "do not ask before what cannot be undone")
    .option("--verbose", "log each request, with secrets hidden")
    .option("--locale <locale>", "the language of the terminal UI and of vocabularies")
    .option("--timeout <seconds>", "how long nothing may move before a request is retried (default: 60)")
    .option("--retry-for <time>", "how long to keep retrying through an outage, such as 90s or 2h (default: 15m)")
    .configureHelp({ showGlobalOptions: true })
    .helpCommand(true)
    .exitOverride();
  configure(program);
  for (const [heading, commands] of Object.entries(CATALOGUE)) {
    for (const [name, summary] of Object.entries(commands))
      program.command(name).description(summary).helpGroup(heading);
  }
  return examples(
    program,
    "repo deposit ./data --meta record.yaml --practice",
    "repo login --profile zenodo",
    "repo help deposit",
  );
}

/** Loads one command's file and lets it define itself. */
export async function defineCommand(command: Command, context: Context): Promise<void> {
  const module: { define: Define } = await import(`./commands/${command.name()}.ts`);
  module.define(command, context);
  command.hook("preAction", (_, running) => {
    context.command = running;
  });
}

/** Adds examples to a command's help. Each is a whole command line that works. */
export function examples(command: Command, ...lines: string[]): Command {
  return command.addHelpText("after", `\nExamples:\n${lines.map((line) => `  ${line}`).join("\n")}`);
}
