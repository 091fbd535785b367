import { type Branch, isBranch, type Leaf, listOf, type Tree } from "../read/tree.js";
import { IDENTIFIER_SCHEMES, inferScheme, organisationId } from "../values/identifiers.js";
import { splitName } from "../values/names.js";
import { lookUp, squash } from "../values/nearest.js";
import { LINK_ONLY_TYPES } from "../values/stock.js";
import { stockTermId } from "../values/terms.js";
import { type Converter, leaveOutDoi, listIfAny } from "./conversion.js";
import { locations } from "./datacite-locations.js";
import type { MapReader } from "./map-reader.js";
import { asHtml, withoutTags } from "./prose.js";

// DataCite's metadata schema 4, in the JSON of its REST API. The XML is read into the same shape first.

const UNUSED_KEYS =
  /(^|\.)(url|contentUrl|lang|relatedItems|relatedMetadataScheme|relationTypeInformation|scheme(Uri|Type)|subjectScheme|valueUri|classificationCode|publisherIdentifier(Scheme)?|inPolygonPoint)$/i;

/** The general types whose name is not that of a stock type. */
const RESOURCE_TYPES: Record<string, string> = {
  audiovisual: "video",
  award: "other",
  bookchapter: "publication-section",
  collection: "other",
  interactiveresource: "other",
  journalarticle: "publication-article",
  outputmanagementplan: "publication-datamanagementplan",
  service: "other",
  sound: "audio",
  text: "publication",
};

/** What the API says about a DOI and not about the work. */
const BOOKKEEPING =
  "schemaVersion prefix suffix state event isActive source agency clientId providerId created registered published updated metadataVersion xml reason container viewCount viewsOverTime downloadCount downloadsOverTime referenceCount citationCount citationsOverTime partCount partOfCount versionCount versionOfCount";

function generalType(general: Leaf | undefined): Leaf | undefined {
  return general?.with(lookUp(RESOURCE_TYPES, squash(general.text)) ?? general.text);
}

function resourceType(types: MapReader): Leaf | undefined {
  const [general, specific] = [types.text("resourceTypeGeneral"), types.text("resourceType")];
  types.skip("schemaOrg", "citeproc", "bibtex", "ris");
  const named = generalType(general);
  const isLinkOnly = named !== undefined && LINK_ONLY_TYPES.includes(squash(named.text));
  if (isLinkOnly) types.carriedAs("note", "resourceTypeGeneral", named, 'becomes "other", since no record can have it');
  const id = isLinkOnly ? named.with("other") : named;
  if (!specific) return id;
  const subtype = stockTermId("resourcetypes", `${id?.text}-${specific.text}`);
  if (subtype) return specific.with(subtype);
  if (squash(specific.text) !== squash(general?.text ?? "")) {
    types.leaveOut("note", "resourceType", specific, "the record's type is one of a fixed list");
  }
  return id;
}

function scheme(id: Leaf | undefined, type: Leaf | undefined): string {
  const named = squash(type?.text ?? "").replace("bibcode", "ads");
  return IDENTIFIER_SCHEMES.work.includes(named) ? named : (inferScheme(id?.text ?? "") ?? "other");
}

/** An affiliation or a funder. It keeps its name beside its ROR id, for a server that does not know the id. */
function organisation(entry: MapReader, name: Leaf | undefined, idKey: string): Tree {
  const id = entry.text(idKey);
  entry.skip(`${idKey}Scheme`, `${idKey}Type`, "schemeUri");
  if (id && organisationId(id.text)) return { ror: id, name };
  if (id) entry.leaveOut("note", idKey, id, "the record knows an organisation by its name or its ROR id");
  return name && { name };
}

function nameIdentifier(entry: MapReader): Tree {
  const id = entry.text("nameIdentifier");
  const named = entry.text("nameIdentifierScheme")?.text.toLowerCase() ?? inferScheme(id?.text ?? "", "party") ?? "";
  entry.skip("schemeUri");
  if (!id) return undefined;
  if (IDENTIFIER_SCHEMES.party.includes(named)) return { id, scheme: named };
  entry.leaveOut("note", "nameIdentifier", id, "only an ORCID, ISNI, GND or ROR id identifies a creator");
  return undefined;
}

function names(entry: MapReader): Branch {
  const [type, name, family, given] = ["nameType", "name", "familyName", "givenName"].map((key) => entry.text(key));
  const isPerson = type ? /^personal$/i.test(type.text) : Boolean(family ?? given ?? name?.text.includes(","));
  if (!isPerson) {
    const how = "has no nameType and no comma, so it is taken for an organisation";
    if (!type && name) entry.carriedAs("warning", "name", name, how);
    return { organization: name };
  }
  const parts = name && splitName(name.text);
  if (family) {
    // Some files give the family name by itself, and the given name only within the whole name.
    const givenInName = parts?.family_name === family.text ? parts.given_name : undefined;
    return { family_name: family, given_name: given ?? givenInName };
  }
  if (parts) return { name };
  if (name) entry.carriedAs("warning", "name", name, 'is taken whole as a family name. Write it as "Family, Given"');
  return { family_name: name ?? given };
}

function party(entry: MapReader): Branch {
  const affiliation = (one: MapReader) => organisation(one, one.text("name"), "affiliationIdentifier");
  return {
    ...names(entry),
    identifiers: listIfAny(entry.each("nameIdentifiers", nameIdentifier, "nameIdentifier")),
    affiliation: listIfAny(entry.each(["affiliation", "affiliations"], affiliation, "name")),
    role: entry.text("contributorType"),
  };
}

