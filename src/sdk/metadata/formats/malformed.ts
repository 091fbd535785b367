import type { Problem } from "../../errors.js";
import type { Profile } from "../../profile.js";
import { applyPatch } from "../body.js";
import { type Branch, isBranch, placeAt, placed, placeOf, plain, put, type Tree } from "../read/tree.js";
import type { RecordPatch } from "../types.js";
import { validateRecord } from "../validate.js";

// Another tool's file was not written for this server. A malformed optional value in it is left out with a warning,
// so that one mistyped ORCID does not stop a release.

/** Each pattern matches the start of a problem's field: the smallest optional part that holds the fault. */
const OPTIONAL_PARTS = [
  /^metadata\.(creators|contributors)\.\d+\.(person_or_org\.identifiers|affiliations)\.\d+/,
  /^metadata\.(additional_titles|additional_descriptions|related_identifiers)\.\d+\.(lang|resource_type)/,
  /^metadata\.references\.\d+\.(identifier|scheme)/,
  /^metadata\.(additional_titles|additional_descriptions|related_identifiers|references)\.\d+/,
  /^metadata\.locations\.features\.\d+\.geometry/,
  /^metadata\.(dates|identifiers|languages|subjects|sizes|formats|locations\.features)\.\d+/,
  /^metadata\.funding\.\d+\.award\.identifiers\.\d+/,
  /^metadata\.rights\.\d+\.link/,
  /^metadata\.(description|publication_date)$/,
  /^custom_fields\.[^.]+(\.[a-z_]+)?/,
  /^pids\.doi/,
];

/** The fields in which a value that cannot be read at all is simply missing from the result. */
const OPTIONAL_FIELDS = /^(metadata\.(subjects|languages|locations|dates|references)|custom_fields)\b/;

function optionalPart({ field, code, severity }: Problem, profile: Profile): string | undefined {
  // A wrong relation is a choice that the author has to make again. It is not noise in the file.
  const isWrongRelation = code === "unknown_term" && field.endsWith("relation_type");
  const isAboutServer = code === "own_doi_refused" || code === "date_required";
  // Zenodo's lists are known well enough to expect that it would refuse the whole record for this value.
  const wouldBeRefused = severity === "error" || (code === "unknown_term" && profile.legacyTerms);
  if (!wouldBeRefused || isWrongRelation || isAboutServer) return undefined;
  return OPTIONAL_PARTS.map((pattern) => pattern.exec(field)?.[0]).find(Boolean);
}

function remove(patch: Branch, field: string): void {
  const keys = field.split(".");
  const last = keys.pop() ?? "";
  const holder = keys.reduce<Tree>((tree, key) => (tree ? Reflect.get(Object(tree), key) : undefined), patch);
  // An identifier and its scheme go together.
  const removed = /^(identifier|scheme)$/.test(last) ? ["identifier", "scheme"] : [last];
  if (isBranch(holder) || Array.isArray(holder)) for (const key of removed) Reflect.set(holder, key, undefined);
}

/** Closes the gaps in lists. A list that lost all its entries goes too, since an empty one would clear the field. */
function closeGaps(tree: Tree): void {
  if (Array.isArray(tree)) tree.forEach(closeGaps);
  if (!isBranch(tree)) return;
  for (const [key, child] of Object.entries(tree)) {
    closeGaps(child);
    if (!Array.isArray(child) || !child.includes(undefined)) continue;
    const kept = child.filter((item) => item !== undefined);
    put(tree, key, kept.length > 0 ? placed(kept, placeOf(child)) : undefined);
  }
}

/** The same finding as a warning that the value is left out. */
function asLeftOut(problem: Problem): Problem {
  const message = `${problem.message} Until then, it is left out.`;
  return { ...problem, severity: "warning", code: "malformed_left_out", message };
}

/** A problem from reading a converted file. It is only a warning if the value is optional. */
export function lenient(problem: Problem): Problem {
  const isUnreadable = problem.severity === "error" && problem.code === "wrong_shape";
  return isUnreadable && OPTIONAL_FIELDS.test(problem.field) ? asLeftOut(problem) : problem;
}

/** Removes the malformed optional values from `patch`, and returns a warning for each. */
export function leaveOutMalformed(
  patch: Branch,
  profile: Profile,
  advise: (problem: Problem) => Problem,
  rounds = 2,
): Problem[] {
  closeGaps(patch);
  const body = applyPatch({ metadata: {} }, plain(patch) as RecordPatch);
  const malformed = new Map<string, Problem>();
  for (const problem of validateRecord(body, { profile })) {
    const part = optionalPart(problem, profile);
    if (part && !malformed.has(part)) malformed.set(part, { ...problem, ...placeAt(patch, problem.field.split(".")) });
  }
  for (const part of malformed.keys()) remove(patch, part);
  closeGaps(patch);
  const { metadata } = patch;
  const locations = isBranch(metadata) ? metadata.locations : undefined;
  if (isBranch(metadata) && isBranch(locations) && !locations.features) metadata.locations = undefined;
  // What remains of an entry can be invalid in its turn, as a location is that had nothing but its coordinates.
  const next = malformed.size > 0 && rounds > 1 ? leaveOutMalformed(patch, profile, advise, rounds - 1) : [];
  return [...[...malformed.values()].map((problem) => asLeftOut(advise(problem))), ...next];
}
