import type { Branch, Leaf, Tree } from "../read/tree.js";
import { inferScheme, organisationId } from "../values/identifiers.js";
import { splitName } from "../values/names.js";
import { stockTermId } from "../values/terms.js";
import { anyOf, asHtml, type Conversion, type Fields, leaveOutDoi } from "./fields.js";

// CodeMeta 2 and 3. Version 3 drops the @ of `@type` and `@id`, renames a few terms, and adds roles.

const typeOf = (node: Fields) =>
  node
    .text("@type")
    ?.text.replace(/^schema:/, "")
    .toLowerCase();

/** A node's id, unless it is a blank one such as `_:author_1`, which only links within the file. */
function idOf(node: Fields, ...keys: string[]): Leaf | undefined {
  return [node.text("@id"), ...keys.map((key) => node.text(key))].find((id) => id && !id.text.startsWith("_:"));
}

function organisation(node: Fields): Tree {
  typeOf(node);
  const [id, name] = [idOf(node), node.text("name", "legalName")];
  if (id && organisationId(id.text)) return { ror: id };
  if (id && name) node.leaveOut("@id", id, "the record knows an organisation by its name or its ROR id");
  return name ?? id;
}

function agent(node: Fields, assumed = "person"): Branch | undefined {
  const type = typeOf(node) ?? assumed;
  if (type === "role") {
    // A role either points at an author who is listed too, or wraps the only mention of one.
    const [wrapped] = node.each(["author", "contributor"], (inner) => agent(inner), "@id");
    node.leaveOut("roleName", node.take("roleName"), "the server's roles are a fixed list, and have no dates");
    node.skipRest();
    return wrapped;
  }
  const [family, given, name] = [node.text("familyName"), node.text("givenName"), node.text("name")];
  const ids = [idOf(node), ...node.each("identifier", identifierValue, "value")].filter((id) => id !== undefined);
  if (!family && !given && !name && node.isSpent) return undefined;
  const identifiers = new Map(ids.map((id) => [inferScheme(id.text, "party"), id]));
  const other = identifiers.get(undefined);
  if (other) node.leaveOut("@id", other, "only an ORCID, ISNI, GND or ROR id identifies a creator");
  identifiers.delete(undefined);
  let names: Branch = family ? { family_name: family, given_name: given } : { family_name: name ?? given };
  if (type !== "person") names = { organization: name ?? node.text("legalName") };
  else if (!family && name && splitName(name.text)) names = { name };
  else if (!family && name)
    node.carried("name", name, `is taken whole as a family name. Give "${name.text}" a givenName and a familyName`);
  return {
    ...names,
    identifiers: anyOf([...identifiers.values()]),
    affiliation: anyOf(node.each("affiliation", organisation, "name")),
  };
}

function identifierValue(node: Fields): Leaf | undefined {
  node.skip("@type", "propertyID", "name");
  return [node.text("value"), node.text("@id"), node.text("url")].find(Boolean);
}

function licence(node: Fields): Tree {
  typeOf(node);
  const [name, ...others] = [node.text("name"), node.text("identifier"), node.text("url"), idOf(node)];
  const standard = [name, ...others].find((text) => text && stockTermId("licenses", text.text));
  const link = [...others, name].find((text) => text?.text.includes("://"));
  return (
    standard ??
    (link
      ? { title: name === link ? "Custom licence" : (name ?? "Custom licence"), link }
      : (name ?? others.find(Boolean)))
  );
}

/** Another work by its DOI or address, and failing that by its name. */
function work(node: Fields): { id?: Leaf; name?: Leaf } {
  const ids = [
    idOf(node),
    ...node.each("identifier", identifierValue, "value"),
    ...["sameAs", "url", "codeRepository"].flatMap((key) => node.texts(key)),
  ];
  const name = node.text("name");
  node.skip("@type");
  const usable = [...ids, name].filter((id) => id !== undefined).filter((id) => inferScheme(id.text));
  const id = usable.find(({ text }) => inferScheme(text) === "doi") ?? usable[0];
  if (!node.isSpent)
    node.carried("", undefined, "is carried over by its identifier or its name, without its other details");
  node.skipRest();
  return { id, name: name ?? ids.find(Boolean) };
}

const RELATIONS = {
  codeRepository: "issupplementto",
  referencePublication: "isdescribedby",
  url: "isdescribedby",
  readme: "isdocumentedby",
  softwareHelp: "isdocumentedby",
  buildInstructions: "isdocumentedby",
  downloadUrl: "isvariantformof",
  sameAs: "isidenticalto",
  isPartOf: "ispartof",
  hasPart: "haspart",
  isSourceCodeOf: "issourceof",
  hasSourceCode: "isderivedfrom",
  supportingData: "issupplementedby",
  relatedLink: "references",
  citation: "cites",
};

