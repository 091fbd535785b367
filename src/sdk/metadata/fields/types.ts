import type { Fault, ProblemCode } from "../messages.js";
import type { DateRules } from "../values/dates.js";
import type { Identified } from "../values/identifiers.js";

/** What every field has, whatever its kind. */
export interface FieldBase {
  /** The key of the field's label in the editor's catalogue. */
  name: string;
  /**
   * Where the value stands in the server's form. A field of the record has a path from the top, such as
   * `metadata.title`. A part has a path from the value that holds it, and the entry of a list has the empty path.
   */
  path: string;
  /** What a record file calls the field, where that is not the last key of `path`. */
  shortKey?: string;
  /** The label of a custom field, which has none in the catalogue. */
  label?: string;
  /** One sentence for the JSON Schema, which text editors show beside the key. */
  help?: string;
  required?: boolean;
  /** The problem to report when a required value is missing, where the general one would not help enough. */
  whenMissing?: ProblemCode;
  /** The oldest release of InvenioRDM that has the field. It is left out where every supported release has it. */
  since?: number;
  /** Marks a part of a creator or contributor that only a person has, or only an organisation. */
  onlyFor?: "personal" | "organizational";
}

/** A rule about several parts of one value. The rules about a single part follow from its kind. */
export type EntryRule = (entry: Record<string, unknown>) => Fault[];

/** The entries that a record file spells in a way of their own, rather than part by part. */
export type EntryForm = "party" | "organization" | "licence" | "subject" | "funding" | "location";

export interface TextField extends FieldBase {
  kind: "text";
  minLength?: number;
  maxLength?: number;
}

/** The server holds HTML. A record file holds Markdown, or plain text if the field is one `line`. */
export interface HtmlField extends FieldBase {
  kind: "html";
  line?: boolean;
  minLength?: number;
}

export interface DateField extends FieldBase, DateRules {
  kind: "date";
}

/** One identifier of a fixed scheme, such as an ISSN. */
export interface IdentifierField extends FieldBase {
  kind: "identifier";
  scheme: string;
}

/** The scheme of the `identifier` that stands beside this part. */
export interface SchemeField extends FieldBase {
  kind: "scheme";
  identifies: Identified;
}

export interface ChoiceField extends FieldBase {
  kind: "choice";
  options: readonly string[];
}

/** A `translated` value holds a text by language, as `{en: "…"}`. A `geometry` is GeoJSON. */
export interface SimpleField extends FieldBase {
  kind: "url" | "number" | "boolean" | "translated" | "geometry";
}

/** An entry of one of the server's vocabularies, as `{id}`. */
export interface TermField extends FieldBase {
  kind: "term";
  vocabulary: string;
  /** Only the entries with this tag are allowed here. */
  tag?: string;
  /** The key under which free text may stand in place of an id. */
  freeText?: string;
  /** The id that is used where a record file gives none. */
  default?: string;
  /** The parts of an entry that is not in the vocabulary, such as a licence of one's own. */
  fields?: readonly Field[];
  form?: EntryForm;
  check?: EntryRule;
}

export interface GroupField extends FieldBase {
  kind: "group";
  fields: readonly Field[];
  /** The part that is meant where a record file gives one text for the whole group. */
  mainPart?: string;
  form?: EntryForm;
  check?: EntryRule;
}

export interface ListField extends FieldBase {
  kind: "list";
  entry: Field;
  /** Where to split one text that a record file gives for the whole list. */
  separator?(text: string): RegExp;
  /** Whether an entry may stand only once in the list. */
  distinct?: boolean;
  /** Marks a list of identifiers that holds each scheme at most once, in no order that matters. */
  onePerScheme?: boolean;
}

export type Field =
  | TextField
  | HtmlField
  | DateField
  | IdentifierField
  | SchemeField
  | ChoiceField
  | SimpleField
  | TermField
  | GroupField
  | ListField;

/** The page of the editor that shows a field. */
export type FieldSection = "basics" | "people" | "details" | "related" | "venue";

/** A field of the record itself, rather than a part of another field. */
export type RecordField = Field & { section: FieldSection };
