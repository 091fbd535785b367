import type { RecordBody } from "../wire/metadata.js";
import { isObject } from "./body.js";
/** Each vocabulary by the server's name for it: what one entry is called, and the fields that hold entries. */
export const VOCABULARY_FIELDS = {
  resourcetypes: { kind: "resource type", fields: ["resource_type", "related_identifiers.resource_type"] },
  licenses: { kind: "licence", fields: ["rights"] },
  languages: { kind: "language", fields: ["languages", "additional_titles.lang", "additional_descriptions.lang"] },
  titletypes: { kind: "title type", fields: ["additional_titles.type"] },
  descriptiontypes: { kind: "description type", fields: ["additional_descriptions.type"] },
  datetypes: { kind: "date type", fields: ["dates.type"] },
  relationtypes: { kind: "relation", fields: ["related_identifiers.relation_type"] },
  creatorsroles: { kind: "role", fields: ["creators.role"] },
  contributorsroles: { kind: "role", fields: ["contributors.role"] },
  affiliations: { kind: "affiliation", fields: ["creators.affiliations", "contributors.affiliations"] },
  funders: { kind: "funder", fields: ["funding.funder"] },
  awards: { kind: "award", fields: ["funding.award"] },
  subjects: { kind: "subject", fields: ["subjects"] },
  "code:programmingLanguages": { kind: "programming language", fields: ["code:programmingLanguage"] },
  "code:developmentStatus": { kind: "development status", fields: ["code:developmentStatus"] },
} as const;

export type UsedVocabulary = keyof typeof VOCABULARY_FIELDS;

export interface TermUse {
  vocabulary: UsedVocabulary;
  id: string;
  field: string;
}

/** Every vocabulary id in a body, with the field that holds it. */
export function termUses(body: RecordBody): TermUse[] {
  const uses: TermUse[] = [];
  const visit = (vocabulary: UsedVocabulary, value: unknown, field: string, [key, ...rest]: string[]): void => {
    if (Array.isArray(value)) {
      for (const [i, item] of value.entries()) visit(vocabulary, item, `${field}.${i}`, key ? [key, ...rest] : []);
    } else if (isObject(value)) {
      if (key) visit(vocabulary, value[key], `${field}.${key}`, rest);
      else if (typeof value.id === "string" && value.id) uses.push({ vocabulary, id: value.id, field });
    }
  };
  for (const vocabulary of Object.keys(VOCABULARY_FIELDS) as UsedVocabulary[]) {
    for (const path of VOCABULARY_FIELDS[vocabulary].fields) {
      const section = path.includes(":") ? "custom_fields" : "metadata";
      visit(vocabulary, body[section], section, path.split("."));
    }
  }
  return uses;
}
