import { z } from "zod";
import type { Findings } from "../messages.js";
import { didYouMean, lookUp, nearest, squash } from "../values/nearest.js";
import { reportDuplicate } from "./parse.js";
import { type Branch, isBranch, isNull, Leaf, placed, placeOf, put, type Tree } from "./tree.js";

/** Data of type `T` as a tree. */
export type Shaped<T> = unknown extends T
  ? Tree
  : T extends undefined
    ? undefined
    : T extends string | number | boolean | null
      ? Leaf
      : T extends readonly (infer Item)[]
        ? Shaped<Item>[]
        : { [Key in keyof T]: Shaped<T[Key]> };

/** Other words for a key, squashed. Each counts only where the key itself is allowed. */
const SYNONYMS: Record<string, string[]> = {
  license: ["licence", "licences"],
  organization: ["organisation"],
  creators: ["author", "authors"],
  family_name: ["family", "lastname", "surname"],
  given_name: ["given", "firstname"],
  lang: ["language"],
  link: ["url"],
  related: ["relatedworks"],
  lat: ["latitude"],
  lon: ["longitude", "lng"],
  program: ["programme"],
  expires: ["expiresat"],
};
/** Keys that are wrong, but whose intent is clear. */
const MEANT: Record<string, string> = {
  name: "title",
  abstract: "description",
  tags: "keywords",
  year: "date",
  grants: "funding",
};
const CHOICES: Record<string, string> = {
  open: "public",
  organisational: "organizational",
  person: "personal",
  organization: "organizational",
};
const BOOLEANS: Record<string, boolean> = { true: true, yes: true, on: true, false: false, no: false, off: false };

/** The server's name for a short key, by which problems are reported. */
export const SERVER_NAMES: Record<string, string> = {
  type: "resource_type",
  date: "publication_date",
  license: "rights",
  keywords: "subjects",
  related: "related_identifiers",
};

type Kind = "a list" | "a map" | "text";

interface Form {
  nullable: boolean;
  ignored: boolean;
  options: Partial<Record<Kind, z.core.$ZodType[]>>;
}

const forms = new WeakMap<z.core.$ZodType, Form>();

/** A schema's alternatives, by the kind of value that each takes. */
function formOf(schema: z.core.$ZodType): Form {
  const known = forms.get(schema);
  if (known) return known;
  const form: Form = { nullable: false, ignored: false, options: {} };
  const add = (kind: Kind, option: z.core.$ZodType) => {
    form.options[kind] = [...(form.options[kind] ?? []), option];
  };
  const visit = (option: z.core.$ZodType): void => {
    form.nullable ||= option instanceof z.ZodNullable;
    if (option instanceof z.ZodOptional || option instanceof z.ZodNullable) visit(option.unwrap());
    else if (option instanceof z.ZodUnion) option.options.forEach(visit);
    else if (option instanceof z.ZodArray) add("a list", option);
    else if (option instanceof z.ZodObject || option instanceof z.ZodRecord) add("a map", option);
    else if (option instanceof z.ZodUnknown) form.ignored = Boolean(option.meta()?.readOnly);
    else add("text", option);
  };
  visit(schema);
  forms.set(schema, form);
  return form;
}

const spellings = new WeakMap<z.ZodObject, Map<string, string>>();

/** The key of `schema` that `typed` means: in any letter case, singular or plural, or by another word. */
export function keyIn(schema: z.ZodObject, typed: string): string | undefined {
  if (Object.hasOwn(schema.shape, typed)) return typed;
  let keys = spellings.get(schema);
  if (!keys) {
    const names = Object.keys(schema.shape);
    keys = new Map([
      ...names.flatMap((key) =>
        [squash(key).replace(/s$/, ""), `${squash(key)}s`, ...(SYNONYMS[key] ?? [])].map(
          (word) => [word, key] as const,
        ),
      ),
      ...names.map((key) => [squash(key), key] as const),
    ]);
    spellings.set(schema, keys);
  }
  return keys.get(squash(typed));
}

/** Fits a tree to a schema as people type it, reports what does not fit, and leaves that out. */
export class Shaper {
  constructor(
    private readonly findings: Findings,
    /** The keys at the top that belong to the server's `metadata`. */
    private readonly metadata: z.ZodObject,
  ) {}

