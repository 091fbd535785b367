import type { RepoError } from "../../errors.js";
import type { ProgressOptions } from "../../transfer/types.js";
import type { RepoRecord } from "../../wire/record.js";
import type { Bookmark, Lead } from "../bookmarks.js";
import type { Intent } from "../inspect/intent.js";
import type { FoundBy } from "../types.js";

/** What one record is to become, with what its source remembers of earlier runs. */
export interface Input {
  intent: Intent;
  /** The records that its key or its paths went to before, the surest first. */
  leads?: Lead[];
  /** True if the user gave it a key, so that it may share its title and creators with another dataset. */
  hasKey?: boolean;
  /** True if it is a record of its own. Unlike `new`, this makes that record only once. */
  wantsOwnRecord?: boolean;
  /** Its record, where that is known already. Nothing is then looked for. */
  found?: Found;
  /** The id of the next version's draft, where an earlier attempt has come across it. */
  nextVersionId?: string;
}

/** The record that an input continues, and what led to it. */
export interface Found {
  record: RepoRecord;
  by: FoundBy;
  bookmark?: Bookmark;
  /** True if the record was taken from a search, which may be out of date. */
  isHit?: boolean;
}

/** One input on its way to a record. If it ends with neither `found` nor `error`, it gets a new one. */
export interface Inquiry extends Input {
  leads: Lead[];
  /** Its title and creators, in a form that the server's rewriting does not change. */
  identity: string;
  withSamePaths: RepoRecord[];
  withSameContent: RepoRecord[];
  error?: RepoError;
}

export interface ResolveOptions extends ProgressOptions {
  /** The id of the user. Without it, only a record that is named can be found. */
  user?: string;
  atOnce?: number;
  /** The ids of the records of inputs that have left the list, such as rows that were taken out of a table. */
  leftBehind?: readonly string[];
  /** A search has to show all that was written until this time. */
  writtenAt?: number;
  /** Called when the search begins. For a single input, that means that its record is likely to be new. */
  onSearch?(): void;
}
