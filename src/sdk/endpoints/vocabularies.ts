import * as z from "zod";
import { InputError, ifFound } from "../errors.js";
import type { CallOptions, Session } from "../session.js";
import type { Identifier } from "../wire/metadata.js";
import { Id } from "../wire/record.js";
import { OptionalText } from "../wire/schemas.js";
import { everyHit, fetchPage, type Page, type PageOptions, takeHits, wordsQuery } from "./paging.js";

/** Each vocabulary's place under `/api/`. */
export const VOCABULARIES = {
  languages: "vocabularies/languages",
  licenses: "vocabularies/licenses",
  "resource-types": "vocabularies/resourcetypes",
  "title-types": "vocabularies/titletypes",
  "description-types": "vocabularies/descriptiontypes",
  "date-types": "vocabularies/datetypes",
  "relation-types": "vocabularies/relationtypes",
  "creator-roles": "vocabularies/creatorsroles",
  "contributor-roles": "vocabularies/contributorsroles",
  "removal-reasons": "vocabularies/removalreasons",
  names: "names",
  affiliations: "affiliations",
  funders: "funders",
  awards: "awards",
  subjects: "subjects",
};

/** One of `VOCABULARIES`, or the server's own name for any other, such as `code:programmingLanguages`. */
export type VocabularyKind = keyof typeof VOCABULARIES | (string & {});

export const LICENSE_TAGS = ["recommended", "all", "data", "software"] as const;

/** An entry of any vocabulary. The server's other fields are kept. */
export interface VocabularyEntry {
  id: string;
  /** The title in the client's locale, where the server has it. */
  title: string;
  description?: string;
  tags?: string[];
  /** Such as a licence's `url`, or a resource type's `type` and `subtype`. */
  props?: Record<string, unknown>;
  identifiers?: Identifier[];
  /** These three belong to the vocabulary of names. */
  given_name?: string;
  family_name?: string;
  affiliations?: { id?: string; name?: string }[];
  /** These two belong to affiliations, funders and awards. */
  acronym?: string;
  country?: string;
  /** These four belong to affiliations and funders. `name` is in the organisation's own language. */
  name?: string;
  aliases?: string[];
  location_name?: string;
  country_name?: string;
  /** These two belong to awards. */
  number?: string;
  funder?: { id?: string; name?: string };
  /** The scheme that a subject comes from. */
  scheme?: string;
}

/** A text that may come in several languages, of which English is taken, or else the first. */
const Localised = z
  .union([z.string(), z.record(z.string(), z.string()).transform((texts) => texts.en ?? Object.values(texts)[0])])
  .nullish();
const Named = z.looseObject({ id: z.string().optional(), name: z.string().optional() });
const EntrySchema = z
  .looseObject({
    id: Id,
    title: Localised,
    title_l10n: OptionalText,
    description: Localised,
    description_l10n: OptionalText,
    name: OptionalText,
    subject: OptionalText,
    tags: z.array(z.string()).optional(),
    props: z.record(z.string(), z.unknown()).optional(),
    identifiers: z.array(z.looseObject({ scheme: z.string().default(""), identifier: z.string() })).optional(),
    given_name: OptionalText,
    family_name: OptionalText,
    affiliations: z.array(Named).optional(),
    acronym: OptionalText,
    country: OptionalText,
    aliases: z.array(z.string()).optional(),
    location_name: OptionalText,
    country_name: OptionalText,
    number: OptionalText,
    funder: Named.optional(),
    scheme: OptionalText,
  })
  .transform(
    ({ title_l10n, description_l10n, ...entry }): VocabularyEntry => ({
      ...entry,
      title: title_l10n ?? (entry.title || entry.name || entry.subject || entry.id),
      description: description_l10n ?? (entry.description || undefined),
    }),
  );

export interface VocabularyQuery extends PageOptions {
  /** The start of a name, as someone typed it. */
  text?: string;
  /** Such as one of `LICENSE_TAGS`, or `depositable` for resource types. */
  tags?: string;
  /** For awards: their funder's id. */
  funder?: string;
}

function urlOf(kind: VocabularyKind): string {
  if (Object.hasOwn(VOCABULARIES, kind)) return `/api/${VOCABULARIES[kind as keyof typeof VOCABULARIES]}`;
  if (/^\w[\w:-]*$/.test(kind)) return `/api/vocabularies/${kind === "licences" ? "licenses" : kind}`;
  throw unknownKind(kind);
}

function unknownKind(kind: string): InputError {
  return new InputError("bad_vocabulary", `The server has no vocabulary "${kind}".`, {
    hint: `Choose from ${Object.keys(VOCABULARIES).join(", ")}.`,
  });
}

export async function searchVocabularyPage(
  session: Session,
  kind: VocabularyKind,
  { text, tags, funder, ...options }: VocabularyQuery = {},
): Promise<Page<VocabularyEntry>> {
  const find = (words: { suggest?: string; q?: string }) =>
    fetchPage(session, { url: urlOf(kind), query: { ...words, tags, funders: funder } }, EntrySchema, options);
  const suggest = text?.trim() || undefined;
  const page = await ifFound(find({ suggest }));
  if (!page) throw unknownKind(kind);
  // The server suggests awards only by their acronym and number, so a title needs an ordinary search.
  const mayBeAwardTitle = kind === "awards" && suggest !== undefined && page.total === 0;
  return mayBeAwardTitle ? find({ q: wordsQuery(suggest, "title.en") }) : page;
}

export function searchVocabulary(
  session: Session,
  kind: VocabularyKind,
  options: Omit<VocabularyQuery, "page"> = {},
): AsyncGenerator<VocabularyEntry, void, undefined> {
  return everyHit((page) => searchVocabularyPage(session, kind, { ...options, page }));
}

/** The best matches for a query. A server that lacks the vocabulary has none. */
export async function queryVocabulary(
  session: Session,
  kind: VocabularyKind,
  q: string,
  { funder, signal }: Pick<VocabularyQuery, "funder" | "signal">,
): Promise<VocabularyEntry[]> {
  const request = { url: urlOf(kind), query: { q, funders: funder } };
  return (await ifFound(fetchPage(session, request, EntrySchema, { size: 25, signal })))?.hits ?? [];
}

/** The ten best matches, for a typeahead. */
export async function suggestTerms(
  session: Session,
  kind: VocabularyKind,
  text: string,
  options: VocabularyQuery = {},
): Promise<VocabularyEntry[]> {
  return (await searchVocabularyPage(session, kind, { size: 10, ...options, text })).hits;
}

/** A small vocabulary as a whole, for a menu. */
export function listVocabulary(
  session: Session,
  kind: VocabularyKind,
  options: Omit<VocabularyQuery, "page"> = {},
): Promise<VocabularyEntry[]> {
  return takeHits(searchVocabulary(session, kind, options));
}

/** The entry with this id, if there is one. */
export async function getTerm(
  session: Session,
  kind: VocabularyKind,
  id: string,
  { signal }: CallOptions = {},
): Promise<VocabularyEntry | undefined> {
  // An id of nothing but dots would name another address.
  if (/^\.*$/.test(id)) return undefined;
  return ifFound(session.http.json({ url: `${urlOf(kind)}/${encodeURIComponent(id)}`, signal }, EntrySchema));
}
