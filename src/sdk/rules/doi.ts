import type { Profile } from "../profile.js";
import type { RepoRecord } from "../wire/record.js";
import { refuse } from "./reasons.js";
import type { Refusal } from "./refusal.js";

/** "I already have one", "I need one" and "I do not need one". */
export const DOI_CHOICES = ["external", "managed", "not-needed"] as const;
export type DoiChoice = (typeof DOI_CHOICES)[number];

/** A record, or a body on its way to being one. */
type WithPids = { pids?: Record<string, { identifier?: string; provider?: string }>; is_published?: boolean };

/** The choice that a record shows, or that it gets by default on this server. */
export function doiChoiceOf(record: WithPids | undefined, profile: Profile): DoiChoice {
  const doi = record?.pids?.doi;
  if (doi?.provider === "external") return "external";
  if (doi?.identifier) return "managed";
  if (!profile.doiRequired) return "not-needed";
  return profile.managedDoi ? "managed" : "external";
}

export function hasMintedDoi(record: WithPids | undefined): boolean {
  return Boolean(record?.pids?.doi?.identifier) && record?.pids?.doi?.provider !== "external";
}

/** Whether this server, and the DOI that the record has, leave the choice open. */
export function doiChoiceRefusal(choice: DoiChoice, profile: Profile, record?: WithPids): Refusal | undefined {
  if (record?.is_published && hasMintedDoi(record)) return choice === "managed" ? undefined : refuse("doi_registered");
  if (choice === "managed") return profile.managedDoi ? undefined : refuse("no_managed_doi");
  if (choice === "external") return profile.externalDoi ? undefined : refuse("no_external_doi");
  return profile.doiRequired ? refuse("doi_required") : undefined;
}

/**
 * Whether the record's DOI lets it be published or submitted. Where DOIs are optional, publishing mints none, so
 * someone who wants one must have reserved it.
 */
export function doiRefusal(
  record: WithPids | undefined,
  options: { profile: Profile; choice?: DoiChoice; action?: "publish" | "submit" },
): Refusal | undefined {
  const { profile, choice = doiChoiceOf(record, profile), action = "publish" } = options;
  const refusal = doiChoiceRefusal(choice, profile, record);
  if (refusal || choice === "not-needed" || record?.pids?.doi?.identifier) return refusal;
  if (choice === "external") return refuse("doi_missing");
  return profile.doiRequired ? undefined : refuse(`doi_needed_${action}`);
}

export function reserveDoiRefusal(record: RepoRecord | undefined, profile: Profile): Refusal | undefined {
  return doiChoiceRefusal("managed", profile) ?? (record?.pids.doi?.identifier ? refuse("doi_present") : undefined);
}

export function discardDoiRefusal(record: RepoRecord | undefined): Refusal | undefined {
  if (!hasMintedDoi(record)) return refuse("doi_not_reserved");
  return record?.is_published ? refuse("doi_registered") : undefined;
}
