import { type Branch, isBranch, Leaf, type Tree } from "../read/tree.js";
import { normalIdentifier, organisationId } from "../values/identifiers.js";
import { lookUp, squash } from "../values/nearest.js";
import { ZENODO_LICENCES } from "../values/stock.js";
import { anyOf, type Conversion, type Fields, joinedText, leaveOutDoi } from "./fields.js";
import { OLD_LICENCE_NAMES } from "./zenodo-licences.js";

// Zenodo's older deposit format, as Zenodo itself converts it.

export interface ZenodoOptions {
  /** Whether the server has the terms and fields that Zenodo keeps for this format. */
  legacyTerms: boolean;
  /** The licence of the LICENSE file beside it, which Zenodo prefers to its default. */
  folderLicence?: string;
}

const EUROPEAN_COMMISSION = "00k4n6c32";

function person(entry: Fields): Branch {
  const name = entry.text("name");
  const [family = "", given, more] = name?.text.split(",") ?? [];
  const split = given !== undefined && more === undefined;
  if (name && !split && /\s/.test(name.text)) {
    entry.carried(
      "name",
      name,
      `is taken whole as a family name, as Zenodo does. Write "${name.text}" as "Family, Given"`,
    );
  }
  return {
    family_name: split ? name?.with(family) : name,
    given_name: split ? name?.with(given) : undefined,
    orcid: entry.text("orcid"),
    gnd: entry.text("gnd"),
    affiliation: anyOf(entry.texts("affiliation").map((text) => ({ name: text }))),
  };
}

function resourceType(zenodo: Fields): Leaf | undefined {
  const type = zenodo.text("upload_type");
  const general = type?.text.toLowerCase();
  const subtype = general === "publication" || general === "image" ? zenodo.text(`${general}_type`) : undefined;
  for (const other of ["publication", "image"])
    zenodo.drop(`${other}_type`, `it counts only where upload_type is ${other}`);
  const id = joinedText([type, subtype], "-");
  return id?.text.toLowerCase() === "publication-thesis" ? id.with("publication-dissertation") : id;
}

function licence(entry: Fields, { legacyTerms }: ZenodoOptions): Tree {
  const typed = entry.text("id");
  const id = typed?.text.toLowerCase() ?? "";
  const title = legacyTerms ? undefined : lookUp(ZENODO_LICENCES, id);
  return title ? { title } : typed?.with(lookUp(OLD_LICENCE_NAMES, id) ?? id);
}

function access(zenodo: Fields) {
  const right = zenodo.text("access_right");
  const word = right?.text.toLowerCase();
  const until = word === "embargoed" ? zenodo.text("embargo_date") : undefined;
  zenodo.drop("embargo_date", "it counts only where access_right is embargoed");
  zenodo.drop("access_conditions", "conditions are a setting of the record; see `repo access`");
  if (!right) return undefined;
  const choices = ["open", "embargoed", "restricted", "closed"];
  if (!choices.includes(word ?? "")) {
    zenodo.findings.error(
      "access_right",
      "not_a_choice",
      { value: right.text, choices: choices.join(", "), suggestion: "" },
      right.place,
    );
  } else if (word === "embargoed" && !until)
    zenodo.findings.error("access.embargo", "required", { name: "embargo_date" }, right.place);
  return {
    record: "public",
    files: right.with(word === "open" ? "public" : "restricted"),
    embargo: until ? { until } : null,
  };
}

function relatedWorks(zenodo: Fields): { related?: Tree; identifiers?: Tree } {
  const works = zenodo.each("related_identifiers", (work) => {
    const typed = work.text("relation");
    const relation = typed?.with(squash(typed.text).replace("isorignialformof", "isoriginalformof"));
    return { id: work.text("identifier"), scheme: work.text("scheme"), relation, type: work.text("resource_type") };
  });
  const alternate = works.filter(({ relation }) => relation?.text === "isalternateidentifier");
  return {
    related: anyOf(works.filter((work) => !alternate.includes(work))),
    identifiers: anyOf(alternate.map(({ id, scheme }) => ({ id, scheme }))),
  };
}

function grant(entry: Fields): Tree {
  const id = entry.text("id");
  if (!id) return undefined;
  const [funder = "", code] = id.text.includes("::") ? id.text.split("::") : [EUROPEAN_COMMISSION, id.text];
  const ror = organisationId(funder) ?? funder;
  return { funder: { id: id.with(ror) }, award: { id: id.with(`${ror}::${code}`) } };
}

