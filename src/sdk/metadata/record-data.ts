import type { Visibility } from "../wire/metadata.js";
import type { LinkPermission, Permission } from "../wire/permissions.js";

// The types of a record file's content, for programs that give a record as an object.

/** A number is taken as it is spelt. */
export type TextData = string | number;
/** One value can stand where a list is expected. */
export type OneOrMany<T> = T | T[];
/** `null` clears a field. */
export type Clearable<T> = { [Key in keyof T]?: T[Key] | null };
/** Keys that the server adds to a record that it returns. They are accepted and ignored. */
export type AddedByServer<Key extends string> = { [Name in Key]?: unknown };

/** An English text, or a text by language. */
export type TranslatedData = TextData | Record<string, TextData>;
/** An entry of one of the server's vocabularies. */
export type TermData = string | ({ id?: string } & AddedByServer<"title">);

/** `id` and `identifier` are the same. The scheme is needed only where the identifier does not show it. */
export type IdentifierParts = { id?: TextData; identifier?: TextData; scheme?: string };
export type IdentifierData = TextData | IdentifierParts;

/** An affiliation or a funder: a name or a ROR id. */
export type OrganizationData =
  string | ({ id?: TextData; ror?: TextData; name?: TextData } & AddedByServer<"identifiers">);

export type PersonOrOrgData = {
  type?: "personal" | "organizational";
  /** A person, as "Family, Given". An ORCID may follow in brackets. */
  name?: TextData;
  family_name?: TextData;
  given_name?: TextData;
  /** An organisation's name, in place of a person's. */
  organization?: TextData;
  orcid?: TextData;
  isni?: TextData;
  gnd?: TextData;
  ror?: TextData;
  identifiers?: OneOrMany<IdentifierData>;
};

/** A creator or a contributor. */
export type PartyData = PersonOrOrgData & {
  person_or_org?: PersonOrOrgData;
  role?: TermData;
  affiliation?: OneOrMany<OrganizationData>;
  affiliations?: OneOrMany<OrganizationData>;
};

export type LicenceData =
  | string
  | ({ id?: string; title?: TranslatedData; description?: TranslatedData; link?: string } & AddedByServer<
      "icon" | "props"
    >);

export type SubjectData =
  | TextData
  | ({ id?: TextData; subject?: TextData } & AddedByServer<"scheme" | "title" | "props" | "identifiers" | "synonyms">);

export type RelatedWorkData = IdentifierParts & {
  relation?: TermData;
  relation_type?: TermData;
  type?: TermData;
  resource_type?: TermData;
};

export type AwardData = {
  id?: TextData;
  number?: TextData;
  title?: TranslatedData;
  acronym?: TextData;
  program?: TextData;
  url?: string;
  identifiers?: OneOrMany<IdentifierData>;
} & AddedByServer<"subjects" | "organizations">;

export type FundingData = { funder?: OrganizationData; award?: TextData | AwardData };

export type LocationData = {
  place?: TextData;
  description?: TextData;
  lat?: number;
  lon?: number;
  geometry?: unknown;
  identifiers?: OneOrMany<IdentifierData>;
};

/** The keys that can stand at the top of a record file and under `metadata`. */
export type MetadataData = Clearable<{
  title: TextData;
  type: TermData;
  resource_type: TermData;
  creators: OneOrMany<string | PartyData>;
  contributors: OneOrMany<string | PartyData>;
  /** Markdown. Under `metadata`, HTML. */
  description: TextData;
  description_file: string;
  date: TextData;
  publication_date: TextData;
  version: TextData;
  publisher: TextData;
  license: OneOrMany<LicenceData>;
  rights: OneOrMany<LicenceData>;
  copyright: TextData;
  keywords: OneOrMany<TextData>;
  subjects: OneOrMany<SubjectData>;
  languages: OneOrMany<TermData>;
  additional_titles: OneOrMany<TextData | { title?: TextData; type?: TermData; lang?: TermData }>;
  additional_descriptions: OneOrMany<{ description?: TextData; type?: TermData; lang?: TermData }>;
  dates: OneOrMany<{ date?: TextData; type?: TermData; description?: TextData }>;
  identifiers: OneOrMany<IdentifierData>;
  related: OneOrMany<RelatedWorkData>;
  related_identifiers: OneOrMany<RelatedWorkData>;
  references: OneOrMany<TextData | ({ reference?: TextData } & IdentifierParts)>;
  funding: OneOrMany<string | FundingData>;
  locations: OneOrMany<string | LocationData> | { features?: (string | LocationData)[] };
  sizes: OneOrMany<TextData>;
  formats: OneOrMany<TextData>;
}>;

export type TextParts<Key extends string> = Clearable<Record<Key, TextData>>;

/** The custom fields that have a key of their own in a record file. */
export type VenueData = Clearable<{
  journal: TextParts<"title" | "issn" | "volume" | "issue" | "pages">;
  imprint: TextParts<"title" | "isbn" | "place" | "pages" | "edition">;
  meeting: TextParts<"title" | "acronym" | "dates" | "place" | "session" | "session_part"> &
    Clearable<{ url: string; identifiers: OneOrMany<IdentifierData> }>;
  thesis: TextParts<"university" | "department" | "type" | "date_submitted" | "date_defended">;
}>;

/** The day on which it ends, or that day and a reason. */
export type EmbargoData = string | Clearable<{ until: TextData; reason: TextData; active: boolean }> | null;

/** What a record file says besides the fields that describe the work. */
export type SettingsData = {
  /** The record that this file belongs to: its id, DOI or URL. */
  record?: TextData | null;
  /** A DOI that the work already has, `managed` to reserve one, or `not-needed`. */
  doi?: string | null;
  access?: Visibility | ({ record?: Visibility; files?: Visibility; embargo?: EmbargoData } & AddedByServer<"status">);
  embargo?: EmbargoData;
  metadata_only?: boolean;
  default_preview?: TextData | null;
  community?: OneOrMany<TextData> | null;
  /** For a table: the key that each of its own headings stands for. */
  columns?: Record<string, TextData>;
  share?: {
    people?: Record<string, Permission | "none">;
    groups?: Record<string, Permission | "none">;
    links?: OneOrMany<{ name?: TextData; permission?: LinkPermission | "none"; expires?: TextData }>;
  };
  pids?: Record<string, ({ identifier?: TextData; provider?: string } & AddedByServer<"client">) | null>;
  files?: { enabled?: boolean; default_preview?: TextData | null; order?: TextData[] } & AddedByServer<
    "count" | "total_bytes" | "entries"
  >;
};

/** A record as an object: the short form, the server's own, or a mix. */
export type RecordData = MetadataData &
  VenueData &
  SettingsData & { metadata?: MetadataData; custom_fields?: Record<string, unknown>; $schema?: unknown };
