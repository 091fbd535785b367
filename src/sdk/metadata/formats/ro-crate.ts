import { unreadable } from "../read/parse.js";
import { type Branch, isBranch, Leaf, listOf, placed, placeOf, type Tree } from "../read/tree.js";
import { CODEMETA, nameOnly } from "./codemeta.js";
import { publicId } from "./codemeta-people.js";
import { type Converter, listIfAny } from "./conversion.js";
import { CRATE_DESCRIPTOR } from "./detect.js";
import { textAt } from "./layer-fields.js";
import { plainLinkedData } from "./linked-data.js";
import type { MapReader } from "./map-reader.js";

// RO-Crate, versions 1.1 to 1.3. It shares the terms of schema.org with CodeMeta, whose reader does most of the work.

/** The entity that the crate's metadata entity is `about`, without its id and its list of files. */
function rootEntity(document: Branch): Branch {
  const entities = listOf(document.graph).filter(isBranch);
  const descriptors = entities.filter((entity) => CRATE_DESCRIPTOR.test(textAt(entity, "id") ?? "") && entity.about);
  // A crate can describe other crates too. Their descriptors have a folder or an address in their ids.
  const descriptor = descriptors.find((entity) => !textAt(entity, "id")?.includes("/")) ?? descriptors[0];
  const [about] = listOf(descriptor?.about);
  const rootId = textAt(about, "id") ?? textAt(about);
  const root = entities.find((entity) => rootId !== undefined && textAt(entity, "id") === rootId);
  if (!root) {
    const reason =
      'The crate has no root. Its metadata entity needs `"about"` with the id of the dataset, usually "./".';
    throw unreadable(placeOf(descriptor ?? document) ?? {}, reason);
  }
  const { id: _id, hasPart: _files, ...described } = root;
  return placed(described, placeOf(root));
}

function language(node: MapReader): Leaf | undefined {
  const code = node.text("alternateName", "name");
  node.skipRest();
  return code;
}

function point(geo: MapReader): Branch {
  const [lat, lon] = [geo.text("latitude"), geo.text("longitude")].map((text) => text?.with(Number(text.text)));
  if (!lat || !lon) geo.leaveOut("note", "", undefined, "only a latitude and a longitude are read");
  geo.skipRest();
  return lat && lon ? { lat, lon } : {};
}

function place(node: MapReader): Branch {
  node.skip("type");
  const addresses = [publicId(node), ...node.texts("identifier")];
  const geonamesId = addresses
    .map((address) => address?.with(/geonames\.org\/(\d+)/.exec(address.text)?.[1] ?? ""))
    .find((id) => id?.text);
  return {
    place: node.text("name"),
    description: node.text("description"),
    identifiers: geonamesId && [{ id: geonamesId, scheme: "geonames" }],
    ...node.each("geo", point, "name")[0],
  };
}

function isWorkflow(entity: MapReader): boolean {
  const types = entity.texts("type");
  entity.skipRest();
  return types.some(({ text }) => text === "ComputationalWorkflow");
}

/** `keywords` is a list, or one text with commas. `about` names subjects. */
function keywords(root: MapReader): Tree {
  const given = root.take("keywords");
  const words = given instanceof Leaf ? given.text.split(",").map((word) => given.with(word.trim())) : listOf(given);
  return listIfAny(words, root.each("about", nameOnly, "name"));
}

export const RO_CRATE: Converter = {
  // A crate may use any term of schema.org, so a key that is not read is no sign of a mistake.
  unusedKeys: /./,
  unwrap: (tree) => plainLinkedData(tree, rootEntity),
  convert(root, profile) {
    root.skip("conformsTo");
    const ownFields = {
      type: root.each("mainEntity", isWorkflow, "id").includes(true) ? "workflow" : "dataset",
      keywords: keywords(root),
      languages: listIfAny(root.each("inLanguage", language, "name")),
      locations: listIfAny(root.each("contentLocation", place, "name"), root.each("spatialCoverage", place, "name")),
      formats: listIfAny(root.each("encodingFormat", nameOnly, "name")),
    };
    const periods = root
      .texts("temporalCoverage")
      .map((date) => ({ date, type: "other", description: "Time covered" }));
    const shared = CODEMETA.convert(root, profile);
    return { ...shared, ...ownFields, dates: listIfAny(shared.dates, periods) };
  },
};
