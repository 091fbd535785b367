import path from "node:path";
import type { LocalFile } from "../../../sdk/transfer/sources/types.js";
import { isHidden } from "../../record-summary.js";

/** The pattern that leaves out what a file manager hides. */
export const HIDDEN = ".*";

/** The names of the hidden files among these, and inside those that are zips. */
export function hiddenNames(files: readonly LocalFile[]): string[] {
  const namesIn = (file: LocalFile) =>
    file.kind === "zip" ? file.sources.map((source) => path.relative(file.path, source.path)) : [file.key];
  return files.flatMap(namesIn).filter(isHidden);
}

/** What to remember of a file so that its upload can go on later, with no more in it than was agreed to. */
export function uploadSource(file: LocalFile) {
  const zip = file.kind === "zip";
  return { key: file.key, path: file.path, zip, skipHidden: zip && hiddenNames([file]).length === 0 };
}
