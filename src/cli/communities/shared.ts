import { REVIEW_POLICIES, SUBMISSION_POLICIES } from "../../sdk/endpoints/community-settings.js";
import { htmlToText } from "../../sdk/metadata/values/html.js";
import { canPublishDirectly, communityName, communityRefusal } from "../../sdk/rules/community.js";
import { optionalLink } from "../../sdk/wire/record.js";
import type { Community } from "../../sdk/wire/schemas.js";
import { labelledLines } from "../output/record-text.js";

export const COMMUNITY_ARGUMENT = "its slug, id or URL";

/** Our name for a policy that the server gave. */
function choiceFor(policies: Record<string, string>, serverName: string | undefined): string | null {
  return Object.keys(policies).find((choice) => policies[choice] === serverName) ?? null;
}

/** A community as `--json` gives it. */
export function communityJson(community: Community) {
  const { metadata, access } = community;
  return {
    id: community.id,
    slug: community.slug,
    title: communityName(community),
    description: htmlToText(metadata.description ?? "") || null,
    website: typeof metadata.website === "string" ? metadata.website : null,
    visibility: access?.visibility,
    submissions: choiceFor(SUBMISSION_POLICIES, access?.record_submission_policy),
    review: choiceFor(REVIEW_POLICIES, access?.review_policy),
    verified: community.theme?.enabled === true,
    can_submit: communityRefusal(community) === undefined,
    can_publish: canPublishDirectly(community),
    role: community.role,
    url: optionalLink(community, "self_html"),
  };
}

export type CommunityJson = ReturnType<typeof communityJson>;

export function youMay({ can_submit, can_publish }: CommunityJson): string {
  if (can_publish) return "publish";
  return can_submit ? "submit" : "not submit";
}

export function titleOf({ title, verified }: CommunityJson): string {
  return verified ? `${title} (verified)` : title;
}

export function communityLines(shown: CommunityJson): string[] {
  return labelledLines([
    ["Title", titleOf(shown)],
    ["Slug", shown.slug],
    ["Id", shown.id],
    ["Visibility", shown.visibility === "restricted" ? "restricted, and so are its records" : shown.visibility],
    ["Submissions", shown.submissions && `from ${shown.submissions}`],
    ["Review", shown.review?.replace("-", " for ")],
    ["Your role", shown.role ?? "not a member"],
    ["You may", youMay(shown)],
    ["Page", shown.url],
    ["Website", shown.website],
    ["About", shown.description],
  ]);
}
