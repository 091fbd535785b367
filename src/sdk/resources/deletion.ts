import { checkCall, reference } from "../arguments.js";
import {
  DeletionOptions,
  type DeletionResult,
  findDeletionRequest,
  listDeletionReasons,
  requestDeletion,
} from "../endpoints/deletion.js";
import type { RecordRef } from "../endpoints/record-ref.js";
import type { VocabularyEntry } from "../endpoints/vocabularies.js";
import type { CallOptions, Session } from "../session.js";
import type { RepoRequest } from "../wire/schemas.js";

/** Deleting a published record. A draft is deleted by `drafts.delete`. */
export class Deletion {
  readonly #session: Session;

  /** @internal A client makes this. */
  constructor(session: Session) {
    this.#session = session;
  }

  /** The reasons that an owner can give. */
  reasons(options: CallOptions = {}): Promise<VocabularyEntry[]> {
    return listDeletionReasons(this.#session, options);
  }

  /** The deletion request that is open for this record, if any. */
  pending(ref: RecordRef, options: CallOptions = {}): Promise<RepoRequest | undefined> {
    return findDeletionRequest(this.#session, ref, options);
  }

  /** Deletes one published version, or opens a request for that, as the server decides. Asking twice opens one. */
  async request(ref: RecordRef, options: DeletionOptions): Promise<DeletionResult> {
    checkCall("deletion.request", [reference, ref], [DeletionOptions, options]);
    return requestDeletion(this.#session, ref, options);
  }
}
