import { decodeHTMLStrict } from "entities/decode";
import type { Traits } from "./flavor.js";
import { sanitise } from "./html.js";
import { crashed, type FieldError, Refused } from "./http.js";
import { isObject, type Json } from "./model.js";
import { findTerm } from "./terms.js";

/** One reading of a request's body. As on the server, what is wrong is noted and dropped, and the rest is kept. */
export class Reading {
  readonly errors: FieldError[] = [];

  constructor(readonly traits: Traits) {}

  drop(field: string, message: string): undefined {
    this.errors.push({ field, messages: [message] });
    return undefined;
  }
}

/** Returns what is to be stored of `value`, or `undefined` for nothing. */
export type Field<T = unknown> = (value: unknown, path: string, reading: Reading) => T | undefined;

export const MISSING = "Missing data for required field.";

export const anything: Field = (value) => value;

export const boolean: Field<boolean> = (value, path, reading) =>
  typeof value === "boolean" ? value : reading.drop(path, "Not a valid boolean.");

/** The server tidies every text: it decodes entities, straightens quotes, and splits ligatures and full-width forms. */
function tidied(typed: string): string {
  const decoded = typed.includes("<") ? typed : decodeHTMLStrict(typed);
  const tidy = decoded
    .replace(/[\ufb00-\ufb06\uff01-\uffee]/g, (character) => character.normalize("NFKC"))
    .replace(/[\u02bc\u2018-\u201b]/g, "'")
    .replace(/[\u201c-\u201f]/g, '"')
    .replace(/\r\n?/g, "\n")
    .replace(/(?![\t\n])[\p{Cc}\u200b\ufeff]/gu, "")
    .normalize()
    .trim();
  // Decoding one entity can bring another to light, as in `&amp;amp;`.
  return tidy === typed ? tidy : tidied(tidy);
}

export const text: Field<string> = (value, path, reading) =>
  typeof value === "string" ? tidied(value) : reading.drop(path, "Not a valid string.");

export function textThat(holds: (value: string) => boolean, message: string): Field<string> {
  return (value, path, reading) => {
    const read = text(value, path, reading);
    return read === undefined || holds(read) ? read : reading.drop(path, message);
  };
}

export const longText = textThat((value) => [...value].length >= 3, "Shorter than minimum length 3.");

export function oneOf(...choices: string[]): Field<string> {
  return textThat((value) => choices.includes(value), `Must be one of: ${choices.join(", ")}.`);
}

export const html: Field<string> = (value, path, reading) => {
  const read = text(value, path, reading);
  return read === undefined ? undefined : longText(sanitise(read), path, reading);
};

/** Whether this is a year, a month or a day that exists. */
function isDate(value: string): boolean {
  const time = /^\d{4}(-\d\d){0,2}$/.test(value) ? Date.parse(value) : Number.NaN;
  return !Number.isNaN(time) && new Date(time).toISOString().startsWith(value);
}

export const day = textThat((value) => value.length === 10 && isDate(value), "Not a valid date.");

/** One end of an interval may be left open, as in `2020/`. */
export const dateOrInterval = textThat((value) => {
  const ends = value.split("/").map((date) => date.replace(/T[\d:.+Z-]+$/, ""));
  // The server takes a year before 1 for valid, and then fails to index it.
  if (ends.some((date) => /^(-\d{4}|0000)/.test(date))) throw crashed();
  const [start = "", end = start] = ends.filter(Boolean);
  return ends.length <= 2 && isDate(start) && isDate(end) && start.slice(0, end.length) <= end;
}, "Please provide a valid date or interval.");

export function list<T>(item: Field<T>): Field<T[]> {
  return (value, path, reading) =>
    Array.isArray(value)
      ? value.flatMap((entry, index) => item(entry, `${path}.${index}`, reading) ?? [])
      : reading.drop(path, "Not a valid list.");
}

interface Rules {
  required?: string[];
  nullable?: string[];
  /** Keys that the server adds to its answers, which a client may send back. */
  ignored?: string[];
}

function readKey(field: Field | undefined, value: unknown, path: string, reading: Reading): unknown {
  if (!field) return reading.drop(path, "Unknown field.");
  return value === null ? reading.drop(path, "Field may not be null.") : field(value, path, reading);
}

const isEmpty = (value: unknown) => value === undefined || value === "" || (Array.isArray(value) && value.length === 0);

export function object<Shape extends Record<string, Field>>(
  shape: Shape,
  { required = [], nullable = [], ignored = [] }: Rules = {},
): Field<{ [Name in keyof Shape]?: ReturnType<Shape[Name]> }> {
  return (value, path, reading) => {
    if (!isObject(value)) return reading.drop(path, "Invalid input type.");
    const below = (name: string) => (path ? `${path}.${name}` : name);
    const result: Json = {};
    for (const name of required) if (value[name] === undefined) reading.drop(below(name), MISSING);
    for (const [name, given] of Object.entries(value)) {
      const field = Object.hasOwn(shape, name) ? shape[name] : undefined;
      const isCleared = given === null && nullable.includes(name);
      if (given === undefined || isCleared || ignored.includes(name)) continue;
      const kept = readKey(field, given, below(name), reading);
      if (!isEmpty(kept)) result[name] = kept;
    }
    return result as { [Name in keyof Shape]?: ReturnType<Shape[Name]> };
  };
}

/** A vocabulary entry, with its title and the `added` keys filled in. An unknown id fails the whole save, and names no field. */
export function term(vocabulary: string, ...added: string[]): Field<Json> {
  return (value, path, reading) => {
    if (!isObject(value)) return reading.drop(path, "Invalid input type.");
    if (typeof value.id !== "string") return reading.drop(`${path}.id`, MISSING);
    const id = (vocabulary === "resourcetypes" && reading.traits.typeAliases.get(value.id)) || value.id;
    const found = findTerm(reading.traits, vocabulary, id);
    if (!found) throw new Refused(400, `Invalid value ${id}.`);
    return Object.fromEntries(["id", "title", ...added].filter((name) => name in found).map((n) => [n, found[n]]));
  };
}

/** A vocabulary entry where there is an id, and free text otherwise. */
export function termOr(known: Field<Json>, free: Field<Json>): Field<Json> {
  return (value, path, reading) => (isObject(value) && "id" in value ? known : free)(value, path, reading);
}
