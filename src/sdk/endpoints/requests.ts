import * as z from "zod";
import { method } from "../advice.js";
import { text } from "../arguments.js";
import { InputError, ifFound, NotFoundError } from "../errors.js";
import { redact } from "../http/address.js";
import { type RequestAction, requestActionRefusal } from "../rules/community.js";
import { enforce } from "../rules/refusal.js";
import { CallOptions, type Session } from "../session.js";
import { link, optionalLink } from "../wire/record.js";
import { type RepoRequest, RequestSchema, sideName } from "../wire/schemas.js";
import { type CommunityRef, getCommunity } from "./communities.js";
import { asRecord } from "./locate.js";
import { everyHit, fetchPage, type Page, type PageOptions, wordsQuery } from "./paging.js";
import type { RecordRef } from "./record-ref.js";
import { markdownComment } from "./request-parts.js";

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

export const DecisionOptions = z.object({
  ...CallOptions.shape,
  /** A comment to go with the decision, in Markdown. */
  message: text.optional(),
});
export type DecisionOptions = z.infer<typeof DecisionOptions>;

/** Who asks and who decides, by name. */
export function requestParties({ created_by, receiver, expanded }: RepoRequest): { from: string; to: string } {
  return { from: sideName(created_by, expanded?.created_by), to: sideName(receiver, expanded?.receiver) };
}

/** The request's page. */
export function requestUrl(request: RepoRequest): string | undefined {
  return optionalLink(request, "next_html") ?? optionalLink(request, "self_html");
}

/** A request's id, by itself or in the address of its page. */
const REQUEST_ID = /(?:^|\/(?:membership-)?requests\/|\/invitations\/)([\da-f]{8}-[\da-f-]{27})(?:$|[/?#])/i;

/** The status that each action leaves a request in. */
const OUTCOMES = { accept: "accepted", decline: "declined", cancel: "cancelled" };

export async function* listRequests(
  session: Session,
  options: Omit<RequestQuery, "page"> = {},
): AsyncGenerator<RepoRequest, void, undefined> {
  const request = await requestSearch(session, options);
  yield* everyHit((page) => fetchPage(session, request, RequestSchema, { ...options, page }));
}

export async function listRequestsPage(session: Session, options: RequestQuery = {}): Promise<Page<RepoRequest>> {
  return fetchPage(session, await requestSearch(session, options), RequestSchema, options);
}

export async function getRequest(
  session: Session,
  ref: RequestRef,
  { signal }: CallOptions = {},
): Promise<RepoRequest> {
  const id = typeof ref === "string" ? REQUEST_ID.exec(ref.trim())?.[1] : ref.id;
  const hint = `${method("requests.list")} lists requests with their ids.`;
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
  const json = (await markdownComment(message)) ?? {};
  const post = { method: "POST", url, query: { expand: 1 }, json, signal };
  const findDecided = async () => {
    const now = await getRequest(session, request, { signal });
    return now.status === OUTCOMES[action] ? now : undefined;
  };
  return http.once(() => http.json(post, RequestSchema), findDecided, signal);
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
