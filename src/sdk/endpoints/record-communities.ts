import { InputError } from "../errors.js";
import { communityName, publishedOnlyRefusal } from "../rules/community.js";
import { refuse } from "../rules/reasons.js";
import { isInCommunity } from "../rules/record-details.js";
import { enforce, refused } from "../rules/refusal.js";
import { manageRefusal } from "../rules/status.js";
import type { CallOptions, Session } from "../session.js";
import { link, type RepoRecord } from "../wire/record.js";
import { type Community, CommunitySchema } from "../wire/schemas.js";
import { freshAllowedRecord } from "./allowed.js";
import { type CommunityRef, communitiesCall, getCommunity } from "./communities.js";
import { readSide } from "./locate.js";
import { everyHit, fetchPage, takeHits } from "./paging.js";
import type { RecordRef } from "./record-ref.js";

/** A community that holds a record. The default one lends its name and its look to the record's page. */
export type RecordCommunity = Community & { isDefault: boolean };

export interface Removal {
  community: Community;
  /** `false` if the record was not in the community, so that nothing changed. */
  removed: boolean;
}

function readPublished(session: Session, ref: RecordRef, options: CallOptions): Promise<RepoRecord> {
  return freshAllowedRecord(session, ref, publishedOnlyRefusal, options, ["published", "draft"]);
}

/** The communities that hold a published record, as far as the user may see them. */
export async function listRecordCommunities(
  session: Session,
  ref: RecordRef,
  { signal }: CallOptions = {},
): Promise<RecordCommunity[]> {
  const record = await readPublished(session, ref, { signal });
  const search = { url: link(record, "communities") };
  const hits = everyHit((page) => fetchPage(session, search, CommunitySchema, { page, signal }));
  return (await takeHits(hits)).map((hit) => ({ ...hit, isDefault: hit.id === record.parent.communities?.default }));
}

/** Takes a record, in all its versions, out of a community. Its owner and the community's curators may do that. */
export async function removeFromCommunity(
  session: Session,
  ref: RecordRef,
  target: CommunityRef,
  { signal }: CallOptions = {},
): Promise<Removal> {
  const { http } = session;
  const record = await readPublished(session, ref, { signal });
  const community = await getCommunity(session, target, { signal });
  if (!isInCommunity(record, community)) return { community, removed: false };

  const request = communitiesCall("DELETE", record, { communities: [{ id: community.id }] }, { signal });
  const findRemoved = async () =>
    isInCommunity(await readSide(session, record.id, "published", { signal }), community) ? undefined : true;
  try {
    await http.once<unknown>(() => http.text(request), findRemoved, signal);
  } catch (error) {
    // The server reports a missing right as a 400, with its reason in the list of errors.
    if (!(error instanceof InputError && error.status === 400)) throw error;
    const reason = error.problems?.[0]?.message ?? error.message;
    throw refused(refuse("removal_refused", { community: communityName(community), reason }));
  }
  return { community, removed: true };
}

/** Makes one of a record's communities its default one. */
export async function setDefaultCommunity(
  session: Session,
  ref: RecordRef,
  target: CommunityRef,
  { signal }: CallOptions = {},
): Promise<Community> {
  const record = await readPublished(session, ref, { signal });
  const community = await getCommunity(session, target, { signal });
  enforce(manageRefusal(record));
  if (!isInCommunity(record, community))
    throw refused(refuse("not_in_community", { community: communityName(community) }));
  if (record.parent.communities?.default !== community.id) {
    const request = communitiesCall("PUT", record, { default: community.id }, { signal });
    await session.http.text({ ...request, repeatable: true });
  }
  return community;
}
