import * as z from "zod";
import { callback, flag, text } from "../arguments.js";
import { DepositOptions, type DepositPlan, type DepositPreview, type DepositResult } from "../deposit/types.js";

export const RepositoryOptions = z.object({
  ...DepositOptions.shape,
  /** A folder of the git repository. Default: the current folder. */
  dir: text.optional(),
  /** The project's name, with which an archive's name begins. Default: the name of the remote `origin`, or of the folder. */
  project: text.optional(),
});
export type RepositoryOptions = z.infer<typeof RepositoryOptions>;

/** `paths` add the release's assets. A version holds only its own files, unless `keep` is set. */
export const TagOptions = z.object({
  ...RepositoryOptions.shape,
  /** Default: the tag that is checked out. */
  tag: text.optional(),
  /** The release's notes, in Markdown. Default: the message of the tag, if it is annotated. */
  notes: text.optional(),
  /** `false` deposits only the `paths`. */
  archive: flag.optional(),
  /** The name of the archive and of the folder in it, without `.zip`. Default: `PROJECT-TAG`. */
  archiveName: text.optional(),
  /** Archives the commit that is checked out, with the metadata files as they are on disk. `tag` only names the version. */
  checkedOut: flag.optional(),
});
export type TagOptions = z.infer<typeof TagOptions>;

export type TagResult = { tag: string } & (DepositResult | DepositPreview);

export const AllTagsOptions = z.object({
  ...RepositoryOptions.omit({ paths: true, onPlan: true, writeId: true }).shape,
  /** Only the tags that match this pattern, such as `v*`. Default: all that hold a digit. */
  match: text.optional(),
  /** Called once all tags have been checked, before the first write. Throw to stop. */
  onPlan: callback<(plans: ({ tag: string } & DepositPlan)[]) => void | Promise<void>>().optional(),
  /** Called when a tag has been archived. */
  onReleased: callback<(result: TagResult) => void>().optional(),
});
export type AllTagsOptions = z.infer<typeof AllTagsOptions>;

export const PrepareReleaseOptions = z.object({
  ...RepositoryOptions.omit({ paths: true, project: true }).shape,
});
export type PrepareReleaseOptions = z.infer<typeof PrepareReleaseOptions>;

/** `file` is the `CITATION.cff` that has the DOI, or that would get it. */
export type PreparedRelease = { file: string } & (DepositResult | DepositPreview);
