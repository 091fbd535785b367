import { defineMemberCommands } from "../communities/members.js";
import { defineRecordCommands } from "../communities/records.js";
import { defineSettingsCommands } from "../communities/settings.js";
import {
  COMMUNITY_ARGUMENT,
  type CommunityJson,
  communityJson,
  communityLines,
  titleOf,
  youMay,
} from "../communities/shared.js";
import { gather, type ListFlags, listFlags, printList } from "../output/listing.js";
import { type Define, examples } from "../program.js";

export const define: Define = (command, context) => {
  const { signal, out } = context;

  const search = listFlags(command.command("search"), 20)
    .description("find communities, and see what you may do in each")
    .argument("[words...]", "words that must all occur")
    .option("--mine", "only those that you are a member of, with your role")
    .action(async (words: string[], flags: ListFlags & { mine?: boolean }) => {
      const repo = await context.client();
      const query = { text: words.join(" "), mine: flags.mine, roles: flags.mine, signal };
      const communities = await gather(context, flags, (size) => repo.communities.search({ ...query, size }));
      printList(
        context,
        communities.map(communityJson),
        {
          SLUG: ({ slug }) => slug,
          VISIBILITY: ({ visibility }) => visibility,
          "YOU MAY": youMay,
          ...(flags.mine && { ROLE: ({ role }: CommunityJson) => role }),
          TITLE: titleOf,
        },
        "No communities match.",
      );
    });
  examples(search, "repo community search open science", "repo community search --mine");

  const show = command
    .command("show")
    .description("show a community")
    .argument("<community>", COMMUNITY_ARGUMENT)
    .action(async (ref: string) => {
      const { communities } = await context.client();
      const community = await communities.get(ref, { signal });
      const shown = communityJson({ ...community, role: await communities.roleIn(community, { signal }) });
      out.result(shown, communityLines(shown));
    });
  examples(show, "repo community show open-science");

  defineRecordCommands(command, context);
  defineSettingsCommands(command, context);
  defineMemberCommands(command, context);
  examples(command, "repo community search --mine", "repo community show open-science");
};
