import type { DepositOptions, DepositPlan, DepositPreview, DepositResult } from "../deposit/types.js";

export interface RepositoryOptions extends DepositOptions {
  /** A folder of the git repository. Default: the current folder. */
  dir?: string;
  /** The project's name, with which an archive's name begins. Default: the name of the remote `origin`, or of the folder. */
  project?: string;
}

/** `paths` add the release's assets. A version holds only its own files, unless `keep` is set. */
export interface TagOptions extends RepositoryOptions {
  /** Default: the tag that is checked out. */
  tag?: string;
  /** The release's notes, in Markdown. Default: the message of the tag, if it is annotated. */
  notes?: string;
  /** `false` deposits only the `paths`. */
  archive?: boolean;
  /** The name of the archive and of the folder in it, without `.zip`. Default: `PROJECT-TAG`. */
  archiveName?: string;
  /** Archives the commit that is checked out, with the metadata files as they are on disk. `tag` only names the version. */
  checkedOut?: boolean;
}

export type TagResult = { tag: string } & (DepositResult | DepositPreview);

export interface AllTagsOptions extends Omit<RepositoryOptions, "paths" | "onPlan" | "writeId"> {
  /** Only the tags that match this pattern, such as `v*`. Default: all that hold a digit. */
  match?: string;
  /** Called once all tags have been checked, before the first write. Throw to stop. */
  onPlan?(plans: ({ tag: string } & DepositPlan)[]): void | Promise<void>;
  /** Called when a tag has been archived. */
  onReleased?(result: TagResult): void;
}

export type PrepareReleaseOptions = Omit<RepositoryOptions, "paths" | "project">;

/** `file` is the `CITATION.cff` that has the DOI, or that would get it. */
export type PreparedRelease = { file: string } & (DepositResult | DepositPreview);
