import { option } from "../advice.js";
import { InputError } from "../errors.js";
import type { RecordBody } from "../wire/metadata.js";
import { type Comparable, Comparison, type ComparisonProfile } from "./compare.js";
import type { FieldChanges } from "./field-changes.js";
import { fieldsByPath } from "./fields/look-up.js";
import type { ListEdit, RecordPatch } from "./types.js";
import { partyName } from "./values/names.js";
import { isObject, valueAt, withValueAt } from "./values/objects.js";

// Adds and removes single entries of a record's lists. Making the same edits twice changes nothing more.

/** The changes as one list of assignments, in which `KEY+=VALUE` adds and `KEY-=VALUE` removes. */
export function assignmentsOf({ set = [], add = [], remove = [] }: FieldChanges): string[] {
  const signed = (action: ListEdit["action"], sign: string) => (typed: string) => {
    if (/^[^=]+=/.test(typed)) return typed.replace("=", `${sign}=`);
    throw new InputError("bad_set", `"${typed}" is not KEY=VALUE.`, {
      hint: `Write it like ${option(action, ["keywords=tides"])}.`,
    });
  };
  return [...set, ...remove.map(signed("remove", "-")), ...add.map(signed("add", "+"))];
}

/** Whether `whole` has everything that `part` has. */
function includes(whole: Comparable | undefined, part: Comparable | undefined): boolean {
  if (Array.isArray(part))
    return Array.isArray(whole) && part.every((one) => whole.some((other) => includes(other, one)));
  if (typeof part !== "object") return part !== undefined && whole === part;
  return isObject(whole) && Object.entries(part).every(([key, value]) => includes(whole[key], value));
}

/** Tells which entries of one list are meant by an entry that someone typed. */
class EntryMatcher {
  readonly #comparison: Comparison;

  constructor(
    private readonly path: string,
    profile?: ComparisonProfile,
  ) {
    this.#comparison = new Comparison(profile);
  }

  /** An entry in a form where the different ways to write it are the same. */
  #comparable(entry: unknown): Comparable | undefined {
    return this.#comparison.comparable(isObject(entry) ? inOneSpelling(entry) : entry, this.path);
  }

  /** A test for the entries that have all that `typed` has. */
  having(typed: unknown): (entry: unknown) => boolean {
    const wanted = this.#comparable(typed);
    return (entry) => includes(this.#comparable(entry), wanted);
  }

  /** A test for the entries that removing `typed` takes away. */
  removedBy(typed: unknown): (entry: unknown) => boolean {
    const tests = [withoutDefaults(typed, this.path), ...asAwardNumber(typed)].map((form) => this.having(form));
    return (entry) => tests.some((test) => test(entry));
  }
}

/** A person and an organisation go by their name alike, and an award by its number, whether it is listed or not. */
function inOneSpelling(entry: Record<string, unknown>): Record<string, unknown> {
  const { person_or_org: who, award } = entry;
  if (isObject(who)) return { ...entry, person_or_org: { name: partyName(who), identifiers: who.identifiers } };
  const isListed = isObject(award) && typeof award.id === "string" && award.id.includes("::");
  return isListed ? { ...entry, award: { number: String(award.id).replace(/^.*?::/, "") } } : entry;
}

/** One word for a grant is read as a funder's name, but someone who removes it may mean the number. */
function asAwardNumber(typed: unknown): unknown[] {
  const word = valueAt(typed, "funder.name");
  return word !== undefined && valueAt(typed, "award") === undefined ? [{ award: { number: word } }] : [];
}

/** Reading fills in a default, such as a title's type, which must not keep another entry from being removed. */
function withoutDefaults(typed: unknown, path: string): unknown {
  if (!isObject(typed)) return typed;
  const isDefault = ([key, value]: [string, unknown]) => {
    const field = fieldsByPath().get(`${path}.${key}`);
    return field?.kind === "term" && field.default !== undefined && field.default === valueAt(value, "id");
  };
  return Object.fromEntries(Object.entries(typed).filter((part) => !isDefault(part)));
}

function listAt(body: RecordBody, path: string): unknown[] {
  const list = valueAt(body, path);
  return Array.isArray(list) ? list : [];
}

/** Removes first. What is then added takes the place of the first entry that went, so a correction keeps the order. */
function editedList(list: unknown[], edits: ListEdit[], matcher: EntryMatcher): unknown[] {
  const entriesTo = (action: ListEdit["action"]) =>
    edits.flatMap((edit) => (edit.action === action ? edit.entries : []));
  const removals = entriesTo("remove").map((typed) => matcher.removedBy(typed));
  const isRemoved = (entry: unknown) => removals.some((test) => test(entry));
  const result = list.filter((entry) => !isRemoved(entry));
  const firstRemoved = list.findIndex(isRemoved);
  let position = firstRemoved < 0 ? result.length : firstRemoved;
  for (const added of entriesTo("add")) {
    if (result.some(matcher.having(added))) continue;
    // Someone who is in the list, and is added again with an ORCID or an affiliation, must not stand there twice.
    const isParty = valueAt(added, "person_or_org") !== undefined;
    const samePerson = isParty ? result.findIndex((entry) => matcher.having(entry)(added)) : -1;
    if (samePerson >= 0) result[samePerson] = added;
    else result.splice(position++, 0, added);
  }
  return result;
}

export function withListEdits(body: RecordBody, edits: readonly ListEdit[]): RecordBody {
  let result = body;
  for (const path of new Set(edits.map((edit) => edit.path))) {
    const ownEdits = edits.filter((edit) => edit.path === path);
    const list = editedList(listAt(result, path), ownEdits, new EntryMatcher(path));
    result = withValueAt(result, path, list.length > 0 ? list : undefined);
  }
  return { ...result, metadata: result.metadata ?? {} };
}

/** The removals, as they were typed, for which `base` has no entry. Each is either done already or a typing mistake. */
export function unmatchedRemovals(base: RecordBody, patch: RecordPatch, profile?: ComparisonProfile): string[] {
  const matchesNothing = ({ path, entries }: ListEdit) => {
    const matcher = new EntryMatcher(path, profile);
    return !entries.some((typed) => listAt(base, path).some(matcher.removedBy(typed)));
  };
  return (patch.listEdits ?? [])
    .filter((edit) => edit.action === "remove" && matchesNothing(edit))
    .map(({ typed }) => typed);
}
