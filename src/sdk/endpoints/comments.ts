import * as z from "zod";
import { method } from "../advice.js";
import { InputError, ifFound, NotFoundError } from "../errors.js";
import { redact } from "../http/address.js";
import { htmlToText } from "../metadata/values/html.js";
import { htmlToMarkdown } from "../metadata/values/html-to-markdown.js";
import { refuse } from "../rules/reasons.js";
import { refused } from "../rules/refusal.js";
import type { CallOptions, Session } from "../session.js";
import { link } from "../wire/record.js";
import { Reference, type RepoRequest, sideName, UserSchema } from "../wire/schemas.js";
import { untilIndexed } from "./own-records.js";
import { everyHit, fetchPage, takeHits } from "./paging.js";
import { requireFeature } from "./release.js";
import { markdownComment } from "./request-parts.js";
import { getRequest, type RequestRef } from "./requests.js";

/** One thing that happened to a request. A secret link in its text is hidden. */
export interface TimelineEntry {
  id: string;
  created: string;
  /** `comment`, or an event such as `accepted`, `declined`, `cancelled`, `expired` or `comment_deleted`. */
  kind: string;
  author: string;
  you: boolean;
  /** A comment as plain text. It is empty for an event. */
  text: string;
  /** A comment as Markdown, which keeps its links and emphasis. Formatting that Markdown lacks leaves this out. */
  markdown?: string;
  /** The id of the comment that this one answers. */
  replyTo?: string;
}

const COMMENT_TYPE = "C";

/** How much earlier than this machine's guess of the server's time a comment may be dated, and still be ours. */
const CLOCK_MARGIN_MS = 2000;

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

function entryOf(event: z.infer<typeof Event>): TimelineEntry {
  const { id, created, payload, expanded } = event;
  const isComment = event.type === COMMENT_TYPE;
  const html = isComment ? (payload?.content ?? "") : "";
  // Secrets are hidden first, because Markdown's escapes could break up a token.
  const markdown = isComment ? htmlToMarkdown(redact(html)) : undefined;
  return {
    id,
    created,
    kind: isComment ? "comment" : (payload?.event ?? "event"),
    author: sideName(event.created_by, expanded?.created_by),
    you: UserSchema.safeParse(expanded?.created_by).data?.you ?? false,
    text: redact(htmlToText(html)),
    markdown,
    replyTo: event.parent_id ?? undefined,
  };
}

async function asRequest(session: Session, ref: RequestRef, options: CallOptions): Promise<RepoRequest> {
  return typeof ref === "string" ? getRequest(session, ref, options) : ref;
}

/** Comments and events, oldest first, each reply after its comment. It shows a write about a second late. */
export async function readTimeline(
  session: Session,
  ref: RequestRef,
  { signal }: CallOptions = {},
): Promise<TimelineEntry[]> {
  const request = await asRequest(session, ref, { signal });
  const readAll = (url: string) =>
    takeHits(everyHit((page) => fetchPage(session, { url, query: { expand: 1 } }, Thread, { page, signal })));
  const entries: TimelineEntry[] = [];
  for (const thread of await readAll(link(request, "timeline"))) {
    // The timeline holds only the last few replies to each comment.
    const { children = [], children_count = 0 } = thread;
    const replies = children_count > children.length ? await readAll(link(thread, "replies")) : children;
    entries.push(entryOf(thread), ...replies.map(entryOf).sort((a, b) => a.created.localeCompare(b.created)));
  }
  return entries;
}

function commentUrl(request: RepoRequest, id: string): string {
  return `${link(request, "comments")}/${encodeURIComponent(id)}`;
}

async function readEntry({ http }: Session, request: RepoRequest, id: string, { signal }: CallOptions) {
  return entryOf(await http.json({ url: commentUrl(request, id), query: { expand: 1 }, signal }, Event));
}

/** One comment of a request, by its id or by the start of its id. */
export async function getComment(
  session: Session,
  ref: RequestRef,
  typedId: string,
  options: CallOptions = {},
): Promise<TimelineEntry> {
  const request = await asRequest(session, ref, options);
  const start = typedId.trim().toLowerCase();
  // The server would find a comment of any request by its id, so the id is looked up in this request's timeline.
  const findInTimeline = async () => {
    const matches = (await readTimeline(session, request, options)).filter(({ id }) => start && id.startsWith(start));
    return matches.length > 0 ? matches : undefined;
  };
  const [match, ...others] = (await untilIndexed(session, Date.now(), findInTimeline, options)) ?? [];
  const params = { request: request.id };
  const hint = `${method("requests.timeline", request.id)} lists the comments with their ids.`;
  if (others.length > 0) {
    throw new InputError("ambiguous_comment", "Several comments have an id that starts like that.", { hint, params });
  }
  const comment = match && (await readEntry(session, request, match.id, options));
  if (comment?.kind === "comment") return comment;
  throw new NotFoundError("no_comment", "The request has no comment with that id.", { hint, params });
}

