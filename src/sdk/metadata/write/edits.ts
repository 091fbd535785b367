import { isDeepStrictEqual } from "node:util";
import type { Metadata, RecordBody } from "../../wire/metadata.js";
import { applyPatch } from "../body.js";
import { fieldValues } from "../compare.js";
import { knownFields, metadataField } from "../fields/look-up.js";
import { withThesisGroup } from "../fields/releases.js";
import { keyIn } from "../read/keys.js";
import { fileShape } from "../schema/record-file.js";
import type { RecordExtras, RecordInput } from "../types.js";
import { squash } from "../values/nearest.js";
import { isObject, withoutEmptyParts } from "../values/objects.js";
import { shortMetadata } from "./shorten.js";

/** A key at the top of a file, and perhaps one below it. */
type KeyPath = string[];

/** Sets or, with no `value`, removes one key of a file. `was` is the old value, spelt the way the new one is. */
export interface Edit {
  path: KeyPath;
  value?: unknown;
  was?: unknown;
}

/** A file before it is edited: its data as it was typed, and what that says. */
export interface ExistingFile {
  data: Record<string, unknown>;
  input: Pick<RecordInput, "patch"> & RecordExtras;
}

export const BLANK_FILE: ExistingFile = { data: {}, input: { patch: {} } };

/** A new file has its fields in the order of a citation. Any that are not named here follow. */
const USUAL_ORDER = `title additional_titles resource_type creators contributors description additional_descriptions
  publication_date dates version publisher rights copyright subjects languages identifiers related_identifiers
  references funding locations`.split(/\s+/);

/** A key as the file spells it, or `undefined` if the file does not have it. */
function spellingIn(data: ExistingFile["data"], [top, inner]: KeyPath): KeyPath | undefined {
  const typedTop = Object.keys(data).find((typed) => keyIn(fileShape(), typed) === top);
  if (typedTop === undefined) return undefined;
  if (inner === undefined) return [typedTop];
  const section = data[typedTop];
  const meansInner = (typed: string) =>
    top === "metadata" ? keyIn(fileShape(), typed) === inner : squash(typed) === squash(inner);
  const typedInner = isObject(section) ? Object.keys(section).find(meansInner) : undefined;
  return typedInner === undefined ? undefined : [typedTop, typedInner];
}

function shortAccess({ access }: RecordBody) {
  const { record = "public", files = "public", embargo } = access ?? {};
  const shortEmbargo = embargo?.active ? { until: embargo.until, reason: embargo.reason } : undefined;
  return withoutEmptyParts({ record, files, embargo: shortEmbargo });
}

function ownDoi({ pids }: RecordBody): string | undefined {
  return (pids?.doi?.provider === "external" && pids.doi.identifier) || undefined;
}

/** Every key that a record file can use for one field of `metadata`. */
function keysFor(key: string): string[] {
  if (key === "subjects") return [key, "keywords"];
  if (key === "description") return [key, "description_file"];
  const shortKey = metadataField(key)?.shortKey;
  return shortKey ? [key, shortKey] : [key];
}

/** Collects the edits that take a file from what it says now to `wanted`. */
class EditPlanner {
  readonly edits: Edit[] = [];
  readonly #before: RecordBody;
  readonly #differs: (field: string) => boolean;

  constructor(
    private readonly file: ExistingFile,
    private readonly wanted: RecordBody,
    private readonly extras: RecordExtras,
  ) {
    this.#before = applyPatch({ metadata: {} }, file.input.patch);
    const [oldValues, newValues] = [fieldValues(this.#before), fieldValues(wanted)];
    this.#differs = (field) => oldValues[field] !== newValues[field];
  }

  #has(...path: KeyPath): boolean {
    return spellingIn(this.file.data, path) !== undefined;
  }

  /** Makes `edits`, and removes the field from each other place in `possiblePaths` where the file has it. */
  #write(possiblePaths: KeyPath[], edits: Edit[]): void {
    const { data } = this.file;
    const settings = edits.filter(({ value }) => value !== undefined);
    for (const path of possiblePaths) {
      const typed = spellingIn(data, path);
      const isSetAgain = settings.some((edit) => isDeepStrictEqual(edit.path, path));
      if (typed && !isSetAgain) this.edits.push({ path: typed });
    }
    for (const edit of settings) {
      const [top = "", ...rest] = edit.path;
      const path = spellingIn(data, edit.path) ?? [...(spellingIn(data, [top]) ?? [top]), ...rest];
      this.edits.push({ ...edit, path });
    }
  }

