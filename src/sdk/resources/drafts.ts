import type { CheckOptions, CheckResult } from "../deposit/check-record.js";
import type { DiffOptions, RecordDiff } from "../deposit/diff.js";
import type { CheckedDraft } from "../deposit/pre-publish.js";
import type { PublishOptions } from "../deposit/publish.js";
import type { DraftOptions, UpdateOptions } from "../deposit/write-draft.js";
import { deleteDraft, editRecord } from "../endpoints/drafts.js";
import { droppedFrom } from "../endpoints/dropped-fields.js";
import { asRecord, locate, type RecordRef } from "../endpoints/locate.js";
import { type SaveResult, saveDraft } from "../endpoints/save.js";
import type { Problem } from "../errors.js";
import type { RecordSource } from "../metadata/index.js";
import type { CallOptions, Session } from "../session.js";
import { forgetUnlocked } from "../transfer/upload/locked-files.js";
import type { RecordBody } from "../wire/metadata.js";
import type { RepoRecord } from "../wire/record.js";

export class Drafts {
  readonly #session: Session;

  /** @internal A client makes this. */
  constructor(session: Session) {
    this.#session = session;
  }

  /**
   * Makes a draft from a record file or an object. What is given is checked first, and required fields may come later.
   * It also chooses the `community`, reserves a `doi` and applies `share`, as a deposit does.
   */
  async create(data: RecordSource | RecordSource[], options: DraftOptions = {}): Promise<RepoRecord> {
    const { createDraft } = await import("../deposit/write-draft.js");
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
    const { updateDraft } = await import("../deposit/write-draft.js");
    return updateDraft(this.#session, await locate(this.#session, ref, ["draft", "published"], options), data, options);
  }

  /**
   * Replaces a draft's whole body, unchecked, or makes a draft of it. Throws `conflict` if someone has saved since
   * `draft` was read. What the server dropped is in the result.
   */
  save(draft: RepoRecord | undefined, body: RecordBody, { signal }: CallOptions = {}): Promise<SaveResult> {
    return saveDraft(this.#session, draft, body, { signal });
  }

  /** The draft in which a published record's metadata is corrected. It is opened if need be. */
  async edit(ref: RecordRef, options: CallOptions = {}): Promise<RepoRecord> {
    return editRecord(this.#session, await asRecord(this.#session, ref, options), options);
  }

  /** Shows what depositing this metadata would change in a record. It writes nothing. */
  async diff(data: RecordSource | RecordSource[], options: DiffOptions = {}): Promise<RecordDiff> {
    const { diffWithServer } = await import("../deposit/diff.js");
    return diffWithServer(this.#session, [data].flat(), options);
  }

  /** Notes that the user has seen the record's fields, so that a deposit may overwrite these values. */
  async markSeen(record: RepoRecord): Promise<void> {
    const { rememberFields } = await import("../deposit/memory.js");
    await rememberFields(this.#session, record);
  }

  /** Checks metadata as a first deposit to this server would, vocabulary ids included. It writes nothing. */
  async checkRecord(data: RecordSource | readonly RecordSource[], options: CheckOptions = {}): Promise<CheckResult> {
    const { checkRecord } = await import("../deposit/check-record.js");
    return checkRecord([data].flat(), { ...options, session: this.#session });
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
  async check(ref: RecordRef, options: CallOptions = {}): Promise<CheckedDraft> {
    const { checkAndSummarize } = await import("../deposit/pre-publish.js");
    return checkAndSummarize(this.#session, ref, options);
  }

  /**
   * Publishes, for good. The pre-publish check runs before every attempt, and the public record is compared with the
   * draft afterwards. Pass the draft from `check` as `ifUnchanged` to publish only what the user has seen.
   */
  async publish(ref: RecordRef, options: PublishOptions = {}): Promise<RepoRecord> {
    const { publishDraft } = await import("../deposit/publish.js");
    return publishDraft(this.#session, ref, options);
  }

  /** Deletes a draft with its files. Of a published record, only the unpublished correction goes. */
  async delete(ref: RecordRef, options: CallOptions = {}): Promise<void> {
    const draft = await locate(this.#session, ref, ["draft", "published"], options);
    await deleteDraft(this.#session, draft, options);
    await forgetUnlocked(this.#session, draft.id);
  }
}