async function requireCommentBody(markdown: string) {
  const body = await markdownComment(markdown);
  if (!body) throw new InputError("empty_comment", "The comment is empty.");
  return body;
}

/** Posts a comment exactly once. If the answer is lost, the comment is looked for before it is sent again. */
async function postComment(
  session: Session,
  request: RepoRequest,
  { url, json }: { url: string; json: { payload: { content: string } } },
  { signal }: CallOptions,
): Promise<TimelineEntry> {
  const { http } = session;
  const earliest = Date.now() + http.rateLimit.clockSkewMs - CLOCK_MARGIN_MS;
  const sentText = redact(htmlToText(json.payload.content));
  const isOurs = ({ you, text, created }: TimelineEntry) => you && text === sentText && Date.parse(created) >= earliest;
  const findInTimeline = async () => (await readTimeline(session, request, { signal })).findLast(isOurs);
  const findPosted = async () => {
    // A newer server names a request's last comment at once, however far behind its search index is.
    const lastId = LastReply.safeParse(await getRequest(session, request, { signal })).data?.last_reply.id;
    const last = lastId && (await readEntry(session, request, lastId, { signal }));
    return last && isOurs(last) ? last : untilIndexed(session, Date.now(), findInTimeline, { signal });
  };
  const post = async () => entryOf(await http.json({ method: "POST", url, query: { expand: 1 }, json, signal }, Event));
  return http.once(post, findPosted, signal);
}

export async function addComment(
  session: Session,
  ref: RequestRef,
  markdown: string,
  options: CallOptions = {},
): Promise<TimelineEntry> {
  const json = await requireCommentBody(markdown);
  const request = await asRequest(session, ref, options);
  return postComment(session, request, { url: link(request, "comments"), json }, options);
}

/** Answers a comment. Threads are one level deep, so the answer to a reply joins the same thread. */
export async function replyToComment(
  session: Session,
  ref: RequestRef,
  commentId: string,
  markdown: string,
  options: CallOptions = {},
): Promise<TimelineEntry> {
  const json = await requireCommentBody(markdown);
  const request = await asRequest(session, ref, options);
  await requireFeature(session, "commentReplies", options);
  const { id, replyTo } = await getComment(session, request, commentId, options);
  return postComment(session, request, { url: `${commentUrl(request, replyTo ?? id)}/reply`, json }, options);
}

async function getOwnComment(session: Session, request: RepoRequest, commentId: string, options: CallOptions) {
  const comment = await getComment(session, request, commentId, options);
  if (!comment.you) throw refused(refuse("comment_not_yours", { author: comment.author }));
  return comment;
}

/** Replaces the text of one of your own comments. */
export async function editComment(
  session: Session,
  ref: RequestRef,
  commentId: string,
  markdown: string,
  { signal }: CallOptions = {},
): Promise<TimelineEntry> {
  const json = await requireCommentBody(markdown);
  const request = await asRequest(session, ref, { signal });
  const { id } = await getOwnComment(session, request, commentId, { signal });
  const put = { method: "PUT", url: commentUrl(request, id), query: { expand: 1 }, json, repeatable: true, signal };
  return entryOf(await session.http.json(put, Event));
}

/** Deletes one of your own comments for good, and returns it as it was. The timeline notes that one was deleted. */
export async function deleteComment(
  session: Session,
  ref: RequestRef,
  commentId: string,
  { signal }: CallOptions = {},
): Promise<TimelineEntry> {
  const { http } = session;
  const request = await asRequest(session, ref, { signal });
  const comment = await getOwnComment(session, request, commentId, { signal });
  const findDeleted = async () =>
    (await ifFound(readEntry(session, request, comment.id, { signal })))?.kind === "comment" ? undefined : true;
  const remove = () => http.text({ method: "DELETE", url: commentUrl(request, comment.id), signal });
  await http.once<unknown>(remove, findDeleted, signal);
  return comment;
}
