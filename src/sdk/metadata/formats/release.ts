import type { Problem } from "../../errors.js";
import type { Metadata } from "../../wire/metadata.js";
import type { RepoRecord } from "../../wire/record.js";
import type { RecordInput } from "../types.js";
import { problemAt } from "./report.js";

// A file such as CITATION.cff stays in a project from one release to the next, so parts of it can be out of date.

/** Whether two texts name one version. A tag such as `v1.1` is the version `1.1`. */
export function sameVersion(a: string | null | undefined, b: string | null | undefined): boolean {
  const bare = (version: string) => version.trim().replace(/^v(?=\d)/i, "");
  return Boolean(a && b && bare(a) === bare(b));
}

/** The record that a deposit continues: its unpublished draft and its newest published version, where it has them. */
export interface ExistingRecord {
  draft?: RepoRecord;
  latest?: RepoRecord;
}

/** Whether the input's release date was left in the file from a version that is already published. */
function hasEarlierVersionsDate({ patch }: RecordInput, latest: RepoRecord): boolean {
  const { publication_date: date, version } = patch.metadata ?? {};
  const published = latest.metadata.publication_date;
  if (!date || !published || date > published) return false;
  const isUnnumbered = !version && !latest.metadata.version;
  if (!isUnnumbered && !sameVersion(version, latest.metadata.version)) return true;
  // Without version numbers, the same date may be meant for the next version. Leaving it out changes nothing here.
  if (date === published) return isUnnumbered;
  // A first version has no earlier one, so another date for it is a correction.
  return (latest.versions.index ?? 1) > 1;
}

function isAboutOwnDoi({ code, params }: Problem, records: RepoRecord[]): boolean {
  if (code !== "not_carried" || params?.doi === undefined) return false;
  const ownDois = records.flatMap(({ pids, parent }) => [pids.doi?.identifier, parent.pids?.doi?.identifier]);
  return ownDois.some((doi) => doi?.toLowerCase() === String(params.doi).toLowerCase());
}

/**
 * The input as it applies to a record that exists. A default does not replace a value that the record has, a new
 * version does not get an earlier version's release date, and the record's own DOI in a file needs no remark.
 */
export function inputForRecord(input: RecordInput, { draft, latest }: ExistingRecord): RecordInput {
  const { foreign } = input;
  const existing = draft ?? latest;
  if (!foreign || !existing) return input;
  const ignored = foreign.defaults.filter((key) => existing.metadata[key as keyof Metadata] !== undefined);
  const records = [draft, latest].filter((record) => record !== undefined);
  const isAboutIgnored = ({ params }: Problem) => ignored.includes(String(params?.defaultFor));
  const problems = input.problems.filter((problem) => !isAboutOwnDoi(problem, records) && !isAboutIgnored(problem));

  if (foreign.hasReleaseDate && latest && hasEarlierVersionsDate(input, latest)) {
    const field = "metadata.publication_date";
    const date = input.patch.metadata?.publication_date;
    const message = `${date} is no later than the date of record ${latest.id}, so a later version does not get it.`;
    ignored.push("publication_date");
    problems.push(problemAt("note", { field, message, code: "earlier_versions_date" }, input.locate(field)));
  }
  const named = Object.entries(input.patch.metadata ?? {}).filter(([key]) => !ignored.includes(key));
  return { ...input, patch: { ...input.patch, metadata: Object.fromEntries(named) }, problems };
}
