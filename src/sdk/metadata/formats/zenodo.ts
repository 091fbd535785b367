import { type Branch, isBranch, Leaf, type Tree } from "../read/tree.js";
import { organisationId } from "../values/identifiers.js";
import { endsInEtAl, looksLikeOrganization, takeOrcid } from "../values/names.js";
import { lookUp, squash } from "../values/nearest.js";
import { ZENODO_LICENCES } from "../values/stock.js";
import { type Converter, joinedText, leaveOutDoi, licencesIn, listIfAny } from "./conversion.js";
import type { MapReader } from "./map-reader.js";
import { OLD_LICENCE_NAMES } from "./zenodo-licences.js";

// The format of Zenodo's old API, which `.zenodo.json` uses. It is converted as Zenodo itself converts it.

/** Keys of a record that was saved from Zenodo, and the `type` that many files give their creators. */
const UNUSED_KEYS =
  /^(conceptdoi|conceptrecid|recid|relations|access_right_category|_?comment|(creators|contributors)\.(type|email)|grants\.\w+)$/;
const EUROPEAN_COMMISSION = "00k4n6c32";
const ACCESS_RIGHTS = ["open", "embargoed", "restricted", "closed"];

/** Zenodo splits a name at its comma if it has exactly one. It takes any other name whole as a family name. */
function names(entry: MapReader): Branch {
  const typed = entry.text("name");
  if (!typed) return { family_name: entry.text("family_name"), given_name: entry.text("given_name") };
  const { name, orcid } = takeOrcid(typed.text);
  if (name.split(",").length === 2 || endsInEtAl(name)) return { name: typed };
  if (/\s/.test(name)) {
    // The format has no other way to name a team or an institution.
    const how = `is taken whole as a family name, as Zenodo does. If "${name}" is a person, write "Family, Given"`;
    entry.carriedAs(looksLikeOrganization(name) ? "note" : "warning", "name", typed, how);
  }
  return { family_name: typed.with(name), orcid: orcid && typed.with(orcid) };
}

function person(entry: MapReader): Branch {
  const { orcid, ...name } = names(entry);
  const affiliations = entry.each(["affiliation", "affiliations"], (one) => ({ name: one.text("name") }), "name");
  return { ...name, orcid: entry.text("orcid") ?? orcid, gnd: entry.text("gnd"), affiliation: listIfAny(affiliations) };
}

/** The type under a key that Zenodo does not read, where the file has no `upload_type`. */
function misplacedType(zenodo: MapReader): Leaf | undefined {
  const read = (entry: MapReader) => joinedText([entry.text("type", "id"), entry.text("subtype")], "-");
  for (const key of ["type", "resource_type"]) {
    const [type] = zenodo.each(key, read, "type");
    if (!type) continue;
    const how = 'is taken for the resource type, but Zenodo itself ignores it. Rename the key to `"upload_type"`';
    zenodo.carriedAs("warning", key, type, how);
    return type;
  }
  return undefined;
}

function resourceType(zenodo: MapReader): Leaf | undefined {
  const type = zenodo.text("upload_type") ?? misplacedType(zenodo);
  const general = type?.text.toLowerCase();
  const subtype = general === "publication" || general === "image" ? zenodo.text(`${general}_type`) : undefined;
  for (const other of ["publication", "image"]) {
    zenodo.drop("note", `${other}_type`, `it counts only where upload_type is ${other}`);
  }
  const id = joinedText([type, subtype], "-");
  return id?.text.toLowerCase() === "publication-thesis" ? id.with("publication-dissertation") : id;
}

function licences(entry: MapReader, hasZenodoTerms: boolean): Tree[] {
  const typed = entry.text("id", "identifier", "name", "title", "url");
  if (!typed) return [];
  entry.skipRest();
  const name = typed.text.toLowerCase();
  const id = lookUp(OLD_LICENCE_NAMES, name);
  if (id) return [typed.with(id)];
  const customTitle = hasZenodoTerms ? undefined : lookUp(ZENODO_LICENCES, name);
  return customTitle ? [{ title: typed.with(customTitle) }] : licencesIn(typed);
}

