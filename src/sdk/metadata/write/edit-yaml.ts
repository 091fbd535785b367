import { isDeepStrictEqual } from "node:util";
import { Document, isAlias, isCollection, isMap, isNode, isScalar, isSeq, type Node, Pair, visit, YAMLMap } from "yaml";
import { yamlDocument } from "../read/yaml-document.js";
import { isObject } from "../values/objects.js";
import type { Edit } from "./edits.js";

const STYLE = { lineWidth: 0, flowCollectionPadding: false };
const LONGEST_FLOW_LIST = 80;

/** YAML 1.1 is still common, so what it would take for a boolean, such as `no`, is quoted. */
function fresh(value: unknown): Node {
  const node = new Document(undefined, { aliasDuplicateObjects: false }).createNode(value, {
    aliasDuplicateObjects: false,
  });
  visit(node, {
    Scalar(_, scalar) {
      if (/^(y|n|yes|no|on|off)$/i.test(String(scalar.value))) scalar.type = "QUOTE_DOUBLE";
    },
    Seq(_, list) {
      const words = list.items.map((item) => (isScalar(item) ? String(item.value) : "\n")).join(", ");
      list.flow = words.length <= LONGEST_FLOW_LIST && !words.includes("\n");
    },
  });
  return node;
}

export function yamlText(data: unknown): string {
  return new Document(fresh(data)).toString(STYLE);
}

const keyOf = (pair: Pair) => (isScalar(pair.key) ? (pair.key.source ?? String(pair.key.value)) : "");

function commentsIn(node: Node): string[] {
  const comments: string[] = [];
  visit(node, {
    Node(_, inner) {
      if (inner !== node) comments.push(...[inner.commentBefore, inner.comment].flatMap((comment) => comment ?? []));
    },
  });
  return comments;
}

/** A new node in an old one's place, with all of the old one's comments. */
function replacing(old: unknown, value: unknown): Node {
  const node = fresh(value);
  if (!isNode(old)) return node;
  const beside = isScalar(node) || (isCollection(node) && node.flow);
  const before = [old.commentBefore, ...commentsIn(old), beside ? undefined : old.comment].filter(Boolean);
  return Object.assign(node, {
    spaceBefore: old.spaceBefore,
    commentBefore: before.join("\n") || undefined,
    comment: beside ? old.comment : undefined,
  });
}

/** For each item of a list, the old one that it stems from: an equal one, one that starts alike, or one in its place. */
function origins(was: unknown[], items: unknown[]): (number | undefined)[] {
  const found: (number | undefined)[] = items.map(() => undefined);
  const taken = new Set<number | undefined>();
  const marks = [
    (item: unknown) => JSON.stringify(item),
    (item: unknown) => JSON.stringify(isObject(item) ? Object.values(item)[0] : item),
    (_: unknown, i: number) => String(i),
  ];
  for (const mark of marks) {
    const free = new Map<string, number[]>();
    for (const [i, item] of was.entries()) {
      if (!taken.has(i)) free.set(mark(item, i), [...(free.get(mark(item, i)) ?? []), i]);
    }
    for (const [i, item] of items.entries()) {
      found[i] ??= free.get(mark(item, i))?.shift();
      taken.add(found[i]);
    }
  }
  return found;
}

/** Changes as little of `node` as makes it say `value`, given that it says `was`. */
function merged(node: unknown, was: unknown, value: unknown): unknown {
  if (isNode(node) && isDeepStrictEqual(was, value)) return node;
  if (isSeq(node) && Array.isArray(was) && Array.isArray(value) && node.items.length === was.length) {
    const [first] = node.items;
    // The parser gives a comment above the first item to the list.
    if (isNode(first) && !node.flow) [first.commentBefore, node.commentBefore] = [node.commentBefore, undefined];
    const olds = node.items;
    node.items = origins(was, value).map((from, i) =>
      from === undefined ? fresh(value[i]) : merged(olds[from], was[from], value[i]),
    );
    return node;
  }
  if (isMap(node) && isObject(was) && isObject(value) && node.items.every((pair) => Object.hasOwn(was, keyOf(pair)))) {
    const present = new Set(node.items.map(keyOf));
    node.items = node.items.filter((pair) => Object.hasOwn(value, keyOf(pair)));
    for (const pair of node.items) pair.value = merged(pair.value, was[keyOf(pair)], value[keyOf(pair)]);
    for (const [key, item] of Object.entries(value))
      if (!present.has(key)) node.items.push(new Pair(fresh(key), fresh(item)));
    return node;
  }
  return replacing(node, value);
}

