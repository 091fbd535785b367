import { KNOWN_SERVERS, type Profile } from "../profile.js";
import type { RecordBody } from "../wire/metadata.js";
import { fieldsByPath } from "./fields/look-up.js";
import { withThesisGroup } from "./fields/releases.js";
import type { Field } from "./fields/types.js";
import { fieldsOf, writableCustomFields, writableMetadata } from "./sections.js";
import { htmlToText } from "./values/html.js";
import { htmlKey } from "./values/html-key.js";
import { identifierKey } from "./values/identifiers.js";
import { lookUp } from "./values/nearest.js";
import { isObject } from "./values/objects.js";
import { textKey } from "./values/unicode.js";

/** The part of a profile that says how a server rewrites what it is sent. */
export type ComparisonProfile = Pick<Profile, "resourceTypeAliases" | "customFields">;

/** A value with everything that the server may rewrite folded away, its keys in order, and nothing empty in it. */
export type Comparable = string | number | boolean | Comparable[] | { [key: string]: Comparable };

/** With no profile at hand, a type counts as the same as any that a known server stores it under. */
const KNOWN_ALIASES: Record<string, string> = Object.assign(
  {},
  ...Object.values(KNOWN_SERVERS).map((server) => server.profile.resourceTypeAliases),
);

export class Comparison {
  readonly #fields: ReadonlyMap<string, Field>;
  readonly #aliases: Record<string, string>;

  constructor(
    profile?: ComparisonProfile,
    private readonly htmlOptions = { attributes: true },
  ) {
    this.#fields = fieldsByPath(profile);
    this.#aliases = profile?.resourceTypeAliases ?? KNOWN_ALIASES;
  }

  /** The field that describes one value at `path`, which for a list is its entry. */
  #fieldAt(path: string): Field | undefined {
    return this.#fields.get(`${path}[]`) ?? this.#fields.get(path);
  }

  isHtml(path: string, text: string): boolean {
    const field = this.#fieldAt(path);
    if (field) return field.kind === "html";
    // A custom field that the profile does not describe may hold HTML, which the server sanitises like a description.
    return /^custom_fields\.[^.]+$/.test(path) && /<\/[a-z]+>/i.test(text);
  }

  /** `path` is dotted and has no list indexes. */
  comparable(value: unknown, path: string): Comparable | undefined {
    if (typeof value === "number" || typeof value === "boolean") return value;
    if (typeof value === "string") return this.#text(value, path) || undefined;
    if (Array.isArray(value)) return this.#list(value, path);
    return isObject(value) ? this.#map(value, path) : undefined;
  }

  #text(text: string, path: string): string {
    const field = this.#fieldAt(path);
    if (field?.kind === "identifier") return identifierKey(field.scheme, text);
    const holder = path.endsWith(".id") ? this.#fieldAt(path.slice(0, -".id".length)) : undefined;
    if (holder?.kind === "term" && holder.vocabulary === "resourcetypes") return lookUp(this.#aliases, text) ?? text;
    return this.isHtml(path, text) ? htmlKey(text, this.htmlOptions) : textKey(text);
  }

  #list(list: unknown[], path: string): Comparable | undefined {
    const items = list.map((item) => this.comparable(item, path)).filter((item) => item !== undefined);
    const field = this.#fields.get(path);
    if (field?.kind === "list" && field.onePerScheme) {
      items.sort((a, b) => (JSON.stringify(a) < JSON.stringify(b) ? -1 : 1));
    }
    return items.length > 0 ? items : undefined;
  }

  #map(map: Record<string, unknown>, path: string): Comparable | undefined {
    const { scheme, identifier, type } = map;
    const parts = { ...map };
    if (typeof scheme === "string" && typeof identifier === "string")
      parts.identifier = identifierKey(scheme, identifier);
    // The server drops the personal names of an organisation, and fills in the scheme of a subject.
    if (type === "organizational") Object.assign(parts, { family_name: undefined, given_name: undefined });
    if (path === "metadata.subjects") parts.scheme = undefined;
    const entries = Object.keys(parts)
      .sort()
      .map((key) => [key, this.comparable(parts[key], `${path}.${key}`)] as const)
      .filter((entry): entry is [string, Comparable] => entry[1] !== undefined);
    return entries.length > 0 ? Object.fromEntries(entries) : undefined;
  }

  /** Each field of a body that is not empty, by its dotted name. */
  fields(body: RecordBody): Map<string, Comparable> {
    const fields = new Map<string, Comparable>();
    for (const [field, value] of fieldsOf(storedPart(body))) {
      const comparable = this.comparable(value, field);
      if (comparable !== undefined) fields.set(field, comparable);
    }
    return fields;
  }

  texts(body: RecordBody): Record<string, string> {
    const asText = (value: Comparable) => (typeof value === "string" ? value : JSON.stringify(value));
    return Object.fromEntries([...this.fields(body)].map(([field, value]) => [field, asText(value)]));
  }
}

