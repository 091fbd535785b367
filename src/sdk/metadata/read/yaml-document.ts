import { Composer, CST, type Document, isScalar, Lexer, Parser, type YAMLError } from "yaml";
import type { Place } from "../types.js";
import { MAX_DEPTH } from "./limits.js";
import { assertFewEntries, assertFewValues, assertShallow, placer, unreadable } from "./parse.js";

/** What to do about a syntax error, by the YAML library's code for it. */
const FIXES: Record<string, string> = {
  BLOCK_AS_IMPLICIT_KEY: 'If a text holds ": ", put it in quotes; otherwise check the indentation.',
  MULTILINE_IMPLICIT_KEY: "Check the indentation, and that each key has a colon and a space after it.",
  BAD_SCALAR_START: "Put the text in quotes.",
  UNEXPECTED_TOKEN:
    "If a text starts with a quote or a bracket, put all of it in quotes; otherwise check the indentation.",
  TAB_AS_INDENT: "Indent with spaces.",
  BAD_DQ_ESCAPE: "Use single quotes, in which a backslash is itself.",
};

/** Parses token by token, so that a file past the limits is refused before it costs time, memory or the stack. */
function parseDocuments(text: string, placeAt: (offset: number) => Place): Document.Parsed[] {
  const parser = new Parser();
  const tokens: CST.Token[] = [];
  const here = () => placeAt(parser.offset);
  let values = 0;
  for (const lexeme of new Lexer().lex(text)) {
    for (const token of parser.next(lexeme)) tokens.push(token);
    // The stack also holds the document and the value being read.
    if (parser.stack.length > MAX_DEPTH + 2) assertShallow(parser.stack.length, here());
    const collection = parser.stack.findLast(CST.isCollection);
    // The last item is the one being read, and may turn out to be empty.
    if (collection) assertFewEntries(collection.items.length - 1, here);
    const startsValueOrKey = lexeme === CST.SCALAR || /^["'[{*]/.test(lexeme);
    if (startsValueOrKey) assertFewValues(++values, here);
    // What came before a colon was a key.
    if (lexeme === ":") values--;
  }
  tokens.push(...parser.end());
  return [...new Composer({ uniqueKeys: false, schema: "core" }).compose(tokens, true, text.length)];
}

const isUnclosedQuote = (error: YAMLError) => /closing .quote/.test(error.message);

/** Where the first quoted text starts that is never closed. The library reports the place where it gave up. */
function offsetOfOpenQuote(text: string): number | undefined {
  let offset = 0;
  for (const lexeme of new Lexer().lex(text)) {
    const isQuoted = CST.tokenType(lexeme)?.endsWith("quoted-scalar");
    if (isQuoted && (lexeme.length < 2 || lexeme.at(-1) !== lexeme[0])) return offset;
    const isOnlyAMarker = [CST.DOCUMENT, CST.FLOW_END, CST.SCALAR].includes(lexeme);
    if (!isOnlyAMarker) offset += lexeme.length;
  }
  return undefined;
}

/** The start of a line, up to its value: the indentation, any dashes of list entries, and any key. */
const LINE_START = /( *(?:- +)*)((?:[^\s"'#[{][^\n:]*|"[^"\n]*"|'[^'\n]*'):(?: +|(?=\n)))?/y;

/** The offset after the quote that closes the one at `start`, if nothing but a comment follows on that line. */
function endOfQuoted(text: string, start: number): number | undefined {
  const quoteOrEscape = text[start] === '"' ? /\\.|"/gs : /''|'/g;
  quoteOrEscape.lastIndex = start + 1;
  let match = quoteOrEscape.exec(text);
  while (match && match[0].length > 1) match = quoteOrEscape.exec(text);
  if (!match) return undefined;
  const restOfLine = /[ \t]*(?:#.*)?$/my;
  restOfLine.lastIndex = quoteOrEscape.lastIndex;
  return restOfLine.test(text) ? quoteOrEscape.lastIndex : undefined;
}

/** What the line at `offset` starts with. `indent` counts its spaces, and `keyColumn` also the dashes of list entries. */
function lineAt(text: string, offset: number) {
  LINE_START.lastIndex = offset;
  const [start = "", lead = "", key] = LINE_START.exec(text) ?? [];
  const valueStart = offset + start.length;
  const firstOfValue = text[valueStart] ?? "\n";
  const isQuoted = firstOfValue === '"' || firstOfValue === "'";
  const startsUnquotedText = !isQuoted && !"\n#&".includes(firstOfValue);
  const ownerColumn = key ? lead.length : lead.lastIndexOf("-");
  return {
    indent: lead.length - lead.trimStart().length,
    keyColumn: lead.length,
    valueStart,
    isQuoted,
    isBlank: firstOfValue === "\n" && start.trim() === "",
    /** Later lines that are indented further than this continue the line's unquoted text, where a quote means nothing. */
    textIndent: startsUnquotedText ? ownerColumn : Number.POSITIVE_INFINITY,
  };
}

/**
 * Indents the further lines of each quoted text. YAML demands that, but Python's readers do not, so files that other
 * tools accept often lack it. The lines keep their numbers.
 */
function withIndentedQuotes(text: string): string {
  let result = "";
  let textIndent = Number.POSITIVE_INFINITY;
  let offset = 0;
  while (offset < text.length) {
    const line = lineAt(text, offset);
    const continuesText = line.isBlank || line.indent > textIndent;
    if (!continuesText) textIndent = line.textIndent;
    const valueEnd = line.isQuoted && !continuesText ? endOfQuoted(text, line.valueStart) : line.valueStart;
    if (valueEnd === undefined) break;
    const lineEnd = text.indexOf("\n", valueEnd) + 1 || text.length;
    result += text.slice(offset, valueEnd).replace(/\n(?=.)/g, `\n${" ".repeat(line.keyColumn + 1)}`);
    result += text.slice(valueEnd, lineEnd);
    offset = lineEnd;
  }
  return result + text.slice(offset);
}

export interface ParsedYaml {
  document: Document.Parsed;
  /** The text that the document's offsets refer to. It differs from the given one only in its indentation. */
  text: string;
  placeAt(offset: number): Place;
}

/** The one document of a YAML text. A syntax error is thrown, with its place and a fix. */
export function yamlDocument(text: string, file?: string, { mendQuotes = true } = {}): ParsedYaml {
  const placeAt = placer(text, file);
  const documents = parseDocuments(text, placeAt);
  const errors = documents.flatMap((document) => document.errors);
  if (mendQuotes && errors.some(isUnclosedQuote))
    return yamlDocument(withIndentedQuotes(text), file, { mendQuotes: false });
  const [error] = errors;
  if (error) {
    const offset = isUnclosedQuote(error) ? offsetOfOpenQuote(text) : undefined;
    throw unreadable(placeAt(offset ?? error.pos[0]), `${error.message}. ${FIXES[error.code] ?? ""}`.trim());
  }
  const hasContent = ({ contents }: Document.Parsed) => contents && !(isScalar(contents) && contents.value === null);
  const [document = documents[0], second] = documents.filter(hasContent);
  if (second) throw unreadable(placeAt(second.range[0]), "A second document starts here. Keep one record in a file.");
  if (!document) throw unreadable(placeAt(0), "The file is empty.");
  return { document, text, placeAt };
}
