import type { Identified } from "../values/identifiers.js";
import { awardFaults, licenceFaults, locationFaults } from "./entry-rules.js";
import type { Field, GroupField, RecordField, TermField } from "./types.js";

// Each field of a record is described here, once. Reading and writing record files, the JSON Schema, validation,
// comparison, vocabulary look-ups and the editor's rows all follow from this table. Each section of the editor
// shows its fields in this order.

const SHORTEST_TEXT = 3;
const TITLE_LENGTH = { minLength: SHORTEST_TEXT, maxLength: 2000 };
/** For a text that can run to paragraphs. Any other text is held to the default, which suits a name or a keyword. */
const PROSE_LENGTH = { maxLength: 100_000 };

/** A keyword can hold a comma, so a text that has a semicolon is split only there. */
const commasOrSemicolons = (text: string) => (text.includes(";") ? /[;\n]/ : /[,\n]/);

/** The two parts of an identifier that can be of any scheme. */
function identifierParts(identifies: Identified, { required = true } = {}): Field[] {
  return [
    { name: "identifier", path: "identifier", shortKey: "id", kind: "text", required },
    { name: "scheme", path: "scheme", kind: "scheme", identifies, required },
  ];
}

function identifierEntry(identifies: Identified): GroupField {
  return { name: "identifier", path: "", kind: "group", mainPart: "identifier", fields: identifierParts(identifies) };
}

const LANGUAGE: TermField = { name: "language", path: "lang", kind: "term", vocabulary: "languages" };
const TEXT_ENTRY: Field = { name: "value", path: "", kind: "text", required: true };

/** A creator or a contributor. The two differ only in their role. */
function partyEntry(role: Pick<TermField, "vocabulary" | "required" | "whenMissing">): GroupField {
  const fields: Field[] = [
    { name: "partyType", path: "person_or_org.type", kind: "choice", options: ["personal", "organizational"] },
    {
      name: "familyName",
      path: "person_or_org.family_name",
      kind: "text",
      onlyFor: "personal",
      required: true,
      whenMissing: "family_name_required",
    },
    { name: "givenNames", path: "person_or_org.given_name", kind: "text", onlyFor: "personal" },
    {
      name: "name",
      path: "person_or_org.name",
      kind: "text",
      onlyFor: "organizational",
      required: true,
      whenMissing: "name_required",
    },
    {
      name: "identifiers",
      path: "person_or_org.identifiers",
      kind: "list",
      onePerScheme: true,
      entry: identifierEntry("party"),
    },
    {
      name: "affiliations",
      path: "affiliations",
      kind: "list",
      distinct: true,
      entry: {
        name: "affiliation",
        path: "",
        kind: "term",
        form: "organization",
        vocabulary: "affiliations",
        freeText: "name",
        required: true,
      },
    },
    { name: "role", path: "role", kind: "term", ...role },
  ];
  return { name: "party", path: "", kind: "group", form: "party", fields };
}

const LICENCE_ENTRY: TermField = {
  name: "licence",
  path: "",
  kind: "term",
  form: "licence",
  vocabulary: "licenses",
  check: licenceFaults,
  fields: [
    { name: "title", path: "title", kind: "translated", required: true, whenMissing: "licence_title_required" },
    { name: "description", path: "description", kind: "translated" },
    { name: "url", path: "link", kind: "url" },
  ],
};

const FUNDING_ENTRY: GroupField = {
  name: "funding",
  path: "",
  kind: "group",
  form: "funding",
  fields: [
    {
      name: "funder",
      path: "funder",
      kind: "term",
      form: "organization",
      vocabulary: "funders",
      freeText: "name",
      required: true,
      whenMissing: "funder_required",
    },
    {
      name: "award",
      path: "award",
      kind: "term",
      vocabulary: "awards",
      freeText: "number",
      check: awardFaults,
      fields: [
        { name: "awardTitle", path: "title", kind: "translated" },
        { name: "identifiers", path: "identifiers", kind: "list", onePerScheme: true, entry: identifierEntry("award") },
      ],
    },
  ],
};

const LOCATION_ENTRY: GroupField = {
  name: "location",
  path: "",
  kind: "group",
  form: "location",
  check: locationFaults,
  fields: [
    { name: "place", path: "place", kind: "text" },
    { name: "description", path: "description", kind: "text", ...PROSE_LENGTH },
    { name: "coordinates", path: "geometry", kind: "geometry" },
    { name: "identifiers", path: "identifiers", kind: "list", distinct: true, entry: identifierEntry("place") },
  ],
};

