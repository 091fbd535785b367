import type { Profile } from "../../profile.js";
import type { Branch, Leaf, Tree } from "../read/tree.js";
import { inferScheme } from "../values/identifiers.js";
import { lookUp } from "../values/nearest.js";
import { stockTermId } from "../values/terms.js";
import { agents, identifierValue, organisation, publicId, typeOf } from "./codemeta-people.js";
import { type Converter, hasCustomField, leaveOutDoi, licencesIn, listIfAny, repositoryField } from "./conversion.js";
import { plainLinkedData } from "./linked-data.js";
import type { MapReader } from "./map-reader.js";
import { PROGRAMMING_LANGUAGES } from "./programming-languages.js";
import { asHtml } from "./prose.js";

// CodeMeta, versions 2 and 3.

/** CodeMeta's own terms that are not read, any term of another vocabulary, and any detail of a nested node. */
const UNUSED_KEYS =
  /^(application(Sub)?Category|contIntegration|continuousIntegration|creator|encoding|installUrl|isAccessibleForFree|issueTracker|(memory|processor|software|storage)Requirements|operatingSystem|permissions|position|provider|review|runtimePlatform|softwareSuggestions|targetProduct)$|:|\.(?!\w*name$)/i;

/** The keys that point at other works, with how the record relates to each. */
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

/** The keys that name contributors, with the role of each. */
const ROLES = {
  contributor: "other",
  maintainer: "contactperson",
  editor: "editor",
  producer: "producer",
  sponsor: "sponsor",
  copyrightHolder: "rightsholder",
};

const LANGUAGE_ALIASES: Record<string, string> = { bash: "shell", cpp: "c++", jupyter: "jupyter_notebook" };
const NOT_ON_THIS_SERVER = "only some servers have this field, and this one's profile does not list it";

function licences(node: MapReader): Tree[] {
  node.skip("type");
  const name = node.text("name");
  const texts = [name, node.text("identifier"), node.text("url"), publicId(node)].filter((text) => text !== undefined);
  const standard = texts.map(licencesIn).find((ids) => ids.every(({ text }) => stockTermId("licenses", text)));
  if (standard) return standard;
  const link = texts.findLast(({ text }) => text.includes("://"));
  if (!link) return texts.slice(0, 1);
  return [{ title: name && name !== link ? name : "Custom licence", link }];
}

/** Another work, by its DOI or its address, and failing that by its name. */
function work(node: MapReader): { id?: Leaf; name?: Leaf } {
  const ids = [
    publicId(node),
    ...node.each("identifier", identifierValue, "value"),
    ...["sameAs", "url", "codeRepository"].flatMap((key) => node.texts(key)),
  ];
  const name = node.text("name");
  node.skip("type");
  const usable = [...ids, name].filter((id) => id !== undefined).filter((id) => inferScheme(id.text));
  const id = usable.find(({ text }) => inferScheme(text) === "doi") ?? usable[0];
  if (node.hasUnreadKeys) {
    node.carriedAs("note", "", undefined, "is carried over by its identifier or its name, without its other details");
  }
  node.skipRest();
  return { id: id?.with(id.text.replace(/^git\+/, "")), name: name ?? ids.find(Boolean) };
}

function otherWorks(meta: MapReader): { related: Tree[]; references: Tree[]; repository?: Leaf } {
  const related: Tree[] = [];
  const references: Tree[] = [];
  let repository: Leaf | undefined;
  for (const [key, relation] of Object.entries(RELATIONS)) {
    for (const { id, name } of meta.each(key, work, "name")) {
      if (key === "codeRepository") repository ??= id;
      if (id) related.push({ relation, id });
      else if (key === "citation" || key === "referencePublication") references.push(name);
      else meta.leaveOut("warning", key, name, "a related work needs an identifier or an address");
    }
  }
  return { related, references, repository };
}

function funding(meta: MapReader): Tree {
  const funders = meta.each("funder", organisation, "name");
  const readGrant = (grant: MapReader) => {
    grant.skip("type");
    const [ownFunder] = grant.each("funder", organisation, "name");
    const [name, number] = [grant.text("name"), grant.text("identifier")];
    const isOnlyNumber = !number && name && !/\s/.test(name.text) && /\d/.test(name.text);
    const award = isOnlyNumber ? { number: name } : { number, title: name };
    const funder = ownFunder ?? (funders.length === 1 ? funders[0] : undefined);
    if (funder) return { funder, award: name || number ? award : undefined };
    grant.leaveOut("warning", "", name ?? number, 'an award needs exactly one `"funder"`');
    return undefined;
  };
  const grants = meta.each("funding", readGrant, "name");
  const withGrant = new Set(grants.map(({ funder }) => funder));
  const others = funders.filter((funder) => !withGrant.has(funder)).map((funder) => ({ funder }));
  return listIfAny(grants, others);
}

