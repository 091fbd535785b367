import {
  type Alias,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  type Node,
  type Scalar,
  type YAMLMap,
  type YAMLSeq,
} from "yaml";
import type { Findings } from "../messages.js";
import type { Place } from "../types.js";
import { MAX_ALIASED_VALUES } from "./limits.js";
import { addKey, assertShallow, unreadable } from "./parse.js";
import { type Branch, isBranch, Leaf, listOf, placed, put, type Tree } from "./tree.js";
import { type ParsedYaml, yamlDocument } from "./yaml-document.js";

/** A text that an alias repeats counts as one more value for this many characters. */
const CHARACTERS_PER_VALUE = 50;

/** Whether a word that YAML reads as null is meant as a word: a keyword in a list, or a person called Null. */
function isNullAsWord(node: unknown, key?: string): node is Scalar & { source: string } {
  if (!isScalar(node) || node.value !== null || !/^null$/i.test(node.source ?? "")) return false;
  return key === undefined || (node.source === "Null" && /name/i.test(key));
}

/** Turns a YAML document into a tree, and keeps the text that YAML would read as something else. */
class TreeBuilder {
  readonly #anchors = new Map<string, Node>();
  /** The anchors on a plain text that no alias has used so far, with their places. */
  readonly #unusedAnchors = new Map<string, Place>();
  #openAliases = 0;
  #aliasedValues = 0;

  constructor(
    private readonly yaml: ParsedYaml,
    private readonly findings: Findings,
  ) {}

  build(): Tree {
    const { contents } = this.yaml.document;
    const tree = this.#node(contents, this.#startOf(contents) ?? this.yaml.placeAt(0), 0);
    // `title: &more data` loses its first word.
    for (const [name, place] of this.#unusedAnchors) this.findings.warn("", "anchor_cut", { name }, place);
    return tree;
  }

  #startOf(node: unknown): Place | undefined {
    return isNode(node) && node.range ? this.yaml.placeAt(node.range[0]) : undefined;
  }

  #node(node: unknown, place: Place, depth: number): Tree {
    assertShallow(depth, place);
    if (this.#openAliases > 0) this.#countAliased(node, place);
    else if (isNode(node) && node.anchor) this.#noteAnchor(node.anchor, node, place);
    if (isAlias(node)) return this.#alias(node, place, depth);
    if (isScalar(node)) return this.#scalar(node, place);
    if (isSeq(node)) return this.#list(node, place, depth);
    return isMap(node) ? this.#map(node, place, depth) : new Leaf(null, place);
  }

  #noteAnchor(name: string, node: Node, place: Place): void {
    this.#anchors.set(name, node);
    if (isScalar(node) && node.type === "PLAIN") this.#unusedAnchors.set(name, place);
  }

  #countAliased(node: unknown, place: Place): void {
    this.#aliasedValues += 1 + (isScalar(node) ? (node.source?.length ?? 0) / CHARACTERS_PER_VALUE : 0);
    if (this.#aliasedValues > MAX_ALIASED_VALUES) {
      throw unreadable(place, "The aliases (*name) multiply to more than a record can hold. Write the values out.");
    }
  }

  #alias({ source: name }: Alias, place: Place, depth: number): Tree {
    const target = this.#anchors.get(name);
    if (!target)
      throw unreadable(place, `There is no anchor &${name}. If the * is part of a text, put the text in quotes.`);
    this.#unusedAnchors.delete(name);
    this.#openAliases++;
    const tree = this.#node(target, place, depth);
    this.#openAliases--;
    return tree;
  }

  #scalar({ value, source = "", type, comment, range, tag }: Scalar, place: Place): Leaf {
    const isPlain = type === "PLAIN";
    // `title: Run #3` loses its end to a comment. People put a space after the # of a real one.
    const isCutByComment = isPlain && comment && /^[^\s#]/.test(comment) && this.yaml.text.startsWith(" #", range?.[1]);
    if (isCutByComment) this.findings.warn("", "comment_cut", { rest: `#${comment.split("\n")[0]}` }, place);
    // `title: !important results` has no tag that a record file could mean.
    if (isPlain && tag?.startsWith("!")) return new Leaf(`${tag} ${source}`.trim(), place);
    if (value === null || typeof value === "string") return new Leaf(value, place);
    return new Leaf(typeof value === "number" || typeof value === "boolean" ? value : source, place, source);
  }

  #list({ items }: YAMLSeq, place: Place, depth: number): Tree {
    const entries = items.map((item) => {
      const start = this.#startOf(item) ?? place;
      return isNullAsWord(item) ? new Leaf(item.source, start) : this.#node(item, start, depth + 1);
    });
    return placed(entries, place);
  }

  #map({ items, range }: YAMLMap, place: Place, depth: number): Tree {
    // YAML reads the placeholder `{{VERSION}}` as a map in a map.
    const isPlaceholder = range && items.length === 1 && this.yaml.text.startsWith("{{", range[0]);
    if (isPlaceholder) return new Leaf(this.yaml.text.slice(range[0], range[1]), place);
    const branch: Branch = placed({}, place);
    let mergedMaps: Tree[] = [];
    for (const { key, value } of items) {
      const start = this.#startOf(key) ?? place;
      if (!isScalar(key))
        throw unreadable(start, "A key must be a word. If this is text with braces, put it in quotes.");
      const name = key.source ?? "";
      const tree = isNullAsWord(value, name) ? new Leaf(value.source, start) : this.#node(value, start, depth + 1);
      if (name === "<<") mergedMaps = mergedMaps.concat(listOf(tree));
      else addKey(branch, name, tree, this.findings);
    }
    for (const [name, tree] of mergedMaps.filter(isBranch).flatMap(Object.entries)) {
      if (!Object.hasOwn(branch, name)) put(branch, name, tree);
    }
    return branch;
  }
}

export function parseYaml(text: string, file: string | undefined, findings: Findings): Tree {
  return new TreeBuilder(yamlDocument(text, file), findings).build();
}
