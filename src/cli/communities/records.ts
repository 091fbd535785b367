import type { Command } from "commander";
import type { SubmitOptions } from "../../sdk/endpoints/communities.js";
import { requestUrl } from "../../sdk/endpoints/requests.js";
import { communityName } from "../../sdk/rules/community.js";
import { count } from "../../sdk/text.js";
import type { Context } from "../context.js";
import { printList } from "../output/listing.js";
import { RECORD_ARGUMENT } from "../output/record-text.js";
import { requestBrief } from "../output/request-brief.js";
import { examples } from "../program.js";
import { forEachRecord, RECORDS_ARGUMENT } from "../several.js";
import { COMMUNITY_ARGUMENT, communityJson, titleOf } from "./shared.js";

/** A command whose arguments are one or more records and then a community, as `cp` takes files and then a folder. */
function recordsThenCommunity<Flags>(
  command: Command,
  action: (records: string[], community: string, flags: Flags) => Promise<void>,
): Command {
  // Commander allows a list only as the last argument, so the community is taken from the end of that list.
  return command
    .usage("[options] <record...> <community>")
    .argument("<record>", RECORDS_ARGUMENT)
    .argument("<community...>", `${COMMUNITY_ARGUMENT}; it comes last`)
    .action((first: string, rest: string[], flags: Flags) =>
      action([first, ...rest.slice(0, -1)], rest.at(-1) ?? "", flags),
    );
}

/** Adds the commands that put published records into a community, and take them out. */
export function defineRecordCommands(command: Command, context: Context): void {
  const { signal } = context;

  const add = command
    .command("add")
    .description("ask a community to include published records")
    .option("--message <text>", "a message to the curators, in Markdown")
    .option("--publish", "include them at once, where the community allows you that");
  recordsThenCommunity(add, (records, target, flags: SubmitOptions) =>
    forEachRecord(context, records, async ({ ref, client }) => {
      const { communities } = await client();
      const { community, included, request } = await communities.add(ref, target, { ...flags, signal });
      const name = communityName(community);
      return {
        data: { community: communityJson(community), included, request: request ? requestBrief(request) : null },
        lines:
          included || !request
            ? `The record is in ${name}.`
            : [`The curators of ${name} will decide:`, requestUrl(request) ?? request.id],
      };
    }),
  );
  examples(
    add,
    `repo community add abcde-12345 open-science --message "Our 2024 readings."`,
    "repo community add abcde-12345 fghij-67890 open-science",
  );

  const remove = command.command("remove").description("take published records out of a community");
  recordsThenCommunity(remove, (records, target) =>
    forEachRecord(
      context,
      records,
      async ({ ref, client, confirm }) => {
        const { communities } = await client();
        await confirm(`Take ${ref} out of ${target}? Adding it again may need a new review.`, { needsYes: true });
        const { community, removed } = await communities.remove(ref, target, { signal });
        return {
          data: { community: communityJson(community), removed },
          lines: `The record ${removed ? "is no longer" : "was not"} in ${communityName(community)}.`,
        };
      },
      { question: (n) => `Take ${count(n, "record")} out of ${target}? Adding them again may need new reviews.` },
    ),
  );
  examples(remove, "repo community remove abcde-12345 open-science --yes");

  const setDefault = command
    .command("set-default")
    .description("choose which of its communities heads a record's page");
  recordsThenCommunity(setDefault, (records, target) =>
    forEachRecord(context, records, async ({ ref, client }) => {
      const community = await (await client()).communities.setDefault(ref, target, { signal });
      return {
        data: { community: communityJson(community), default: true },
        lines: `${communityName(community)} is the record's default community.`,
      };
    }),
  );
  examples(setDefault, "repo community set-default abcde-12345 open-science");

  const list = command
    .command("ls")
    .description("list the communities that hold a record")
    .argument("<record>", RECORD_ARGUMENT)
    .action(async (ref: string) => {
      const holding = await (await context.client(ref)).communities.ofRecord(ref, { signal });
      printList(
        context,
        holding.map((community) => ({ ...communityJson(community), default: community.isDefault })),
        { SLUG: ({ slug }) => slug, DEFAULT: (shown) => (shown.default ? "default" : ""), TITLE: titleOf },
        "The record is in no community.",
      );
    });
  examples(list, "repo community ls abcde-12345");
}
