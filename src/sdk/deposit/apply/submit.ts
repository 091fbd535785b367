import * as z from "zod";
import { freshAllowedRecord } from "../../endpoints/allowed.js";
import { getCommunity, SubmitOptions } from "../../endpoints/communities.js";
import { heedCommunityRules } from "../../endpoints/community-rules.js";
import { locate } from "../../endpoints/locate.js";
import type { RecordRef } from "../../endpoints/record-ref.js";
import { markdownComment } from "../../endpoints/request-parts.js";
import { getRequest } from "../../endpoints/requests.js";
import { type Review, reviewOf } from "../../endpoints/reviews.js";
import { ifFound } from "../../errors.js";
import { communityRefusal } from "../../rules/community.js";
import { communityOf } from "../../rules/record-details.js";
import { enforce } from "../../rules/refusal.js";
import { submitRefusal } from "../../rules/status.js";
import type { Session } from "../../session.js";
import { link, type RepoRecord } from "../../wire/record.js";
import { type Community, RequestSchema } from "../../wire/schemas.js";
import { assertNoChanges } from "../contents.js";
import { checkDraft } from "./pre-publish.js";
import { type Approval, approvalOf, CheckedRequest, PublishOptions } from "./publish.js";

export const SubmitReviewOptions = z.object({
  ...SubmitOptions.shape,
  ...PublishOptions.omit({ olderVersion: true }).shape,
});
export type SubmitReviewOptions = z.infer<typeof SubmitReviewOptions>;

/** Hands the draft to the curators, who may publish it at any time from then on. With `publish`, publishes it now. */
export async function submitReview(
  session: Session,
  ref: RecordRef,
  { message, publish, ifUnchanged, onFindings, signal }: SubmitReviewOptions = {},
): Promise<Review> {
  const { id } = await freshAllowedRecord(session, ref, submitRefusal, { signal });
  const draft = await checkDraft(session, id, { signal });
  const communityId = (ifUnchanged && communityOf(ifUnchanged)?.id) ?? communityOf(draft)?.id ?? "";
  const community = await getCommunity(session, communityId, { signal });
  await heedCommunityRules(session, draft, { onFindings, signal });
  return submitApproved(session, draft, { community, message, publish }, approvalOf(ifUnchanged ?? draft, { signal }));
}

/** Submits a draft whose community is chosen, and returns once it is known to hold what was approved. */
export async function submitApproved(
  session: Session,
  draft: RepoRecord,
  { community, message, publish }: Omit<SubmitOptions, "signal"> & { community: Community },
  approval: Approval,
): Promise<Review> {
  const { signal } = approval;
  const assertAllowed = (current: RepoRecord) => {
    enforce(submitRefusal(current));
    if (communityOf(current)?.id !== community.id) assertNoChanges(["community"]);
    enforce(communityRefusal(community, { access: current.access, publish }));
  };
  assertAllowed(draft);
  const findSubmitted = async () => {
    // Choosing the community again replaces the request, and a record that was accepted no longer names one.
    const { parent } = await locate(session, draft, ["draft", "published"], { signal });
    const request = await ifFound(getRequest(session, (parent.review ?? draft.parent.review)?.id ?? "", { signal }));
    return request?.status === "created" ? undefined : request;
  };
  // Unless a review is required, the server publishes at once for those whom the community allows it.
  const json = { ...(publish ? undefined : await markdownComment(message)), require_review: !publish };
  const post = { method: "POST", url: link(draft, "submit-review"), json };
  const checked = new CheckedRequest(session, draft, approval);
  const request = await checked.send(post, RequestSchema, assertAllowed, findSubmitted);
  const record = await locate(session, draft, ["draft", "published"], { signal });
  await checked.readBack(record);
  return { ...reviewOf(record, request), community };
}
