import type { RecordBody } from "../wire/metadata.js";
import { type FieldProfile, valuesOf } from "./fields/look-up.js";
import { lookUp } from "./values/nearest.js";
import { isObject } from "./values/objects.js";

/** What one entry of each vocabulary is called in a message. */
const ENTRY_NOUNS: Record<string, string> = {
  resourcetypes: "resource type",
  licenses: "licence",
  languages: "language",
  titletypes: "title type",
  descriptiontypes: "description type",
  datetypes: "date type",
  relationtypes: "relation",
  creatorsroles: "role",
  contributorsroles: "role",
  affiliations: "affiliation",
  funders: "funder",
  awards: "award",
  subjects: "subject",
  "code:programmingLanguages": "programming language",
  "code:developmentStatus": "development status",
};

export function entryNoun(vocabulary: string): string {
  return lookUp(ENTRY_NOUNS, vocabulary) ?? `entry of ${vocabulary}`;
}

/** One vocabulary id in a record. */
export interface TermUse {
  vocabulary: string;
  id: string;
  /** The dotted path of the value that holds the id. */
  field: string;
  /** That value itself. */
  term: Record<string, unknown>;
  /** The tag that an entry needs to be allowed in this field. */
  tag?: string;
}

/** Every vocabulary id in a body. */
export function termUses(body: RecordBody, profile?: FieldProfile): TermUse[] {
  const uses: TermUse[] = [];
  for (const { field, value, path } of valuesOf(body, profile)) {
    if (field.kind !== "term" || !isObject(value) || typeof value.id !== "string" || !value.id) continue;
    uses.push({ vocabulary: field.vocabulary, id: value.id, field: path, term: value, tag: field.tag });
  }
  return uses;
}
