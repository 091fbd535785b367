import { today } from "../metadata/values/dates.js";
import type { RepoRecord } from "../wire/record.js";
import { isSameVersion } from "./fields.js";
import type { Intent } from "./intent.js";

/** The publication date, if it comes from a citation file. Such a file is often not updated for a release. */
export function releaseDateOf({ input }: Intent): string | undefined {
  const date = input.patch.metadata?.publication_date ?? undefined;
  return input.foreign?.hasReleaseDate && date !== today() ? date : undefined;
}

/**
 * Leaves out a citation file's date if it belongs to an earlier version than the one that is being deposited. A new
 * version then gets today's date, and a version that is already published keeps its own.
 */
export function withoutStaleDate(
  intent: Intent,
  published: readonly RepoRecord[],
): { intent: Intent; note: string } | undefined {
  const date = releaseDateOf(intent);
  const { patch } = intent.input;
  const owner = published.findLast(({ metadata }) => date !== undefined && metadata.publication_date === date);
  if (!owner || isSameVersion(patch, owner)) return undefined;
  const { publication_date: _stale, ...metadata } = patch.metadata ?? {};
  const ownerName = owner.metadata.version ? `version ${owner.metadata.version}` : `record ${owner.id}`;
  return {
    intent: { ...intent, input: { ...intent.input, patch: { ...patch, metadata } } },
    note: `The date ${date} is that of ${ownerName}, so a later version does not take it. A new version is dated today.`,
  };
}
