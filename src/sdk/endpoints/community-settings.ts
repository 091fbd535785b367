import * as z from "zod";
import { method } from "../advice.js";
import { choice, flag, text } from "../arguments.js";
import { InputError, ifFound, NotFoundError, StateError } from "../errors.js";
import { markdownToHtml } from "../metadata/values/markdown.js";
import { communityName, ownCommunityRefusal, slugRefusal } from "../rules/community.js";
import { enforce } from "../rules/refusal.js";
import { CallOptions, type Session } from "../session.js";
import type { Visibility } from "../wire/metadata.js";
import { link, pageOf } from "../wire/record.js";
import { type Community, CommunitySchema, RequestSchema } from "../wire/schemas.js";
import { type CommunityRef, getCommunity } from "./communities.js";
import { releaseForDecision, requireFeature } from "./release.js";

/** Who may submit records, with the server's name for each choice. */
export const SUBMISSION_POLICIES = { anyone: "open", members: "closed" } as const;

/** Whose submissions are reviewed, with the server's name for each choice. */
export const REVIEW_POLICIES = { always: "closed", "except-curators": "open", "except-members": "members" } as const;

/** A community's settings. An update keeps those that are left out, and an empty text removes one. */
export const CommunitySettings = z.object({
  ...CallOptions.shape,
  title: text.optional(),
  /** One short paragraph of plain text, of at most 250 characters. */
  description: text.optional(),
  /** An id of the vocabulary `communitytypes`, such as `project`, `organization`, `event` or `topic`. */
  type: text.optional(),
  website: text.optional(),
  /** The text of its "About" page, in Markdown. */
  about: text.optional(),
  /** The rules for what it accepts, in Markdown. */
  curationPolicy: text.optional(),
  /** A restricted community is seen by its members only, and holds restricted records only. */
  visibility: choice<Visibility>().optional(),
  submissions: choice<keyof typeof SUBMISSION_POLICIES>().optional(),
  review: choice<keyof typeof REVIEW_POLICIES>().optional(),
  /** Whether people may ask to join. The server's staff must have switched such requests on too. */
  membershipRequests: flag.optional(),
});
export type CommunitySettings = z.infer<typeof CommunitySettings>;

export const NewCommunity = z.object({
  ...CommunitySettings.shape,
  /** The name in its address: letters, digits, `-` and `_`. */
  slug: text,
  title: text,
});
export type NewCommunity = z.infer<typeof NewCommunity>;

function serverNameOf(choices: Record<string, string>, setting: string, choice: string | undefined) {
  if (choice === undefined || Object.hasOwn(choices, choice)) return choice && choices[choice];
  throw new InputError("bad_setting", `A community's \`${setting}\` is one of ${Object.keys(choices).join(", ")}.`);
}

/** `current` with each change made. An undefined value changes nothing, and an empty text removes the key. */
function withChanges(current: object | undefined, changes: Record<string, unknown>): Record<string, unknown> {
  const named = Object.entries(changes).filter(([, value]) => value !== undefined);
  const merged = Object.entries({ ...current, ...Object.fromEntries(named) });
  return Object.fromEntries(merged.filter(([, value]) => value !== ""));
}

async function metadataChanges(settings: CommunitySettings): Promise<Record<string, unknown>> {
  const { title, description, type, website, about, curationPolicy } = settings;
  const asHtml = (markdown: string | undefined) => markdown?.trim() && markdownToHtml(markdown);
  return {
    title: title?.trim(),
    description: description?.trim(),
    type: type && { id: type },
    website: website?.trim(),
    page: await asHtml(about),
    curation_policy: await asHtml(curationPolicy),
  };
}

/** InvenioRDM 12 and 13 store some policies that they do not act on, so those are refused here. */
async function accessChanges(session: Session, settings: CommunitySettings, options: CallOptions) {
  const { visibility, submissions, review, membershipRequests } = settings;
  if (visibility === "restricted" && !session.profile.restrictedRecords) {
    throw new StateError("unsupported", "This server has no restricted communities.", {
      hint: "Make it public. The files of its records can still be restricted.",
    });
  }
  const submissionPolicy = serverNameOf(SUBMISSION_POLICIES, "submissions", submissions);
  const reviewPolicy = serverNameOf(REVIEW_POLICIES, "review", review);
  if (submissions === "members") await requireFeature(session, "membersOnlySubmissions", options);
  if (review === "except-members") await requireFeature(session, "membersSkipReview", options);
  if (membershipRequests) await requireFeature(session, "membershipRequests", options);
  const lacksSubmissionPolicy = submissions !== undefined && (await releaseForDecision(session, 13, options)) === 12;
  const memberPolicy = membershipRequests ? "open" : "closed";
  return {
    visibility,
    record_submission_policy: lacksSubmissionPolicy ? undefined : submissionPolicy,
    review_policy: reviewPolicy,
    member_policy: membershipRequests === undefined ? undefined : memberPolicy,
  };
}

