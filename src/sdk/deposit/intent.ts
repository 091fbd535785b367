import { realpath } from "node:fs/promises";
import { InputError } from "../errors.js";
import { applyPatch, type RecordInput, readRecord, withDefaults } from "../metadata/index.js";
import type { Profile } from "../profile.js";
import type { Session } from "../session.js";
import { type LocalFile, scanFiles } from "../transfer/index.js";
import type { RecordBody } from "../wire/metadata.js";
import { inputProblems } from "./check-record.js";
import type { DepositChoices, DepositOptions } from "./types.js";
import { assertValid, missingFields, newProblems } from "./validity.js";

/** The local side of a deposit: all that is known before the server is asked. */
export interface Intent extends DepositChoices {
  profile: Profile;
  input: RecordInput;
  /** The record that a flag or the file names. */
  record?: string;
  /** Empty only where no path was given. */
  files: LocalFile[];
  /** The real paths of the data and of the record files, by which local state knows this deposit. */
  places: { data: string[]; meta: string[] };
}

export function blankBody(profile: Profile): RecordBody {
  return withDefaults({ metadata: {} }, profile);
}

function assertCompatible(options: DepositOptions): void {
  const clashes = [
    [options.prune && options.keep, "--prune and --keep"],
    [options.new && options.record, "--new and --record"],
    [options.new && options.newVersion, "--new and --new-version"],
  ] as const;
  const clash = clashes.find(([found]) => found)?.[1];
  if (clash) throw new InputError("usage", `${clash} contradict each other.`, { hint: "Keep one." });
  // An unset variable in a pipeline must not quietly turn a new version into a new record.
  if (options.record?.trim() === "")
    throw new InputError("usage", "--record is empty.", { hint: "Give the record's id." });
}

async function realPaths(paths: readonly string[]): Promise<string[]> {
  // A pipe, such as /dev/stdin, has no real path.
  const resolved = await Promise.all(paths.map((path) => realpath(path).catch(() => path)));
  return [...new Set(resolved)].sort();
}

/** Reads and checks the metadata and the files. It sends no request. */
export async function readIntent(session: Session, options: DepositOptions): Promise<Intent> {
  assertCompatible(options);
  const { profile } = session;
  const { paths = [], set } = options;
  const sources = [options.meta ?? []].flat();
  const input = await readRecord(sources, { set, profile });
  const record = options.new ? undefined : (options.record ?? input.record);

  // What is missing, and what the access may be, can depend on a record that is still to be found.
  const blank = blankBody(profile);
  const body = applyPatch(blank, input.patch);
  const unreadable = [...input.problems, ...inputProblems(input, profile)];
  const found = [...unreadable, ...newProblems(body, blank, { profile })];
  if (found.some(({ field, severity }) => severity === "error" && !field.startsWith("access"))) {
    assertValid([...found, ...(record ? [] : missingFields(body, { profile }))], input);
  }
  assertValid(unreadable, input);

  const metadataOnly = input.patch.files?.enabled === false;
  if (metadataOnly && paths.length > 0) {
    throw new InputError("usage", "The record is metadata-only, yet files were given.", {
      hint: "Drop one of the two.",
    });
  }
  if (options.prune && paths.length === 0 && !metadataOnly) {
    throw new InputError("usage", "--prune with no path would remove every file.", { hint: "Name the files to keep." });
  }
  const files = paths.length > 0 ? await scanFiles(session, paths, options) : [];
  const metaFiles = sources.filter((source) => typeof source === "string");
  return {
    ...options,
    profile,
    input,
    record,
    files,
    places: { data: await realPaths(paths), meta: await realPaths(metaFiles) },
  };
}
