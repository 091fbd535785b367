import type { RecordBody } from "../wire/metadata.js";
import { Comparison, type ComparisonProfile } from "./compare.js";
import { knownFields, partsOf, sectionAndKey } from "./fields/look-up.js";
import type { Field } from "./fields/types.js";
import { writableMetadata } from "./sections.js";
import { htmlToText } from "./values/html.js";
import { partyName } from "./values/names.js";
import { isObject, valueAt } from "./values/objects.js";

/** The entries that a save takes out of one list. */
export interface RemovedEntries {
  /** The dotted name of the list, as `differingFields` gives it. */
  field: string;
  /** A few words for each entry, such as a person's name, or a funder and a grant number. */
  entries: string[];
}

const LONGEST_LABEL = 80;

/** The texts by which a person would know a value. */
function wordsOf(field: Field, value: unknown): string[] {
  if (value === undefined || value === null || field.kind === "scheme") return [];
  if (Array.isArray(value)) return field.kind === "list" ? value.flatMap((entry) => wordsOf(field.entry, entry)) : [];
  if (isObject(value)) return wordsOfMap(field, value);
  return [field.kind === "html" ? htmlToText(String(value)) : String(value)];
}

function wordsOfMap(field: Field, value: Record<string, unknown>): string[] {
  if (isObject(value.person_or_org)) return [partyName(value.person_or_org)];
  // The id of a listed award names its funder too.
  if (isObject(value.award) && value.award.id) return [String(value.award.id)];
  if (field.kind === "translated") return Object.values(value).map(String);
  if (field.kind === "geometry") return [JSON.stringify(value.coordinates)];
  if (field.kind === "term" && value.id) return [String(value.id)];
  const freeText = field.kind === "term" && field.freeText ? value[field.freeText] : undefined;
  const parts = partsOf(field).flatMap((part) => wordsOf(part, valueAt(value, part.path)));
  return freeText ? [String(freeText), ...parts] : parts;
}

/** One line that names an entry of a list. */
export function entryLabel(field: Field, entry: unknown): string {
  const characters = [...wordsOf(field, entry).join(" ").replace(/\s+/g, " ")];
  return characters.length > LONGEST_LABEL ? `${characters.slice(0, LONGEST_LABEL).join("")}…` : characters.join("");
}

/**
 * The list entries that `before` has and `after` lacks. A person who only gains an ORCID or an affiliation is still
 * there, and so is an entry that only moves.
 */
export function removedEntries(before: RecordBody, after: RecordBody, profile?: ComparisonProfile): RemovedEntries[] {
  const comparison = new Comparison(profile);
  const [old, next] = [before, after].map((body) => ({ ...body, metadata: writableMetadata(body.metadata) }));
  return knownFields(profile).flatMap((field) => {
    const [oldEntries, nextEntries] = [valueAt(old, field.path), valueAt(next, field.path)];
    if (field.kind !== "list" || !Array.isArray(oldEntries)) return [];
    const identity = (entry: unknown) => {
      const who = valueAt(entry, "person_or_org");
      const id = field.entry.kind === "term" && valueAt(entry, "id");
      return JSON.stringify(comparison.comparable(isObject(who) ? partyName(who) : id || entry, field.path));
    };
    const staying = new Map<string, number>();
    for (const key of (Array.isArray(nextEntries) ? nextEntries : []).map(identity)) {
      staying.set(key, (staying.get(key) ?? 0) + 1);
    }
    const removed = oldEntries.filter((entry) => {
      const key = identity(entry);
      const left = staying.get(key) ?? 0;
      staying.set(key, left - 1);
      return left <= 0;
    });
    if (removed.length === 0) return [];
    const { section, key } = sectionAndKey(field);
    return { field: `${section}.${key}`, entries: removed.map((entry) => entryLabel(field.entry, entry)) };
  });
}
