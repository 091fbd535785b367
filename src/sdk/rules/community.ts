import type { Visibility } from "../wire/metadata.js";
import type { RepoRecord } from "../wire/record.js";
import { refuse } from "./reasons.js";
import type { Refusal } from "./refusal.js";

/** What the rules read of a community. The copy inside a record has less than one that was fetched. */
export interface CommunitySummary {
  id: string;
  slug?: string;
  is_ghost?: boolean;
  metadata?: { title?: string };
  access?: { visibility?: string };
  theme?: { enabled?: boolean } | null;
  ui?: { permissions?: { can_submit_record?: boolean; can_include_directly?: boolean; can_update?: boolean } };
}

export function communityName(community: CommunitySummary): string {
  return community.metadata?.title ?? community.slug ?? community.id;
}

export function isRestrictedCommunity(community: CommunitySummary | undefined): boolean {
  return community?.access?.visibility === "restricted";
}

export function canPublishDirectly(community: CommunitySummary | undefined): boolean {
  return community?.ui?.permissions?.can_include_directly === true;
}

export function visibilityRefusal(community: CommunitySummary, access: { record: Visibility }): Refusal | undefined {
  if (!isRestrictedCommunity(community) || access.record === "restricted") return undefined;
  return refuse("community_needs_restricted", { community: communityName(community) });
}

/**
 * Whether a record can go to this community and, with `publish`, go there without a review. The server would let
 * any community be chosen, and refuse only later. Leave `access` out where choosing the community is going to restrict the record.
 */
export function communityRefusal(
  community: CommunitySummary,
  { access, publish }: { access?: { record: Visibility }; publish?: boolean } = {},
): Refusal | undefined {
  const params = { community: communityName(community) };
  if (community.is_ghost) return refuse("community_gone");
  if (community.ui?.permissions?.can_submit_record === false) return refuse("community_members_only", params);
  if (publish && !canPublishDirectly(community)) return refuse("community_needs_review", params);
  return access && visibilityRefusal(community, access);
}

/** Warns that a community with its own theme may have its own form. This is no reason to stop. */
export function communityWarning(community: CommunitySummary): Refusal | undefined {
  return community.theme?.enabled ? refuse("community_themed", { community: communityName(community) }) : undefined;
}

/** Whether the user may change, rename or delete this community. */
export function ownCommunityRefusal(community: CommunitySummary): Refusal | undefined {
  const isOwner = community.ui?.permissions?.can_update !== false;
  return isOwner ? undefined : refuse("not_community_owner", { community: communityName(community) });
}

export function slugRefusal(slug: string): Refusal | undefined {
  const looksLikeId = /^[0-9a-f]{32}$/i.test(slug.replaceAll("-", ""));
  return /^[\w-]{1,100}$/.test(slug) && !looksLikeId ? undefined : refuse("bad_slug", { slug });
}

/** Only a published record is added to a community or removed from one. A draft is submitted for review. */
export function publishedOnlyRefusal(record: RepoRecord): Refusal | undefined {
  return record.is_published ? undefined : refuse("include_draft");
}

/** What each of the stock roles allows. Each includes the one before. */
export const COMMUNITY_ROLES = {
  reader: "see the community's restricted records",
  curator: "also review submissions, and edit and remove records",
  manager: "also invite and remove members, except owners",
  owner: "also change, rename and delete the community",
};

/** For a role that the server did not know. An instance can add its own, so none is refused beforehand. */
export function unknownRoleRefusal(role: string): Refusal {
  return refuse("bad_role", { role, choices: Object.keys(COMMUNITY_ROLES).join(", ") });
}

export type RequestAction = "accept" | "decline" | "cancel";

/** Whether the user may take this action. The server lists those that are open to them in the request's links. */
export function requestActionRefusal(
  request: { status: string; is_open: boolean; links: { actions?: Record<string, string> } },
  action: RequestAction,
): Refusal | undefined {
  if (request.links.actions?.[action]) return undefined;
  const status = request.status === "created" ? "not submitted" : request.status;
  return request.is_open ? refuse("request_not_yours", { action }) : refuse("request_closed", { status });
}
