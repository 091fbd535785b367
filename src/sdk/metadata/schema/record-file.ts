import { LINK_PERMISSIONS, PERMISSIONS } from "../../wire/permissions.js";
import { type FieldProfile, knownFields, sectionAndKey } from "../fields/look-up.js";
import type { EntryForm, Field, GroupField, RecordField } from "../fields/types.js";
import { IDENTIFIER_SCHEMES } from "../values/identifiers.js";
import { mapValues } from "../values/objects.js";
import { isStockVocabulary, STOCK_TERMS } from "../values/terms.js";
import {
  ANYTHING,
  BOOLEAN,
  choice,
  IGNORED,
  NUMBER,
  offering,
  oneOrMany,
  type Shape,
  STRING,
  TEXT,
  TRANSLATED,
} from "./shapes.js";

// The shape of a record file, in the short form and the server's own at once. The reader and the JSON Schema follow it.

function termShape(vocabulary: string): Shape {
  const word = isStockVocabulary(vocabulary) ? offering(STOCK_TERMS[vocabulary]) : STRING;
  const keys = { id: STRING, title: IGNORED, description: IGNORED, props: IGNORED, icon: IGNORED };
  return { ...word, keys, mainKey: "id", id: vocabulary.replace(/\W/g, "-") };
}

const SCHEME: Shape = { ...offering(IDENTIFIER_SCHEMES.work), id: "scheme" };
const IDENTIFIERS = oneOrMany({
  ...TEXT,
  keys: { id: TEXT, identifier: TEXT, scheme: SCHEME },
  mainKey: "id",
  id: "identifier",
});
const ORGANIZATION: Shape = {
  ...STRING,
  keys: { id: TEXT, ror: TEXT, name: TEXT, identifiers: IGNORED },
  mainKey: "name",
  id: "organization",
  help: "A name or a ROR id.",
};
const PERSON_OR_ORG = {
  type: choice(["personal", "organizational"]),
  name: { ...TEXT, help: 'A person, as "Family, Given". An ORCID may follow in brackets.' },
  family_name: TEXT,
  given_name: TEXT,
  organization: { ...TEXT, help: "An organisation's name, in place of a person's." },
  ...Object.fromEntries(IDENTIFIER_SCHEMES.party.map((scheme) => [scheme, TEXT])),
  identifiers: IDENTIFIERS,
};
const AWARD: Shape = {
  ...TEXT,
  keys: {
    id: TEXT,
    number: TEXT,
    title: TRANSLATED,
    acronym: TEXT,
    program: TEXT,
    url: STRING,
    identifiers: IDENTIFIERS,
    subjects: IGNORED,
    organizations: IGNORED,
  },
  mainKey: "number",
  help: "The award's number, or its id as FUNDER::NUMBER.",
};

/** The entries whose keys in a record file are not simply the parts that the field table lists. */
const FORM_SHAPES: Record<EntryForm, Shape> = {
  party: {
    ...STRING,
    keys: {
      ...PERSON_OR_ORG,
      person_or_org: { keys: PERSON_OR_ORG },
      role: termShape("creatorsroles"),
      affiliation: oneOrMany(ORGANIZATION),
      affiliations: oneOrMany(ORGANIZATION),
    },
    mainKey: "name",
    id: "party",
  },
  organization: ORGANIZATION,
  licence: {
    ...offering(STOCK_TERMS.licenses),
    keys: { id: STRING, title: TRANSLATED, description: TRANSLATED, link: STRING, icon: IGNORED, props: IGNORED },
    mainKey: "id",
    id: "license",
    help: "An SPDX id, in any letter case.",
  },
  subject: {
    ...TEXT,
    keys: {
      id: TEXT,
      subject: TEXT,
      scheme: IGNORED,
      title: IGNORED,
      props: IGNORED,
      identifiers: IGNORED,
      synonyms: IGNORED,
    },
    mainKey: "subject",
    id: "subject",
  },
  funding: { ...STRING, keys: { funder: ORGANIZATION, award: AWARD }, mainKey: "funder", id: "funding" },
  location: {
    ...STRING,
    keys: { place: TEXT, description: TEXT, lat: NUMBER, lon: NUMBER, geometry: ANYTHING, identifiers: IDENTIFIERS },
    mainKey: "place",
    id: "location",
  },
};

const clearable = (shape: Shape): Shape => ({ ...shape, clearable: true });

/** A shape under the server's key and under the short one, if there is one. */
function underBothKeys(key: string, { shortKey }: Field, shape: Shape): [string, Shape][] {
  return [...(shortKey ? [shortKey] : []), key].map((name) => [name, shape]);
}

function groupShape({ name, path, fields, mainPart }: GroupField): Shape {
  const keys = Object.fromEntries(fields.flatMap((part) => underBothKeys(part.path, part, shapeOf(part))));
  const main = fields.find((part) => part.path === mainPart);
  // Layers merge part by part in a group, so a later layer can clear one part. An entry of a list is replaced whole.
  if (path !== "") return { keys: mapValues(keys, clearable), id: name };
  return { ...(main && { ...TEXT, mainKey: main.shortKey ?? main.path }), keys, id: `${name}-entry` };
}