  shape<T extends z.ZodType>(tree: Tree, schema: T, path = ""): Shaped<z.input<T>> | undefined {
    return this.#fit(tree, schema, path) as Shaped<z.input<T>> | undefined;
  }

  #fit(tree: Tree, schema: z.core.$ZodType, path: string): Tree {
    const { nullable, ignored, options } = formOf(schema);
    const { "a list": [list] = [], "a map": maps, text: [scalar] = [] } = options;
    if (ignored || tree === undefined) return undefined;
    if (!list && !maps && !scalar) return tree;
    if (tree instanceof Leaf && (isNull(tree) || !tree.text.trim())) return nullable ? tree.with(null) : undefined;
    if (Array.isArray(tree)) {
      if (list instanceof z.ZodArray) {
        const items = tree.map((item, i) => this.#fit(item, list.element, `${path}.${i}`));
        return placed(
          items.filter((item) => item !== undefined),
          placeOf(tree),
        );
      }
    } else if (isBranch(tree)) {
      const fitting = maps?.find(
        (map) => map instanceof z.ZodObject && Object.keys(tree).some((key) => keyIn(map, key)),
      );
      const map = fitting ?? maps?.at(-1);
      if (map) return this.#map(tree, map, list && !path.endsWith("locations") ? `${path}.0` : path);
    } else if (tree instanceof Leaf && scalar) return this.#scalar(tree, scalar, path);
    const found: Kind = Array.isArray(tree) ? "a list" : isBranch(tree) ? "a map" : "text";
    const expected = Object.keys(options).join(" or ");
    const fix =
      found === "text"
        ? " Write it as `key: value` pairs."
        : scalar
          ? ' If it is text that holds ": " or starts with a bracket, put it in quotes.'
          : "";
    this.findings.error(path, "wrong_shape", { expected, found, fix }, placeOf(tree));
    return undefined;
  }

  #scalar(leaf: Leaf, schema: z.core.$ZodType, path: string): Leaf | undefined {
    const value = leaf.text.trim();
    if (schema instanceof z.ZodString) return leaf.value === value ? leaf : leaf.with(value);
    if (schema instanceof z.ZodNumber) {
      if (Number.isFinite(Number(value))) return leaf.with(Number(value));
      this.findings.error(
        path,
        "wrong_shape",
        { expected: "a number such as 53.5", found: `"${value}"`, fix: "" },
        leaf.place,
      );
      return undefined;
    }
    const word = value.toLowerCase();
    const choices = schema instanceof z.ZodEnum ? schema.options.map(String) : ["true", "false"];
    const choice =
      schema instanceof z.ZodEnum
        ? choices.find((one) => one === (lookUp(CHOICES, word) ?? word))
        : lookUp(BOOLEANS, word);
    if (choice !== undefined) return leaf.with(choice);
    const suggestion = didYouMean(nearest(value, choices));
    this.findings.error(path, "not_a_choice", { value, choices: choices.join(", "), suggestion }, leaf.place);
    return undefined;
  }

  #map(tree: Branch, schema: z.core.$ZodType, path: string): Branch {
    const result: Branch = placed({}, placeOf(tree));
    for (const [typed, value] of Object.entries(tree)) {
      if (value === undefined) continue;
      if (schema instanceof z.ZodRecord) {
        put(result, typed, this.#fit(value, schema.valueType, `${path}.${typed}`));
      } else if (schema instanceof z.ZodObject) {
        const key = keyIn(schema, typed);
        const field = this.#field(path, key ?? typed);
        if (key === undefined) {
          const meant = keyIn(schema, lookUp(MEANT, squash(typed)) ?? "");
          const suggestion = didYouMean(meant ?? nearest(typed, Object.keys(schema.shape)));
          // In `{name: Doe, Jane}`, the comma ends the name.
          const stray = !suggestion && path !== "" && isNull(value);
          this.findings.error(field, stray ? "stray_text" : "unknown_key", { key: typed, suggestion }, placeOf(value));
        } else if (Object.hasOwn(result, key)) reportDuplicate(field, typed, result[key], value, this.findings);
        else result[key] = this.#fit(value, schema.shape[key], field);
      }
    }
    return result;
  }

  #field(path: string, key: string): string {
    const inMetadata = (path === "" || path === "metadata") && Object.hasOwn(this.metadata.shape, key);
    if (inMetadata) return `metadata.${lookUp(SERVER_NAMES, key) ?? key}`;
    return path ? `${path}.${key}` : key;
  }
}
