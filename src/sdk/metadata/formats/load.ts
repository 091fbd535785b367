import type { Findings } from "../messages.js";
import { parseText, treeOf, unreadable } from "../read/parse.js";
import { readTextFile } from "../read/text-file.js";
import { type Branch, isBranch, isNull, type Tree } from "../read/tree.js";
import type { RecordSource } from "../types.js";
import { type ForeignFormat, formatOf } from "./detect.js";

export interface LoadedSource {
  tree: Branch;
  /** Missing where the source is an object. */
  file?: string;
  /** Missing for a record file. */
  format?: ForeignFormat;
}

/** An XML declaration, a comment or a tag. A YAML file can start with the merge key `<<`, which is none of them. */
const XML_START = /^\s*<[?!a-z]/i;

function asMap(tree: Tree, file?: string): LoadedSource {
  if (isBranch(tree)) return { tree, file, format: formatOf(tree, file) };
  const isEmpty = isNull(tree) || tree === undefined;
  const reason = isEmpty ? "There is nothing in it." : "It is a list or a text, not `key: value` pairs.";
  const place = file === undefined ? {} : { file, line: 1, column: 1 };
  throw unreadable(place, `${reason} It needs at least a title, a type and creators.`);
}

/** Parses a source, and tells its format. */
export async function loadSource(source: RecordSource, findings: Findings): Promise<LoadedSource> {
  if (typeof source !== "string") return asMap(treeOf(source));
  const file = source;
  const { text, guessed } = await readTextFile(file);
  if (guessed) findings.warn("", "encoding_guessed", {}, { file });
  if (XML_START.test(text)) {
    const { parseDataCiteXml } = await import("./datacite-xml.js");
    return { tree: parseDataCiteXml(text, file), file, format: "DataCite XML" };
  }
  const tree = await parseText(text, file, findings);
  // A new file can be all comments, and then lacks its fields like any other.
  return isNull(tree) && text.includes("#") ? { tree: {}, file } : asMap(tree, file);
}
