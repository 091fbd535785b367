import type { Problem } from "../../errors.js";
import type { Metadata } from "../../wire/metadata.js";
import type { RepoRecord } from "../../wire/record.js";
import type { RecordInput } from "../types.js";
import { sameVersion } from "../values/versions.js";
import { problemAt } from "./report.js";

// A file such as CITATION.cff stays in a project from one release to the next, so parts of it can be out of date.

/** The record that a deposit continues: its unpublished draft and its newest published version, where it has them. */
export interface ExistingRecord {
  draft?: RepoRecord;
  latest?: RepoRecord;
  /** Its published versions, where they have been read. */
  published?: RepoRecord[];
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

/** The DOI that a file gave and that was not taken over, if that is what the problem is about. */
export function leftOutDoi({ code, params }: Problem): string | undefined {
  return code === "not_carried" && params?.doi !== undefined ? String(params.doi).toLowerCase() : undefined;
}

/** True if the DOI that was left out is this version's, or that of all versions. */
export function isAboutDoiOf(problem: Problem, { pids, parent }: RepoRecord): boolean {
  return [pids.doi, parent.pids?.doi].some(
    (doi) => doi?.identifier && doi.identifier.toLowerCase() === leftOutDoi(problem),
  );
}

export const EARLIER_VERSIONS_DOI = "earlier_versions_doi";

/** A new version whose files name an earlier version's DOI would tell its readers to cite that one. */
function earlierDoiWarnings(problem: Problem, published: readonly RepoRecord[]): Problem[] {
  const doi = leftOutDoi(problem);
  const earlier = doi && published.find(({ pids }) => pids.doi?.identifier?.toLowerCase() === doi);
  if (!earlier) return [];
  const name = earlier.metadata.version ? `version ${earlier.metadata.version}` : `record ${earlier.id}`;
  const forAll = earlier.parent.pids?.doi?.identifier;
  const message = `${doi} is the DOI of ${name}, so people would cite that in place of this version. Give this version's DOI${forAll ? `, or ${forAll} for all versions` : ""}.`;
  return [{ ...problem, message, code: EARLIER_VERSIONS_DOI, note: undefined }];
}

/**
 * The input as it applies to a record that exists. A default does not replace a value that the record has, a new
 * version does not get an earlier version's release date, and the record's own DOI in a file needs no remark.
 */
export function inputForRecord(input: RecordInput, { draft, latest, published = [] }: ExistingRecord): RecordInput {
  const { foreign } = input;
  const existing = draft ?? latest;
  if (!foreign || !existing) return input;
  const ignored = foreign.defaults.filter((key) => existing.metadata[key as keyof Metadata] !== undefined);
  const released = latest ? [latest, ...published] : [];
  const problems = input.problems.flatMap((problem) => {
    if (ignored.includes(String(problem.params?.defaultFor))) return [];
    const isOwnDoi = [existing, ...released].some((record) => isAboutDoiOf(problem, record));
    return isOwnDoi ? earlierDoiWarnings(problem, released) : problem;
  });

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
