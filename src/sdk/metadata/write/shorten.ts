import type { Funding, Identifier, Licence, Metadata, Party, Term } from "../../wire/metadata.js";
import { applyPatch, isObject } from "../body.js";
import { fieldValues } from "../compare.js";
import { readRecord } from "../read.js";
import { SHORT_CUSTOM_FIELDS } from "../schema.js";
import type { RecordData } from "../types.js";
import { htmlToText } from "../values/html.js";
import { IDENTIFIER_SCHEMES, type Identified, inferScheme, organisationId } from "../values/identifiers.js";
import { htmlToMarkdown } from "../values/markdown.js";
import { partyName, splitName } from "../values/names.js";
import { type StockVocabulary, spelledOut, stockTermId } from "../values/terms.js";

// From the server's form to the short one: the reverse of read/entries.ts.

/** A value without the empty parts that an editor leaves. */
export function tidied(value: unknown): unknown {
  if (Array.isArray(value)) {
    const items = value.map(tidied).filter((item) => item !== undefined);
    return items.length > 0 ? items : undefined;
  }
  if (!isObject(value)) return value === null || value === "" ? undefined : value;
  const entries = Object.entries(value).flatMap(([key, item]) => {
    const kept = tidied(item);
    return kept === undefined ? [] : [[key, kept]];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

const oneOrAll = <T>(items: T[] | undefined) => (items?.length === 1 ? items[0] : items);
const english = (texts: Record<string, string> | undefined) =>
  Object.keys(texts ?? {}).join() === "en" ? texts?.en : texts;

function term(vocabulary: StockVocabulary, given: Term | undefined) {
  if (!given?.id) return undefined;
  return stockTermId(vocabulary, given.id) === given.id ? spelledOut(given.id) : { id: given.id };
}

function identifier({ scheme, identifier: id = "" }: Partial<Identifier>, of: Identified = "work") {
  return { id, scheme: inferScheme(id, of) === scheme ? undefined : scheme };
}

function bareIdentifier(given: Identifier, of: Identified = "work") {
  const short = identifier(given, of);
  return short.scheme === undefined ? short.id : short;
}

function organisation({ id, name }: { id?: string; name?: string } = {}) {
  if (id) return organisationId(id) === id ? { ror: id } : { id };
  return name && organisationId(name) ? { name } : name;
}

function party({ person_or_org: who, role, affiliations }: Party, roles: StockVocabulary) {
  const { type, family_name, given_name, identifiers = [] } = who ?? {};
  const name = partyName(who ?? {});
  const split = splitName(name);
  const readsBack = split?.family_name === family_name && split?.given_name === given_name;
  const keyed = identifiers.filter(
    ({ scheme }, i) =>
      IDENTIFIER_SCHEMES.party.includes(scheme) &&
      (scheme !== "ror" || type === "organizational") &&
      identifiers.findIndex((other) => other.scheme === scheme) === i,
  );
  const names = type === "organizational" ? { organization: name } : readsBack ? { name } : { family_name, given_name };
  return {
    ...names,
    ...Object.fromEntries(keyed.map(({ scheme, identifier }) => [scheme, identifier])),
    identifiers: identifiers.filter((id) => !keyed.includes(id)),
    affiliation: oneOrAll(affiliations?.map(organisation)),
    role: term(roles, role),
  };
}

function licence({ id, title, description, link }: Licence) {
  return id ? term("licenses", { id }) : { title: english(title), description: english(description), link };
}

function funding({ funder, award }: Funding) {
  const { id, title, identifiers, ...rest } = award ?? {};
  const custom = {
    ...rest,
    title: english(title),
    identifiers: identifiers?.map((one) => bareIdentifier(one, "award")),
  };
  return { funder: organisation(funder), award: id ? { id } : custom };
}

function location({ geometry, ...rest }: Record<string, unknown>) {
  const point =
    isObject(geometry) && geometry.type === "Point" && Array.isArray(geometry.coordinates) ? geometry.coordinates : [];
  return point.length === 2 ? { ...rest, lat: point[1], lon: point[0] } : { ...rest, geometry };
}

/** Each field of `metadata` as the keys of the short form, in the order in which a new file has them. */
const SHORT: { [Key in keyof Metadata]-?: (value: NonNullable<Metadata[Key]>) => Record<string, unknown> } = {
  title: (title) => ({ title }),
  additional_titles: (titles) => ({
    additional_titles: titles.map(({ title, type, lang }) => ({
      title,
      type: term("titletypes", type),
      lang: term("languages", lang),
    })),
  }),
  resource_type: (type) => ({ type: term("resourcetypes", type) }),
  creators: (parties) => ({ creators: parties.map((one) => party(one, "creatorsroles")) }),
  contributors: (parties) => ({ contributors: parties.map((one) => party(one, "contributorsroles")) }),
  description: (html) => ({ description: htmlToMarkdown(html) }),
  additional_descriptions: (descriptions) => ({
    additional_descriptions: descriptions.map(({ description = "", type, lang }) => ({
      description: htmlToMarkdown(description),
      type: term("descriptiontypes", type),
      lang: term("languages", lang),
    })),
  }),
  publication_date: (date) => ({ date }),
  dates: (dates) => ({ dates: dates.map((entry) => ({ ...entry, type: term("datetypes", entry.type) })) }),
  version: (version) => ({ version }),
  publisher: (publisher) => ({ publisher }),
  rights: (rights) => ({ license: oneOrAll(rights.map(licence)) }),
  copyright: (html) => ({ copyright: htmlToText(html) }),
  subjects(subjects) {
    // Keywords are read before subjects, so only those that lead the list can go by that name.
    const controlled = subjects.findIndex(({ id }) => id);
    const lead = controlled < 0 ? subjects.length : controlled;
    const short = subjects.map(({ id, subject }) => (id ? { id } : subject));
    return { keywords: short.slice(0, lead), subjects: short.slice(lead) };
  },
  languages: (languages) => ({ languages: languages.map((language) => term("languages", language)) }),
  identifiers: (identifiers) => ({ identifiers: identifiers.map((one) => bareIdentifier(one)) }),
  related_identifiers: (works) => ({
    related: works.map((work) => ({
      relation: term("relationtypes", work.relation_type),
      ...identifier(work),
      type: term("resourcetypes", work.resource_type),
    })),
  }),
  references: (references) => ({
    references: references.map(({ reference, ...id }) =>
      id.identifier ? { reference, ...identifier(id) } : reference,
    ),
  }),
  funding: (entries) => ({ funding: entries.map(funding) }),
  locations: ({ features = [] }) => ({ locations: features.map(location) }),
  sizes: (sizes) => ({ sizes }),
  formats: (formats) => ({ formats }),
};

export const METADATA_ORDER = Object.keys(SHORT);

/** One field of `metadata` in the short form, or `undefined` where that would not read back as the same. */
export async function shortMetadata(key: string, value: unknown): Promise<Record<string, unknown> | undefined> {
  const shorten = SHORT[key as keyof Metadata] as ((value: unknown) => Record<string, unknown>) | undefined;
  const short = (tidied(shorten?.(value)) ?? {}) as RecordData;
  const { patch } = await readRecord([short]);
  const said = (metadata: Metadata) => fieldValues({ metadata })[`metadata.${key}`];
  return said(applyPatch({ metadata: {} }, patch).metadata) === said({ [key]: value }) ? short : undefined;
}

/** `journal` for `journal:journal`. */
export function shortCustomName(name: string): string | undefined {
  return Object.keys(SHORT_CUSTOM_FIELDS).find((short) => name === `${short}:${short}`);
}
