import { StateError } from "../errors.js";
import {
  type CommunityFacts,
  canPublishDirectly,
  communityRefusal,
  enforce,
  manageRefusal,
  publishRefusal,
  refuse,
  removeReviewRefusal,
  setReviewRefusal,
  statusOf,
  submitRefusal,
} from "../rules/index.js";
import { isInCommunity } from "../rules/record-details.js";
import type { RecordBody } from "../wire/metadata.js";
import type { Intent } from "./intent.js";
import type { Remote } from "./survey.js";
import type { Target } from "./target.js";
import type { DepositStep } from "./types.js";

/** The steps that concern the community and publishing: those before the files go up, and those after. */
export interface Release {
  early: DepositStep[];
  last: DepositStep[];
  notes: string[];
}

interface Facts {
  target: Target;
  body: RecordBody;
  /** Whether the deposit changes the draft's fields or files. */
  changes: boolean;
}

const slugOf = ({ slug, id }: CommunityFacts) => slug ?? id;

export function planRelease(intent: Intent, remote: Remote, facts: Facts): Release {
  const { community, latest } = remote;
  const release = latest ? laterRelease(intent, remote, facts) : firstRelease(intent, remote, facts);
  const manages = latest?.record ?? facts.target.record;
  if (manages && release.last.length > 0) enforce(manageRefusal(manages));
  for (const step of [...release.early, ...release.last]) {
    const direct = step.type === "publish" || (step.type === "add-to-community" && !step.review);
    const concerned = "community" in step && step.community !== undefined;
    if (community && concerned) enforce(communityRefusal(community, { access: facts.body.access, publish: direct }));
  }
  return release;
}

function firstRelease(intent: Intent, { community }: Remote, { target: { record }, changes }: Facts): Release {
  const { publish, submit, input } = intent;
  const status = record ? statusOf(record) : "draft";
  const chosen = record?.parent.review?.receiver?.community;
  const ended = status === "declined" || status === "expired";
  const early: DepositStep[] = [];
  if (record && chosen && input.community === null) {
    enforce(removeReviewRefusal(record));
    early.push({ type: "remove-community" });
  } else if (community && (community.id !== chosen || (ended && (publish || submit)))) {
    if (record) enforce(setReviewRefusal(record));
    // What was declined goes back to the same curators only once it has changed.
    if (record && community.id === chosen && !changes) enforce(submitRefusal(record));
    early.push({ type: "set-community", community: slugOf(community) });
  }

  if (record && status === "in_review") {
    if (changes && !intent.adopt) {
      throw new StateError("in_review", `Draft ${record.id} is with the curators, and this would change it.`, {
        hint: `Add --adopt to change it under review, or take it back with \`repo review cancel ${record.id}\`.`,
      });
    }
    if (publish && !submit) enforce(publishRefusal(record));
    return { early, last: [], notes: ["The draft is in review already."] };
  }
  if (!publish && !submit) return { early, last: [], notes: [] };
  if (!community) {
    if (!publish)
      enforce({ ...refuse("no_community"), kind: "input", hint: "Name one as `community` in the record file." });
    return { early, last: [{ type: "publish" }], notes: [] };
  }
  const reviewed = submit && !(publish && canPublishDirectly(community));
  return { early, last: [{ type: reviewed ? "submit" : "publish", community: slugOf(community) }], notes: [] };
}

/** Communities belong to the whole chain, so a correction or a next version is published with no review. */
function laterRelease(
  { publish, submit }: Intent,
  { community, latest, inclusionOpen }: Remote,
  { target }: Facts,
): Release {
  const unpublished = target.kind !== "published";
  if (unpublished && submit && !publish) {
    throw new StateError(
      "review_not_needed",
      "A correction or a new version is not reviewed, so --submit cannot release it.",
      {
        hint: "Add --publish to publish it, or drop --submit to keep it as a draft.",
      },
    );
  }
  const release: Release = { early: [], last: unpublished && publish ? [{ type: "publish" }] : [], notes: [] };
  if (!community || (latest && isInCommunity(latest.record, community))) return release;
  if (inclusionOpen) release.notes.push(`${slugOf(community)} has been asked to include the record.`);
  else if (publish || submit) {
    const review = Boolean(submit) && !(publish && canPublishDirectly(community));
    release.last.push({ type: "add-to-community", community: slugOf(community), review });
  } else release.notes.push(`The record is not in ${slugOf(community)}. --submit asks the community to include it.`);
  return release;
}
