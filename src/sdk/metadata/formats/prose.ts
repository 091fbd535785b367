import type { Leaf } from "../read/tree.js";
import { escapeHtml, textToHtml } from "../values/html.js";

// CITATION.cff, CodeMeta and DataCite define their descriptions as plain text, yet many files have HTML in them.

const BLOCK_NAMES = "blockquote|div|h[1-6]|hr|li|ol|p|pre|table|tbody|td|th|thead|tr|ul";
const INLINE_NAMES = "a|abbr|b|br|code|em|i|img|span|strong|sub|sup|u";
const ATTRIBUTE = /\s+[\w:-]+\s*=\s*(?:"[^"<]*"|'[^'<]*'|[^\s"'<>]+)/.source;
const TAG = new RegExp(`(</?(?:${BLOCK_NAMES}|${INLINE_NAMES})(?:${ATTRIBUTE})*\\s*/?>)`, "i");
const BLOCK_TAG = new RegExp(`<(?:${BLOCK_NAMES})\\b`, "i");

/** A text that only mentions a tag, as in "the <table> element", has no closing tag and no line break. */
const SIGN_OF_HTML = new RegExp(`<br\\s*/?>|</(?:${BLOCK_NAMES}|${INLINE_NAMES})>`, "i");

/** Keeps the tags and the entities, and escapes the rest, such as the < of "p < 0.05". */
function escapeAroundTags(text: string): string {
  const escaped = (part: string) => escapeHtml(part).replace(/&amp;(?=#?\w+;)/g, "&");
  // Splitting by a pattern with one group puts the tags at the odd positions.
  return text
    .split(TAG)
    .map((part, i) => (i % 2 === 1 ? part : escaped(part)))
    .join("");
}

function proseToHtml(text: string): string {
  // These formats wrap their lines, so only a blank line or a list item starts a new one.
  if (!SIGN_OF_HTML.test(text)) return textToHtml(text.replace(/(?<=\S)[ \t]*\n[ \t]*(?=[^\s*•-])/g, " "));
  const html = escapeAroundTags(text);
  if (BLOCK_TAG.test(html)) return html;
  const paragraphs = html.split(/\n[ \t]*\n/).filter((paragraph) => paragraph.trim());
  return paragraphs.map((paragraph) => `<p>${paragraph.trim()}</p>`).join("\n");
}

/** A description as the HTML that the server takes. */
export function asHtml(text: Leaf | undefined): Leaf | undefined {
  return text?.with(proseToHtml(text.text));
}

/** A title without the tags of `<i>Daphnia</i>` or `CO<sub>2</sub>`, which the server would show as text. */
export function withoutTags(text: Leaf | undefined): Leaf | undefined {
  if (!text || !SIGN_OF_HTML.test(text.text)) return text;
  const parts = text.text.replace(/<br\s*\/?>/gi, " ").split(TAG);
  return text.with(parts.filter((_, i) => i % 2 === 0).join(""));
}
