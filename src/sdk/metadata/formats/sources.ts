import type { Problem } from "../../errors.js";

/** What reading learnt about values that no record file states. The later steps of a deposit need it. */
export interface ForeignSources {
  /** The keys of `metadata` that hold a default, such as the type `software`. A record that has a value keeps it. */
  defaults: string[];
  /** Whether the publication date comes from another tool's file, where it is the date of one particular release. */
  hasReleaseDate?: boolean;
  /** Whether the community comes from a `.zenodo.json`, where it is a wish that does not hold up publishing. */
  communityIsOptional?: boolean;
  /** Rewords a problem so that its advice names the keys of the file that it is in. */
  advise?(problem: Problem): Problem;
}
