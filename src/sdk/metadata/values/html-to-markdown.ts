// A pulled description has to render as the same HTML again. The turndown library does not promise that, and breaks it for
// ordinary texts such as `a <b> c` or a bare address.
import { type ChildNode, DomHandler, type Element, isTag, isText } from "domhandler";
import { Parser } from "htmlparser2";
import { htmlKey } from "./html-key.js";
import { markdownToHtml } from "./markdown.js";

/** Thrown inside `htmlToMarkdown` for what Markdown cannot express. */
class NotMarkdown extends Error {}

const DELIMITERS: Record<string, string> = { strong: "**", b: "**", em: "*", i: "*", strike: "~~" };
const INLINE = new Set([...Object.keys(DELIMITERS), "a", "br", "code", "span", "sub", "sup", "u"]);

function textOf(node: ChildNode): string {
  if (isText(node)) return node.data;
  return isTag(node) ? node.children.map(textOf).join("") : "";
}

function escapeText(text: string): string {
  return text
    .replace(/[ \t\r\n]+/g, " ")
    .replace(
      /[\\`*[\]]|<(?=\S)|&(?=#?\w+;)|~(?=~)|(?<![a-z\d])_|_(?![a-z\d])|:(?=\/\/)|(?<=\bwww)\.|(?<=\S)@/gi,
      "\\$&",
    );
}

function linkMarkdown(href: string, words: string, content: string): string {
  const needsNoEscapes = /^(?:https?:|mailto:)[^\s()<>\\"]+$/.test(href) && !/&\w+;/.test(href);
  if (!needsNoEscapes) throw new NotMarkdown();
  return words === href ? `<${href}>` : `[${content}](${href})`;
}

/** A delimiter works only where it touches a word and stands clear of its neighbours. A tag works anywhere. */
function styledMarkdown({ name, prev, next }: Element, content: string): string {
  const isClearBefore = !prev || (isText(prev) && /[\s(]$/.test(prev.data));
  const isClearAfter = !next || (isText(next) && /^[\s.,;:?)]/.test(next.data));
  const touchesWords = /^[\p{L}\d](.*[\p{L}\d.:?!)])?$/u.test(content);
  const delimiter = isClearBefore && isClearAfter && touchesWords ? DELIMITERS[name] : undefined;
  return delimiter ? delimiter + content + delimiter : `<${name}>${content}</${name}>`;
}

function inlineElement(element: Element): string {
  const { name, attribs, children } = element;
  if (!INLINE.has(name) || Object.keys(attribs).some((key) => key !== "href")) throw new NotMarkdown();
  if (name === "br") return "<br>";
  const words = textOf(element);
  const fitsInBackticks = /^[^`\s]([^`\n]*[^`\s])?$/.test(words) && !children.some(isTag);
  if (name === "code" && fitsInBackticks) return `\`${words}\``;
  const content = inline(children);
  if (name === "a" && attribs.href) return linkMarkdown(attribs.href, words, content);
  return name === "span" || name === "a" ? content : styledMarkdown(element, content);
}

function inline(nodes: ChildNode[]): string {
  const parts = nodes.map((node) => {
    if (isText(node)) return escapeText(node.data);
    return isTag(node) ? inlineElement(node) : "";
  });
  return parts.join("");
}

function paragraph(nodes: ChildNode[]): string {
  return inline(nodes)
    .trim()
    .replace(/^[#>+-]/, "\\$&")
    .replace(/^(\d+)([.)])/, "$1\\$2");
}

function codeBlock({ children }: Element): string {
  const [code, more] = children;
  const isOneCodeElement = code && !more && isTag(code) && code.name === "code";
  if (!isOneCodeElement || code.children.some(isTag)) throw new NotMarkdown();
  const text = textOf(code);
  if (text.includes("```")) throw new NotMarkdown();
  const language = /^language-(\w+)$/.exec(code.attribs.class ?? "")?.[1] ?? "";
  return `\`\`\`${language}\n${text.replace(/\n$/, "")}\n\`\`\``;
}

function list({ name, children }: Element): string {
  const items = children.filter((child) => isTag(child) || textOf(child).trim());
  const lines = items.map((item, i) => {
    if (!isTag(item) || item.name !== "li") throw new NotMarkdown();
    const bullet = name === "ul" ? "- " : `${i + 1}. `;
    const content = blocks(item.children).join("\n\n");
    return bullet + content.replace(/\n(?=.)/g, `\n${" ".repeat(bullet.length)}`);
  });
  return lines.join("\n");
}

function block(element: Element): string {
  const { name, attribs, children } = element;
  if (Object.keys(attribs).length > 0) throw new NotMarkdown();
  if (name === "p" || name === "div") return blocks(children).join("\n\n");
  if (/^h[1-5]$/.test(name)) return `${"#".repeat(Number(name[1]))} ${inline(children).trim().replace(/#$/, "\\#")}`;
  if (name === "blockquote") return blocks(children).join("\n\n").replace(/^/gm, "> ");
  if (name === "pre") return codeBlock(element);
  if (name === "ul" || name === "ol") return list(element);
  throw new NotMarkdown();
}

function blocks(nodes: ChildNode[]): string[] {
  const result: string[] = [];
  let run: ChildNode[] = [];
  for (const node of nodes) {
    if (isTag(node) && !INLINE.has(node.name)) {
      result.push(paragraph(run), block(node));
      run = [];
    } else run.push(node);
  }
  return [...result, paragraph(run)].filter(Boolean);
}

/** HTML as Markdown, or `undefined` where Markdown would lose something, such as a table or an attribute. */
export function htmlToMarkdown(html: string): string | undefined {
  try {
    const tree = new DomHandler();
    new Parser(tree).end(html);
    return blocks(tree.dom).join("\n\n");
  } catch (error) {
    // Nesting deep enough to exhaust the stack cannot be expressed either.
    if (error instanceof NotMarkdown || error instanceof RangeError) return undefined;
    throw error;
  }
}

/** `htmlToMarkdown`, proved by rendering the result again. */
export async function faithfulMarkdown(html: string): Promise<string | undefined> {
  const markdown = htmlToMarkdown(html);
  return markdown && htmlKey(await markdownToHtml(markdown)) === htmlKey(html) ? markdown : undefined;
}
