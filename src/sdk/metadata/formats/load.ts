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

function citationSyntax(text: string, file: string): "BibTeX" | "RIS" | undefined {
  if (/\.bib(tex)?$/i.test(file) || /^\s*@\w+\s*\{/.test(text)) return "BibTeX";
  return /\.ris$/i.test(file) || /^\s*TY {2}- /.test(text) ? "RIS" : undefined;
}

function onlyCitation(citations: Tree[], file: string): LoadedSource {
  const [tree] = citations;
  if (isBranch(tree) && citations.length === 1) return { tree, file, format: "citation" };
  throw unreadable({ file }, `It holds ${citations.length} citations. Export only the work that the record is about.`);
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
  const syntax = citationSyntax(text, file);
  if (syntax) return onlyCitation(await (await import("./citation-files.js")).parseCitations(text, syntax, file), file);
  const tree = await parseText(text, file, findings);
  if (Array.isArray(tree) && isBranch(tree[0]) && formatOf(tree[0]) === "citation") return onlyCitation(tree, file);
  // A new file can be all comments, and then lacks its fields like any other.
  return isNull(tree) && text.includes("#") ? { tree: {}, file } : asMap(tree, file);
}
