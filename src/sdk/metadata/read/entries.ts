import type { Findings } from "../messages.js";
import type { FundingData, IdentifierData, LicenceData, LocationData, OrganizationData } from "../record-data.js";
import { type Identified, inferScheme, normalIdentifier, normalUrl, organisationId } from "../values/identifiers.js";
import { isStockVocabulary, stockTermId } from "../values/terms.js";
import type { Shaped } from "./shape.js";
import { type Branch, Leaf, listOf, placed, placeOf, put, type Tree } from "./tree.js";

// These functions turn one entry of a record file from the short form into the server's.

/** Where a value stands, and where to note what is found while reading it. */
export interface ReadContext {
  /** The server's dotted path. */
  field: string;
  findings: Findings;
  /** Collects the name that is given beside an organisation's id, by that id. */
  organizationNames: Branch;
}

/** The value of whichever of two keys for the same thing was given. Giving both is an error. */
export function eitherKey<T extends Branch, A extends keyof T & string, B extends keyof T & string>(
  entry: T,
  key: A,
  other: B,
  { field, findings }: ReadContext,
): T[A] | T[B] {
  if (entry[key] !== undefined && entry[other] !== undefined) {
    findings.error(field, "same_field", { key, other }, placeOf(entry[other]));
  }
  return entry[key] ?? entry[other];
}

/** Each entry as `read` gives it, or `undefined` where there are none. */
export function readEach<T>(entries: T | T[] | undefined, read: (entry: T) => Tree): Tree[] | undefined {
  const results = listOf(entries)
    .map(read)
    .filter((entry) => entry !== undefined);
  return results.length > 0 ? results : undefined;
}

/** The id that a bare word means. The ids of the software vocabularies are in lower case, with `_` for a space. */
function idOfWord(vocabulary: string, word: string): string {
  const stockId = isStockVocabulary(vocabulary) ? stockTermId(vocabulary, word.normalize("NFKC")) : undefined;
  if (stockId) return stockId;
  if (vocabulary.startsWith("code:")) return word.toLowerCase().replaceAll(" ", "_");
  return isStockVocabulary(vocabulary) ? word.toLowerCase() : word;
}

/** A bare word may be any spelling of a stock id. `{id}` is taken more strictly, since an instance has ids of its own. */
export function readTerm(vocabulary: string, given: Leaf | { id?: Leaf } | undefined): Branch | undefined {
  if (given instanceof Leaf) return { id: given.with(idOfWord(vocabulary, given.text)) };
  const id = given?.id;
  if (!id) return undefined;
  const stockId = isStockVocabulary(vocabulary) ? stockTermId(vocabulary, id.text) : undefined;
  const meansStockId = stockId !== undefined && (stockId === id.text.toLowerCase() || vocabulary === "languages");
  return { id: meansStockId ? id.with(stockId) : id };
}

/** An identifier in the form that is sent, with the scheme that was named or that it shows. */
export function withScheme(id: Leaf | undefined, named: Leaf | undefined, identifies: Identified) {
  const scheme = named?.text.toLowerCase() ?? (id && inferScheme(id.text, identifies));
  if (!scheme) return { identifier: id };
  return { scheme: (named ?? id)?.with(scheme), identifier: id?.with(normalIdentifier(scheme, id.text)) };
}

export function readIdentifier(given: Shaped<IdentifierData>, identifies: Identified, context: ReadContext) {
  if (given instanceof Leaf) return withScheme(given, undefined, identifies);
  return withScheme(eitherKey(given, "id", "identifier", context), given.scheme, identifies);
}

export function readOrganization(given: Shaped<OrganizationData>, context: ReadContext): Tree {
  if (given instanceof Leaf) {
    const id = organisationId(given.text);
    return id === undefined ? { name: given } : { id: given.with(id) };
  }
  const typedId = given.id ?? given.ror;
  if (!typedId) return placed({ name: given.name }, placeOf(given));
  const id = organisationId(typedId.text) ?? typedId.text;
  if (given.name) put(context.organizationNames, id, given.name);
  return { id: typedId.with(id) };
}

/** A text with no language is taken to be English. */
export function readTranslated(text: Tree): Tree {
  return text instanceof Leaf ? { en: text } : text;
}

export function readLicence(given: Shaped<LicenceData>): Tree {
  if (given instanceof Leaf) return readTerm("licenses", given);
  const { id, title, description } = given;
  const link = given.link?.with(normalUrl(given.link.text));
  // The server adds a title and a description to a standard licence, but never a link, so validation should see that.
  if (id) return { ...readTerm("licenses", given), link };
  return placed({ title: readTranslated(title), description: readTranslated(description), link }, placeOf(given));
}

export function readSubject(given: Leaf | Branch): Tree {
  if (given instanceof Leaf) return { subject: given };
  return given.id ? { id: given.id } : given;
}

/** An award of the server's list, written as `FUNDER::NUMBER`. */
function listedAward(typed: Leaf | undefined): { funder: Tree; award: Tree } | undefined {
  const separator = typed?.text.indexOf("::") ?? -1;
  if (!typed || separator < 0) return undefined;
  const [funder = "", number] = [typed.text.slice(0, separator).trim(), typed.text.slice(separator + 2).trim()];
  const id = organisationId(funder) ?? funder;
  return { funder: { id: typed.with(id) }, award: { id: typed.with(`${id}::${number}`) } };
}

export function readFunding(given: Leaf | Shaped<FundingData>, context: ReadContext): Tree {
  if (given instanceof Leaf) return listedAward(given) ?? { funder: readOrganization(given, context) };
  const funder = given.funder && readOrganization(given.funder, context);
  const { award } = given;
  const listed = listedAward(award instanceof Leaf ? award : award?.id);
  if (listed) return { funder: funder ?? listed.funder, award: listed.award };
  if (!award || award instanceof Leaf) return placed({ funder, award: award && { number: award } }, placeOf(given));
  if (award.id) return { funder, award: { id: award.id } };
  const { number, title, acronym, program, url } = award;
  const identifiers = readEach([...listOf(url), ...listOf(award.identifiers)], (id) =>
    readIdentifier(id, "award", context),
  );
  return {
    funder,
    award: placed({ number, title: readTranslated(title), acronym, program, identifiers }, placeOf(award)),
  };
}

export function readLocation(given: Leaf | Shaped<LocationData>, context: ReadContext): Tree {
  if (given instanceof Leaf) return { place: given };
  const { place, description, lat, lon, geometry } = given;
  const point = lat || lon ? { type: "Point", coordinates: [lon ?? null, lat ?? null] } : undefined;
  const identifiers = readEach(given.identifiers, (id) => readIdentifier(id, "place", context));
  return placed({ place, description, geometry: geometry ?? point, identifiers }, placeOf(given));
}
