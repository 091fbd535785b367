import { type Command, Option } from "commander";
import {
  type CommunitySettings,
  type NewCommunity,
  REVIEW_POLICIES,
  SUBMISSION_POLICIES,
} from "../../sdk/endpoints/community-settings.js";
import { InputError } from "../../sdk/errors.js";
import { communityName, isRestrictedCommunity, ownCommunityRefusal, slugRefusal } from "../../sdk/rules/community.js";
import { enforce } from "../../sdk/rules/refusal.js";
import type { Community } from "../../sdk/wire/schemas.js";
import type { Context } from "../context.js";
import { examples } from "../program.js";
import { COMMUNITY_ARGUMENT, communityJson, communityLines } from "./shared.js";

const SLUG_ARGUMENT = "the name in its address: letters, digits, - and _";

function settingsFlags(command: Command): Command {
  const choice = (flags: string, help: string, choices: string[]) => new Option(flags, help).choices(choices);
  return command
    .option("--description <text>", "one paragraph, of at most 250 characters")
    .option("--type <type>", "project, organization, event or topic")
    .option("--website <url>", "the address of its own website")
    .option("--about <markdown>", "the text of its About page")
    .option("--curation-policy <markdown>", "the rules for what it accepts")
    .addOption(choice("--visibility <visibility>", "restricted shows it to members only", ["public", "restricted"]))
    .addOption(choice("--submissions <who>", "who may submit records", Object.keys(SUBMISSION_POLICIES)))
    .addOption(choice("--review <when>", "whose submissions are reviewed", Object.keys(REVIEW_POLICIES)))
    .option("--membership-requests", "let people ask to join, where the server allows that")
    .option("--no-membership-requests", "take new members by invitation only");
}

/** Only an owner gets this far, so the role needs no look-up. */
function printOwnCommunity({ out }: Context, community: Community): void {
  const shown = communityJson({ ...community, role: "owner" });
  out.result(shown, communityLines(shown));
}

/** The client and the community. Someone who does not own it is refused before any question is asked. */
async function openOwnCommunity(context: Context, ref: string) {
  const { communities } = await context.client();
  const community = await communities.get(ref, { signal: context.signal });
  enforce(ownCommunityRefusal(community));
  return { communities, community };
}

/** Adds `create`, `update`, `rename` and `delete`. */
export function defineSettingsCommands(command: Command, context: Context): void {
  const { signal, out } = context;

  const create = command
    .command("create")
    .description("make a community, with you as its owner")
    .argument("<slug>", SLUG_ARGUMENT)
    .requiredOption("--title <title>", "its name");
  settingsFlags(create).action(async (slug: string, flags: Omit<NewCommunity, "slug">) => {
    const { communities } = await context.client();
    printOwnCommunity(context, await communities.create({ ...flags, slug, signal }));
  });
  examples(create, `repo community create coastal-data --title "Coastal data" --submissions members`);

  const update = command
    .command("update")
    .description("change the settings that you name, and keep the others")
    .argument("<community>", COMMUNITY_ARGUMENT)
    .option("--title <title>", "its name")
    .addHelpText("after", '\nAn empty text, as in --website "", removes a setting.');
  settingsFlags(update).action(async (ref: string, flags: CommunitySettings) => {
    if (Object.keys(flags).length === 0) {
      throw new InputError("usage", "Nothing to change is named.", { hint: "Add --help to see the settings." });
    }
    const { communities, community } = await openOwnCommunity(context, ref);
    if (flags.visibility === "public" && isRestrictedCommunity(community)) {
      await context.confirm(`Show ${communityName(community)} to everyone? Its records stay restricted.`);
    }
    printOwnCommunity(context, await communities.update(community, { ...flags, signal }));
  });
  examples(update, "repo community update coastal-data --review except-members --website https://example.org");

  const rename = command
    .command("rename")
    .description("give a community another slug, which changes its address")
    .argument("<community>", COMMUNITY_ARGUMENT)
    .argument("<slug>", SLUG_ARGUMENT)
    .action(async (ref: string, slug: string) => {
      enforce(slugRefusal(slug));
      const { communities, community } = await openOwnCommunity(context, ref);
      await context.confirm(
        `Rename ${community.slug} to ${slug}? Links and record files with the old slug stop working.`,
      );
      printOwnCommunity(context, await communities.rename(community, slug, { signal }));
    });
  examples(rename, "repo community rename coastal-data north-sea-data");

  const remove = command
    .command("delete")
    .description("delete a community; its records stay published")
    .argument("<community>", COMMUNITY_ARGUMENT)
    .action(async (ref: string) => {
      const { communities, community } = await openOwnCommunity(context, ref);
      const name = `${community.slug} ("${communityName(community)}")`;
      await context.confirm(`Delete the community ${name}? You cannot undo this.`, { needsYes: true });
      await communities.delete(community, { signal });
      out.result({ id: community.id, slug: community.slug, outcome: "deleted" }, `Deleted the community ${name}.`);
    });
  examples(remove, "repo community delete coastal-data --yes");
}
