import { hasErrors, InputError, type Problem } from "../../errors.js";
import { differingFields } from "../../metadata/compare.js";
import { recordFields } from "../../metadata/fields/look-up.js";
import { placeProblems } from "../../metadata/read.js";
import type { RecordInput } from "../../metadata/types.js";
import { isGuessAboutTerm } from "../../metadata/validate/terms.js";
import type { ValidateOptions } from "../../metadata/validate.js";
import { validateRecord } from "../../metadata/validate.js";
import { within } from "../../state/dropped-fields.js";
import { count } from "../../text.js";
import type { RecordBody } from "../../wire/metadata.js";

/** The server is asked about each vocabulary id, so the offline guess adds nothing. */
function problemsOf(body: RecordBody, options: ValidateOptions): Problem[] {
  return validateRecord(body, options).filter((problem) => !isGuessAboutTerm(problem));
}

/** The problems that saving `body` over `base` would bring. A value that the server already holds is not refused. */
export function newProblems(body: RecordBody, base: RecordBody, options: ValidateOptions): Problem[] {
  const changed = differingFields(body, base, options.profile);
  const key = ({ field, code }: Problem) => `${field} ${code}`;
  const old = new Set(problemsOf(base, options).map(key));
  return problemsOf(body, options).filter(
    (problem) => !old.has(key(problem)) || changed.some((field) => within(problem.field, field)),
  );
}

/** The fields without which a record cannot be published, and that this body lacks. */
export function missingFields(body: RecordBody, options: ValidateOptions): Problem[] {
  const required = recordFields().flatMap((field) => (field.required ? field.path : []));
  const isMissing = ({ field, code }: Problem) =>
    code === "publisher_required" || (code?.endsWith("required") && required.includes(field));
  return problemsOf(body, options).filter(isMissing);
}

/** Throws if there is an error among the problems. Otherwise returns them, placed in their files. */
export function assertValid(problems: Problem[], input?: RecordInput): Problem[] {
  const distinct = [...new Map(problems.map((problem) => [`${problem.field} ${problem.message}`, problem])).values()];
  const placed = input ? placeProblems(distinct, input) : distinct;
  if (!hasErrors(placed)) return placed;
  const errors = count(placed.filter(({ severity }) => severity === "error").length, "error");
  throw new InputError("invalid_metadata", `The metadata has ${errors}.`, {
    problems: placed,
    hint: "Nothing was changed on the server.",
  });
}
