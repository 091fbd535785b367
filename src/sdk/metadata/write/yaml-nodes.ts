import { isDeepStrictEqual } from "node:util";
import {
  Document,
  isCollection,
  isMap,
  isNode,
  isScalar,
  isSeq,
  type Node,
  Pair,
  visit,
  type YAMLMap,
  type YAMLSeq,
} from "yaml";
import { isObject } from "../values/objects.js";

// Makes YAML nodes, and changes existing ones so that their comments stay.

const LONGEST_ONE_LINE_LIST = 80;

/** A node for a value. A list of a few words goes on one line. */
export function newNode(value: unknown): Node {
  const noAliases = { aliasDuplicateObjects: false };
  const node = new Document(undefined, noAliases).createNode(value, noAliases);
  visit(node, {
    Scalar(_, scalar) {
      // YAML 1.1 is still common, and it would take these words for booleans.
      if (/^(y|n|yes|no|on|off)$/i.test(String(scalar.value))) scalar.type = "QUOTE_DOUBLE";
    },
    Seq(_, list) {
      const oneLine = list.items.every(isScalar) ? list.items.map((item) => String(item)).join(", ") : undefined;
      list.flow = oneLine !== undefined && oneLine.length <= LONGEST_ONE_LINE_LIST && !oneLine.includes("\n");
    },
  });
  return node;
}

export function keyOf({ key }: Pair): string {
  return isScalar(key) ? (key.source ?? String(key.value)) : "";
}

function commentsInside(node: Node): string[] {
  const comments: string[] = [];
  visit(node, {
    Node(_, inner) {
      if (inner !== node) comments.push(...[inner.commentBefore, inner.comment].flatMap((comment) => comment ?? []));
    },
  });
  return comments;
}

/** A new node to take an old one's place, with all of the old one's comments. */
function replacement(old: unknown, value: unknown): Node {
  const node = newNode(value);
  if (!isNode(old)) return node;
  const isOneLine = isScalar(node) || (isCollection(node) && node.flow);
  const commentsAbove = [old.commentBefore, ...commentsInside(old), isOneLine ? undefined : old.comment];
  return Object.assign(node, {
    spaceBefore: old.spaceBefore,
    commentBefore: commentsAbove.filter(Boolean).join("\n") || undefined,
    comment: isOneLine ? old.comment : undefined,
  });
}

/** The ways to tell that a new entry stems from an old one, the surest first: it is equal, starts alike, or is in its place. */
const LIKENESSES: ((entry: unknown, index: number) => string)[] = [
  (entry) => JSON.stringify(entry),
  (entry) => JSON.stringify(isObject(entry) ? Object.values(entry)[0] : entry),
  (_, index) => String(index),
];

/** For each new entry of a list, the index of the old one that it stems from. */
function originsOf(entries: unknown[], oldEntries: unknown[]): (number | undefined)[] {
  const origins: (number | undefined)[] = entries.map(() => undefined);
  for (const likeness of LIKENESSES) {
    const taken = new Set(origins);
    const unclaimed = new Map<string, number[]>();
    for (const [i, entry] of oldEntries.entries()) {
      const key = likeness(entry, i);
      if (!taken.has(i)) unclaimed.set(key, [...(unclaimed.get(key) ?? []), i]);
    }
    for (const [i, entry] of entries.entries()) origins[i] ??= unclaimed.get(likeness(entry, i))?.shift();
  }
  return origins;
}

function updateList(list: YAMLSeq, was: unknown[], entries: unknown[]): YAMLSeq {
  const oldNodes = list.items;
  const [first] = oldNodes;
  // The parser gives a comment above the first entry to the list, but it should move with that entry.
  if (isNode(first) && !list.flow) {
    first.commentBefore = list.commentBefore;
    list.commentBefore = undefined;
  }
  list.items = originsOf(entries, was).map((origin, i) =>
    origin === undefined ? newNode(entries[i]) : updatedNode(oldNodes[origin], was[origin], entries[i]),
  );
  return list;
}

function updateMap(map: YAMLMap, was: Record<string, unknown>, value: Record<string, unknown>): YAMLMap {
  const oldKeys = new Set(map.items.map(keyOf));
  map.items = map.items.filter((pair) => Object.hasOwn(value, keyOf(pair)));
  for (const pair of map.items) pair.value = updatedNode(pair.value, was[keyOf(pair)], value[keyOf(pair)]);
  for (const [key, part] of Object.entries(value)) {
    if (!oldKeys.has(key)) map.items.push(new Pair(newNode(key), newNode(part)));
  }
  return map;
}

/** Changes as little of `node` as makes it say `value`, given that it says `was`. */
export function updatedNode(node: unknown, was: unknown, value: unknown): unknown {
  if (isNode(node) && isDeepStrictEqual(was, value)) return node;
  // A node can be changed in place only if it is spelt with the same entries or keys as `was`.
  if (isSeq(node) && Array.isArray(was) && Array.isArray(value)) {
    if (node.items.length === was.length) return updateList(node, was, value);
  } else if (isMap(node) && isObject(was) && isObject(value)) {
    if (node.items.every((pair) => Object.hasOwn(was, keyOf(pair)))) return updateMap(node, was, value);
  }
  return replacement(node, value);
}
