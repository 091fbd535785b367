import type { Profile } from "../profile.js";
import { changeAccess } from "../rules/access.js";
import type { Access, RecordBody } from "../wire/metadata.js";
import type { RepoRecord } from "../wire/record.js";
import { baseForThesis } from "./fields/releases.js";
import { withListEdits } from "./list-edits.js";
import { fieldsOf, writableCustomFields, writableMetadata } from "./sections.js";
import type { RecordPatch } from "./types.js";
import { today } from "./values/dates.js";

/** The body that would save a record as it is: without what the server adds when it returns one. */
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
  const liftedOn = base?.embargo?.active ? undefined : base?.embargo?.until;
  if (base && liftedOn && liftedOn === patch.embargo?.until) return base;
  const { record = "public", files = "public", embargo } = patched<Partial<Access>>(base, patch);
  const access: Access = { record, files: record === "restricted" ? record : files };
  const inheritsEmbargo = base?.embargo?.active && !patch.embargo;
  const opensAll = inheritsEmbargo && !changeAccess(base, { record, files: access.files }).embargo?.active;
  return embargo && !opensAll ? { ...access, embargo } : access;
}

/** `base` with the fields that `patch` names. `null` clears a field. Neither argument is changed. */
export function applyPatch(base: RecordBody, patch: RecordPatch): RecordBody {
  const body: RecordBody = { ...base, metadata: patched(base.metadata, patch.metadata) };
  if (patch.custom_fields)
    body.custom_fields = patched(baseForThesis(base.custom_fields, patch.custom_fields), patch.custom_fields);
  if (patch.access) body.access = patchedAccess(base.access, patch.access);
  if (patch.pids) body.pids = patched(base.pids, patch.pids);
  if (patch.files) body.files = { enabled: true, ...patched<object>(base.files, patch.files) };
  return patch.listEdits ? withListEdits(body, patch.listEdits) : body;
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

/** The fields that a patch sets, clears or edits, named as `fieldValues` names them. */
export function namedFields(patch: RecordPatch): string[] {
  const edited = (patch.listEdits ?? []).map(({ path }) => path.split(".", 2).join("."));
  return [...new Set([...fieldsOf(patch).map(([field]) => field), ...edited])];
}
