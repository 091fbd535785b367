import type { Funding, Identifier, Licence, Metadata, Party } from "../../wire/metadata.js";
import { applyPatch } from "../body.js";
import { fieldValues } from "../compare.js";
import { metadataField, roleVocabularyOf } from "../fields/look-up.js";
import type { EntryForm, Field, GroupField, RecordField, TermField } from "../fields/types.js";
import { readRecord } from "../read.js";
import type { RecordData } from "../record-data.js";
import { htmlToText } from "../values/html.js";
import { htmlToMarkdown } from "../values/html-to-markdown.js";
import { IDENTIFIER_SCHEMES, type Identified, inferScheme, organisationId } from "../values/identifiers.js";
import { doubtAboutName, looksLikePerson, partyName, splitName } from "../values/names.js";
import { isObject, valueAt, withoutEmptyParts } from "../values/objects.js";
import { isStockVocabulary, spelledOut, stockTermId } from "../values/terms.js";

// From the server's form to the short one. This is the reverse of read/values.ts.

const oneOrAll = <T>(items: T[] | undefined) => (items?.length === 1 ? items[0] : items);

/** A text that is only in English needs no language. */
function shortTranslated(texts: unknown): unknown {
  return isObject(texts) && Object.keys(texts).join() === "en" ? texts.en : texts;
}

function shortTerm(vocabulary: string, term: unknown) {
  const id = valueAt(term, "id");
  if (typeof id !== "string" || !id) return undefined;
  return isStockVocabulary(vocabulary) && stockTermId(vocabulary, id) === id ? spelledOut(id) : { id };
}

function shortIdentifier({ scheme, identifier: id = "" }: Partial<Identifier>, identifies: Identified) {
  return inferScheme(id, identifies) === scheme ? id : { id, scheme };
}

function shortOrganization({ id, name }: { id?: string; name?: string } = {}) {
  if (id) return organisationId(id) === id ? { ror: id, name } : { id, name };
  return name && organisationId(name) ? { name } : name;
}

/** A name in the shortest form that reads back as the same, and without a warning. */
function shortName(who: Partial<Party["person_or_org"]>) {
  const { type, family_name, given_name, identifiers = [] } = who;
  const name = partyName(who);
  if (type === "organizational") {
    const couldBePerson = looksLikePerson(name) || identifiers.some(({ scheme }) => scheme === "orcid");
    return couldBePerson ? { type, name } : { organization: name };
  }
  const split = splitName(name);
  const readsBack = split?.family_name === family_name && split?.given_name === given_name;
  return readsBack && !doubtAboutName(name) ? { name } : { family_name, given_name };
}

function shortParty({ person_or_org: who, role, affiliations }: Partial<Party>, roleVocabulary: string) {
  const identifiers = who?.identifiers ?? [];
  const hasOwnKey = ({ scheme }: Identifier, index: number) => {
    const isFirstOfScheme = identifiers.findIndex((other) => other.scheme === scheme) === index;
    // The key `ror` would turn a person into an organisation.
    const suitsType = scheme !== "ror" || who?.type === "organizational";
    return IDENTIFIER_SCHEMES.party.includes(scheme) && isFirstOfScheme && suitsType;
  };
  return {
    ...shortName(who ?? {}),
    ...Object.fromEntries(identifiers.filter(hasOwnKey).map(({ scheme, identifier }) => [scheme, identifier])),
    identifiers: identifiers.filter((identifier, index) => !hasOwnKey(identifier, index)),
    affiliation: oneOrAll(affiliations?.map(shortOrganization)),
    role: shortTerm(roleVocabulary, role),
  };
}

function shortLicence({ id, title, description, link }: Licence) {
  if (id) return shortTerm("licenses", { id });
  return { title: shortTranslated(title), description: shortTranslated(description), link };
}

function shortFunding({ funder, award }: Partial<Funding>) {
  const { id, title, identifiers, ...rest } = award ?? {};
  const ownAward = {
    ...rest,
    title: shortTranslated(title),
    identifiers: identifiers?.map((identifier) => shortIdentifier(identifier, "award")),
  };
  return { funder: shortOrganization(funder), award: id ? { id } : ownAward };
}

function shortLocation({ geometry, ...rest }: Record<string, unknown>) {
  const point = valueAt(geometry, "type") === "Point" ? valueAt(geometry, "coordinates") : undefined;
  return Array.isArray(point) && point.length === 2 ? { ...rest, lat: point[1], lon: point[0] } : { ...rest, geometry };
}

const FORM_WRITERS: Record<EntryForm, (entry: Record<string, unknown>, field: GroupField | TermField) => unknown> = {
  party: (entry, field) => shortParty(entry, roleVocabularyOf(field)),
  organization: shortOrganization,
  licence: shortLicence,
  subject: ({ id, subject }) => (id ? { id, subject } : subject),
  funding: shortFunding,
  location: shortLocation,
};

function shortGroup({ fields, mainPart }: GroupField, group: Record<string, unknown>): unknown {
  const showsItsScheme = (part: Field) =>
    part.kind === "scheme" && inferScheme(String(group.identifier ?? ""), part.identifies) === group.scheme;
  const written = fields.filter((part) => group[part.path] !== undefined && !showsItsScheme(part));
  const needsOtherParts = fields.some((part) => part.required && part.path !== mainPart && part.kind !== "scheme");
  const [only, second] = written;
  if (only && !second && only.path === mainPart && !needsOtherParts) return shortValue(only, group[only.path]);
  return Object.fromEntries(written.map((part) => [part.shortKey ?? part.path, shortValue(part, group[part.path])]));
}

function shortValue(field: Field, value: unknown): unknown {
  if (field.kind === "list" && Array.isArray(value)) return value.map((entry) => shortValue(field.entry, entry));
  if (field.kind === "html" && typeof value === "string") return field.line ? htmlToText(value) : htmlToMarkdown(value);
  if (!isObject(value)) return value;
  if ("form" in field && field.form) return FORM_WRITERS[field.form](value, field);
  if (field.kind === "group") return shortGroup(field, value);
  if (field.kind === "term") return shortTerm(field.vocabulary, value);
  return field.kind === "translated" ? shortTranslated(value) : value;
}

/** The keys that one field of `metadata` has in the short form. */
function shortKeys(field: RecordField, key: string, metadata: Metadata): Record<string, unknown> {
  const value = shortValue(field, valueAt({ metadata }, field.path));
  if (!Array.isArray(value)) return { [field.shortKey ?? key]: value };
  if (key === "rights") return { license: oneOrAll(value) };
  if (key !== "subjects") return { [field.shortKey ?? key]: value };
  // Keywords are read before subjects, so only the free texts that lead the list can be written as keywords.
  const firstTerm = value.findIndex(isObject);
  const keywordCount = firstTerm < 0 ? value.length : firstTerm;
  return { keywords: value.slice(0, keywordCount), subjects: value.slice(keywordCount) };
}

/** One field of `metadata` in the short form, or `undefined` where that would not read back as the same. */
export async function shortMetadata(key: string, value: unknown): Promise<Record<string, unknown> | undefined> {
  const field = metadataField(key);
  if (!field) return undefined;
  const short = (withoutEmptyParts(shortKeys(field, key, { [key]: value })) ?? {}) as RecordData;
  const { patch } = await readRecord([short]);
  const comparable = (metadata: Metadata) => fieldValues({ metadata })[`metadata.${key}`];
  const readBack = applyPatch({ metadata: {} }, patch).metadata;
  return comparable(readBack) === comparable({ [key]: value }) ? short : undefined;
}
