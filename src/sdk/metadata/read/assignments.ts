import { option } from "../../advice.js";
import { InputError } from "../../errors.js";
import { type FieldProfile, knownFields } from "../fields/look-up.js";
import { Findings } from "../messages.js";
import type { ListEdit, Place } from "../types.js";
import { mapValues, valueAt } from "../values/objects.js";
import { resolveKey } from "./keys.js";
import { readShortForm } from "./short-form.js";
import { type Branch, isBranch, Leaf, plain, type Tree } from "./tree.js";

// Reads `KEY=VALUE`, which sets a field, and `KEY+=VALUE` and `KEY-=VALUE`, which add and remove entries of a list.

interface Assignment {
  action: "set" | ListEdit["action"];
  key: string;
  text: string;
}

const refusal = (message: string, hint: string) => new InputError("bad_set", message, { hint });

function parseAssignment(typed: string): Assignment {
  const [, left = "", text = ""] = /^([^=]+)=(.*)$/s.exec(typed) ?? [];
  // The name of a person or a group can end in anything.
  const isShared = /^\s*share\.(people|groups)\./.test(left);
  const sign = isShared ? undefined : /[+-]$/.exec(left)?.[0];
  const action = sign === undefined ? "set" : sign === "+" ? "add" : "remove";
  const assignment: Assignment = { action, key: (sign ? left.slice(0, -1) : left).trim(), text };
  const { key } = assignment;
  const steps = key.split(".");
  if (steps.includes(""))
    throw refusal(`"${typed}" is not KEY=VALUE.`, `Write it like ${option("set", ["version=2.1"])}.`);
  if (!text.trim()) {
    const hint = `If a variable is unset, set it. To clear the field, write ${option("set", [`${key}=null`])}.`;
    throw refusal(`The value for ${key} is empty.`, hint);
  }
  if (!key.startsWith("share.") && steps.some((step) => /^\d+$|\[/.test(step))) {
    const hint = `Set the whole list, like ${option("set", ["keywords=[tides, sea level]"])}. Or use ${option("add")} and ${option("remove")} for one entry.`;
    throw refusal(`${key} names an entry of a list by its number, which cannot be done.`, hint);
  }
  return assignment;
}

function atPlace(tree: Tree, place: Place): Tree {
  if (tree instanceof Leaf) return new Leaf(tree.value, place, tree.text);
  if (Array.isArray(tree)) return tree.map((entry) => atPlace(entry, place));
  return isBranch(tree) ? mapValues(tree, (value) => atPlace(value, place)) : tree;
}

/** The value is text, unless it is `null`, a list or a map in brackets, or a custom field's number or boolean. */
async function parseValue({ action, key, text }: Assignment): Promise<Tree> {
  const place = { file: `--${action} ${key}` };
  const asText = new Leaf(text === "null" && action === "set" ? null : text, place);
  const isInBrackets = /^(\[.*\]|\{.*\})$/s.test(text);
  if (!isInBrackets && !key.startsWith("custom_fields.")) return asText;
  const { parseYaml } = await import("./parse-yaml.js");
  try {
    const parsed = parseYaml(text, place.file, new Findings());
    const readsAsTyped = parsed instanceof Leaf && String(parsed.value) === text;
    return isInBrackets || readsAsTyped ? atPlace(parsed, place) : asText;
  } catch (error) {
    // A title such as `[Draft] Tides [v2]` is text.
    if (error instanceof InputError) return asText;
    throw error;
  }
}

/** `journal.volume=3` as a record file of that one key. */
async function asRecordFile(assignment: Assignment): Promise<Branch> {
  // The name of a person or a group can hold dots.
  const steps = /^(share)\.(people|groups)\.(.+)$/s.exec(assignment.key)?.slice(1) ?? assignment.key.split(".");
  return steps.reduceRight<Tree>((inner, step) => ({ [step]: inner }), await parseValue(assignment)) as Branch;
}

/** The paths of the lists that hold entries which can be added and removed: those of the record, and those in a group. */
function listPaths(profile?: FieldProfile): string[] {
  return knownFields(profile).flatMap((field) => {
    if (field.kind === "list") return field.path;
    const parts = field.kind === "group" ? field.fields : [];
    return parts.filter(({ kind }) => kind === "list").map((part) => `${field.path}.${part.path}`);
  });
}

async function readListEdit(assignment: Assignment, findings: Findings, profile?: FieldProfile): Promise<ListEdit[]> {
  const { action, key, text } = assignment;
  const problemsBefore = findings.problems.length;
  const { patch } = await readShortForm(await asRecordFile(assignment), findings, ".", profile);
  const fields = plain(patch);
  const resolved = resolveKey(key.split("."), profile);
  const isUndescribed = "steps" in resolved && resolved.steps.length === 2 && key.startsWith("custom_fields.");
  const isDescribed = knownFields(profile).some(({ path }) => path === key);
  const paths = isUndescribed && !isDescribed ? [key] : listPaths(profile);
  const path = paths.find((candidate) => valueAt(fields, candidate) !== undefined);
  if (path !== undefined && action !== "set") {
    return [{ action, path, entries: [valueAt(fields, path)].flat(), typed: `${key}=${text}` }];
  }
  // An unknown key or a value that does not fit has been reported already.
  if (findings.problems.length > problemsBefore) return [];
  throw refusal(
    `${key} is not one of the record's lists.`,
    `Use ${option("set")} for it. ${option("add")} and ${option("remove")} are for lists such as keywords, creators and funding.`,
  );
}

/** Sorts assignments into settings, each a record file of one key, and changes to single entries of lists. */
export async function readAssignments(
  assignments: readonly string[],
  findings: Findings,
  profile?: FieldProfile,
): Promise<{ settings: Branch[]; listEdits: ListEdit[] }> {
  const settings: Branch[] = [];
  const listEdits: ListEdit[] = [];
  for (const assignment of assignments.map(parseAssignment)) {
    if (assignment.action === "set") settings.push(await asRecordFile(assignment));
    else listEdits.push(...(await readListEdit(assignment, findings, profile)));
  }
  return { settings, listEdits };
}
