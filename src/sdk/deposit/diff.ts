import { withKnownOrganizations } from "../endpoints/check-vocabularies.js";
import { locate, type RecordRef } from "../endpoints/locate.js";
import { findByIdentity } from "../endpoints/own-records.js";
import { InputError, type Problem } from "../errors.js";
import { applyPatch, namedFields, toBody } from "../metadata/body.js";
import { fieldValues } from "../metadata/compare.js";
import { inputForRecord } from "../metadata/formats/release.js";
import { assignmentsOf, type FieldChanges } from "../metadata/list-edits.js";
import { readRecord } from "../metadata/read.js";
import { fieldsOf } from "../metadata/sections.js";
import type { RecordPatch, RecordSource } from "../metadata/types.js";
import { diffLines } from "../metadata/values/line-diff.js";
import { shortRecord } from "../metadata/write.js";
import type { CallOptions, Session } from "../session.js";
import type { RecordBody } from "../wire/metadata.js";
import type { RepoRecord } from "../wire/record.js";
import { assertValid } from "./validity.js";

export interface FieldChange {
  field: string;
  /** Each side in the server's form; `null` where it has nothing. */
  server: unknown;
  file: unknown;
  /** The two sides as a record file would have them, each line led by `-` (server), `+` (file) or a space. */
  lines: string[];
}

export interface DiffOptions extends FieldChanges, CallOptions {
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
}

async function asText(field: string, value: unknown): Promise<string> {
  if (value === undefined) return "";
  const [section = "", ...key] = field.split(".");
  const part = { metadata: {}, [section]: { [key.join(".")]: value } } as RecordBody;
  // A record file omits default values and writes `access` as one block, so those are shown as plain values.
  const { yaml } = section === "access" ? { yaml: "" } : await shortRecord(part);
  return yaml || `${field}: ${typeof value === "string" ? value : JSON.stringify(value)}\n`;
}

/** What depositing `patch` would change in `record`, after the server's normalising. */
export async function diffFields(
  { profile }: Session,
  record: RepoRecord,
  patch: RecordPatch,
): Promise<Pick<RecordDiff, "changes" | "kept">> {
  const server = toBody(record);
  const wanted = applyPatch(server, patch);
  const [before, after] = [fieldValues(server, profile), fieldValues(wanted, profile)];
  const [theirs, ours] = [new Map(fieldsOf(server)), new Map(fieldsOf(wanted))];
  const changes: FieldChange[] = [];
  for (const field of Object.keys({ ...before, ...after })) {
    if (before[field] === after[field]) continue;
    const [was, value] = [
      field in before ? theirs.get(field) : undefined,
      field in after ? ours.get(field) : undefined,
    ];
    changes.push({
      field,
      server: was ?? null,
      file: value ?? null,
      lines: diffLines(await asText(field, was), await asText(field, value)),
    });
  }
  const named = new Set(namedFields(patch));
  return {
    changes,
    kept: Object.keys(before).filter((field) => /^(metadata|custom_fields)\./.test(field) && !named.has(field)),
  };
}

/** The one record of the user's that has the input's title and creators. */
async function findByTitle(session: Session, patch: RecordPatch, options: CallOptions): Promise<string> {
  const body = applyPatch({ metadata: {} }, patch);
  const hits = body.metadata.title && session.http.hasToken ? await findByIdentity(session, body, options) : [];
  const hit = hits.find(({ versions }) => versions.is_latest_draft) ?? hits[0];
  if (hit && hits.every(({ parent }) => parent.id === hit.parent.id)) return hit.id;
  const found = hit ? "several of yours have" : "none of yours has";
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
  const ref = options.record ?? read.record ?? (await findByTitle(session, read.patch, options));
  const record = await locate(session, ref, options.published ? ["published"] : ["draft", "published"], options);
  const known = await withKnownOrganizations(session, read, { signal: options.signal });
  const input = inputForRecord(known, record.is_published ? { latest: record } : { draft: record });
  return { record, warnings: assertValid(input.problems, input), ...(await diffFields(session, record, input.patch)) };
}
