import { type Command, CommanderError } from "commander";
import type { Context } from "./context.js";
import type { GlobalOptions, Io } from "./io.js";
import { defineCommand, outline } from "./program.js";

/** Runs one command line and returns its exit code. Only the named command's code is loaded. */
export async function run(argv: string[], io: Io): Promise<number> {
  const program = outline((command) =>
    command.configureOutput({
      writeOut: (text) => io.stdout.write(text),
      writeErr: (text) => io.stderr.write(text),
      // Usage errors are reported like every other.
      outputError: () => {},
    }),
  );
  let context: Context | undefined;
  const loadContext = async (options: GlobalOptions) => {
    const { Context } = await import("./context.js");
    context ??= new Context(io, options);
    return context;
  };
  try {
    const { operands, unknown } = program.parseOptions(argv);
    const [first, second] = operands;
    const command = find(program, first === "help" ? second : first);
    if (command) await defineCommand(command, await loadContext(program.opts()));
    if (first === undefined && unknown.length === 0) {
      if (!io.stdin.isTTY || !io.stdout.isTTY || program.opts().json) program.help();
      const { openHome } = await import("./screens.js");
      await openHome(await loadContext(program.opts()));
    } else {
      await program.parseAsync([...operands, ...unknown], { from: "user" });
    }
    return context?.exitCode ?? 0;
  } catch (error) {
    if (error instanceof CommanderError && error.exitCode === 0) return 0;
    const { report } = await import("./report.js");
    return report(error, await loadContext({ ...program.opts(), json: argv.includes("--json") }));
  }
}

function find(program: Command, name: string | undefined): Command | undefined {
  return program.commands.find((command) => command.name() === name);
}