function access(zenodo: MapReader): Branch | undefined {
  const typed = zenodo.text("access_right");
  const right =
    typed &&
    squash(typed.text)
      .replace(/access$/, "")
      .replace("public", "open");
  const until = right === "embargoed" ? zenodo.text("embargo_date") : undefined;
  zenodo.drop("warning", "embargo_date", "it counts only where access_right is embargoed");
  zenodo.drop("note", "access_conditions", "conditions belong to the record's access settings, not to its metadata");
  if (!typed) return undefined;
  const { findings } = zenodo.context;
  if (!ACCESS_RIGHTS.includes(right ?? "")) {
    const params = { value: typed.text, choices: ACCESS_RIGHTS.join(", "), suggestion: "" };
    findings.error("access_right", "not_a_choice", params, typed.place);
  } else if (right === "embargoed" && !until) {
    findings.error("access.embargo", "required", { name: "embargo_date" }, typed.place);
  }
  return {
    record: "public",
    files: typed.with(right === "open" ? "public" : "restricted"),
    embargo: until ? { until } : null,
  };
}

function relatedWorks(zenodo: MapReader): { related?: Tree; identifiers?: Tree } {
  const works = zenodo.each("related_identifiers", (work) => {
    const typed = work.text("relation");
    // Zenodo's old API had this relation with a typing mistake.
    const relation = typed?.with(typed.text.replace(/isOrignialFormOf/i, "isOriginalFormOf"));
    return { id: work.text("identifier"), scheme: work.text("scheme"), relation, type: work.text("resource_type") };
  });
  const isAlternate = ({ relation }: { relation?: Leaf }) => squash(relation?.text ?? "") === "isalternateidentifier";
  return {
    related: listIfAny(works.filter((work) => !isAlternate(work))),
    identifiers: listIfAny(works.filter(isAlternate).map(({ id, scheme }) => ({ id, scheme }))),
  };
}

