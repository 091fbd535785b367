import type { Problem } from "../errors.js";
import type { Profile } from "../profile.js";
import { filesNamed } from "./folder/files-named.js";
import type { RecordInput, RecordSource } from "./types.js";

export interface ReadOptions {
  /** `KEY=VALUE` assignments, laid over all the sources. `KEY?=VALUE` counts only where no source names the field. */
  set?: readonly string[];
  profile?: Profile;
}

/**
 * Reads record files and objects, each laid over the ones before it. What is wrong with their content goes into
 * `problems`; it throws an `InputError` only where a source cannot be read at all.
 */
export async function readRecord(
  sources: readonly RecordSource[],
  { set = [], profile }: ReadOptions = {},
): Promise<RecordInput> {
  const { readLayers } = await import("./read/layers.js");
  return readLayers(sources, set, profile);
}

export const OWN_RECORD_FILE_NAMES = ["record.yaml", "record.yml", "record.json"];

const CITING_FILE_NAMES = [
  ...OWN_RECORD_FILE_NAMES,
  ".zenodo.json",
  "CITATION.cff",
  "codemeta.json",
  "datacite.json",
  "datacite.xml",
];

/** These are part of the data, so a record file in any of the folders comes before them. */
const PACKAGE_FILE_NAMES = ["ro-crate-metadata.json", "ro-crate-metadata.jsonld", "datapackage.json"];

/** The usual names of metadata files, in the order in which they are preferred. */
export const RECORD_FILE_NAMES = [...CITING_FILE_NAMES, ...PACKAGE_FILE_NAMES];

/** The one file to use when none is named: the preferred one in the first of `dirs` that has any. */
export async function findRecordFiles(dirs: readonly string[]): Promise<string[]> {
  for (const names of [CITING_FILE_NAMES, PACKAGE_FILE_NAMES]) {
    for (const dir of dirs) {
      const [found] = await filesNamed(dir, names);
      if (found) return [found];
    }
  }
  return [];
}

/** Gives each problem its file, line and column, words its advice for that file, and orders them as in the files. */
export function placeProblems(problems: readonly Problem[], input: RecordInput): Problem[] {
  const fromReading = new Set(input.problems);
  const unreadable = new Set(input.problems.filter(({ severity }) => severity === "error").map(({ field }) => field));
  // A value that could not be read is also missing, and saying so would only repeat the first problem.
  const isRepeat = (problem: Problem) =>
    !fromReading.has(problem) && problem.code?.endsWith("required") && unreadable.has(problem.field);
  const placed = problems
    .filter((problem) => !isRepeat(problem))
    .map((problem) => (problem.file === undefined ? { ...problem, ...input.locate(problem.field) } : problem))
    .map((problem) => input.foreign?.advise?.(problem) ?? problem);
  const files = [...new Set(placed.map(({ file }) => file))];
  return placed.sort((a, b) => files.indexOf(a.file) - files.indexOf(b.file) || (a.line ?? 0) - (b.line ?? 0));
}
