import type { Page } from "../endpoints/paging.js";
import {
  acceptRequest,
  addComment,
  cancelRequest,
  type DecisionOptions,
  declineRequest,
  getRequest,
  listRequests,
  listRequestsPage,
  type RequestQuery,
  type RequestRef,
  readTimeline,
  type TimelineEntry,
} from "../endpoints/requests.js";
import type { CallOptions, Session } from "../session.js";
import type { RepoRequest } from "../wire/schemas.js";

/** Submissions, inclusions, access requests and deletion requests: those you made, and those you may decide. */
export class Requests {
  readonly #session: Session;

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

  comment(ref: RequestRef, text: string, options: CallOptions = {}): Promise<TimelineEntry> {
    return addComment(this.#session, ref, text, options);
  }

  /** Accepting a submission publishes its record, and accepting an access request opens the files to who asked. */
  accept(ref: RequestRef, options: DecisionOptions = {}): Promise<RepoRequest> {
    return acceptRequest(this.#session, ref, options);
  }

  decline(ref: RequestRef, options: DecisionOptions = {}): Promise<RepoRequest> {
    return declineRequest(this.#session, ref, options);
  }

  /** Takes back a request of your own. */
  cancel(ref: RequestRef, options: DecisionOptions = {}): Promise<RepoRequest> {
    return cancelRequest(this.#session, ref, options);
  }
}
