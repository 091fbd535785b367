import { plugins } from "@citation-js/core";
import "@citation-js/plugin-bibtex";
import "@citation-js/plugin-ris";
import { treeOf, unreadable } from "../read/parse.js";
import type { Tree } from "../read/tree.js";

// The parser is told the syntax. Left to guess, it would take an address for something to fetch.

function bibtexCitations(text: string): Record<string, unknown>[] {
  const entries = plugins.input.data(text, "@biblatex/text");
  return entries.map((entry) => {
    const [citation] = plugins.input.chain(entry, { forceType: "@biblatex/entry+object", generateGraph: false });
    // CSL has no place for these, so the parser leaves them out.
    const { copyright, license = copyright } = entry.properties;
    return { ...citation, copyright: license };
  });
}

function risCitations(text: string): Record<string, unknown>[] {
  // The parser passes over a line whose tag is not spelt exactly, as after a paste, or the last one without its space.
  const complete = `${text.replace(/\r\n?/g, "\n").replace(/^([A-Z][A-Z\d])[ \u00a0]{1,2}\p{Pd}[ \u00a0]?/gmu, "$1  - ")}\n`;
  return plugins.input.chain(complete, { forceType: "@ris/file", generateGraph: false });
}

/** The entries of a BibTeX or RIS file, as CSL JSON. */
export function parseCitations(text: string, syntax: "BibTeX" | "RIS", file: string): Tree[] {
  let citations: Record<string, unknown>[];
  try {
    citations = syntax === "BibTeX" ? bibtexCitations(text) : risCitations(text);
  } catch (error) {
    const [reason] = (error as Error).message.split(/:?\n/);
    throw unreadable({ file }, `It is not valid ${syntax} (${reason}). Export the citation again.`);
  }
  return citations.map((citation) => treeOf(citation, { file }));
}
