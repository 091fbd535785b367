import { z } from "zod";
import { LINK_PERMISSIONS, PERMISSIONS } from "../wire/permissions.js";
import { IDENTIFIER_SCHEMES } from "./values/identifiers.js";
import { STOCK_TERMS } from "./values/terms.js";

// The shape of a record file, short form and the server's own in one. It drives the reader, the `RecordData` type and
// the JSON Schema. Rules about values are in validate.ts.

/** What YAML or JSON would read as a number is taken as it is spelt. */
const text = z.union([z.string(), z.number()]).meta({ id: "text" });
/** Any text, with the stock choices for editors to complete. */
const offering = (choices: readonly string[]) => z.string().meta({ examples: [...choices] });
const many = <T extends z.ZodType>(item: T) => z.union([item, z.array(item)]);
const entry = <T extends z.ZodRawShape>(shape: T) => z.strictObject(shape).partial();
/** What the server adds to a record that it returns. It is accepted and ignored. */
const added = z.unknown().meta({ readOnly: true });
const byLanguage = z.union([text, z.record(z.string(), text)]);

const term = (id: string, choices: readonly string[]) =>
  z.union([offering(choices), entry({ id: z.string(), title: added })]).meta({ id });
const resourceType = term("resource-type", STOCK_TERMS.resourcetypes);
const language = term("language", STOCK_TERMS.languages);
const relation = term("relation", STOCK_TERMS.relationtypes);

const identified = { id: text, identifier: text, scheme: offering(IDENTIFIER_SCHEMES.work).meta({ id: "scheme" }) };
const identifier = z.union([text, entry(identified)]).meta({ id: "identifier" });
const organisation = z
  .union([z.string(), entry({ id: text, ror: text, name: text, identifiers: added })])
  .meta({ id: "organization", description: "A name or a ROR id." });

const who = {
  type: z.enum(["personal", "organizational"]),
  name: text.describe('A person, as "Family, Given".'),
  family_name: text,
  given_name: text,
  organization: text.describe("An organisation's name, in place of a person's."),
  orcid: text,
  isni: text,
  gnd: text,
  ror: text,
  identifiers: many(identifier),
};
const party = z
  .union([
    z.string().describe('A person, as "Family, Given".'),
    entry({
      ...who,
      person_or_org: entry(who),
      role: term("role", STOCK_TERMS.creatorsroles),
      affiliation: many(organisation),
      affiliations: many(organisation),
    }),
  ])
  .meta({ id: "party" });

const licence = z
  .union([
    offering(STOCK_TERMS.licenses).describe("An SPDX id, in any letter case."),
    entry({ id: z.string(), title: byLanguage, description: byLanguage, link: z.string(), icon: added, props: added }),
  ])
  .meta({ id: "license" });
const subject = z.union([
  text,
  entry({ id: text, subject: text, scheme: added, title: added, props: added, identifiers: added, synonyms: added }),
]);
const related = entry({
  ...identified,
  relation,
  relation_type: relation,
  type: resourceType,
  resource_type: resourceType,
}).meta({ id: "related-work" });
const award = z.union([
  text.describe("The award's number, or its id as FUNDER::NUMBER."),
  entry({
    id: text,
    number: text,
    title: byLanguage,
    acronym: text,
    program: text,
    url: z.string(),
    identifiers: many(identifier),
    subjects: added,
    organizations: added,
  }),
]);
const location = z
  .union([
    z.string(),
    entry({
      place: text,
      description: text,
      lat: z.number(),
      lon: z.number(),
      geometry: z.unknown(),
      identifiers: many(identifier),
    }),
  ])
  .meta({ id: "location" });

/** At the top of a file, `null` clears a field. */
const clearable = <T extends z.ZodRawShape>(shape: T) =>
  Object.fromEntries(Object.entries(shape).map(([key, schema]) => [key, z.nullable(schema)])) as {
    [Key in keyof T]: z.ZodNullable<T[Key]>;
  };

