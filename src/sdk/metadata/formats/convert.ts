import path from "node:path";
import type { Problem } from "../../errors.js";
import { type Profile, STOCK_PROFILE } from "../../profile.js";
import { Findings } from "../messages.js";
import { readShortForm } from "../read/short-form.js";
import { type Branch, isBranch, Leaf, placed, placeOf, type Tree } from "../read/tree.js";
import type { Place } from "../types.js";
import { mapValues } from "../values/objects.js";
import { adviseIn } from "./advice.js";
import type { Converter } from "./conversion.js";
import type { ForeignFormat } from "./detect.js";
import { leaveOutMalformed, lenient } from "./malformed.js";
import { MapReader } from "./map-reader.js";
import { Remarks } from "./report.js";

const CONVERTERS: Record<ForeignFormat, () => Promise<Converter>> = {
  "CITATION.cff": async () => (await import("./cff.js")).CFF,
  ".zenodo.json": async () => (await import("./zenodo.js")).ZENODO,
  CodeMeta: async () => (await import("./codemeta.js")).CODEMETA,
  DataCite: async () => (await import("./datacite.js")).DATACITE,
  "DataCite XML": async () => (await import("./datacite.js")).DATACITE,
  "RO-Crate": async () => (await import("./ro-crate.js")).RO_CRATE,
  "Data Package": async () => (await import("./data-package.js")).DATA_PACKAGE,
  citation: async () => (await import("./csl.js")).CSL,
};

/** A source in another tool's format, read as a layer of the record. */
export interface ForeignFile {
  format: ForeignFormat;
  /** Missing where the source is an object. */
  file?: string;
  layer: Branch;
  /** All that does not carry over, or is wrong. */
  problems: Problem[];
}

/** Gives the constants in a conversion the place of what they stand beside. */
function withPlaces(tree: Tree, outer: Place): Tree {
  if (tree === undefined || tree instanceof Leaf) return tree;
  if (tree === null || typeof tree !== "object") return new Leaf(tree, outer);
  const place = placeOf(tree) ?? outer;
  const placeItem = (item: Tree) => withPlaces(item, place);
  return placed(Array.isArray(tree) ? tree.map(placeItem) : mapValues(tree, placeItem), place);
}

export async function convert(
  { format, tree, file }: { format: ForeignFormat; tree: Branch; file?: string },
  profile: Profile | undefined,
): Promise<ForeignFile> {
  const converter = await CONVERTERS[format]();
  const findings = new Findings();
  const context = { findings, remarks: new Remarks(findings.problems), unusedKeys: converter.unusedKeys };
  const reader = new MapReader(converter.unwrap?.(tree) ?? tree, context);
  const shortForm = withPlaces(converter.convert(reader, profile), reader.place ?? { file }) as Branch;
  reader.reportUnread();

  const layer = await readShortForm(shortForm, findings, path.dirname(file ?? "."), profile);
  const advise = (problem: Problem) => adviseIn(format, problem);
  const leftOut = isBranch(layer.patch) ? leaveOutMalformed(layer.patch, profile ?? STOCK_PROFILE, advise) : [];
  return { format, file, layer, problems: [...findings.problems.map(lenient).map(advise), ...leftOut] };
}
