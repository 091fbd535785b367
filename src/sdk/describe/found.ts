import type { Problem } from "../errors.js";
import { applyPatch } from "../metadata/body.js";
import { termUses } from "../metadata/term-uses.js";
import type { RecordInput } from "../metadata/types.js";
import { lookUp } from "../metadata/values/nearest.js";
import type { RecordBody } from "../wire/metadata.js";

/** What one source says about a record. */
export interface Found {
  body: RecordBody;
  problems: Problem[];
}

/** Puts each organisation's name back beside its id, so that a person can read the file that is written from it. */
export function withOrganizationNames(body: RecordBody, names: RecordInput["organizationNames"] = {}): RecordBody {
  const named = structuredClone(body);
  for (const { id, term } of termUses(named)) {
    const name = lookUp(names, id);
    if (name) term.name = name;
  }
  return named;
}

export function foundIn(input: Pick<RecordInput, "patch" | "organizationNames" | "problems">): Found {
  const body = withOrganizationNames(applyPatch({ metadata: {} }, input.patch), input.organizationNames);
  return { body, problems: input.problems };
}
