import * as z from "zod";
import { method } from "../advice.js";
import { flag, text } from "../arguments.js";
import { AuthError, InputError, ifFound, NotFoundError } from "../errors.js";
import type { HttpRequest } from "../http/http.js";
import { communityRefusal, publishedOnlyRefusal } from "../rules/community.js";
import { isInCommunity } from "../rules/record-details.js";
import { enforce } from "../rules/refusal.js";
import { isFromRelease12 } from "../rules/releases.js";
import { manageRefusal } from "../rules/status.js";
import { CallOptions, type Session } from "../session.js";
import { link, optionalLink, pageOf, type RepoRecord } from "../wire/record.js";
import { type Community, CommunitySchema, type RepoRequest, RequestSchema, type User } from "../wire/schemas.js";
import { locate, readSide } from "./locate.js";
import { everyHit, fetchPage, type Page, type PageOptions, wordsQuery } from "./paging.js";
import { currentUser } from "./people.js";
import type { RecordRef } from "./record-ref.js";
import { askOnce, madeRequest, markdownComment } from "./request-parts.js";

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

export const SubmitOptions = z.object({
  ...CallOptions.shape,
  /** A comment for the curators, in Markdown. */
  message: text.optional(),
  /** Skips the review, which the community must allow you. Otherwise it is reviewed even where it need not be. */
  publish: flag.optional(),
});
export type SubmitOptions = z.infer<typeof SubmitOptions>;

export interface Inclusion {
  community: Community;
  /** Whether the record is in the community now. If not, `request` awaits the curators. */
  included: boolean;
  request?: RepoRequest;
}

const PAGE_SIZE = 5;
const Membership = z.object({ role: z.string(), is_current_user: z.boolean().optional() });
const Processed = z.object({ processed: z.tuple([z.object({ request: RequestSchema })]) });

/** The user of each client, once it has been asked for. */
const currentUsers = new WeakMap<Session, User>();

/** The slug or the id that `ref` holds. The server keeps slugs in lower case. */
function slugOrId(ref: CommunityRef): string {
  if (typeof ref !== "string") return ref.id;
  return (/\/communities\/([^/?#]+)/.exec(ref)?.[1] ?? ref.trim()).toLowerCase();
}

export async function getCommunity(
  session: Session,
  ref: CommunityRef,
  { signal }: CallOptions = {},
): Promise<Community> {
  const { http } = session;
  const name = slugOrId(ref);
  const hint = `${method("communities.search")} finds a community's slug.`;
  if (!/^[\w-]+$/.test(name)) {
    throw new InputError("bad_community", `"${name}" is no community's slug or id.`, { hint });
  }
  try {
    return await http.json({ url: `/api/communities/${name}`, signal }, CommunitySchema);
  } catch (error) {
    if (error instanceof AuthError && error.code === "forbidden") {
      const message = `The community ${name} is restricted to its members.`;
      throw new AuthError("forbidden", message, { hint: "Ask its managers for an invitation.", status: error.status });
    }
    if (!(error instanceof NotFoundError)) throw error;
    const details = { hint, status: error.status };
    if (error.code === "deleted") throw new NotFoundError("deleted", `The community ${name} was deleted.`, details);
    throw new NotFoundError("not_found", `There is no community ${name} on ${http.url}.`, details);
  }
}

export function searchCommunities(
  session: Session,
  options: Omit<CommunityQuery, "page"> = {},
): AsyncGenerator<Community, void, undefined> {
  const size = options.size ?? session.profile.maxPageSize;
  return everyHit((page) => searchCommunitiesPage(session, { ...options, size, page }));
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
  const user = currentUsers.get(session) ?? (await currentUser(session, { signal }));
  currentUsers.set(session, user);
  const request = { url, query: { q: wordsQuery(user.username), size: 100 }, signal };
  const page = await ifFound(http.json(request, pageOf(Membership))).catch((error) => {
    // Only members may list the members.
    if (!(error instanceof AuthError)) throw error;
  });
  return page?.hits.hits.find((member) => member.is_current_user)?.role;
}

/** A request that changes a record's communities. */
export function communitiesCall(
  method: string,
  record: RepoRecord,
  json: unknown,
  { signal }: CallOptions,
): HttpRequest {
  // Asked for its own media type, InvenioRDM 12 makes the change and then fails while it writes the answer.
  const headers = isFromRelease12(record) ? { accept: "application/json" } : undefined;
  return { method, url: link(record, "communities"), headers, json, signal };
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
  enforce(publishedOnlyRefusal(record));
  if (isInCommunity(record, community)) return { community, included: true };
  enforce(manageRefusal(record) ?? communityRefusal(community, { access: record.access, publish }));

  const inclusion = { id: community.id, require_review: !publish, comment: await markdownComment(message) };
  const post = communitiesCall("POST", record, { communities: [inclusion] }, { signal });
  const ask = async (): Promise<Inclusion> => {
    const [{ request }] = (await session.http.json(post, Processed)).processed;
    return { community, included: request.status === "accepted", request };
  };
  const findAsked = async (): Promise<Inclusion | undefined> => {
    const current = await readSide(session, record.id, "published", { signal });
    if (isInCommunity(current, community)) return { community, included: true };
    const wanted = { type: "community-inclusion", record: record.id, community: community.id };
    const request = await madeRequest(session, wanted, { signal });
    return request && { community, included: false, request };
  };
  return askOnce(session, ask, findAsked, { signal });
}
