import type { Problem } from "../errors.js";
import type { Profile } from "../profile.js";
import type { RecordData } from "./schema.js";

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

/**
 * The fields that an input names, in the server's form. A field is one key of one section, such as `metadata.title`,
 * `access.embargo` or `pids.doi`. One that is left out is kept, and `null` clears it.
 */
export type RecordPatch = {
  [Section in keyof RecordBody]?: {
    [Field in keyof NonNullable<RecordBody[Section]>]?: NonNullable<RecordBody[Section]>[Field] | null;
  };
};

export type LinkPermission = "view" | "preview" | "edit";
export type Permission = LinkPermission | "manage";

/** The record file's `share`. */
export interface ShareInput {
  /** By user name, e-mail or id. `none` revokes. */
  people?: Record<string, Permission | "none">;
  groups?: Record<string, Permission | "none">;
  /** `expires` is a date, or days from the link's creation such as `30d`. */
  links?: { name: string; permission: LinkPermission | "none"; expires?: string }[];
}

export interface Place {
  file?: string;
  line?: number;
  column?: number;
}

/** What one or more record files say. */
export interface RecordInput {
  patch: RecordPatch;
  /** The record that it belongs to: an id, DOI or URL. */
  record?: string;
  /** A slug or an id. `null` asks for no community. */
  community?: string | null;
  /** Whether to reserve a DOI or do without. The record's own DOI is `patch.pids.doi`. */
  doi?: "managed" | "not-needed";
  share?: ShareInput;
  /** What was found while reading. Rules about the whole record come from `validateRecord`. */
  problems: Problem[];
  /** Where a field, named by the server's dotted path, was written; failing that, where its nearest parent was. */
  locate(field: string): Place;
}

export type { RecordData };

/** A record file's path, or a record as an object. */
export type RecordSource = string | RecordData;

/** What a record file says beyond the record's own fields. */
export type RecordExtras = Pick<RecordInput, "record" | "community" | "doi" | "share">;

export interface InitOptions {
  /** Default: the folder's record file, or else `record.yaml` in it. */
  output?: string;
  /** Files to take the metadata from, in place of those that the folder has. */
  meta?: string[];
  set?: string[];
  profile?: Profile;
  signal?: AbortSignal;
}

export interface InitResult {
  file: string;
  /** Whether the file is new. One that was there only gains the fields that it lacked. */
  created: boolean;
  /** The files that were read, and `git`. */
  sources: string[];
  notes: string[];
  /** What was wrong in the sources, or could not be carried over. */
  problems: Problem[];
}
