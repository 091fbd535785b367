import * as z from "zod";
import { text } from "../arguments.js";
import { InputError } from "../errors.js";
import type { HttpRequest } from "../http/http.js";
import { markdownToHtml } from "../metadata/values/markdown.js";
import { communityName, unknownRoleRefusal } from "../rules/community.js";
import { refuse } from "../rules/reasons.js";
import { refused } from "../rules/refusal.js";
import { CallOptions, type Session } from "../session.js";
import { link } from "../wire/record.js";
import { type Community, type RepoRequest, RequestSchema } from "../wire/schemas.js";
import { type CommunityRef, getCommunity } from "./communities.js";
import { type GranteeRef, isSameGrantee, resolveGrantee } from "./grants.js";
import { whoAmI } from "./me.js";
import {
  asManager,
  isForbidden,
  listMembers,
  listPendingMembers,
  type Member,
  notMemberError,
  type PendingMember,
} from "./members.js";
import { untilIndexed } from "./own-records.js";
import { everyHit, fetchPage, takeHits } from "./paging.js";
import { requireFeature } from "./release.js";
import { askOnce } from "./request-parts.js";
import { acceptRequest, cancelRequest, declineRequest } from "./requests.js";

/** People by user name, e-mail address or id, groups by name or id, or members as a list gave them. */
export type MemberRef = GranteeRef | Member;

export const InviteOptions = z.object({
  ...CallOptions.shape,
  /** Default: `reader`. */
  role: text.optional(),
  /** A note for each invited person, in Markdown. */
  message: text.optional(),
});
export type InviteOptions = z.infer<typeof InviteOptions>;

export const JoinOptions = z.object({
  ...CallOptions.shape,
  /** A note for the community's managers, in Markdown. */
  message: text.optional(),
});
export type JoinOptions = z.infer<typeof JoinOptions>;

/** Where the user stands with a community after `join`. */
export interface Joining {
  community: Community;
  /** If the user is not a member yet, `request` awaits the community's managers. */
  joined: boolean;
  request?: RepoRequest;
}

type OneOrMany<T> = T | readonly T[];

const onTheWire = ({ type, id }: Pick<Member, "type" | "id">) => ({ type: type === "person" ? "user" : "group", id });

/** Sends a request that gives a role. Only the server knows which roles it has. */
async function sendRole({ http }: Session, request: HttpRequest, role: string): Promise<true> {
  try {
    await http.text(request);
    return true;
  } catch (error) {
    const isUnknownRole = error instanceof InputError && error.problems?.some(({ field }) => field === "role");
    throw isUnknownRole ? refused(unknownRoleRefusal(role)) : error;
  }
}

/** Everyone in the community, and everyone who is invited or has asked to join. */
async function listMembersAndPending(session: Session, community: Community, options: CallOptions) {
  const pending = await listPendingMembers(session, community, options);
  const members = await takeHits(listMembers(session, community, options));
  return [...members, ...pending];
}

/** Finds each person or group. `known` is searched by id first, because a hidden profile is found nowhere else. */
async function resolveAll(
  session: Session,
  who: OneOrMany<MemberRef>,
  known: readonly Member[],
  options: CallOptions,
): Promise<Member[]> {
  const resolved: Member[] = [];
  for (const ref of [who].flat()) {
    const { type, id, name } = await resolveGrantee(session, ref, known, options);
    const member = { type, id, name, you: false };
    if (!resolved.some((other) => isSameGrantee(other, member))) resolved.push(member);
  }
  return resolved;
}

/** The named people and groups as the community lists them. One who is not listed stops them all. */
async function findListed(session: Session, community: Community, who: OneOrMany<MemberRef>, options: CallOptions) {
  const listed = await listMembersAndPending(session, community, options);
  return (await resolveAll(session, who, listed, options)).map((named): Member | PendingMember => {
    const member = listed.find((candidate) => isSameGrantee(candidate, named));
    if (!member) throw notMemberError(named.name, community);
    return member;
  });
}

/**
 * Invites people, who become members once they accept, and adds groups at once. Whoever is a member or invited already
 * is returned as they are, with the role that they have.
 */
export async function inviteMembers(
  session: Session,
  ref: CommunityRef,
  who: OneOrMany<MemberRef>,
  { role = "reader", message, signal }: InviteOptions = {},
): Promise<(Member | PendingMember)[]> {
  const community = await getCommunity(session, ref, { signal });
  const before = await listMembersAndPending(session, community, { signal });
  const named = await resolveAll(session, who, before, { signal });
  const note = message?.trim() ? await markdownToHtml(message) : undefined;

  // The server refuses a whole list if one of it is there already, so each one gets a request of their own. That
  // includes those who seem to be listed, because the list still shows someone who was removed a moment ago.
  for (const newcomer of named) {
    const isPerson = newcomer.type === "person";
    const json = { members: [onTheWire(newcomer)], role, message: isPerson ? note : undefined };
    const post = { method: "POST", url: link(community, isPerson ? "invitations" : "members"), json, signal };
    const findNewcomer = async () =>
      (await listMembersAndPending(session, community, { signal })).find((member) => isSameGrantee(member, newcomer));
    const invite = () => sendRole(session, post, role);
    await asManager(community, () => askOnce<unknown>(session, invite, findNewcomer, { signal }));
  }
  return findListed(session, community, named, { signal });
}

