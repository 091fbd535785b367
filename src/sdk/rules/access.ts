import type { Profile } from "../profile.js";
import type { Access, Visibility } from "../wire/metadata.js";
import type { RepoRecord } from "../wire/record.js";
import { type CommunitySummary, isRestrictedCommunity, visibilityRefusal } from "./community.js";
import { daysSince, futureDayRefusal } from "./days.js";
import { refuse } from "./reasons.js";
import type { Refusal } from "./refusal.js";

/** An `Access`, or a record's `access` as it was read. */
export type AccessState = Pick<Access, "record" | "files"> & {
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
export function accessStatus({ record, files, embargo }: AccessState): AccessStatus {
  if (record === "restricted") return embargo?.active ? "embargoed" : "restricted";
  if (files === "restricted") return embargo?.active ? "files_embargoed" : "files_restricted";
  return "public";
}

export function accessMessage(access: AccessState): string {
  return ACCESS_STATUSES[accessStatus(access)].message.replace("{{until}}", access.embargo?.until ?? "");
}

/** The day and the reason of an embargo that has run out. */
export function liftedEmbargo({ embargo }: AccessState, now?: Date): { on: string; reason?: string } | undefined {
  if (!embargo?.until || embargo.active || !futureDayRefusal(embargo.until, now)) return undefined;
  return { on: embargo.until, reason: embargo.reason ?? undefined };
}

/** What to change. What is left out is kept, and an `embargo` of `null` is cleared. */
export interface AccessChange {
  record?: Visibility;
  files?: Visibility;
  embargo?: { until?: string; reason?: string } | null;
}

/** Applies a change to `before`. Restricting the record restricts its files, and opening either ends the embargo. */
export function changeAccess(before: AccessState, change: AccessChange = {}): Access {
  const record = change.record ?? before.record;
  const files = change.files ?? (record === "restricted" ? "restricted" : before.files);
  const { active, until, reason } = before.embargo ?? {};
  if (change.embargo) {
    const kept = active ? { until, reason } : {};
    const embargo = { until: change.embargo.until ?? kept.until, reason: change.embargo.reason ?? kept.reason };
    return { record, files, embargo: { active: true, ...embargo } };
  }
  const opensPart = (part: "record" | "files") => change[part] === "public" && before[part] !== "public";
  const restrictsNothing = record === "public" && files === "public";
  const endsEmbargo = active && (opensPart("record") || opensPart("files") || restrictsNothing);
  if (change.embargo === null || endsEmbargo) return { record, files, embargo: { active: false } };
  return { record, files, embargo: { active: Boolean(active), until, reason } };
}

/** The access that a record takes on when this community is chosen for it. */
export function accessInCommunity(access: AccessState, community: CommunitySummary | undefined): Access {
  return changeAccess(access, isRestrictedCommunity(community) ? { record: "restricted", embargo: null } : {});
}

/** The time at which a part of the record becomes public. It is 0 for what is public now, and infinite for never. */
function openingTime(access: AccessState, part: "record" | "files"): number {
  if (access.record === "public" && access[part] === "public") return 0;
  const until = access.embargo?.active ? access.embargo.until : undefined;
  return until ? Date.parse(until) : Number.POSITIVE_INFINITY;
}

/** Whether anything that `before` holds back becomes public under `after`: at once, or sooner than it would have. */
export function opensAccess(before: AccessState, after: AccessState): boolean {
  return (["record", "files"] as const).some((part) => openingTime(after, part) < openingTime(before, part));
}

export interface AccessContext {
  profile: Profile;
  /** The record as it is on the server. If it is being corrected, give the published record where you have it. */
  record?: RepoRecord;
  community?: CommunitySummary;
  /** `false` for a metadata-only record, where restricting the files holds nothing back. */
  hasFiles?: boolean;
  now?: Date;
}

/** Whether the whole record can be made restricted. */
export function restrictRefusal({ profile, record, now }: AccessContext): Refusal | undefined {
  if (record?.access.record === "restricted") return undefined;
  if (!profile.restrictedRecords) return refuse("no_restricted_records");
  const days = profile.gracePeriodDays;
  const isTooLate = record?.is_published && daysSince(record.created, now) >= days;
  return isTooLate ? refuse("grace_period_over", { days }) : undefined;
}

/** Whether an embargo can apply at all. */
export function embargoRefusal(
  access: AccessState,
  { community, hasFiles = true }: Pick<AccessContext, "community" | "hasFiles"> = {},
): Refusal | undefined {
  if (isRestrictedCommunity(community)) return refuse("embargo_restricted_community");
  if (access.record === "public" && !hasFiles) return refuse("embargo_without_files");
  return accessStatus(access) === "public" ? refuse("embargo_restricts_nothing") : undefined;
}

/** Whether a record can be saved with this access. */
export function accessRefusal(access: AccessState, context: AccessContext): Refusal | undefined {
  const refusal = visibilityChoiceRefusal(access, context);
  if (refusal || !access.embargo?.active) return refusal;
  const { until } = access.embargo;
  const dateRefusal = until ? futureDayRefusal(until, context.now) : refuse("embargo_needs_date");
  return embargoRefusal(access, context) ?? dateRefusal;
}

function visibilityChoiceRefusal(access: AccessState, context: AccessContext): Refusal | undefined {
  if (access.record === "public") return context.community && visibilityRefusal(context.community, access);
  return access.files === "public" ? refuse("files_follow_record") : restrictRefusal(context);
}
