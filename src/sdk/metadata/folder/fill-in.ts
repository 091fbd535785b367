import path from "node:path";
import type { Problem } from "../../errors.js";
import type { Profile } from "../../profile.js";
import { LICENCE_ADVICE } from "../formats/advice.js";
import type { ForeignFile } from "../formats/convert.js";
import { fieldOf, setField, textAt } from "../formats/layer-fields.js";
import { type Level, problemAt, setOption } from "../formats/report.js";
import { type Branch, Leaf, layered, type Tree } from "../read/tree.js";
import { type FolderLicence, folderLicence } from "./licence.js";
import type { Manifest } from "./manifest.js";
import { readManifests } from "./manifests.js";
import { commitAuthorsOffer, type Offer, offerOf, offersBeside } from "./neighbours.js";

// Most `.zenodo.json` files have no title or type, because Zenodo takes those from the release. This fills in the
// fields that no source names, and says where each value came from.

/** The fields that can be filled in, with what a message calls each. */
const LABELS = {
  "metadata.title": "title",
  "metadata.creators": "creators",
  "metadata.rights": "licence",
  "metadata.resource_type": "resource type",
  "metadata.version": "version",
  "metadata.description": "description",
  "metadata.subjects": "keywords",
  "metadata.related_identifiers": "related works",
  "custom_fields.code:codeRepository": "repository",
  "custom_fields.code:programmingLanguage": "programming languages",
  "custom_fields.code:developmentStatus": "development status",
};
type Field = keyof typeof LABELS;

/** A `CITATION.cff` or a CodeMeta file is complete as it stands. Only what a record cannot do without is added. */
const ESSENTIAL: Field[] = ["metadata.title", "metadata.creators", "metadata.rights"];

/** The keys under which the sources' own formats report problems with a field that is taken from them. */
const SOURCE_KEYS: Partial<Record<Field, RegExp>> = {
  "metadata.creators": /^(authors?|creator)\b/,
  "metadata.rights": /^license/,
};

export interface Filled {
  /** The keys of `metadata` that got a mere default. */
  defaults: string[];
  problems: Problem[];
}

/** A short value as a message quotes it. */
function quoted(field: Field, value: Tree): string {
  if (value instanceof Leaf) return field === "metadata.description" ? "" : `: "${value.text}"`;
  const entries = field === "metadata.rights" || field === "metadata.resource_type" ? [value].flat() : [];
  const ids = entries.flatMap((entry) => textAt(entry, "id") ?? []);
  return ids.length > 0 ? `: ${ids.join(", ")}` : "";
}

class FillIn implements Filled {
  readonly defaults: string[] = [];
  readonly problems: Problem[] = [];
  #manifests: Promise<Manifest[]> | undefined;

  constructor(
    private readonly merged: Branch,
    private readonly source: ForeignFile,
    private readonly profile: Profile | undefined,
  ) {}

