import { escapeHtml } from "./html.js";
import {
  BLOCK_TAGS,
  isKeptLink,
  keptAttributes,
  REMOVED_BLOCK_TAGS,
  STYLE_TAGS,
  scanTags,
  type TagListener,
} from "./html-tags.js";
import { mendCharacters, mendEntities, textKey } from "./unicode.js";

const SAME_STYLE: Record<string, string> = { b: "strong", i: "em" };
/** The blocks that only start a new line. The server adds and closes some of them by itself. */
const PLAIN_BLOCKS = new Set(["div", "p", "table", "tbody", "tr"]);
const NEW_BLOCK = "¶";

/** The attributes of a tag that the server keeps, as one text. */
function attributeText(tag: string, attributes: ReadonlyMap<string, string>): string {
  return keptAttributes(tag)
    .map((name) => [name, textKey(attributes.get(name) ?? "")] as const)
    .map(([name, value]) => (value ? ` ${name}=${JSON.stringify(escapeHtml(value))}` : ""))
    .join("");
}

/** The style that a tag gives its text. A link counts as one, if the server keeps its address. */
function styleOf(tag: string, attributes: ReadonlyMap<string, string>): string | undefined {
  if (tag !== "a") return STYLE_TAGS.has(tag) ? (SAME_STYLE[tag] ?? tag) : undefined;
  const href = attributes.get("href");
  return href && isKeptLink(href) ? `a=${href}` : undefined;
}

/** Writes down the words of some HTML, each with what separates it from the one before and any change of style. */
class KeyWriter implements TagListener {
  #key = "";
  /** The style that each open tag gives. */
  readonly #styles = new Map<string, string>();
  #lastStyle = "";
  /** What has come since the last word: nothing, white space, or the start of a block. */
  #gap = "";
  /** The tags with attributes that have opened since the last word. */
  #attributedTags = "";
  #inPre = false;

  constructor(private readonly withAttributes: boolean) {}

  get key(): string {
    return mendCharacters(this.#key + this.#attributedTags);
  }

  open(name: string, attributes: ReadonlyMap<string, string>): void {
    const kept = this.withAttributes ? attributeText(name, attributes) : "";
    const style = styleOf(name, attributes);
    // The server repeats an unclosed style tag in each later block, so its attributes count as part of the style.
    if (style) this.#styles.set(name, style + kept);
    else this.#styles.delete(name);
    if (kept && !style) this.#attributedTags += `<${name}${kept}>`;

    if (BLOCK_TAGS.has(name) || name === "br") this.#startBlock(PLAIN_BLOCKS.has(name) ? "" : `<${name}>`);
    else if (REMOVED_BLOCK_TAGS.has(name)) this.#gap ||= " ";
    if (name === "pre") this.#inPre = true;
  }

  close(name: string): void {
    this.#styles.delete(name);
    if (BLOCK_TAGS.has(name)) this.#startBlock("");
    if (name === "pre") this.#inPre = false;
  }

  text(text: string): void {
    for (const part of text.split(/(\s+)/)) {
      if (part.trim()) this.#word(part);
      else if (part) this.#space(part);
    }
  }

  #startBlock(label: string): void {
    this.#gap = (this.#gap.trim() || NEW_BLOCK) + label;
  }

  #space(space: string): void {
    if (this.#inPre && !this.#gap.startsWith(NEW_BLOCK)) this.#gap += space;
    else this.#gap ||= " ";
  }

  #word(word: string): void {
    const style = [...new Set(this.#styles.values())].sort().join();
    const gap = this.#key ? this.#gap : this.#gap.replace(/^[¶ ]/, "");
    this.#key += gap + this.#attributedTags + (style === this.#lastStyle ? "" : `<${style}>`) + escapeHtml(word);
    this.#lastStyle = style;
    this.#gap = "";
    this.#attributedTags = "";
  }
}

/**
 * A form of some HTML that is the same before and after the server has sanitised it. It holds the words, their styles
 * and links, the blocks that they are in, and the attributes that the server keeps.
 */
export function htmlKey(html: string, { attributes = true } = {}): string {
  const writer = new KeyWriter(attributes);
  scanTags(mendCharacters(mendEntities(html)), writer);
  return writer.key;
}
