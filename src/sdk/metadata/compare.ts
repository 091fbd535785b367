import { KNOWN_SERVERS } from "../profile.js";
import type { RecordBody } from "../wire/metadata.js";
import { fieldsOf, isObject, writableCustomFields, writableMetadata } from "./body.js";
import { htmlKey, htmlToText } from "./values/html.js";
import { identifierKey } from "./values/identifiers.js";
import { lookUp } from "./values/nearest.js";
import { textKey } from "./values/unicode.js";

type Canonical = string | number | boolean | Canonical[] | { [key: string]: Canonical };

const HTML_FIELDS = /^metadata\.(description|copyright|additional_descriptions\.description)$/;
const TYPE_ALIASES: Record<string, string> = Object.assign(
  {},
  ...Object.values(KNOWN_SERVERS).map((server) => server.profile.resourceTypeAliases),
);

/** A value with all that the server may rewrite folded away, keys in order, and nothing empty. */
function canonical(value: unknown, path: string): Canonical | undefined {
  if (typeof value === "number" || typeof value === "boolean") return value;
  if (typeof value === "string") {
    if (path.endsWith("resource_type.id")) return lookUp(TYPE_ALIASES, value) ?? value;
    const standardNumber = /^custom_fields\.(?:journal:journal|imprint:imprint)\.(is[sb]n)$/.exec(path)?.[1];
    if (standardNumber) return identifierKey(standardNumber, value) || undefined;
    // An instance's own field may hold HTML, which it sanitises like a description.
    const html = HTML_FIELDS.test(path) || (/^custom_fields\.[^.]+$/.test(path) && /<\/[a-z]+>/i.test(value));
    return (html ? htmlKey(value) : textKey(value)) || undefined;
  }
  if (Array.isArray(value)) {
    const items = value.map((item) => canonical(item, path)).filter((item) => item !== undefined);
    // A person has one identifier of each scheme, in no order that matters.
    if (path.endsWith("person_or_org.identifiers"))
      items.sort((a, b) => (JSON.stringify(a) < JSON.stringify(b) ? -1 : 1));
    return items.length > 0 ? items : undefined;
  }
  if (!isObject(value)) return undefined;
  const { scheme, identifier } = value;
  const object = { ...value };
  if (typeof scheme === "string" && typeof identifier === "string")
    object.identifier = identifierKey(scheme, identifier);
  if (value.type === "organizational") Object.assign(object, { family_name: undefined, given_name: undefined });
  if (path === "metadata.subjects") object.scheme = undefined;
  const entries = Object.keys(object)
    .sort()
    .map((key) => [key, canonical(object[key], `${path}.${key}`)] as const)
    .filter((entry): entry is [string, Canonical] => entry[1] !== undefined);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

function canonicalFields(body: RecordBody): Map<string, Canonical> {
  const { access, files } = body;
  const doi = body.pids?.doi?.identifier;
  const comparable = {
    metadata: writableMetadata(body.metadata),
    custom_fields: writableCustomFields(body.custom_fields ?? {}),
    access: access && {
      record: access.record,
      files: access.record === "restricted" ? access.record : access.files,
      embargo: access.embargo?.active ? access.embargo : undefined,
    },
    // The server adds other identifiers by itself. DOIs know no letter case.
    pids: doi ? { doi: { identifier: identifierKey("doi", doi).toLowerCase() } } : undefined,
    // The server accepts `files.order` but does not store it.
    files: files && { enabled: files.enabled, default_preview: files.default_preview },
  };
  const fields = new Map<string, Canonical>();
  for (const [field, value] of fieldsOf(comparable)) {
    const folded = canonical(value, field);
    if (folded !== undefined) fields.set(field, folded);
  }
  return fields;
}

/** Each field as a text that is equal for what is sent and for what the server gives back. Empty fields are absent. */
export function fieldValues(body: RecordBody): Record<string, string> {
  const text = (value: Canonical) => (typeof value === "string" ? value : JSON.stringify(value));
  return Object.fromEntries([...canonicalFields(body)].map(([field, value]) => [field, text(value)]));
}

/** Whether the ASCII letters and digits of `sent` are all in `saved`, in order. No mending of text removes those. */
function wordsArrived(sent: string, saved: string): boolean {
  let at = 0;
  for (const character of sent.replace(/&#?\w+;|[^a-z\d]/gi, "")) {
    at = saved.indexOf(character, at) + 1;
    if (at === 0) return false;
  }
  return true;
}

function arrived(sent: Canonical, saved: Canonical | undefined, path: string): boolean {
  if (saved === undefined) return false;
  if (Array.isArray(sent)) {
    if (!Array.isArray(saved)) return false;
    // The server may merge repeats, but it keeps the order.
    let at = 0;
    return [...new Map(sent.map((item) => [JSON.stringify(item), item])).values()].every((item) => {
      while (at < saved.length && !arrived(item, saved[at], path)) at++;
      return at++ < saved.length;
    });
  }
  if (typeof sent === "object") {
    return isObject(saved) && Object.entries(sent).every(([key, item]) => arrived(item, saved[key], `${path}.${key}`));
  }
  if (typeof saved === "object") return false;
  if (String(sent) === String(saved)) return true;
  // An instance may file a term under another id, and may read its own fields as numbers or dates.
  if (path.endsWith(".id") || (path.startsWith("custom_fields.") && typeof sent !== typeof saved)) return true;
  if (typeof sent !== "string" || !/^(metadata|custom_fields)\./.test(path)) return false;
  const words = (key: string) => (HTML_FIELDS.test(path) ? htmlToText(key.replace(/<[^>]*>/g, "")) : key);
  return wordsArrived(words(sent), words(String(saved)));
}

/** The fields of `sent` that are not, or not wholly, in `saved`. The server's normalising is no loss. */
export function lostFields(sent: RecordBody, saved: RecordBody): string[] {
  const kept = canonicalFields(saved);

  return [...canonicalFields(sent)]
    .filter(([field, value]) => !arrived(value, kept.get(field), field))
    .map(([field]) => field);
}

/** The fields in which two bodies differ, once both are read as the server would keep them. */
export function differingFields(a: RecordBody, b: RecordBody): string[] {
  const [left, right] = [fieldValues(a), fieldValues(b)];
  return Object.keys({ ...left, ...right }).filter((field) => left[field] !== right[field]);
}
