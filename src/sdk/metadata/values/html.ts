import { Parser, Tokenizer } from "htmlparser2";
import { mendCharacters, mendEntities } from "./unicode.js";

const set = (names: string) => new Set(names.split(" "));
const MARKS = set("a b code em i strike strong sub sup u");
const BLOCKS = set("blockquote div h1 h2 h3 h4 h5 li ol p pre table tbody td th tr ul");
/** The tags that a stock server keeps. */
export const KEPT_TAGS = new Set([...MARKS, ...BLOCKS, "abbr", "acronym", "br", "span"]);
/** Where the server removes one of these, it leaves a line break. */
const REMOVED_BLOCKS = set(
  "address article aside dd details dialog dl dt fieldset figcaption figure footer form h6 header hgroup hr main nav section",
);

export function escapeHtml(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

/** Plain text as HTML that reads the same: a blank line starts a paragraph, and a line break stays one. */
export function textToHtml(text: string): string {
  return text
    .replace(/\r\n?/g, "\n")
    .split(/\n\s*\n/)
    .filter((paragraph) => paragraph.trim())
    .map((paragraph) => `<p>${escapeHtml(paragraph.trim()).replaceAll("\n", "<br>")}</p>`)
    .join("\n");
}

/** One line of plain text for a field that holds HTML. With no tag around it, the server would undo the escaping. */
export function lineToHtml(text: string): string {
  return /<|&#?\w+;/.test(text) ? `<span>${escapeHtml(text)}</span>` : text;
}

/** HTML as plain text, with a blank line between paragraphs. */
export function htmlToText(html: string): string {
  const parts: string[] = [];
  let pending = "";
  let verbatim = 0;
  const separate = (gap: string) => {
    if (gap.length > pending.length || pending === " ") pending = gap;
  };
  const write = (text: string) => {
    parts.push(parts.length > 0 ? pending : "", text);
    pending = "";
  };
  const edge = (name: string) => {
    if (name === "td" || name === "th") separate(" ");
    else if (name === "li" || name === "tr") separate("\n");
    else if (BLOCKS.has(name) || REMOVED_BLOCKS.has(name)) separate("\n\n");
  };
  new Parser({
    onopentag(name) {
      edge(name);
      if (name === "pre") verbatim++;
      if (name === "br") pending = `${pending.trimStart() || pending.replace(" ", "")}\n`;
      if (name === "li") write("- ");
    },
    onclosetag(name) {
      edge(name);
      if (name === "pre") verbatim--;
    },
    ontext(text) {
      if (verbatim > 0) return write(text);
      for (const [i, word] of text.split(/[ \t\r\n]+/).entries()) {
        if (i > 0) pending ||= " ";
        if (word && parts.at(-1) === "- ") pending = "";
        if (word) write(word);
      }
    },
  }).end(html);
  return parts.join("").trimEnd();
}

interface TagEvents {
  open(name: string, href: string): void;
  close(name: string): void;
  text(text: string): void;
}

/** The tags as they were written. A parser would add and drop some, and not as the server's does. */
function scan(html: string, events: TagEvents): void {
  let [name, attribute, href] = ["", "", ""];
  const word = (start: number, end: number) => html.slice(start, end).toLowerCase();
  const open = () => events.open(name, href);
  const ignore = () => {};
  const tokenizer = new Tokenizer(
    {},
    {
      onopentagname: (start, end) => ([name, href] = [word(start, end), ""]),
      onattribname: (start, end) => (attribute = word(start, end)),
      onattribdata: (start, end) => (href += attribute === "href" ? html.slice(start, end) : ""),
      onattribentity: (point) => (href += attribute === "href" ? String.fromCodePoint(point) : ""),
      onopentagend: open,
      onselfclosingtag: open,
      onclosetag: (start, end) => events.close(word(start, end)),
      ontext: (start, end) => events.text(html.slice(start, end)),
      ontextentity: (point) => events.text(String.fromCodePoint(point)),
      onattribend: ignore,
      oncdata: ignore,
      oncomment: ignore,
      ondeclaration: ignore,
      onend: ignore,
      onprocessinginstruction: ignore,
    },
  );
  tokenizer.write(html);
  tokenizer.end();
}

/** The tags in `html` that a stock server removes. */
export function strippedTags(html: string): string[] {
  const names = new Set<string>();
  scan(html, { open: (name) => KEPT_TAGS.has(name) || names.add(name), close() {}, text() {} });
  return [...names];
}

/** Whether the server keeps a link to this address. */
export function isKeptLink(href: string): boolean {
  return /^(?:https?|mailto):/i.test(href) || !/^[a-z][a-z\d+.-]*:/i.test(href.trim());
}

const SAME_AS: Record<string, string> = { b: "strong", i: "em" };
const UNMARKED_BLOCKS = set("div p table tbody tr");

/** What a reader would see of some HTML: its words, their emphasis and links, and the blocks that they are in. */
export function htmlKey(html: string): string {
  const marks = new Map<string, string>();
  let key = "";
  let shown = "";
  let gap = "";
  let verbatim = false;
  const block = (label: string) => {
    gap = (gap.trim() || "¶") + label;
  };
  scan(mendCharacters(mendEntities(html)), {
    open(name, href) {
      if (name === "a") marks.set(name, href && isKeptLink(href) ? `a=${href}` : "");
      else if (MARKS.has(name)) marks.set(name, SAME_AS[name] ?? name);
      else if (BLOCKS.has(name)) block(UNMARKED_BLOCKS.has(name) ? "" : `<${name}>`);
      else if (name === "br") block("<br>");
      else if (REMOVED_BLOCKS.has(name)) gap ||= " ";
      verbatim ||= name === "pre";
    },
    close(name) {
      marks.delete(name);
      if (BLOCKS.has(name)) block("");
      verbatim &&= name !== "pre";
    },
    text(text) {
      for (const part of text.split(/(\s+)/)) {
        if (!part) continue;
        if (!part.trim()) {
          if (verbatim && !gap.startsWith("¶")) gap += part;
          else gap ||= " ";
          continue;
        }
        const style = [...new Set(marks.values())].filter(Boolean).sort().join();
        key += (key ? gap : gap.replace(/^[¶ ]/, "")) + (style === shown ? "" : `<${style}>`) + escapeHtml(part);
        [shown, gap] = [style, ""];
      }
    },
  });
  return mendCharacters(key);
}
