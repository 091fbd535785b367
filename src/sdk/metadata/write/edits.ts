import { isDeepStrictEqual } from "node:util";
import type { Metadata, RecordBody } from "../../wire/metadata.js";
import { applyPatch } from "../body.js";
import { fieldValues } from "../compare.js";
import { knownFields, metadataField, sectionAndKey } from "../fields/look-up.js";
import { keyIn } from "../read/keys.js";
import { fileShape } from "../schema/record-file.js";
import type { RecordExtras, RecordInput } from "../types.js";
import { squash } from "../values/nearest.js";
import { isObject, withoutEmptyParts } from "../values/objects.js";
import { shortMetadata } from "./shorten.js";

/** Sets or, with no `value`, removes one key of a file. `was` is the old value, spelt the way the new one is. */
export interface Edit {
  path: string[];
  value?: unknown;
  was?: unknown;
}

/** A file as it stands: its data as it was typed, and what that says. */
export interface ExistingFile {
  data: Record<string, unknown>;
  input: Pick<RecordInput, "patch"> & RecordExtras;
}

export const BLANK_FILE: ExistingFile = { data: {}, input: { patch: {} } };

const METADATA_ORDER = knownFields()
  .map(sectionAndKey)
  .flatMap(({ section, key }) => (section === "metadata" ? key : []));

/** A key at the top, and one below it, as the file spells them. */
function spelling(data: ExistingFile["data"], [top, inner]: string[]): string[] | undefined {
  const first = Object.keys(data).find((typed) => keyIn(fileShape(), typed) === top);
  if (first === undefined || inner === undefined) return first === undefined ? undefined : [first];
  const section = data[first];
  const same = (typed: string) =>
    top === "metadata" ? keyIn(fileShape(), typed) === inner : squash(typed) === squash(inner);
  const second = isObject(section) ? Object.keys(section).find(same) : undefined;
  return second === undefined ? undefined : [first, second];
}

class Planner {
  readonly edits: Edit[] = [];

  constructor(private readonly data: ExistingFile["data"]) {}

  has(...path: string[]): boolean {
    return spelling(this.data, path) !== undefined;
  }

  /** Writes `entries`, and removes the field from every other one of its `homes`. */
  put(homes: string[][], entries: Edit[]): void {
    const wanted = entries.filter(({ value }) => value !== undefined);
    for (const home of homes) {
      const path = spelling(this.data, home);
      if (path && !wanted.some((entry) => isDeepStrictEqual(entry.path, home))) this.edits.push({ path });
    }
    for (const entry of wanted) {
      const [top = "", ...rest] = entry.path;
      const path = spelling(this.data, entry.path) ?? [...(spelling(this.data, [top]) ?? [top]), ...rest];
      this.edits.push({ ...entry, path });
    }
  }

  async metadata(key: string, value: unknown, was: unknown): Promise<void> {
    const shortName = key === "subjects" ? "keywords" : metadataField(key)?.shortKey;
    const names = [key, ...(shortName ? [shortName] : []), ...(key === "description" ? ["description_file"] : [])];
    const homes = names.flatMap((name) => [[name], ["metadata", name]]);
    const serverForm =
      names.some((name) => this.has("metadata", name)) ||
      (this.has("metadata", "title") && !names.some((name) => this.has(name)));
    const short = value === undefined ? {} : serverForm ? undefined : await shortMetadata(key, value);
    if (!short) return this.put(homes, [{ path: ["metadata", key], value, was }]);
    const old = was === undefined ? undefined : await shortMetadata(key, was);
    // A file that says `rights` or `resource_type` goes on saying so.
    const home = (name: string) => (key !== "subjects" && this.has(key) ? key : name);
    this.put(
      homes,
      Object.entries(short).map(([name, item]) => ({ path: [home(name)], value: item, was: old?.[name] })),
    );
  }

  /** A field with a short name and a place in the server's form, each with its own value. */
  either(short: Edit | undefined, long: Edit): void {
    const chosen = short && !this.has(...long.path) ? short : long;
    this.put(short ? [short.path, long.path] : [long.path], [chosen]);
  }
}