/** Changes the role of members, or the role that an open invitation or request to join will give. */
export async function setMemberRole(
  session: Session,
  ref: CommunityRef,
  who: OneOrMany<MemberRef>,
  role: string,
  { signal }: CallOptions = {},
): Promise<(Member | PendingMember)[]> {
  const community = await getCommunity(session, ref, { signal });
  const members = await findListed(session, community, who, { signal });
  for (const member of members) {
    const json = { members: [onTheWire(member)], role };
    const put = { method: "PUT", url: link(community, "members"), json, repeatable: true, signal };
    await asManager(community, () => sendRole(session, put, role));
  }
  return members.map((member) => ({ ...member, role }));
}

/** Deletes one membership. If the answer is lost, the repeat finds the member gone, which counts as done. */
async function deleteMembership(
  { http }: Session,
  community: Community,
  member: Pick<Member, "type" | "id">,
  { signal }: CallOptions,
): Promise<void> {
  const request = { method: "DELETE", url: link(community, "members"), json: { members: [onTheWire(member)] }, signal };
  await http.retry(async (lastFailure) => {
    try {
      await http.text(request);
    } catch (error) {
      const isGone = isForbidden(error) || (error instanceof InputError && error.problems === undefined);
      if (!(lastFailure && isGone)) throw error;
    }
  }, signal);
}

/** Removes members. An open invitation is withdrawn, and an open request to join is declined. */
export async function removeMembers(
  session: Session,
  ref: CommunityRef,
  who: OneOrMany<MemberRef>,
  { signal }: CallOptions = {},
): Promise<(Member | PendingMember)[]> {
  const community = await getCommunity(session, ref, { signal });
  const members = await findListed(session, community, who, { signal });
  for (const member of members) {
    if ("requestId" in member) {
      const close = member.kind === "invitation" ? cancelRequest : declineRequest;
      await close(session, member.requestId, { signal });
    } else {
      await asManager(community, () => deleteMembership(session, community, member, { signal }));
    }
  }
  return members;
}

/** Ends the user's own membership. A community's last owner cannot leave. */
export async function leaveCommunity(
  session: Session,
  ref: CommunityRef,
  { signal }: CallOptions = {},
): Promise<Community> {
  const community = await getCommunity(session, ref, { signal });
  const { id } = await whoAmI(session, { signal });
  try {
    await deleteMembership(session, community, { type: "person", id }, { signal });
  } catch (error) {
    throw isForbidden(error) ? refused(refuse("not_joined", { community: communityName(community) })) : error;
  }
  return community;
}

/** The user's open invitation to this community, or their open request to join it. */
async function findOwnPending(session: Session, community: Community, userId: string, { signal }: CallOptions) {
  const search = { url: "/api/requests/", query: { topic: `community:${community.id}`, is_open: true } };
  const requests = everyHit((page) => fetchPage(session, search, RequestSchema, { page, signal }));
  return (await takeHits(requests)).find(
    ({ type, receiver, created_by }) =>
      (type === "community-invitation" && receiver?.user === userId) ||
      (type === "community-membership-request" && created_by?.user === userId),
  );
}

async function isMember({ http }: Session, community: Community, { signal }: CallOptions): Promise<boolean> {
  try {
    // Only members may list the members.
    await http.text({ url: link(community, "members"), query: { size: 1 }, signal });
    return true;
  } catch (error) {
    if (isForbidden(error)) return false;
    throw error;
  }
}

/** Accepts the user's invitation to a community if there is one, and otherwise asks its managers to let them join. */
export async function joinCommunity(
  session: Session,
  ref: CommunityRef,
  { message, signal }: JoinOptions = {},
): Promise<Joining> {
  const community = await getCommunity(session, ref, { signal });
  if (await isMember(session, community, { signal })) return { community, joined: true };
  const { id } = await whoAmI(session, { signal });
  // An invitation that was sent a moment ago may not be in the search index yet.
  const findPending = () =>
    untilIndexed(session, Date.now(), () => findOwnPending(session, community, id, { signal }), { signal });
  const pending = await findPending();
  if (pending?.type === "community-invitation") {
    return { community, joined: true, request: await acceptRequest(session, pending, { message, signal }) };
  }
  if (pending) return { community, joined: false, request: pending };

  await requireFeature(session, "membershipRequests", { signal });
  const json = { message: message?.trim() ? await markdownToHtml(message) : undefined };
  const post = { method: "POST", url: link(community, "membership_requests"), json, signal };
  try {
    const request = await askOnce(session, () => session.http.json(post, RequestSchema), findPending, { signal });
    return { community, joined: false, request };
  } catch (error) {
    throw isForbidden(error) ? refused(refuse("invitation_only", { community: communityName(community) })) : error;
  }
}
