import { GRANT_PERMISSIONS, LINK_PERMISSIONS } from "../../../sdk/index.js";
import { type Path, valueAt } from "./paths.js";

/** Where an id is looked up. The names are the server's. */
export type Source =
  | "resourcetypes"
  | "titletypes"
  | "descriptiontypes"
  | "datetypes"
  | "relationtypes"
  | "creatorsroles"
  | "contributorsroles"
  | "languages"
  | "licenses"
  | "subjects"
  | "affiliations"
  | "funders"
  | "awards";

interface Common {
  /** Its label is `field.NAME` in the catalogue, and its hint, if it has one, `hint.NAME`. */
  name: string;
  /** From the record for a section's field; from the item for an item's. */
  path: Path;
  /** Only draws the asterisk: `validateRecord` decides what is missing. */
  required?: boolean;
  when?(owner: unknown): boolean;
}

/** How one line of text stands for a value. See `texts.ts`. */
export type TextFormat = "plain" | "date" | "htmlLine" | "translated" | "point" | { scheme: string };

export type Field = Common &
  (
    | { kind: "text"; format: TextFormat }
    | { kind: "html" }
    /** The scheme of the `identifier` beside it. */
    | { kind: "scheme" }
    /** One of a few fixed words, each labelled `choice.WORD`. */
    | { kind: "choice"; options: readonly string[] }
    /** A vocabulary entry. With `free`, typed text may stand under that key instead of an id. */
    | { kind: "term"; source: Source; free?: string; tags?: string }
    | { kind: "group"; fields: Field[] }
    | { kind: "list"; item: Item }
  );

export type FieldOf<Kind extends Field["kind"]> = Extract<Field, { kind: Kind }>;

/** What a list holds. */
export interface Item {
  /** The form of one item. Left out where items are only picked. */
  fields?: Field[];
  /** Where items are picked from. */
  source?: Source;
  free?: string;
  /** What a new item starts as. */
  blank?: unknown;
  /** How the list is added to, where a form or a pick alone will not do. */
  special?: "party" | "licence";
}

const REQUIRED = { required: true };
type More = Partial<Common>;

const spelt =
  (format: TextFormat) =>
  (name: string, path: Path, more?: More): Field => ({ kind: "text", format, name, path, ...more });
const [text, date, translated] = [spelt("plain"), spelt("date"), spelt("translated")];
/** The identifier of one scheme, in a list that holds each scheme once. */
const identifier = (scheme: string, path: Path, more?: More) => spelt({ scheme })(scheme, path, more);
const list = (name: string, path: Path, item: Item, more?: More): Field => ({
  kind: "list",
  name,
  path,
  item,
  ...more,
});
const term = (name: string, path: Path, source: Source, more?: More & { free?: string; tags?: string }): Field => ({
  kind: "term",
  name,
  path,
  source,
  ...more,
});
/** A custom field made of texts, whose keys are its labels' names too. */
const group = (name: string, keys: string[]): Field => ({
  kind: "group",
  name,
  path: `custom_fields.${name}:${name}`,
  fields: keys.map((key) => (key.startsWith("date_") ? date : text)(key, key)),
});

const LANGUAGE = term("language", "lang", "languages");
const IDENTIFIER: Field[] = [
  text("identifier", "identifier", REQUIRED),
  { kind: "scheme", name: "scheme", path: "scheme", ...REQUIRED },
];
const PLAIN: Item = { fields: [text("value", "", REQUIRED)], blank: "" };

export const isOrganisation = (party: unknown) => valueAt(party, "person_or_org.type") === "organizational";
const isPerson = (party: unknown) => !isOrganisation(party);

const party = (role: Field): Item => ({
  special: "party",
  blank: { person_or_org: { type: "personal" } },
  fields: [
    { kind: "choice", name: "partyType", path: "person_or_org.type", options: ["personal", "organizational"] },
    text("familyName", "person_or_org.family_name", { ...REQUIRED, when: isPerson }),
    text("givenNames", "person_or_org.given_name", { when: isPerson }),
    text("name", "person_or_org.name", { ...REQUIRED, when: isOrganisation }),
    identifier("orcid", "person_or_org.identifiers", { when: isPerson }),
    identifier("ror", "person_or_org.identifiers", { when: isOrganisation }),
    identifier("isni", "person_or_org.identifiers"),
    identifier("gnd", "person_or_org.identifiers"),
    list("affiliations", "affiliations", { source: "affiliations", free: "name" }),
    role,
  ],
});

