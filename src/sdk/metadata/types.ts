import type { Problem } from "../errors.js";
import type { RecordBody } from "../wire/metadata.js";
import type { LinkPermission, Permission } from "../wire/permissions.js";
import type { ForeignSources } from "./formats/sources.js";
import type { RecordData } from "./record-data.js";
/**
 * The fields that an input names, in the server's form. A field is one key of one section, such as `metadata.title`,
 * `access.embargo` or `pids.doi`. One that is left out is kept, and `null` clears it.
 */
export type RecordPatch = {
  [Section in keyof RecordBody]?: {
    [Field in keyof NonNullable<RecordBody[Section]>]?: NonNullable<RecordBody[Section]>[Field] | null;
  };
} & {
  /** Changes to single entries of lists. They are made after the fields above are set. */
  listEdits?: ListEdit[];
};

/** Entries to add to one list, or to remove from it. */
export interface ListEdit {
  action: "add" | "remove";
  /** The list's dotted path in the server's form. */
  path: string;
  /** In the server's form. One to remove needs only as many parts as tell it from the others. */
  entries: unknown[];
  /** The `KEY=VALUE` that asked for it. */
  typed: string;
}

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

/** What one or more record files say, once they are laid over each other. */
export interface RecordInput {
  patch: RecordPatch;
  /** The record that it belongs to: an id, DOI or URL. */
  record?: string;
  /** A slug or an id. `null` asks for no community. */
  community?: string | null;
  /** The other communities of a list. They are asked once the record is published. */
  furtherCommunities?: string[];
  /** For a table: what each of its headings stands for. */
  columns?: Record<string, string>;
  /** Whether to reserve a DOI or do without. The record's own DOI is `patch.pids.doi`. */
  doi?: "managed" | "not-needed";
  share?: ShareInput;
  /** The name that was given beside an affiliation's or a funder's id, by that id, for a server that lacks the id. */
  organizationNames?: Record<string, string>;
  /** What was found while reading. Rules about the whole record come from `validateRecord`. */
  problems: Problem[];
  /** Where a field, named by the server's dotted path, was written; failing that, where its nearest parent was. */
  locate(field: string): Place;
  /** @internal What is known about the files of other tools among the sources. */
  foreign?: ForeignSources;
  /** @internal The sources that are files in our own format. */
  ownFiles?: string[];
}

/** A record file's path, or a record as an object. */
export type RecordSource = string | RecordData;

/** What a record file says beyond the record's own fields. */
export type RecordExtras = Pick<RecordInput, "record" | "community" | "doi" | "share">;
