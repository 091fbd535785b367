import * as z from "zod";
import { link, optionalLink, type RepoRecord } from "../wire/record.js";
import { CommunitySchema, type User, UserSchema } from "../wire/schemas.js";
import type { CommunitySummary } from "./community.js";

/** The page to open: the deposit form of a draft, the landing page of a published record. */
export function recordUrl(record: RepoRecord): string {
  return link(record, "self_html");
}

/** The landing page, which for a draft exists only once it is published. */
export function landingUrl(record: RepoRecord): string {
  return optionalLink(record, "record_html") ?? recordUrl(record);
}

/** The landing page as the draft would make it. InvenioRDM 12 has the page, but no link to it. */
export function previewUrl(record: RepoRecord): string {
  return optionalLink(record, "preview_html") ?? `${landingUrl(record)}?preview=1`;
}

export function doiOf(record: RepoRecord): string | undefined {
  return record.pids.doi?.identifier || undefined;
}

/** The DOI that stands for all versions. */
export function conceptDoiOf(record: RepoRecord): string | undefined {
  return record.parent.pids.doi?.identifier || undefined;
}

const ifValid = <T>(schema: z.ZodType<T>) => schema.optional().catch(undefined);
const Expanded = z.object({
  review: ifValid(z.object({ receiver: CommunitySchema })),
  communities: ifValid(z.object({ default: CommunitySchema })),
  access: ifValid(z.object({ owned_by: UserSchema })),
});
const expandedParent = (record: RepoRecord) => Expanded.safeParse(record.expanded?.parent).data;

/** The community that a draft is meant for, or a published record's default community. */
export function communityOf(record: RepoRecord): CommunitySummary | undefined {
  const { review, communities } = expandedParent(record) ?? {};
  const id = record.parent.review?.receiver?.community ?? record.parent.communities?.default;
  if (!id) return undefined;
  // A record that was read without expanding holds only the community's id.
  return [review?.receiver, communities?.default].find((expanded) => expanded?.id === id) ?? { id };
}

export function ownerOf(record: RepoRecord): User | undefined {
  const id = record.parent.access?.owned_by?.user;
  return expandedParent(record)?.access?.owned_by ?? (id === undefined ? undefined : UserSchema.parse({ id }));
}

/** Whether a community has taken the record in. One that is still to decide has not. */
export function isInCommunity(record: RepoRecord, community: { id: string }): boolean {
  return record.parent.communities?.ids?.includes(community.id) ?? false;
}
