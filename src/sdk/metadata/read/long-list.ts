import type { Place } from "../types.js";
import { type Branch, Leaf, placed, type Tree } from "./tree.js";

// A large collaboration has thousands of authors, and the YAML library needs most of a second for them. Such lists are
// written by programs and are very regular, so they are read here, line by line. At anything else this gives up, and
// the library reads the list after all.

const LEAST_LINES = 500;
const LIST = /^(creators|contributors|authors): *\n([\s\S]*?)(?=^[^ #\n-]|^---|(?![\s\S]))/gm;
const KEY = "([a-zA-Z][\\w-]*): +";
const QUOTED = `"([^"\\\\\\t]*)"|'([^'\\t]*)'`;
const plainUntil = (stops: string) =>
  `(?!(?:null|Null|NULL) *(?:$|[,}]))([\\p{L}\\d](?:[^:#\\t${stops}]|:(?=[^\\s${stops}]))*?)`;
const LINE = new RegExp(`^( *)(- +)?(?:${KEY})?(?:${QUOTED}|${plainUntil("")}|(\\{.*\\})) *$`, "u");
const FLOW_PAIR = new RegExp(` *${KEY}(?:${QUOTED}|${plainUntil(",\\[\\]{}")}) *(?:,|\\}$)`, "uy");

function flowMap(text: string, start: Place): Branch | undefined {
  const entry: Branch = placed({}, start);
  for (FLOW_PAIR.lastIndex = 1; FLOW_PAIR.lastIndex < text.length; ) {
    const match = FLOW_PAIR.exec(text);
    if (!match) return undefined;
    const [, key = "", double, single, plain] = match;
    if (Object.hasOwn(entry, key)) return undefined;
    const column = (start.column ?? 0) + text.indexOf(key, match.index);
    entry[key] = new Leaf(double ?? single ?? plain ?? "", { ...start, column });
  }
  return entry;
}

function entries(lines: string[], file: string | undefined, firstLine: number): Tree[] | undefined {
  const list: Tree[] = [];
  let dashAt: number | undefined;
  let open: { entry: Branch; column: number } | undefined;
  for (const [i, text] of lines.entries()) {
    const match = text.length < 1000 ? LINE.exec(text) : null;
    if (!match && /^ *(#|$)/.test(text)) continue;
    if (!match) return undefined;
    const [, indent = "", dash = "", key, double, single, plain, flow] = match;
    const place = { file, line: firstLine + i, column: indent.length + dash.length + 1 };
    const value =
      flow === undefined ? new Leaf(double ?? single ?? plain ?? "", place) : key ? undefined : flowMap(flow, place);
    if (!value) return undefined;
    if (dash) {
      dashAt ??= indent.length;
      if (indent.length !== dashAt) return undefined;
      open = key === undefined ? undefined : { entry: { [key]: value }, column: place.column };
      list.push(open?.entry ?? value);
    } else if (key !== undefined && open?.column === place.column && !Object.hasOwn(open.entry, key))
      open.entry[key] = value;
    else return undefined;
  }
  return list;
}

/** Takes the long lists of people out of a YAML text. What is left has the same offsets, and an empty key for each. */
export function takeLongLists(text: string, file: string | undefined): { rest: string; lists: Map<string, Tree[]> } {
  const lists = new Map<string, Tree[]>();
  const rest = (text.endsWith("\n") ? text : `${text}\n`).replace(
    LIST,
    (whole, key: string, block: string, offset: number) => {
      const lines = block.split("\n").slice(0, -1);
      if (lines.length < LEAST_LINES || lists.has(key)) return whole;
      const before = text.slice(0, offset).split("\n").length;
      const list = entries(lines, file, before + 1);
      if (!list?.length) return whole;
      lists.set(key, placed(list, { file, line: before, column: 1 }));
      return `${`${key}: #`.padEnd(whole.length - 1)}\n`;
    },
  );
  return lists.size > 0 ? { rest, lists } : { rest: text, lists };
}
