import { Parser } from "htmlparser2";
import { BLOCK_TAGS, REMOVED_BLOCK_TAGS } from "./html-tags.js";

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

const BULLET = "- ";

/** Collects the words of some HTML, with the widest gap that was asked for between each two. */
class TextWriter {
  readonly parts: string[] = [];
  #gap = "";

  separate(gap: string): void {
    if (gap.length > this.#gap.length || this.#gap === " ") this.#gap = gap;
  }

  separateAt(tag: string): void {
    if (tag === "td" || tag === "th") this.separate(" ");
    else if (tag === "li" || tag === "tr") this.separate("\n");
    else if (BLOCK_TAGS.has(tag) || REMOVED_BLOCK_TAGS.has(tag)) this.separate("\n\n");
  }

  /** Unlike other gaps, line breaks add up. */
  lineBreak(): void {
    this.#gap = `${this.#gap.replace(" ", "")}\n`;
  }

  write(text: string): void {
    this.parts.push(this.parts.length > 0 ? this.#gap : "", text);
    this.#gap = "";
  }

  writeWords(text: string): void {
    for (const [i, word] of text.split(/[ \t\r\n]+/).entries()) {
      if (i > 0) this.#gap ||= " ";
      if (!word) continue;
      // A paragraph at the start of a list item stays on the line of its bullet.
      if (this.parts.at(-1) === BULLET) this.#gap = "";
      this.write(word);
    }
  }
}

/** HTML as plain text, with a blank line between paragraphs. */
export function htmlToText(html: string): string {
  const writer = new TextWriter();
  let openPreTags = 0;
  new Parser({
    onopentag(name) {
      writer.separateAt(name);
      if (name === "pre") openPreTags++;
      if (name === "br") writer.lineBreak();
      if (name === "li") writer.write(BULLET);
    },
    onclosetag(name) {
      writer.separateAt(name);
      if (name === "pre") openPreTags--;
    },
    ontext: (text) => (openPreTags > 0 ? writer.write(text) : writer.writeWords(text)),
  }).end(html);
  return writer.parts.join("").trimEnd();
}
