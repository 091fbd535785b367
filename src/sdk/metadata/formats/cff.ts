import type { Branch, Leaf, Tree } from "../read/tree.js";
import { lookUp } from "../values/nearest.js";
import { stockTermId } from "../values/terms.js";
import { anyOf, asHtml, type Conversion, type Fields, joinedText, leaveOutDoi } from "./fields.js";

// The Citation File Format, 1.2.0.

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

function names(author: Fields): { organization?: Leaf; family_name?: Leaf; given_name?: Leaf } {
  const family = joinedText([author.text("name-particle"), author.text("family-names")], " ");
  const given = author.text("given-names");
  const suffix = author.text("name-suffix");
  if (family && given) return { family_name: family, given_name: joinedText([given, suffix], ", ") };
  if (family ?? given) return { family_name: joinedText([family ?? given, suffix], " ") };
  const organization = author.text("name");
  return organization ? { organization } : { family_name: author.text("alias") };
}

function party(author: Fields): Branch {
  return { ...names(author), orcid: author.text("orcid"), affiliation: anyOf(author.texts("affiliation")) };
}

/** Another work, as one line of a list of references. */
function citation(work: Fields): { reference: Leaf | undefined; id: Leaf | undefined; type: string | undefined } {
  const nameOf = (author: Fields) => {
    const { organization, family_name, given_name } = names(author);
    author.skipRest();
    return organization ?? joinedText([family_name, given_name], ", ");
  };
  const authors = joinedText(work.each("authors", nameOf, "name"), "; ");
  const dated = work.text("year", "date-published", "date-released");
  const year = dated?.with(`(${dated.text.slice(0, 4)})`);
  const issue = work.text("issue");
  const volume = joinedText([work.text("volume"), issue?.with(`(${issue.text})`)], "");
  const pages = joinedText([work.text("start"), work.text("end")], "-");
  const [venue] = work.each(["journal", "collection-title", "conference", "publisher", "institution"], nameOf, "name");
  const version = work.text("version");
  const parts = [
    joinedText([authors, year], " "),
    work.text("title"),
    version?.with(`Version ${version.text}`),
    joinedText([venue, volume, pages], ", "),
  ];
  const [listed] = work.each("identifiers", (identifier) => {
    const [type, value] = [identifier.text("type"), identifier.text("value")];
    identifier.skipRest();
    return type?.text === "doi" ? value : undefined;
  });
  const id = work.text("doi") ?? listed ?? work.text("url", "repository-code", "repository");
  const type = lookUp(RESOURCE_TYPES, work.text("type")?.text ?? "");
  const reference = joinedText(
    parts.map((part) => part?.with(part.text.replace(/\.$/, ""))),
    ". ",
  );
  return { reference, id, type };
}

function licences(cff: Fields): Tree {
  const ids = cff.texts("license");
  if (ids.length > 0) return ids.length === 1 ? ids[0] : ids;
  const link = cff.text("license-url");
  return link && (stockTermId("licenses", link.text) ? link : { title: "Custom licence", link });
}

export function fromCff(cff: Fields): Conversion {
  cff.skip("cff-version");
  const message = cff.text("message");
  if (message && !/\bcit(e|ation)\b/i.test(message.text))
    cff.leaveOut("message", message, "it speaks to readers of the file");
  const doi = cff.text("doi");
  if (doi) leaveOutDoi(cff, "doi", doi);
  const identifiers = cff.each("identifiers", (identifier): Tree => {
    const [type, id] = [identifier.text("type")?.text.toLowerCase(), identifier.text("value")];
    if (type !== "doi") return { id, scheme: type === "url" ? type : "other" };
    if (id) leaveOutDoi(identifier, "", id);
    identifier.skipRest();
    return undefined;
  });
  const link = (key: string, relation: string) => cff.texts(key).map((id) => ({ relation, id }));
  const related: Tree[] = [
    ...link("repository-code", "issupplementto"),
    ...link("repository", "issupplementto"),
    ...link("repository-artifact", "isvariantformof"),
    ...link("url", "isdescribedby"),
  ];
  const references: Tree[] = [];
  for (const { reference, id, type } of cff.each("preferred-citation", (paper) => {
    const cited = citation(paper);
    paper.carried(
      "",
      undefined,
      `describes another work, so it becomes a ${cited.id ? "related work" : "reference"} and gives this record none of its fields`,
    );
    paper.skipRest();
    return cited;
  })) {
    if (id) related.push({ relation: "isdescribedby", id, type });
    else references.push(reference);
  }
  references.push(
    ...cff.each("references", (work) => {
      const { reference, id } = citation(work);
      return { reference: reference ?? id, id };
    }),
  );
  const keywords = cff.take("keywords");
  return {
    file: {
      title: cff.text("title"),
      type: cff.text("type"),
      creators: anyOf(cff.each("authors", party)),
      contributors: anyOf(cff.each("contact", (contact) => ({ ...party(contact), role: "contactperson" }))),
      metadata: { description: asHtml(cff.text("abstract")) },
      date: cff.text("date-released"),
      version: cff.text("version"),
      license: licences(cff),
      keywords,
      identifiers: anyOf(identifiers),
      related: anyOf(related),
      references: anyOf(references),
    },
    fallback: { type: "software" },
  };
}
