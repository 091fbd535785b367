import type { Marked, MarkedExtension } from "marked";
import { escapeHtml, textToHtml } from "./html.js";
import { isKeptLink, KEPT_TAGS } from "./html-tags.js";

const TAG = /<(\/?)([a-z][a-z\d]*)(?:\s+[\w-]+(?:=(?:"[^"<>]*"|'[^'<>]*'|[\w%#.-]+)|(?<=nowrap|open)))*\s*\/?>/gi;

/** Tags that the server removes, each with the kept one that comes nearest. An empty name drops the tag. */
const STAND_INS = new Map([
  ["thead", "tbody"],
  ["tfoot", "tbody"],
  ["colgroup", ""],
  ["col", ""],
  ["caption", "caption"],
  ["del", "strike"],
  ["h6", "h5"],
]);

/** Keeps the tags that the server keeps. All else, such as `List<T>` or `a<b and c>d`, is text. */
function keptHtml(html: string): string {
  const text = html.replace(/<!--[\s\S]*?(?:-->|$)/g, "");
  const asText = (part: string) => part.replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  let result = "";
  let from = 0;
  for (const { 0: tag, 1: slash, 2: typedName = "", index } of text.matchAll(TAG)) {
    const name = typedName.toLowerCase();
    const standIn = STAND_INS.get(name);
    if (standIn === undefined && !KEPT_TAGS.has(name)) continue;
    result += asText(text.slice(from, index)) + (standIn === undefined ? tag : standIn && `<${slash}${standIn}>`);
    from = index + tag.length;
  }
  return result + asText(text.slice(from));
}

/** The server keeps no caption, so a table's caption becomes a paragraph above it. */
function withCaptionsAbove(html: string): string {
  const tables = html.split(/(?=<table[\s>])/i).map((part) => {
    const [start, end] = [part.indexOf("<caption>"), part.indexOf("</caption>")];
    if (!/^<table/i.test(part) || start < 0 || end < start) return part;
    const caption = part.slice(start + "<caption>".length, end).trim();
    return `<p>${caption}</p>\n${part.slice(0, start)}${part.slice(end + "</caption>".length)}`;
  });
  return tables.join("").replace(/<(\/?)caption>/g, "&lt;$1caption&gt;");
}

const anchor = (href: string, content: string) =>
  `<a href="${escapeHtml(href).replaceAll('"', "&quot;")}">${content}</a>`;

/** Renders only what the server keeps, so that nothing is lost without a trace. */
const FOR_THE_SERVER: MarkedExtension = {
  tokenizer: {
    // One tilde means "about" far more often than it strikes out.
    del: (source) => (source.startsWith("~~") ? false : undefined),
  },
  renderer: {
    html: ({ text }) => keptHtml(text),
    text: (token) => ("escaped" in token && token.escaped ? keptHtml(token.text) : false),
    hr: () => "",
    checkbox: ({ checked }) => (checked ? "[x] " : "[ ] "),
    image: ({ href, text }) => (isKeptLink(href) ? anchor(href, escapeHtml(text || href)) : escapeHtml(text)),
    link({ href, tokens }) {
      if (tokens.some((token) => token.type === "image")) {
        const words = tokens.map((token) => ("text" in token ? String(token.text) : "")).join("");
        return anchor(href, escapeHtml(words || href));
      }
      if (isKeptLink(href)) return false;
      const words = this.parser.parseInline(tokens);
      return words === escapeHtml(href) ? words : `${words} (${escapeHtml(href)})`;
    },
  },
  hooks: {
    postprocess: (html) =>
      withCaptionsAbove(html)
        .replace(/<\/thead>\n<tbody>/g, "")
        .replace(/<(\/?)thead>/g, "<$1tbody>")
        .replace(/<(\/?)del>/g, "<$1strike>")
        .replace(/<(\/?)h6>/g, "<$1h5>")
        .trim(),
  },
};

/**
 * The one limit on Markdown, in characters that the library has to look at. A megabyte of prose is within it, and so is
 * a paragraph of 10 kB in which every other character is a sign.
 */
const MAX_COST = 50_000_000;
const COST_OF_CHARACTER = 40;
const COST_OF_TABLE_CELL = 50;

const countOf = (signs: RegExp, text: string) => text.length - text.replace(signs, "").length;
const sum = (numbers: number[]) => numbers.reduce((total, number) => total + number, 0);

/** What it costs to find the paragraphs, list items and table cells. */
function costOfBlocks(text: string): number {
  const lines = text.split("\n");
  // The library fills every row of a table up to the width of its head.
  const cells = lines.length * lines.reduce((widest, line) => Math.max(widest, countOf(/\|/g, line)), 0);
  // It reads a line once for each list or quote that the line is in, and reads on from each blank within it.
  const nesting = sum(lines.map((line) => (/^[-+*>\d.)\s]*/.exec(line)?.[0].length ?? 0) * line.length));
  const blanks = sum((text.match(/\s{2,}/g) ?? []).map(({ length }) => length * length));
  // From each line it looks for the end of the block, which takes longest in a quote.
  const blocks = text
    .split(/\n\s*\n/)
    .map((block) => countOf(/\n/g, block) * block.length * (block.includes(">") ? 1 : 0.02));
  return text.length * COST_OF_CHARACTER + cells * COST_OF_TABLE_CELL + nesting + blanks + sum(blocks);
}

/** From each sign that can open a span, the library searches the rest of its paragraph for the sign that closes it. */
function costOfSpans(paragraph: string): number {
  return countOf(/[*_[`~<]/g, paragraph) * paragraph.length;
}

/** The server undoes the escaping in every line before the first tag, and would then remove a text like `<img>`. */
function startingWithTag(html: string): string {
  return html === "" || html.startsWith("<") ? html : `<div>${html}</div>`;
}

function renderIfCheap(marked: Marked, text: string): string | undefined {
  const blocksCost = costOfBlocks(text);
  if (blocksCost > MAX_COST) return undefined;
  // This finds the paragraphs, list items and table cells, and does not yet look inside them.
  const lexer = new marked.Lexer(marked.defaults);
  lexer.blockTokens(text.replace(/\r\n?/g, "\n"));
  const cost = blocksCost + sum(lexer.inlineQueue.map(({ src }) => costOfSpans(src)));
  return cost > MAX_COST ? undefined : startingWithTag(marked.parse(text, { async: false }));
}

/** One line of words in which Markdown would change nothing. */
const PLAIN_SENTENCES = /^\p{L}(?!.*www\.)[\p{L}\p{M}\d ,.;()%-]*(?<! )$/iu;

/** Markdown as HTML that the server keeps, or `undefined` where reading it would take too long. */
export async function renderMarkdown(text: string): Promise<string | undefined> {
  if (text.length * COST_OF_CHARACTER > MAX_COST) return undefined;
  // Most descriptions are like this, and loading the library takes longer than the rest of a check.
  if (PLAIN_SENTENCES.test(text)) return `<p>${text}</p>`;
  const { Marked } = await import("marked");
  try {
    return renderIfCheap(new Marked(FOR_THE_SERVER), text);
  } catch (error) {
    // Thousands of nested quotes or lists exhaust the stack. Nobody means that as Markdown.
    if (error instanceof RangeError) return textToHtml(text);
    throw error;
  }
}

/** `renderMarkdown`, which takes what would cost too much as plain text. */
export async function markdownToHtml(text: string): Promise<string> {
  return (await renderMarkdown(text)) ?? textToHtml(text);
}
