import { type Branch, isBranch, type Leaf, listOf, type Tree } from "../read/tree.js";
import { IDENTIFIER_SCHEMES, inferScheme, organisationId } from "../values/identifiers.js";
import { splitName } from "../values/names.js";
import { lookUp, squash } from "../values/nearest.js";
import { stockTermId } from "../values/terms.js";
import { anyOf, asHtml, type Conversion, type Fields, leaveOutDoi } from "./fields.js";

// DataCite's metadata schema 4, in the JSON of its REST API.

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

function resourceType(general: Leaf | undefined): Leaf | undefined {
  return general?.with(lookUp(RESOURCE_TYPES, squash(general.text)) ?? general.text);
}

function scheme(id: Leaf | undefined, type: Leaf | undefined): string {
  const named = squash(type?.text ?? "").replace("bibcode", "ads");
  return IDENTIFIER_SCHEMES.work.includes(named) ? named : (inferScheme(id?.text ?? "") ?? "other");
}

function organisation(entry: Fields, name: Leaf | undefined, key: string): Tree {
  const id = entry.text(key);
  entry.skip(`${key}Scheme`, `${key}Type`, "schemeUri");
  if (id && organisationId(id.text)) return { ror: id };
  if (id) entry.leaveOut(key, id, "the record knows an organisation by its name or its ROR id");
  return name && { name };
}

function party(entry: Fields): Branch {
  const [type, name, family, given] = ["nameType", "name", "familyName", "givenName"].map((key) => entry.text(key));
  const identifiers = entry.each("nameIdentifiers", (identifier) => {
    const id = identifier.text("nameIdentifier");
    const named =
      identifier.text("nameIdentifierScheme")?.text.toLowerCase() ?? inferScheme(id?.text ?? "", "party") ?? "";
    identifier.skip("schemeUri");
    if (IDENTIFIER_SCHEMES.party.includes(named)) return { id, scheme: named };
    identifier.leaveOut("nameIdentifier", id, "only an ORCID, ISNI, GND or ROR id identifies a creator");
    return undefined;
  });
  const personal = type ? /^personal$/i.test(type.text) : Boolean(family ?? given ?? name?.text.includes(","));
  if (!type && !personal)
    entry.carried("name", name, "has no nameType and no comma, so it is taken for an organisation");
  let names: Branch = { organization: name };
  if (personal)
    names = family
      ? { family_name: family, given_name: given }
      : name && splitName(name.text)
        ? { name }
        : { family_name: name ?? given };
  return {
    ...names,
    identifiers: anyOf(identifiers),
    affiliation: anyOf(
      entry.each("affiliation", (one) => organisation(one, one.text("name"), "affiliationIdentifier"), "name"),
    ),
    role: entry.text("contributorType"),
  };
}

function licence(entry: Fields): Tree {
  const [id, link, title] = ["rightsIdentifier", "rightsUri", "rights"].map((key) => entry.text(key));
  entry.skip("rightsIdentifierScheme", "schemeUri", "lang");
  if (link?.text.startsWith("info:eu-repo/")) {
    entry.leaveOut("rightsUri", link, "it states access and is no licence. Set `access` in a record file");
    return undefined;
  }
  return (
    [id, link, title].find((text) => text && stockTermId("licenses", text.text)) ?? {
      title: title ?? id ?? "Custom licence",
      link,
    }
  );
}

function funding(entry: Fields): Tree {
  const award = { number: entry.text("awardNumber"), title: entry.text("awardTitle"), url: entry.text("awardUri") };
  const funder = organisation(entry, entry.text("funderName"), "funderIdentifier");
  return { funder, award: Object.values(award).some(Boolean) ? award : undefined };
}

function location(entry: Fields): Tree {
  const degrees = (fields: Fields, key: string) => Number(fields.text(key)?.text);
  const [point] = entry.each("geoLocationPoint", (one) => ({
    lat: one.text("pointLatitude"),
    lon: one.text("pointLongitude"),
  }));
  const [box] = point
    ? []
    : entry.each("geoLocationBox", (one) => {
        const [west, east] = [degrees(one, "westBoundLongitude"), degrees(one, "eastBoundLongitude")];
        const [south, north] = [degrees(one, "southBoundLatitude"), degrees(one, "northBoundLatitude")];
        if ([west, east, south, north].some(Number.isNaN)) {
          one.leaveOut("", undefined, "it lacks one of its four bounds");
          return undefined;
        }
        return {
          type: "Polygon",
          coordinates: [
            [
              [west, south],
              [east, south],
              [east, north],
              [west, north],
              [west, south],
            ],
          ],
        };
      });
  const place = entry.text("geoLocationPlace");
  return (place ?? point ?? box) && { place, ...point, geometry: box };
}

