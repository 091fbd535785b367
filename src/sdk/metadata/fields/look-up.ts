import { type CustomFieldDefinition, ZENODO_SOFTWARE_FIELDS } from "../../custom-fields.js";
import type { Profile } from "../../profile.js";
import type { RecordBody } from "../../wire/metadata.js";
import { isObject, joinPath, valueAt } from "../values/objects.js";
import { STOCK_FIELDS } from "./table.js";
import type { Field, RecordField } from "./types.js";

/** The part of a profile that adds to the field table. */
export type FieldProfile = Pick<Profile, "customFields">;

function customField({ name, label = name, kind, vocabulary = name, multiple }: CustomFieldDefinition): RecordField {
  const value: Field = kind === "vocabulary" ? { name, path: "", kind: "term", vocabulary } : { name, path: "", kind };
  const common = { name, label, path: `custom_fields.${name}`, section: "details" } as const;
  return multiple ? { ...common, kind: "list", entry: { ...value, label } } : { ...value, ...common };
}

function withCustomFields(definitions: readonly CustomFieldDefinition[]): RecordField[] {
  // A later definition of a field takes the place of an earlier one.
  const fields = [...STOCK_FIELDS, ...definitions.map(customField)];
  return [...new Map(fields.map((field) => [field.path, field])).values()];
}

/** The fields that a server with this profile has: the stock ones, then its own custom fields. */
export function recordFields(profile?: FieldProfile): readonly RecordField[] {
  return withCustomFields(profile?.customFields ?? []);
}

const NO_CUSTOM_FIELDS: readonly CustomFieldDefinition[] = [];
const tables = new WeakMap<readonly CustomFieldDefinition[], readonly RecordField[]>();

/** `recordFields`, and the software fields too. Many servers have those, so they are understood with any profile. */
export function knownFields(profile?: FieldProfile): readonly RecordField[] {
  const definitions = profile?.customFields ?? NO_CUSTOM_FIELDS;
  const table = tables.get(definitions) ?? withCustomFields([...ZENODO_SOFTWARE_FIELDS, ...definitions]);
  tables.set(definitions, table);
  return table;
}

/** The entry of a list, or the parts of a group or of a term. */
export function partsOf(field: Field): readonly Field[] {
  if (field.kind === "list") return [field.entry];
  return field.kind === "group" || field.kind === "term" ? (field.fields ?? []) : [];
}

/** The section and the key that hold a field of the record: `metadata` and `locations` for the list of locations. */
export function sectionAndKey({ path }: RecordField): { section: "metadata" | "custom_fields"; key: string } {
  const [section, key = ""] = path.split(".");
  return { section: section === "metadata" ? section : "custom_fields", key };
}

const indexes = new WeakMap<readonly RecordField[], Map<string, Field>>();

/** Every field and part by its whole path, without list indexes. An entry's path ends in `[]`, to tell it from its list. */
export function fieldsByPath(profile?: FieldProfile): ReadonlyMap<string, Field> {
  const table = knownFields(profile);
  const known = indexes.get(table);
  if (known) return known;
  const index = new Map<string, Field>();
  const add = (field: Field, path: string) => {
    index.set(field.path === "" ? `${path}[]` : path, field);
    for (const part of partsOf(field)) add(part, joinPath(path, part.path));
  };
  for (const field of table) add(field, field.path);
  indexes.set(table, index);
  return index;
}

/** One value of a record, with the field that describes it. */
export interface FieldValue {
  field: Field;
  value: unknown;
  /** The dotted path, with list indexes. */
  path: string;
}

function* withParts(found: FieldValue): Generator<FieldValue> {
  const { field, value, path } = found;
  if (value === undefined || value === null) return;
  yield found;
  if (field.kind === "list") {
    for (const [i, entry] of (Array.isArray(value) ? value : []).entries()) {
      yield* withParts({ field: field.entry, value: entry, path: joinPath(path, i) });
    }
  } else if (isObject(value)) {
    for (const part of partsOf(field)) {
      yield* withParts({ field: part, value: valueAt(value, part.path), path: joinPath(path, part.path) });
    }
  }
}

/** Every value of a body that the table describes, at any depth. */
export function* valuesOf(body: RecordBody, profile?: FieldProfile): Generator<FieldValue> {
  for (const field of knownFields(profile))
    yield* withParts({ field, value: valueAt(body, field.path), path: field.path });
}

/** The field that stands under this key of `metadata`. */
export function metadataField(key: string): RecordField | undefined {
  return STOCK_FIELDS.find(({ path }) => path === `metadata.${key}` || path.startsWith(`metadata.${key}.`));
}

/** The vocabulary of the roles that a creator or a contributor can have. */
export function roleVocabularyOf(party: Field): string {
  const role = partsOf(party).find(({ path }) => path === "role");
  return role?.kind === "term" ? role.vocabulary : "";
}
