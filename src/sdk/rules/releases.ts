import { optionalLink, type RepoRecord } from "../wire/record.js";
import { refuse } from "./reasons.js";
import type { Refusal } from "./refusal.js";

/** A major release of InvenioRDM. 12 also stands for anything older, and 14 for anything newer. */
export type ServerRelease = 12 | 13 | 14;

export const OLDEST_RELEASE = 12;
export const NEWEST_RELEASE = 14;

/** What older releases lack, with the first release that has it. */
export const RELEASE_FEATURES = {
  multipart: { since: 13, name: "uploads in parts" },
  newerFields: { since: 13, name: "a copyright, an edition, a meeting's identifiers and most thesis fields" },
  sharedRecords: { since: 13, name: "a list of the records shared with you" },
  revisions: { since: 13, name: "a record's revisions" },
  membersOnlySubmissions: { since: 13, name: "communities that take submissions from members only" },
  membersSkipReview: { since: 13, name: "communities whose members skip the review" },
  membershipRequests: { since: 14, name: "requests to join a community" },
  commentReplies: { since: 14, name: "replies to a comment" },
  recordDeletion: { since: 14, name: "deleting a published record" },
} as const satisfies Record<string, { since: ServerRelease; name: string }>;

export type ReleaseFeature = keyof typeof RELEASE_FEATURES;

/** Whether this release has the feature. A server whose release is unknown is given the benefit of the doubt. */
export function featureRefusal(feature: ReleaseFeature, release: ServerRelease | undefined): Refusal | undefined {
  const { since, name } = RELEASE_FEATURES[feature];
  if (release === undefined || release >= since) return undefined;
  return refuse("server_too_old", { feature: name, release, since });
}

/** Whether the server that gave this record runs InvenioRDM 12, which alone has no link to a record's preview. */
export function isFromRelease12(record: RepoRecord): boolean {
  return optionalLink(record, "preview_html") === undefined;
}