  /** Writes a field under its short key, unless the file has it in the server's form. */
  #writeShortOrLong(short: Edit | undefined, long: Edit): void {
    const chosen = short && !this.#has(...long.path) ? short : long;
    this.#write(short ? [short.path, long.path] : [long.path], [chosen]);
  }

  extra(key: "record" | "community" | "share"): void {
    const [value, was] = [this.extras[key], this.file.input[key]];
    if (value === undefined || isDeepStrictEqual(withoutEmptyParts(value), withoutEmptyParts(was))) return;
    this.#write([[key]], [{ path: [key], value: value === null ? value : withoutEmptyParts(value), was }]);
  }

  async metadata(): Promise<void> {
    const keys = new Set([...USUAL_ORDER, ...Object.keys({ ...this.wanted.metadata, ...this.#before.metadata })]);
    for (const key of keys as Set<keyof Metadata>) {
      if (!this.#differs(`metadata.${key}`)) continue;
      await this.#metadataField(
        key,
        withoutEmptyParts(this.wanted.metadata[key]),
        withoutEmptyParts(this.#before.metadata[key]),
      );
    }
  }

  async #metadataField(key: string, value: unknown, was: unknown): Promise<void> {
    const keys = keysFor(key);
    const possiblePaths = keys.flatMap((name) => [[name], ["metadata", name]]);
    if (value === undefined) return this.#write(possiblePaths, []);
    const standsInServerForm = keys.some((name) => this.#has("metadata", name));
    const isNewToServerFormFile = this.#has("metadata", "title") && !keys.some((name) => this.#has(name));
    const short = standsInServerForm || isNewToServerFormFile ? undefined : await shortMetadata(key, value);
    if (!short) return this.#write(possiblePaths, [{ path: ["metadata", key], value, was }]);
    const oldShort = was === undefined ? undefined : await shortMetadata(key, was);
    // A file that says `rights` or `resource_type` goes on saying so.
    const keepsServerKey = key !== "subjects" && this.#has(key);
    const edits = Object.entries(short).map(([name, shortValue]) => ({
      path: [keepsServerKey ? key : name],
      value: shortValue,
      was: oldShort?.[name],
    }));
    this.#write(possiblePaths, edits);
  }

  customFields(): void {
    const before = withThesisGroup(this.#before.custom_fields ?? {});
    const wanted = withThesisGroup(this.wanted.custom_fields ?? {});
    for (const name of Object.keys({ ...before, ...wanted })) {
      const field = `custom_fields.${name}`;
      if (!this.#differs(field)) continue;
      const change = { value: withoutEmptyParts(wanted[name]), was: before[name] };
      const shortKey = knownFields().find(({ path }) => path === field)?.shortKey;
      // The file may have the thesis as release 12 spells it, which the new value replaces.
      if (before !== this.#before.custom_fields && shortKey === "thesis")
        this.#write([["custom_fields", "thesis:university"]], []);
      this.#writeShortOrLong(shortKey ? { path: [shortKey], ...change } : undefined, {
        path: ["custom_fields", name],
        ...change,
      });
    }
  }

  doi(): void {
    const own = ownDoi(this.wanted);
    const choice = this.extras.doi;
    const choiceChanged = choice !== undefined && choice !== this.file.input.doi;
    const changed = own ? this.#differs("pids.doi") : ownDoi(this.#before) !== undefined || choiceChanged;
    if (changed) this.#write([["doi"], ["pids", "doi"]], [{ path: ["doi"], value: own ?? choice }]);
  }

  access(): void {
    const [value, was] = [shortAccess(this.wanted), shortAccess(this.#before)];
    if (!this.wanted.access || isDeepStrictEqual(value, was)) return;
    this.#write([["access"], ["embargo"]], [{ path: ["access"], value, was }]);
  }

  files(): void {
    const { enabled, default_preview } = this.wanted.files ?? {};
    if (enabled !== undefined && enabled !== (this.#before.files?.enabled ?? true)) {
      this.#writeShortOrLong(
        { path: ["metadata_only"], value: !enabled },
        { path: ["files", "enabled"], value: enabled },
      );
    }
    if (this.#differs("files.default_preview")) {
      const value = withoutEmptyParts(default_preview);
      this.#writeShortOrLong({ path: ["default_preview"], value }, { path: ["files", "default_preview"], value });
    }
  }
}

/** The fewest edits that make a file say `body`. A field that already says the same keeps its spelling. */
export async function planEdits(file: ExistingFile, body: RecordBody, extras: RecordExtras): Promise<Edit[]> {
  const planner = new EditPlanner(file, body, extras);
  planner.extra("record");
  await planner.metadata();
  planner.customFields();
  planner.doi();
  planner.access();
  planner.files();
  planner.extra("community");
  planner.extra("share");
  return planner.edits;
}

/** The edit that makes a file name its record, unless it does already. */
export function planRecordId(file: ExistingFile, id: string): Edit[] {
  const planner = new EditPlanner(file, { metadata: {} }, { record: id });
  planner.extra("record");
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
