import { type Branch, isBranch, isNull, Leaf, type Tree } from "../read/tree.js";
import { lookUp } from "../values/nearest.js";

// A layer is what one source says. Its `patch` holds the record's fields by section, as the server names them.

function treeAt(tree: Tree, keys: string[]): Tree {
  return keys.reduce<Tree>((holder, key) => (isBranch(holder) ? lookUp(holder, key) : undefined), tree);
}

export function textAt(tree: Tree, ...keys: string[]): string | undefined {
  const value = treeAt(tree, keys);
  if (typeof value === "string") return value;
  return value instanceof Leaf && !isNull(value) ? value.text : undefined;
}

/** A field such as `metadata.title`. It is `undefined` where the layer does not name it. */
export function fieldOf(layer: Tree, field: string): Tree {
  return treeAt(layer, ["patch", ...field.split(".")]);
}

export function setField(layer: Branch, field: string, value: Tree): void {
  const [section = "", key = ""] = field.split(".");
  const patch = isBranch(layer.patch) ? layer.patch : {};
  const fields = patch[section];
  layer.patch = { ...patch, [section]: { ...(isBranch(fields) && fields), [key]: value } };
}