/** The first entry that `isMain`, and the others. */
function mainAndRest<T>(entries: T[], isMain: (entry: T) => boolean): [T | undefined, T[]] {
  const main = entries.find(isMain);
  return [main, entries.filter((entry) => entry !== main)];
}

/** The API wraps a record in `data.attributes`. */
export function dataCiteAttributes(tree: Branch): Branch {
  const [data, second] = listOf(tree.data);
  return isBranch(data) && isBranch(data.attributes) && !second ? data.attributes : tree;
}

export function fromDataCite(record: Fields): Conversion {
  record.skip(...BOOKKEEPING.split(" "));
  const doi = [record.text("doi"), record.text("id")].find(Boolean);
  if (doi) leaveOutDoi(record, "doi", doi);
  const identifiers = ["identifier", "alternateIdentifier"].flatMap((key) =>
    record.each(`${key}s`, (entry) => {
      const id = entry.text(key);
      const kind = scheme(id, entry.text(`${key}Type`));
      if (kind !== "doi" || key !== "identifier") return { id, scheme: kind };
      if (id && !(doi && id.text.toLowerCase().endsWith(doi.text.toLowerCase()))) leaveOutDoi(entry, key, id);
      return undefined;
    }),
  );
  const [title, titles] = mainAndRest(
    record.each(
      "titles",
      (entry) => ({ title: entry.text("title"), type: entry.text("titleType"), lang: entry.text("lang") }),
      "title",
    ),
    ({ type }) => !type,
  );
  const [abstract, descriptions] = mainAndRest(
    record.each(
      "descriptions",
      (entry) => ({
        description: asHtml(entry.text("description")),
        type: entry.text("descriptionType") ?? "abstract",
        lang: entry.text("lang"),
      }),
      "description",
    ),
    ({ type }) => /^abstract$/i.test(typeof type === "string" ? type : type.text),
  );
  const year = record.text("publicationYear");
  const [issued, dates] = mainAndRest(
    record.each("dates", (entry) => ({
      date: entry.text("date"),
      type: entry.text("dateType"),
      description: entry.text("dateInformation"),
    })),
    ({ type, date }) => /^issued$/i.test(type?.text ?? "") && Boolean(date?.text.includes(year?.text ?? "")),
  );
  const [type] = record.each("types", (types) => {
    const [general, specific] = [types.text("resourceTypeGeneral"), types.text("resourceType")];
    types.skip("schemaOrg", "citeproc", "bibtex", "ris");
    const id = resourceType(general);
    const finer = specific && stockTermId("resourcetypes", `${id?.text}-${specific.text}`);
    if (specific && !finer && squash(specific.text) !== squash(general?.text ?? "")) {
      types.leaveOut("resourceType", specific, "the record's type is one of a fixed list");
    }
    return finer ? specific.with(finer) : id;
  });
  const related = record.each("relatedIdentifiers", (entry) => {
    const id = entry.text("relatedIdentifier");
    const kind = scheme(id, entry.text("relatedIdentifierType"));
    return {
      id,
      scheme: kind,
      relation: entry.text("relationType"),
      type: resourceType(entry.text("resourceTypeGeneral")),
    };
  });
  return {
    file: {
      title: title?.title,
      additional_titles: anyOf(titles),
      type,
      creators: anyOf(record.each("creators", party, "name")),
      contributors: anyOf(record.each("contributors", party, "name")),
      metadata: { description: abstract?.description, additional_descriptions: anyOf(descriptions) },
      date: issued?.date ?? year,
      dates: anyOf(dates),
      version: record.text("version"),
      publisher: record.each("publisher", (publisher) => publisher.text("name"), "name")[0],
      license: anyOf(record.each("rightsList", licence, "rights")),
      keywords: anyOf(record.each("subjects", (subject) => subject.text("subject"), "subject")),
      languages: record.take("language"),
      identifiers: anyOf([...new Map(identifiers.map((entry) => [entry.id?.text, entry])).values()]),
      related: anyOf(related),
      funding: anyOf(record.each("fundingReferences", funding)),
      locations: anyOf(record.each("geoLocations", location)),
      sizes: anyOf(record.texts("sizes")),
      formats: anyOf(record.texts("formats")),
    },
  };
}
