import { z } from "zod";
import { InputError, ifFound, NotFoundError } from "../errors.js";
import { redact } from "../http/address.js";
import { htmlToText } from "../metadata/index.js";
import { enforce, type RequestAction, requestActionRefusal } from "../rules/index.js";
import type { CallOptions, Session } from "../session.js";
import { link, optionalLink } from "../wire/record.js";
import { Reference, type RepoRequest, RequestSchema, sideName, UserSchema } from "../wire/schemas.js";
import { type CommunityRef, getCommunity } from "./communities.js";
import { asRecord, type RecordRef } from "./locate.js";
import { untilIndexed } from "./own-records.js";
import { everyHit, fetchPage, type Page, type PageOptions, takeHits, wordsQuery } from "./paging.js";
import { commentBody } from "./request-parts.js";

/** A request's id, the address of its page, or the request itself. */
export type RequestRef = string | RepoRequest;

export interface RequestQuery extends PageOptions {
  /** `true` for those that await a decision, `false` for the rest. Default: both. */
  open?: boolean;
  /** The server's name for a kind of request, such as `community-submission`. */
  type?: string;
  community?: CommunityRef;
  record?: RecordRef;
  text?: string;
}

export interface DecisionOptions extends CallOptions {
  /** Plain text, added as a comment. */
  message?: string;
}

/** One thing that happened to a request. A secret link in its text is hidden. */
export interface TimelineEntry {
  id: string;
  created: string;
  /** `comment`, or an event such as `accepted`, `declined`, `cancelled` or `expired`. */
  kind: string;
  author: string;
  you: boolean;
  /** A comment as plain text; empty for an event. */
  text: string;
  /** The comment that this one answers. */
  replyTo?: string;
}

const Event = z.object({
  id: z.string(),
  created: z.string(),
  type: z.string(),
  created_by: Reference,
  parent_id: z.string().nullish(),
  payload: z.object({ content: z.string().optional(), event: z.string().optional() }).optional(),
  expanded: z.object({ created_by: z.unknown().optional() }).optional(),
});
const Thread = Event.extend({
  children: z.array(Event).optional(),
  children_count: z.number().optional(),
  links: z.record(z.string(), z.unknown()).default({}),
});

const LastReply = z.object({ last_reply: z.object({ id: z.string() }) });

function entryOf({
  id,
  created,
  type,
  created_by,
  parent_id,
  payload,
  expanded,
}: z.infer<typeof Event>): TimelineEntry {
  return {
    id,
    created,
    kind: type === "C" ? "comment" : (payload?.event ?? "event"),
    author: sideName(created_by, expanded?.created_by),
    you: UserSchema.safeParse(expanded?.created_by).data?.you ?? false,
    text: type === "C" ? redact(htmlToText(payload?.content ?? "")) : "",
    replyTo: parent_id ?? undefined,
  };
}

/** Who asks and who decides, by name. */
export function requestParties({ created_by, receiver, expanded }: RepoRequest): { from: string; to: string } {
  return { from: sideName(created_by, expanded?.created_by), to: sideName(receiver, expanded?.receiver) };
}

/** The request's page. */
export function requestUrl(request: RepoRequest): string | undefined {
  return optionalLink(request, "next_html") ?? optionalLink(request, "self_html");
}

const OUTCOMES = { accept: "accepted", decline: "declined", cancel: "cancelled" };

export async function* listRequests(
  session: Session,
  options: Omit<RequestQuery, "page"> = {},
): AsyncGenerator<RepoRequest, void, undefined> {
  const request = await requestSearch(session, options);
  yield* everyHit(session, (page) => fetchPage(session, request, RequestSchema, { ...options, page }));
}

export async function listRequestsPage(session: Session, options: RequestQuery = {}): Promise<Page<RepoRequest>> {
  return fetchPage(session, await requestSearch(session, options), RequestSchema, options);
}

