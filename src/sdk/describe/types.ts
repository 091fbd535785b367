import type { RepoClient } from "../client.js";
import type { OrcidOptions } from "../endpoints/orcid.js";
import type { Problem } from "../errors.js";
import type { RecordData } from "../metadata/record-data.js";
import type { Profile } from "../profile.js";

export interface LookUpOptions extends OrcidOptions {
  /** The server that is asked for its records and names, and whose vocabularies are linked to. */
  client?: RepoClient;
  /** Default: the client's. */
  profile?: Profile;
}

export interface WorkOptions extends LookUpOptions {
  /** Makes the work's DOI the record's own. Otherwise it is a related work, and the server gives the record a DOI. */
  takeDoi?: boolean;
}

/** Metadata that was found, for a person to read before it is deposited. */
export interface Description {
  /** In the form of a record file. */
  data: RecordData;
  /** What was guessed, linked or left out. */
  problems: Problem[];
}

export interface InitOptions extends WorkOptions {
  /** Default: the folder's record file, or else `record.yaml` in it. */
  output?: string;
  /** Files to take the metadata from, in place of those that the folder has. */
  meta?: string[];
  /** The text of a byline, or of a list of names or ORCIDs. */
  authors?: string;
  /** The same work, as a DOI, a record of the client's server, or a BibTeX, RIS or CSL JSON file. */
  from?: string;
  /** The paper that the data belongs to, as a DOI or in any other way that `from` takes. */
  forPaper?: string;
  /** Lets these three replace the values that the file has. */
  overwrite?: boolean;
  set?: string[];
}

export interface InitResult {
  file: string;
  /** Whether the file is new. One that was there only gains what it lacked. */
  created: boolean;
  /** The files and works that were read, and `git`. */
  sources: string[];
  notes: string[];
  /** What was wrong in the sources, or was guessed, linked or left out. */
  problems: Problem[];
}
