import type { Branch, Leaf, Tree } from "../read/tree.js";
import { lookUp } from "../values/nearest.js";
import { stockTermId } from "../values/terms.js";
import { type Converter, joinedText, leaveOutDoi, licencesIn, listIfAny, repositoryField } from "./conversion.js";
import type { MapReader } from "./map-reader.js";
import { asHtml } from "./prose.js";
import { setOption } from "./report.js";

// The Citation File Format, version 1.2.0.

const UNUSED_KEYS =
  /^(commit|license-url|identifiers\.description|(authors|contact)\.(address|alias|city|country|date-end|date-start|email|fax|location|post-code|region|tel|website))$/;

/** The types of a cited work that have a resource type. */
const RESOURCE_TYPES: Record<string, string> = {
  article: "publication-article",
  book: "publication-book",
  "conference-paper": "publication-conferencepaper",
  data: "dataset",
  database: "dataset",
  manual: "publication-softwaredocumentation",
  patent: "publication-patent",
  proceedings: "publication-conferenceproceeding",
  report: "publication-report",
  slides: "presentation",
  software: "software",
  "software-code": "software",
  standard: "publication-standard",
};

/** The keys that hold addresses, with how the record relates to each. */
const RELATIONS = {
  "repository-code": "issupplementto",
  repository: "issupplementto",
  "repository-artifact": "isvariantformof",
  url: "isdescribedby",
};

function names(author: MapReader): { organization?: Leaf; family_name?: Leaf; given_name?: Leaf } {
  const family = joinedText([author.text("name-particle"), author.text("family-names")], " ");
  const given = author.text("given-names");
  const suffix = author.text("name-suffix");
  if (family && given) return { family_name: family, given_name: joinedText([given, suffix], ", ") };
  if (family ?? given) return { family_name: joinedText([family ?? given, suffix], " ") };
  const organization = author.text("name");
  return organization ? { organization } : { family_name: author.text("alias") };
}

function party(author: MapReader): Branch {
  return { ...names(author), orcid: author.text("orcid"), affiliation: listIfAny(author.texts("affiliation")) };
}

function citedName(author: MapReader): Leaf | undefined {
  const { organization, family_name, given_name } = names(author);
  author.skipRest();
  return organization ?? joinedText([family_name, given_name], ", ");
}

/** Another work as one line in a list of references: authors (year). Title. Version. Journal, volume(issue), pages. */
function referenceLine(work: MapReader): Leaf | undefined {
  const authors = joinedText(work.each("authors", citedName, "name"), "; ");
  const date = work.text("year", "date-published", "date-released");
  const year = date?.with(`(${date.text.slice(0, 4)})`);
  const issue = work.text("issue");
  const volume = joinedText([work.text("volume"), issue?.with(`(${issue.text})`)], "");
  const pages = joinedText([work.text("start"), work.text("end")], "-");
  const [venue] = work.each(
    ["journal", "collection-title", "conference", "publisher", "institution"],
    citedName,
    "name",
  );
  const version = work.text("version");
  const sentences = [
    joinedText([authors, year], " "),
    work.text("title"),
    version?.with(`Version ${version.text}`),
    joinedText([venue, volume, pages], ", "),
  ];
  const withoutStops = sentences.map((sentence) => sentence?.with(sentence.text.replace(/\.$/, "")));
  return joinedText(withoutStops, ". ");
}

function citation(work: MapReader): { reference?: Leaf; id?: Leaf; type?: string } {
  const reference = referenceLine(work);
  const [listedDoi] = work.each("identifiers", (identifier) => {
    const [type, value] = [identifier.text("type"), identifier.text("value")];
    identifier.skipRest();
    return type?.text.toLowerCase() === "doi" ? value : undefined;
  });
  const id = work.text("doi") ?? listedDoi ?? work.text("url", "repository-code", "repository");
  const type = lookUp(RESOURCE_TYPES, work.text("type")?.text.toLowerCase() ?? "");
  return { reference, id, type };
}

function citedWork(work: MapReader): Branch {
  const { reference, id } = citation(work);
  if (work.hasUnreadKeys) work.carriedAs("note", "", undefined, "is cited in one line, without its other details");
  work.skipRest();
  return { reference: reference ?? id, id };
}

/** The paper that the authors want cited. It becomes a related work if it has an identifier, and else a reference. */
function preferredCitation(paper: MapReader): { related?: Branch; reference?: Leaf } {
  const { reference, id, type } = citation(paper);
  paper.skipRest();
  const becomes = id ? "related work" : "reference";
  const how = `describes another work, so it becomes a ${becomes} and gives this record none of its fields`;
  paper.carriedAs("note", "", undefined, how);
  return id ? { related: { relation: "isdescribedby", id, type } } : { reference };
}

function licences(cff: MapReader): Tree {
  const ids = cff.texts("license").flatMap(licencesIn);
  if (ids.length > 0) return ids;
  const link = cff.text("license-url");
  return link && (stockTermId("licenses", link.text) ? link : { title: "Custom licence", link });
}

function identifier(entry: MapReader): Tree {
  const [type, id] = [entry.text("type")?.text.toLowerCase(), entry.text("value")];
  if (type !== "doi") return { id, scheme: type === "url" ? type : "other" };
  if (id) leaveOutDoi(entry, "", id);
  entry.skipRest();
  return undefined;
}

function resourceType(cff: MapReader): Leaf | undefined {
  const type = cff.text("type");
  if (!type || stockTermId("resourcetypes", type.text)) return type;
  cff.leaveOut("warning", "type", type, `"${type.text}" is no type. Write \`type: software\` or \`type: dataset\``);
  return undefined;
}

function leaveOutUnusableKeys(cff: MapReader): void {
  cff.skip("cff-version");
  const message = cff.text("message");
  if (message && !/\bcit(e|ation)\b/i.test(message.text)) {
    cff.leaveOut("note", "message", message, "it speaks to readers of the file");
  }
  const doi = cff.text("doi");
  if (doi) leaveOutDoi(cff, "doi", doi);
  const advice = `CITATION.cff has no such key. Remove it, and use ${setOption("publisher=NAME")}`;
  cff.drop("warning", "publisher", advice);
}

export const CFF: Converter = {
  unusedKeys: UNUSED_KEYS,
  convert(cff, profile) {
    leaveOutUnusableKeys(cff);
    const links = Object.entries(RELATIONS).flatMap(([key, relation]) =>
      cff.texts(key).map((id) => ({ key, relation, id })),
    );
    const preferred = cff.each("preferred-citation", preferredCitation);
    const cited = cff.each("references", citedWork);
    return {
      title: cff.text("title"),
      type: resourceType(cff),
      creators: listIfAny(cff.each("authors", party, "name")),
      contributors: listIfAny(cff.each("contact", (contact) => ({ ...party(contact), role: "contactperson" }))),
      metadata: { description: asHtml(cff.text("abstract")) },
      date: cff.text("date-released"),
      version: cff.text("version"),
      license: licences(cff),
      keywords: cff.take("keywords"),
      identifiers: listIfAny(cff.each("identifiers", identifier)),
      related: listIfAny(
        links.map(({ relation, id }) => ({ relation, id })),
        preferred.map(({ related }) => related),
      ),
      references: listIfAny(
        preferred.map(({ reference }) => reference),
        cited,
      ),
      custom_fields: repositoryField(links.find(({ key }) => key === "repository-code")?.id, profile),
    };
  },
};
