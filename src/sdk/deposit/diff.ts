import { withKnownOrganizations } from "../endpoints/check-vocabularies.js";
import { locate } from "../endpoints/locate.js";
import { whoAmI } from "../endpoints/me.js";
import type { RecordRef } from "../endpoints/record-ref.js";
import { InputError, type Problem } from "../errors.js";
import { applyPatch, namedFields, toBody } from "../metadata/body.js";
import { fieldValues } from "../metadata/compare.js";
import type { FieldChanges } from "../metadata/field-changes.js";
import { EARLIER_VERSIONS_DOI, inputForRecord } from "../metadata/formats/release.js";
import { assignmentsOf } from "../metadata/list-edits.js";
import { readRecord } from "../metadata/read.js";
import type { RecordSource } from "../metadata/types.js";
import type { Session } from "../session.js";
import type { ScanOptions } from "../transfer/sources/types.js";
import type { VerifiedFile } from "../transfer/verify/verify.js";
import type { RepoRecord } from "../wire/record.js";
import { changedFields, type FieldChange, withLines } from "./changes.js";
import { inspect, realPaths } from "./inspect/intent.js";
import { assertValid } from "./inspect/validity.js";
import { withSpellingOf } from "./plan/fields.js";
import { resolve } from "./resolve/resolve.js";

export interface DiffOptions extends FieldChanges, ScanOptions {
  /** Files and folders to compare with the record's files. */
  paths?: string | readonly string[];
  /** Default: the `record` that the sources name, or else the user's record with their title and creators. */
  record?: RecordRef;
  /** Compares with the published record even where it has a draft. */
  published?: boolean;
}

export interface RecordDiff {
  record: RepoRecord;
  /** What reading the sources found. */
  warnings: Problem[];
  changes: FieldChange[];
  /** Fields that only the server has. A deposit keeps them. */
  kept: string[];
  /** Each file of either side. It is empty unless `paths` were given. */
  files: VerifiedFile[];
}

/** The record that has the title and creators of this metadata. */
async function findRecord(
  session: Session,
  sources: readonly RecordSource[],
  options: DiffOptions,
): Promise<RepoRecord> {
  const { set, add, remove, signal } = options;
  const intent = await inspect(session, { meta: [...sources], set, add, remove, signal, inPlace: true });
  const places = { data: [], meta: [] };
  const user = session.http.hasToken ? (await whoAmI(session, options)).id : undefined;
  const [input] = user
    ? (await resolve(session, [{ intent: { ...intent, inPlace: false, places } }], { user, signal })).inputs
    : [];
  if (input?.found) return input.found.record;
  const found = input?.error ? "several of yours have" : "none of yours has";
  throw new InputError("no_record", `The file names no record, and ${found} its title and creators.`, {
    hint: "Give the record's id, DOI or URL, or add `record:` to the file.",
  });
}

/** Compares metadata with a record's draft, or with what is published where there is none or `published` is set. */
export async function diffWithServer(
  session: Session,
  sources: readonly RecordSource[],
  options: DiffOptions = {},
): Promise<RecordDiff> {
  const read = await readRecord(sources, { set: assignmentsOf(options), profile: session.profile });
  assertValid(read.problems, read);
  const ref = options.record ?? read.record ?? (await findRecord(session, sources, options));
  const sides = options.published ? (["published"] as const) : (["draft", "published"] as const);
  const version = await locate(session, ref, sides, options);
  // A deposit goes on from the newest version, whichever one the file names.
  const isSuperseded = options.record === undefined && version.is_published && version.versions.is_latest === false;
  const record = isSuperseded ? await locate(session, version.parent.id, sides, options) : version;
  const known = await withKnownOrganizations(session, read, { signal: options.signal });
  const input = inputForRecord(known, record.is_published ? { latest: record } : { draft: record });
  const warnings = assertValid(input.problems, input).filter(({ code }) => code !== EARLIER_VERSIONS_DOI);
  const named = new Set(namedFields(input.patch));
  const isKept = (field: string) => /^(metadata|custom_fields)\./.test(field) && !named.has(field);
  const held = toBody(record);
  const kept = Object.keys(fieldValues(held, session.profile)).filter(isKept);
  const wanted = applyPatch(held, withSpellingOf(held, input.patch));
  const changes = await withLines(changedFields(held, wanted, session.profile));
  const paths = [options.paths ?? []].flat();
  if (paths.length === 0) return { record, warnings, changes, kept, files: [] };

  const { comparePaths } = await import("../transfer/verify/verify.js");
  const recordFiles = await realPaths(read.ownFiles ?? []);
  const { files } = await comparePaths(session, record, paths, { ...options, recordFiles, quick: true });
  return { record, warnings, changes, kept, files };
}