export async function getRequest(
  session: Session,
  ref: RequestRef,
  { signal }: CallOptions = {},
): Promise<RepoRequest> {
  const id =
    typeof ref === "string" ? /(?:^|\/requests\/)([\da-f]{8}-[\da-f-]{27})(?:$|[/?#])/i.exec(ref.trim())?.[1] : ref.id;
  const hint = "`repo request ls` lists requests with their ids.";
  if (!id) throw new InputError("bad_request", `"${redact(String(ref))}" is not a request's id or address.`, { hint });
  const found = await ifFound(
    session.http.json({ url: `/api/requests/${id}`, query: { expand: 1 }, signal }, RequestSchema),
  );
  if (found) return found;
  throw new NotFoundError("not_found", `There is no request ${id} on ${session.http.url}.`, {
    hint,
    status: 404,
  });
}

/** Comments and events, oldest first, each reply after its comment. It shows a write about a second late. */
export async function readTimeline(
  session: Session,
  ref: RequestRef,
  { signal }: CallOptions = {},
): Promise<TimelineEntry[]> {
  const request = typeof ref === "string" ? await getRequest(session, ref, { signal }) : ref;
  const read = (url: string) =>
    takeHits(everyHit(session, (page) => fetchPage(session, { url, query: { expand: 1 } }, Thread, { page, signal })));
  const entries: TimelineEntry[] = [];
  for (const thread of await read(link(request, "timeline"))) {
    const { children = [], children_count = 0 } = thread;
    const replies = children_count > children.length ? await read(link(thread, "replies")) : children;
    entries.push(entryOf(thread), ...replies.map(entryOf).sort((a, b) => a.created.localeCompare(b.created)));
  }
  return entries;
}

export async function addComment(
  session: Session,
  ref: RequestRef,
  text: string,
  { signal }: CallOptions = {},
): Promise<TimelineEntry> {
  const { http } = session;
  const json = commentBody(text);
  if (!json) throw new InputError("empty_comment", "The comment is empty.");
  const request = typeof ref === "string" ? await getRequest(session, ref, { signal }) : ref;
  const since = Date.now() + http.rateLimit.clockSkewMs - 2000;
  const sent = redact(htmlToText(json.payload.content));
  const isOurs = (entry: TimelineEntry) => entry.you && entry.text === sent && Date.parse(entry.created) >= since;
  const post = { method: "POST", url: link(request, "comments"), query: { expand: 1 }, json, signal };
  const inTimeline = async () => (await readTimeline(session, request, { signal })).findLast(isOurs);
  const look = async () => {
    // A newer server names a request's last comment at once, however far behind its index is.
    const id = LastReply.safeParse(await getRequest(session, request, { signal })).data?.last_reply.id;
    const last = id && entryOf(await http.json({ url: `${post.url}/${id}`, query: post.query, signal }, Event));
    return last && isOurs(last) ? last : untilIndexed(Date.now(), inTimeline, { signal });
  };
  return http.once(async () => entryOf(await http.json(post, Event)), look, signal);
}

/** Accepting a submission publishes its record, and accepting an access request opens the files to who asked. */
export function acceptRequest(session: Session, ref: RequestRef, options: DecisionOptions = {}): Promise<RepoRequest> {
  return actOnRequest(session, ref, "accept", options);
}

export function declineRequest(session: Session, ref: RequestRef, options: DecisionOptions = {}): Promise<RepoRequest> {
  return actOnRequest(session, ref, "decline", options);
}

/** Takes back a request of your own. */
export function cancelRequest(session: Session, ref: RequestRef, options: DecisionOptions = {}): Promise<RepoRequest> {
  return actOnRequest(session, ref, "cancel", options);
}

async function actOnRequest(
  session: Session,
  ref: RequestRef,
  action: RequestAction,
  { message, signal }: DecisionOptions,
): Promise<RepoRequest> {
  const { http } = session;
  const request = await getRequest(session, ref, { signal });
  enforce(requestActionRefusal(request, action));
  const url = link({ links: request.links.actions ?? {} }, action);
  const post = { method: "POST", url, query: { expand: 1 }, json: commentBody(message) ?? {}, signal };
  const look = async () => {
    const now = await getRequest(session, request, { signal });
    return now.status === OUTCOMES[action] ? now : undefined;
  };
  return http.once(() => http.json(post, RequestSchema), look, signal);
}

async function requestSearch(session: Session, { open, type, community, record, text, signal }: RequestQuery) {
  const receiver = community && `community:${(await getCommunity(session, community, { signal })).id}`;
  const topic = record && `record:${(await asRecord(session, record, { signal })).id}`;
  const q = wordsQuery(text, "title");
  // `/api/user/requests` leaves out the submissions that the user decides as a curator.
  return {
    url: "/api/requests/",
    query: { q, is_open: open, type, receiver, topic, sort: q ? "bestmatch" : "newest", expand: 1 },
  };
}
