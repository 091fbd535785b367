import { passGate } from "../deposit/gate.js";
import { ifFound } from "../errors.js";
import { isTransient, sleep } from "../http/retry.js";
import {
  accessInCommunity,
  accessRefusal,
  type CommunityFacts,
  cancelReviewRefusal,
  communityName,
  communityRefusal,
  communityWarning,
  enforce,
  type RecordStatus,
  type Refusal,
  refuse,
  refused,
  removeReviewRefusal,
  setReviewRefusal,
  statusOf,
  submitRefusal,
} from "../rules/index.js";
import { communityOf } from "../rules/record-details.js";
import type { CallOptions, Session } from "../session.js";
import { link, type RepoRecord } from "../wire/record.js";
import { type RepoRequest, RequestSchema } from "../wire/schemas.js";
import { saveAccess } from "./access.js";
import { Communities, type CommunityRef, type SubmitOptions } from "./communities.js";
import { locate, type RecordRef } from "./locate.js";
import { commentBody } from "./request-parts.js";
import { type DecisionOptions, Requests } from "./requests.js";

/** Where a record stands with a community. */
export interface Review {
  /** Read afresh: the draft, or the published record once it is accepted. */
  record: RepoRecord;
  status: RecordStatus;
  community?: CommunityFacts;
  request?: RepoRequest;
}

export interface WaitOptions extends CallOptions {
  /** Returns after this long, with the status still `in_review`. Default: no limit. */
  maxWaitMs?: number;
  /** Between looks. Default: from 2 seconds, growing to a minute. */
  intervalMs?: number;
}

export class Reviews {
  readonly #session: Session;
  readonly #requests: Requests;

  constructor(session: Session) {
    this.#session = session;
    this.#requests = new Requests(session);
  }

  async get(ref: RecordRef, { signal }: CallOptions = {}): Promise<Review> {
    const record = await this.#read(ref, { signal });
    // The draft's own `review` link fails once the curators have declined.
    const id = record.parent.review?.id;
    return reviewOf(record, id === undefined ? undefined : await ifFound(this.#requests.get(id, { signal })));
  }

  /**
   * Chooses the draft's community, or starts again after a decline or an expiry. Nothing is submitted yet. A
   * restricted community makes the record and its files restricted, which `restricted` and a notice tell.
   */
  async set(
    ref: RecordRef,
    target: CommunityRef,
    { signal }: CallOptions = {},
  ): Promise<Review & { restricted: boolean }> {
    const session = this.#session;
    const [draft, community] = await Promise.all([
      this.#read(ref, { signal }, setReviewRefusal),
      new Communities(session).get(target, { signal }),
    ]);
    const access = accessInCommunity(draft.access, community);
    const restricted =
      access.record !== draft.access.record || Boolean(draft.access.embargo?.active) !== access.embargo?.active;
    enforce(communityRefusal(community, { access }));
    if (restricted) {
      enforce(accessRefusal(access, { profile: session.profile, record: draft, community }));
      await saveAccess(session, draft, access, { signal });
      const name = communityName(community);
      const message = `${name} is a restricted community, so the record and its files are now restricted, with no end date.`;
      session.notify({ code: "community_restricts", message, params: { community: name } });
    }
    const warning = communityWarning(community);
    if (warning) session.notify({ code: warning.code, message: warning.reason, params: warning.params });
    if (draft.status !== "draft_with_review" || communityOf(draft)?.id !== community.id) {
      // The receiver is named by id, since a slug is not found. Each PUT replaces the review before it.
      const json = { receiver: { community: community.id }, type: "community-submission" };
      await session.http.text({ method: "PUT", url: link(draft, "review"), json, repeatable: true, signal });
    }
    return { ...(await this.get(draft, { signal })), community, restricted };
  }

  /** Takes the community off a draft, which can then be published by itself. Its access stays as it is. */
  async remove(ref: RecordRef, { signal }: CallOptions = {}): Promise<Review> {
    const { http } = this.#session;
    const draft = await this.#read(ref, { signal }, removeReviewRefusal);
    const look = async () => ((await this.#read(draft, { signal })).parent.review ? undefined : true);
    await http.once<unknown>(() => http.text({ method: "DELETE", url: link(draft, "review"), signal }), look, signal);
    return reviewOf(await this.#read(draft, { signal }));
  }

  /** Hands the draft to the curators, who may publish it at any time from then on. With `publish`, publishes it now. */
  async submit(ref: RecordRef, { message, publish, signal }: SubmitOptions = {}): Promise<Review> {
    const session = this.#session;
    const { id } = await this.#read(ref, { signal }, submitRefusal);
    const draft = await passGate(session, id, { signal });
    const community = await new Communities(session).get(communityOf(draft)?.id ?? "", { signal });
    enforce(communityRefusal(community, { access: draft.access, publish }));
    // Unless a review is required, the server publishes at once for those whom the community allows it.
    const json = { ...(publish ? undefined : commentBody(message)), require_review: !publish };
    const look = async () => {
      const request = await this.#requests.get(draft.parent.review?.id ?? "", { signal });
      return request.status === "created" ? undefined : request;
    };
    const post = { method: "POST", url: link(draft, "submit-review"), json, signal };
    const request = await session.http.once(() => session.http.json(post, RequestSchema), look, signal);
    return { ...reviewOf(await this.#read(draft, { signal }), request), community };
  }

  /** Takes a draft back from the curators. It is then a plain draft again, with no community. */
  async cancel(ref: RecordRef, options: DecisionOptions = {}): Promise<Review> {
    const draft = await this.#read(ref, options, cancelReviewRefusal);
    const request = await this.#requests.cancel(draft.parent.review?.id ?? "", options);
    return reviewOf(await this.#read(draft, options), request);
  }

  /** Waits until the draft is no longer in review. Its `status` then tells the decision: `published` if accepted. */
  async wait(
    ref: RecordRef,
    { maxWaitMs = Number.POSITIVE_INFINITY, intervalMs, signal }: WaitOptions = {},
  ): Promise<Review> {
    const deadline = Date.now() + maxWaitMs;
    const review = await this.get(ref, { signal });
    if (["published", "declined", "expired"].includes(review.status)) return review;
    // By the record's status, not the request's: the decision may have come between the two reads.
    let request = review.status === "in_review" ? review.request : undefined;
    if (!request) throw refused(refuse("not_in_review"));
    for (let looks = 0; request.is_open && Date.now() < deadline; looks++) {
      const pause = intervalMs ?? Math.min(2000 * 1.5 ** looks, 60_000);
      await sleep(Math.min(pause, deadline - Date.now()), signal);
      try {
        request = await this.#requests.get(request, { signal });
      } catch (error) {
        // A wait of days has to outlast a server's bad hour.
        if (!isTransient(error)) throw error;
      }
    }
    return reviewOf(await this.#read(review.record, { signal }), request);
  }

  async #read(ref: RecordRef, options: CallOptions, rule?: (record: RepoRecord) => Refusal | undefined) {
    const record = await locate(this.#session, ref, ["draft", "published"], options);
    enforce(rule?.(record));
    return record;
  }
}

function reviewOf(record: RepoRecord, request?: RepoRequest): Review {
  return { record, status: statusOf(record), community: communityOf(record), request };
}