/** What the server stores of a body as it was sent. */
function storedPart({ metadata, custom_fields = {}, access, pids, files }: RecordBody): RecordBody {
  const doi = pids?.doi?.identifier;
  return {
    metadata: writableMetadata(metadata),
    custom_fields: writableCustomFields(withThesisGroup(custom_fields)),
    access: access && {
      record: access.record,
      files: access.record === "restricted" ? access.record : access.files,
      embargo: access.embargo?.active ? access.embargo : undefined,
    },
    // The server adds other identifiers by itself, and letter case means nothing in a DOI.
    pids: doi ? { doi: { identifier: identifierKey("doi", doi).toLowerCase() } } : undefined,
    // The server accepts `files.order` but does not store it.
    files: files && { enabled: files.enabled, default_preview: files.default_preview },
  };
}

/** Each field as a text that is equal for what is sent and for what the server gives back. Empty fields are absent. */
export function fieldValues(body: RecordBody, profile?: ComparisonProfile): Record<string, string> {
  return new Comparison(profile).texts(body);
}

/** `fieldValues` as version 0.1.0 computed it, without HTML attributes. The state that it stored holds digests of these. */
export function earlierFieldValues(body: RecordBody): Record<string, string> {
  const values = new Comparison(undefined, { attributes: false }).texts(body);
  const university = body.custom_fields?.["thesis:university"];
  return typeof university === "string"
    ? { ...values, "custom_fields.thesis:university": textKey(university) }
    : values;
}

/** The fields in which two bodies differ, once both are read as the server would keep them. */
export function differingFields(a: RecordBody, b: RecordBody, profile?: ComparisonProfile): string[] {
  const [left, right] = [fieldValues(a, profile), fieldValues(b, profile)];
  return Object.keys({ ...left, ...right }).filter((field) => left[field] !== right[field]);
}

/** Whether the ASCII letters and digits of `sent` are all in `saved`, in order. No mending of text removes those. */
function lettersArrived(sent: string, saved: string): boolean {
  let at = 0;
  for (const character of sent.replace(/&#?\w+;|[^a-z\d]/gi, "")) {
    at = saved.indexOf(character, at) + 1;
    if (at === 0) return false;
  }
  return true;
}

/** Whether each entry that was sent is among those saved. The server may merge repeats, but it keeps the order. */
function entriesArrived(sent: Comparable[], saved: Comparable[], path: string, comparison: Comparison): boolean {
  const distinct = new Map(sent.map((entry) => [JSON.stringify(entry), entry]));
  let at = 0;
  for (const entry of distinct.values()) {
    while (at < saved.length && !arrived(entry, saved[at], path, comparison)) at++;
    if (at++ >= saved.length) return false;
  }
  return true;
}

function arrived(sent: Comparable, saved: Comparable | undefined, path: string, comparison: Comparison): boolean {
  if (saved === undefined) return false;
  if (Array.isArray(sent)) return Array.isArray(saved) && entriesArrived(sent, saved, path, comparison);
  if (typeof sent === "object") {
    if (!isObject(saved)) return false;
    return Object.entries(sent).every(([key, part]) => arrived(part, saved[key], `${path}.${key}`, comparison));
  }
  if (typeof saved === "object") return false;
  // An instance may file a term under another id, and may read its own fields as numbers or dates.
  const mayBeConverted = path.endsWith(".id") || (path.startsWith("custom_fields.") && typeof sent !== typeof saved);
  if (String(sent) === String(saved) || mayBeConverted) return true;
  const mayBeMended = typeof sent === "string" && /^(metadata|custom_fields)\./.test(path);
  if (!mayBeMended) return false;
  const words = (key: string) => (comparison.isHtml(path, "") ? htmlToText(key.replace(/<[^>]*>/g, "")) : key);
  return lettersArrived(words(sent), words(String(saved)));
}

/** The fields of `sent` that are not, or not wholly, in `saved`. The server's normalising is no loss. */
export function lostFields(sent: RecordBody, saved: RecordBody, profile?: ComparisonProfile): string[] {
  const comparison = new Comparison(profile);
  const kept = comparison.fields(saved);
  return [...comparison.fields(sent)]
    .filter(([field, value]) => !arrived(value, kept.get(field), field, comparison))
    .map(([field]) => field);
}
