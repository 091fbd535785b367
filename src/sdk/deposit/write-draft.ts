import { checkVocabularies, withKnownOrganizations } from "../endpoints/check-vocabularies.js";
import { editRecord } from "../endpoints/drafts.js";
import { publishedSide } from "../endpoints/locate.js";
import { fitToRelease } from "../endpoints/release-fields.js";
import { droppedError, saveDraft } from "../endpoints/save.js";
import { type Problem, RepoError, StateError } from "../errors.js";
import { inputForRecord } from "../metadata/formats/release.js";
import {
  applyPatch,
  assignmentsOf,
  type FieldChanges,
  namedFields,
  type RecordInput,
  type RecordSource,
  type RemovedEntries,
  readRecord,
  removedEntries,
  toBody,
  unmatchedRemovals,
  withDefaults,
} from "../metadata/index.js";
import { accessRefusal, enforce, isRestrictedCommunity, manageRefusal, opensAccess, refuse } from "../rules/index.js";
import { communityOf } from "../rules/record-details.js";
import type { CallOptions, Session } from "../session.js";
import { listSome } from "../text.js";
import type { RecordBody } from "../wire/metadata.js";
import type { RepoRecord } from "../wire/record.js";
import { inputProblems } from "./check-record.js";
import { assertNoChanges, contentsOf, differences } from "./contents.js";
import { diffFields, type FieldChange } from "./diff.js";
import { applyExtras, planExtras } from "./draft-extras.js";
import { approvalOf, publishApproved } from "./publish.js";
import { assertValid, missingFields, newProblems } from "./validity.js";

/** `set`, `add` and `remove` are applied last, over the record files and objects. */
export interface DraftOptions extends FieldChanges, CallOptions {}

export interface UpdateOptions extends DraftOptions {
  /** Allows a change that opens what is restricted on a published record. */
  openAccess?: boolean;
  /** Publishes the correction of a published record. A draft that was never published stays a draft. */
  publish?: boolean;
  /** With `publish`, also publishes what a pending correction already holds. */
  adopt?: boolean;
  /** Makes every check and calls `onPlan`, but writes nothing. The record is returned as it is. */
  dryRun?: boolean;
  /** Called before the first write. Throw to stop. */
  onPlan?(plan: UpdatePlan): void | Promise<void>;
}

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

async function readInput(session: Session, data: Sources, options: DraftOptions): Promise<RecordInput> {
  const input = await readRecord([data].flat(), { set: assignmentsOf(options), profile: session.profile });
  return withKnownOrganizations(session, input, options);
}

/** Throws for all that the server would refuse or drop in `body`. Returns the warnings. */
async function checkBody(
  session: Session,
  input: RecordInput,
  base: RecordBody,
  existing: RepoRecord | undefined,
  { signal }: CallOptions,
) {
  const { profile } = session;
  const body = applyPatch(base, input.patch);
  const offline = [
    ...input.problems,
    ...inputProblems(input, profile),
    ...newProblems(body, base, { profile, existing }),
  ];
  const warnings = assertValid(offline, input);
  const [terms, fitted] = await Promise.all([
    checkVocabularies(session, body, { known: base, signal }),
    fitToRelease(session, body, { signal }),
  ]);
  return [...warnings, ...assertValid([...terms, ...fitted.problems], input)];
}

async function save(
  session: Session,
  draft: RepoRecord | undefined,
  base: RecordBody,
  input: RecordInput,
  { signal }: CallOptions,
) {
  const { body } = await fitToRelease(session, applyPatch(base, input.patch), { signal });
  const saved = await saveDraft(session, draft, body, { signal, fields: namedFields(input.patch) });
  if (saved.dropped.length > 0) throw droppedError(saved.draft.id, saved.dropped, input);
  return saved.draft;
}

export async function createDraft(session: Session, data: Sources, options: DraftOptions): Promise<RepoRecord> {
  const input = await readInput(session, data, options);
  const base = withDefaults({ metadata: {} }, session.profile);
  await checkBody(session, input, base, undefined, options);
  const extras = await planExtras(session, undefined, input, options);
  const draft = await save(session, undefined, base, input, options);
  return applyExtras(session, draft, extras, options).catch((error) => {
    if (error instanceof RepoError) error.recordId = draft.id;
    throw error;
  });
}

export async function updateDraft(
  session: Session,
  record: RepoRecord,
  data: Sources,
  options: UpdateOptions,
): Promise<RepoRecord> {
  const { profile } = session;
  const { signal } = options;
  const given = await readInput(session, data, options);
  const input = inputForRecord(given, record.is_published ? { latest: record } : { draft: record });
  const base = toBody(record);
  const body = applyPatch(base, input.patch);
  const warnings = await checkBody(session, input, base, record, options);
  await assertAccessAllowed(session, record, input, options);
  const extras = await planExtras(session, record, input, options);
  const { changes } = await diffFields(session, record, input.patch);
  const hasWork = changes.length > 0 || record.is_draft;
  const publishes =
    Boolean(options.publish) && record.is_published && hasWork && (await mayPublish(session, record, input, options));

  const removes = removedEntries(base, body, profile);
  const unmatched = unmatchedRemovals(base, input.patch, profile);
  await options.onPlan?.({ record, changes, removes, unmatched, publishes, warnings });
  if (options.dryRun || !hasWork) return record;

  const open = await editRecord(session, record, { signal });
  // The server returns an open correction in place of a new one, and someone may have opened one since we looked.
  if (publishes) assertNoChanges(differences(contentsOf(record), contentsOf(open)));
  const draft = await applyExtras(session, await save(session, open, toBody(open), input, options), extras, options);
  if (!publishes) return draft;
  const withPlannedFiles = { ...draft, files: { ...draft.files, entries: record.files.entries } };
  return publishApproved(session, draft, approvalOf(withPlannedFiles, options));
}

async function assertAccessAllowed(session: Session, record: RepoRecord, input: RecordInput, options: UpdateOptions) {
  const { access } = applyPatch(toBody(record), input.patch);
  if (!input.patch.access || !access) return;
  const community = communityOf(record);
  if (isRestrictedCommunity(community)) enforce(accessRefusal(access, { profile: session.profile, record, community }));
  if (options.openAccess) return;
  const published = await publishedSide(session, record, options);
  if (published && opensAccess(published.access, access)) enforce(refuse("opens_access"));
}

/** Whether the correction will hold anything to publish. It throws if that would include other work, or would fail. */
async function mayPublish(
  session: Session,
  record: RepoRecord,
  input: RecordInput,
  options: UpdateOptions,
): Promise<boolean> {
  const published = (await publishedSide(session, record, options)) ?? record;
  const updated = (side: RepoRecord) => ({ ...contentsOf(side), body: applyPatch(toBody(side), input.patch) });
  const { body } = updated(record);
  const otherWork = differences(updated(published), updated(record));
  if (otherWork.length > 0 && !options.adopt) {
    const message = `There is an unpublished correction, ${record.id}, that holds other work: ${listSome(otherWork)}.`;
    throw new StateError("foreign_draft", message, {
      hint: "Pass `adopt` to publish that too, or discard it with `drafts.delete`.",
      params: { id: record.id },
    });
  }
  enforce(manageRefusal(record));
  assertValid(missingFields(body, { profile: session.profile, existing: record }), input);
  return differences(contentsOf(published), updated(record), session.profile).length > 0;
}
