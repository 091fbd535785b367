import { Parser } from "htmlparser2";
import { assertShallow, placer, unreadable } from "../read/parse.js";
import { type Branch, isBranch, Leaf, listOf, placed, put, type Tree } from "../read/tree.js";
import type { Place } from "../types.js";
import { lookUp } from "../values/nearest.js";

// Reads DataCite's XML into the shape of its JSON, so that one converter serves both.

interface Element {
  name: string;
  attributes: Record<string, string>;
  children: Element[];
  text: string;
  place: Place;
}

/** The elements that only wrap a list. */
const LISTS = new Set(
  "creators contributors titles subjects dates alternateIdentifiers relatedIdentifiers relatedItems sizes formats rightsList descriptions geoLocations geoLocationPolygons fundingReferences".split(
    " ",
  ),
);

/** In JSON, the text and the attributes of these elements stand directly in the element around them. */
const INLINED = new Set(["creatorName", "contributorName", "funderIdentifier", "awardNumber", "awardTitle"]);

/** The JSON keys that differ from their element's name. */
const ELEMENT_KEYS: Record<string, string> = {
  identifier: "identifiers",
  nameIdentifier: "nameIdentifiers",
  resourceType: "types",
};

/** The JSON keys for an element's text, where that is not the element's name. */
const TEXT_KEYS: Record<string, string> = {
  creatorName: "name",
  contributorName: "name",
  affiliation: "name",
  publisher: "name",
};

const withoutPrefix = (name: string) => name.slice(name.indexOf(":") + 1);

function parseElements(text: string, file: string): Element {
  const at = placer(text, file);
  const document: Element = { name: "", attributes: {}, children: [], text: "", place: at(0) };
  const open = [document];
  const parser = new Parser(
    {
      onopentag(name, attributes) {
        const element = { name: withoutPrefix(name), attributes, children: [], text: "", place: at(parser.startIndex) };
        open.at(-1)?.children.push(element);
        assertShallow(open.push(element), element.place);
      },
      ontext(part) {
        const element = open.at(-1);
        if (element) element.text += part;
      },
      onclosetag(name, isImplied) {
        const [parent, element] = open.slice(-2);
        open.pop();
        if (!parent || !element) return;
        const closesItself = element.children.length === 0 && text.startsWith("/>", parser.endIndex - 1);
        if (isImplied && !closesItself) throw unreadable(element.place, `<${name}> is not closed. Add </${name}>.`);
        if (parent.name !== "description") return;
        // A description may hold <br/>, and often holds other HTML.
        parent.children.pop();
        parent.text += asHtmlSource(element);
      },
    },
    { xmlMode: true },
  );
  parser.end(text);
  return document;
}

function asHtmlSource({ name, attributes: { href }, text, children }: Element): string {
  if (name === "br") return "<br>";
  const link = href ? ` href="${href.replaceAll('"', "&quot;")}"` : "";
  return `<${name}${link}>${text}${children.map(asHtmlSource).join("")}</${name}>`;
}

/** The record itself, which a harvester may have wrapped in other elements. */
function resourcesIn(element: Element): Element[] {
  return element.name === "resource" ? [element] : element.children.flatMap(resourcesIn);
}

function toBranch({ name, attributes, children, text, place }: Element): Branch {
  const branch: Branch = placed({}, place);
  for (const [key, value] of Object.entries(attributes)) {
    if (!/^(xmlns|xsi:)/.test(key)) put(branch, withoutPrefix(key), new Leaf(value, place));
  }
  if (text.trim()) put(branch, lookUp(TEXT_KEYS, name) ?? name, new Leaf(text.trim(), place));
  for (const child of children) {
    if (INLINED.has(child.name)) {
      const { lang: _language, ...parts } = toBranch(child);
      Object.assign(branch, parts);
      continue;
    }
    const key = lookUp(ELEMENT_KEYS, child.name) ?? child.name;
    const earlier = lookUp(branch, key);
    if (Array.isArray(earlier)) earlier.push(...listOf(toTree(child)));
    else put(branch, key, earlier === undefined ? toTree(child) : [earlier, toTree(child)]);
  }
  return branch;
}

function toTree(element: Element): Tree {
  const { name, attributes, children, text, place } = element;
  if (LISTS.has(name)) return placed(children.map(toTree), place);
  const isPlainText = children.length === 0 && Object.keys(attributes).length === 0;
  return isPlainText ? new Leaf(text.trim(), place) : toBranch(element);
}

export function parseDataCiteXml(source: string, file: string): Branch {
  const [resource, second] = resourcesIn(parseElements(source.replace(/\r\n?/g, "\n"), file));
  if (second) throw unreadable(second.place, "A second record starts here. Keep one <resource> in a file.");
  const tree = resource && toTree(resource);
  if (isBranch(tree)) return tree;
  const reason = "This is XML or HTML, but it has no <resource> element. Of the XML formats, only DataCite's is read.";
  throw unreadable({ file, line: 1, column: 1 }, reason);
}
