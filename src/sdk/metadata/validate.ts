import type { Problem } from "../errors.js";
import type { Profile } from "../profile.js";
import { accessRefusal, liftedEmbargo } from "../rules/access.js";
import { futureDayRefusal } from "../rules/days.js";
import type { Refusal } from "../rules/refusal.js";
import type { Access, RecordBody } from "../wire/metadata.js";
import type { RepoRecord } from "../wire/record.js";
import { Findings } from "./messages.js";
import { checkFields } from "./validate/fields.js";
import { checkTerms } from "./validate/terms.js";
import { dateFault } from "./values/dates.js";
import { identifierFault } from "./values/identifiers.js";
import { isBlank } from "./values/unicode.js";

export interface ValidateOptions {
  profile: Profile;
  /** The record as the server has it, where there is one. */
  existing?: RepoRecord;
}

/** A rule's refusal as a problem of `field`. */
export function refusalProblems(field: string, refusal: Refusal | undefined): Problem[] {
  if (!refusal) return [];
  const { code, reason, hint, params = {} } = refusal;
  return [{ field, message: hint ? `${reason} ${hint}` : reason, severity: "error", code, params }];
}

/** Whether the record had this embargo, and it has ended. The server lifts it only at its next nightly job. */
function embargoRanOut(until: string, existing: RepoRecord | undefined): boolean {
  if (!existing || !futureDayRefusal(until)) return false;
  return Boolean(liftedEmbargo(existing.access)) || existing.access.embargo?.until === until;
}

function checkAccess(access: Access, { profile, existing }: ValidateOptions, findings: Findings): void {
  const { active, until } = access.embargo ?? {};
  const badDay = until ? dateFault(until, { day: true }) : undefined;
  findings.fault("access.embargo.until", badDay);
  const endsInFuture = until && !badDay && !futureDayRefusal(until);
  if (endsInFuture && !active) findings.error("access.embargo.until", "embargo_inactive");

  // The rule gives one refusal at a time, so it is asked first without the embargo, and then about the embargo alone.
  const withoutEmbargo = accessRefusal({ ...access, embargo: undefined }, { profile, record: existing });
  findings.problems.push(...refusalProblems("access.record", withoutEmbargo));
  if (badDay || (until && embargoRanOut(until, existing))) return;
  const files = access.record === "restricted" ? access.record : access.files;
  const embargoAlone = accessRefusal({ record: "public", files, embargo: access.embargo }, { profile });
  findings.problems.push(...refusalProblems("access.embargo", embargoAlone));
}

function checkFiles({ files }: RecordBody, profile: Profile, findings: Findings): void {
  if (files?.enabled !== false) return;
  if (!profile.metadataOnlyRecords) findings.error("files.enabled", "metadata_only_refused");
  if (files.default_preview) findings.error("files.default_preview", "preview_without_files");
}

function checkDoi({ metadata, pids }: RecordBody, profile: Profile, findings: Findings): void {
  const { provider, identifier } = pids?.doi ?? {};
  if (provider !== "external") {
    if (profile.managedDoi && isBlank(metadata.publisher)) findings.error("metadata.publisher", "publisher_required");
  } else if (!profile.externalDoi) findings.error("pids.doi", "own_doi_refused");
  else if (!identifier?.trim()) findings.error("pids.doi", "required", { name: "identifier" });
  else findings.fault("pids.doi", identifierFault("doi", identifier));
}

/** Applies every rule that needs no server, and reports all that is wrong at once. */
export function validateRecord(body: RecordBody, options: ValidateOptions): Problem[] {
  const findings = new Findings();
  checkFields(body, options.profile, findings);
  if (body.access) checkAccess(body.access, options, findings);
  checkFiles(body, options.profile, findings);
  checkDoi(body, options.profile, findings);
  checkTerms(body, options.profile, findings);
  return findings.problems;
}
