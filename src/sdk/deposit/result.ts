import { conceptDoiOf, doiOf, recordUrl } from "../rules/record-details.js";
import type { RepoRecord } from "../wire/record.js";
import type { Plan } from "./plan/plan.js";
import type { DepositFile, DepositOutcome, DepositPlan, DepositPreview, DepositResult } from "./types.js";

export function resultOf(record: RepoRecord, outcome: DepositOutcome, files: DepositFile[]): DepositResult {
  return {
    id: record.id,
    concept_id: record.parent.id,
    status: record.is_draft && record.is_published ? "draft" : record.status,
    outcome,
    version: record.metadata.version ?? null,
    doi: doiOf(record) ?? null,
    concept_doi: conceptDoiOf(record) ?? null,
    url: recordUrl(record),
    files,
  };
}

export function previewOf({
  target,
  outcome,
  summary,
  files,
  steps,
  choice,
  changes,
  archives,
  notes,
}: Plan): DepositPreview {
  const nothingYet = { id: null, concept_id: null, status: null, doi: null, concept_doi: null, url: null };
  const current = target.record ? resultOf(target.record, outcome, files) : nothingYet;
  const listed = archives.map(({ key, members }) => ({
    key,
    members: Array.from(members, ({ key, size }) => ({ key, size })),
  }));
  const details = { plan: steps, choice, changes, archives: listed, notes };
  return { ...current, outcome, version: summary.version ?? null, files, dry_run: true, ...details };
}

/** A version that was planned before its record exists will find that record there, once the first is published. */
export function asNextVersion<Planned extends DepositPlan | DepositPreview>(planned: Planned): Planned {
  const key = "steps" in planned ? "steps" : "plan";
  const steps = ("steps" in planned ? planned.steps : planned.plan).map((step) =>
    step.type === "create" ? { type: "new-version" } : step,
  );
  return planned.outcome === "created" ? { ...planned, outcome: "new-version", [key]: steps } : planned;
}
