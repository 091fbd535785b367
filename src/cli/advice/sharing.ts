import type { AdviceTable } from "./table.js";

const FIND_COMMUNITY = "`repo community search` finds a community's slug.";
const FIND_REQUEST = "`repo request ls` lists requests with their ids.";

/** By the kind of thing that was not found. */
const WHERE_TO_LOOK: Record<string, string> = {
  community: FIND_COMMUNITY,
  request: FIND_REQUEST,
  grant: "`repo share ls` shows who has access, and `repo share add` gives it.",
};

const RECORD_ID = /^[a-z0-9]{5}-[a-z0-9]{5}$/;

function whereToLook({ lookedFor = "", name = "" }: Record<string, string | number>): string | undefined {
  if (lookedFor === "person" && RECORD_ID.test(String(name))) {
    return "That looks like a record. Join several records with commas, as in abcde-12345,fghij-67890.";
  }
  return WHERE_TO_LOOK[lookedFor];
}

/** A wait for the decision names the request. A refusal to submit again does not. */
function afterEndedReview({ request }: Record<string, string | number>): string {
  if (request) return `\`repo request show ${request}\` has what was said.`;
  return "Start again with `repo review set RECORD COMMUNITY`, or go without a community by `repo review rm`.";
}

const findComment = ({ request }: Record<string, string | number>) =>
  `\`repo request show ${request}\` prints each comment's id in brackets.`;

/** Advice about the rules' refusals, and about sharing, communities and review. */
export const SHARING_ADVICE: AdviceTable = {
  in_review: "`repo review cancel` takes it back.",
  not_in_review: "`repo review status` tells where it stands.",
  has_community: "Use `repo review submit`, or take the community off with `repo review rm`.",
  no_community: "Choose one with `repo review set RECORD COMMUNITY`.",
  review_published: "`repo community add RECORD COMMUNITY` asks a community to include it.",
  include_draft: "Use `repo review set`, then `repo review submit`.",
  community_needs_review: "Ask for one instead: `--submit` on a deposit, or `repo review submit` without `--publish`.",
  files_locked: "Make a new version with `repo version new`.",
  opens_access: "Add --open-access if that is meant.",
  pending_correction: "Leave out --publish, look the draft over, and publish it all with `repo publish`.",
  first_publication: "Leave out --publish, then run `repo publish`.",
  doi_needed_publish: "`repo doi reserve` does it.",
  doi_needed_submit: "`repo doi reserve` does it.",
  has_access: "`repo download` fetches them.",
  nothing_restricted: "`repo download` fetches what it has.",
  deletion_needs_reason: "`repo vocab removal-reasons` lists those for --reason.",
  deletion_needs_comment: "The repository's staff decide by it. Give it with --comment.",
  review_declined: afterEndedReview,
  review_expired: afterEndedReview,
  needs_identity: "Give --name and --email, or run `repo login`.",
  not_found: whereToLook,
  deleted: whereToLook,
  bad_community: FIND_COMMUNITY,
  bad_request: FIND_REQUEST,
  no_comment: findComment,
  ambiguous_comment: findComment,
  not_member: ({ community }) => `\`repo community members ${community}\` shows who is.`,
  not_in_community: "`repo community add` asks the community to include it.",
  community_has_requests: ({ community }) =>
    `Accept or decline them first. \`repo request ls --community ${community}\` lists them.`,
  revisions_hidden: "Ask the repository's support. `repo version ls` lists the record's versions for everyone.",
};
