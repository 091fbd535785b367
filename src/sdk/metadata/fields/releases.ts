import type { Problem } from "../../errors.js";
import type { CustomFields, RecordBody } from "../../wire/metadata.js";
import { Findings } from "../messages.js";
import { isObject, withoutEmptyParts } from "../values/objects.js";
import { valuesOf } from "./look-up.js";

// How the fields differ on older releases of InvenioRDM.

const THESIS = "thesis:thesis";
/** Release 12 has this one text in place of the thesis group. */
const THESIS_UNIVERSITY = "thesis:university";
const FIRST_WITH_THESIS_GROUP = 13;
/** Before this release, an award that is not in the server's list needs both a number and a title. */
const FIRST_WITH_PARTIAL_AWARDS = 13;

const isSet = (value: unknown) => withoutEmptyParts(value) !== undefined;

/** An error for each value that this release would drop, or would refuse only when the record is published. */
export function releaseProblems(body: RecordBody, release: number): Problem[] {
  const findings = new Findings();
  for (const { field, value, path } of valuesOf(body)) {
    const { since = 0 } = field;
    if (since > release && isSet(value)) findings.error(path, "server_too_old", { release, since });
    const isOwnAward = field.kind === "term" && field.vocabulary === "awards" && isObject(value) && !value.id;
    if (!isOwnAward || release >= FIRST_WITH_PARTIAL_AWARDS) continue;
    const missing = ["number", "title"].filter((name) => !isSet(value[name]));
    // An award that has neither is an error on every release, and is reported as that.
    if (missing.length === 1) findings.error(path, "award_needs_both", { release, name: missing.join() });
  }
  return findings.problems;
}

/** A body as this release takes it. It is the same object where nothing has to change. */
export function bodyForRelease(body: RecordBody, release: number): RecordBody {
  const { [THESIS]: thesis, ...others } = body.custom_fields ?? {};
  if (release >= FIRST_WITH_THESIS_GROUP || !isObject(thesis)) return body;
  const { university, ...newerParts } = thesis;
  const custom_fields = {
    ...others,
    ...(isSet(university) && { [THESIS_UNIVERSITY]: university }),
    // These stay, so that the server reports them if nobody has asked `releaseProblems`.
    ...(isSet(newerParts) && { [THESIS]: newerParts }),
  };
  return { ...body, custom_fields };
}

/** The reverse of `bodyForRelease`: custom fields with release 12's university as a thesis group. */
export function withThesisGroup(fields: CustomFields): CustomFields {
  const { [THESIS_UNIVERSITY]: university, ...others } = fields;
  return typeof university === "string" && !isSet(fields[THESIS]) ? { ...others, [THESIS]: { university } } : fields;
}

/** The custom fields that `patch` is to be laid on. A patch that sets or clears the thesis also replaces release 12's. */
export function baseForThesis(base: CustomFields | undefined, patch: CustomFields): CustomFields | undefined {
  const replacesThesis = patch[THESIS] !== undefined && base !== undefined;
  return replacesThesis ? withThesisGroup(base) : base;
}
