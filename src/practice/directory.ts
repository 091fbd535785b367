import type { Site } from "./http.js";
import type { Json } from "./model.js";

/** The people, the group and the communities that every practice repository has. The token is the first user's. */

const CREATED_AT = "2024-01-01T00:00:00.000000+00:00";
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
  /** Whether the token's user is a member. */
  member: boolean;
}

const PUBLIC_AND_REVIEWED = { visibility: "public", record_submission_policy: "open", review_policy: "closed" };

const COMMUNITIES: Community[] = [
  {
    slug: "open-science",
    description: "Anyone may submit, and every submission waits for a review.",
    access: PUBLIC_AND_REVIEWED,
    member: false,
  },
  {
    slug: "direct",
    description: "Members, such as you, may publish without a review.",
    access: { ...PUBLIC_AND_REVIEWED, review_policy: "members" },
    member: true,
  },
  {
    slug: "members-only",
    description: "Only members may submit, and you are not one.",
    access: { ...PUBLIC_AND_REVIEWED, record_submission_policy: "closed" },
    member: false,
  },
  {
    slug: "private-lab",
    description: "A restricted community, for restricted records.",
    access: { visibility: "restricted", record_submission_policy: "closed", review_policy: "closed" },
    member: true,
  },
].map(({ slug, description, access, member }, index) => ({
  id: `00000000-0000-4000-8000-00000000000${index + 1}`,
  slug,
  metadata: { title: capitalised(slug.replace("-", " ")), description },
  access,
  member,
}));

/** The communities that the user, or a guest, can see. */
export function communitiesOf(site: Site, hasToken: boolean): Community[] {
  const seesRestricted = hasToken && site.traits.restrictedRecords;
  return COMMUNITIES.filter(({ access }) => access.visibility === "public" || seesRestricted);
}

export function communityById(site: Site, id: unknown): Community | undefined {
  return communitiesOf(site, true).find((community) => community.id === id);
}

export function permissionsIn({ access, member }: Community, hasToken = true) {
  return {
    can_include_directly: hasToken && member && access.review_policy === "members",
    can_submit_record: hasToken && (member || access.record_submission_policy === "open"),
    can_update: false,
  };
}

export function communityView(site: Site, { id, slug, metadata, access }: Community): Json {
  const self = `${site.url}/api/communities/${id}`;
  const links = {
    self,
    self_html: `${site.url}/communities/${slug}/`,
    members: `${self}/members`,
    public_members: `${self}/members/public`,
    invitations: `${self}/invitations`,
    membership_requests: `${self}/membership-requests`,
    requests: `${self}/requests`,
    records: `${self}/records`,
  };
  return { id, created: CREATED_AT, updated: CREATED_AT, revision_id: 1, slug, metadata, access, links };
}

export function expandedCommunity(site: Site, id: string): Json | undefined {
  const community = communityById(site, id);
  return community && { ...communityView(site, community), ui: { permissions: permissionsIn(community) } };
}