function apply(map: YAMLMap, { path: [key = "", ...rest], value, was }: Edit): void {
  const pair = map.items.find((item) => keyOf(item) === key) ?? new Pair(fresh(key), null as unknown);
  if (!map.items.includes(pair)) map.items.push(pair);
  if (rest.length > 0) {
    const inner = isMap(pair.value) ? pair.value : new YAMLMap();
    apply(inner, { path: rest, value, was });
    pair.value = inner.items.length > 0 ? inner : undefined;
  } else pair.value = value === undefined ? undefined : merged(pair.value, was, value);
  if (pair.value === undefined) map.items.splice(map.items.indexOf(pair), 1);
}

/** Writes each alias out, since an edit to an anchored value must not reach its copies. Tells whether there was one. */
function expandAliases(document: Document): boolean {
  let found = false;
  visit(document, {
    Alias(_, alias) {
      found = true;
      const copy = alias.resolve(document)?.clone();
      return isNode(copy) && !isAlias(copy)
        ? Object.assign(copy, { anchor: undefined, comment: alias.comment })
        : undefined;
    },
  });
  return found;
}

/** Makes the edits. The text of each top-level key that no edit names stays as it is, byte for byte. */
export function editYaml(source: string, edits: Edit[]): string {
  const { document, text }: { document: Document; text: string } = yamlDocument(source);
  const map = isMap(document.contents) ? document.contents : new YAMLMap();
  const whole = expandAliases(document) || map.flow || (map.range && text[map.range[0] - 1] === " ");
  visit(document, {
    Scalar(_, scalar, path) {
      // Printed again, `007` would become `7`.
      const custom = path.some((step) => step instanceof Pair && keyOf(step) === "custom_fields");
      if (typeof scalar.value === "number" && String(scalar.value) !== scalar.source && !custom)
        scalar.value = scalar.source;
    },
  });
  const spans = map.items.map((pair) => {
    const [start = 0, , keyEnd = 0] = (pair.key as Node).range ?? [];
    return { pair, start, end: (pair.value as Node | null)?.range?.[2] ?? keyEnd };
  });
  for (const edit of edits) apply(map, edit);
  if (whole) return document.toString(STYLE);

  const print = (pair: Pair) => {
    const single = new YAMLMap();
    single.items = [new Pair(fresh(keyOf(pair)), pair.value)];
    return new Document(single).toString(STYLE);
  };
  const touched = new Set(edits.map(({ path }) => path[0]));
  let result = "";
  let from = 0;
  const endLine = () => {
    if (result && !result.endsWith("\n")) result += "\n";
  };
  for (const { pair, start, end } of spans) {
    if (!touched.has(keyOf(pair))) continue;
    result += text.slice(from, start) + (map.items.includes(pair) ? print(pair) : "");
    from = text[end - 1] !== "\n" && text[end] === "\n" ? end + 1 : end;
  }
  // New keys go before an end-of-document marker, and otherwise at the end.
  const marker = text.slice(from).search(/^\.\.\.\s*$/m);
  const stop = marker < 0 ? text.length : from + marker;
  result += text.slice(from, stop);
  endLine();
  const added = map.items.filter((pair) => !spans.some((span) => span.pair === pair));
  return result + added.map(print).join("") + text.slice(stop);
}
