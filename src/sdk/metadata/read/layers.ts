import path from "node:path";
import { InputError } from "../../errors.js";
import type { Profile } from "../../profile.js";
import { isObject, mapValues } from "../body.js";
import { formatOf } from "../formats/detect.js";
import type { Conversion } from "../formats/fields.js";
import { Findings } from "../messages.js";
import type { Place, RecordInput, RecordPatch, RecordSource } from "../types.js";
import { lookUp } from "../values/nearest.js";
import { parseText, treeOf, unreadable } from "./parse.js";
import { readShortForm } from "./short-form.js";
import { readTextFile } from "./text-file.js";
import { type Branch, isBranch, isNull, Leaf, layered, placeAt, plain, type Tree } from "./tree.js";

/** `--set journal.volume=3` as a record file of that one key. */
async function setting(assignment: string): Promise<Branch> {
  const [, key = "", text = ""] = /^([^=]+)=(.*)$/s.exec(assignment) ?? [];
  const keys = key.trim().split(".");
  const refuse = (reason: string, hint: string) =>
    new InputError("bad_set", `--set ${assignment}: ${reason}`, { hint });
  if (keys.includes("")) throw refuse("this is not KEY=VALUE.", "Write it like --set version=2.1.");
  if (!text.trim())
    throw refuse("the value is empty.", `If a variable is unset, set it. To clear the field, write ${key}=null.`);
  if (keys.some((part) => /^\d+$|\[/.test(part)) && !key.startsWith("share.")) {
    throw refuse("a list is set as a whole.", `Write it like --set 'keywords=[tides, sea level]'.`);
  }
  const place = { file: `--set ${key}` };
  let value: Tree = new Leaf(text === "null" ? null : text, place);
  if (/^(\[.*\]|\{.*\})$/s.test(text) || key.startsWith("custom_fields.")) {
    const { parseYaml } = await import("./parse-yaml.js");
    try {
      const parsed = parseYaml(text, place.file, new Findings());
      if (/^[[{]/.test(text) || (parsed instanceof Leaf && String(parsed.value) === text))
        value = replaced(parsed, place);
    } catch (error) {
      // A title such as `[Draft] Tides [v2]` is text.
      if (!(error instanceof InputError)) throw error;
    }
  }
  // The name of a person or a group can hold dots.
  const [top, kind, ...name] = keys;
  const steps = top === "share" && kind && kind !== "links" && name.length > 0 ? [top, kind, name.join(".")] : keys;
  return steps.reduceRight<Tree>((inner, step) => ({ [step]: inner }), value) as Branch;
}

function replaced(tree: Tree, place: Place): Tree {
  if (tree instanceof Leaf) return new Leaf(tree.value, place, tree.text);
  if (Array.isArray(tree)) return tree.map((item) => replaced(item, place));
  return isBranch(tree) ? mapValues(tree, (item) => replaced(item, place)) : tree;
}

async function load(source: RecordSource, findings: Findings): Promise<Branch> {
  const file = typeof source === "string" ? source : undefined;
  let tree: Tree;
  if (file === undefined) tree = treeOf(source);
  else {
    const { text, guessed } = await readTextFile(file);
    if (guessed) findings.warn("", "encoding_guessed", {}, { file });
    tree = await parseText(text, file, findings);
    // A file from `repo init` can be all comments, and then lacks its fields like any other.
    if (isNull(tree) && text.includes("#")) return {};
  }
  if (isBranch(tree)) return tree;
  const reason =
    isNull(tree) || tree === undefined ? "There is nothing in it." : "It is a list or a text, not `key: value` pairs.";
  throw unreadable(
    { file, ...(file && { line: 1, column: 1 }) },
    `${reason} \`repo init\` writes a record file to start from.`,
  );
}

/** Inside a field that is a map, `null` has done its work once the layers are merged. */
function withoutInnerNulls(field: unknown): unknown {
  return isObject(field) ? Object.fromEntries(Object.entries(field).filter(([, value]) => value !== null)) : field;
}

function section(layers: Tree, name: string): Branch | undefined {
  const found = isBranch(layers) && isBranch(layers.patch) ? lookUp(layers.patch, name) : undefined;
  return isBranch(found) ? found : undefined;
}

function locate(layers: Tree, field: string): Place | undefined {
  const [name = "", ...keys] = field.split(".");
  const holder = section(layers, name) ?? (isBranch(layers) ? lookUp(layers, name) : undefined);
  // A field of `metadata` that is missing has nothing to do with its neighbours.
  if (name === "metadata" && !(isBranch(holder) && lookUp(holder, keys[0] ?? ""))) return undefined;
  return placeAt(holder, keys);
}

export async function readLayers(
  sources: readonly RecordSource[],
  set: readonly string[],
  profile?: Profile,
): Promise<RecordInput> {
  const findings = new Findings();
  let merged: Tree = {};
  const add = (layer: Branch) => {
    merged = layered(merged, layer);
    // A later choice of DOI takes the place of an earlier file's own.
    const pids = section(merged, "pids");
    if (layer.doi && pids) pids.doi = undefined;
  };
  const fallbacks: Conversion[] = [];
  for (const source of sources) {
    const file = typeof source === "string" ? source : undefined;
    let tree = await load(source, findings);
    const format = formatOf(tree, file);
    if (format) {
      const { convert } = await import("../formats/convert.js");
      const conversion = await convert(format, tree, { file, findings, profile });
      fallbacks.unshift(conversion);
      tree = conversion.file;
    }
    add(await readShortForm(tree, findings, path.dirname(file ?? ".")));
  }
  for (const assignment of set) add(await readShortForm(await setting(assignment), findings, "."));
  for (const { fallback = {}, onFallbackLicence } of fallbacks) {
    const hadLicence = section(merged, "metadata")?.rights !== undefined;
    merged = layered(await readShortForm(fallback, findings, "."), merged);
    if (fallback.license && !hadLicence) onFallbackLicence?.();
  }

  const {
    patch = {},
    doi,
    record,
    ...extras
  } = plain(merged) as Omit<RecordInput, "problems" | "locate" | "patch"> & {
    patch?: Record<string, Record<string, unknown>>;
  };
  const file = sources.findLast((source) => typeof source === "string");
  const whole = file === undefined ? {} : { file, line: 1, column: 1 };
  return {
    patch: mapValues(patch, (fields) => mapValues(fields, withoutInnerNulls)) as RecordPatch,
    ...extras,
    ...(doi && { doi }),
    ...(record && { record }),
    problems: findings.problems,
    locate: (field) => locate(merged, field) ?? whole,
  };
}
