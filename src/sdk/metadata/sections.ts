import type { CustomFields, Metadata, RecordBody } from "../wire/metadata.js";
import type { RecordPatch } from "./types.js";
import { isObject, mapValues } from "./values/objects.js";

export const SECTIONS = ["metadata", "custom_fields", "access", "pids", "files"] as const;

/** Each field of a body or a patch that has a value, or `null`, by its dotted name. */
export function fieldsOf(body: RecordBody | RecordPatch): [string, unknown][] {
  return SECTIONS.flatMap((section) =>
    Object.entries(body[section] ?? {}).flatMap(([key, value]): [string, unknown][] =>
      value === undefined ? [] : [[`${section}.${key}`, value]],
    ),
  );
}

/** A value without what the server adds when it returns it: all of a term but its id, and a person's whole name. */
function writable(value: unknown, isTerm: (object: Record<string, unknown>) => boolean): unknown {
  if (Array.isArray(value)) return value.map((item) => writable(item, isTerm));
  if (!isObject(value)) return value;
  if (isTerm(value)) return { id: value.id };
  const { name: _wholeName, ...person } = value;
  return mapValues(value.type === "personal" && value.family_name ? person : value, (item, key) =>
    // A text by language is no term, although the code for Indonesian is `id`.
    key === "title" || key === "description" ? structuredClone(item) : writable(item, isTerm),
  );
}

/** In `metadata`, whatever has an `id` is a term. */
export function writableMetadata(metadata: Metadata): Metadata {
  return mapValues({ ...metadata }, (value) => writable(value, (object) => Boolean(object.id))) as Metadata;
}

/** A custom field can be of any shape, so only an `id` beside a translated `title` marks a term. */
export function writableCustomFields(fields: CustomFields): CustomFields {
  return mapValues(fields, (value) => writable(value, (object) => Boolean(object.id) && isObject(object.title)));
}