function shapeOf(field: Field): Shape {
  if ("form" in field && field.form) return FORM_SHAPES[field.form];
  switch (field.kind) {
    case "list":
      return oneOrMany(shapeOf(field.entry));
    case "group":
      return groupShape(field);
    case "term":
      return termShape(field.vocabulary);
    case "scheme":
      return SCHEME;
    case "choice":
      return choice(field.options);
    case "translated":
      return TRANSLATED;
    case "geometry":
      return ANYTHING;
    case "number":
      return NUMBER;
    case "boolean":
      return BOOLEAN;
    case "url":
      return STRING;
    default:
      return TEXT;
  }
}

/** The shape of a field of the record, which `null` clears. */
export function fieldShape(field: RecordField): Shape {
  const shape = { ...shapeOf(field), clearable: true };
  // The server holds the list of locations under `features`.
  const [, , wrapper] = field.path.split(".");
  const keys = wrapper ? { ...shape.keys, [wrapper]: { list: shape.list } } : shape.keys;
  return { ...shape, keys, help: field.help ?? shape.help };
}

function metadataKeys(fields: readonly RecordField[]): Record<string, Shape> {
  const inMetadata = fields.filter((field) => sectionAndKey(field).section === "metadata");
  return {
    ...Object.fromEntries(
      inMetadata.flatMap((field) => underBothKeys(sectionAndKey(field).key, field, fieldShape(field))),
    ),
    description_file: clearable({ ...STRING, help: "A Markdown, HTML or text file, relative to this one." }),
    keywords: clearable({ ...oneOrMany(TEXT), help: "A list, or one text with commas." }),
  };
}

const VISIBILITY = choice(["public", "restricted"]);
const EMBARGO: Shape = clearable({
  ...STRING,
  keys: mapValues({ until: TEXT, reason: TEXT, active: BOOLEAN }, clearable),
  mainKey: "until",
  id: "embargo",
  help: "What is restricted becomes public on the day `until`.",
});
const GRANTS: Shape = { anyKey: choice([...PERMISSIONS, "none"]) };
const LINK: Shape = {
  keys: {
    name: TEXT,
    permission: choice([...LINK_PERMISSIONS, "none"]),
    expires: { ...TEXT, help: "YYYY-MM-DD, or days from the link's creation such as 30d." },
  },
  id: "link",
};

const SETTINGS_KEYS: Record<string, Shape> = {
  record: clearable({ ...TEXT, help: "The record that this file belongs to: its id, DOI or URL." }),
  doi: clearable({
    ...offering(["managed", "not-needed"]),
    help: "A DOI that the work already has, managed (reserve one) or not-needed.",
  }),
  access: { ...VISIBILITY, keys: { record: VISIBILITY, files: VISIBILITY, embargo: EMBARGO, status: IGNORED } },
  embargo: EMBARGO,
  metadata_only: { ...BOOLEAN, help: "Whether the record has no files." },
  default_preview: clearable({ ...TEXT, help: "The file that the record's page shows first." }),
  community: clearable({
    ...oneOrMany(TEXT),
    help: "The community to submit to: its slug or id. Further ones are asked once it is published.",
  }),
  columns: {
    anyKey: TEXT,
    help: "For a table: the key that each of its own headings stands for, or # for a column that is not deposited.",
  },
  share: { keys: { people: { ...GRANTS, help: "By user name or e-mail." }, groups: GRANTS, links: oneOrMany(LINK) } },
  pids: { anyKey: clearable({ keys: { identifier: TEXT, provider: STRING, client: IGNORED } }) },
  files: {
    keys: {
      enabled: BOOLEAN,
      default_preview: clearable(TEXT),
      order: { list: TEXT },
      count: IGNORED,
      total_bytes: IGNORED,
      entries: IGNORED,
    },
  },
};

function buildFileShape(fields: readonly RecordField[]): Shape {
  const metadata = metadataKeys(fields);
  const custom = fields.filter((field) => sectionAndKey(field).section === "custom_fields");
  return {
    keys: {
      ...metadata,
      ...Object.fromEntries(custom.flatMap((field) => (field.shortKey ? [[field.shortKey, fieldShape(field)]] : []))),
      ...SETTINGS_KEYS,
      metadata: { keys: metadata, help: "The server's own form. Descriptions are HTML here." },
      custom_fields: {
        keys: Object.fromEntries(custom.map((field) => [sectionAndKey(field).key, fieldShape(field)])),
        anyKey: ANYTHING,
        help: "The server's own fields. One that is not listed here is passed through.",
      },
      $schema: IGNORED,
    },
  };
}

const fileShapes = new WeakMap<readonly RecordField[], Shape>();

/** The shape of a whole record file, for a server with this profile. */
export function fileShape(profile?: FieldProfile): Shape {
  const fields = knownFields(profile);
  const shape = fileShapes.get(fields) ?? buildFileShape(fields);
  fileShapes.set(fields, shape);
  return shape;
}
