import type { RecordBody } from "../../wire/metadata.js";
import { type FieldProfile, knownFields } from "../fields/look-up.js";
import type { Field, GroupField, HtmlField, ListField, SchemeField, TermField, TextField } from "../fields/types.js";
import type { Findings } from "../messages.js";
import { dateFault } from "../values/dates.js";
import { geometryFault } from "../values/geometry.js";
import { sanitizingOf } from "../values/html-tags.js";
import { IDENTIFIER_SCHEMES, identifierFault, identifierKey, schemeLabel, urlFault } from "../values/identifiers.js";
import { isObject, joinPath, valueAt } from "../values/objects.js";
import { isBlank, textKey } from "../values/unicode.js";

/** The server's search index fails on a keyword of more than 32,766 bytes, and a character takes up to four. */
const LONGEST_TEXT = 8000;

/** Whether there is nothing in a value that the server could keep. */
function isMissing(field: Field, value: unknown): boolean {
  if (isBlank(value)) return true;
  if (Array.isArray(value)) return value.length === 0;
  if (!isObject(value)) return false;
  if (field.kind === "translated") return Object.values(value).every(isBlank);
  // A term with parts of its own has more precise rules about what it lacks.
  if (field.kind !== "term" || field.fields) return false;
  return isBlank(value.id) && isBlank(field.freeText && value[field.freeText]);
}

/** The key that a record file would need for a missing value. */
function keyToAdd(field: Field): string {
  if (field.path !== "") return field.shortKey ?? field.path;
  return field.kind === "term" ? (field.freeText ?? "id") : "text";
}

/** Holds each value to what the field table says about it. */
class FieldChecker {
  constructor(private readonly findings: Findings) {}

  check(field: Field, value: unknown, path: string): void {
    if (isMissing(field, value)) this.#missing(field, path);
    else if (field.kind === "geometry") this.findings.fault(path, geometryFault(value));
    else if (typeof value === "string") this.#string(field, value, path);
    else if (field.kind === "list" && Array.isArray(value)) this.#list(field, value, path);
    else if (isObject(value)) this.#map(field, value, path);
  }

  #missing(field: Field, path: string): void {
    if (!field.required) return;
    if (field.whenMissing) this.findings.error(path, field.whenMissing);
    else this.findings.error(path, "required", { name: keyToAdd(field) });
  }

  #map(field: Field, map: Record<string, unknown>, path: string): void {
    if (field.kind === "term") this.#term(field, map, path);
    else if (field.kind === "group") this.#group(field, map, path);
    else if (field.kind === "translated") this.#translated(map, path);
  }

  #string(field: Field, text: string, path: string): void {
    if (field.kind === "text") this.#length(field, text, path);
    else if (field.kind === "html") this.#html(field, text, path);
    else if (field.kind === "date") this.findings.fault(path, dateFault(text, field));
    else if (field.kind === "url") this.findings.fault(path, urlFault(text));
    else if (field.kind === "identifier") this.findings.fault(path, identifierFault(field.scheme, text));
  }

  #length(limits: Pick<TextField, "minLength" | "maxLength">, text: string, path: string): void {
    const { minLength: least = 0, maxLength: most = LONGEST_TEXT } = limits;
    if (least > 0 && [...textKey(text)].length < least) this.findings.error(path, "too_short", { value: text, least });
    // Counting characters costs more than counting UTF-16 units, of which there are never fewer.
    const length = text.length > most ? [...text].length : 0;
    if (length > most) this.findings.error(path, "too_long", { length, most });
  }

  #html({ minLength: least = 1 }: HtmlField, html: string, path: string): void {
    const { strippedTags, keptLength } = html.includes("<")
      ? sanitizingOf(html)
      : { strippedTags: [], keptLength: [...textKey(html)].length };
    if (keptLength < least) this.findings.error(path, "too_short", { value: html, least });
    for (const tag of strippedTags) this.findings.warn(path, "html_stripped", { tag });
  }

  #translated(texts: Record<string, unknown>, path: string): void {
    for (const language of Object.keys(texts)) {
      if (!/^[a-z]{2}$/.test(language)) this.findings.error(path, "language_code_invalid", { value: language });
    }
  }

  #list(field: ListField, entries: unknown[], path: string): void {
    const seen = new Set<string>();
    for (const [i, entry] of entries.entries()) {
      const at = joinPath(path, i);
      this.check(field.entry, entry, at);
      if (isObject(entry) && (field.distinct || field.onePerScheme)) this.#repeat(field, entry, at, seen);
    }
  }

  /** Reports an identifier or a term that an earlier entry of its list has too. */
  #repeat({ onePerScheme }: ListField, entry: Record<string, unknown>, path: string, seen: Set<string>): void {
    const scheme = String(entry.scheme ?? "");
    const value = String(entry.identifier || entry.id || entry.name || "");
    if (!value || (entry.identifier && !scheme)) return;
    const key = onePerScheme ? scheme : `${scheme} ${scheme ? identifierKey(scheme, value) : textKey(value)}`;
    if (!seen.has(key)) seen.add(key);
    else if (onePerScheme) this.findings.error(path, "scheme_repeated", { scheme: schemeLabel(scheme) });
    else this.findings.error(path, "repeated", { value });
  }

  #term(field: TermField, term: Record<string, unknown>, path: string): void {
    const freeText = field.freeText && term[field.freeText];
    if (typeof freeText === "string") this.#length({}, freeText, path);
    if (!term.id) for (const part of field.fields ?? []) this.check(part, term[part.path], joinPath(path, part.path));
    for (const fault of field.check?.(term) ?? []) this.findings.fault(path, fault);
  }

  #group(field: GroupField, group: Record<string, unknown>, path: string): void {
    const partyType = valueAt(group, "person_or_org.type") === "organizational" ? "organizational" : "personal";
    for (const part of field.fields) {
      if (part.onlyFor && part.onlyFor !== partyType) continue;
      if (part.kind === "scheme") this.#identifier(part, group, path);
      else this.check(part, valueAt(group, part.path), joinPath(path, part.path));
    }
    for (const fault of field.check?.(group) ?? []) this.findings.fault(path, fault);
  }

  /** Checks an identifier together with the scheme beside it. */
  #identifier(field: SchemeField, { scheme, identifier }: Record<string, unknown>, path: string): void {
    if (typeof identifier !== "string" || isBlank(identifier)) {
      // An identifier that is required has been reported by its own field.
      if (scheme && !field.required) this.findings.error(`${path}.identifier`, "required", { name: "id" });
      return;
    }
    const choices: readonly string[] = IDENTIFIER_SCHEMES[field.identifies];
    if (typeof scheme !== "string" || !scheme) {
      this.findings.error(`${path}.scheme`, "scheme_required", { value: identifier });
    } else if (choices.includes(scheme)) this.findings.fault(`${path}.identifier`, identifierFault(scheme, identifier));
    else this.findings.warn(`${path}.scheme`, "scheme_unknown", { value: scheme, choices: choices.join(", ") });
  }
}

/** Reports every value of `metadata` and `custom_fields` that breaks a rule of the field table. */
export function checkFields(body: RecordBody, profile: FieldProfile, findings: Findings): void {
  const checker = new FieldChecker(findings);
  for (const field of knownFields(profile)) checker.check(field, valueAt(body, field.path), field.path);
}
