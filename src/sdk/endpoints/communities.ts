import { z } from "zod";
import { AuthError, InputError, ifFound, NotFoundError } from "../errors.js";
import { communityRefusal, enforce, isFromRelease12, manageRefusal, refuse } from "../rules/index.js";
import { isInCommunity } from "../rules/record-details.js";
import type { CallOptions, Session } from "../session.js";
import { link, optionalLink, pageOf, type RepoRecord } from "../wire/record.js";
import { type Community, CommunitySchema, type RepoRequest, RequestSchema, type User } from "../wire/schemas.js";
import { locate, type RecordRef, readSide } from "./locate.js";
import { everyHit, fetchPage, type Page, type PageOptions, wordsQuery } from "./paging.js";
import { currentUser } from "./people.js";
import { askOnce, commentBody, madeRequest } from "./request-parts.js";

/** A community's slug, its id, the address of its page, or the community itself. */
export type CommunityRef = string | Community;

export interface CommunityQuery extends PageOptions {
  /** Words as someone typed them. The last may be unfinished. */
  text?: string;
  /** Only those that you are a member of. */
  mine?: boolean;
  /** Fills in your `role` in each, at the cost of a request a community. */
  roles?: boolean;
}

export interface SubmitOptions extends CallOptions {
  /** Plain text for the curators. */
  message?: string;
  /** Skips the review, which the community must allow you. Otherwise it is reviewed even where it need not be. */
  publish?: boolean;
}

export interface Inclusion {
  community: Community;
  /** Whether the record is in the community now. If not, `request` awaits the curators. */
  included: boolean;
  request?: RepoRequest;
}

const PAGE_SIZE = 5;
const Member = z.object({ role: z.string(), is_current_user: z.boolean().optional() });
const Processed = z.object({ processed: z.tuple([z.object({ request: RequestSchema })]) });

interface Memberships {
  user?: User;
  roles: Map<string, string | undefined>;
}

/** What each client has learnt about its user's memberships, so that it asks once. */
const memberships = new WeakMap<Session, Memberships>();

export async function getCommunity(
  session: Session,
  ref: CommunityRef,
  { signal }: CallOptions = {},
): Promise<Community> {
  const name = typeof ref === "string" ? (/\/communities\/([^/?#]+)/.exec(ref)?.[1] ?? ref.trim()) : ref.id;
  const hint = "`repo community search` finds a community's slug.";
  if (!/^[\w-]+$/.test(name))
    throw new InputError("bad_community", `"${name}" is no community's slug or id.`, { hint });
  const community = await ifFound(session.http.json({ url: `/api/communities/${name}`, signal }, CommunitySchema));
  if (community) return community;
  throw new NotFoundError("not_found", `There is no community ${name} on ${session.http.url}.`, {
    hint,
    status: 404,
  });
}

export function searchCommunities(
  session: Session,
  options: Omit<CommunityQuery, "page"> = {},
): AsyncGenerator<Community, void, undefined> {
  const size = options.size ?? session.profile.maxPageSize;
  return everyHit(session, (page) => searchCommunitiesPage(session, { ...options, size, page }));
}

/** One page, of five unless `size` says otherwise, best match first. */
export async function searchCommunitiesPage(
  session: Session,
  { text, mine, roles, size = PAGE_SIZE, ...options }: CommunityQuery = {},
): Promise<Page<Community>> {
  const q = wordsQuery(text, "metadata.title");
  const request = { url: mine ? "/api/user/communities" : "/api/communities", query: { q, sort: q && "bestmatch" } };
  const page = await fetchPage(session, request, CommunitySchema, { ...options, size });
  if (!roles) return page;
  const hits: Community[] = [];
  for (const hit of page.hits) hits.push({ ...hit, role: await roleInCommunity(session, hit, options) });
  return { ...page, hits };
}

/** Your role, such as `reader`, `curator`, `manager` or `owner`; `undefined` if you are no member. */
export async function roleInCommunity(
  session: Session,
  community: Community,
  { signal }: CallOptions = {},
): Promise<string | undefined> {
  const { http } = session;
  const url = optionalLink(community, "members");
  if (!url || !http.hasToken) return undefined;
  const known: Memberships = memberships.get(session) ?? { roles: new Map() };
  memberships.set(session, known);
  if (!known.roles.has(community.id)) {
    known.user ??= await currentUser(session, { signal });
    const request = { url, query: { q: wordsQuery(known.user.username), size: 100 }, signal };
    const page = await ifFound(http.json(request, pageOf(Member))).catch((error) => {
      // Only members may list the members.
      if (!(error instanceof AuthError)) throw error;
    });
    known.roles.set(community.id, page?.hits.hits.find((member) => member.is_current_user)?.role);
  }
  return known.roles.get(community.id);
}

/** Asked for its own media type, InvenioRDM 12 changes a record's communities and then fails to write its answer. */
function plainJsonOn12(record: RepoRecord): Record<string, string> {
  return isFromRelease12(record) ? { accept: "application/json" } : {};
}

/** Asks a community to include a published record. Asking again changes nothing. */
export async function addToCommunity(
  session: Session,
  ref: RecordRef,
  target: CommunityRef,
  { message, publish, signal }: SubmitOptions = {},
): Promise<Inclusion> {
  const [record, community] = await Promise.all([
    locate(session, ref, ["published", "draft"], { signal }),
    getCommunity(session, target, { signal }),
  ]);
  if (!record.is_published) enforce(refuse("include_draft"));
  if (isInCommunity(record, community)) return { community, included: true };
  enforce(manageRefusal(record) ?? communityRefusal(community, { access: record.access, publish }));
  const wanted = { type: "community-inclusion", record: record.id, community: community.id };

  const json = { communities: [{ id: community.id, require_review: !publish, comment: commentBody(message) }] };
  const act = async (): Promise<Inclusion> => {
    const post = { method: "POST", url: link(record, "communities"), headers: plainJsonOn12(record), json, signal };
    const answer = await session.http.json(post, Processed);
    const [{ request }] = answer.processed;
    return { community, included: request.status === "accepted", request };
  };
  const look = async () => {
    if (isInCommunity(await readSide(session, record.id, "published", { signal }), community))
      return { community, included: true };
    const request = await madeRequest(session, wanted, { signal });
    return request && { community, included: false, request };
  };
  return askOnce(session, act, look, { signal });
}
