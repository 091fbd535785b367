// The command line's words for the options and methods that the SDK's advice names.
import type { Command } from "commander";
import { type MethodName, type OptionName, type OptionValue, reword } from "../sdk/advice.js";

/** The words in capitals are filled in from the left, as far as the advice knows them. */
const COMMANDS: Record<MethodName, string> = {
  "access.set": "access set RECORD --files restricted --all-versions --publish",
  batchTemplate: "batch --template",
  "communities.add": "community add RECORD COMMUNITY",
  "communities.members.list": "community members COMMUNITY",
  "communities.search": "community search",
  "deletion.reasons": "vocab removal-reasons",
  "dois.reserve": "doi reserve RECORD",
  "drafts.delete": "draft delete RECORD",
  "drafts.diff": "diff RECORD",
  "drafts.linkTerms": "check --fix",
  "drafts.publish": "publish RECORD",
  "files.delete": "files rm RECORD KEY",
  "files.download": "download RECORD",
  "files.list": "files ls RECORD",
  "files.listZip": "cat RECORD KEY --members",
  "files.raiseQuota": "files quota RECORD SIZE",
  "files.read": "cat RECORD KEY",
  "files.unlock": "files unlock RECORD",
  "files.upload": "files add RECORD URL --key NAME",
  "files.verify": "verify RECORD PATH",
  "grants.add": "share add RECORD PERSON",
  "grants.list": "share ls RECORD",
  initRecordFile: "init",
  mirror: "mirror FOLDER",
  pin: "fetch RECORD FOLDER",
  pullTable: "pull RECORD --table FILE",
  "records.mine": "ls",
  "requests.list": "request ls",
  "requests.timeline": "request show REQUEST",
  "reviews.cancel": "review cancel RECORD",
  "reviews.get": "review status RECORD",
  "reviews.remove": "review rm RECORD",
  "reviews.set": "review set RECORD COMMUNITY",
  "reviews.submit": "review submit RECORD",
  "versions.create": "version new RECORD",
  "versions.list": "version ls RECORD",
  "vocabularies.all": "vocab KIND",
};

/** Other options have the flag of their own name. */
const FLAGS: Partial<Record<OptionName, string>> = {
  fullName: "--name",
  retryForMs: "--retry-for",
  timeoutMs: "--timeout",
};

/** What is set in another way than by a flag. */
const SETTINGS: Partial<Record<OptionName, string>> = {
  token: "`repo login` or INVENIO_TOKEN",
  maxFiles: "`repo profile set NAME --max-files N`",
  maxStorage: "`repo profile set NAME --max-storage SIZE`",
};

/** Where one command has a way of its own, or none. */
const EXCEPTIONS: Record<
  string,
  Partial<Record<OptionName | MethodName, (value?: OptionValue) => string | undefined>>
> = {
  batch: {
    record: (id = "the record's id") => `${id} in the row's \`record\` column`,
    new: () => "`new` in the row's `record` column",
    "drafts.diff": () => undefined,
  },
  copy: { "drafts.diff": () => undefined },
  release: { "drafts.diff": () => undefined },
  pull: { overwrite: () => "--force" },
};

/** A value as it is typed. A number is a size, such as `1.5GB`. */
function typed(value: OptionValue): string {
  if (typeof value === "number") {
    const power = Math.min(Math.floor(Math.log10(Math.max(value, 1)) / 3), 4);
    return `${value / 1000 ** power}${["B", "kB", "MB", "GB", "TB"][power]}`;
  }
  const text = String(value);
  return /^[\w=./:@…-]*$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

function hasFlag(command: Command | null, flag: string): boolean {
  return command !== null && (command.options.some(({ long }) => long === flag) || hasFlag(command.parent, flag));
}

/** Advice with flags and commands. Given the running `command`, it leaves out the ways on that this one lacks. */
export function forCommandLine(advice: string, command?: Command): string {
  const exceptions = command?.parent?.parent ? {} : (EXCEPTIONS[command?.name() ?? ""] ?? {});
  return reword(advice, {
    option(name, value) {
      if (exceptions[name]) return exceptions[name](value);
      if (SETTINGS[name]) return SETTINGS[name];
      const flag = FLAGS[name] ?? `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
      if (command && !hasFlag(command, flag)) return undefined;
      if (value === undefined) return flag;
      return Array.isArray(value) ? `\`${flag} ${typed(value)}\`` : `${flag} ${typed(value)}`;
    },
    method(name, known) {
      if (exceptions[name]) return exceptions[name]();
      const unused = known.map(typed);
      return `\`repo ${COMMANDS[name].replace(/\b[A-Z]+\b/g, (placeholder) => unused.shift() ?? placeholder)}\``;
    },
  });
}
