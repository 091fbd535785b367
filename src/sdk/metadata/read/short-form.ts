import path from "node:path";
import { InputError } from "../../errors.js";
import type { Findings } from "../messages.js";
import { MetadataSchema, RecordFileSchema, SHORT_CUSTOM_FIELDS } from "../schema.js";
import { dateFault } from "../values/dates.js";
import { lineToHtml, textToHtml } from "../values/html.js";
import { normalIdentifier } from "../values/identifiers.js";
import { markdownToHtml } from "../values/markdown.js";
import { squash } from "../values/nearest.js";
import * as entry from "./entries.js";
import { type At, either, mapSome, type ShapedFile, type ShapedMetadata } from "./entries.js";
import { Shaper } from "./shape.js";
import { readTextFile } from "./text-file.js";
import { type Branch, isBranch, isNull, Leaf, listOf, placed, placeOf, put, type Tree } from "./tree.js";

/** What a read puts at the top of a record, besides what a save takes. */
const READ_ONLY = new Set(
  "id created updated links revision_id parent versions is_published is_draft status stats ui expanded errors media_files deletion_status expires_at swh internal_notes tombstone".split(
    " ",
  ),
);

/** One text with commas or semicolons as a list. */
function splitUp<T>(given: Leaf | T, separator?: RegExp): Leaf[] | Leaf | T {
  if (!(given instanceof Leaf) || isNull(given)) return given;
  const parts = given.text
    .split(separator ?? (given.text.includes(";") ? /[;\n]/ : /[,\n]/))
    .map((part) => part.trim());
  return parts.filter(Boolean).map((part) => given.with(part));
}

/** The entries of two keys that fill one list. */
function joined(...lists: Tree[]): Tree {
  const [first, second] = lists.filter((list) => list !== undefined);
  if (second === undefined) return first;
  return placed(lists.filter(Array.isArray).flat(), placeOf(first));
}

/** Turns one record file, in the short form or the server's, into the fields that it names. */
class ShortForm {
  readonly #shaper: Shaper;

  constructor(
    private readonly findings: Findings,
    /** What `description_file` is relative to. */
    private readonly dir: string,
  ) {
    this.#shaper = new Shaper(findings, MetadataSchema);
  }

  async read(tree: Branch): Promise<Branch> {
    const asRead = isBranch(tree.metadata);
    const own = Object.entries(tree).filter(([key]) => !(asRead && READ_ONLY.has(key)));
    const file = this.#shaper.shape(Object.fromEntries(own), RecordFileSchema) ?? {};
    const metadata = await this.metadata(file.metadata ?? {}, true);
    for (const [key, value] of Object.entries(await this.metadata(file, false))) {
      if (value !== undefined) this.add(metadata, "metadata", key, value);
    }
    const { record, community } = file;
    const { pids, doi } = this.doi(file);
    const patch = {
      metadata,
      custom_fields: this.customFields(file),
      access: this.access(file),
      pids,
      files: this.files(file),
    };
    return { patch, record, community, doi, share: this.share(file) };
  }

  at(field: string): At {
    return { field, findings: this.findings };
  }

  /** Sets a field that the short form and the server's can both name. */
  add(section: Branch, name: string, key: string, value: Tree): void {
    const field = `${name}.${key}`;
    if (section[key] !== undefined) this.findings.error(field, "same_field", { key, other: field }, placeOf(value));
    section[key] = value;
  }

  list<T extends Branch>(
    name: string,
    given: Leaf | T | (Leaf | T)[] | undefined,
    make: (entry: Leaf | T, at: At) => Tree,
  ): Tree {
    if (given === undefined || (given instanceof Leaf && isNull(given))) return given;
    const entries = listOf<Leaf | T>(given).map((item, i) => make(item, this.at(`metadata.${name}.${i}`)));
    return placed(entries, placeOf(given as Tree));
  }

