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

/** HTML as plain text, with a blank line between paragraphs. */
export function htmlToText(html: string): string {
  const parts: string[] = [];
  let pendingGap = "";
  let openPreTags = 0;
  const separate = (gap: string) => {
    if (gap.length > pendingGap.length || pendingGap === " ") pendingGap = gap;
  };
  const write = (text: string) => {
    parts.push(parts.length > 0 ? pendingGap : "", text);
    pendingGap = "";
  };
  const separateAt = (name: string) => {
    if (name === "td" || name === "th") separate(" ");
    else if (name === "li" || name === "tr") separate("\n");
    else if (BLOCK_TAGS.has(name) || REMOVED_BLOCK_TAGS.has(name)) separate("\n\n");
  };
  new Parser({
    onopentag(name) {
      separateAt(name);
      if (name === "pre") openPreTags++;
      if (name === "br") pendingGap = `${pendingGap.trimStart() || pendingGap.replace(" ", "")}\n`;
      if (name === "li") write("- ");
    },
    onclosetag(name) {
      separateAt(name);
      if (name === "pre") openPreTags--;
    },
    ontext(text) {
      if (openPreTags > 0) return write(text);
      for (const [i, word] of text.split(/[ \t\r\n]+/).entries()) {
        if (i > 0) pendingGap ||= " ";
        if (word && parts.at(-1) === "- ") pendingGap = "";
        if (word) write(word);
      }
    },
  }).end(html);
  return parts.join("").trimEnd();
}
