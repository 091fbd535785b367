import { existsSync } from "node:fs";
import path from "node:path";
import { type Branch, isNull, Leaf, listOf, placeOf, type Tree } from "../../metadata/read/tree.js";
import type { RecordData } from "../../metadata/record-data.js";
import { squash } from "../../metadata/values/nearest.js";
import { isWebAddress } from "../../transfer/sources/inputs.js";
import { splitEntries } from "./cells-to-record.js";
import type { TableRow } from "./types.js";

/** Takes what only a row has, `key` and `paths`, out of its values. The rest is read as a record file is. */
export function tableRow(
  values: Branch,
  found: Pick<TableRow, "number" | "place" | "problems">,
  folder: string,
): TableRow {
  const row: Omit<TableRow, "source"> = { ...found, paths: [], isNew: false };
  const textsOf = (name: string, value: Tree) =>
    listOf(value).flatMap((item) => {
      if (item instanceof Leaf) return isNull(item) || !item.text.trim() ? [] : [item.text.trim()];
      const message = `Give \`${name}\` as text.`;
      row.problems.push({ field: name, message, severity: "error", ...(placeOf(item) ?? row.place) });
      return [];
    });

  const pathsOf = (name: string, value: Tree) => {
    const typed = Array.isArray(value) ? textsOf(name, value) : textsOf(name, value).flatMap(splitEntries);
    return typed.map((each) => portablePath(each, folder));
  };

  const fields: [string, Tree][] = [];
  for (const [name, value] of Object.entries(values)) {
    const word = squash(name);
    if (word === "key") row.key = textsOf(name, value).join("; ").normalize() || undefined;
    else if (word === "paths" || word === "path") {
      row.paths.push(...pathsOf(name, value));
      row.pathsPlace = placeOf(value);
    } else if (word === "record" && saysNew(value)) row.isNew = true;
    else fields.push([name, word === "descriptionfile" ? besideTable(value, folder) : value]);
  }
  // The reader takes values that know their place wherever it takes plain ones.
  return { ...row, source: Object.fromEntries(fields) as RecordData };
}

const saysNew = (value: Tree) => value instanceof Leaf && /^new$/i.test(value.text);

/** A row reaches the reader as an object, which has no folder for its `description_file` to start from. */
function besideTable(file: Tree, folder: string): Tree {
  return file instanceof Leaf && file.text ? file.with(inFolder(folder, portablePath(file.text, folder))) : file;
}

/** A path as it works on every system. Windows writes backslashes, and its "Copy as path" adds quotation marks. */
function portablePath(typed: string, folder: string): string {
  if (isWebAddress(typed)) return typed;
  const isLiteral = /["\\]/.test(typed) && path.sep === "/" && existsSync(inFolder(folder, typed));
  const portable = isLiteral ? typed : typed.replace(/^"(.*)"$/, "$1").replaceAll("\\", "/");
  const isNetworkShare = portable.startsWith("//");
  return isNetworkShare ? portable : path.posix.normalize(portable).replace(/(?<=[^:])\/$/, "");
}

export function inFolder(folder: string, relative: string): string {
  return path.isAbsolute(relative) || isWebAddress(relative) ? relative : path.join(folder, relative);
}
