import * as z from "zod";
import { method, option } from "../../advice.js";
import { flag } from "../../arguments.js";
import { grantedQuota, requestQuota } from "../../endpoints/file-requests.js";
import { InputError, type RepoError, StateError } from "../../errors.js";
import { KNOWN_SERVERS, type Profile } from "../../profile.js";
import type { Refusal } from "../../rules/refusal.js";
import { CallOptions, type Session, type WritingSession } from "../../session.js";
import { formatSize } from "../../text.js";
import { optionalLink, type RepoRecord } from "../../wire/record.js";
import { totalSize } from "../size.js";

export interface Quota {
  maxFiles: number;
  maxStorage: number;
  /** No call reports the quota, so a limit that the profile lacks is taken to be the stock one. */
  assumed: boolean;
}

export const RaiseQuotaOptions = z.object({
  ...CallOptions.shape,
  /** Set the quota even if it may be higher now. */
  allowLower: flag.optional(),
});
export type RaiseQuotaOptions = z.infer<typeof RaiseQuotaOptions>;

/** The server counts a quota in whole gigabytes. */
const GB = 1e9;
const RaisedQuota = z.object({ maxStorage: z.number() });

export function quotaOf({ maxFiles, maxStorage }: Profile): Quota {
  return {
    maxFiles: maxFiles ?? 100,
    maxStorage: maxStorage ?? 10 * GB,
    assumed: maxFiles === undefined || maxStorage === undefined,
  };
}

function profileHint(setting: "maxFiles" | "maxStorage", profile: Profile): string {
  const caveat = profile[setting] === undefined ? "That limit is assumed, since servers do not report theirs. " : "";
  return `${caveat}If yours allows more, say so in the profile, with ${option(setting)}.`;
}

/** Why a record cannot hold `files`, which are all that it would have. It goes by the profile alone. */
export function quotaRefusal(profile: Profile, files: readonly { size: number }[], id?: string): Refusal | undefined {
  const { maxFiles, maxStorage } = quotaOf(profile);
  if (files.length > maxFiles) {
    return {
      kind: "input",
      code: "too_many_files",
      reason: `The record would hold ${files.length} files, and the limit is ${maxFiles}.`,
      hint: `${option("zip")} packs a folder into one file. ${profileHint("maxFiles", profile)}`,
      params: { count: files.length, limit: maxFiles, assumed: Number(profile.maxFiles === undefined) },
    };
  }
  const bytes = totalSize(files);
  if (bytes <= maxStorage) return undefined;
  const [size, limit, over] = [formatSize(bytes), formatSize(maxStorage), formatSize(bytes - maxStorage)];
  const raise = method("files.raiseQuota", id ?? "RECORD", Math.ceil(bytes / GB) * GB);
  const first = id ? "" : " Make the draft first, with a deposit of no files.";
  const ways = `Leave files out with ${option("exclude")}. Or raise the draft's quota where the server allows it, as Zenodo does: ${raise}.${first}`;
  return {
    kind: "input",
    code: "over_quota",
    reason: `The record would hold ${size}, which is ${over} over the limit of ${limit}.`,
    hint: `${ways} ${profileHint("maxStorage", profile)}`,
    params: { size, limit, gigabytes: Math.ceil(bytes / GB), assumed: Number(profile.maxStorage === undefined) },
  };
}

/** `quotaRefusal` for a record whose quota may have been raised. The server is asked only before refusing. */
export async function quotaRefusalFor(
  session: Session,
  record: RepoRecord | undefined,
  files: readonly { size: number }[],
  options: CallOptions = {},
): Promise<Refusal | undefined> {
  const byProfile = quotaRefusal(session.profile, files);
  if (!record || byProfile?.code !== "over_quota") return byProfile;
  const maxStorage = (await raisedQuota(session, record, options)) ?? session.profile.maxStorage;
  const refusal = quotaRefusal({ ...session.profile, maxStorage }, files, record.id);
  return refusal && { ...refusal, params: { ...refusal.params, id: record.id } };
}

/** The server's own refusal of bytes beyond its quota, with advice. */
export function serverQuotaError(draft: RepoRecord, refusal: RepoError): RepoError {
  return new InputError("rejected", refusal.message, {
    status: refusal.status,
    hint: `Its quota is lower than the one checked for. Try ${method("files.raiseQuota", draft.id)}, or send less.`,
    params: { overQuota: draft.id },
  });
}

/** The quota that was last granted. It holds for all versions of a record. */
async function raisedQuota(session: Session, record: RepoRecord, options: CallOptions): Promise<number | undefined> {
  const [granted, noted] = await Promise.all([
    grantedQuota(session, record, options),
    session.state.read("quota", [record.parent.id], RaisedQuota),
  ]);
  // The search lags behind a request that was just made from here, and the note knows of no other machine.
  const known = [granted, noted?.maxStorage].filter((bytes) => bytes !== undefined);
  return known.length > 0 ? Math.max(...known) : undefined;
}

/** The highest quota that the draft may have now. Without a profile, that is the highest default of any known server. */
async function highestPossibleQuota(session: Session, draft: RepoRecord, options: CallOptions): Promise<number> {
  const defaults = Object.values(KNOWN_SERVERS).map(({ profile }) => profile.maxStorage ?? 0);
  const usual = session.profile.maxStorage ?? Math.max(...defaults);
  return Math.max((await raisedQuota(session, draft, options)) ?? usual, draft.files.total_bytes ?? 0);
}

/** Sets a draft's quota, and returns it in bytes. The same call would lower it without a word, so that is refused. */
export async function raiseQuota(
  session: WritingSession,
  draft: RepoRecord,
  bytes: number,
  options: RaiseQuotaOptions,
) {
  if (!Number.isSafeInteger(bytes) || bytes < GB) {
    throw new InputError("bad_size", "A quota is the record's new total in bytes, and at least 1 GB.");
  }
  if (!draft.is_draft) {
    throw new StateError("not_offered", `${draft.id} is published, and a quota can be raised only on a draft.`, {
      hint: `Start the next version with ${method("versions.create", draft.id)}, and raise the quota of that draft. It holds for all versions.`,
      params: { id: draft.id },
    });
  }
  const gigabytes = Math.ceil(bytes / GB);
  const maxStorage = gigabytes * GB;
  // On a server without the call, the request below says so, which matters more.
  const mayCheck = optionalLink(draft, "quota_increase") !== undefined && !options.allowLower;
  const current = mayCheck ? await highestPossibleQuota(session, draft, options) : 0;
  if (maxStorage < current) {
    const [wanted, limit] = [formatSize(maxStorage), formatSize(current)];
    throw new InputError("quota_lower", `${wanted} could lower the quota of ${draft.id}, which may be ${limit} now.`, {
      hint: `Give the new total, not the amount to add. ${option("allowLower")} sets it all the same.`,
      params: { size: wanted, limit },
    });
  }
  await requestQuota(session, draft, gigabytes, options);
  await session.state.write("quota", [draft.parent.id], { maxStorage });
  return maxStorage;
}
