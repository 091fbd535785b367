import { recordFields } from "../../../sdk/metadata/fields/look-up.js";
import type { RecordField, Field as TableField } from "../../../sdk/metadata/fields/types.js";
import { IDENTIFIER_SCHEMES } from "../../../sdk/metadata/values/identifiers.js";
import type { Profile } from "../../../sdk/profile.js";
import type { Field, Item, SectionName, TextFormat } from "./fields.js";
import { isEmpty, joinPath, valueAt, withValue } from "./paths.js";

// Turns the SDK's field table into the editor's rows and forms.

export type SectionField = Field & { section: SectionName };

type TableFieldOf<Kind> = Extract<TableField, { kind: Kind }>;

const TEXT_FORMATS: Partial<Record<TableField["kind"], TextFormat>> = {
  number: "number",
  date: "date",
  translated: "translated",
  geometry: "point",
};

export const isOrganisation = (party: unknown) => valueAt(party, "person_or_org.type") === "organizational";
const isPerson = (party: unknown) => !isOrganisation(party);
const ONLY_FOR = { personal: isPerson, organizational: isOrganisation };

/** A list that holds each scheme once is shown as one line for each of these schemes. */
const SCHEME_LINES: Record<string, { scheme: string; when?: Field["when"] }[]> = {
  party: [
    { scheme: "orcid", when: isPerson },
    { scheme: "ror", when: isOrganisation },
    { scheme: "isni" },
    { scheme: "gnd" },
  ],
  award: [{ scheme: "url" }],
};

function schemeLines({ path, entry }: TableFieldOf<"list">): Field[] {
  const schemePart = entry.kind === "group" ? entry.fields.find((part) => part.kind === "scheme") : undefined;
  const lines = SCHEME_LINES[schemePart?.identifies ?? ""] ?? [];
  return lines.map(({ scheme, when }) => ({ kind: "text", name: scheme, path, format: { scheme }, when }));
}

/** Few people have an ISNI or a GND id, so Tab should not have to pass them on the way to the affiliations. */
function rareIdentifiersLast(fields: Field[]): Field[] {
  const isRare = ({ name }: Field) => name === "isni" || name === "gnd";
  return fields.toSorted((a, b) => Number(isRare(a)) - Number(isRare(b)));
}

class FormBuilder {
  /** `release` is that of the server, where it is known. */
  constructor(private readonly release: number | undefined) {}

  field(field: TableField): Field {
    const { name, label, path, required } = field;
    const common = { name, label, path, required, when: this.#condition(field) };
    switch (field.kind) {
      case "html":
        return field.line ? { ...common, kind: "text", format: "htmlLine" } : { ...common, kind: "html" };
      case "boolean":
        return { ...common, kind: "flag" };
      case "scheme":
        return { ...common, kind: "scheme", schemes: IDENTIFIER_SCHEMES[field.identifies] };
      case "choice":
        return { ...common, kind: "choice", options: field.options };
      case "term":
        return { ...common, kind: "term", source: field.vocabulary, free: field.freeText, tags: field.tag };
      case "group":
        return { ...common, kind: "group", fields: this.#form(field.fields) };
      case "list":
        return { ...common, kind: "list", item: this.#item(field.entry) };
      default:
        return { ...common, kind: "text", format: TEXT_FORMATS[field.kind] ?? "plain" };
    }
  }

  /** A field that the server is too old for is shown only while it holds a value, so that it can be cleared. */
  #condition({ onlyFor, since, path }: TableField): Field["when"] {
    if (onlyFor) return ONLY_FOR[onlyFor];
    const isTooNew = since !== undefined && this.release !== undefined && since > this.release;
    return isTooNew ? (owner) => !isEmpty(valueAt(owner, path)) : undefined;
  }

  #form(parts: readonly TableField[]): Field[] {
    return parts.flatMap((part) => {
      if (part.kind === "list" && part.onePerScheme) return schemeLines(part);
      return part.kind === "term" ? [this.field(part), ...this.#partsOfOwnEntry(part)] : [this.field(part)];
    });
  }

  /** What describes an entry that is not in the vocabulary, such as the title of an award that was typed in. */
  #partsOfOwnEntry({ path, fields = [] }: TableFieldOf<"term">): Field[] {
    const when = (item: unknown) => valueAt(item, joinPath(path, "id")) === undefined;
    return this.#form(fields).map((part) => ({ ...part, path: joinPath(path, part.path), when }));
  }

  #item(entry: TableField): Item {
    if (entry.kind === "term") {
      const picked = { source: entry.vocabulary, free: entry.freeText };
      return entry.form === "licence"
        ? { ...picked, special: "licence", fields: this.#form(entry.fields ?? []) }
        : picked;
    }
    if (entry.kind !== "group") return { fields: [{ ...this.field(entry), name: "value" }], blank: "" };
    const fields = this.#form(entry.fields);
    if (entry.form === "party")
      return { fields: rareIdentifiersLast(fields), special: "party", blank: { person_or_org: { type: "personal" } } };
    const withDefault = (blank: object, part: TableField) =>
      part.kind === "term" && part.default ? withValue(blank, part.path, { id: part.default }) : blank;
    return { fields, blank: entry.fields.reduce(withDefault, {}) };
  }
}

/** The fields of a record on a server with this profile and release, in the order in which they are shown. */
export function formFields(profile?: Profile, release?: number): SectionField[] {
  const builder = new FormBuilder(release);
  return recordFields(profile).map((field: RecordField) => ({ ...builder.field(field), section: field.section }));
}

export const STOCK_FORM_FIELDS = formFields();