/** `FUNDER::NUMBER`. A number alone is a grant of the European Commission. */
function grant(entry: MapReader): Tree {
  const typed = entry.text("id");
  if (!typed) {
    entry.leaveOut("warning", "", undefined, 'a grant needs an `"id"`, such as "10.13039/501100000780::777541"');
    entry.skipRest();
    return undefined;
  }
  const id = typed.text.replace(/^https?:\/\/[\w.]*zenodo\.org\/api\/grants\//, "");
  const parts = id.split("::").map((part) => part.trim());
  const [funder, number] = parts.length === 1 ? [EUROPEAN_COMMISSION, id] : parts;
  const isPossible = parts.length === 1 ? /^\d[\w-]*$/.test(id) : parts.length === 2;
  const ror = funder && organisationId(funder);
  if (!ror || !number || !isPossible) {
    const message = `"${typed.text}" cannot be a grant. Write the funder's ROR id, two colons and the grant's number, as in \`"id": "021nxhr62::1549758"\`. A number alone is a grant of the European Commission.`;
    entry.refuse("id", typed, "grant_invalid", message);
    return undefined;
  }
  return { funder: { id: typed.with(ror) }, award: { id: typed.with(`${ror}::${number}`) } };
}

function date(entry: MapReader): Branch {
  const [start, end] = [entry.text("start", "date"), entry.text("end")];
  const range = joinedText([start, end?.text === start?.text ? undefined : end], "/");
  return { date: range, type: entry.text("type"), description: entry.text("description") };
}

function location(entry: MapReader): Branch {
  const [place, description, lat, lon] = ["place", "description", "lat", "lon"].map((key) => entry.text(key));
  return { place, description, lat, lon };
}

/** The keys that start with `prefix`, such as `journal_title` and `journal_issue`, as one map. */
function group(zenodo: MapReader, prefix: string, keys: string[]): Branch | undefined {
  const entries = keys.map((key) => [key, zenodo.text(`${prefix}_${key}`)] as const).filter(([, value]) => value);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

function doi(zenodo: MapReader): Tree {
  const reserve = zenodo.take("prereserve_doi");
  const own = zenodo.text("doi");
  if (own) leaveOutDoi(zenodo, "doi", own);
  const declined = reserve instanceof Leaf && reserve.value === false;
  return reserve === undefined || declined ? undefined : "managed";
}

function community(zenodo: MapReader): Leaf | undefined {
  const [first, ...others] = zenodo.each("communities", (entry) => entry.text("identifier", "id"), "identifier");
  if (others.length > 0) {
    const slugs = others.map(({ text }) => text).join(", ");
    const reason = `a deposit goes to one community. Once the record is published, you can add it to ${slugs}`;
    zenodo.leaveOut("note", "communities", others[0], reason);
  }
  return first;
}

/** Only Zenodo has a field for these subjects. On another server, their terms become keywords. */
function subjectsAndCustomFields(zenodo: MapReader, hasZenodoTerms: boolean): Branch {
  const custom = zenodo.take("custom", "custom_fields");
  const subjects = zenodo.each(
    "subjects",
    (subject) => ({
      term: subject.text("term", "subject"),
      identifier: subject.text("identifier"),
      scheme: subject.text("scheme"),
    }),
    "term",
  );
  if (!hasZenodoTerms) return { subjects: listIfAny(subjects.map(({ term }) => term)), custom_fields: custom };
  if (subjects.length === 0) return { custom_fields: custom };
  return { custom_fields: { ...(isBranch(custom) && custom), "legacy:subjects": subjects } };
}

export const ZENODO: Converter = {
  unusedKeys: UNUSED_KEYS,
  // The old API wraps the same keys in `metadata`.
  unwrap: (tree) => (isBranch(tree.metadata) ? { ...tree, ...tree.metadata, metadata: undefined } : tree),
  convert(zenodo, profile) {
    zenodo.skip("$schema");
    const hasZenodoTerms = profile?.legacyTerms ?? true;
    const descriptions = (key: string, type: string) => zenodo.texts(key).map((description) => ({ description, type }));
    const [imprint, partOf] = [
      group(zenodo, "imprint", ["isbn", "place"]),
      group(zenodo, "partof", ["title", "pages"]),
    ];
    return {
      title: zenodo.text("title"),
      type: resourceType(zenodo),
      creators: listIfAny(zenodo.each(["creators", "authors"], person, "name")),
      contributors: listIfAny(
        zenodo.each("contributors", (entry) => ({ ...person(entry), role: entry.text("type") }), "name"),
        zenodo.each("thesis_supervisors", (entry) => ({ ...person(entry), role: "supervisor" }), "name"),
      ),
      metadata: {
        description: zenodo.text("description"),
        additional_descriptions: listIfAny(
          descriptions("notes", hasZenodoTerms ? "notes" : "other"),
          descriptions("method", "methods"),
        ),
      },
      date: zenodo.text("publication_date"),
      version: zenodo.text("version"),
      publisher: zenodo.text("imprint_publisher", "publisher"),
      license: listIfAny(zenodo.each("license", (entry) => licences(entry, hasZenodoTerms), "id").flat()),
      keywords: zenodo.take("keywords"),
      languages: zenodo.take("language"),
      dates: listIfAny(zenodo.each("dates", date)),
      ...relatedWorks(zenodo),
      references: listIfAny(
        zenodo.each("references", (entry) => entry.text("reference", "raw_reference"), "reference"),
      ),
      funding: listIfAny(zenodo.each("grants", grant, "id")),
      locations: listIfAny(zenodo.each("locations", location, "place")),
      journal: group(zenodo, "journal", ["title", "volume", "issue", "pages"]),
      meeting: group(zenodo, "conference", ["title", "acronym", "dates", "place", "url", "session", "session_part"]),
      imprint: (imprint ?? partOf) && { ...imprint, ...partOf },
      thesis: group(zenodo, "thesis", ["university"]),
      ...subjectsAndCustomFields(zenodo, hasZenodoTerms),
      access: access(zenodo),
      doi: doi(zenodo),
      community: community(zenodo),
    };
  },
};
