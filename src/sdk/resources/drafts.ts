import { realpath } from "node:fs/promises";
import * as z from "zod";
import { checkCall, object, reference, text } from "../arguments.js";
import type { CheckedDraft, VersionOrderOptions } from "../deposit/apply/pre-publish.js";
import type { PublishOptions } from "../deposit/apply/publish.js";
import type { DiffOptions, RecordDiff } from "../deposit/diff.js";
import type { CheckOptions, CheckResult } from "../deposit/inspect/check-record.js";
import type { DraftOptions, UpdateOptions } from "../deposit/update.js";
import { deleteDraft, editRecord } from "../endpoints/drafts.js";
import { asRecord, locate } from "../endpoints/locate.js";
import type { RecordRef } from "../endpoints/record-ref.js";
import { type SaveResult, saveDraft } from "../endpoints/save.js";
import type { Problem } from "../errors.js";
import { RecordSources } from "../metadata/field-changes.js";
import type { RecordSource } from "../metadata/types.js";
import { CallOptions, type WritingSession } from "../session.js";
import { droppedFrom } from "../state/dropped-fields.js";
import { forgetUnlocked } from "../transfer/upload/locked-files.js";
import { UploadNoteKeeper } from "../transfer/verify/upload-notes.js";
import type { RecordBody } from "../wire/metadata.js";
import type { RepoRecord } from "../wire/record.js";

export const MarkSeenOptions = z.object({
  ...CallOptions.shape,
  file: text.optional(),
});
export type MarkSeenOptions = z.infer<typeof MarkSeenOptions>;

export class Drafts {
  readonly #session: WritingSession;

  /** @internal A client makes this. */
  constructor(session: WritingSession) {
    this.#session = session;
  }