const BASICS: Field[] = [
  text("title", "metadata.title", REQUIRED),
  term("resourceType", "metadata.resource_type", "resourcetypes", { ...REQUIRED, tags: "depositable" }),
  date("publicationDate", "metadata.publication_date", REQUIRED),
  { kind: "html", name: "description", path: "metadata.description" },
  list("licences", "metadata.rights", {
    special: "licence",
    source: "licenses",
    fields: [translated("title", "title", REQUIRED), translated("description", "description"), text("url", "link")],
  }),
  spelt("htmlLine")("copyright", "metadata.copyright"),
  list("additionalTitles", "metadata.additional_titles", {
    blank: { type: { id: "alternative-title" } },
    fields: [text("title", "title", REQUIRED), term("type", "type", "titletypes", REQUIRED), LANGUAGE],
  }),
  list("additionalDescriptions", "metadata.additional_descriptions", {
    fields: [
      { kind: "html", name: "description", path: "description", ...REQUIRED },
      term("type", "type", "descriptiontypes", REQUIRED),
      LANGUAGE,
    ],
  }),
];

const PEOPLE: Field[] = [
  list("creators", "metadata.creators", party(term("role", "role", "creatorsroles")), REQUIRED),
  list("contributors", "metadata.contributors", party(term("role", "role", "contributorsroles", REQUIRED))),
];

const DETAILS: Field[] = [
  list("subjects", "metadata.subjects", { source: "subjects", free: "subject" }),
  list("languages", "metadata.languages", { source: "languages" }),
  list("dates", "metadata.dates", {
    fields: [
      date("date", "date", REQUIRED),
      term("type", "type", "datetypes", REQUIRED),
      text("description", "description"),
    ],
  }),
  text("version", "metadata.version"),
  text("publisher", "metadata.publisher"),
  list("funding", "metadata.funding", {
    fields: [
      term("funder", "funder", "funders", { ...REQUIRED, free: "name" }),
      term("award", "award", "awards", { free: "number" }),
      translated("awardTitle", "award.title", { when: hasOwnAward }),
      identifier("url", "award.identifiers", { when: hasOwnAward }),
    ],
  }),
  list("sizes", "metadata.sizes", PLAIN),
  list("formats", "metadata.formats", PLAIN),
  list("locations", "metadata.locations.features", {
    fields: [text("place", "place"), text("description", "description"), spelt("point")("coordinates", "geometry")],
  }),
];

function hasOwnAward(funding: unknown): boolean {
  return valueAt(funding, "award.id") === undefined;
}

const RELATED: Field[] = [
  list("identifiers", "metadata.identifiers", { fields: IDENTIFIER }),
  list("relatedWorks", "metadata.related_identifiers", {
    fields: [
      term("relation", "relation_type", "relationtypes", REQUIRED),
      ...IDENTIFIER,
      term("resourceType", "resource_type", "resourcetypes", { tags: "linkable" }),
    ],
  }),
  list("references", "metadata.references", { fields: [text("reference", "reference", REQUIRED)] }),
];

const VENUE: Field[] = [
  group("journal", ["title", "issn", "volume", "issue", "pages"]),
  group("imprint", ["title", "isbn", "place", "pages", "edition"]),
  group("meeting", ["title", "acronym", "dates", "place", "session", "session_part", "url"]),
  group("thesis", ["university", "department", "type", "date_submitted", "date_defended"]),
];

const grants = (name: string): Field =>
  list(name, `share.${name}`, {
    blank: { permission: "view" },
    fields: [
      text("name", "name", REQUIRED),
      { kind: "choice", name: "permission", path: "permission", options: [...GRANT_PERMISSIONS, "none"] },
    ],
  });

/** What only a record file has. On a server, the share screen and the other sections do their work. */
export const FILE_FIELDS = {
  record: text("record", "record"),
  community: text("community", "community"),
  preview: text("defaultPreview", "files.default_preview"),
  share: [
    grants("people"),
    grants("groups"),
    list("links", "share.links", {
      blank: { permission: "preview" },
      fields: [
        text("name", "name", REQUIRED),
        { kind: "choice", name: "permission", path: "permission", options: [...LINK_PERMISSIONS, "none"] },
        text("expires", "expires"),
      ],
    }),
  ],
};

export interface Section {
  /** Its label is `section.NAME` in the catalogue. */
  name: SectionName;
  fields: Field[];
  /** The parts of the record that it shows by other means than `fields`. */
  holds?: Path[];
}

export type SectionName =
  "basics" | "people" | "files" | "details" | "related" | "venue" | "doi" | "access" | "community" | "actions";

export const SECTIONS: readonly Section[] = [
  { name: "basics", fields: BASICS },
  { name: "people", fields: PEOPLE },
  { name: "files", fields: [], holds: ["files", "media_files"] },
  { name: "details", fields: DETAILS },
  { name: "related", fields: RELATED },
  { name: "venue", fields: VENUE, holds: ["custom_fields"] },
  { name: "doi", fields: [], holds: ["pids", "doi"] },
  { name: "access", fields: [], holds: ["access", "share"] },
  { name: "community", fields: [], holds: ["community", "parent.review", "parent.communities"] },
  { name: "actions", fields: [], holds: ["record"] },
];