/** The fields of a stock InvenioRDM. */
export const STOCK_FIELDS: readonly RecordField[] = [
  {
    name: "title",
    path: "metadata.title",
    section: "basics",
    kind: "text",
    ...TITLE_LENGTH,
    required: true,
    whenMissing: "title_required",
    help: "At least 3 characters.",
  },
  {
    name: "resourceType",
    path: "metadata.resource_type",
    shortKey: "type",
    section: "basics",
    kind: "term",
    vocabulary: "resourcetypes",
    tag: "depositable",
    required: true,
    whenMissing: "type_required",
    help: "What the record is, such as dataset or software.",
  },
  {
    name: "creators",
    path: "metadata.creators",
    section: "people",
    kind: "list",
    entry: partyEntry({ vocabulary: "creatorsroles" }),
    separator: () => /;/,
    required: true,
    whenMissing: "creators_required",
    help: "Who is cited, in order.",
  },
  {
    name: "contributors",
    path: "metadata.contributors",
    section: "people",
    kind: "list",
    entry: partyEntry({ vocabulary: "contributorsroles", required: true, whenMissing: "role_required" }),
    separator: () => /;/,
    help: "Who else took part. Each needs a role.",
  },
  {
    name: "publicationDate",
    path: "metadata.publication_date",
    shortKey: "date",
    section: "basics",
    kind: "date",
    // The server stores an open range here, and then fails to show the record, or any list that it is in.
    closed: true,
    required: true,
    whenMissing: "date_required",
    help: "The publication date: YYYY-MM-DD, YYYY-MM, YYYY or DATE/DATE. Default: the day of the first save.",
  },
  {
    name: "description",
    path: "metadata.description",
    section: "basics",
    kind: "html",
    minLength: SHORTEST_TEXT,
    help: "Markdown. Under `metadata:`, HTML.",
  },
  {
    name: "licences",
    path: "metadata.rights",
    shortKey: "license",
    section: "basics",
    kind: "list",
    entry: LICENCE_ENTRY,
    separator: () => /[,;]| OR | AND /,
  },
  { name: "copyright", path: "metadata.copyright", section: "basics", kind: "html", line: true, since: 13 },
  {
    name: "additionalTitles",
    path: "metadata.additional_titles",
    section: "basics",
    kind: "list",
    entry: {
      name: "additionalTitle",
      path: "",
      kind: "group",
      mainPart: "title",
      fields: [
        { name: "title", path: "title", kind: "text", ...TITLE_LENGTH, required: true },
        {
          name: "type",
          path: "type",
          kind: "term",
          vocabulary: "titletypes",
          default: "alternative-title",
          required: true,
        },
        LANGUAGE,
      ],
    },
  },
  {
    name: "additionalDescriptions",
    path: "metadata.additional_descriptions",
    section: "basics",
    kind: "list",
    entry: {
      name: "additionalDescription",
      path: "",
      kind: "group",
      mainPart: "description",
      fields: [
        { name: "description", path: "description", kind: "html", minLength: SHORTEST_TEXT, required: true },
        { name: "type", path: "type", kind: "term", vocabulary: "descriptiontypes", required: true },
        LANGUAGE,
      ],
    },
  },
  {
    name: "subjects",
    path: "metadata.subjects",
    section: "details",
    kind: "list",
    entry: {
      name: "subject",
      path: "",
      kind: "term",
      form: "subject",
      vocabulary: "subjects",
      freeText: "subject",
      required: true,
    },
    separator: commasOrSemicolons,
    help: "Terms of the server's subject vocabularies, as {id}.",
  },
  {
    name: "languages",
    path: "metadata.languages",
    section: "details",
    kind: "list",
    entry: { ...LANGUAGE, path: "", required: true },
    separator: commasOrSemicolons,
    help: "Two-letter or three-letter codes.",
  },
  {
    name: "dates",
    path: "metadata.dates",
    section: "details",
    kind: "list",
    entry: {
      name: "date",
      path: "",
      kind: "group",
      mainPart: "date",
      fields: [
        { name: "date", path: "date", kind: "date", time: true, required: true },
        { name: "type", path: "type", kind: "term", vocabulary: "datetypes", required: true },
        { name: "description", path: "description", kind: "text", ...PROSE_LENGTH },
      ],
    },
  },
  { name: "version", path: "metadata.version", section: "details", kind: "text", maxLength: 191 },
  {
    name: "publisher",
    path: "metadata.publisher",
    section: "details",
    kind: "text",
    help: "Default: the profile's. A DOI needs one.",
  },
  { name: "funding", path: "metadata.funding", section: "details", kind: "list", entry: FUNDING_ENTRY },
  { name: "sizes", path: "metadata.sizes", section: "details", kind: "list", entry: TEXT_ENTRY },
  { name: "formats", path: "metadata.formats", section: "details", kind: "list", entry: TEXT_ENTRY },
  { name: "locations", path: "metadata.locations.features", section: "details", kind: "list", entry: LOCATION_ENTRY },
  {
    name: "identifiers",
    path: "metadata.identifiers",
    section: "related",
    kind: "list",
    entry: identifierEntry("work"),
    distinct: true,
    help: "Other identifiers of this same work.",
  },
  {
    name: "relatedWorks",
    path: "metadata.related_identifiers",
    shortKey: "related",
    section: "related",
    kind: "list",
    entry: {
      name: "relatedWork",
      path: "",
      kind: "group",
      mainPart: "identifier",
      fields: [
        {
          name: "relation",
          path: "relation_type",
          shortKey: "relation",
          kind: "term",
          vocabulary: "relationtypes",
          required: true,
        },
        ...identifierParts("work"),
        {
          name: "resourceType",
          path: "resource_type",
          shortKey: "type",
          kind: "term",
          vocabulary: "resourcetypes",
          tag: "linkable",
        },
      ],
    },
    help: "Other works, and how this one relates to each.",
  },
  {
    name: "references",
    path: "metadata.references",
    section: "related",
    kind: "list",
    entry: {
      name: "reference",
      path: "",
      kind: "group",
      mainPart: "reference",
      fields: [
        { name: "reference", path: "reference", kind: "text", ...PROSE_LENGTH, required: true },
        ...identifierParts("work", { required: false }),
      ],
    },
  },
  {
    name: "journal",
    path: "custom_fields.journal:journal",
    shortKey: "journal",
    section: "venue",
    kind: "group",
    fields: [
      { name: "title", path: "title", kind: "text" },
      { name: "issn", path: "issn", kind: "identifier", scheme: "issn" },
      { name: "volume", path: "volume", kind: "text" },
      { name: "issue", path: "issue", kind: "text" },
      { name: "pages", path: "pages", kind: "text" },
    ],
  },
  {
    name: "imprint",
    path: "custom_fields.imprint:imprint",
    shortKey: "imprint",
    section: "venue",
    kind: "group",
    fields: [
      { name: "title", path: "title", kind: "text" },
      { name: "isbn", path: "isbn", kind: "identifier", scheme: "isbn" },
      { name: "place", path: "place", kind: "text" },
      { name: "pages", path: "pages", kind: "text" },
      { name: "edition", path: "edition", kind: "text", since: 13 },
    ],
  },
  {
    name: "meeting",
    path: "custom_fields.meeting:meeting",
    shortKey: "meeting",
    section: "venue",
    kind: "group",
    fields: [
      { name: "title", path: "title", kind: "text" },
      { name: "acronym", path: "acronym", kind: "text" },
      { name: "dates", path: "dates", kind: "text" },
      { name: "place", path: "place", kind: "text" },
      { name: "session", path: "session", kind: "text" },
      { name: "session_part", path: "session_part", kind: "text" },
      { name: "url", path: "url", kind: "url" },
      {
        name: "identifiers",
        path: "identifiers",
        kind: "list",
        distinct: true,
        entry: identifierEntry("work"),
        since: 13,
      },
    ],
  },
  {
    name: "thesis",
    path: "custom_fields.thesis:thesis",
    shortKey: "thesis",
    section: "venue",
    kind: "group",
    fields: [
      { name: "university", path: "university", kind: "text" },
      { name: "department", path: "department", kind: "text", since: 13 },
      { name: "type", path: "type", kind: "text", since: 13 },
      { name: "date_submitted", path: "date_submitted", kind: "date", uncertain: true, since: 13 },
      { name: "date_defended", path: "date_defended", kind: "date", uncertain: true, since: 13 },
    ],
  },
];