const ROLES = {
  contributor: "other",
  maintainer: "contactperson",
  editor: "editor",
  producer: "producer",
  sponsor: "sponsor",
  copyrightHolder: "rightsholder",
};

function funding(meta: Fields): Tree {
  const funders = meta.each("funder", organisation, "name");
  const grants = meta.each(
    "funding",
    (grant) => {
      typeOf(grant);
      const [own] = grant.each("funder", organisation, "name");
      const [name, number] = [grant.text("name"), grant.text("identifier")];
      const award = !number && name && /^\S*\d\S*$/.test(name.text) ? { number: name } : { number, title: name };
      const funder = own ?? (funders.length === 1 ? funders[0] : undefined);
      if (funder) return { funder, award: name || number ? award : undefined };
      grant.leaveOut("", name ?? number, "an award needs exactly one `funder`");
      return undefined;
    },
    "name",
  );
  return anyOf(
    grants,
    funders.filter((funder) => !grants.some((grant) => grant.funder === funder)).map((funder) => ({ funder })),
  );
}

export function fromCodeMeta(meta: Fields): Conversion {
  meta.skip("@context");
  const type = typeOf(meta);
  const identifiers = [...meta.texts("@id"), ...meta.each("identifier", identifierValue, "value")].flatMap((id) => {
    const scheme = inferScheme(id.text);
    if (scheme !== "doi") return { id, scheme: scheme ?? "other" };
    leaveOutDoi(meta, "identifier", id);
    return [];
  });
  const related: Tree[] = [];
  const references: Tree[] = [];
  for (const [key, relation] of Object.entries(RELATIONS)) {
    for (const { id, name } of meta.each(key, work, "name")) {
      if (id) related.push({ relation, id: id.with(id.text.replace(/^git\+/, "")) });
      else if (key === "citation" || key === "referencePublication") references.push(name);
      else meta.leaveOut(key, name, "a related work needs an identifier or an address");
    }
  }
  const contributors = Object.entries(ROLES).flatMap(([key, role]) =>
    meta
      .each(key, (node) => agent(node, /sponsor|copyright/.test(key) ? "organization" : "person"), "name")
      .map((who) => ({ ...who, role })),
  );
  const dated = (key: string, kind: string) => meta.texts(key).map((date) => ({ date, type: kind }));
  const described = (key: string, kind: string) =>
    meta.texts(key).map((text) => ({ description: asHtml(text), type: kind }));
  for (const key of ["programmingLanguage", "developmentStatus"]) {
    meta.drop(
      key,
      `only some servers have this field. Where yours does, set custom_fields.code:${key} in a record file`,
    );
  }
  for (const key of ["embargoDate", "embargoEndDate"])
    meta.drop(key, "it does not say what is restricted. Set `access` in a record file");
  const [version, softwareVersion] = [meta.text("version"), meta.text("softwareVersion")];
  if (version && softwareVersion && version.text !== softwareVersion.text)
    meta.leaveOut("softwareVersion", softwareVersion, "`version` is taken instead");
  const [publisher] = meta.each(
    "publisher",
    (node) => {
      node.skip("@type", "@id", "url");
      return node.text("name");
    },
    "name",
  );
  return {
    file: {
      title: meta.text("name"),
      additional_titles: anyOf(meta.texts("alternateName")),
      creators: anyOf(meta.each(["author", "creator"], (node) => agent(node), "name")),
      contributors: anyOf(contributors),
      metadata: {
        description: asHtml(meta.text("description")),
        additional_descriptions: anyOf(described("releaseNotes", "other")),
      },
      date: meta.text("datePublished"),
      dates: anyOf(
        dated("dateCreated", "created"),
        dated("dateModified", "updated"),
        dated("copyrightYear", "copyrighted"),
      ),
      version: version ?? softwareVersion,
      publisher,
      license: anyOf(meta.each("license", licence, "name")),
      keywords: meta.take("keywords"),
      identifiers: anyOf([...new Map(identifiers.map((entry) => [entry.id.text, entry])).values()]),
      related: anyOf(related),
      references: anyOf(references),
      funding: funding(meta),
      sizes: anyOf(meta.texts("fileSize")),
      formats: anyOf(meta.texts("fileFormat")),
    },
    fallback: { type: type === "dataset" ? type : "software" },
  };
}
