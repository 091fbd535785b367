import { realpath } from "node:fs/promises";
import { InputError } from "../errors.js";
import { applyPatch, assignmentsOf, type RecordInput, readRecord, withDefaults } from "../metadata/index.js";
import type { Profile } from "../profile.js";
import type { Session } from "../session.js";
import { type LocalFile, namesOfInputs, type OpenSources, openSources } from "../transfer/index.js";
import type { RecordBody } from "../wire/metadata.js";
import { inputProblems } from "./check-record.js";
import type { DepositChoices, DepositOptions } from "./types.js";
import { assertValid, missingFields, newProblems } from "./validity.js";

/** The local side of a deposit: all that is known before the server is asked. */
export interface Intent extends DepositChoices, Pick<DepositOptions, "message"> {
  profile: Profile;
  input: RecordInput;
  /** The record that an option or the file names. */
  record?: string;
  /** Empty only where no path was given. */
  files: LocalFile[];
  /** Where `files` come from. It has to be closed if a stream was among them. */
  sources: OpenSources;
  /** The real paths of the data and of the record files, by which local state knows this deposit. */
  places: { data: string[]; meta: string[] };
}

export function blankBody(profile: Profile): RecordBody {
  return withDefaults({ metadata: {} }, profile);
}

/** The fields that the input sets, and no others. */
export function namedBody({ input }: Pick<Intent, "input">): RecordBody {
  return applyPatch({ metadata: {} }, input.patch);
}

/** `situation` lets the command line give the same advice with its flags. */
function usageError(situation: string, message: string, hint: string): InputError {
  return new InputError("usage", message, { hint, params: { situation } });
}

function assertCompatible(options: DepositOptions): void {
  const contradiction = "These options contradict each other.";
  if (options.prune && options.keep)
    throw usageError("prune_and_keep", contradiction, "Pass either `prune` or `keep`.");
  if (options.new && options.record)
    throw usageError("new_and_record", contradiction, "Pass either `new` or `record`.");
  if (options.new && options.newVersion) {
    throw usageError("new_and_new_version", contradiction, "Pass either `new` or `newVersion`.");
  }
  // An unset variable in a pipeline must not quietly turn a new version into a new record.
  if (options.record?.trim() === "") {
    throw usageError("empty_record", "The record to continue is given as an empty text.", "Set `record` to its id.");
  }
}

/** Throws for what is wrong whichever record the input turns out to belong to. */
function assertReadable(input: RecordInput, profile: Profile, namesRecord: boolean): void {
  const blank = blankBody(profile);
  const body = applyPatch(blank, input.patch);
  const unreadable = [...input.problems, ...inputProblems(input, profile)];
  const found = [...unreadable, ...newProblems(body, blank, { profile })];
  // What the access may be, and which fields are missing, can depend on a record that is still to be found.
  const isCertainlyWrong = found.some(({ field, severity }) => severity === "error" && !field.startsWith("access"));
  if (isCertainlyWrong) assertValid([...found, ...(namesRecord ? [] : missingFields(body, { profile }))], input);
  assertValid(unreadable, input);
}

export async function realPaths(paths: readonly string[]): Promise<string[]> {
  // A pipe, such as /dev/stdin, has no real path.
  const resolved = await Promise.all(paths.map((path) => realpath(path).catch(() => path)));
  return [...new Set(resolved)].sort();
}

export function metaFilesOf({ meta = [] }: DepositOptions): string[] {
  return [meta].flat().filter((source) => typeof source === "string");
}

/** Reads and checks the metadata and the files. It sends no request to the repository. */
export async function readIntent(session: Session, options: DepositOptions): Promise<Intent> {
  assertCompatible(options);
  const { profile } = session;
  const { paths = [], meta = [] } = options;
  const names = namesOfInputs(paths);
  const input = await readRecord([meta].flat(), { set: assignmentsOf(options), profile });
  const record = options.new ? undefined : (options.record ?? input.record);
  assertReadable(input, profile, record !== undefined);

  const metadataOnly = input.patch.files?.enabled === false;
  if (metadataOnly && paths.length > 0) {
    throw new InputError("usage", "The record is metadata-only, yet files were given.", {
      hint: "Drop one of the two.",
    });
  }
  if (options.prune && paths.length === 0 && !metadataOnly) {
    throw usageError("prune_everything", "Pruning with no path would remove every file.", "Name the files to keep.");
  }
  const places = {
    data: [...(await realPaths(names.paths)), ...names.addresses.sort()],
    meta: await realPaths(metaFilesOf(options)),
  };
  const sources = await openSources(session, paths, options);
  return { ...options, profile, input, record, files: sources.files, sources, places };
}