function ownIdentifiers(meta: MapReader): Tree {
  const ids = [publicId(meta), ...meta.each("identifier", identifierValue, "value")].filter((id) => id !== undefined);
  const distinct = [...new Map(ids.map((id) => [id.text, id])).values()];
  const entries = distinct.map((id) => {
    const scheme = inferScheme(id.text) ?? "other";
    if (scheme !== "doi") return { id, scheme };
    leaveOutDoi(meta, "identifier", id);
    return undefined;
  });
  return listIfAny(entries);
}

export function nameOnly(node: MapReader): Leaf | undefined {
  const name = node.text("name");
  node.skipRest();
  return name;
}

/** The id of a language that is written as `C++`, `Objective-C` or `Python 3.11`. */
function languageId(name: string): string | undefined {
  const id = name.toLowerCase().replace(/[ -]/g, "_");
  const withoutVersion = id.replace(/[_(>=v\d.)]{1,16}$/, "");
  return [id, withoutVersion]
    .map((one) => lookUp(LANGUAGE_ALIASES, one) ?? one)
    .find((one) => PROGRAMMING_LANGUAGES.has(one));
}

function programmingLanguages(meta: MapReader): Tree {
  const names = meta.each("programmingLanguage", nameOnly, "name");
  const ids = names.flatMap((typed) =>
    typed.text.split(",").flatMap((name) => {
      const id = languageId(name.trim());
      if (!id) meta.leaveOut("note", "programmingLanguage", typed, `the server's list has no "${name.trim()}"`);
      return id ? [[id, { id: typed.with(id) }] as const] : [];
    }),
  );
  return listIfAny([...new Map(ids).values()]);
}

/** A status of repostatus.org, as a word or as its address. */
function developmentStatus(meta: MapReader): Tree {
  const [typed] = meta.each("developmentStatus", (node) => node.text("id", "name"), "id");
  if (!typed) return undefined;
  const id = stockTermId("code:developmentStatus", typed.text.replace(/^.*repostatus\.org\/#/, ""));
  if (!id) meta.leaveOut("note", "developmentStatus", typed, "the server knows only the statuses of repostatus.org");
  return id && { id: typed.with(id) };
}

function softwareFields(meta: MapReader, profile: Profile | undefined): Branch {
  const fields: Branch = {};
  for (const [key, read] of Object.entries({ programmingLanguage: programmingLanguages, developmentStatus })) {
    if (hasCustomField(profile, `code:${key}`)) fields[`code:${key}`] = read(meta);
    else meta.drop("note", key, NOT_ON_THIS_SERVER);
  }
  return fields;
}

function version(meta: MapReader): Leaf | undefined {
  const [general, ofSoftware] = [meta.text("version"), meta.text("softwareVersion")];
  if (general && ofSoftware && general.text !== ofSoftware.text) {
    meta.leaveOut("warning", "softwareVersion", ofSoftware, '`"version"` is taken instead');
  }
  return general ?? ofSoftware;
}

function contributors(meta: MapReader): Branch[] {
  return Object.entries(ROLES).flatMap(([key, role]) => {
    const assumeOrganisation = key === "sponsor" || key === "copyrightHolder";
    return agents(meta, [key], { assumeOrganisation }).map((party) => ({ ...party, role }));
  });
}

export const CODEMETA: Converter = {
  unusedKeys: UNUSED_KEYS,
  unwrap: (tree) => plainLinkedData(tree),
  convert(meta, profile) {
    for (const key of ["embargoDate", "embargoEndDate"]) {
      meta.drop("warning", key, "it does not say what is restricted. Set `access` in a record file");
    }
    const { related, references, repository } = otherWorks(meta);
    const dates = (key: string, type: string) => meta.texts(key).map((date) => ({ date, type }));
    const releaseNotes = meta.texts("releaseNotes").map((text) => ({ description: asHtml(text), type: "other" }));
    return {
      title: meta.text("name"),
      type: typeOf(meta) === "dataset" ? "dataset" : undefined,
      additional_titles: listIfAny(meta.texts("alternateName")),
      creators: listIfAny(agents(meta, ["author", "creator"], { isCreator: true })),
      contributors: listIfAny(contributors(meta)),
      metadata: { description: asHtml(meta.text("description")), additional_descriptions: listIfAny(releaseNotes) },
      date: meta.text("datePublished"),
      dates: listIfAny(
        dates("dateCreated", "created"),
        dates("dateModified", "updated"),
        dates("copyrightYear", "copyrighted"),
      ),
      version: version(meta),
      publisher: meta.each("publisher", nameOnly, "name")[0],
      license: listIfAny(meta.each("license", licences, "name").flat()),
      keywords: meta.take("keywords"),
      identifiers: ownIdentifiers(meta),
      related: listIfAny(related),
      references: listIfAny(references),
      funding: funding(meta),
      sizes: listIfAny(meta.texts("fileSize")),
      formats: listIfAny(meta.texts("fileFormat")),
      custom_fields: { ...repositoryField(repository, profile), ...softwareFields(meta, profile) },
    };
  },
};
