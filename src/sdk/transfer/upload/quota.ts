import type { Profile } from "../../profile.js";
import type { Refusal } from "../../rules/refusal.js";
import { formatSize } from "../../text.js";
import { totalSize } from "../size.js";

export interface Quota {
  maxFiles: number;
  maxStorage: number;
  /** No call reports the quota, so a limit that the profile lacks is the stock one. */
  assumed: boolean;
}

export function quotaOf({ maxFiles, maxStorage }: Profile): Quota {
  return {
    maxFiles: maxFiles ?? 100,
    maxStorage: maxStorage ?? 1e10,
    assumed: maxFiles === undefined || maxStorage === undefined,
  };
}

/** `files` is all that the record would hold. */
export function quotaRefusal(profile: Profile, files: readonly { size: number }[]): Refusal | undefined {
  const { maxFiles, maxStorage } = quotaOf(profile);
  const raise = (known: number | undefined) =>
    `${known === undefined ? "That limit is assumed, since servers do not report theirs. " : ""}If yours allows more, ` +
    "say so: `repo profile set NAME --max-files N --max-storage SIZE`.";
  if (files.length > maxFiles) {
    return {
      kind: "input",
      code: "too_many_files",
      reason: `The record would hold ${files.length} files, and the limit is ${maxFiles}.`,
      hint: `--zip packs a folder into one file. ${raise(profile.maxFiles)}`,
      params: { count: files.length, limit: maxFiles },
    };
  }
  const bytes = totalSize(files);
  if (bytes <= maxStorage) return undefined;
  const [size, limit, over] = [formatSize(bytes), formatSize(maxStorage), formatSize(bytes - maxStorage)];
  return {
    kind: "input",
    code: "over_quota",
    reason: `The record would hold ${size}, which is ${over} over the limit of ${limit}.`,
    hint: `Leave files out with --exclude. ${raise(profile.maxStorage)}`,
    params: { size, limit },
  };
}
