import { realpath } from "node:fs/promises";
import { option } from "../../advice.js";
import type { FileDetails } from "../../endpoints/file-entries.js";
import { InputError } from "../../errors.js";
import { applyPatch, withDefaults } from "../../metadata/body.js";
import { tagProblems } from "../../metadata/folder/git.js";
import { assignmentsOf } from "../../metadata/list-edits.js";
import { readRecord } from "../../metadata/read.js";
import type { RecordInput } from "../../metadata/types.js";
import type { Profile } from "../../profile.js";
import type { Session } from "../../session.js";
import { namesOfInputs } from "../../transfer/sources/inputs.js";
import { type OpenSources, openSources } from "../../transfer/sources/open.js";
import type { LocalFile } from "../../transfer/sources/types.js";
import type { RecordBody } from "../../wire/metadata.js";
import type { RepoRecord } from "../../wire/record.js";
import type { DepositChoices, DepositOptions } from "../types.js";
import { inputProblems } from "./check-record.js";
import { isAmongFiles, recordFileFor } from "./id-file.js";
import { type OtherRecordFile, readOtherRecordFiles } from "./other-record-files.js";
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
  /** Names the file or table that the metadata was read from. It is empty where a program gave an object. */
  origin: string;
  /** The record files that lie in the data folders and are not in use, with the access that each asks for. */
  otherRecordFiles: OtherRecordFile[];
  idFile?: IdFile;
  /** True for an update, which changes the fields of the very version that is named, or makes a draft with no files. */
  inPlace?: boolean;
  /** Set for a copy, which may be as incomplete as its source, and whose versions are those of its source. */
  copy?: { isNextVersion?: boolean };
  /** The files that are to get metadata or be hidden. */
  fileDetails?: ReadonlyMap<string, FileDetails>;
  /** The digests of the record's fields at the time when they were pulled into the table that this input comes from. */
  pulled?: Record<string, string>;
  /**
   * Adds the fields that depend on the record, once that is known. `published` is the version that has the input's
   * `version`, and `current` the draft or else the newest version.
   */
  completeInput?(input: RecordInput, records: { published?: RepoRecord; current?: RepoRecord }): RecordInput;
}

export function blankBody(profile: Profile): RecordBody {
  return withDefaults({ metadata: {} }, profile);
}

/** The fields that the input sets, and no others. */
export function namedBody({ input }: Pick<Intent, "input">): RecordBody {
  return applyPatch({ metadata: {} }, input.patch);
}

function usageError(message: string, hint: string): InputError {
  return new InputError("usage", message, { hint });
}

export function assertPruneOrKeep({ prune, keep }: DepositChoices): void {
  if (prune && keep) throw usageError(CONTRADICTION, `Give either ${option("prune")} or ${option("keep")}.`);
}

const CONTRADICTION = "These options contradict each other.";

function assertCompatible(options: DepositOptions): void {
  assertPruneOrKeep(options);
  if (options.new && options.record)
    throw usageError(CONTRADICTION, `Give either ${option("new")} or ${option("record")}.`);
  if (options.new && options.newVersion) {
    throw usageError(CONTRADICTION, `Give either ${option("new")} or ${option("newVersion")}.`);
  }
  // An unset variable in a pipeline must not quietly turn a new version into a new record.
  if (options.record?.trim() === "") {
    throw usageError(
      "The record to continue is given as an empty text.",
      `Give the record's id with ${option("record")}.`,
    );
  }
}

/** Throws for what is wrong whichever record the input turns out to belong to. */
function assertReadable(input: RecordInput, profile: Profile, mustBeComplete: boolean): void {
  const blank = blankBody(profile);
  const body = applyPatch(blank, input.patch);
  const unreadable = [...input.problems, ...inputProblems(input, profile)];
  const found = [...unreadable, ...newProblems(body, blank, { profile })];
  // What the access may be, and which fields are missing, can depend on a record that is still to be found.
  const isCertainlyWrong = found.some(({ field, severity }) => severity === "error" && !field.startsWith("access"));
  if (isCertainlyWrong) assertValid([...found, ...(mustBeComplete ? missingFields(body, { profile }) : [])], input);
  assertValid(unreadable, input);
}

export async function realPaths(paths: readonly string[]): Promise<string[]> {
  // A pipe, such as /dev/stdin, has no real path.
  const resolved = await Promise.all(paths.map((path) => realpath(path).catch(() => path)));
  return [...new Set(resolved)].sort();
}

/** The inspect step reads and checks the metadata and the files. It sends no request to the repository. */
export async function inspect(session: Session, options: DepositOptions & Pick<Intent, "inPlace">): Promise<Intent> {
  assertCompatible(options);
  const { profile } = session;
  const [paths, meta] = [[options.paths ?? []].flat(), [options.meta ?? []].flat()];
  const names = namesOfInputs(paths);
  const input = await readRecord(meta, { set: assignmentsOf(options), profile });
  input.problems.push(...(await tagProblems(input, options.signal)));
  const record = options.new ? undefined : (options.record ?? input.record);
  assertReadable(input, profile, record === undefined && !options.inPlace);

  const metadataOnly = input.patch.files?.enabled === false;
  if (metadataOnly && paths.length > 0) {
    throw new InputError("usage", "The record is metadata-only, yet files were given.", {
      hint: "Drop one of the two.",
    });
  }
  if (options.prune && paths.length === 0 && !metadataOnly) {
    throw usageError("Pruning with no path would remove every file.", "Name the files to keep.");
  }
  const metaFiles = meta.filter((source) => typeof source === "string");
  const places = {
    data: [...(await realPaths(names.paths)), ...names.addresses.sort()],
    meta: await realPaths(metaFiles),
  };
  const [origin = ""] = await realPaths(metaFiles.slice(-1));
  const otherRecordFiles = await readOtherRecordFiles(names.paths, places.meta, profile);
  const fileNamesRecord = record !== undefined && record === input.record;
  const idFile: IdFile | undefined =
    options.writeId && !fileNamesRecord ? { path: await recordFileFor(metaFiles) } : undefined;
  const sources = await openSources(session, paths, { ...options, recordFiles: await realPaths(input.ownFiles ?? []) });
  const { files } = sources;
  if (idFile && (await isAmongFiles(idFile.path, files))) {
    idFile.inspectAgain = (id) => inspect(session, { ...options, new: false, record: id, writeId: false });
  }
  return { ...options, profile, input, record, files, sources, places, origin, otherRecordFiles, idFile };
}

/** The record file that is to get the record's id. */
interface IdFile {
  path: string;
  /** Set if the file is itself deposited, as when it lies in the data folder. It reads the input again, with the id. */
  inspectAgain?(id: string): Promise<Intent>;
}
