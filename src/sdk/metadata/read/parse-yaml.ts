import { Composer, CST, type Document, isAlias, isMap, isScalar, isSeq, Lexer, type Node, Parser } from "yaml";
import type { Findings } from "../messages.js";
import type { Place } from "../types.js";
import { takeLongLists } from "./long-list.js";
import { addKey, assertShallow, MOST_DEPTH, placer, unreadable } from "./parse.js";
import { type Branch, isBranch, Leaf, placed, put, type Tree } from "./tree.js";

/** How much aliases may add to a file: in values, with a long text counting as several. */
const MOST_ALIASED = 100_000;

const QUOTE_IT = 'If a text holds ": ", put it in quotes; otherwise check the indentation.';
const FIXES: Record<string, string> = {
  BLOCK_AS_IMPLICIT_KEY: QUOTE_IT,
  MULTILINE_IMPLICIT_KEY: "Check the indentation, and that each key has a colon and a space after it.",
  BAD_SCALAR_START: "Put the text in quotes.",
  UNEXPECTED_TOKEN:
    "If a text starts with a quote or a bracket, put all of it in quotes; otherwise check the indentation.",
  TAB_AS_INDENT: "Indent with spaces.",
  BAD_DQ_ESCAPE: "Use single quotes, in which a backslash is itself.",
};

/** Parses token by token, so that deep nesting is refused before it costs time or the stack. */
export function yamlDocument(text: string, at = placer(text, undefined)): Document.Parsed {
  const parser = new Parser();
  const tokens: CST.Token[] = [];
  for (const lexeme of new Lexer().lex(text)) {
    for (const token of parser.next(lexeme)) tokens.push(token);
    // The stack also holds the document and the value being read.
    if (parser.stack.length > MOST_DEPTH + 2) assertShallow(parser.stack.length, at(parser.offset));
  }
  tokens.push(...parser.end());
  const all = [...new Composer({ uniqueKeys: false, schema: "core" }).compose(tokens, true, text.length)];
  const [error] = all.flatMap((document) => document.errors);
  if (error) {
    // An open quote is noticed at the end of the file, far from where the mistake is.
    const offset = /closing .quote/.test(error.message) ? openQuote(text) : undefined;
    throw unreadable(at(offset ?? error.pos[0]), `${error.message}. ${FIXES[error.code] ?? ""}`.trim());
  }
  const [first = all[0], second] = all.filter(
    ({ contents }) => contents && !(isScalar(contents) && contents.value === null),
  );
  if (second) throw unreadable(at(second.range[0]), "A second document starts here. Keep one record in a file.");
  if (!first) throw unreadable(at(0), "The file is empty.");
  return first;
}

function openQuote(text: string): number | undefined {
  let offset = 0;
  for (const lexeme of new Lexer().lex(text)) {
    const type = CST.tokenType(lexeme);
    if (type?.endsWith("quoted-scalar") && (lexeme.length < 2 || lexeme.at(-1) !== lexeme[0])) return offset;
    if (![CST.DOCUMENT, CST.FLOW_END, CST.SCALAR].includes(lexeme)) offset += lexeme.length;
  }
  return undefined;
}

export function parseYaml(source: string, file: string | undefined, findings: Findings): Tree {
  const { rest: text, lists } = takeLongLists(source, file);
  const at = placer(source, file);
  const anchors = new Map<string, Node>();
  let aliased = 0;
  const startOf = (node: unknown, otherwise: Place) => {
    const offset = (node as Node | null)?.range?.[0];
    return offset === undefined ? otherwise : at(offset);
  };

  function convert(node: unknown, place: Place, depth: number, viaAlias: boolean): Tree {
    assertShallow(depth, place);
    if (viaAlias) aliased += 1 + (isScalar(node) ? (node.source?.length ?? 0) / 50 : 0);
    if (aliased > MOST_ALIASED)
      throw unreadable(place, "The aliases (*name) multiply to more than a record can hold. Write the values out.");
    if (isAlias(node)) {
      const target = anchors.get(node.source);
      if (target) return convert(target, place, depth, true);
      throw unreadable(
        place,
        `There is no anchor &${node.source}. If the * is part of a text, put the text in quotes.`,
      );
    }
    if (!isScalar(node) && !isMap(node) && !isSeq(node)) return new Leaf(null, place);
    if (node.anchor && !viaAlias) anchors.set(node.anchor, node);
    if (isSeq(node))
      return placed(
        node.items.map((item) => convert(item, startOf(item, place), depth + 1, viaAlias)),
        place,
      );
    if (isScalar(node)) {
      const { value, source, type, comment } = node;
      // `title: Run #3` loses its end to a comment, and nobody would write a comment like that.
      if (type === "PLAIN" && comment && /^[^\s#]/.test(comment) && text.startsWith(" #", node.range?.[1])) {
        findings.warn("", "comment_cut", { rest: `#${comment.split("\n")[0]}` }, place);
      }
      if (value === null || typeof value === "string") return new Leaf(value, place);
      return new Leaf(typeof value === "number" || typeof value === "boolean" ? value : String(source), place, source);
    }
    const branch: Branch = placed({}, place);
    const merged: Tree[] = [];
    for (const { key, value } of node.items) {
      const keyPlace = startOf(key, place);
      if (!isScalar(key))
        throw unreadable(keyPlace, "A key must be a word. If this is text with braces, put it in quotes.");
      const tree = (depth === 0 && lists.get(key.source ?? "")) || convert(value, keyPlace, depth + 1, viaAlias);
      if (key.source === "<<") merged.push(...(Array.isArray(tree) ? tree : [tree]));
      else addKey(branch, key.source ?? "", tree, findings);
    }
    for (const [key, value] of merged.filter(isBranch).flatMap(Object.entries)) {
      if (!Object.hasOwn(branch, key)) put(branch, key, value);
    }
    return branch;
  }

  const { contents } = yamlDocument(text, at);
  return convert(contents, startOf(contents, at(0)), 0, false);
}
