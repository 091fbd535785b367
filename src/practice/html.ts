import { Parser } from "htmlparser2";

const KEPT_TAGS = new Set(
  `a abbr acronym b blockquote br code div table tbody td th tr em h1 h2 h3 h4 h5 i li ol p pre span strike strong sub
  sup u ul`.split(/\s+/),
);

function keepsAttribute(tag: string, name: string, value: string): boolean {
  if (name === "class") return true;
  if (name === "title") return ["a", "abbr", "acronym"].includes(tag);
  if (name === "href") return tag === "a" && !/^\s*(?!https?:|mailto:)[a-z][\w+.\s-]*:/i.test(value);
  return tag === "a" && ["name", "rel"].includes(name);
}

const escaped = (text: string) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

/** Strips unknown tags and attributes but keeps their text, and escapes what is not markup. */
export function sanitise(html: string): string {
  let result = "";
  new Parser({
    ontext(text) {
      result += escaped(text);
    },
    onopentag(tag, attributes) {
      if (!KEPT_TAGS.has(tag)) return;
      const kept = Object.entries(attributes).filter(([name, value]) => keepsAttribute(tag, name, value));
      result += `<${tag}${kept.map(([name, value]) => ` ${name}="${escaped(value).replaceAll('"', "&quot;")}"`).join("")}>`;
    },
    onclosetag(tag) {
      if (KEPT_TAGS.has(tag) && tag !== "br") result += `</${tag}>`;
    },
  }).end(html);
  return result.trim();
}
