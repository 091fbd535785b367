import type { Problem } from "../errors.js";
import type { Profile } from "../profile.js";
import { filesNamed } from "./folder/files-named.js";
import type { RecordInput, RecordSource } from "./types.js";

export interface ReadOptions {
  /** `KEY=VALUE` assignments, laid over all the sources. */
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

/** The usual names, the most telling first. */
export const RECORD_FILE_NAMES = [
  "record.yaml",
  "record.yml",
  "record.json",
  ".zenodo.json",
  "CITATION.cff",
  "codemeta.json",
  "datacite.json",
];

/** The one file to use when none is named: the most telling, in the first of `dirs` that has any. */
export async function findRecordFiles(dirs: readonly string[]): Promise<string[]> {
  for (const dir of dirs) {
    const [found] = await filesNamed(dir, RECORD_FILE_NAMES);
    if (found) return [found];
  }
  return [];
}

/** Gives each problem its file, line and column, and orders them as they stand in the files. */
export function placeProblems(problems: readonly Problem[], input: RecordInput): Problem[] {
  // A value that could not be read is missing too, which would only say the same again.
  const unread = new Set(input.problems.filter(({ severity }) => severity === "error").map(({ field }) => field));
  const own = new Set(input.problems);
  const all = problems
    .filter((problem) => own.has(problem) || !(problem.code?.endsWith("required") && unread.has(problem.field)))
    .map((problem) => (problem.file === undefined ? { ...problem, ...input.locate(problem.field) } : problem));
  const files = [...new Set(all.map(({ file }) => file))];
  return all.sort((a, b) => files.indexOf(a.file) - files.indexOf(b.file) || (a.line ?? 0) - (b.line ?? 0));
}
