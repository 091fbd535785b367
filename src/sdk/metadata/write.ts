import type { RecordBody } from "../wire/metadata.js";
import type { FieldProfile } from "./fields/look-up.js";
import type { RecordExtras, RecordInput } from "./types.js";

// Each of these functions loads the code that writes record files when it is first called.

/**
 * Makes a YAML or JSON record file say `body`. An existing file keeps its comments, its order, and the spelling of
 * all that has not changed. Of `extras`, what is left out stays as it is.
 */
export async function writeRecordFile(path: string, body: RecordBody, extras: RecordExtras = {}): Promise<void> {
  const { updateRecordFile } = await import("./write/record-file.js");
  await updateRecordFile(path, body, extras);
}

/** Writes `record: ID` into a record file. Everything else in the file stays as it is, its comments too. */
export async function writeRecordId(path: string, id: string): Promise<void> {
  await (await import("./write/record-file.js")).setRecordId(path, id);
}

/** Throws what `writeRecordId` would throw, as for another tool's file or one that cannot be written, but writes nothing. */
export async function assertTakesRecordId(path: string): Promise<void> {
  await (await import("./write/record-file.js")).assertEditable(path);
}

/** What a file that is about to be written says now; `undefined` where it is missing or blank. */
export async function readRecordFileIfAny(path: string): Promise<RecordInput | undefined> {
  return (await import("./write/record-file.js")).inputIfAny(path);
}

/** A body in the short form: as data, and as the text of a record file. */
export async function shortRecord(
  body: RecordBody,
  extras: RecordExtras = {},
): Promise<{ data: Record<string, unknown>; yaml: string }> {
  const [{ shortForm }, { yamlText }] = await Promise.all([import("./write/edits.js"), import("./write/edit-yaml.js")]);
  const data = await shortForm(body, extras);
  return { data, yaml: Object.keys(data).length > 0 ? yamlText(data) : "" };
}

/** The record file's JSON Schema, for editors. */
export async function recordJsonSchema(profile?: FieldProfile): Promise<Record<string, unknown>> {
  return (await import("./schema/json-schema.js")).jsonSchema(profile);
}
