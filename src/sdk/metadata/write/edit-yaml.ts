import { Document, isAlias, isMap, isNode, type Node, Pair, visit, YAMLMap } from "yaml";
import { yamlDocument } from "../read/yaml-document.js";
import type { Edit } from "./edits.js";
import { keyOf, newNode, updatedNode } from "./yaml-nodes.js";

const STYLE = { lineWidth: 0, flowCollectionPadding: false };

export function yamlText(data: unknown): string {
  return new Document(newNode(data)).toString(STYLE);
}

function applyEdit(map: YAMLMap, { path: [key = "", ...rest], value, was }: Edit): void {
  const pair: Pair = map.items.find((item) => keyOf(item) === key) ?? new Pair(newNode(key), null);
  if (!map.items.includes(pair)) map.items.push(pair);
  if (rest.length > 0) {
    const inner = isMap(pair.value) ? pair.value : new YAMLMap();
    applyEdit(inner, { path: rest, value, was });
    pair.value = inner.items.length > 0 ? inner : undefined;
  } else pair.value = value === undefined ? undefined : updatedNode(pair.value, was, value);
  if (pair.value === undefined) map.items.splice(map.items.indexOf(pair), 1);
}

/** Writes each alias out, since an edit to an anchored value must not reach its copies. Tells whether there was one. */
function expandAliases(document: Document): boolean {
  let found = false;
  visit(document, {
    Alias(_, alias) {
      found = true;
      const copy = alias.resolve(document)?.clone();
      if (!isNode(copy) || isAlias(copy)) return undefined;
      return Object.assign(copy, { anchor: undefined, comment: alias.comment });
    },
  });
  return found;
}

/** Printed again as a number, `007` would become `7`. Only a custom field can hold real numbers. */
function keepSpellingOfNumbers(document: Document): void {
  visit(document, {
    Scalar(_, scalar, path) {
      const wouldChange = typeof scalar.value === "number" && String(scalar.value) !== scalar.source;
      const isCustom = path.some((step) => step instanceof Pair && keyOf(step) === "custom_fields");
      if (wouldChange && !isCustom) scalar.value = scalar.source;
    },
  });
}

function pairText(pair: Pair): string {
  const map = new YAMLMap();
  map.items = [new Pair(newNode(keyOf(pair)), pair.value)];
  return new Document(map).toString(STYLE);
}

/** Where a key at the top and its value stand in the text, with the line break after them. */
function spanOf(pair: Pair, text: string): { pair: Pair; start: number; end: number } {
  const [start = 0, , keyEnd = 0] = (pair.key as Node).range ?? [];
  const end = (pair.value as Node | null)?.range?.[2] ?? keyEnd;
  const stopsBeforeLineBreak = text[end - 1] !== "\n" && text[end] === "\n";
  return { pair, start, end: stopsBeforeLineBreak ? end + 1 : end };
}

/** New keys go before an end-of-document marker, and otherwise at the end. */
function withNewPairs(text: string, pairs: Pair[]): string {
  const marker = text.search(/^\.\.\.\s*$/m);
  const content = marker < 0 ? text : text.slice(0, marker);
  const lineBreak = content && !content.endsWith("\n") ? "\n" : "";
  return content + lineBreak + pairs.map(pairText).join("") + text.slice(content.length);
}

/** Makes the edits. The text of each top-level key that no edit names stays as it is, byte for byte. */
export function editYaml(source: string, edits: Edit[]): string {
  const { document, text }: { document: Document; text: string } = yamlDocument(source);
  const map = isMap(document.contents) ? document.contents : new YAMLMap();
  const hadAliases = expandAliases(document);
  const isIndented = map.range && text[map.range[0] - 1] === " ";
  keepSpellingOfNumbers(document);
  const spans = map.items.map((pair) => spanOf(pair, text));
  for (const edit of edits) applyEdit(map, edit);
  // In these files a key cannot be replaced on its own.
  if (hadAliases || map.flow || isIndented) return document.toString(STYLE);

  const editedKeys = new Set(edits.map(({ path }) => path[0]));
  let result = "";
  let copiedUpTo = 0;
  for (const { pair, start, end } of spans.filter((span) => editedKeys.has(keyOf(span.pair)))) {
    result += text.slice(copiedUpTo, start) + (map.items.includes(pair) ? pairText(pair) : "");
    copiedUpTo = end;
  }
  const newPairs = map.items.filter((pair) => !spans.some((span) => span.pair === pair));
  return withNewPairs(result + text.slice(copiedUpTo), newPairs);
}
