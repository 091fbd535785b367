import type { Findings } from "../messages.js";
import type { RecordData } from "../schema.js";
import { hasTime, normalDate } from "../values/dates.js";
import {
  IDENTIFIER_SCHEMES,
  type Identified,
  inferScheme,
  normalIdentifier,
  organisationId,
} from "../values/identifiers.js";
import { splitName } from "../values/names.js";
import { type StockVocabulary, stockTermId } from "../values/terms.js";
import type { Shaped } from "./shape.js";
import { type Branch, Leaf, listOf, placed, placeOf, type Tree } from "./tree.js";

// One entry of a record file's lists, from the short form to the server's.

export type ShapedFile = Shaped<RecordData>;
export type ShapedMetadata = NonNullable<ShapedFile["metadata"]>;
type Item<T> = T extends (infer One)[] ? One : NonNullable<T>;
export type Entry<Key extends keyof ShapedMetadata> = Item<ShapedMetadata[Key]>;

/** Where an entry stands, and where its problems go. */
export interface At {
  field: string;
  findings: Findings;
}

/** The one of two keys for the same thing that was given. */
export function either<T extends Branch, A extends keyof T & string, B extends keyof T & string>(
  entry: T,
  key: A,
  other: B,
  { field, findings }: At,
): T[A] | T[B] {
  if (entry[key] !== undefined && entry[other] !== undefined) {
    findings.error(field, "same_field", { key, other }, placeOf(entry[other]));
  }
  return entry[key] ?? entry[other];
}

/** `make` for each entry, or `undefined` where there are none. */
export function mapSome<T>(entries: T | T[] | undefined, make: (entry: T) => Tree): Tree[] | undefined {
  const made = listOf(entries)
    .map(make)
    .filter((entry) => entry !== undefined);
  return made.length > 0 ? made : undefined;
}

/** A bare word may be any spelling of a stock id. `{id}` is taken at its word, since an instance has ids of its own. */
export function term(vocabulary: StockVocabulary, given: Leaf | { id?: Leaf } | undefined): Branch | undefined {
  const id = given instanceof Leaf ? given : given?.id;
  if (!id) return undefined;
  const lower = id.text.toLowerCase();
  const stock = stockTermId(vocabulary, id.text);
  if (id === given) return { id: id.with(stock ?? lower) };
  return { id: stock && (stock === lower || vocabulary === "languages") ? id.with(stock) : id };
}

export function date(typed: Leaf | undefined, { time = false } = {}): Leaf | undefined {
  return !typed?.text || (time && hasTime(typed.text)) ? typed : typed.with(normalDate(typed.text));
}

export function identifier(given: Entry<"identifiers">, of: Identified, at: At): { scheme?: Leaf; identifier?: Leaf } {
  const id = given instanceof Leaf ? given : either(given, "id", "identifier", at);
  const named = given instanceof Leaf ? undefined : given.scheme;
  const scheme = named?.text.toLowerCase() ?? (id && inferScheme(id.text, of));
  if (!scheme) return { identifier: id };
  return { scheme: (named ?? id)?.with(scheme), identifier: id?.with(normalIdentifier(scheme, id.text)) };
}

type Organisation = Item<Exclude<Entry<"creators">, Leaf>["affiliation"]>;

function organisation(given: Organisation): Tree {
  if (given instanceof Leaf) {
    const id = organisationId(given.text);
    return id === undefined ? { name: given } : { id: given.with(id) };
  }
  const id = given.id ?? given.ror;
  return id ? { id: id.with(organisationId(id.text) ?? id.text) } : placed({ name: given.name }, placeOf(given));
}

