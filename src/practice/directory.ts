import type { Site } from "./http.js";
import type { Json } from "./model.js";

/** The people, the group and the communities that every practice repository has. The token is the first user's. */

const SINCE = "2024-01-01T00:00:00.000000+00:00";
export const ME = "1";
export const MY_EMAIL = "owner@example.org";

const capitalised = (text: string) => text.replace(/\b[a-z]/g, (letter) => letter.toUpperCase());

export const USERS = ["owner", "colleague", "curator", "outsider"].map((username, index) => ({
  id: String(index + 1),
  username,
  email: `${username}@example.org`,
  profile: { full_name: `${capitalised(username)} Example`, affiliations: "Example University" },
}));

export const GROUPS = [{ id: "lab", name: "lab", description: "The lab", is_managed: false }];

export function userView(site: Site, id: string): Json | undefined {
  const user = USERS.find((known) => known.id === id);
  const links = { self: `${site.url}/api/users/${id}` };
  return user && { ...user, email: id === ME ? user.email : undefined, is_current_user: id === ME, links };
}

export function groupView(site: Site, id: string): Json | undefined {
  const group = GROUPS.find((known) => known.id === id);
  return group && { ...group, links: { self: `${site.url}/api/groups/${id}` } };
}

export interface Community {
  id: string;
  slug: string;
  metadata: { title: string; description: string };
  access: { visibility: string; record_submission_policy: string; review_policy: string };
  member: boolean;
}

const COMMUNITIES: Community[] = (
  [
    ["open-science", "public", "open", "closed", false, "Anyone may submit, and every submission waits for a review."],
    ["direct", "public", "open", "members", true, "Members, such as you, may publish without a review."],
    ["members-only", "public", "closed", "closed", false, "Only members may submit, and you are not one."],
    ["private-lab", "restricted", "closed", "closed", true, "A restricted community, for restricted records."],
  ] as const
).map(([slug, visibility, record_submission_policy, review_policy, member, description], index) => ({
  id: `00000000-0000-4000-8000-00000000000${index + 1}`,
  slug,
  metadata: { title: capitalised(slug.replace("-", " ")), description },
  access: { visibility, record_submission_policy, review_policy },
  member,
}));

export function communitiesOf(site: Site, user: boolean): Community[] {
  return COMMUNITIES.filter(({ access }) => access.visibility === "public" || (user && site.traits.restrictedRecords));
}

export function communityById(site: Site, id: unknown): Community | undefined {
  return communitiesOf(site, true).find((community) => community.id === id);
}

export function permissionsIn({ access, member }: Community, user = true) {
  return {
    can_include_directly: user && member && access.review_policy === "members",
    can_submit_record: user && (member || access.record_submission_policy === "open"),
    can_update: false,
  };
}

export function communityView(site: Site, { id, slug, metadata, access }: Community): Json {
  const self = `${site.url}/api/communities/${id}`;
  const below = Object.fromEntries(["members", "requests", "records"].map((name) => [name, `${self}/${name}`]));
  const links = { self, self_html: `${site.url}/communities/${slug}/`, ...below };
  return { id, created: SINCE, updated: SINCE, revision_id: 1, slug, metadata, access, links };
}

export function expandedCommunity(site: Site, id: string): Json | undefined {
  const community = communityById(site, id);
  return community && { ...communityView(site, community), ui: { permissions: permissionsIn(community) } };
}
