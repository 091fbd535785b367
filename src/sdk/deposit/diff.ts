import { withKnownOrganizations } from "../endpoints/check-vocabularies.js";
import { locate, type RecordRef } from "../endpoints/locate.js";
import { whoAmI } from "../endpoints/me.js";
import { InputError, type Problem } from "../errors.js";
import { applyPatch, namedFields, toBody } from "../metadata/body.js";
import { fieldValues } from "../metadata/compare.js";
import { inputForRecord } from "../metadata/formats/release.js";
import { assignmentsOf, type FieldChanges } from "../metadata/list-edits.js";
import { readRecord } from "../metadata/read.js";
import { fieldsOf } from "../metadata/sections.js";
import type { RecordSource } from "../metadata/types.js";
import { diffLines } from "../metadata/values/line-diff.js";
import { shortRecord } from "../metadata/write.js";
import type { CallOptions, Session } from "../session.js";
import type { RecordBody } from "../wire/metadata.js";
import type { RepoRecord } from "../wire/record.js";
import { inspect } from "./inspect/intent.js";
import { assertValid } from "./inspect/validity.js";
import { resolve } from "./resolve/resolve.js";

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

/** What saving `wanted` would change in `record`, after the server's normalising. */
export async function diffFields({ profile }: Session, record: RepoRecord, wanted: RecordBody): Promise<FieldChange[]> {
  const server = toBody(record);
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
  return changes;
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
  const record = await locate(session, ref, options.published ? ["published"] : ["draft", "published"], options);
  const known = await withKnownOrganizations(session, read, { signal: options.signal });
  const input = inputForRecord(known, record.is_published ? { latest: record } : { draft: record });
  const warnings = assertValid(input.problems, input);
  const named = new Set(namedFields(input.patch));
  const isKept = (field: string) => /^(metadata|custom_fields)\./.test(field) && !named.has(field);
  const kept = Object.keys(fieldValues(toBody(record), session.profile)).filter(isKept);
  return {
    record,
    warnings,
    changes: await diffFields(session, record, applyPatch(toBody(record), input.patch)),
    kept,
  };
}
