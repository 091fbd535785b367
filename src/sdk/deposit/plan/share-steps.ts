import { InputError } from "../../errors.js";
import type { Permission } from "../../wire/permissions.js";

/** One difference between a record file's `share` and the server. It holds no secret. */
export interface ShareStep {
  /** `leave` and `wait` change nothing: they are there to be shown. */
  action: "add" | "change" | "revoke" | "leave" | "wait";
  subject: "person" | "group" | "link";
  name: string;
  /** The server's id of the person, the group or the existing link. */
  id?: string;
  permission?: Permission;
  /** The level that a `change` replaces. */
  from?: Permission;
  /** A link's expiry, where the step sets it. */
  expires?: string;
  /** Set where the step can be applied only to the published record. */
  afterPublish?: boolean;
  /** Why it is left, or waits. */
  note?: string;
}

export const NOT_IN_RECORD_FILE = "not in the record file";

export function namedTwiceError(what: string): InputError {
  return new InputError("shared_twice", `\`share\` names ${what} twice.`, { hint: "Keep one of the two." });
}

const VERBS = { add: "share with", change: "change", revoke: "revoke", leave: "leave", wait: "hold back" };

/** A step in words, for a plan. */
export function describeShare({ action, subject, name, permission, from, expires, note }: ShareStep): string {
  const verb = action === "add" && subject === "link" ? "make" : VERBS[action];
  const what = subject === "person" ? name : `the ${subject} "${name}"`;
  const level = from && permission ? `${from} to ${permission}` : permission;
  const terms = [level, expires && `expires ${expires}`].filter(Boolean).join(", ");
  return `${verb} ${what}${terms && ` (${terms})`}${note ? `: ${note}` : ""}`;
}
