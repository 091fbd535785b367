import { type Command, InvalidArgumentError, Option } from "commander";
import { type CsvCell, toCsv } from "../../sdk/batch/csv.js";
import type { RepoClient } from "../../sdk/client.js";
import type { AccessSettings } from "../../sdk/endpoints/access.js";
import { type Grant, type GrantOptions, granteeName } from "../../sdk/endpoints/grants.js";
import { type LinkSummary, withoutSecret } from "../../sdk/endpoints/links.js";
import { inParallel } from "../../sdk/in-parallel.js";
import { htmlToText } from "../../sdk/metadata/values/html.js";
import { accessStatus } from "../../sdk/rules/access.js";
import { communitiesOf } from "../../sdk/rules/record-values.js";
import { GRANT_PERMISSIONS, LINK_EXPIRATIONS, PERMISSION_MEANINGS } from "../../sdk/rules/sharing.js";
import type { User } from "../../sdk/wire/schemas.js";
import type { Context } from "../context.js";
import { type GroupFlags, namedPeopleAndGroups, peopleAndGroups } from "../flags/people.js";
import { table } from "../output/table.js";
import { type Define, examples } from "../program.js";
import { forEachRecord, RECORD_LIST_ARGUMENT, RECORDS_ARGUMENT, readRecordList } from "../several.js";

const LEVELS_HELP = [
  "\nLevels:",
  ...table(Object.entries(PERMISSION_MEANINGS).map(([level, meaning]) => [`  ${level}`, meaning])),
].join("\n");

const recordsAndPeople = (command: Command) => peopleAndGroups(command.argument("<record>", RECORD_LIST_ARGUMENT));
const levelOption = () => new Option("-p, --permission <level>", "what they may do").choices(GRANT_PERMISSIONS);
const nameOf = (grant: Grant) => `${grant.type === "group" ? "The group " : ""}${granteeName(grant)}`;
const fullName = ({ name, you }: User) => `${name}${you ? " (you)" : ""}`;

function settingsLines(settings: AccessSettings): string[] {
  const { allow_user_requests, allow_guest_requests, accept_conditions_text, secret_link_expiration: days } = settings;
  return table([
    ["Users may ask for access", allow_user_requests ? "yes" : "no"],
    ["Guests may ask for access", allow_guest_requests ? "yes" : "no"],
    ["A guest's link lasts", days === 0 ? "for ever" : `${days} days`],
    ["Conditions", htmlToText(accept_conditions_text ?? "") || "none"],
  ]);
}

function expiryText({ expires, expired }: LinkSummary): string {
  if (!expires) return "never expires";
  return `${expired ? "expired" : "expires"} ${expires}`;
}

function listSharing(context: Context, refs: string | string[]): Promise<void> {
  return forEachRecord(
    context,
    refs,
    async ({ ref, client }) => {
      const sharing = await (await client()).access.sharing(ref, { signal: context.signal });
      const { record, owner, people, groups, links, settings } = sharing;
      const rows = [
        ...(owner ? [["person", owner.username ?? owner.id, "owner", fullName(owner)]] : []),
        ...people.map((grant) => ["person", granteeName(grant), grant.permission, fullName(grant)]),
        ...groups.map((grant) => ["group", grant.name, grant.permission, grant.description]),
        ...links.map((link) => ["link", link.name || link.id, link.permission, expiryText(link)]),
      ];
      return {
        data: { id: record.id, owner: owner ?? null, people, groups, links: links.map(withoutSecret), settings },
        lines: [...table(rows), "", ...settingsLines(settings)],
        summary: rows
          .map(([kind, name, level, more]) => `${kind} ${name} (${level}${kind === "link" ? `, ${more}` : ""})`)
          .join(", "),
      };
    },
    { onlyReads: true },
  );
}

/** One row for each way in which someone can reach each record. It is printed only if every record could be read. */
async function printAudit(context: Context, given: string[]): Promise<void> {
  const refs = await readRecordList(context, given);
  const rows = new Map<string, CsvCell[][]>();
  await inParallel(refs, context, async (ref) => {
    const repo = await context.sharedClient((await context.server(ref))?.url, () => context.client(ref));
    const { record, owner, people, groups, links } = await repo.access.sharing(ref, { signal: context.signal });
    const ways = [
      ...(owner ? [["person", owner.username ?? owner.id, "owner"]] : []),
      ...[...people, ...groups].map((grant) => [grant.type, granteeName(grant), grant.permission]),
      ...communitiesOf(record).map(({ slug }) => ["community", slug, "curate"]),
      ...links.map((link) => ["link", link.name || link.id, link.permission, link.expires ?? "never"]),
    ];
    const about = [record.id, record.metadata.title, accessStatus(record.access)];
    rows.set(
      ref,
      ways.map(([kind, name, level, expires]) => [...about, kind, name, level, expires]),
    );
  });
  const headings = ["id", "title", "access", "kind", "name", "level", "expires"];
  context.out.result(undefined, await toCsv([headings, ...refs.flatMap((ref) => rows.get(ref) ?? [])]));
}

function parseDays(value: string): number {
  if (!/^(\d+d?|never)$/.test(value)) throw new InvalidArgumentError(`Choose from ${LINK_EXPIRATIONS.join(", ")}.`);
  return Number.parseInt(value, 10) || 0;
}

