import {
  type Community,
  canPublishDirectly,
  communityName,
  communityRefusal,
  htmlToText,
  optionalLink,
  requestUrl,
  type SubmitOptions,
} from "../../sdk/index.js";
import { gather, type ListFlags, listFlags, printList } from "../output/listing.js";
import { factLines, RECORD_ARGUMENT } from "../output/record-text.js";
import { requestBrief } from "../output/request-brief.js";
import { type Define, examples } from "../program.js";

const COMMUNITY_HELP = "its slug, id or URL";

function communityJson(community: Community) {
  return {
    id: community.id,
    slug: community.slug,
    title: communityName(community),
    description: htmlToText(community.metadata.description ?? "") || null,
    visibility: community.access?.visibility,
    verified: community.theme?.enabled === true,
    can_submit: communityRefusal(community) === undefined,
    can_publish: canPublishDirectly(community),
    role: community.role,
    url: optionalLink(community, "self_html"),
  };
}

type Shown = ReturnType<typeof communityJson>;

const youMay = ({ can_submit, can_publish }: Shown) => (can_publish ? "publish" : can_submit ? "submit" : "not submit");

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
          ...(flags.mine && { ROLE: ({ role }: Shown) => role }),
          TITLE: ({ title, verified }) => `${title}${verified ? " (verified)" : ""}`,
        },
        "No communities match.",
      );
    });
  examples(search, "repo community search open science", "repo community search --mine");

  const show = command
    .command("show")
    .description("show a community")
    .argument("<community>", COMMUNITY_HELP)
    .action(async (ref: string) => {
      const { communities } = await context.client();
      const community = await communities.get(ref, { signal });
      const shown = communityJson({ ...community, role: await communities.roleIn(community, { signal }) });
      const rows: [string, string | null | undefined][] = [
        ["Title", `${shown.title}${shown.verified ? " (verified)" : ""}`],
        ["Slug", shown.slug],
        ["Id", shown.id],
        ["Visibility", shown.visibility === "restricted" ? "restricted, and so are its records" : shown.visibility],
        ["Your role", shown.role ?? "not a member"],
        ["You may", youMay(shown)],
        ["Page", shown.url],
        ["About", shown.description],
      ];
      out.result(shown, factLines(rows));
    });
  examples(show, "repo community show open-science");

  const add = command
    .command("add")
    .description("ask a community to include a published record")
    .argument("<record>", RECORD_ARGUMENT)
    .argument("<community>", COMMUNITY_HELP)
    .option("--message <text>", "a message to the curators")
    .option("--publish", "include it at once, where the community allows you that")
    .action(async (ref: string, target: string, flags: SubmitOptions) => {
      const repo = await context.client(ref);
      const { community, included, request } = await repo.communities.add(ref, target, { ...flags, signal });
      const name = communityName(community);
      out.result(
        { community: communityJson(community), included, request: request ? requestBrief(request) : null },
        included || !request
          ? `The record is in ${name}.`
          : [`The curators of ${name} will decide:`, requestUrl(request) ?? request.id],
      );
    });
  examples(add, `repo community add abcde-12345 open-science --message "Our 2024 readings."`);
  examples(command, "repo community search --mine", "repo community show open-science");
};
