import { publishDraft } from "../deposit/publish.js";
import { type DraftOptions, type UpdateOptions, writeDraft } from "../deposit/write-draft.js";
import { deleteDraft, editRecord } from "../endpoints/drafts.js";
import { asRecord, locate, type RecordRef } from "../endpoints/locate.js";
import { type SaveResult, saveDraft } from "../endpoints/save.js";
import type { RecordSource } from "../metadata/index.js";
import type { CallOptions, Session } from "../session.js";
import type { RecordBody } from "../wire/metadata.js";
import type { RepoRecord } from "../wire/record.js";

export class Drafts {
  readonly #session: Session;

  constructor(session: Session) {
    this.#session = session;
  }

  /** Makes a draft from a record file or an object. What is given is checked first; required fields may come later. */
  create(data: RecordSource | RecordSource[], options: DraftOptions = {}): Promise<RepoRecord> {
    return writeDraft(this.#session, undefined, data, options);
  }

  get(ref: RecordRef, options: CallOptions = {}): Promise<RepoRecord> {
    return locate(this.#session, ref, ["draft"], options);
  }

  /** Changes the fields that `data` names and keeps the others. A published record gets a draft of the correction. */
  async update(ref: RecordRef, data: RecordSource | RecordSource[], options: UpdateOptions = {}): Promise<RepoRecord> {
    return writeDraft(this.#session, await locate(this.#session, ref, ["draft", "published"], options), data, options);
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

  /** Publishes, for good. Refuses a draft with a pending or unverified file, or with a field that the server dropped. */
  publish(ref: RecordRef, options: CallOptions = {}): Promise<RepoRecord> {
    return publishDraft(this.#session, ref, options);
  }

  /** Deletes a draft with its files. Of a published record, only the unpublished correction goes. */
  async delete(ref: RecordRef, options: CallOptions = {}): Promise<void> {
    await deleteDraft(this.#session, await locate(this.#session, ref, ["draft", "published"], options), options);
  }
}
