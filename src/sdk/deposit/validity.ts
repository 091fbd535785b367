import { within } from "../endpoints/dropped-fields.js";
import { hasErrors, InputError, type Problem } from "../errors.js";
import { differingFields, placeProblems, type RecordInput, validateRecord } from "../metadata/index.js";
import type { Profile } from "../profile.js";
import { count } from "../text.js";
import type { RecordBody } from "../wire/metadata.js";
import type { RepoRecord } from "../wire/record.js";

interface Against {
  profile: Profile;
  existing?: RepoRecord;
}

/** The server is asked about each vocabulary id, so the offline guess adds nothing. */
function problemsOf(body: RecordBody, against: Against): Problem[] {
  return validateRecord(body, against).filter(({ code }) => code !== "unknown_term");
}

/** What is wrong with `body` and was not so with `base`: what the server already holds is not ours to refuse. */
export function newProblems(body: RecordBody, base: RecordBody, against: Against): Problem[] {
  const changed = differingFields(body, base);
  const key = ({ field, code }: Problem) => `${field} ${code}`;
  const old = new Set(problemsOf(base, against).map(key));
  return problemsOf(body, against).filter(
    (problem) => !old.has(key(problem)) || changed.some((field) => within(problem.field, field)),
  );
}

/** The fields without which a record cannot be published, and that this body lacks. */
export function missingFields(body: RecordBody, against: Against): Problem[] {
  const required = ["title", "resource_type", "creators", "publication_date", "publisher"];
  return problemsOf(body, against).filter(
    ({ field, code }) => code?.endsWith("_required") && required.some((name) => field === `metadata.${name}`),
  );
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