async function getOwnCommunity(session: Session, ref: CommunityRef, options: CallOptions): Promise<Community> {
  const community = await getCommunity(session, ref, options);
  enforce(ownCommunityRefusal(community));
  return community;
}

/** Makes a community, with the token's user as its owner. It is public unless `visibility` says otherwise. */
export async function createCommunity(
  session: Session,
  { slug, signal, ...settings }: NewCommunity,
): Promise<Community> {
  const { http } = session;
  enforce(slugRefusal(slug));
  const json = {
    slug,
    metadata: withChanges({}, await metadataChanges(settings)),
    access: withChanges({ visibility: "public" }, await accessChanges(session, settings, { signal })),
  };
  const findCreated = async () => {
    const found = await ifFound(getCommunity(session, slug.toLowerCase(), { signal }));
    return found && !ownCommunityRefusal(found) ? found : undefined;
  };
  const create = () => http.json({ method: "POST", url: "/api/communities", json, signal }, CommunitySchema);
  return http.once(create, findCreated, signal);
}

export async function updateCommunity(
  session: Session,
  ref: CommunityRef,
  { signal, ...settings }: CommunitySettings,
): Promise<Community> {
  const metadata = await metadataChanges(settings);
  const access = await accessChanges(session, settings, { signal });
  // The server replaces each part whole, so every attempt starts from what it holds at that moment.
  const save = async () => {
    const community = await getOwnCommunity(session, ref, { signal });
    const json = {
      slug: community.slug,
      metadata: withChanges(community.metadata, metadata),
      access: withChanges(community.access, access),
      custom_fields: community.custom_fields,
    };
    const headers = { "if-match": String(community.revision_id) };
    return session.http.json({ method: "PUT", url: link(community, "self"), headers, json, signal }, CommunitySchema);
  };
  return session.http.retry(save, signal);
}

/** Gives a community another slug, which changes the address of its page. */
export async function renameCommunity(
  session: Session,
  ref: CommunityRef,
  slug: string,
  { signal }: CallOptions = {},
): Promise<Community> {
  enforce(slugRefusal(slug));
  const community = await getOwnCommunity(session, ref, { signal });
  const ifRenamed = (current: Community) => (current.slug === slug.toLowerCase() ? current : undefined);
  const post = { method: "POST", url: link(community, "rename"), json: { slug }, signal };
  const rename = () => session.http.json(post, CommunitySchema);
  const findRenamed = async () => ifRenamed(await getCommunity(session, community, { signal }));
  return ifRenamed(community) ?? session.http.once(rename, findRenamed, signal);
}

async function assertNoOpenRequests(session: Session, community: Community, { signal }: CallOptions): Promise<void> {
  // The community's own list of requests fails when it is asked for the server's media type.
  const query = { receiver: `community:${community.id}`, is_open: true, size: 1 };
  const search = { url: "/api/requests/", query, signal };
  const { total = 0 } = (await session.http.json(search, pageOf(RequestSchema))).hits;
  if (total === 0) return;
  throw new StateError("community_has_requests", `${communityName(community)} still has open requests (${total}).`, {
    hint: `Accept or decline them first. ${method("requests.list")} lists them.`,
    params: { community: community.slug ?? community.id },
  });
}

/** Deletes a community, and returns it as it was. Its records stay published. Only the server's staff can undo this. */
export async function deleteCommunity(
  session: Session,
  ref: CommunityRef,
  { signal }: CallOptions = {},
): Promise<Community> {
  const { http } = session;
  const community = await getOwnCommunity(session, ref, { signal });
  await assertNoOpenRequests(session, community, { signal });
  const findDeleted = async () => {
    try {
      await getCommunity(session, community, { signal });
      return undefined;
    } catch (error) {
      if (error instanceof NotFoundError) return true;
      throw error;
    }
  };
  const remove = () => http.text({ method: "DELETE", url: link(community, "self"), json: {}, signal });
  await http.once<unknown>(remove, findDeleted, signal);
  return community;
}
