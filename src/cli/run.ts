import { type Command, CommanderError } from "commander";
import { VERSION } from "../version.js";
import type { Context } from "./context.js";
import { Crash, type GlobalOptions, GRACE_MS, type Io } from "./io.js";
import { defineCommand, outline } from "./program.js";

const VERSION_STANDS_ALONE =
  "--version stands alone, and prints this program's. To set a record's, use --set version=TEXT; " +
  "to fetch one, use --record-version NAME.";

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
  const loadContext = async (options: GlobalOptions = program.opts()) => {
    (await import("./memory.js")).keepMemoryLow();
    const { Context } = await import("./context.js");
    context ??= new Context(io, options);
    return context;
  };
  try {
    await unlessAbandoned(dispatch(program, argv, io, loadContext), io.signal);
    if (io.signal.reason instanceof Crash) throw io.signal.reason;
    return context?.exitCode ?? 0;
  } catch (error) {
    if (error instanceof CommanderError && error.exitCode === 0) return 0;
    const { report } = await import("./output/report.js");
    // Parsing may have failed before it came to the flag.
    const json = argv.find((word) => word === "--json" || word === "--") === "--json";
    return report(error, await loadContext({ ...program.opts(), json }));
  }
}

async function dispatch(program: Command, argv: string[], io: Io, loadContext: () => Promise<Context>): Promise<void> {
  const { operands, unknown } = program.parseOptions(argv);
  const { version, json } = program.opts();
  const bare = operands.length + unknown.length === 0;
  if (version) {
    // `repo deposit --version 2` must not end well having deposited nothing.
    if (!bare) program.error(VERSION_STANDS_ALONE);
    io.stdout.write(`${json ? JSON.stringify({ version: VERSION }) : VERSION}\n`);
  } else if (bare) {
    if (json) program.error("Name a command.");
    if (!io.stdin.isTTY || !io.stdout.isTTY) program.help();
    const { openHome } = await import("./interactive/screens.js");
    await openHome(await loadContext());
  } else {
    const name = operands[0] === "help" ? operands[1] : operands[0];
    const command = program.commands.find((each) => each.name() === name);
    if (command) await defineCommand(command, await loadContext());
    await program.parseAsync(argv, { from: "user" });
  }
}

/** `work`, unless it goes on after the signal: it may be waiting on something that never looks at one. */
function unlessAbandoned(work: Promise<void>, signal: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    let timer: NodeJS.Timeout | undefined;
    const countDown = () => {
      timer = setTimeout(() => reject(signal.reason), GRACE_MS);
    };
    if (signal.aborted) countDown();
    else signal.addEventListener("abort", countDown);
    work.then(resolve, reject).finally(() => {
      clearTimeout(timer);
      signal.removeEventListener("abort", countDown);
    });
  });
}
