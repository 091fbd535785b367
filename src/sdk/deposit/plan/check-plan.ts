import { option } from "../../advice.js";
import { InputError, type Problem } from "../../errors.js";
import { doiChoiceRefusal } from "../../rules/doi.js";
import { refuse } from "../../rules/reasons.js";
import { enforce } from "../../rules/refusal.js";
import type { RecordBody } from "../../wire/metadata.js";

import type { Intent } from "../inspect/intent.js";
import { assertNothingOpenedUnseen } from "../inspect/other-record-files.js";
import { assertValid, missingFields, newProblems } from "../inspect/validity.js";
import type { DepositFile } from "../types.js";
import { externalDoiOf } from "./fields.js";
import type { Remote } from "./survey.js";
import type { Target } from "./target.js";

/** Checks the record as it will be, and throws for all that would fail later. Returns the warnings. */
export function checkOutcome(
  intent: Intent,
  remote: Remote,
  target: Target,
  body: RecordBody,
  held: DepositFile[],
): Problem[] {
  const { profile, input } = intent;
  assertIdWritable(intent, target);
  if (target.kind === "published") return assertValid(input.problems, input);
  const { latest } = remote;
  // An update of a draft that was never published is checked against that draft alone.
  const existing = (intent.inPlace ? (remote.draft ?? latest) : latest)?.record ?? target.record;
  const startsDeposit = !existing && !intent.inPlace && !intent.copy;
  const releases = Boolean(intent.publish || intent.submit);
  const problems = [...input.problems, ...newProblems(body, target.base, { profile, existing })];
  if (releases || startsDeposit) problems.push(...missingFields(body, { profile, existing }));
  const ownDoi = externalDoiOf(body);
  const repeatsLastDoi = ownDoi !== undefined && ownDoi === latest?.record.pids.doi?.identifier?.toLowerCase();
  if (target.kind === "new-version" && repeatsLastDoi) {
    const message = "This is the DOI of the last version. Give the new version its own.";
    problems.push({ field: "pids.doi", message, severity: "error" });
  }
  const warnings = assertValid(problems, input);

  assertNothingOpenedUnseen(intent.otherRecordFiles, body);
  assertDoiPossible(intent, target, ownDoi);
  // A draft may wait for its files, but a new one is made without any only to reserve its DOI.
  const needsFiles = releases || (startsDeposit && !intent.reserveDoi);
  assertFilesFit(body, held, needsFiles);
  return warnings;
}

function assertDoiPossible(
  { reserveDoi, input, profile }: Intent,
  { record }: Target,
  ownDoi: string | undefined,
): void {
  if (ownDoi && reserveDoi) {
    throw new InputError("usage", "The record has its own DOI, so there is none to reserve.", {
      hint: `Drop ${option("reserveDoi")}.`,
    });
  }
  const asked = reserveDoi ? "managed" : input.doi;
  const choice = ownDoi ? "external" : asked;
  if (choice) enforce(doiChoiceRefusal(choice, profile, record));
}

function assertFilesFit(body: RecordBody, held: DepositFile[], needsFiles: boolean): void {
  const isMetadataOnly = body.files?.enabled === false;
  if (isMetadataOnly && held.length > 0) {
    enforce({ ...refuse("has_files"), hint: `Add ${option("prune")} to remove them and make it metadata-only.` });
  }
  if (!isMetadataOnly && held.length === 0 && needsFiles) {
    enforce({
      ...refuse("no_files"),
      kind: "input",
      hint: "Name a file or a folder, or set `metadata_only: true`.",
    });
  }
}

/** Writing the id changes the file. A published copy of that file would then differ, and call for a new version. */
export function assertIdWritable({ idFile }: Intent, { kind }: Target): void {
  const filesArePublished = kind === "published" || kind === "correction";
  if (!filesArePublished || !idFile?.inspectAgain) return;
  const message = `${idFile.path} is one of the published files, so writing the id into it would change the data.`;
  throw new InputError("usage", message, { hint: "Write the id when you deposit the next version." });
}
