// Renders docs/commands.md from the commander program. `npm run docs` writes the page, and a test holds it to this.

/** `command` and all the visible commands under it. */
export function commandTree(command) {
  const visible = command.createHelp().visibleCommands(command);
  return [command, ...visible.filter((each) => command.commands.includes(each)).flatMap(commandTree)];
}

export const fullName = (command) =>
  command.parent ? `${fullName(command.parent)} ${command.name()}` : command.name();

/** What a command's help says after its options: its `notes`, and the lines of its `examples`. */
export function helpExtras(command) {
  let printed = "";
  command.configureOutput({ writeOut: (text) => (printed += text) }).outputHelp();
  const [notes, examples = ""] = printed.slice(command.helpInformation().length).split("\nExamples:\n");
  const [list, ...after] = examples.split("\n\n");
  const lines = list.split("\n").map((line) => line.trim());
  return { notes: [notes, ...after].join("\n\n").trim(), examples: lines.filter(Boolean) };
}

const prose = (text) =>
  text
    .replace(/\s*\n\s*/g, " ")
    .replace(/`[^`]*`|[<*]/g, (found) => (found.length > 1 ? found : `\\${found}`))
    .replaceAll("|", "\\|");
const code = (text) => `\`${text.replaceAll("|", "\\|")}\``;
const sentence = (text) => prose(text).replace(/^./, (first) => first.toUpperCase());
const block = (lines) => lines.map((line) => `    ${line}`.trimEnd()).join("\n");
const table = (head, rows) =>
  rows.length > 0 && [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");

function parameters(command) {
  const help = command.createHelp();
  const described = command.registeredArguments.filter((argument) => argument.description);
  const options = help.visibleOptions(command).filter(({ long }) => long !== "--help");
  return table(
    ["Argument or flag", "Meaning"],
    [
      ...described.map((argument) => [code(argument.name()), prose(help.argumentDescription(argument))]),
      ...options.map((option) => [code(option.flags), prose(help.optionDescription(option))]),
    ],
  );
}

function section(command) {
  const { notes, examples } = helpExtras(command);
  const aliases = command.aliases().map(code).join(", ");
  const hasOwnUse = command.commands.length === 0 || command.registeredArguments.length > 0;
  return [
    `${command.parent.parent ? "###" : "##"} ${fullName(command)}`,
    `${sentence(command.description())}.${aliases && ` Also ${aliases}.`}`,
    hasOwnUse && code(`${fullName(command)} ${command.usage()}`),
    parameters(command),
    notes && (/^ /m.test(notes) ? `\`\`\`text\n${notes}\n\`\`\`` : prose(notes)),
    hasOwnUse && block(examples),
  ];
}

export function commandsPage(program) {
  const index = program.commands.map((command, n) => [
    command.helpGroup() === program.commands[n - 1]?.helpGroup() ? "" : command.helpGroup().replace(/:$/, ""),
    `[${command.name()}](#repo-${command.name()})`,
    prose(command.description()),
  ]);
  const parts = [
    "<!-- Generated from the program's help by `npm run docs`. -->\n# Commands",
    "`repo` and `rdm-repo` are the same program. With no command, in a terminal, it opens the home screen.",
    table(["Group", "Command", "Purpose"], index),
    "## Flags of every command",
    parameters(program),
    ...commandTree(program).slice(1).flatMap(section),
  ];
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}
