import { checkCall, reference } from "../arguments.js";
import { discardDoi, reserveDoiOf } from "../endpoints/dois.js";
import type { RecordRef } from "../endpoints/record-ref.js";
import { CallOptions, type Session } from "../session.js";
import type { RepoRecord } from "../wire/record.js";

export class Dois {
  readonly #session: Session;

  /** @internal A client makes this. */
  constructor(session: Session) {
    this.#session = session;
  }

  /** Reserves the DOI that the draft will get when published, and returns the draft. A reserved one is kept. */
  async reserve(ref: RecordRef, options: CallOptions = {}): Promise<RepoRecord> {
    checkCall("dois.reserve", [reference, ref], [CallOptions, options]);
    return reserveDoiOf(this.#session, ref, options);
  }

  /** Gives up a draft's reserved DOI, if it has one, and returns the draft. */
  async discard(ref: RecordRef, options: CallOptions = {}): Promise<RepoRecord> {
    checkCall("dois.discard", [reference, ref], [CallOptions, options]);
    return discardDoi(this.#session, ref, options);
  }
}
