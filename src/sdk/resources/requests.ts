import { checkCall, reference, text } from "../arguments.js";
import {
  addComment,
  deleteComment,
  editComment,
  getComment,
  readTimeline,
  replyToComment,
  type TimelineEntry,
} from "../endpoints/comments.js";
import type { Page } from "../endpoints/paging.js";
import {
  acceptRequest,
  cancelRequest,
  DecisionOptions,
  declineRequest,
  getRequest,
  listRequests,
  listRequestsPage,
  type RequestQuery,
  type RequestRef,
} from "../endpoints/requests.js";
import { CallOptions, type Session } from "../session.js";
import type { RepoRequest } from "../wire/schemas.js";

/** The submissions, invitations and other requests that you made or may decide, and their comments. */
export class Requests {
  readonly #session: Session;

  /** @internal A client makes this. */
  constructor(session: Session) {
    this.#session = session;
  }

  list(options: Omit<RequestQuery, "page"> = {}): AsyncGenerator<RepoRequest, void, undefined> {
    return listRequests(this.#session, options);
  }

  listPage(options: RequestQuery = {}): Promise<Page<RepoRequest>> {
    return listRequestsPage(this.#session, options);
  }

  get(ref: RequestRef, options: CallOptions = {}): Promise<RepoRequest> {
    return getRequest(this.#session, ref, options);
  }

  /** Comments and events, oldest first, each reply after its comment. It shows a write about a second late. */
  timeline(ref: RequestRef, options: CallOptions = {}): Promise<TimelineEntry[]> {
    return readTimeline(this.#session, ref, options);
  }

  /** Adds a comment, written in Markdown. */
  async comment(ref: RequestRef, markdown: string, options: CallOptions = {}): Promise<TimelineEntry> {
    checkCall("requests.comment", [reference, ref], [text, markdown], [CallOptions, options]);
    return addComment(this.#session, ref, markdown, options);
  }

  /** One comment. Here and below, the start of a comment's id will do. */
  getComment(ref: RequestRef, commentId: string, options: CallOptions = {}): Promise<TimelineEntry> {
    return getComment(this.#session, ref, commentId, options);
  }

  /** Answers a comment. Threads are one level deep, so the answer to a reply joins the same thread. */
  async reply(ref: RequestRef, commentId: string, markdown: string, options: CallOptions = {}): Promise<TimelineEntry> {
    checkCall("requests.reply", [reference, ref], [text, commentId], [text, markdown], [CallOptions, options]);
    return replyToComment(this.#session, ref, commentId, markdown, options);
  }

  /** Replaces the text of one of your own comments. */
  async editComment(
    ref: RequestRef,
    commentId: string,
    markdown: string,
    options: CallOptions = {},
  ): Promise<TimelineEntry> {
    checkCall("requests.editComment", [reference, ref], [text, commentId], [text, markdown], [CallOptions, options]);
    return editComment(this.#session, ref, commentId, markdown, options);
  }

  /** Deletes one of your own comments for good, and returns it as it was. */
  async deleteComment(ref: RequestRef, commentId: string, options: CallOptions = {}): Promise<TimelineEntry> {
    checkCall("requests.deleteComment", [reference, ref], [text, commentId], [CallOptions, options]);
    return deleteComment(this.#session, ref, commentId, options);
  }

  /** Accepting a submission publishes its record, and accepting an access request opens the files to who asked. */
  async accept(ref: RequestRef, options: DecisionOptions = {}): Promise<RepoRequest> {
    checkCall("requests.accept", [reference, ref], [DecisionOptions, options]);
    return acceptRequest(this.#session, ref, options);
  }

  async decline(ref: RequestRef, options: DecisionOptions = {}): Promise<RepoRequest> {
    checkCall("requests.decline", [reference, ref], [DecisionOptions, options]);
    return declineRequest(this.#session, ref, options);
  }

  /** Takes back a request of your own. */
  async cancel(ref: RequestRef, options: DecisionOptions = {}): Promise<RepoRequest> {
    checkCall("requests.cancel", [reference, ref], [DecisionOptions, options]);
    return cancelRequest(this.#session, ref, options);
  }
}
