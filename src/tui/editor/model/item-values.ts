import { faithfulMarkdown } from "../../../sdk/metadata/values/html-to-markdown.js";
import { inferScheme, normalIdentifier } from "../../../sdk/metadata/values/identifiers.js";
import { markdownToHtml } from "../../../sdk/metadata/values/markdown.js";
import { splitName } from "../../../sdk/metadata/values/names.js";
import type { Field } from "./fields.js";
import { textAt, valueAt, withValue } from "./paths.js";
import { textOf, withText } from "./text-formats.js";

/** What a form holds for an item, by field name: text where it is typed, and else the value itself. */
export type Values = Record<string, unknown>;

/** HTML is edited as Markdown where that loses nothing, and else as it is. */
export interface RichText {
  text: string;
  format: "md" | "html";
}

export async function richTextOf(html: string): Promise<RichText> {
  const markdown = html ? await faithfulMarkdown(html) : "";
  return markdown === undefined ? { text: html, format: "html" } : { text: markdown, format: "md" };
}

export async function htmlOf(text: string, format: RichText["format"]): Promise<string> {
  return format === "md" ? markdownToHtml(text) : text.trim();
}

export const isShown = (field: Field, item: unknown) => field.when?.(item) ?? true;

export function valuesOf(fields: readonly Field[], item: unknown): Values {
  const held = (field: Field) => {
    if (field.kind === "text") return textOf(field, item);
    if (field.kind !== "scheme") return valueAt(item, field.path);
    // A scheme that can be told from the identifier shows as automatic, so that it follows a change to the identifier.
    const scheme = textAt(item, field.path);
    return scheme === inferScheme(textAt(item, "identifier")) ? "" : scheme;
  };
  return Object.fromEntries(fields.map((field) => [field.name, held(field)]));
}

function withField(field: Field, item: unknown, value: unknown, original: unknown): unknown {
  if (field.kind === "text") return withText(field, item, String(value ?? ""));
  if (field.kind !== "scheme") return withValue(item, field.path, value);
  const typed = textAt(item, "identifier");
  const scheme = String(value ?? "") || inferScheme(typed);
  const untouched = typed === textAt(original, "identifier") && scheme === textAt(original, field.path);
  return untouched
    ? item
    : withValue(withValue(item, field.path, scheme), "identifier", normalIdentifier(scheme ?? "", typed));
}

/** Writes a form's values into `original`. Other parts stay as they are, but a field that a change has hidden is cleared. */
export function itemOf(fields: readonly Field[], original: unknown, values: Values): unknown {
  return fields.reduce((item, field) => {
    if (isShown(field, item)) return withField(field, item, values[field.name], original);
    return isShown(field, original) ? withField(field, item, undefined, original) : item;
  }, original);
}

/** A person whose whole name was typed as "Family, Given" into the first of the two fields. */
export function withSplitName(item: unknown): unknown {
  const [family, given] = ["person_or_org.family_name", "person_or_org.given_name"];
  const typed = textAt(item, family);
  const name = typed.includes(",") && !textAt(item, given) ? splitName(typed) : undefined;
  return name ? withValue(withValue(item, family, name.family_name), given, name.given_name) : item;
}