  get #isZenodo(): boolean {
    return this.source.format === ".zenodo.json";
  }

  async run(): Promise<void> {
    const { file } = this.source;
    if (file !== undefined) await this.#fromNeighbours(file);
    await this.#defaultType();
    if (!this.#isMissing("metadata.rights")) return;
    const licence =
      file === undefined ? undefined : await folderLicence(path.dirname(file), await this.#readManifests(file));
    if (licence) await this.#fromLicenceFiles(licence);
    else if (this.#isZenodo) await this.#defaultLicence();
  }

  #isMissing(field: Field): boolean {
    return fieldOf(this.merged, field) === undefined;
  }

  #readManifests(file: string): Promise<Manifest[]> {
    this.#manifests ??= readManifests(path.dirname(file));
    return this.#manifests;
  }

  async #fromNeighbours(file: string): Promise<void> {
    const wanted = this.#isZenodo ? (Object.keys(LABELS) as Field[]) : ESSENTIAL;
    if (!wanted.some((field) => this.#isMissing(field))) return;
    for await (const offer of offersBeside(file, () => this.#readManifests(file), this.profile)) {
      const { problems = [] } = offer;
      this.problems.push(...problems.filter(({ code }) => code === "neighbour_unreadable"));
      for (const field of wanted) this.#take(field, offer);
    }
    const commitAuthors = this.#isZenodo && this.#isMissing("metadata.creators") && (await commitAuthorsOffer(file));
    if (commitAuthors) this.#take("metadata.creators", commitAuthors);
  }

  #take(field: Field, { origin, layer, isCitation, isGuess, problems = [] }: Offer): void {
    const value = fieldOf(layer, field);
    if (value === undefined || !this.#isMissing(field)) return;
    const message = `The file gives no ${LABELS[field]}, so this comes from ${origin}${quoted(field, value)}.`;
    const isDefault = !isCitation && field !== "metadata.version";
    this.#set(field, value, { level: isGuess ? "warning" : "note", message, isDefault });
    // A server that lacks an affiliation's ROR id gets its name, which the layer keeps beside the fields.
    if (field === "metadata.creators")
      this.merged.organizationNames = layered(layer.organizationNames, this.merged.organizationNames);
    const concernsField = (problem: Problem) =>
      !problem.note && (problem.field.startsWith(field) || SOURCE_KEYS[field]?.test(problem.field));
    for (const problem of problems.filter(concernsField)) this.problems.push(problem);
  }

  #set(field: Field, value: Tree, report: { level?: Level; message: string; isDefault: boolean }): void {
    const { level, message, isDefault } = report;
    const key = field.slice(field.indexOf(".") + 1);
    setField(this.merged, field, value);
    if (isDefault) this.defaults.push(key);
    if (!level) return;
    const params = isDefault ? { defaultFor: key } : undefined;
    this.#report(level, { field: field === "metadata.rights" ? "license" : field, code: "filled_in", message, params });
  }

  #report(level: Level, finding: Parameters<typeof problemAt>[1]): void {
    const { file } = this.source;
    this.problems.push(problemAt(level, finding, file === undefined ? undefined : { file, line: 1, column: 1 }));
  }

  async #defaultType(): Promise<void> {
    const field = "metadata.resource_type";
    if (!this.#isMissing(field)) return;
    const { layer } = await offerOf("", { type: "software" }, this.source.file);
    const message = 'The file gives no `"upload_type"`, so the record is software, as on Zenodo.';
    // The other formats are about software unless they say otherwise, so there it needs no remark.
    this.#set(field, fieldOf(layer, field), { level: this.#isZenodo ? "note" : undefined, message, isDefault: true });
  }

  async #fromLicenceFiles({ files, ids, candidates }: FolderLicence): Promise<void> {
    const dir = path.dirname(this.source.file ?? ".");
    const origin = files.map((file) => path.relative(dir, file)).join(" and ");
    if (ids.length > 0) {
      this.#take("metadata.rights", { ...(await offerOf(origin, { license: ids }, files[0])), isCitation: true });
      return;
    }
    const cause =
      candidates.length > 1
        ? `there are several in ${origin} (${candidates.join(", ")})`
        : `the one in ${origin} is not recognised`;
    const advice = `${LICENCE_ADVICE[this.source.format]} You can also use ${setOption("license=ID")}.`;
    const message = `The file gives no licence, and ${cause}. ${advice}`;
    this.#report("error", { field: "license", code: "licence_unrecognised", message });
  }

  async #defaultLicence(): Promise<void> {
    const isRestricted = textAt(this.merged, "patch", "access", "files") === "restricted";
    const opensLater = textAt(this.merged, "patch", "access", "embargo", "until") !== undefined;
    if (isRestricted && !opensLater) return;
    const isDataset = textAt(fieldOf(this.merged, "metadata.resource_type"), "id") === "dataset";
    const license = isDataset ? "cc0-1.0" : "cc-by-4.0";
    const { layer } = await offerOf("", { license }, this.source.file);
    const message = `The file gives no licence, so the record gets ${license}, which is Zenodo's default. To choose, add \`"license": "${license}"\` or another id.`;
    this.#set("metadata.rights", fieldOf(layer, "metadata.rights"), { level: "warning", message, isDefault: true });
  }
}

/** Adds to `merged` the fields that none of its layers names, as `source`'s format and its folder supply them. */
export async function fillIn(merged: Branch, source: ForeignFile, profile: Profile | undefined): Promise<Filled> {
  const filling = new FillIn(merged, source, profile);
  await filling.run();
  return filling;
}
