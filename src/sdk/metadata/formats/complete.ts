import type { Problem } from "../../errors.js";
import type { Profile } from "../../profile.js";
import { fillIn } from "../folder/fill-in.js";
import { type Branch, placeOf } from "../read/tree.js";
import { sameVersion } from "../values/versions.js";
import { adviseIn } from "./advice.js";
import type { ForeignFile } from "./convert.js";
import { type ForeignFormat, formatOf } from "./detect.js";
import { fieldOf, setField, textAt } from "./layer-fields.js";
import { problemAt, setOption } from "./report.js";
import type { ForeignSources } from "./sources.js";

const DATE = "metadata.publication_date";
const VERSION = "metadata.version";

/** The source whose release date the merged layers have, if it is one of these. */
function sourceOfDate(merged: Branch, sources: ForeignFile[]): ForeignFile | undefined {
  const date = fieldOf(merged, DATE);
  return sources.find(({ layer }) => date !== undefined && fieldOf(layer, DATE) === date);
}

/** A file's release date belongs to the file's own version. Another version does not get it. */
function dropStaleDate(merged: Branch, sources: ForeignFile[]): Problem[] {
  const ownVersion = textAt(fieldOf(sourceOfDate(merged, sources)?.layer, VERSION));
  const version = textAt(fieldOf(merged, VERSION));
  if (!ownVersion || !version || sameVersion(ownVersion, version)) return [];
  const date = fieldOf(merged, DATE);
  setField(merged, DATE, undefined);
  const message = `${textAt(date)} is the date of version ${ownVersion}, so version ${version} gets the day on which it is deposited. For another day, use ${setOption("date=YYYY-MM-DD")}.`;
  return [problemAt("note", { field: DATE, code: "earlier_versions_date", message }, placeOf(date))];
}

/** The file whose missing fields are filled in. A DataCite file or a citation is whole, and is taken as it is. */
function sourceToFill(sources: ForeignFile[]): ForeignFile | undefined {
  const zenodo = sources.findLast(({ format }) => format === ".zenodo.json");
  return zenodo ?? sources.findLast(({ format }) => !format.startsWith("DataCite") && format !== "citation");
}

/** Applies the rules that need all the layers, and changes `merged` accordingly. */
export async function completeForeign(
  merged: Branch,
  sources: ForeignFile[],
  profile: Profile | undefined,
): Promise<{ foreign: ForeignSources; problems: Problem[] }> {
  const staleDate = dropStaleDate(merged, sources);
  const toFill = sourceToFill(sources);
  const { defaults, problems } = toFill ? await fillIn(merged, toFill, profile) : { defaults: [], problems: [] };

  const formats = new Map<string | undefined, ForeignFormat>(sources.map(({ file, format }) => [file, format]));
  const advise = (problem: Problem) => {
    // A value can also stem from a neighbouring file, which has its format's usual name.
    const format = formats.get(problem.file) ?? formatOf({}, problem.file);
    return format ? adviseIn(format, problem) : problem;
  };
  const communityIsOptional = sources.some(
    ({ format, layer }) => format === ".zenodo.json" && layer.community && layer.community === merged.community,
  );
  const hasReleaseDate = sourceOfDate(merged, sources) !== undefined;
  return { foreign: { defaults, hasReleaseDate, communityIsOptional, advise }, problems: [...staleDate, ...problems] };
}
