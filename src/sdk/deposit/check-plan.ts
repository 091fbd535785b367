import { InputError, type Problem } from "../errors.js";
import { doiChoiceRefusal, enforce, refuse } from "../rules/index.js";
import { quotaRefusal } from "../transfer/index.js";
import type { RecordBody } from "../wire/metadata.js";
import type { Intent } from "./intent.js";
import type { Remote } from "./survey.js";
import type { Target } from "./target.js";
import type { DepositFile } from "./types.js";
import { assertValid, missingFields, newProblems } from "./validity.js";

/** Checks the record as it will be, and throws for all that would fail later. Returns the warnings. */
export function checkOutcome(
  intent: Intent,
  { latest }: Remote,
  target: Target,
  body: RecordBody,
  held: DepositFile[],
): Problem[] {
  const { profile, input } = intent;
  const { kind, record, base } = target;
  if (kind === "published") return assertValid(input.problems, input);
  const leaving = intent.publish || intent.submit;
  const against = { profile, existing: latest?.record ?? record };
  const problems = [...input.problems, ...newProblems(body, base, against)];
  if (leaving || !against.existing) problems.push(...missingFields(body, against));
  const ownDoi = body.pids?.doi?.provider === "external" ? body.pids.doi.identifier?.toLowerCase() : undefined;
  if (kind === "new-version" && ownDoi && ownDoi === latest?.record.pids.doi?.identifier?.toLowerCase()) {
    const message = "This is the DOI of the last version. Give the new version its own.";
    problems.push({ field: "pids.doi", message, severity: "error" });
  }
  const warnings = assertValid(problems, input);

  if (ownDoi && intent.reserveDoi) {
    throw new InputError("usage", "The record has its own DOI, so there is none to reserve.", {
      hint: "Drop `reserveDoi`.",
      params: { situation: "own_doi" },
    });
  }
  const choice = ownDoi ? "external" : intent.reserveDoi ? "managed" : input.doi;
  if (choice) enforce(doiChoiceRefusal(choice, profile, record));
  if (body.files?.enabled === false) {
    if (held.length > 0)
      enforce({
        ...refuse("has_files"),
        hint: "Pass `prune` to remove them and make it metadata-only.",
        params: { situation: "deposit" },
      });
  } else if (held.length === 0 && (leaving || !(against.existing || intent.reserveDoi))) {
    enforce({ ...refuse("no_files"), kind: "input", hint: "Name a file or a folder, or set `metadata_only: true`." });
  }
  if (held.some(({ action }) => action === "uploaded")) enforce(quotaRefusal(profile, held));
  return warnings;
}
