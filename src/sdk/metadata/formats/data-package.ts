import type { Branch, Leaf, Tree } from "../read/tree.js";
import { inferScheme } from "../values/identifiers.js";
import { looksLikeOrganization, splitName } from "../values/names.js";
import { lookUp, squash } from "../values/nearest.js";
import { stockTermId } from "../values/terms.js";
import { type Converter, leaveOutDoi, listIfAny } from "./conversion.js";
import type { MapReader } from "./map-reader.js";

// Frictionless Data Package, versions 1 and 2.

/** The roles of version 1, and others that are not DataCite's. */
const ROLES: Record<string, string> = {
  author: "creator",
  contact: "contactperson",
  maintainer: "contactperson",
  wrangler: "datacurator",
  funder: "sponsor",
};

interface Contributor {
  party: Branch;
  title?: Leaf;
  roles: string[];
}

function names(entry: MapReader, title: Leaf | undefined, roles: string[]): Branch {
  const [family, given] = [entry.text("familyName"), entry.text("givenName")];
  if (family || !title) return { family_name: family ?? given, given_name: family && given };
  if (looksLikeOrganization(title.text) || roles.includes("sponsor")) return { organization: title };
  if (splitName(title.text)) return { name: title };
  const how = `is taken whole as a family name. Give "${title.text}" a \`"givenName"\` and a \`"familyName"\``;
  entry.carriedAs("warning", "title", title, how);
  return { family_name: title };
}

function contributor(entry: MapReader): Contributor {
  const roles = entry.texts("roles", "role").map(({ text }) => lookUp(ROLES, squash(text)) ?? squash(text));
  const [title, address] = [entry.text("title", "name"), entry.text("path")];
  const identifies = address && inferScheme(address.text, "party");
  if (address && !identifies) entry.leaveOut("note", "path", address, "only an ORCID, ISNI, GND or ROR id is kept");
  const party = {
    ...names(entry, title, roles),
    identifiers: identifies ? [address] : undefined,
    affiliation: entry.text("organization", "organisation"),
  };
  return { party, title, roles };
}

function people(descriptor: MapReader): Branch {
  const all = descriptor.each("contributors", contributor, "title");
  const publisher = all.find(({ roles }) => roles.includes("publisher"));
  const named = all.filter(({ roles }) => roles.includes("creator"));
  // Many packages give no role, and mean that these people made the data.
  const creators = named.length > 0 ? named : all.filter(({ roles }) => roles.every((role) => role === "contributor"));
  const others = all.filter((one) => one !== publisher && !creators.includes(one));
  const roleOf = ({ roles }: Contributor) => roles.find((role) => stockTermId("contributorsroles", role)) ?? "other";
  return {
    creators: listIfAny(creators.map(({ party }) => party)),
    contributors: listIfAny(others.map((one) => ({ ...one.party, role: roleOf(one) }))),
    publisher: publisher?.title,
  };
}

function licence(entry: MapReader): Tree {
  const [name, link, title] = [entry.text("name"), entry.text("path"), entry.text("title")];
  // The format takes its names from Open Definition, which starts these two with "ODC".
  const id = name?.with(name.text.replace(/^ODC-(?=PDDL|ODbL)/i, ""));
  const standard = [id, link, title].find((text) => text && stockTermId("licenses", text.text));
  return standard ?? { title: title ?? name ?? "Custom licence", link: link?.text.includes("://") ? link : undefined };
}

function sources(descriptor: MapReader): { related: Tree[]; references: Tree[] } {
  const all = descriptor.each("sources", (entry) => ({ title: entry.text("title"), id: entry.text("path") }), "title");
  const linked = all.filter(({ id }) => id && inferScheme(id.text));
  return {
    related: linked.map(({ id }) => ({ relation: "isderivedfrom", id })),
    references: all.filter((source) => !linked.includes(source)).map(({ title, id }) => title ?? id),
  };
}

function identifier(descriptor: MapReader): Tree {
  const id = descriptor.text("id");
  const scheme = id && (inferScheme(id.text) ?? "other");
  if (id && scheme === "doi") leaveOutDoi(descriptor, "id", id);
  return id && scheme !== "doi" ? [{ id, scheme }] : undefined;
}

export const DATA_PACKAGE: Converter = {
  // The format lets anyone add keys, so one that is not read is no sign of a mistake.
  unusedKeys: /./,
  convert(descriptor) {
    descriptor.skip("$schema", "profile", "resources");
    const [title, name] = [descriptor.text("title"), descriptor.text("name")];
    const [created, homepage] = [descriptor.text("created"), descriptor.text("homepage")];
    const { related, references } = sources(descriptor);
    return {
      title: title ?? name,
      type: "dataset",
      ...people(descriptor),
      description: descriptor.text("description"),
      version: descriptor.text("version"),
      dates: created && [{ date: created.with(created.text.replace(/T.*/, "")), type: "created" }],
      license: listIfAny(descriptor.each("licenses", licence, "name")),
      keywords: descriptor.take("keywords"),
      identifiers: identifier(descriptor),
      related: listIfAny(homepage && { relation: "isdescribedby", id: homepage }, related),
      references: listIfAny(references),
    };
  },
};
