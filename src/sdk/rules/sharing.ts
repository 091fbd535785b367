import type { Profile } from "../profile.js";
import { LINK_PERMISSIONS, PERMISSIONS, type Permission } from "../wire/permissions.js";
import type { RepoRecord } from "../wire/record.js";
import { dayAfter, futureDayRefusal } from "./days.js";
import { refuse } from "./reasons.js";
import type { Refusal } from "./refusal.js";
import { canManage } from "./status.js";

/** What each level allows. Each includes the one before. */
export const PERMISSION_MEANINGS: Record<Permission, string> = {
  view: "see the restricted files of every published version",
  preview: "also see drafts, and comment on their review",
  edit: "also change drafts",
  manage: "also decide who has access",
};

export const GRANT_PERMISSIONS: readonly Permission[] = PERMISSIONS;

/** The choices for how many days a guest's link works. 0 means for ever. */
export const LINK_EXPIRATIONS: readonly number[] = [0, 30, 60, 180, 365];

export function shareRefusal(record: RepoRecord): Refusal | undefined {
  return canManage(record) ? undefined : refuse("cannot_share");
}

export function groupsRefusal(profile: Profile): Refusal | undefined {
  return profile.groups ? undefined : refuse("no_groups");
}

export function permissionRefusal(permission: string, choices = GRANT_PERMISSIONS): Refusal | undefined {
  if (choices.some((choice) => choice === permission)) return undefined;
  return refuse("bad_permission", { permission, choices: choices.join(", ") });
}

/** Whether this user's access to the record can be given, changed or taken away. */
export function granteeRefusal(record: RepoRecord, userId: string): Refusal | undefined {
  return record.parent.access?.owned_by?.user === userId ? refuse("owner_fixed") : undefined;
}

/** Whether a link can have this level. A record that is not saved yet counts as a draft. */
export function linkPermissionRefusal(record: RepoRecord | undefined, permission: string): Refusal | undefined {
  if (permission === "view" && !record?.is_published) return refuse("view_link_on_draft");
  return permissionRefusal(permission, LINK_PERMISSIONS);
}

/** The day on which a link that is made at `from` stops working, or `undefined` for never. */
export function expiryDay(expires: string | null | undefined, from?: Date): string | undefined {
  const text = expires?.trim();
  if (!text || text === "never") return undefined;
  return /^\d{1,5}d$/.test(text) ? dayAfter(Number.parseInt(text, 10), from) : text;
}

/** Checks a link's expiry, which is a day, a span such as `30d`, or `never`. A blank means never too. */
export function expiryRefusal(expires: string | null | undefined, now?: Date): Refusal | undefined {
  const day = expiryDay(expires, now);
  const refusal = day === undefined ? undefined : futureDayRefusal(day, now);
  return refusal?.code === "bad_date" ? refuse("bad_expiry", { expires: expires ?? "" }) : refusal;
}

/** Whether a link that ends on `current` can end on `wanted` instead. `undefined` is never. */
export function postponeRefusal(current: string | null | undefined, wanted: string | undefined): Refusal | undefined {
  const date = current?.slice(0, 10);
  if (!date) return undefined;
  const isLater = wanted === undefined || wanted > date;
  return isLater ? refuse("link_postponed", { date }) : undefined;
}

export function linkExpirationRefusal(days: number): Refusal | undefined {
  if (LINK_EXPIRATIONS.includes(days)) return undefined;
  return refuse("bad_link_expiration", { days, choices: LINK_EXPIRATIONS.join(", ") });
}

/** Whether the owner can be asked for the record's files, by a user or by a guest. */
export function accessRequestRefusal(record: RepoRecord, who: "users" | "guests"): Refusal | undefined {
  if (record.access.files === "public" || !record.files.enabled) return refuse("nothing_restricted");
  // The server lists a record's files only to those who can open them.
  if (record.files.entries) return refuse("has_access");
  const allowed = record.parent.access?.settings?.[who === "users" ? "allow_user_requests" : "allow_guest_requests"];
  return allowed === false ? refuse("access_requests_off", { who }) : undefined;
}
