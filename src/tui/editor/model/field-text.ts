import { htmlToText } from "../../../sdk/metadata/values/html.js";
import { schemeLabel } from "../../../sdk/metadata/values/identifiers.js";
import { partyName } from "../../../sdk/metadata/values/names.js";
import { t, textByCode } from "../../i18n.js";
import { firstFew } from "../../wording.js";
import { FILE_FIELDS, type Field, type FieldOf, type Item } from "./fields.js";
import { STOCK_FORM_FIELDS } from "./form-fields.js";
import { isEmpty, listAt, type Path, textAt, valueAt } from "./paths.js";
import type { Terms } from "./terms.js";
import { textOf } from "./text-formats.js";

export function labelOf(field: Field): string {
  const scheme = field.kind === "text" && typeof field.format === "object" ? field.format.scheme : undefined;
  if (scheme) return schemeLabel(scheme);
  // A colon has a meaning in the catalogue's keys, so the software fields stand there without their `code:`.
  const key = field.name.replace(/^code:/, "");
  const translated = key.includes(":") ? undefined : textByCode(`editor:field.${key}`);
  return translated ?? field.label ?? field.name;
}

export function hintOf(field: Field): string | undefined {
  return textByCode(`editor:hint.${field.name}`);
}

export function choiceText(word: string): string {
  return textByCode(`editor:choice.${word}`) ?? textByCode(`share.level.${word}`) ?? word;
}

export function fieldAt(path: Path, ofRecord: readonly Field[] = STOCK_FORM_FIELDS): Field | undefined {
  const fields = [...ofRecord, ...Object.values(FILE_FIELDS).flat()];
  return fields.find((field) => field.path === path || field.path === `${path}.features`);
}

/** A field's value as one text. */
export function valueText(field: Field, owner: unknown, terms: Terms): string {
  const value = valueAt(owner, field.path);
  if (isEmpty(value)) return "";
  switch (field.kind) {
    case "text":
      return textOf(field, owner);
    case "html":
      return htmlToText(textAt(value, ""));
    case "flag":
      return t(value ? "editor:form.yes" : "editor:form.no");
    case "scheme":
      return schemeLabel(textAt(value, ""));
    case "choice":
      return choiceText(textAt(value, ""));
    case "term":
      return terms.nameOf(field.source, value);
    case "group":
      return partsOf(field.fields, value, terms).join(" · ");
    case "list":
      return firstFew(listAt(value, ""), (item) => itemText(field.item, item, terms).name).join("; ");
  }
}

function partsOf(fields: readonly Field[], owner: unknown, terms: Terms): string[] {
  return fields.map((field) => (field.when?.(owner) === false ? "" : valueText(field, owner, terms))).filter(Boolean);
}

/** What an item is called, and what else it holds. */
export function itemText(item: Item, value: unknown, terms: Terms): { name: string; detail: string } {
  const { fields = [], source, special } = item;
  if (special === "party") {
    const rest = fields.filter(({ path }) => !/^person_or_org\.(type|\w*name)$/.test(path));
    const name = partyName(valueAt(value, "person_or_org") ?? {});
    return { name, detail: partsOf(rest, value, terms).reverse().join(" · ") };
  }
  if (source && (fields.length === 0 || textAt(value, "id"))) return { name: terms.nameOf(source, value), detail: "" };
  const [name = "", ...rest] = partsOf(fields, value, terms);
  return { name, detail: rest.join(" · ") };
}

/** A list in a few lines. */
export function listLines(field: FieldOf<"list">, owner: unknown, terms: Terms, most?: number): string[] {
  const items = listAt(owner, field.path);
  const line = (item: unknown) =>
    Object.values(itemText(field.item, item, terms))
      .filter(Boolean)
      .join(" · ");
  return firstFew(items, line, most);
}