  async metadata(given: ShapedMetadata, isHtml: boolean): Promise<Branch> {
    const pick = <A extends keyof ShapedMetadata, B extends keyof ShapedMetadata>(short: A, name: B) =>
      either(given, short, name, this.at(`metadata.${name}`));
    const prose = async (text: Leaf | undefined) =>
      isHtml || !text?.text ? text : text.with(await markdownToHtml(text.text));
    const type = pick("type", "resource_type");
    const { copyright, locations } = given;
    const places = isBranch(locations) && "features" in locations ? locations.features : locations;
    const features = this.list("locations.features", places as entry.Location[] | undefined, entry.location);
    const descriptions = [];
    for (const item of listOf(given.additional_descriptions)) {
      descriptions.push(
        item instanceof Leaf ? item : placed({ ...item, description: await prose(item.description) }, placeOf(item)),
      );
    }
    pick("description_file", "description");
    return {
      title: given.title,
      resource_type: type instanceof Leaf && isNull(type) ? type : entry.term("resourcetypes", type),
      creators: this.parties("creators", given.creators),
      contributors: this.parties("contributors", given.contributors),
      description: (await prose(given.description)) ?? (await this.descriptionFile(given.description_file)),
      publication_date: entry.date(pick("date", "publication_date")),
      version: given.version,
      publisher: given.publisher,
      rights: this.list("rights", splitUp(pick("license", "rights"), /[,;]| OR | AND /), entry.licence),
      copyright: isHtml || !copyright?.text ? copyright : copyright.with(lineToHtml(copyright.text)),
      subjects: joined(
        this.list("subjects", splitUp(given.keywords), (subject) => ({ subject })),
        this.list("subjects", splitUp(given.subjects), (item) =>
          item instanceof Leaf ? { subject: item } : item.id ? { id: item.id } : item,
        ),
      ),
      languages: this.list("languages", splitUp(given.languages), (language) => entry.term("languages", language)),
      additional_titles: this.list("additional_titles", given.additional_titles, (item) => {
        const { title, type, lang } = item instanceof Leaf ? { title: item, type: undefined, lang: undefined } : item;
        return {
          title,
          type: entry.term("titletypes", type) ?? { id: "alternative-title" },
          lang: entry.term("languages", lang),
        };
      }),
      additional_descriptions: this.maps(
        "additional_descriptions",
        given.additional_descriptions && descriptions,
        (item) => ({
          description: item.description,
          type: entry.term("descriptiontypes", item.type),
          lang: entry.term("languages", item.lang),
        }),
      ),
      dates: this.maps("dates", given.dates, ({ date, type, description }) => ({
        date: entry.date(date, { time: true }),
        type: entry.term("datetypes", type),
        description,
      })),
      identifiers: this.list("identifiers", given.identifiers, (id, at) => entry.identifier(id, "work", at)),
      related_identifiers: this.maps("related_identifiers", pick("related", "related_identifiers"), entry.relatedWork),
      references: this.list("references", given.references, (item, at) =>
        item instanceof Leaf
          ? { reference: item }
          : { reference: item.reference, ...entry.identifier(item, "work", at) },
      ),
      funding: this.list("funding", given.funding, entry.funding),
      locations: Array.isArray(features) ? { features } : features,
      sizes: this.list("sizes", given.sizes, (size) => size),
      formats: this.list("formats", given.formats, (format) => format),
    };
  }

  parties(name: "creators" | "contributors", given: ShapedMetadata["creators"]): Tree {
    // In `[Doe, Jane]`, the comma parts two entries.
    const [first, second] = Array.isArray(given) ? given : [];
    const isWord = (item: Tree): item is Leaf => item instanceof Leaf && !/[\s,]/.test(item.text);
    if (isWord(first) && isWord(second) && first.place.line && first.place.line === second.place.line) {
      this.findings.warn(`metadata.${name}`, "name_split", { first: first.text, second: second.text }, first.place);
    }
    return this.list(name, splitUp(given, /;/), (party, at) => entry.party(party, `${name}roles`, at));
  }

  /** A list whose entries are all maps, so that a leaf can only be the `null` that clears it. */
  maps<T extends Branch>(
    name: string,
    given: Leaf | T | (T | Leaf)[] | undefined,
    make: (entry: T, at: At) => Tree,
  ): Tree {
    const [first] = listOf(given);
    return first instanceof Leaf
      ? first
      : this.list<T>(name, given as T[] | undefined, (item, at) => make(item as T, at));
  }

  async descriptionFile(name: Leaf | undefined): Promise<Leaf | undefined> {
    if (!name?.text) return name;
    const file = path.isAbsolute(name.text) ? name.text : path.join(this.dir, name.text);
    try {
      const { text, guessed } = await readTextFile(file);
      if (guessed) this.findings.warn("metadata.description", "encoding_guessed", {}, { file });
      if (/\.html?$/i.test(file)) return name.with(text.trim());
      return name.with(/\.(txt|rst)$/i.test(file) ? textToHtml(text) : await markdownToHtml(text));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const reason = `${error.message} \`description_file\` is relative to the record file.`;
      this.findings.error("metadata.description", "file_unreadable", { reason }, name.place);
      return undefined;
    }
  }

