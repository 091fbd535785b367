import path from "node:path";
import type { Problem } from "../../errors.js";
import type { Profile } from "../../profile.js";
import type { ForeignFile } from "../formats/convert.js";
import { fieldOf, setField } from "../formats/layer-fields.js";
import { loadSource } from "../formats/load.js";
import { problemAt } from "../formats/report.js";
import type { ForeignSources } from "../formats/sources.js";
import { Findings } from "../messages.js";
import type { Place, RecordInput, RecordPatch, RecordSource } from "../types.js";
import { lookUp } from "../values/nearest.js";
import { isObject, mapValues } from "../values/objects.js";
import { readAssignments } from "./assignments.js";
import { readShortForm } from "./short-form.js";
import { type Branch, isBranch, Leaf, layered, placeAt, plain, type Tree } from "./tree.js";

/** A `null` inside a map clears an earlier layer's value. Once the layers are merged, it is no longer needed. */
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
  // A missing field of `metadata` has no place. The line of a neighbouring field would mislead.
  if (name === "metadata" && !(isBranch(holder) && lookUp(holder, keys[0] ?? ""))) return undefined;
  return placeAt(holder, keys);
}

function withLayer(merged: Branch, layer: Branch): Branch {
  const result = layered(merged, layer) as Branch;
  // A later choice of DOI takes the place of an earlier file's own.
  const pids = section(result, "pids");
  if (layer.doi && pids) pids.doi = undefined;
  return result;
}

/** `KEY?=VALUE`, which gives a field a default. */
export const DEFAULT_ASSIGNMENT = /^([^=]+)\?=/;

/** Gives `merged` each field of `defaults` that neither it nor the profile has, and returns the keys that it added. */
function addDefaults(merged: Branch, defaults: Branch, findings: Findings, profile?: Profile): string[] {
  const missing = Object.entries(section(defaults, "metadata") ?? {}).filter(([key, value]) => {
    const isFromProfile = key === "publisher" && profile?.publisher;
    return value !== undefined && !isFromProfile && fieldOf(merged, `metadata.${key}`) === undefined;
  });
  for (const [key, value] of missing) {
    const field = `metadata.${key}`;
    setField(merged, field, value);
    const message = `No file gives this field, so it gets the default${value instanceof Leaf ? ` "${value.text}"` : ""}.`;
    const finding = { field, code: "filled_in", message, params: { defaultFor: key } };
    findings.problems.push(problemAt("note", finding, undefined));
  }
  return missing.map(([key]) => key);
}

type MergedData = Omit<RecordInput, "problems" | "locate" | "patch"> & {
  patch?: Record<string, Record<string, unknown>>;
};

export async function readLayers(
  sources: readonly RecordSource[],
  set: readonly string[],
  profile?: Profile,
): Promise<RecordInput> {
  const findings = new Findings();
  const report = (problems: Problem[]) => {
    for (const problem of problems) findings.problems.push(problem);
  };
  const foreignFiles: ForeignFile[] = [];
  const ownFiles: string[] = [];
  let merged: Branch = {};
  for (const source of sources) {
    const { tree, file, format } = await loadSource(source, findings);
    if (!format) {
      if (typeof source === "string") ownFiles.push(source);
      merged = withLayer(merged, await readShortForm(tree, findings, path.dirname(file ?? "."), profile));
      continue;
    }
    const { convert } = await import("../formats/convert.js");
    const converted = await convert({ format, tree, file }, profile);
    foreignFiles.push(converted);
    report(converted.problems);
    merged = withLayer(merged, converted.layer);
  }
  const readSetting = (setting: Branch) => readShortForm(setting, findings, ".", profile);
  const overrides = set.filter((assignment) => !DEFAULT_ASSIGNMENT.test(assignment));
  const { settings, listEdits } = await readAssignments(overrides, findings, profile);
  for (const setting of settings) merged = withLayer(merged, await readSetting(setting));

  let foreign: ForeignSources | undefined;
  if (foreignFiles.length > 0) {
    const { completeForeign } = await import("../formats/complete.js");
    const completed = await completeForeign(merged, foreignFiles, profile);
    foreign = completed.foreign;
    report(completed.problems);
  }
  const defaults = set
    .filter((assignment) => DEFAULT_ASSIGNMENT.test(assignment))
    .map((assignment) => assignment.replace(DEFAULT_ASSIGNMENT, "$1="));
  for (const setting of (await readAssignments(defaults, findings, profile)).settings) {
    const added = addDefaults(merged, await readSetting(setting), findings, profile);
    foreign = { ...foreign, defaults: [...(foreign?.defaults ?? []), ...added] };
  }

  const { patch = {}, doi, record, furtherCommunities, ...extras } = plain(merged) as MergedData;
  const file = sources.findLast((source) => typeof source === "string");
  const whole = file === undefined ? {} : { file, line: 1, column: 1 };
  return {
    patch: {
      ...(mapValues(patch, (fields) => mapValues(fields, withoutInnerNulls)) as RecordPatch),
      ...(listEdits.length > 0 && { listEdits }),
    },
    ...extras,
    ...(doi && { doi }),
    ...(furtherCommunities?.length && { furtherCommunities }),
    ...(record && { record }),
    ...(foreign && { foreign }),
    ...(ownFiles.length > 0 && { ownFiles }),
    problems: findings.problems,
    locate: (field) => locate(merged, field) ?? whole,
  };
}
