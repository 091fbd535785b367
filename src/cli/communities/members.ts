import type { Command } from "commander";
import type { Member, PendingMember } from "../../sdk/endpoints/members.js";
import type { InviteOptions, JoinOptions } from "../../sdk/endpoints/membership.js";
import { requestUrl } from "../../sdk/endpoints/requests.js";
import { COMMUNITY_ROLES, communityName } from "../../sdk/rules/community.js";
import type { Context } from "../context.js";
import { type GroupFlags, namedPeopleAndGroups, peopleAndGroups } from "../flags/people.js";
import { type ColumnFlags, columnFlags, type Listing, printColumns } from "../output/columns.js";
import { gather, type ListFlags, listFlags, printList } from "../output/listing.js";
import { requestBrief } from "../output/request-brief.js";
import { table } from "../output/table.js";
import { examples } from "../program.js";
import { COMMUNITY_ARGUMENT, communityJson } from "./shared.js";

const ROLES_HELP = [
  "\nRoles:",
  ...table(Object.entries(COMMUNITY_ROLES).map(([role, meaning]) => [`  ${role}`, meaning])),
].join("\n");

const MEMBER_LISTING: Listing<Member> = {
  columns: {
    type: { value: ({ type }) => type },
    id: { value: ({ id }) => id },
    role: { value: ({ role }) => role },
    name: { value: ({ name }) => name, text: ({ name, you }) => (you ? `${name} (you)` : name) },
    description: { value: ({ description }) => description },
  },
  tableColumns: ["type", "id", "role", "name"],
};

const nameOf = ({ type, name }: Member) => (type === "group" ? `The group ${name}` : name);

function standingLine(member: Member | PendingMember): string {
  if (!("kind" in member)) return `${nameOf(member)} is a member, as ${member.role}.`;
  const standing = member.kind === "invitation" ? "is invited" : "has asked to join";
  return `${nameOf(member)} ${standing}, as ${member.role}.`;
}

function removalLine(member: Member | PendingMember): string {
  if (!("kind" in member)) return `${nameOf(member)} is no longer a member.`;
  return member.kind === "invitation"
    ? `The invitation to ${member.name} is withdrawn.`
    : `The request of ${member.name} to join is declined.`;
}

function defineLists(command: Command, context: Context): void {
  const { signal } = context;
  const members = columnFlags(listFlags(command.command("members")), MEMBER_LISTING)
    .description("list a community's members")
    .argument("<community>", COMMUNITY_ARGUMENT)
    .argument("[words...]", "only those whose name has all these words")
    .option("--role <role>", "only those with this role")
    .action(async (ref: string, words: string[], flags: ListFlags & ColumnFlags & { role?: string }) => {
      const { communities } = await context.client();
      const query = { text: words.join(" "), role: flags.role, signal };
      const found = await gather(context, flags, (size) => communities.members.list(ref, { ...query, size }));
      await printColumns(context, found, MEMBER_LISTING, flags, "No members to show.");
    });
  examples(members, "repo community members coastal-data", "repo community members coastal-data --format csv");

  const pending = command
    .command("pending")
    .description("list the open invitations and requests to join")
    .argument("<community>", COMMUNITY_ARGUMENT)
    .addHelpText("after", "\nAnswer a request with `repo request accept` or `repo request decline`.")
    .action(async (ref: string) => {
      const { communities } = await context.client();
      printList(
        context,
        await communities.members.pending(ref, { signal }),
        {
          REQUEST: ({ requestId }) => requestId,
          KIND: ({ kind }) => kind,
          ROLE: ({ role }) => role,
          NAME: ({ name }) => name,
        },
        "Nobody is invited, and nobody has asked to join.",
      );
    });
  examples(pending, "repo community pending coastal-data");
}