export function party(given: Entry<"creators">, roles: StockVocabulary, at: At): Tree {
  const entry: Exclude<Entry<"creators">, Leaf> = given instanceof Leaf ? { name: given } : given;
  const who = entry.person_or_org ? { ...entry, ...entry.person_or_org } : entry;
  const { name, organization, family_name, given_name } = who;
  const field = `${at.field}.person_or_org`;
  const organizational = who.type
    ? who.type.text === "organizational"
    : Boolean(organization ?? (who.ror && !family_name));
  let names: Branch = organizational ? { name: organization ?? name } : { family_name, given_name };
  if (organization && (!organizational || name || family_name)) {
    at.findings.error(field, "person_and_organization", {}, organization.place);
  } else if (!organizational && !family_name && name) {
    const split = given_name ? { family_name: name.text.split(",")[0] ?? "" } : splitName(name.text);
    if (!split) at.findings.error(`${field}.name`, "name_ambiguous", { value: name.text }, name.place);
    names = {
      family_name: name.with(split?.family_name ?? name.text),
      given_name: split?.given_name ? name.with(split.given_name) : given_name,
    };
  }
  const identifiers: Tree[] = [];
  for (const [scheme, id] of Object.entries(who)) {
    if (id instanceof Leaf && IDENTIFIER_SCHEMES.party.includes(scheme))
      identifiers.push({ scheme, identifier: id.with(normalIdentifier(scheme, id.text)) });
  }
  for (const item of listOf(who.identifiers)) {
    const id = identifier(item, "party", at);
    if (id.scheme?.text !== "grid") identifiers.push(id);
    else
      at.findings.warn(`${field}.identifiers`, "grid_dropped", { value: id.identifier?.text ?? "" }, id.scheme.place);
  }
  const result = {
    person_or_org: {
      type: organizational ? "organizational" : "personal",
      ...names,
      identifiers: identifiers.length > 0 ? identifiers : undefined,
    },
    role: term(roles, entry.role),
    affiliations: mapSome(either(entry, "affiliation", "affiliations", at), organisation),
  };
  return placed(result, placeOf(given));
}

const inEnglish = (text: Leaf | Record<string, Leaf> | undefined) => (text instanceof Leaf ? { en: text } : text);

export function licence(given: Entry<"license">): Tree {
  if (given instanceof Leaf) return term("licenses", given);
  const { id, title, description, link } = given;
  if (!id) return placed({ title: inEnglish(title), description: inEnglish(description), link }, placeOf(given));
  // A read adds a title and a description to a standard licence. A link is kept, for the rule against mixing.
  return { ...term("licenses", given), link };
}

export function relatedWork(given: Exclude<Entry<"related">, Leaf>, at: At): Tree {
  const result = {
    ...identifier(given, "work", at),
    relation_type: term("relationtypes", either(given, "relation", "relation_type", at)),
    resource_type: term("resourcetypes", either(given, "type", "resource_type", at)),
  };
  return placed(result, placeOf(given));
}

/** `FUNDER::NUMBER`, with the funder as its ROR id. */
function awardId(typed: Leaf): { funder: Tree; id: Leaf } | undefined {
  const [, funder, number] = /^(.+?)::(.+)$/.exec(typed.text) ?? [];
  if (funder === undefined) return undefined;
  const id = organisationId(funder) ?? funder;
  return { funder: { id: typed.with(id) }, id: typed.with(`${id}::${number}`) };
}

export function funding(given: Entry<"funding">, at: At): Tree {
  const entry: Exclude<Entry<"funding">, Leaf> = !(given instanceof Leaf)
    ? given
    : awardId(given)
      ? { award: given }
      : { funder: given };
  const funder = entry.funder && organisation(entry.funder);
  const { award } = entry;
  const typedId = award instanceof Leaf ? award : award?.id;
  const listed = typedId && awardId(typedId);
  if (listed) return { funder: funder ?? listed.funder, award: { id: listed.id } };
  if (!award || award instanceof Leaf) return placed({ funder, award: award && { number: award } }, placeOf(given));
  if (award.id) return { funder, award: { id: award.id } };
  const { number, title, acronym, program, url } = award;
  const identifiers = mapSome([...listOf(url), ...listOf(award.identifiers)], (id) => identifier(id, "award", at));
  return { funder, award: placed({ number, title: inEnglish(title), acronym, program, identifiers }, placeOf(award)) };
}

export type Location = Item<Extract<ShapedMetadata["locations"], unknown[]>>;

export function location(given: Location, at: At): Tree {
  if (given instanceof Leaf) return { place: given };
  const { place, description, lat, lon, geometry } = given;
  const point = lat || lon ? { type: "Point", coordinates: [lon ?? null, lat ?? null] } : undefined;
  const identifiers = mapSome(given.identifiers, (id) => identifier(id, "place", at));
  return placed({ place, description, geometry: geometry ?? point, identifiers }, placeOf(given));
}
