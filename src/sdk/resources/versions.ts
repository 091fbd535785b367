import { checkCall, reference } from "../arguments.js";
import { NewVersionOptions, startVersion } from "../deposit/apply/new-version.js";
import type { RecordRef } from "../endpoints/record-ref.js";
import { listRevisions, type Revision } from "../endpoints/revisions.js";
import { listVersions } from "../endpoints/versions.js";
import type { CallOptions, WritingSession } from "../session.js";
import type { RepoRecord } from "../wire/record.js";

export class Versions {
  readonly #session: WritingSession;

  /** @internal A client makes this. */
  constructor(session: WritingSession) {
    this.#session = session;
  }

  /**
   * The published versions, newest first. This is a search, so it shows a write about a second late: to learn of a
   * version that was just published, read the concept id with `records.get`.
   */
  list(ref: RecordRef, options: CallOptions = {}): Promise<RepoRecord[]> {
    return listVersions(this.#session, ref, options);
  }

  /**
   * The saved states of one published version, newest first: its publication and each correction. A stock server shows
   * them to its administrators only.
   */
  revisions(ref: RecordRef, options: CallOptions = {}): Promise<Revision[]> {
    return listRevisions(this.#session, ref, options);
  }

  /** Starts the next version as a draft. If one was started before, that one is returned, with whatever it holds. */
  async create(ref: RecordRef, options: NewVersionOptions = {}): Promise<RepoRecord> {
    checkCall("versions.create", [reference, ref], [NewVersionOptions, options]);
    return startVersion(this.#session, ref, options);
  }
}