const metadata = clearable({
  title: text.describe("At least 3 characters."),
  type: resourceType.describe("What the record is, such as dataset or software."),
  resource_type: resourceType,
  creators: many(party).describe("Who is cited, in order."),
  contributors: many(party).describe("Who else took part. Each needs a role."),
  description: text.describe("Markdown. Under `metadata:`, HTML."),
  description_file: z.string().describe("A Markdown, HTML or text file, relative to this one."),
  date: text.describe(
    "The publication date: YYYY-MM-DD, YYYY-MM, YYYY or DATE/DATE. Default: the day of the first save.",
  ),
  publication_date: text,
  version: text,
  publisher: text.describe("Default: the profile's. A DOI needs one."),
  license: many(licence),
  rights: many(licence),
  copyright: text,
  keywords: many(text).describe("A list, or one text with commas."),
  subjects: many(subject).describe("Terms of the server's subject vocabularies, as {id}."),
  languages: many(language).describe("Two-letter or three-letter codes."),
  additional_titles: many(
    z.union([text, entry({ title: text, type: term("title-type", STOCK_TERMS.titletypes), lang: language })]),
  ),
  additional_descriptions: many(
    entry({ description: text, type: term("description-type", STOCK_TERMS.descriptiontypes), lang: language }),
  ),
  dates: many(entry({ date: text, type: term("date-type", STOCK_TERMS.datetypes), description: text })),
  identifiers: many(identifier).describe("Other identifiers of this same work."),
  related: many(related).describe("Other works, and how this one relates to each."),
  related_identifiers: many(related),
  references: many(z.union([text, entry({ reference: text, ...identified })])),
  funding: many(z.union([z.string(), entry({ funder: organisation, award })])),
  locations: z.union([entry({ features: z.array(location) }), location, z.array(location)]),
  sizes: many(text),
  formats: many(text),
});

/** The custom fields that have a short name. */
export const SHORT_CUSTOM_FIELDS = {
  imprint: entry(clearable({ title: text, isbn: text, place: text, pages: text, edition: text })),
  journal: entry(clearable({ title: text, issn: text, volume: text, issue: text, pages: text })),
  meeting: entry(
    clearable({
      title: text,
      acronym: text,
      dates: text,
      place: text,
      session: text,
      session_part: text,
      url: z.string(),
      identifiers: many(identifier),
    }),
  ),
  thesis: entry(
    clearable({ university: text, department: text, type: text, date_submitted: text, date_defended: text }),
  ),
};

const visibility = z.enum(["public", "restricted"]);
const embargo = z
  .union([z.string(), entry(clearable({ until: text, reason: text, active: z.boolean() }))])
  .meta({ id: "embargo", description: "What is restricted becomes public on the day `until`." })
  .nullable();
const grants = z.record(z.string(), z.enum([...PERMISSIONS, "none"]));

export const MetadataSchema = entry(metadata);

export const RecordFileSchema = entry({
  record: text.describe("The record that this file belongs to: its id, DOI or URL.").nullable(),
  ...metadata,
  ...clearable(SHORT_CUSTOM_FIELDS),
  custom_fields: z.record(z.string(), z.unknown()).describe("The server's own fields, passed through."),
  doi: offering(["managed", "not-needed"])
    .describe("A DOI that the work already has, managed (reserve one) or not-needed.")
    .nullable(),
  access: z.union([visibility, entry({ record: visibility, files: visibility, embargo, status: added })]),
  embargo,
  metadata_only: z.boolean().describe("Whether the record has no files."),
  default_preview: text.describe("The file that the record's page shows first.").nullable(),
  community: text.describe("The community to submit to: its slug or id.").nullable(),
  share: entry({
    people: grants.describe("By user name or e-mail."),
    groups: grants,
    links: many(
      entry({
        name: text,
        permission: z.enum([...LINK_PERMISSIONS, "none"]),
        expires: text.describe("YYYY-MM-DD, or days from the link's creation such as 30d."),
      }),
    ),
  }),
  metadata: MetadataSchema.describe("The server's own form. Descriptions are HTML here."),
  pids: z.record(z.string(), entry({ identifier: text, provider: z.string(), client: added }).nullable()),
  files: entry({
    enabled: z.boolean(),
    default_preview: text.nullable(),
    order: z.array(text),
    count: added,
    total_bytes: added,
    entries: added,
  }),
  $schema: added,
});

/** A record as an object: the short form, the server's own, or a mix. */
export type RecordData = z.input<typeof RecordFileSchema>;

/** The record file's JSON Schema, for editors. */
export function jsonSchema(): Record<string, unknown> {
  const { $schema, ...schema } = z.toJSONSchema(RecordFileSchema, { target: "draft-7", io: "input" });
  return { $schema, title: "Record file of rdm-repo", ...schema };
}
