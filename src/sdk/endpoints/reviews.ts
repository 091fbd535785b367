import { ifFound } from "../errors.js";
import { isTransient, sleep } from "../http/retry.js";
import { accessInCommunity, accessRefusal } from "../rules/access.js";
import { type CommunitySummary, communityName, communityRefusal, communityWarning } from "../rules/community.js";
import { refuse } from "../rules/reasons.js";
import { communityOf } from "../rules/record-details.js";
import { enforce, refused } from "../rules/refusal.js";
import {
  cancelReviewRefusal,
  type RecordStatus,
  removeReviewRefusal,
  setReviewRefusal,
  statusOf,
} from "../rules/status.js";
import type { CallOptions, Session, WritingSession } from "../session.js";
import { link, type RepoRecord } from "../wire/record.js";
import type { RepoRequest } from "../wire/schemas.js";
import { saveAccess } from "./access.js";
import { freshAllowedRecord } from "./allowed.js";
import { type CommunityRef, getCommunity } from "./communities.js";
import { locate } from "./locate.js";
import type { RecordRef } from "./record-ref.js";
import { cancelRequest, type DecisionOptions, getRequest } from "./requests.js";

/** Where a record stands with a community. */
export interface Review {
  /** The freshly read draft, or the published record once it is accepted. */
  record: RepoRecord;
  status: RecordStatus;
  community?: CommunitySummary;
  request?: RepoRequest;
}

export interface WaitOptions extends CallOptions {
  /** Returns after this long, with the status still `in_review`. Default: no limit. */
  maxWaitMs?: number;
  /** The pause between two checks. By default it grows from 2 seconds to a minute. */
  intervalMs?: number;
}

export async function getReview(session: Session, ref: RecordRef, { signal }: CallOptions = {}): Promise<Review> {
  const record = await locate(session, ref, ["draft", "published"], { signal });
  // The draft's own `review` link fails once the curators have declined.
  const id = record.parent.review?.id;
  return reviewOf(record, id === undefined ? undefined : await ifFound(getRequest(session, id, { signal })));
}

/**
 * Chooses the draft's community, or starts again after a decline or an expiry. Nothing is submitted yet. A
 * restricted community restricts the record and its files. A notice says so, and `restricted` is then true.
 */
export async function setReview(
  session: WritingSession,
  ref: RecordRef,
  target: CommunityRef,
  { signal }: CallOptions = {},
): Promise<Review & { restricted: boolean }> {
  const [draft, community] = await Promise.all([
    freshAllowedRecord(session, ref, setReviewRefusal, { signal }),
    getCommunity(session, target, { signal }),
  ]);
  const access = accessInCommunity(draft.access, community);
  const endsEmbargo = Boolean(draft.access.embargo?.active) && !access.embargo?.active;
  const restricted = access.record !== draft.access.record || endsEmbargo;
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
  const isChosenAlready = draft.status === "draft_with_review" && communityOf(draft)?.id === community.id;
  if (!isChosenAlready) {
    // The receiver is named by its id, because the server takes no slug here. Each PUT replaces the review before it.
    const json = { receiver: { community: community.id }, type: "community-submission" };
    await session.http.text({ method: "PUT", url: link(draft, "review"), json, repeatable: true, signal });
  }
  return { ...(await getReview(session, draft, { signal })), community, restricted };
}

/** Takes the community off a draft, which can then be published by itself. Its access stays as it is. */
export async function removeReview(session: Session, ref: RecordRef, { signal }: CallOptions = {}): Promise<Review> {
  const { http } = session;
  const draft = await freshAllowedRecord(session, ref, removeReviewRefusal, { signal });
  const findRemoved = async () =>
    (await locate(session, draft, ["draft", "published"], { signal })).parent.review ? undefined : true;
  await http.once<unknown>(
    () => http.text({ method: "DELETE", url: link(draft, "review"), signal }),
    findRemoved,
    signal,
  );
  return reviewOf(await locate(session, draft, ["draft", "published"], { signal }));
}

/** Takes a draft back from the curators. It is then a plain draft again, with no community. */
export async function cancelReview(session: Session, ref: RecordRef, options: DecisionOptions = {}): Promise<Review> {
  const draft = await freshAllowedRecord(session, ref, cancelReviewRefusal, options);
  const request = await cancelRequest(session, draft.parent.review?.id ?? "", options);
  return reviewOf(await locate(session, draft, ["draft", "published"], options), request);
}

/** Waits until the draft is no longer in review. Its `status` then tells the decision: `published` if accepted. */
export async function waitForReview(
  session: Session,
  ref: RecordRef,
  { maxWaitMs = Number.POSITIVE_INFINITY, intervalMs, signal }: WaitOptions = {},
): Promise<Review> {
  const deadline = Date.now() + maxWaitMs;
  const review = await getReview(session, ref, { signal });
  if (["published", "declined", "expired"].includes(review.status)) return review;
  // The record's status decides here, because the request was read later and may have been closed since.
  let request = review.status === "in_review" ? review.request : undefined;
  if (!request) throw refused(refuse("not_in_review"));
  for (let checks = 0; request.is_open && Date.now() < deadline; checks++) {
    const pause = intervalMs ?? Math.min(2000 * 1.5 ** checks, 60_000);
    await sleep(Math.min(pause, deadline - Date.now()), signal);
    try {
      request = await getRequest(session, request, { signal });
    } catch (error) {
      // The wait can last for days, so a passing failure of the server does not end it.
      if (!isTransient(error)) throw error;
    }
  }
  return reviewOf(await locate(session, review.record, ["draft", "published"], { signal }), request);
}

export function reviewOf(record: RepoRecord, request?: RepoRequest): Review {
  return { record, status: statusOf(record), community: communityOf(record), request };
}
