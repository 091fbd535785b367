import type { Problem } from "../../errors.js";

/** What reading learnt about the sources that are in another tool's format. Later steps of a deposit need it. */
export interface ForeignSources {
  /** The keys of `metadata` that no source names, and that hold a default such as the type `software`. */
  defaults: string[];
  /** Whether the publication date comes from such a file, where it is the date of one particular release. */
  hasReleaseDate: boolean;
  /** Rewords a problem so that its advice names the keys of the file that it is in. */
  advise(problem: Problem): Problem;
}