function defineChanges(command: Command, context: Context): void {
  const { signal, out } = context;
  const verb = (name: string, description: string) =>
    peopleAndGroups(command.command(name).description(description).argument("<community>", COMMUNITY_ARGUMENT));
  const confirmRole = async (role: string | undefined) => {
    if (role === "owner") await context.confirm("An owner can remove you, and delete the community. Go on?");
  };

  const invite = verb("invite", "invite people to a community, or add groups to it")
    .option("--role <role>", "the role that they get", "reader")
    .option("--message <markdown>", "a note for each invited person")
    .addHelpText("after", ROLES_HELP)
    .action(async (ref: string, people: string[], flags: GroupFlags & InviteOptions) => {
      const { role, message } = flags;
      const who = namedPeopleAndGroups(people, flags);
      const { communities } = await context.client();
      await confirmRole(role);
      const members = await communities.members.invite(ref, who, { role, message, signal });
      out.result(members, members.map(standingLine));
      if (members.some((member) => member.role !== role)) {
        out.note("Whoever was there already keeps their role. `repo community set-role` changes it.");
      }
    });
  examples(
    invite,
    "repo community invite coastal-data colleague --role curator",
    "repo community invite coastal-data --group lab",
  );

  const setRole = verb("set-role", "change the role of members, or of people who are invited")
    .requiredOption("--role <role>", "their new role")
    .addHelpText("after", ROLES_HELP)
    .action(async (ref: string, people: string[], flags: GroupFlags & { role: string }) => {
      const who = namedPeopleAndGroups(people, flags);
      const { communities } = await context.client();
      await confirmRole(flags.role);
      const members = await communities.members.setRole(ref, who, flags.role, { signal });
      out.result(members, members.map(standingLine));
    });
  examples(setRole, "repo community set-role coastal-data colleague --role manager");

  const remove = verb("remove-member", "remove members, or withdraw invitations").action(
    async (ref: string, people: string[], flags: GroupFlags) => {
      const who = namedPeopleAndGroups(people, flags);
      const { communities } = await context.client();
      const names = [...people, ...(flags.group ?? [])].join(", ");
      await context.confirm(`Remove ${names} from ${ref}? A person can come back only by a new invitation.`, {
        needsYes: true,
      });
      const members = await communities.members.remove(ref, who, { signal });
      out.result(members, members.map(removalLine));
    },
  );
  examples(remove, "repo community remove-member coastal-data colleague --yes");
}

function defineOwnMembership(command: Command, context: Context): void {
  const { signal, out } = context;
  const join = command
    .command("join")
    .description("accept your invitation to a community, or ask to join it")
    .argument("<community>", COMMUNITY_ARGUMENT)
    .option("--message <markdown>", "a note for its managers")
    .action(async (ref: string, { message }: JoinOptions) => {
      const { communities } = await context.client();
      const { community, joined, request } = await communities.join(ref, { message, signal });
      const name = communityName(community);
      out.result(
        { community: communityJson(community), joined, request: request ? requestBrief(request) : null },
        joined || !request
          ? `You are a member of ${name}.`
          : [`The managers of ${name} will decide:`, requestUrl(request) ?? request.id],
      );
    });
  examples(join, "repo community join coastal-data");

  const leave = command
    .command("leave")
    .description("end your own membership")
    .argument("<community>", COMMUNITY_ARGUMENT)
    .action(async (ref: string) => {
      const { communities } = await context.client();
      const community = await communities.get(ref, { signal });
      const name = communityName(community);
      await context.confirm(`Leave ${name}? Only its managers can let you back in.`, { needsYes: true });
      await communities.leave(community, { signal });
      out.result({ id: community.id, slug: community.slug, outcome: "left" }, `You have left ${name}.`);
    });
  examples(leave, "repo community leave coastal-data --yes");
}

/** Adds the commands that list and change a community's members. */
export function defineMemberCommands(command: Command, context: Context): void {
  defineLists(command, context);
  defineChanges(command, context);
  defineOwnMembership(command, context);
}