function licence(entry: MapReader): Tree {
  const [id, link, title] = ["rightsIdentifier", "rightsUri", "rights"].map((key) => entry.text(key));
  entry.skip("rightsIdentifierScheme", "schemeUri", "lang");
  if (link?.text.startsWith("info:eu-repo/")) {
    // Open access is what a record has anyway.
    const level = link.text.endsWith("openAccess") ? "note" : "warning";
    entry.leaveOut(level, "rightsUri", link, "it states access and is no licence. Set `access` in a record file");
    return undefined;
  }
  const standard = [id, link, title].find((text) => text && stockTermId("licenses", text.text));
  return standard ?? { title: title ?? id ?? "Custom licence", link };
}

function funding(entry: MapReader): Tree {
  const award = { number: entry.text("awardNumber"), title: entry.text("awardTitle"), url: entry.text("awardUri") };
  const funder = organisation(entry, entry.text("funderName"), "funderIdentifier");
  return { funder, award: award.number || award.title ? award : undefined };
}

function relatedWork(entry: MapReader): Branch {
  const id = entry.text("relatedIdentifier");
  return {
    id,
    scheme: scheme(id, entry.text("relatedIdentifierType")),
    relation: entry.text("relationType"),
    type: generalType(entry.text("resourceTypeGeneral")),
  };
}

/** The work's identifiers other than its DOI, which the API gives under up to three keys. */
function identifiers(record: MapReader): Tree {
  const read = (key: string) => (entry: MapReader) => {
    const id = entry.text(key);
    return { id, scheme: scheme(id, entry.text(`${key}Type`)) };
  };
  const main = record.each("identifiers", read("identifier"), "identifier");
  const alternate = record.each("alternateIdentifiers", read("alternateIdentifier"), "alternateIdentifier");
  const dois = main.filter((entry) => entry.scheme === "doi").map(({ id }) => id);
  for (const doi of [record.text("doi"), record.text("id"), ...dois]) if (doi) leaveOutDoi(record, "doi", doi);
  const others = [...main.filter((entry) => entry.scheme !== "doi"), ...alternate];
  return listIfAny([...new Map(others.map((entry) => [entry.id?.text, entry])).values()]);
}

/** The first entry that `isMain`, and the others. */
function mainAndRest<T>(entries: T[], isMain: (entry: T) => boolean): [T | undefined, T[]] {
  const main = entries.find(isMain);
  return [main, entries.filter((entry) => entry !== main)];
}

function titles(record: MapReader): Branch {
  const read = (entry: MapReader) => ({
    title: withoutTags(entry.text("title")),
    type: entry.text("titleType"),
    lang: entry.text("lang"),
  });
  const [main, others] = mainAndRest(record.each("titles", read, "title"), ({ type }) => !type);
  return { title: main?.title, additional_titles: listIfAny(others) };
}

function descriptions(record: MapReader): Branch {
  const read = (entry: MapReader) => {
    const description = asHtml(entry.text("description"));
    const [type, lang] = [entry.text("descriptionType"), entry.text("lang")];
    return description && { description, type: type ?? description.with("abstract"), lang };
  };
  const all = record.each("descriptions", read, "description");
  const [abstract, others] = mainAndRest(all, ({ type }) => /^abstract$/i.test(type.text));
  return { description: abstract?.description, additional_descriptions: listIfAny(others) };
}

/** The publication date is the `Issued` date of the publication year, or else that year. */
function dates(record: MapReader): Branch {
  const year = record.text("publicationYear");
  const [digits = ""] = /\d{4}/.exec(year?.text ?? "") ?? [];
  const all = record.each("dates", (entry) => ({
    date: entry.text("date"),
    type: entry.text("dateType"),
    description: entry.text("dateInformation"),
  }));
  const [issued, others] = mainAndRest(
    all,
    ({ type, date }) => /^issued$/i.test(type?.text ?? "") && Boolean(date?.text.includes(digits)),
  );
  return { date: issued?.date ?? year, dates: listIfAny(others) };
}

export const DATACITE: Converter = {
  unusedKeys: UNUSED_KEYS,
  // The API wraps a record in `data.attributes`.
  unwrap(tree) {
    const [data, second] = listOf(tree.data);
    return isBranch(data) && isBranch(data.attributes) && !second ? data.attributes : tree;
  },
  convert(record) {
    record.skip(...BOOKKEEPING.split(" "));
    return {
      ...titles(record),
      type: record.each("types", resourceType, "resourceTypeGeneral")[0],
      creators: listIfAny(record.each("creators", party, "name")),
      contributors: listIfAny(record.each("contributors", party, "name")),
      metadata: descriptions(record),
      ...dates(record),
      version: record.text("version"),
      publisher: record.each("publisher", (publisher) => publisher.text("name"), "name")[0],
      license: listIfAny(record.each("rightsList", licence, "rights")),
      keywords: listIfAny(record.each("subjects", (subject) => subject.text("subject"), "subject")),
      languages: record.take("language"),
      identifiers: identifiers(record),
      related: listIfAny(record.each("relatedIdentifiers", relatedWork)),
      funding: listIfAny(record.each("fundingReferences", funding)),
      locations: listIfAny(record.each("geoLocations", locations).flat()),
      sizes: listIfAny(record.texts("sizes")),
      formats: listIfAny(record.texts("formats")),
    };
  },
};
