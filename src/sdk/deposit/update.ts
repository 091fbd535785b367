// Making a draft, changing its fields and changing its access. Each builds an input for the engine.

import * as z from "zod";
import { callback, flag } from "../arguments.js";
import { RuleOptions } from "../endpoints/community-rules.js";
import { locate, sessionFor } from "../endpoints/locate.js";
import type { RecordRef } from "../endpoints/record-ref.js";
import type { Problem } from "../errors.js";
import { toBody } from "../metadata/body.js";
import { FieldChanges } from "../metadata/field-changes.js";
import { unmatchedRemovals } from "../metadata/list-edits.js";
import { type RemovedEntries, removedEntries } from "../metadata/removed-entries.js";
import type { RecordSource } from "../metadata/types.js";
import type { Session, WritingSession } from "../session.js";
import type { RepoRecord } from "../wire/record.js";
import { apply } from "./apply/apply.js";
import { changedFields, type FieldChange, withLines } from "./changes.js";
import { inspect } from "./inspect/intent.js";
import { allPlanned, type Planned, prepare } from "./plan/prepare.js";
import { readCurrent } from "./resolve/records.js";
import type { Input } from "./resolve/types.js";
import { DepositChoices } from "./types.js";

/** `set`, `add` and `remove` are applied last, over the record files and objects. */
export const DraftOptions = z.object({
  ...FieldChanges.shape,
  ...RuleOptions.shape,
});
export type DraftOptions = z.infer<typeof DraftOptions>;

export const UpdateOptions = z.object({
  ...DraftOptions.shape,
  ...DepositChoices.pick({ openAccess: true, overwrite: true, thisVersion: true }).shape,
  /** Publishes the correction of a published record. A draft that was never published stays a draft. */
  publish: flag.optional(),
  /** With `publish`, also publishes what a pending correction already holds. */
  adopt: flag.optional(),
  /** Makes every check and calls `onPlan`, but writes nothing. The record is returned as it is. */
  dryRun: flag.optional(),
  /** Called before the first write. Throw to stop. */
  onPlan: callback<(plan: UpdatePlan) => void | Promise<void>>().optional(),
});
export type UpdateOptions = z.infer<typeof UpdateOptions>;

/** What an update is about to do. */
export interface UpdatePlan {
  /** The record's draft, or the published record if it has none. */
  record: RepoRecord;
  changes: FieldChange[];
  /** The entries that the record has in a list, and will lose. */
  removes: RemovedEntries[];
  /** The removals, as they were given, that match no entry. */
  unmatched: string[];
  publishes: boolean;
  warnings: Problem[];
}

type Sources = RecordSource | RecordSource[];

export async function createDraft(session: WritingSession, meta: Sources, options: DraftOptions): Promise<RepoRecord> {
  const intent = await inspect(session, { ...options, meta, inPlace: true });
  return (await runUpdates(session, [{ intent }], options))[0];
}

export async function updateDraft(client: WritingSession, ref: RecordRef, meta: Sources, options: UpdateOptions) {
  const session = sessionFor(client, ref);
  const record = await locate(session, ref, ["draft", "published"], options);
  return (await runUpdates(session, [await updateInput(session, record, meta, options)], options))[0];
}

/** The input that changes these fields of this very version. */
export async function updateInput(
  session: Session,
  record: RepoRecord,
  meta: Sources,
  options: UpdateOptions,
): Promise<Input> {
  const { onPlan: _onPlan, ...choices } = options;
  // Whoever names a draft that is in review means to change it there.
  const consent = record.is_published ? {} : { publish: false, adopt: true };
  const intent = await inspect(session, { ...choices, ...consent, meta, inPlace: true });
  // Once a record is published, these would take effect at once, while an update promises to change only a draft.
  const isOut = record.is_published || record.status === "new_version_draft";
  const unused = (["community", "share", "doi"] as const).filter((key) => isOut && intent.input[key] !== undefined);
  for (const key of unused) intent.input[key] = undefined;
  const message = `Once a record is published, only a deposit applies ${unused.join(" and ")}.`;
  if (unused.length > 0) session.notify({ code: "unused", message });
  return { intent, found: { record, by: "name" } };
}

/** Plans all inputs, and applies them only if none is refused. It returns their records, in the same order. */
export async function runUpdates(session: WritingSession, inputs: readonly Input[], options: UpdateOptions) {
  const prepared = await prepare(session, inputs, options);
  const planned = allPlanned(prepared);
  for (const each of planned) {
    for (const message of each.plan.notes) session.notify({ code: "note", message });
    if (each.found) await options.onPlan?.(await describeUpdate(session, each, each.found.record));
  }
  const records = options.dryRun ? planned.flatMap(({ found }) => found?.record ?? []) : [];
  const jobs = options.dryRun ? [] : await apply(session, prepared, options);
  for (const { run, stop } of jobs) {
    if (stop?.error) throw stop.error;
    if (run.findings.length > 0) options.onFindings?.(run.findings);
    // Sharing changes the record's parent, which the answers to those calls do not show.
    const wasShared = run.plan.steps.some(({ type }) => type === "share");
    records.push(wasShared ? await readCurrent(session, run.current.id, options) : run.current);
  }
  return records as [RepoRecord, ...RepoRecord[]];
}

async function describeUpdate(session: Session, { intent, plan }: Planned, record: RepoRecord): Promise<UpdatePlan> {
  const { target, body, steps, warnings } = plan;
  return {
    record,
    changes: await withLines(changedFields(toBody(record), body, session.profile)),
    removes: removedEntries(target.base, body, session.profile),
    unmatched: unmatchedRemovals(target.base, intent.input.patch, session.profile),
    publishes: steps.some(({ type }) => type === "publish"),
    warnings,
  };
}