  customFields(file: ShapedFile): Branch | undefined {
    const fields: Branch = {};
    for (const [name, value] of Object.entries(file.custom_fields ?? {})) put(fields, name, value);
    for (const short of Object.keys(SHORT_CUSTOM_FIELDS) as (keyof typeof SHORT_CUSTOM_FIELDS)[]) {
      const name = `${short}:${short}`;
      const field = `custom_fields.${name}`;
      fields[name] = this.#shaper.shape(fields[name], SHORT_CUSTOM_FIELDS[short].nullable(), field);
      if (file[short] !== undefined) this.add(fields, "custom_fields", name, file[short]);
      const value = fields[name];
      if (!isBranch(value)) continue;
      for (const [key, item] of Object.entries(value)) {
        if (!(item instanceof Leaf) || isNull(item)) continue;
        if (key.startsWith("date_")) value[key] = entry.date(item);
        if (key === "isbn" || key === "issn") value[key] = item.with(normalIdentifier(key, item.text));
      }
      const identifiers = value.identifiers as ShapedMetadata["identifiers"];
      if (!isNull(identifiers))
        value.identifiers = mapSome(identifiers, (id) => entry.identifier(id, "work", this.at(field)));
    }
    // These two take vocabulary entries, which can be given as bare words like any others.
    const word = (item: Tree) =>
      item instanceof Leaf && item.text ? { id: item.with(item.text.toLowerCase().replaceAll(" ", "_")) } : item;
    const [languages, status] = [fields["code:programmingLanguage"], fields["code:developmentStatus"]];
    if (!isNull(languages)) fields["code:programmingLanguage"] = mapSome(languages, word) ?? languages;
    fields["code:developmentStatus"] = word(status);
    return some(fields);
  }

  access(file: ShapedFile): Branch | undefined {
    const given = file.access instanceof Leaf ? { record: file.access, files: file.access } : (file.access ?? {});
    const access: Branch = {
      record: given.record,
      files: given.files,
      embargo: embargo("embargo" in given ? given.embargo : undefined),
    };
    if (file.embargo !== undefined) this.add(access, "access", "embargo", embargo(file.embargo));
    return some(placed(access, placeOf(file.access)));
  }

  files({ files, metadata_only, default_preview }: ShapedFile): Branch | undefined {
    const result: Branch = { ...files, order: files?.order?.length ? files.order : undefined };
    if (metadata_only) this.add(result, "files", "enabled", metadata_only.with(!metadata_only.value));
    if (default_preview) this.add(result, "files", "default_preview", default_preview);
    return some(result);
  }

  doi(file: ShapedFile): { pids?: Branch; doi?: Tree } {
    const pid = file.pids?.doi;
    if (pid && file.doi)
      this.findings.error("pids.doi", "same_field", { key: "doi", other: "pids.doi" }, file.doi.place);
    // A DOI that a server minted, like its other pids, belongs to the record that was read.
    const given = isBranch(pid)
      ? (pid.provider?.text ?? "external") === "external"
        ? pid.identifier
        : pid.provider
      : pid;
    const typed = file.doi ?? given;
    if (!typed) return {};
    const word = squash(typed.text);
    if (isNull(typed)) return { pids: { doi: typed } };
    if (/^(notneeded|none|no|false)$/.test(word)) return { doi: typed.with("not-needed") };
    if (/^(managed|reserve|yes|true)$/.test(word)) return { doi: typed.with("managed") };
    if (isBranch(pid) && typed === pid.provider) return {};
    return {
      pids: { doi: { provider: "external", identifier: typed.with(normalIdentifier("doi", typed.text)) } },
      doi: null,
    };
  }

  share({ share }: ShapedFile): Tree {
    if (!share) return undefined;
    const names = new Set<string>();
    const links = listOf(share.links).map((link, i) => {
      const field = `share.links.${i}`;
      for (const name of ["name", "permission"] as const) {
        const unread = this.findings.problems.some((problem) => problem.field === `${field}.${name}`);
        if (!link[name] && !unread) this.findings.error(`${field}.${name}`, "required", { name }, placeOf(link));
      }
      const { name } = link;
      if (name && names.has(name.text))
        this.findings.error(`${field}.name`, "repeated", { value: name.text }, name.place);
      names.add(name?.text ?? "");
      return { ...link, expires: this.expiry(link.expires, `${field}.expires`) };
    });
    return placed({ ...share, links: share.links && links }, placeOf(share));
  }

  expiry(typed: Leaf | undefined, field: string): Leaf | undefined {
    if (!typed || /^never$/i.test(typed.text)) return undefined;
    const [, days] = /^([1-9]\d{0,3}) ?d(?:ays?)?$/i.exec(typed.text) ?? [];
    if (days) return typed.with(`${days}d`);
    const day = entry.date(typed);
    const fault = dateFault(day?.text ?? "", { day: true });
    this.findings.fault(
      field,
      fault?.code === "day_required" ? { ...fault, code: "expiry_invalid" } : fault,
      typed.place,
    );
    return day;
  }
}

function some(section: Branch): Branch | undefined {
  return Object.values(section).some((value) => value !== undefined) ? section : undefined;
}

function embargo(given: ShapedFile["embargo"]): Tree {
  if (given === undefined || isNull(given)) return given;
  if (given instanceof Leaf) return { active: true, until: entry.date(given) };
  const { active, until, reason } = given;
  // How a read says that there is none.
  if (active?.value === false && !until?.text) return active.with(null);
  return placed(
    { active: active && !isNull(active) ? active : true, until: entry.date(until), reason },
    placeOf(given),
  );
}

/** The fields that one record file names, as a tree shaped like a `RecordInput`. */
export function readShortForm(tree: Branch, findings: Findings, dir: string): Promise<Branch> {
  return new ShortForm(findings, dir).read(tree);
}