function shortAccess({ access }: RecordBody) {
  const { record = "public", files = "public", embargo } = access ?? {};
  return withoutEmptyParts({
    record,
    files,
    embargo: embargo?.active ? { until: embargo.until, reason: embargo.reason } : undefined,
  });
}

const ownDoi = ({ pids }: RecordBody) =>
  pids?.doi?.provider === "external" ? pids.doi.identifier || undefined : undefined;

/** The fewest edits that make a file say `body`. A field that already says the same keeps its spelling. */
export async function planEdits(
  { data, input }: ExistingFile,
  body: RecordBody,
  extras: RecordExtras,
): Promise<Edit[]> {
  const planner = new Planner(data);
  const before = applyPatch({ metadata: {} }, input.patch);
  const [old, now] = [fieldValues(before), fieldValues(body)];
  const differs = (field: string) => old[field] !== now[field];
  const keysOf = (...sections: (object | undefined)[]) => [
    ...new Set(sections.flatMap((section) => Object.keys(section ?? {}))),
  ];
  const extra = (key: keyof RecordExtras) => {
    const value = extras[key];
    if (value === undefined || isDeepStrictEqual(withoutEmptyParts(value), withoutEmptyParts(input[key]))) return;
    planner.put([[key]], [{ path: [key], value: value === null ? value : withoutEmptyParts(value), was: input[key] }]);
  };

  extra("record");
  for (const key of new Set([...METADATA_ORDER, ...keysOf(body.metadata)]) as Set<keyof Metadata>) {
    if (differs(`metadata.${key}`))
      await planner.metadata(key, withoutEmptyParts(body.metadata[key]), withoutEmptyParts(before.metadata[key]));
  }
  for (const name of keysOf(before.custom_fields, body.custom_fields)) {
    if (!differs(`custom_fields.${name}`)) continue;
    const change = { value: withoutEmptyParts(body.custom_fields?.[name]), was: before.custom_fields?.[name] };
    const short = knownFields().find(({ path }) => path === `custom_fields.${name}`)?.shortKey;
    planner.either(short ? { path: [short], ...change } : undefined, { path: ["custom_fields", name], ...change });
  }
  const doi = ownDoi(body) ?? extras.doi;
  if (ownDoi(body) ? differs("pids.doi") : ownDoi(before) || (doi && doi !== input.doi)) {
    planner.put([["doi"], ["pids", "doi"]], [{ path: ["doi"], value: doi }]);
  }
  if (body.access && !isDeepStrictEqual(shortAccess(before), shortAccess(body))) {
    planner.put([["access"], ["embargo"]], [{ path: ["access"], value: shortAccess(body), was: shortAccess(before) }]);
  }
  const { enabled, default_preview } = body.files ?? {};
  if (enabled !== undefined && enabled !== (before.files?.enabled ?? true)) {
    planner.either({ path: ["metadata_only"], value: !enabled }, { path: ["files", "enabled"], value: enabled });
  }
  if (differs("files.default_preview")) {
    const value = withoutEmptyParts(default_preview);
    planner.either({ path: ["default_preview"], value }, { path: ["files", "default_preview"], value });
  }
  extra("community");
  extra("share");
  return planner.edits;
}

/** A body as the data of a new record file. */
export async function shortForm(body: RecordBody, extras: RecordExtras = {}): Promise<Record<string, unknown>> {
  const data: Record<string, unknown> = {};
  for (const { path, value } of await planEdits(BLANK_FILE, body, extras)) {
    const [top = "", inner] = path;
    data[top] = inner === undefined ? value : { ...(data[top] as object | undefined), [inner]: value };
  }
  return data;
}

/** The edit that makes a file name its record, unless it does already. */
export function planRecordId({ data, input }: ExistingFile, id: string): Edit[] {
  return input.record === id ? [] : [{ path: spelling(data, ["record"]) ?? ["record"], value: id, was: input.record }];
}