/** The keys that start with `prefix`, as one map. */
function group(zenodo: Fields, prefix: string, keys: string[]): Branch | undefined {
  const entries = keys.map((key) => [key, zenodo.text(`${prefix}_${key}`)] as const).filter(([, value]) => value);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

function doi(zenodo: Fields): Tree {
  const reserve = zenodo.take("prereserve_doi");
  const own = zenodo.text("doi");
  if (own && !normalIdentifier("doi", own.text).startsWith("10.5281/")) return own;
  if (own) leaveOutDoi(zenodo, "doi", own);
  return reserve === undefined || (reserve instanceof Leaf && reserve.value === false) ? undefined : "managed";
}

export function fromZenodo(zenodo: Fields, options: ZenodoOptions): Conversion {
  zenodo.skip("$schema");
  const type = resourceType(zenodo);
  const rights = access(zenodo);
  const described = (key: string, kind: string) =>
    zenodo.texts(key).map((description) => ({ description, type: kind }));
  const [community, ...others] = zenodo.each("communities", (entry) => entry.text("identifier", "id"), "identifier");
  if (others.length > 0) {
    const names = others.map(({ text }) => text).join(", ");
    zenodo.leaveOut(
      "communities",
      others[0],
      `a draft goes to one community, so add the published record to ${names} with \`repo community add\``,
    );
  }
  const subjects = zenodo.each("subjects", (subject) => {
    const term = subject.text("term");
    return options.legacyTerms
      ? { term, identifier: subject.text("identifier"), scheme: subject.text("scheme") }
      : term;
  });
  const [imprint, partOf] = [group(zenodo, "imprint", ["isbn", "place"]), group(zenodo, "partof", ["title", "pages"])];
  const custom = zenodo.take("custom");
  const legacySubjects = options.legacyTerms ? anyOf(subjects) : undefined;
  const file: Branch = {
    title: zenodo.text("title"),
    type,
    creators: anyOf(zenodo.each("creators", person, "name")),
    contributors: anyOf(
      zenodo.each("contributors", (entry) => ({ ...person(entry), role: entry.text("type") }), "name"),
      zenodo.each("thesis_supervisors", (entry) => ({ ...person(entry), role: "supervisor" }), "name"),
    ),
    metadata: {
      description: zenodo.text("description"),
      additional_descriptions: anyOf(
        described("notes", options.legacyTerms ? "notes" : "other"),
        described("method", "methods"),
      ),
    },
    date: zenodo.text("publication_date"),
    version: zenodo.text("version"),
    publisher: zenodo.text("imprint_publisher"),
    license: anyOf(zenodo.each("license", (entry) => licence(entry, options), "id")),
    keywords: zenodo.take("keywords"),
    subjects: options.legacyTerms ? undefined : anyOf(subjects),
    languages: zenodo.take("language"),
    dates: anyOf(
      zenodo.each("dates", (entry) => {
        const [start, end] = [entry.text("start"), entry.text("end")];
        const date = joinedText([start, end?.text === start?.text ? undefined : end], "/");
        return { date, type: entry.text("type"), description: entry.text("description") };
      }),
    ),
    ...relatedWorks(zenodo),
    references: anyOf(zenodo.texts("references")),
    funding: anyOf(zenodo.each("grants", grant, "id")),
    locations: anyOf(
      zenodo.each("locations", (entry) => ({
        place: entry.text("place"),
        description: entry.text("description"),
        lat: entry.text("lat"),
        lon: entry.text("lon"),
      })),
    ),
    journal: group(zenodo, "journal", ["title", "volume", "issue", "pages"]),
    meeting: group(zenodo, "conference", ["title", "acronym", "dates", "place", "url", "session", "session_part"]),
    imprint: (imprint ?? partOf) && { ...imprint, ...partOf },
    thesis: group(zenodo, "thesis", ["university"]),
    custom_fields: legacySubjects ? { ...(isBranch(custom) && custom), "legacy:subjects": legacySubjects } : custom,
    access: rights,
    doi: doi(zenodo),
    community,
  };
  const closed = rights?.files.text === "restricted" && !rights.embargo;
  const license =
    options.folderLicence ?? (closed ? undefined : type?.text.toLowerCase() === "dataset" ? "cc0-1.0" : "cc-by-4.0");
  const source = options.folderLicence ? "the folder's LICENSE file" : "Zenodo's default";
  return {
    file,
    fallback: { license },
    onFallbackLicence: () =>
      zenodo.carried(
        "license",
        undefined,
        `is missing, so the record gets ${license}, ${source}. Name a licence to choose another`,
      ),
  };
}
