import { type Branch, isBranch, Leaf, listOf, type Tree } from "../read/tree.js";
import { normalIdentifier, organisationId } from "../values/identifiers.js";
import { endsInEtAl, looksLikeOrganization, splitName } from "../values/names.js";
import { lookUp, squash } from "../values/nearest.js";
import { stockTermId } from "../values/terms.js";
import { type Converter, joinedText, listIfAny } from "./conversion.js";
import type { MapReader } from "./map-reader.js";
import { asHtml } from "./prose.js";

// CSL JSON, with what Crossref and DataCite add to it. BibTeX and RIS are read into the same shape first.

/** The types of CSL and of Crossref whose name is not that of a stock type. */
const RESOURCE_TYPES: Record<string, string> = {
  "article-journal": "publication-article",
  "article-magazine": "publication-article",
  "article-newspaper": "publication-article",
  "journal-article": "publication-article",
  article: "publication-preprint",
  manuscript: "publication-preprint",
  "posted-content": "publication-preprint",
  "paper-conference": "publication-conferencepaper",
  "proceedings-article": "publication-conferencepaper",
  proceedings: "publication-conferenceproceeding",
  chapter: "publication-section",
  "book-chapter": "publication-section",
  "book-part": "publication-section",
  "book-section": "publication-section",
  "edited-book": "publication-book",
  "reference-book": "publication-book",
  monograph: "publication-book",
  thesis: "publication-dissertation",
  review: "publication-peerreview",
  post: "publication-other",
  "post-weblog": "publication-other",
  database: "dataset",
  speech: "presentation",
  figure: "image-figure",
  graphic: "image",
  motion_picture: "video",
  song: "audio",
};

/** The tags of JATS, in which Crossref writes abstracts, that have a counterpart in HTML. */
const JATS_TAGS: Record<string, string> = {
  p: "p",
  title: "h4",
  italic: "em",
  bold: "strong",
  sub: "sub",
  sup: "sup",
  monospace: "code",
  list: "ul",
  "list-item": "li",
};

/** A citation holds much that no record needs, such as counts and references. All that is not read is passed over. */
function readOnly<T>(read: (entry: MapReader) => T): (entry: MapReader) => T {
  return (entry) => {
    const result = read(entry);
    entry.skipRest();
    return result;
  };
}

/** The first of a key's values as one line, without its markup. Crossref gives lists, and escapes an ampersand. */
function line(entry: MapReader, ...keys: string[]): Leaf | undefined {
  const [first] = entry.texts(...keys);
  const text = first?.text.replace(/<\/?(?:i|b|em|strong|su[bp]|scp|span|\w+:\w+)\b[^<>]*>/g, "") ?? "";
  const signs: Record<string, string> = { amp: "&", lt: "<", gt: ">" };
  return first?.with(text.replace(/&(amp|lt|gt);/g, (_, name: string) => signs[name] ?? "").replace(/\s+/g, " "));
}

function abstract(work: MapReader): Leaf | undefined {
  const text = work.text("abstract");
  const html = text?.text
    .replace(/^\s*<(?:jats:)?title>\s*(?:abstract|summary)\s*<\/(?:jats:)?title>/i, "")
    .replace(/<(\/?)(?:jats|mml):([\w-]+)[^<>]*>/g, (_, slash: string, name: string) => {
      const tag = lookUp(JATS_TAGS, name);
      return tag ? `<${slash}${tag}>` : "";
    });
  return asHtml(text?.with(html?.trim() ?? ""));
}

function resourceType(type: Leaf | undefined): Tree {
  const name = type?.text ?? "";
  const stockId = stockTermId("resourcetypes", `publication-${name}`) ?? stockTermId("resourcetypes", name);
  return type?.with(lookUp(RESOURCE_TYPES, name) ?? stockId ?? "other");
}

function date(entry: MapReader): Leaf | undefined {
  const [first] = listOf(entry.take("date-parts"));
  const parts = listOf(first).filter((part): part is Leaf => part instanceof Leaf && part.text !== "");
  const padded = parts.map((part) => part.with(String(part.value).padStart(2, "0")));
  return joinedText(padded, "-") ?? entry.text("raw", "literal");
}

/** An affiliation or a funder. It keeps its name beside its ROR id, for a server that does not know the id. */
function organisation(entry: MapReader): Branch | undefined {
  const idOf = readOnly((id) => id.text("id"));
  const ids = [...entry.each("id", idOf, "id"), entry.text("DOI")];
  const [ror, name] = [ids.find((id) => id && organisationId(id.text)), line(entry, "name")];
  return ror || name ? { ror, name } : undefined;
}

function names(entry: MapReader): Branch | undefined {
  const family = joinedText(
    [entry.text("dropping-particle"), entry.text("non-dropping-particle"), entry.text("family")],
    " ",
  );
  const given = joinedText([entry.text("given"), entry.text("suffix")], ", ");
  if (family && given) return { family_name: family, given_name: given };
  const name = family ?? given ?? line(entry, "literal", "name");
  if (!name || endsInEtAl(name.text)) return name && { name };
  // DataCite gives a person whose name it could not split as a literal, with a comma.
  const isPerson = name.text.includes(",") ? splitName(name.text) : family && !/\s/.test(name.text);
  return isPerson && !looksLikeOrganization(name.text) ? { name } : { organization: name };
}

function party(entry: MapReader): Branch | undefined {
  const name = names(entry);
  const affiliations = entry.each("affiliation", readOnly(organisation), "name");
  const distinct = new Map(affiliations.map((one) => [((one.ror ?? one.name) as Leaf).text, one]));
  return name && { ...name, orcid: entry.text("ORCID"), affiliation: listIfAny([...distinct.values()]) };
}

