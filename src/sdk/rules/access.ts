import type { Profile } from "../profile.js";
import type { Access, Visibility } from "../wire/metadata.js";
import type { RepoRecord } from "../wire/record.js";
import { type CommunityFacts, isRestrictedCommunity, visibilityRefusal } from "./community.js";
import { daysSince, futureDayRefusal } from "./days.js";
import { refuse } from "./reasons.js";
import type { Refusal } from "./refusal.js";

/** An `Access`, or a record's `access` as it was read. */
export type AccessFacts = Pick<Access, "record" | "files"> & {
  embargo?: { active?: boolean | null; until?: string | null; reason?: string | null } | null;
};

export const ACCESS_STATUSES = {
  public: { label: "Public", message: "Anyone can see the record and download its files." },
  files_restricted: {
    label: "Public with restricted files",
    message: "Anyone can see the record. The files are for those it is shared with.",
  },
  restricted: { label: "Restricted", message: "The record and its files are for those it is shared with." },
  embargoed: {
    label: "Embargoed (full record)",
    message: "The record and its files are restricted, and open to everyone on {{until}}.",
  },
  files_embargoed: {
    label: "Embargoed (files-only)",
    message: "Anyone can see the record. The files open to everyone on {{until}}.",
  },
};

export type AccessStatus = keyof typeof ACCESS_STATUSES;

/** What is really held back. The server's own `status` says "embargoed" even where nothing is restricted. */
export function accessStatus({ record, files, embargo }: AccessFacts): AccessStatus {
  if (record === "restricted") return embargo?.active ? "embargoed" : "restricted";
  if (files === "restricted") return embargo?.active ? "files_embargoed" : "files_restricted";
  return "public";
}

export function accessMessage(access: AccessFacts): string {
  return ACCESS_STATUSES[accessStatus(access)].message.replace("{{until}}", access.embargo?.until ?? "");
}

/** The day and the reason of an embargo that has run out. */
export function liftedEmbargo({ embargo }: AccessFacts, now?: Date): { on: string; reason?: string } | undefined {
  if (!embargo?.until || embargo.active || !futureDayRefusal(embargo.until, now)) return undefined;
  return { on: embargo.until, reason: embargo.reason ?? undefined };
}

/** What to change. What is left out is kept, and an `embargo` of `null` is cleared. */
export interface AccessChange {
  record?: Visibility;
  files?: Visibility;
  embargo?: { until?: string; reason?: string } | null;
}

/** `before` with a change made. Restricting the record restricts its files, and opening either ends the embargo. */
export function changeAccess(before: AccessFacts, change: AccessChange = {}): Access {
  const record = change.record ?? before.record;
  const files = change.files ?? (record === "restricted" ? "restricted" : before.files);
  const { active, until, reason } = before.embargo ?? {};
  if (change.embargo) {
    const kept = active ? { until, reason } : {};
    const embargo = { until: change.embargo.until ?? kept.until, reason: change.embargo.reason ?? kept.reason };
    return { record, files, embargo: { active: true, ...embargo } };
  }
  const opened = (["record", "files"] as const).some((part) => change[part] === "public" && before[part] !== "public");
  const cleared = change.embargo === null || (active && (opened || (record === "public" && files === "public")));
  return { record, files, embargo: cleared ? { active: false } : { active: Boolean(active), until, reason } };
}

/** The access that a record takes on when this community is chosen for it. */
export function accessInCommunity(access: AccessFacts, community: CommunityFacts | undefined): Access {
  return changeAccess(access, isRestrictedCommunity(community) ? { record: "restricted", embargo: null } : {});
}

/** Whether anything that `before` holds back becomes public under `after`: at once, or sooner than it would have. */
export function opensAccess(before: AccessFacts, after: AccessFacts): boolean {
  const opensOn = (access: AccessFacts, part: "record" | "files") => {
    if (access.record === "public" && access[part] === "public") return "";
    return (access.embargo?.active && access.embargo.until) || "never";
  };
  // "" sorts before every date, and "never" after.
  return (["record", "files"] as const).some((part) => opensOn(after, part) < opensOn(before, part));
}

export interface AccessContext {
  profile: Profile;
  /** The record as it is on the server. Of one under correction, give the published side if you have it. */
  record?: RepoRecord;
  community?: CommunityFacts;
  /** `false` for a metadata-only record, where restricting the files holds nothing back. */
  hasFiles?: boolean;
  now?: Date;
}

/** Whether the whole record can be made restricted. */
export function restrictRefusal({ profile, record, now }: AccessContext): Refusal | undefined {
  if (record?.access.record === "restricted") return undefined;
  if (!profile.restrictedRecords) return refuse("no_restricted_records");
  const days = profile.gracePeriodDays;
  const over = record?.is_published && daysSince(record.created, now) >= days;
  return over ? refuse("grace_period_over", { days }) : undefined;
}

/** Whether an embargo can apply at all. */
export function embargoRefusal(
  access: AccessFacts,
  { community, hasFiles = true }: Pick<AccessContext, "community" | "hasFiles"> = {},
): Refusal | undefined {
  if (isRestrictedCommunity(community)) return refuse("embargo_restricted_community");
  if (access.record === "public" && !hasFiles) return refuse("embargo_without_files");
  return accessStatus(access) === "public" ? refuse("embargo_restricts_nothing") : undefined;
}

/** Whether a record can be saved with this access. */
export function accessRefusal(access: AccessFacts, context: AccessContext): Refusal | undefined {
  const { community, now } = context;
  const restricted = access.record === "restricted";
  if (restricted && access.files === "public") return refuse("files_follow_record");
  const refusal = restricted ? restrictRefusal(context) : community && visibilityRefusal(community, access);
  if (refusal || !access.embargo?.active) return refusal;
  const { until } = access.embargo;
  return embargoRefusal(access, context) ?? (until ? futureDayRefusal(until, now) : refuse("embargo_needs_date"));
}
