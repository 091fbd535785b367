import { type Command, InvalidArgumentError, Option } from "commander";
import {
  type AccessSettings,
  GRANT_PERMISSIONS,
  type Grant,
  type GranteeRef,
  type GrantOptions,
  granteeName,
  htmlToText,
  InputError,
  LINK_EXPIRATIONS,
  PERMISSION_MEANINGS,
  type User,
  withoutSecret,
} from "../../sdk/index.js";
import type { Context } from "../context.js";
import { collect } from "../flags/values.js";
import { RECORD_ARGUMENT } from "../output/record-text.js";
import { table } from "../output/table.js";
import { type Define, examples } from "../program.js";

const LEVELS = `\nLevels:\n${table(Object.entries(PERMISSION_MEANINGS).map(([level, meaning]) => [`  ${level}`, meaning])).join("\n")}`;

type WhoFlags = { group?: string[] };

function whoArguments(command: Command): Command {
  return command
    .argument("<record>", RECORD_ARGUMENT)
    .argument("[people...]", "by user name, e-mail address or id")
    .option("-g, --group <name>", "a group; can be repeated", collect);
}

function whoOf(people: string[], { group: groups = [] }: WhoFlags): GranteeRef[] {
  if (people.length + groups.length === 0) {
    throw new InputError("usage", "Nobody is named.", {
      hint: "Name people after the record, or a group with --group.",
    });
  }
  return [...people.map((person) => ({ person })), ...groups.map((group) => ({ group }))];
}

const levelOption = () => new Option("-p, --permission <level>", "what they may do").choices(GRANT_PERMISSIONS);
const called = (grant: Grant) => `${grant.type === "group" ? "The group " : ""}${granteeName(grant)}`;
const described = ({ name, you }: User) => `${name}${you ? " (you)" : ""}`;

function settingsLines(settings: AccessSettings): string[] {
  const { allow_user_requests, allow_guest_requests, accept_conditions_text, secret_link_expiration: days } = settings;
  return table([
    ["Users may ask for access", allow_user_requests ? "yes" : "no"],
    ["Guests may ask for access", allow_guest_requests ? "yes" : "no"],
    ["A guest's link lasts", days === 0 ? "for ever" : `${days} days`],
    ["Conditions", htmlToText(accept_conditions_text ?? "") || "none"],
  ]);
}

async function list(context: Context, ref: string): Promise<void> {
  const repo = await context.client(ref);
  const { record, owner, people, groups, links, settings } = await repo.access.sharing(ref, { signal: context.signal });
  const rows = [
    ...(owner ? [["person", owner.username ?? owner.id, "owner", described(owner)]] : []),
    ...people.map((grant) => ["person", granteeName(grant), grant.permission, described(grant)]),
    ...groups.map((grant) => ["group", grant.name, grant.permission, grant.description]),
    ...links.map(({ id, name, permission, expires, expired }) => [
      "link",
      name || id,
      permission,
      expires ? `${expired ? "expired" : "expires"} ${expires}` : "never expires",
    ]),
  ];
  context.out.result(
    { id: record.id, owner: owner ?? null, people, groups, links: links.map(withoutSecret), settings },
    [...table(rows), "", ...settingsLines(settings)],
  );
}

function days(value: string): number {
  if (!/^(\d+d?|never)$/.test(value)) throw new InvalidArgumentError(`Choose from ${LINK_EXPIRATIONS.join(", ")}.`);
  return Number.parseInt(value, 10) || 0;
}

function defineGrants(command: Command, context: Context): void {
  const { signal, out } = context;
  const give = (verb: "add" | "update") => async (ref: string, people: string[], flags: WhoFlags & GrantOptions) => {
    const who = whoOf(people, flags);
    const grants = await (await context.client(ref)).grants[verb](ref, who, { ...flags, signal });
    out.result(
      grants,
      grants.map((grant) => `${called(grant)} can now ${grant.permission} it.`),
    );
  };

  const add = whoArguments(command.command("add"))
    .description("share a record, in all its versions, with people or groups")
    .addOption(levelOption().default("view"))
    .option("--notify", "have the server write to each new person")
    .option("--message <text>", "a note for that mail; implies --notify")
    .addHelpText("after", LEVELS)
    .action(give("add"));
  examples(
    add,
    "repo share add abcde-12345 colleague --permission edit --notify",
    "repo share add abcde-12345 --group lab",
  );

  const set = whoArguments(command.command("set"))
    .description("change the level of people or groups who have access")
    .addOption(levelOption().makeOptionMandatory())
    .addHelpText("after", LEVELS)
    .action(give("update"));
  examples(set, "repo share set abcde-12345 colleague --permission manage");

  const remove = whoArguments(command.command("rm"))
    .description("take access away from people or groups")
    .action(async (ref: string, people: string[], flags: WhoFlags) => {
      const who = whoOf(people, flags);
      const grants = await (await context.client(ref)).grants.delete(ref, who, { signal });
      out.result(
        grants,
        grants.map((grant) => `${called(grant)} no longer has the level ${grant.permission}.`),
      );
    });
  examples(remove, "repo share rm abcde-12345 colleague --group lab");
}

interface SettingsFlags {
  userRequests?: boolean;
  guestRequests?: boolean;
  conditions?: string;
  linkExpiry?: number;
}

function defineSettings(command: Command, context: Context): void {
  const { signal, out } = context;
  const settings = command
    .command("settings")
    .description("show who may ask for the restricted files, or change what is named")
    .argument("<record>", RECORD_ARGUMENT)
    .option("--user-requests", "let users ask for access")
    .option("--no-user-requests", "do not let them")
    .option("--guest-requests", "let guests ask, who get a secret link if you accept")
    .option("--no-guest-requests", "do not let them")
    .option("--conditions <text>", 'what whoever asks must accept; "" for nothing')
    .option(
      "--link-expiry <days>",
      `how long a guest's link lasts: ${LINK_EXPIRATIONS.join(", ")}; 0 is for ever`,
      days,
    )
    .action(async (ref: string, flags: SettingsFlags) => {
      const { access } = await context.client(ref);
      const change = {
        allow_user_requests: flags.userRequests,
        allow_guest_requests: flags.guestRequests,
        conditions: flags.conditions,
        secret_link_expiration: flags.linkExpiry,
      };
      const named = Object.values(change).some((value) => value !== undefined);
      const now = await (named ? access.updateSettings(ref, { ...change, signal }) : access.settings(ref, { signal }));
      out.result(now, settingsLines(now));
    });
  examples(
    settings,
    "repo share settings abcde-12345",
    `repo share settings abcde-12345 --user-requests --conditions "For research use only."`,
  );
}

export const define: Define = (command, context) => {
  command.argument("[record]", "opens the share screen for it").action(async (ref: string | undefined) => {
    if (ref === undefined) return command.help({ error: true });
    if (context.options.json || !context.io.stdin.isTTY || !context.io.stdout.isTTY) return list(context, ref);
    const { openShare } = await import("../interactive/screens.js");
    await openShare(context, ref);
  });
  const ls = command
    .command("ls")
    .description("list the owner, people, groups, links and settings")
    .argument("<record>", RECORD_ARGUMENT)
    .action((ref: string) => list(context, ref));
  examples(ls, "repo share ls abcde-12345");
  defineGrants(command, context);
  defineSettings(command, context);
  examples(
    command,
    "repo share abcde-12345",
    "repo share add abcde-12345 colleague --permission edit",
    "repo share ls abcde-12345 --json",
  );
};