function people(work: MapReader): Branch {
  const [authors = [], editors = [], translators = []] = ["author", "editor", "translator"].map((key) =>
    work.each(key, readOnly(party), "literal"),
  );
  const inRole = (parties: Branch[], role: string) => parties.map((one) => ({ ...one, role }));
  // An edited book is cited by its editors.
  const [creators, otherEditors] = authors.length > 0 ? [authors, editors] : [inRole(editors, "editor"), []];
  return {
    creators: listIfAny(creators),
    contributors: listIfAny(inRole(otherEditors, "editor"), inRole(translators, "translator")),
  };
}

/** Crossref also lists publishers' own terms, such as those for text mining. They are no licence for a deposit. */
function licences(work: MapReader): Tree {
  const read = readOnly((entry) => {
    const appliesToWork = !/^(tdm|stm-asf)$/.test(entry.text("content-version")?.text ?? "");
    return appliesToWork ? entry.text("URL") : undefined;
  });
  const texts = [...work.each("license", read, "URL"), ...work.texts("copyright")];
  const idOf = ({ text }: Leaf) => stockTermId("licenses", text) ?? stockTermId("licenses", creativeCommonsName(text));
  const ids = [...new Set(texts.map(idOf))].filter((id) => id !== undefined);
  const [first] = texts;
  if (first && ids.length === 0) work.leaveOut("warning", "license", first, `"${first.text}" is no standard licence`);
  return listIfAny(ids);
}

/** DataCite gives a licence by its title, such as "Creative Commons Attribution 4.0 International". */
function creativeCommonsName(title: string): string {
  const [, terms = "", version] = /^creativecommons(.*?)v?(\d)0/.exec(squash(title).replaceAll(".", "")) ?? [];
  if (terms.startsWith("zero")) return "cc0-1.0";
  const signs = { attribution: "by", noncommercial: "nc", noderiv: "nd", sharealike: "sa" };
  const parts = Object.entries(signs).flatMap(([word, sign]) => (terms.includes(word) ? sign : []));
  return `cc-${parts.join("-")}-${version}.0`;
}

function funding(work: MapReader): Tree {
  const read = readOnly((entry) => ({ funder: organisation(entry), awards: entry.texts("award") }));
  const grants = new Map<string, Branch>();
  for (const { funder, awards } of work.each("funder", read, "name")) {
    if (!funder) continue;
    for (const award of awards.length > 0 ? awards : [undefined]) {
      grants.set(`${((funder.name ?? funder.ror) as Leaf).text} ${award?.text}`, { funder, award });
    }
  }
  return listIfAny([...grants.values()]);
}

const ifAny = (parts: Branch) => (Object.values(parts).some(Boolean) ? parts : undefined);

function meeting(work: MapReader): Tree {
  const read = readOnly((event) => ({
    title: line(event, "name"),
    acronym: line(event, "acronym"),
    place: line(event, "location"),
  }));
  const [event] = work.each("event", read, "name");
  return event ?? ifAny({ title: line(work, "event-title"), place: line(work, "event-place") });
}

/** The journal, conference, book or thesis that the work is part of. */
function venue(work: MapReader, type: string, publisher: Leaf | undefined): Branch {
  const [title, pages] = [line(work, "container-title"), line(work, "page")];
  if (type === "publication-article") {
    const parts = { title, issn: line(work, "ISSN"), volume: line(work, "volume"), issue: line(work, "issue"), pages };
    return { journal: ifAny(parts) };
  }
  const book = { isbn: line(work, "ISBN"), place: line(work, "publisher-place", "publisher-location") };
  if (type === "publication-dissertation") {
    const [university = publisher] = work.each("institution", readOnly(nameOf), "name");
    return { thesis: ifAny({ university }), imprint: ifAny(book) };
  }
  const isInBook = /^publication-(section|book|conference)/.test(type);
  return { meeting: meeting(work), imprint: isInBook ? ifAny({ title, pages, ...book }) : undefined };
}

const nameOf = (entry: MapReader) => line(entry, "name");

function keywords(work: MapReader): Tree {
  const listed = work.texts("keyword").flatMap((text) => text.text.split(/[,;]/).map((word) => text.with(word.trim())));
  const all = [...listed, ...work.texts("categories"), ...work.texts("subject")];
  return listIfAny([...new Map(all.map((word) => [word.text, word])).values()]);
}

/** How a record relates to the DOI of the work that it holds, unless it takes that DOI as its own. */
export const SAME_WORK = "isvariantformof";

export const CSL: Converter = {
  unusedKeys: /./,
  unwrap: (tree) => (isBranch(tree.message) ? tree.message : tree),
  convert: readOnly((work) => {
    const type = resourceType(work.text("type")) as Leaf | undefined;
    const [publisher] = work.each("publisher", readOnly(nameOf), "name");
    const doi = work.text("DOI");
    return {
      title: joinedText([line(work, "title"), line(work, "subtitle")], ": "),
      type,
      ...people(work),
      metadata: { description: abstract(work) },
      date: work.each(["issued", "published"], readOnly(date), "raw")[0],
      version: work.text("version"),
      publisher,
      license: licences(work),
      keywords: keywords(work),
      languages: listIfAny(work.texts("language").filter(({ text }) => stockTermId("languages", text))),
      related: doi && [{ relation: SAME_WORK, id: doi.with(normalIdentifier("doi", doi.text)), scheme: "doi" }],
      funding: funding(work),
      ...venue(work, type?.text ?? "", publisher),
    };
  }),
};