function defineGrants(command: Command, context: Context): void {
  const { signal } = context;
  const give = (verb: "add" | "update") => (records: string, people: string[], flags: GroupFlags & GrantOptions) => {
    const who = namedPeopleAndGroups(people, flags);
    const { permission, notify, message } = flags;
    return forEachRecord(context, records, async ({ ref, client }) => {
      const grants = await (await client()).grants[verb](ref, who, { permission, notify, message, signal });
      return { data: grants, lines: grants.map((grant) => `${nameOf(grant)} can now ${grant.permission} it.`) };
    });
  };

  const add = recordsAndPeople(command.command("add"))
    .description("share records, in all their versions, with people or groups")
    .addOption(levelOption().default("view"))
    .option("--notify", "have the server write to each new person")
    .option("--message <text>", "a note for that mail; implies --notify")
    .addHelpText("after", LEVELS_HELP)
    .action(give("add"));
  examples(
    add,
    "repo share add abcde-12345 colleague --permission edit --notify",
    "repo share add abcde-12345,fghij-67890 --group lab",
  );

  const set = recordsAndPeople(command.command("set"))
    .description("change the level of people or groups who have access")
    .addOption(levelOption().makeOptionMandatory())
    .addHelpText("after", LEVELS_HELP)
    .action(give("update"));
  examples(set, "repo share set abcde-12345 colleague --permission manage");

  const remove = recordsAndPeople(command.command("rm"))
    .description("take access away from people or groups")
    .action(async (records: string, people: string[], flags: GroupFlags) => {
      const who = namedPeopleAndGroups(people, flags);
      const revoked: Grant[] = [];
      let repo: RepoClient | undefined;
      await forEachRecord(context, records, async ({ ref, client, several }) => {
        repo = await client();
        const grants = await repo.grants.delete(ref, who, { ifShared: several, signal });
        revoked.push(...grants);
        const lines = grants.map((grant) => `${nameOf(grant)} no longer has the level ${grant.permission}.`);
        return { data: grants, lines: grants.length > 0 ? lines : "It was not shared with them." };
      });
      // A mistyped name is shared with on no record, and that must not pass for success.
      for (const one of who) await repo?.grants.resolve(one, revoked, { signal });
    });
  examples(remove, "repo share rm abcde-12345 colleague --group lab", "repo ls --ids | repo share rm - colleague");
}

interface SettingsFlags {
  userRequests?: boolean;
  guestRequests?: boolean;
  conditions?: string;
  linkExpiry?: number;
}

function defineSettings(command: Command, context: Context): void {
  const { signal } = context;
  const settings = command
    .command("settings")
    .description("show who may ask for the restricted files, or change what is named")
    .argument("<record...>", RECORDS_ARGUMENT)
    .option("--user-requests", "let users ask for access")
    .option("--no-user-requests", "do not let them")
    .option("--guest-requests", "let guests ask, who get a secret link if you accept")
    .option("--no-guest-requests", "do not let them")
    .option("--conditions <text>", 'what whoever asks must accept; "" for nothing')
    .option(
      "--link-expiry <days>",
      `how long a guest's link lasts: ${LINK_EXPIRATIONS.join(", ")}; 0 is for ever`,
      parseDays,
    )
    .action((records: string[], flags: SettingsFlags) => {
      const change = {
        allow_user_requests: flags.userRequests,
        allow_guest_requests: flags.guestRequests,
        conditions: flags.conditions,
        secret_link_expiration: flags.linkExpiry,
      };
      const changesSomething = Object.values(change).some((value) => value !== undefined);
      return forEachRecord(context, records, async ({ ref, client }) => {
        const { access } = await client();
        const current = changesSomething
          ? await access.updateSettings(ref, { ...change, signal })
          : await access.settings(ref, { signal });
        const lines = settingsLines(current);
        return { data: current, lines, summary: lines.map((line) => line.replace(/ {2,}/, ": ")).join("; ") };
      });
    });
  examples(
    settings,
    "repo share settings abcde-12345",
    `repo share settings abcde-12345 --user-requests --conditions "For research use only."`,
  );
}

export const define: Define = (command, context) => {
  command.argument("[record]", "opens the share screen for it");
  command.option("--plain", "ask in lines of questions and answers, as for a screen reader");
  command.action(async (ref: string | undefined, { plain }: { plain?: boolean }) => {
    if (ref === undefined) return command.help({ error: true });
    const { options, io } = context;
    const canShowScreen = (plain || (io.stdin.isTTY && io.stdout.isTTY)) && !options.json;
    if (!canShowScreen) return listSharing(context, ref);
    const { openShare } = await import("../interactive/screens.js");
    await openShare(context, ref);
  });
  const ls = command
    .command("ls")
    .description("list the owner, people, groups, links and settings")
    .argument("<record...>", RECORDS_ARGUMENT)
    .addOption(
      new Option("--format <format>", "a table to read, or CSV with a row for each way in").choices(["table", "csv"]),
    )
    .action((records: string[], { format }: { format?: string }) =>
      format === "csv" && !context.options.json ? printAudit(context, records) : listSharing(context, records),
    );
  examples(ls, "repo share ls abcde-12345", "repo ls --ids | repo share ls - --format csv");
  defineGrants(command, context);
  defineSettings(command, context);
  examples(
    command,
    "repo share abcde-12345",
    "repo share add abcde-12345 colleague --permission edit",
    "repo share ls abcde-12345 --json",
  );
};
