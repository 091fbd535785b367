import { method, option } from "../../advice.js";
import { StateError } from "../../errors.js";
import { canPublishDirectly, communityRefusal } from "../../rules/community.js";
import { refuse } from "../../rules/reasons.js";
import { isInCommunity } from "../../rules/record-details.js";
import { enforce } from "../../rules/refusal.js";
import {
  manageRefusal,
  publishRefusal,
  removeReviewRefusal,
  setReviewRefusal,
  statusOf,
  submitRefusal,
} from "../../rules/status.js";
import type { RecordBody } from "../../wire/metadata.js";
import type { RepoRecord } from "../../wire/record.js";
import type { Community } from "../../wire/schemas.js";
import type { Intent } from "../inspect/intent.js";
import type { DepositStep } from "../types.js";
import type { Remote } from "./survey.js";
import type { Target } from "./target.js";

/** The steps that concern the community and publishing: those before the files go up, and those after. */
export interface Release {
  early: DepositStep[];
  last: DepositStep[];
  notes: string[];
}

/** What the rest of the plan has settled. */
interface Edits {
  target: Target;
  body: RecordBody;
  /** Whether the deposit changes the draft's fields or files. */
  changes: boolean;
}

const slugOf = ({ slug, id }: Community) => slug ?? id;

/** The community that a step names. */
export function communityNamed(
  { community, communitiesToAsk = [] }: Remote,
  name: string | undefined,
): Community | undefined {
  return [community, ...communitiesToAsk].find((each) => each && slugOf(each) === name);
}

/** Asked to both publish and submit, a deposit publishes where the community allows that, and submits elsewhere. */
function goesToReview({ publish, submit }: Intent, community: Community): boolean {
  return Boolean(submit) && !(publish && canPublishDirectly(community));
}

export function planRelease(intent: Intent, remote: Remote, edits: Edits): Release {
  const { latest, communitiesToAsk = [] } = remote;
  const release = latest ? laterRelease(intent, remote, edits) : firstRelease(intent, remote, edits);
  const willBePublic = latest ? intent.publish || intent.submit : release.last.some(({ type }) => type === "publish");
  for (const further of communitiesToAsk) {
    const review = !(intent.publish && canPublishDirectly(further));
    if (willBePublic) release.last.push({ type: "add-to-community", community: slugOf(further), review });
    else
      release.notes.push(
        `${slugOf(further)} is asked by the run that publishes the record, or by the next one after that.`,
      );
  }
  const existing = latest?.record ?? edits.target.record;
  if (existing && release.last.length > 0) enforce(manageRefusal(existing));
  for (const step of [...release.early, ...release.last]) {
    const skipsReview = step.type === "publish" || (step.type === "add-to-community" && !step.review);
    const community = "community" in step ? communityNamed(remote, step.community) : undefined;
    if (community) {
      enforce(communityRefusal(community, { access: edits.body.access, publish: skipsReview }));
    }
  }
  return release;
}

/** The step that makes the draft's choice of community match the input, if it does not. */
function planCommunity(intent: Intent, { community, communityIsOptional }: Remote, edits: Edits): DepositStep[] {
  const { record } = edits.target;
  const chosen = record?.parent.review?.receiver?.community;
  if (intent.input.community === null || communityIsOptional) {
    if (!record || !chosen) return [];
    enforce(removeReviewRefusal(record));
    return [{ type: "remove-community" }];
  }
  if (!community) return [];
  const reviewHasEnded = record !== undefined && ["declined", "expired"].includes(statusOf(record));
  const triesAgain = reviewHasEnded && (intent.publish || intent.submit);
  if (community.id === chosen && !triesAgain) return [];
  if (record) enforce(setReviewRefusal(record));
  // What was declined goes back to the same curators only once it has changed.
  if (record && community.id === chosen && !edits.changes) enforce(submitRefusal(record));
  return [{ type: "set-community", community: slugOf(community) }];
}

function assertLeftInReview({ adopt, publish, submit }: Intent, draft: RepoRecord, { changes }: Edits): void {
  if (changes && !adopt) {
    throw new StateError("in_review", `Draft ${draft.id} is with the curators, and this would change it.`, {
      hint: `Add ${option("adopt")} to change it under review. You can take it back with ${method("reviews.cancel", draft.id)}.`,
      params: { id: draft.id },
    });
  }
  if (publish && !submit) enforce(publishRefusal(draft));
}

function firstRelease(intent: Intent, remote: Remote, edits: Edits): Release {
  const { record } = edits.target;
  const early = planCommunity(intent, remote, edits);
  if (record && statusOf(record) === "in_review") {
    assertLeftInReview(intent, record, edits);
    return { early, last: [], notes: ["The draft is in review already."] };
  }
  return { early, last: firstReleaseSteps(intent, remote), notes: [] };
}

function firstReleaseSteps(intent: Intent, { community, communityIsOptional }: Remote): DepositStep[] {
  if (!intent.publish && !intent.submit) return [];
  if (!community) {
    if (intent.publish) return [{ type: "publish" }];
    enforce({
      ...refuse("no_community"),
      kind: "input",
      hint: "Name one as `community` in the record file.",
    });
    return [];
  }
  const name = slugOf(community);
  if (communityIsOptional) return [{ type: "publish" }, { type: "add-to-community", community: name, review: true }];
  return [{ type: goesToReview(intent, community) ? "submit" : "publish", community: name }];
}

/** Communities belong to all versions together, so a correction or a next version is published with no review. */
function laterRelease(intent: Intent, remote: Remote, { target }: Edits): Release {
  const { publish, submit } = intent;
  const { community, latest } = remote;
  const hasDraft = target.kind !== "published";
  if (hasDraft && submit && !publish) {
    throw new StateError(
      "review_not_needed",
      "A correction or a new version is not reviewed, so it cannot be submitted.",
      {
        hint: `Add ${option("publish")} to publish it, or drop ${option("submit")} to keep it as a draft.`,
      },
    );
  }
  const release: Release = { early: [], last: hasDraft && publish ? [{ type: "publish" }] : [], notes: [] };
  if (!community || (latest && isInCommunity(latest.record, community))) return release;
  const name = slugOf(community);
  if (remote.inclusionOpen) {
    release.notes.push(`${name} has been asked to include the record.`);
  } else if (publish || submit) {
    const review = Boolean(remote.communityIsOptional) || goesToReview(intent, community);
    release.last.push({ type: "add-to-community", community: name, review });
  } else {
    release.notes.push(`The record is not in ${name}. Add ${option("submit")} to ask the community to include it.`);
  }
  return release;
}
