import { getCommunity, type SubmitOptions } from "../endpoints/communities.js";
import type { RecordRef } from "../endpoints/locate.js";
import { commentBody } from "../endpoints/request-parts.js";
import { getRequest } from "../endpoints/requests.js";
import { type Review, readRecordIfAllowed, reviewOf } from "../endpoints/reviews.js";
import { communityRefusal, enforce, submitRefusal } from "../rules/index.js";
import { communityOf } from "../rules/record-details.js";
import type { Session } from "../session.js";
import { link } from "../wire/record.js";
import { RequestSchema } from "../wire/schemas.js";
import { passGate } from "./gate.js";

/** Hands the draft to the curators, who may publish it at any time from then on. With `publish`, publishes it now. */
export async function submitReview(
  session: Session,
  ref: RecordRef,
  { message, publish, signal }: SubmitOptions = {},
): Promise<Review> {
  const { id } = await readRecordIfAllowed(session, ref, { signal }, submitRefusal);
  const draft = await passGate(session, id, { signal });
  const community = await getCommunity(session, communityOf(draft)?.id ?? "", { signal });
  enforce(communityRefusal(community, { access: draft.access, publish }));
  // Unless a review is required, the server publishes at once for those whom the community allows it.
  const json = { ...(publish ? undefined : commentBody(message)), require_review: !publish };
  const look = async () => {
    const request = await getRequest(session, draft.parent.review?.id ?? "", { signal });
    return request.status === "created" ? undefined : request;
  };
  const post = { method: "POST", url: link(draft, "submit-review"), json, signal };
  const request = await session.http.once(() => session.http.json(post, RequestSchema), look, signal);
  return { ...reviewOf(await readRecordIfAllowed(session, draft, { signal }), request), community };
}
