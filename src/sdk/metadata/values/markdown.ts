import { DomUtils, parseDocument } from "htmlparser2";
import type { MarkedExtension } from "marked";
import { escapeHtml, textToHtml } from "./html.js";
import { htmlKey } from "./html-key.js";
import { isKeptLink, KEPT_TAGS } from "./html-tags.js";

const TAG = /<\/?([a-z][a-z\d]*)(?:\s+[\w-]+=(?:"[^"<>]*"|'[^'<>]*'))*\s*\/?>/gi;

/** Keeps the tags that the server keeps. All else, such as `List<T>` or `a<b and c>d`, is text. */
function keptHtml(html: string): string {
  const text = html.replace(/<!--[\s\S]*?(?:-->|$)/g, "");
  const asText = (part: string) => part.replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  let result = "";
  let from = 0;
  for (const { 0: tag, 1: name = "", index } of text.matchAll(TAG)) {
    if (!KEPT_TAGS.has(name.toLowerCase())) continue;
    result += asText(text.slice(from, index)) + tag;
    from = index + tag.length;
  }
  return result + asText(text.slice(from));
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
      html
        .replace(/<\/thead>\n<tbody>/g, "")
        .replace(/<(\/?)thead>/g, "<$1tbody>")
        .replace(/<(\/?)del>/g, "<$1strike>")
        .replace(/<(\/?)h6>/g, "<$1h5>")
        .trim(),
  },
};

export async function markdownToHtml(text: string): Promise<string> {
  const { Marked } = await import("marked");
  try {
    return await new Marked(FOR_THE_SERVER).parse(text);
  } catch (error) {
    // Thousands of nested quotes or lists exhaust the stack. Nobody means that as Markdown.
    if (error instanceof RangeError) return textToHtml(text);
    throw error;
  }
}

type HtmlNode = ReturnType<typeof parseDocument>["children"][number];
type Element = Extract<HtmlNode, { attribs: unknown }>;

/** Thrown inside `htmlToMarkdown` for what Markdown cannot say. */
class Unsayable extends Error {}

const DELIMITERS: Record<string, string> = { strong: "**", b: "**", em: "*", i: "*", strike: "~~" };
const INLINE = new Set([...Object.keys(DELIMITERS), "a", "br", "code", "span", "sub", "sup", "u"]);

function escapeText(text: string): string {
  return text
    .replace(/[ \t\r\n]+/g, " ")
    .replace(
      /[\\`*[\]]|<(?=\S)|&(?=#?\w+;)|~(?=~)|(?<![a-z\d])_|_(?![a-z\d])|:(?=\/\/)|(?<=\bwww)\.|(?<=\S)@/gi,
      "\\$&",
    );
}

function inline(nodes: HtmlNode[]): string {
  const parts = nodes.map((node, i) => {
    if (DomUtils.isText(node)) return escapeText(node.data);
    if (!DomUtils.isTag(node)) return "";
    const { name, attribs, children } = node;
    if (!INLINE.has(name) || Object.keys(attribs).some((key) => key !== "href")) throw new Unsayable();
    if (name === "br") return "<br>";
    const words = DomUtils.textContent(node);
    if (name === "code" && /^[^`\s]([^`\n]*[^`\s])?$/.test(words) && !children.some(DomUtils.isTag))
      return `\`${words}\``;
    const content = inline(children);
    if (name === "span" || (name === "a" && !attribs.href)) return content;
    if (name === "a") {
      const href = attribs.href ?? "";
      if (!/^(?:https?:|mailto:)[^\s()<>\\"]+$/.test(href) || /&\w+;/.test(href)) throw new Unsayable();
      return words === href ? `<${href}>` : `[${content}](${href})`;
    }
    // A delimiter works only where it hugs a word and stands clear of its neighbours; a tag works anywhere.
    const [before, after] = [nodes[i - 1], nodes[i + 1]];
    const clear =
      (!before || (DomUtils.isText(before) && /[\s(]$/.test(before.data))) &&
      (!after || (DomUtils.isText(after) && /^[\s.,;:?)]/.test(after.data)));
    const delimiter = clear && /^[\p{L}\d](.*[\p{L}\d.:?!)])?$/u.test(content) ? DELIMITERS[name] : undefined;
    return delimiter ? delimiter + content + delimiter : `<${name}>${content}</${name}>`;
  });
  return parts.join("");
}

function paragraph(nodes: HtmlNode[]): string {
  return inline(nodes)
    .trim()
    .replace(/^[#>+-]/, "\\$&")
    .replace(/^(\d+)([.)])/, "$1\\$2");
}

function block(element: Element): string {
  const { name, attribs, children } = element;
  if (Object.keys(attribs).length > 0) throw new Unsayable();
  if (name === "p" || name === "div") return blocks(children).join("\n\n");
  if (/^h[1-5]$/.test(name)) return `${"#".repeat(Number(name[1]))} ${inline(children).trim().replace(/#$/, "\\#")}`;
  if (name === "blockquote") return blocks(children).join("\n\n").replace(/^/gm, "> ");
  const code = DomUtils.textContent(element);
  const [only, more] = children;
  if (name === "pre" && only && !more && DomUtils.isTag(only) && only.name === "code" && !code.includes("```")) {
    if (only.children.some(DomUtils.isTag)) throw new Unsayable();
    const language = /^language-(\w+)$/.exec(only.attribs.class ?? "")?.[1] ?? "";
    return `\`\`\`${language}\n${code.replace(/\n$/, "")}\n\`\`\``;
  }
  if (name !== "ul" && name !== "ol") throw new Unsayable();
  const items = children.filter((child) => DomUtils.isTag(child) || DomUtils.textContent(child).trim());
  const lines = items.map((item, i) => {
    if (!DomUtils.isTag(item) || item.name !== "li") throw new Unsayable();
    const bullet = name === "ul" ? "- " : `${i + 1}. `;
    const content = blocks(item.children).join("\n\n");
    return bullet + content.replace(/\n(?=.)/g, `\n${" ".repeat(bullet.length)}`);
  });
  return lines.join("\n");
}

function blocks(nodes: HtmlNode[]): string[] {
  const result: string[] = [];
  let run: HtmlNode[] = [];
  for (const node of nodes) {
    if (DomUtils.isTag(node) && !INLINE.has(node.name)) {
      result.push(paragraph(run), block(node));
      run = [];
    } else run.push(node);
  }
  return [...result, paragraph(run)].filter(Boolean);
}

/** HTML as Markdown, or `undefined` where Markdown would lose something, such as a table or an attribute. */
export function htmlToMarkdown(html: string): string | undefined {
  try {
    return blocks(parseDocument(html).children).join("\n\n");
  } catch (error) {
    // Nesting deep enough to exhaust the stack cannot be said either.
    if (error instanceof Unsayable || error instanceof RangeError) return undefined;
    throw error;
  }
}

/** `htmlToMarkdown`, proved by rendering the result again. */
export async function faithfulMarkdown(html: string): Promise<string | undefined> {
  const markdown = htmlToMarkdown(html);
  return markdown && htmlKey(await markdownToHtml(markdown)) === htmlKey(html) ? markdown : undefined;
}
