import { checkCall, reference } from "../arguments.js";
import { SubmitReviewOptions, submitReview } from "../deposit/apply/submit.js";
import type { CommunityRef } from "../endpoints/communities.js";
import type { RecordRef } from "../endpoints/record-ref.js";
import { DecisionOptions } from "../endpoints/requests.js";
import {
  cancelReview,
  getReview,
  type Review,
  removeReview,
  setReview,
  type WaitOptions,
  waitForReview,
} from "../endpoints/reviews.js";
import { CallOptions, type WritingSession } from "../session.js";

export class Reviews {
  readonly #session: WritingSession;

  /** @internal A client makes this. */
  constructor(session: WritingSession) {
    this.#session = session;
  }

  get(ref: RecordRef, options: CallOptions = {}): Promise<Review> {
    return getReview(this.#session, ref, options);
  }

  /**
   * Chooses the draft's community, or starts again after a decline or an expiry. Nothing is submitted yet. A
   * restricted community restricts the record and its files. A notice says so, and `restricted` is then true.
   */
  async set(
    ref: RecordRef,
    target: CommunityRef,
    options: CallOptions = {},
  ): Promise<Review & { restricted: boolean }> {
    checkCall("reviews.set", [reference, ref], [reference, target], [CallOptions, options]);
    return setReview(this.#session, ref, target, options);
  }

  /** Takes the community off a draft, which can then be published by itself. Its access stays as it is. */
  async remove(ref: RecordRef, options: CallOptions = {}): Promise<Review> {
    checkCall("reviews.remove", [reference, ref], [CallOptions, options]);
    return removeReview(this.#session, ref, options);
  }

  /** Hands the draft to the curators, who may publish it at any time from then on. With `publish`, publishes it now. */
  async submit(ref: RecordRef, options: SubmitReviewOptions = {}): Promise<Review> {
    checkCall("reviews.submit", [reference, ref], [SubmitReviewOptions, options]);
    return submitReview(this.#session, ref, options);
  }

  /** Takes a draft back from the curators. It is then a plain draft again, with no community. */
  async cancel(ref: RecordRef, options: DecisionOptions = {}): Promise<Review> {
    checkCall("reviews.cancel", [reference, ref], [DecisionOptions, options]);
    return cancelReview(this.#session, ref, options);
  }

  /** Waits until the draft is no longer in review. Its `status` then tells the decision: `published` if accepted. */
  wait(ref: RecordRef, options: WaitOptions = {}): Promise<Review> {
    return waitForReview(this.#session, ref, options);
  }
}
