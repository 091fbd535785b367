import type { Command, Option } from "commander";
import type { Context } from "../context.js";
import { defineCommand, outline } from "../program.js";
import { Config } from "../settings/config.js";

/** A word that may come next, and what it means. */
export type Candidate = [word: string, description: string];

function subcommands(command: Command): Candidate[] {
  return command
    .createHelp()
    .visibleCommands(command)
    .map((each) => [each.name(), each.description()]);
}

function optionsOf(command: Command): Option[] {
  const help = command.createHelp();
  // The help leaves out each `--no-` flag to stay short.
  const negations = command.options.filter((option) => option.hidden && option.negate);
  return [...help.visibleOptions(command), ...negations, ...(command.parent ? optionsOf(command.parent) : [])];
}

async function profileNames({ io }: Context): Promise<Candidate[]> {
  const config = await Config.open(io.env).catch(() => undefined);
  return Object.entries(config?.profiles ?? {}).map(([name, { url }]) => [name, url]);
}

const plain = (words: readonly string[] = []) => words.map((word): Candidate => [word, ""]);

async function valuesOf(option: Option | undefined, context: Context): Promise<Candidate[]> {
  return option?.long === "--profile" ? profileNames(context) : plain(option?.argChoices);
}

async function candidates(before: string[], current: string, context: Context): Promise<Candidate[]> {
  const program = outline();
  let command = program;
  let awaited: Option | undefined;
  let position = 0;
  const option = (flag: string) => optionsOf(command).find(({ long, short }) => flag === long || flag === short);
  for (const word of before) {
    if (word === "--") return [];
    if (awaited) awaited = undefined;
    else if (word.startsWith("-")) awaited = option(word)?.required ? option(word) : undefined;
    else if (command !== program || word !== "help") {
      const next = command.commands.find((each) => position === 0 && [each.name(), ...each.aliases()].includes(word));
      if (next && command === program) await defineCommand(next, context);
      if (next) command = next;
      else position++;
    }
  }

  if (awaited) return valuesOf(awaited, context);
  const flag = /^(--[^=]+)=/.exec(current)?.[1];
  if (flag) return (await valuesOf(option(flag), context)).map(([value, text]) => [`${flag}=${value}`, text]);
  if (current.startsWith("-")) return optionsOf(command).map(({ long, description }) => [long ?? "", description]);
  const argument = command.registeredArguments[position];
  const namesProfile = command.parent?.name() === "profile" && command.name() !== "add" && argument?.name() === "name";
  if (namesProfile) return profileNames(context);
  return [...(position === 0 ? subcommands(command) : []), ...plain(argument?.argChoices)];
}

const WORD_BREAKS = /^[:=@]+$/;

/**
 * bash cuts words at `:`, `=` and `@`, so `https://host` arrives as three. This joins them again, except that
 * `--flag=value` becomes the flag and its value.
 */
function rejoin(pieces: readonly string[]): string[] {
  const words: string[] = [];
  let continuesWord = false;
  for (const piece of pieces) {
    const previous = words.at(-1);
    const isBreak = WORD_BREAKS.test(piece);
    if (piece === "=" && !continuesWord && previous?.startsWith("--")) words.push("");
    else if (previous !== undefined && (isBreak || continuesWord)) words[words.length - 1] = previous + piece;
    else words.push(piece);
    continuesWord = isBreak;
  }
  return words;
}

/** What the last of `pieces`, typed after `repo`, may become. Where there is nothing, the shell offers files. */
export async function complete(pieces: string[], context: Context): Promise<Candidate[]> {
  const before = rejoin(pieces);
  const current = before.pop() ?? "";
  const all = new Map(await candidates(before, current, context));
  return [...all].filter(([word]) => word.startsWith(current));
}