  /**
   * Makes a draft from a record file or an object. What is given is checked first, and required fields may come later.
   * It also chooses the `community`, reserves a `doi` and applies `share`, as a deposit does.
   */
  async create(data: RecordSource | RecordSource[], options: DraftOptions = {}): Promise<RepoRecord> {
    const { createDraft, DraftOptions } = await import("../deposit/update.js");
    checkCall("drafts.create", [RecordSources, data], [DraftOptions, options]);
    return createDraft(this.#session, data, options);
  }

  get(ref: RecordRef, options: CallOptions = {}): Promise<RepoRecord> {
    return locate(this.#session, ref, ["draft"], options);
  }

  /**
   * Changes the fields that `data` names and keeps the others. A published record gets a draft of the correction,
   * unless nothing would change.
   */
  async update(ref: RecordRef, data: RecordSource | RecordSource[], options: UpdateOptions = {}): Promise<RepoRecord> {
    const { updateDraft, UpdateOptions } = await import("../deposit/update.js");
    checkCall("drafts.update", [reference, ref], [RecordSources, data], [UpdateOptions, options]);
    return updateDraft(this.#session, ref, data, options);
  }

  /**
   * Replaces a draft's whole body, unchecked, or makes a draft of it. Throws `conflict` if someone has saved since
   * `draft` was read. What the server dropped is in the result.
   */
  async save(draft: RepoRecord | undefined, body: RecordBody, options: CallOptions = {}): Promise<SaveResult> {
    checkCall("drafts.save", [reference.optional(), draft], [object(), body], [CallOptions, options]);
    return saveDraft(this.#session, draft, body, options);
  }

  /** The draft in which a published record's metadata is corrected. It is opened if need be. */
  async edit(ref: RecordRef, options: CallOptions = {}): Promise<RepoRecord> {
    checkCall("drafts.edit", [reference, ref], [CallOptions, options]);
    return editRecord(this.#session, await asRecord(this.#session, ref, options), options);
  }

  /** Shows what depositing this metadata would change in a record. It writes nothing. */
  async diff(data: RecordSource | RecordSource[], options: DiffOptions = {}): Promise<RecordDiff> {
    const { diffWithServer } = await import("../deposit/diff.js");
    return diffWithServer(this.#session, [data].flat(), options);
  }

  /**
   * Notes that `file` has taken in the record's fields, so that a deposit from that file may overwrite these values.
   * Without `file`, that holds for every deposit from this machine.
   */
  async markSeen(record: RepoRecord, options: MarkSeenOptions = {}): Promise<void> {
    checkCall("drafts.markSeen", [reference, record], [MarkSeenOptions, options]);
    const { file } = options;
    const { markSeen } = await import("../deposit/memory.js");
    await markSeen(this.#session, record, file === undefined ? undefined : await realpath(file).catch(() => file));
  }

  /** Checks metadata as a first deposit to this server would, vocabulary ids included. It writes nothing. */
  async checkRecord(data: RecordSource | readonly RecordSource[], options: CheckOptions = {}): Promise<CheckResult> {
    const { checkRecord } = await import("../deposit/inspect/check-record.js");
    return checkRecord([data].flat(), { ...options, session: this.#session });
  }

  /**
   * Writes into a record file the id of each funder, award, affiliation and subject that has one exact match on this
   * server, and returns a note on each. The file keeps its comments.
   */
  async linkTerms(file: string, options: CallOptions = {}): Promise<Problem[]> {
    checkCall("drafts.linkTerms", [text, file], [CallOptions, options]);
    const { linkRecordFile } = await import("../describe/link-file.js");
    return linkRecordFile(this.#session, file, options);
  }

  /**
   * Checks a record that is on the server: its draft, or else what is published. A draft in a community is saved as it
   * is, because only then does the server run that community's rules.
   */
  async checkStored(ref: RecordRef, options: CallOptions = {}): Promise<CheckResult & { id: string }> {
    const { checkStored } = await import("../deposit/check-stored.js");
    return checkStored(this.#session, ref, options);
  }

  /** Names the vocabulary ids in `body` that the server lacks. Those in `known`, an accepted body, are not asked about. */
  async checkVocabularies(body: RecordBody, options: CallOptions & { known?: RecordBody } = {}): Promise<Problem[]> {
    const { checkVocabularies } = await import("../endpoints/check-vocabularies.js");
    return checkVocabularies(this.#session, body, options);
  }

  /** The fields that the server left out when this machine saved the draft, and that have not been saved since. */
  async droppedFields(ref: RecordRef, options: CallOptions = {}): Promise<Problem[]> {
    return droppedFrom(this.#session, (await asRecord(this.#session, ref, options)).id);
  }

  /**
   * Runs the pre-publish check, and returns the draft with a summary of what would become public. It throws for a
   * missing field, a pending or unverified file, or a field that the server dropped.
   */
  async check(ref: RecordRef, options: VersionOrderOptions = {}): Promise<CheckedDraft> {
    const { checkAndSummarize } = await import("../deposit/apply/pre-publish.js");
    return checkAndSummarize(this.#session, ref, options);
  }

  /**
   * Publishes, for good. The pre-publish check runs before every attempt, and the public record is compared with the
   * draft afterwards. Pass the draft from `check` as `ifUnchanged` to publish only what the user has seen.
   */
  async publish(ref: RecordRef, options: PublishOptions = {}): Promise<RepoRecord> {
    const { publishDraft, PublishOptions } = await import("../deposit/apply/publish.js");
    checkCall("drafts.publish", [reference, ref], [PublishOptions, options]);
    return publishDraft(this.#session, ref, options);
  }

  /** Deletes a draft with its files. Of a published record, only the unpublished correction goes. */
  async delete(ref: RecordRef, options: CallOptions = {}): Promise<void> {
    checkCall("drafts.delete", [reference, ref], [CallOptions, options]);
    const draft = await locate(this.#session, ref, ["draft", "published"], options);
    await deleteDraft(this.#session, draft, options);
    await forgetUnlocked(this.#session, draft.id);
    await new UploadNoteKeeper(this.#session.state, draft.id).forgetAll();
  }
}
