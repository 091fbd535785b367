/** A vocabulary entry. A read adds its `title`, by language. */
export interface Term {
  id: string;
  title?: Record<string, string>;
}

export interface Identifier {
  scheme: string;
  identifier: string;
}

/** A creator or a contributor. */
export interface Party {
  person_or_org: {
    type: "personal" | "organizational";
    family_name?: string;
    given_name?: string;
    name?: string;
    identifiers?: Identifier[];
  };
  role?: Term;
  affiliations?: { id?: string; name?: string }[];
}

/** A standard licence has an `id`; a custom one has a `title`. */
export interface Licence {
  id?: string;
  title?: Record<string, string>;
  description?: Record<string, string>;
  link?: string;
}

export interface Funding {
  funder: { id?: string; name?: string };
  award?: { id?: string; number?: string; title?: Record<string, string>; identifiers?: Identifier[] };
}

/** A record's `metadata`, in the server's own form. Descriptions are HTML. */
export interface Metadata {
  title?: string;
  additional_titles?: { title: string; type: Term; lang?: Term }[];
  description?: string;
  additional_descriptions?: { description: string; type: Term; lang?: Term }[];
  resource_type?: Term;
  creators?: Party[];
  contributors?: Party[];
  publication_date?: string;
  dates?: { date: string; type: Term; description?: string }[];
  languages?: Term[];
  identifiers?: Identifier[];
  related_identifiers?: (Identifier & { relation_type: Term; resource_type?: Term })[];
  references?: { reference: string; scheme?: string; identifier?: string }[];
  subjects?: { id?: string; subject?: string; scheme?: string }[];
  funding?: Funding[];
  rights?: Licence[];
  copyright?: string;
  publisher?: string;
  version?: string;
  sizes?: string[];
  formats?: string[];
  locations?: { features: Record<string, unknown>[] };
}

export type CustomFields = Record<string, unknown>;

export type Visibility = "public" | "restricted";

export interface Access {
  record: Visibility;
  files: Visibility;
  embargo?: { active: boolean; until?: string | null; reason?: string | null };
}

/** The whole of what a save sends. */
export interface RecordBody {
  metadata: Metadata;
  custom_fields?: CustomFields;
  access?: Access;
  pids?: Record<string, { provider?: string; identifier?: string; client?: string }>;
  files?: { enabled: boolean; default_preview?: string | null; order?: string[] };
}
