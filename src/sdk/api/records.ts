import type { CallOptions, Session } from "../session.js";
import { locate, type RecordRef } from "./locate.js";
import type { RepoRecord } from "./wire.js";

export class Records {
  readonly #session: Session;

  constructor(session: Session) {
    this.#session = session;
  }

  /** Reads a published record. A concept id or concept DOI gives its newest version. */
  get(ref: RecordRef, options: CallOptions = {}): Promise<RepoRecord> {
    return locate(this.#session, ref, ["published"], options);
  }

  /** Reads a record's draft if it has one that you may see, else the published record. */
  current(ref: RecordRef, options: CallOptions = {}): Promise<RepoRecord> {
    return locate(this.#session, ref, ["draft", "published"], options);
  }
}
