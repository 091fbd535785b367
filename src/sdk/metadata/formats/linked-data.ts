import { unreadable } from "../read/parse.js";
import { type Branch, isBranch, Leaf, listOf, placed, placeOf, put, type Tree } from "../read/tree.js";
import { normalIdentifier } from "../values/identifiers.js";

// JSON-LD can say one thing in many ways. This brings a CodeMeta file or an RO-Crate into the plainest of them: one nested object,
// with bare keys, bare values, and each person written out where the file only refers to them.

/** The keys whose value is a person or an organisation, so that a text there can be a reference to one. */
const AGENT_KEYS =
  /^(author|creator|contributor|maintainer|editor|producer|sponsor|copyrightHolder|funder|publisher|affiliation)$/;
const MAIN_TYPES = /^(SoftwareSourceCode|SoftwareApplication|WebApplication|Dataset)$/;
/** A role refers to an author, who refers to an affiliation. Stopping there also ends every cycle. */
const DEEPEST_REFERENCE = 3;
const MAX_VALUES = 1_000_000;

/** `@type`, `schema:name` and `http://schema.org/name` without what stands before the term. */
export function bareTerm(term: string): string {
  return term.replace(/^(?:@|(?:schema|codemeta):|https?:\/\/(?:schema\.org|codemeta\.github\.io\/terms)\/)/, "");
}

/** The one of several translations to use: the English one, or else the first. */
function oneLanguage(items: Tree[]): Tree[] {
  const languages = items.map((item) =>
    isBranch(item) && item["@language"] instanceof Leaf ? item["@language"].text : "",
  );
  if (languages.includes("")) return items;
  const chosen = languages.find((language) => /^en\b/i.test(language)) ?? languages[0];
  return items.filter((_, i) => languages[i] === chosen);
}

/** Unwraps `@value`, `@list` and `@set`, and takes the prefixes off the keys. */
function unwrapped(tree: Tree): Tree {
  if (Array.isArray(tree)) return placed(oneLanguage(tree).flatMap(unwrapped), placeOf(tree));
  if (!isBranch(tree)) return tree;
  const wrapped = tree["@value"] ?? tree["@list"] ?? tree["@set"];
  if (wrapped !== undefined) return unwrapped(wrapped);
  const node: Branch = placed({}, placeOf(tree));
  for (const [typed, value] of Object.entries(tree)) {
    const key = bareTerm(typed);
    if (key === "context") continue;
    // The same term with and without its prefix is one property with several values.
    put(node, key, Object.hasOwn(node, key) ? [node[key], unwrapped(value)].flat() : unwrapped(value));
  }
  return node;
}

const textsOf = (tree: Tree) => listOf(tree).flatMap((item) => (item instanceof Leaf ? item.text : []));

/** The same text for every spelling of an ORCID or an e-mail address. */
const referenceKey = (id: string) =>
  normalIdentifier("orcid", id)
    .replace(/^mailto:/, "")
    .toLowerCase();

/** Every node that has more than an id, by each text that can refer to it. */
function indexNodes(tree: Tree, index: Map<string, Branch>): Map<string, Branch> {
  if (isBranch(tree)) {
    const isPerson = tree.familyName !== undefined || tree.givenName !== undefined;
    const ids = isPerson ? [tree.id, tree.identifier, tree.email].flatMap(textsOf) : textsOf(tree.id);
    for (const key of ids.map(referenceKey)) {
      const known = index.get(key);
      if (Object.keys(tree).length > Object.keys(known ?? { id: key }).length) index.set(key, tree);
    }
  }
  if (isBranch(tree) || Array.isArray(tree)) for (const child of Object.values(tree)) indexNodes(child, index);
  return index;
}

/** In a file that lists its nodes side by side under `@graph`, the one that describes the software. */
function mainNode(document: Branch): Branch {
  const { graph, ...own } = document;
  const nodes = listOf(graph).filter(isBranch);
  if (own.name !== undefined || nodes.length === 0) return placed(own, placeOf(document));
  const works = nodes.filter((node) => textsOf(node.type).some((type) => MAIN_TYPES.test(bareTerm(type))));
  // The software's dependencies have the same types, but say less about themselves.
  const [main] = (works.length > 0 ? works : nodes).sort((a, b) => Object.keys(b).length - Object.keys(a).length);
  return main ?? own;
}

/** `findMain` picks the node that describes the work. */
export function plainLinkedData(tree: Branch, findMain = mainNode): Branch {
  const document = unwrapped(tree);
  if (!isBranch(document)) return tree;
  const index = indexNodes(document, new Map());
  let values = 0;

  function target(value: Tree, key: string): Branch | undefined {
    if (value instanceof Leaf) {
      const canRefer = AGENT_KEYS.test(key) || (key !== "id" && value.text.startsWith("_:"));
      return canRefer ? index.get(referenceKey(value.text)) : undefined;
    }
    const isNamed = isBranch(value) && [value.name, value.familyName, value.givenName].some(Boolean);
    const [id] = isBranch(value) && !isNamed ? textsOf(value.id) : [];
    return id === undefined ? undefined : index.get(referenceKey(id));
  }

  function resolve(value: Tree, key: string, depth: number): Tree {
    if (++values > MAX_VALUES) {
      throw unreadable(
        placeOf(tree) ?? {},
        "The references between its nodes multiply to more than a record can hold.",
      );
    }
    if (Array.isArray(value)) {
      const items = value.map((item) => resolve(item, key, depth));
      return placed(items, placeOf(value));
    }
    const found = key && depth < DEEPEST_REFERENCE ? target(value, key) : undefined;
    const referred = found === value ? undefined : found;
    const node = referred ? { ...referred, ...(isBranch(value) && value) } : value;
    if (!isBranch(node)) return node;
    const entries = Object.entries(node).map(([name, child]) => [
      name,
      resolve(child, name, depth + (referred ? 1 : 0)),
    ]);
    return placed(Object.fromEntries(entries), placeOf(value));
  }

  return resolve(findMain(document), "", 0) as Branch;
}
