import type { Profile } from "../profile.js";
import { changeAccess } from "../rules/index.js";
import type { Access, CustomFields, Metadata, RecordBody } from "../wire/metadata.js";
import type { RepoRecord } from "../wire/record.js";
import { baseForThesis } from "./fields/releases.js";
import type { RecordPatch } from "./types.js";
import { today } from "./values/dates.js";
import { isObject, mapValues } from "./values/objects.js";

export const SECTIONS = ["metadata", "custom_fields", "access", "pids", "files"] as const;

export { isObject, mapValues };

/** In `metadata`, whatever has an `id` is a vocabulary entry, and a read fills in the rest of it. */
function writable(value: unknown, isEntry: (object: Record<string, unknown>) => boolean): unknown {
  if (Array.isArray(value)) return value.map((item) => writable(item, isEntry));
  if (!isObject(value)) return value;
  if (isEntry(value)) return { id: value.id };
  const { name: _derived, ...person } = value;
  return mapValues(value.type === "personal" && value.family_name ? person : value, (item, key) =>
    // Texts by language are not entries, though Indonesian is `id`.
    key === "title" || key === "description" ? structuredClone(item) : writable(item, isEntry),
  );
}

export function writableMetadata(metadata: Metadata): Metadata {
  return mapValues({ ...metadata }, (value) => writable(value, (entry) => Boolean(entry.id))) as Metadata;
}

/** A custom field can be of any shape, so only an `id` beside a translated `title` marks a vocabulary entry. */
export function writableCustomFields(fields: CustomFields): CustomFields {
  return mapValues(fields, (value) => writable(value, (entry) => Boolean(entry.id) && isObject(entry.title)));
}

/** The body that would save a record as it is: without what only a read adds. */
export function toBody(record: RepoRecord): RecordBody {
  const { embargo } = record.access;
  const { enabled, default_preview, order } = record.files;
  const access: Access = { record: record.access.record, files: record.access.files };
  if (embargo?.active || embargo?.until || embargo?.reason) {
    const { active, until, reason } = embargo;
    access.embargo = { active: Boolean(active), ...(until && { until }), ...(reason && { reason }) };
  }
  return {
    metadata: writableMetadata(record.metadata),
    custom_fields: writableCustomFields(record.custom_fields),
    access,
    pids: structuredClone(record.pids),
    files: { enabled, ...(default_preview && { default_preview }), ...(order?.length ? { order: [...order] } : {}) },
  };
}

function patched<T extends object>(base: T | undefined, patch: object | undefined): T {
  const named = Object.entries(patch ?? {}).filter(([, value]) => value !== undefined);
  const fields = Object.entries({ ...base, ...Object.fromEntries(named) });
  return Object.fromEntries(fields.filter(([, value]) => value !== null)) as T;
}

function patchedAccess(base: Access | undefined, patch: NonNullable<RecordPatch["access"]>): Access {
  // The input asked for this very embargo, and it has run out. Applying it again would lock the files for good.
  if (base?.embargo?.until && !base.embargo.active && base.embargo.until === patch.embargo?.until) return base;
  const { record = "public", files = "public", embargo } = patched<Partial<Access>>(base, patch);
  const access: Access = { record, files: record === "restricted" ? record : files };
  const ended =
    base?.embargo?.active && !patch.embargo && !changeAccess(base, { record, files: access.files }).embargo?.active;
  return embargo && !ended ? { ...access, embargo } : access;
}

/** `base` with the fields that `patch` names. `null` clears a field. Neither argument is changed. */
export function applyPatch(base: RecordBody, patch: RecordPatch): RecordBody {
  const body: RecordBody = { ...base, metadata: patched(base.metadata, patch.metadata) };
  if (patch.custom_fields)
    body.custom_fields = patched(baseForThesis(base.custom_fields, patch.custom_fields), patch.custom_fields);
  if (patch.access) body.access = patchedAccess(base.access, patch.access);
  if (patch.pids) body.pids = patched(base.pids, patch.pids);
  if (patch.files) body.files = { enabled: true, ...patched<object>(base.files, patch.files) };
  return body;
}

/** Fills in what a new record gets where it says nothing. */
export function withDefaults(body: RecordBody, { publisher }: Profile): RecordBody {
  const metadata = { ...body.metadata };
  metadata.publication_date ||= today();
  if (publisher) metadata.publisher ||= publisher;
  return {
    ...body,
    metadata,
    access: body.access ?? { record: "public", files: "public" },
    files: body.files ?? { enabled: true },
  };
}

/** Each field of a body or a patch that has a value, or `null`, by its dotted name. */
export function fieldsOf(body: RecordBody | RecordPatch): [string, unknown][] {
  return SECTIONS.flatMap((section) =>
    Object.entries(body[section] ?? {}).flatMap(([key, value]): [string, unknown][] =>
      value === undefined ? [] : [[`${section}.${key}`, value]],
    ),
  );
}

/** The fields that a patch sets or clears, named as `fieldValues` names them. */
export function namedFields(patch: RecordPatch): string[] {
  return fieldsOf(patch).map(([field]) => field);
}
