import * as z from "zod";
import { method } from "../advice.js";
import { AuthError, InputError, NotFoundError } from "../errors.js";
import { communityName } from "../rules/community.js";
import { refuse } from "../rules/reasons.js";
import { refused } from "../rules/refusal.js";
import type { CallOptions, Session } from "../session.js";
import { Id, link, optionalLink } from "../wire/record.js";
import { type Community, OptionalText } from "../wire/schemas.js";
import { type CommunityRef, getCommunity } from "./communities.js";
import { everyHit, fetchPage, type Page, type PageOptions, takeHits, wordsQuery } from "./paging.js";

/** A person or a group in a community. */
export interface Member {
  type: "person" | "group";
  /** The id of the person or the group. */
  id: string;
  name: string;
  /** A person's affiliation, or a group's description. */
  description?: string;
  /** Only members are told the roles. */
  role?: string;
  /** Whether this is the token's user. */
  you: boolean;
}

/** Someone who is not a member yet. */
export interface PendingMember extends Member {
  /** An invitation awaits their answer, and a request to join awaits that of the community's managers. */
  kind: "invitation" | "request";
  /** The request to accept, decline or cancel. */
  requestId: string;
}

export interface MemberQuery extends PageOptions {
  /** Words of a name. */
  text?: string;
  role?: string;
}

const WireMember = z.object({
  member: z.object({ type: z.string(), id: Id, name: OptionalText, description: OptionalText }),
  role: OptionalText,
  is_current_user: z.boolean().optional(),
});

function memberOf({ member, role, is_current_user }: z.infer<typeof WireMember>): Member {
  const { id, name = id, description } = member;
  return { type: member.type === "group" ? "group" : "person", id, name, description, role, you: !!is_current_user };
}

const MemberSchema = WireMember.transform(memberOf);
const WirePending = WireMember.extend({ request: z.object({ id: z.string(), status: z.string() }) });

export function isForbidden(error: unknown): error is AuthError {
  return error instanceof AuthError && error.code === "forbidden";
}

/** One page of the members. Someone who is not a member gets only those who have chosen to be shown. */
export async function listMembersPage(
  session: Session,
  ref: CommunityRef,
  query: MemberQuery = {},
): Promise<Page<Member>> {
  return fetchMembersPage(session, await getCommunity(session, ref, query), query);
}

export async function* listMembers(
  session: Session,
  ref: CommunityRef,
  query: Omit<MemberQuery, "page"> = {},
): AsyncGenerator<Member, void, undefined> {
  const community = await getCommunity(session, ref, query);
  yield* everyHit((page) => fetchMembersPage(session, community, { ...query, page }));
}

async function fetchMembersPage(
  session: Session,
  community: Community,
  { text, role, ...options }: MemberQuery,
): Promise<Page<Member>> {
  const fetchFrom = (linkName: string) =>
    fetchPage(session, { url: link(community, linkName), query: { q: wordsQuery(text), role } }, MemberSchema, options);
  const params = { community: communityName(community) };
  if (session.http.hasToken) {
    try {
      return await fetchFrom("members");
    } catch (error) {
      if (!isForbidden(error)) throw error;
    }
  }
  const isListHidden = community.access?.members_visibility === "restricted";
  if (isListHidden || role !== undefined) throw refused(refuse("members_hidden", params));
  if ((options.page ?? 1) === 1) {
    const message = `You are not a member of ${params.community}, so you see only those who have chosen to be shown.`;
    session.notify({ code: "public_members_only", message, params });
  }
  return fetchFrom("public_members");
}

async function listPendingAt(
  session: Session,
  url: string,
  kind: PendingMember["kind"],
  { signal }: CallOptions,
): Promise<PendingMember[]> {
  const search = { url, query: { is_open: true } };
  const hits = await takeHits(everyHit((page) => fetchPage(session, search, WirePending, { page, signal })));
  const open = hits.filter(({ request }) => request.status === "submitted");
  return open.map((hit) => ({ ...memberOf(hit), kind, requestId: hit.request.id }));
}

async function listRequestsToJoin(session: Session, community: Community, options: CallOptions) {
  const url = optionalLink(community, "membership_requests");
  if (url === undefined) return [];
  try {
    return await listPendingAt(session, url, "request", options);
  } catch (error) {
    // 14 forbids the list where such requests are switched off, and 13 has the address but no list.
    const hasNoList = isForbidden(error) || (error instanceof InputError && error.status === 405);
    if (hasNoList) return [];
    throw error;
  }
}

/** The open invitations and requests to join. Only the community's managers and owners may see them. */
export async function listPendingMembers(
  session: Session,
  ref: CommunityRef,
  options: CallOptions = {},
): Promise<PendingMember[]> {
  const community = await getCommunity(session, ref, options);
  const invitations = await asManager(community, () =>
    listPendingAt(session, link(community, "invitations"), "invitation", options),
  );
  return [...invitations, ...(await listRequestsToJoin(session, community, options))];
}

/** Runs a call that only managers may make, and explains the server's bare "Permission denied". */
export async function asManager<T>(community: Community, call: () => Promise<T>): Promise<T> {
  try {
    return await call();
  } catch (error) {
    if (!isForbidden(error)) throw error;
    throw refused(refuse("not_community_manager", { community: communityName(community) }));
  }
}

export function notMemberError(name: string, community: Community): NotFoundError {
  return new NotFoundError("not_member", `${name} is not a member of ${communityName(community)}.`, {
    hint: `${method("communities.members.list", community.slug ?? community.id)} shows who is.`,
    params: { community: community.slug ?? community.id },
  });
}
