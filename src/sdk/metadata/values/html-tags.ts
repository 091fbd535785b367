import { Tokenizer } from "htmlparser2";

// What a stock server keeps of HTML, and a way to go through the tags of some.

const setOf = (names: string) => new Set(names.split(" "));

/** The tags that give their text a style. */
export const STYLE_TAGS = setOf("a b code em i strike strong sub sup u");
export const BLOCK_TAGS = setOf("blockquote div h1 h2 h3 h4 h5 li ol p pre table tbody td th tr ul");
export const KEPT_TAGS = new Set([...STYLE_TAGS, ...BLOCK_TAGS, "abbr", "acronym", "br", "span"]);
/** Where the server removes one of these, it leaves a line break. */
export const REMOVED_BLOCK_TAGS = setOf(
  "address article aside dd details dialog dl dt fieldset figcaption figure footer form h6 header hgroup hr main nav section",
);

const KEPT_ATTRIBUTES = new Map([
  ["a", ["class", "name", "rel", "title"]],
  ["abbr", ["class", "title"]],
  ["acronym", ["class", "title"]],
]);

/** The attributes that the server keeps on a tag. A link's `href` is left out here, since that depends on its value. */
export function keptAttributes(tag: string): string[] {
  return KEPT_TAGS.has(tag) ? (KEPT_ATTRIBUTES.get(tag) ?? ["class"]) : [];
}

/** Whether the server keeps a link to this address. */
export function isKeptLink(href: string): boolean {
  const hasScheme = /^[a-z][a-z\d+.-]*:/i.test(href.trim());
  return !hasScheme || /^(?:https?|mailto):/i.test(href);
}

export interface TagListener {
  open?(name: string, attributes: ReadonlyMap<string, string>): void;
  close?(name: string): void;
  text?(text: string): void;
}

/** Reports the tags as they were written. A parser would add and drop some, and not the same ones as the server. */
export function scanTags(html: string, listener: TagListener): void {
  let tag = "";
  let attributes = new Map<string, string>();
  let attribute = { name: "", value: "" };
  const nameAt = (start: number, end: number) => html.slice(start, end).toLowerCase();
  const ignore = () => {};
  const tokenizer = new Tokenizer(
    {},
    {
      onopentagname(start, end) {
        tag = nameAt(start, end);
        attributes = new Map();
      },
      onattribname(start, end) {
        attribute = { name: nameAt(start, end), value: "" };
      },
      onattribdata(start, end) {
        attribute.value += html.slice(start, end);
      },
      onattribentity(codePoint) {
        attribute.value += String.fromCodePoint(codePoint);
      },
      onattribend() {
        if (!attributes.has(attribute.name)) attributes.set(attribute.name, attribute.value);
      },
      onopentagend: () => listener.open?.(tag, attributes),
      onselfclosingtag: () => listener.open?.(tag, attributes),
      onclosetag: (start, end) => listener.close?.(nameAt(start, end)),
      ontext: (start, end) => listener.text?.(html.slice(start, end)),
      ontextentity: (codePoint) => listener.text?.(String.fromCodePoint(codePoint)),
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

/** Without these a table looks the same, so nobody needs to hear that they go. */
const TABLE_GROUPS = setOf("thead tfoot colgroup col");

/** The tags in `html` that a stock server removes, and the length of the HTML that it keeps, at the least. */
export function sanitizingOf(html: string): { strippedTags: string[]; keptLength: number } {
  const stripped = new Set<string>();
  let keptLength = 0;
  scanTags(html, {
    open(name) {
      if (KEPT_TAGS.has(name)) keptLength += `<${name}>`.length;
      else if (!TABLE_GROUPS.has(name)) stripped.add(name);
    },
    text(text) {
      keptLength += text.trim().length;
    },
  });
  return { strippedTags: [...stripped], keptLength };
}
