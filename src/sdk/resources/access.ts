import { checkCall, reference } from "../arguments.js";
import type { SetAccessOptions } from "../deposit/set-access.js";
import {
  AccessRequestOptions,
  type AccessSettings,
  readAccessSettings,
  readSharing,
  requestAccess,
  SettingsChange,
  type Sharing,
  updateAccessSettings,
} from "../endpoints/access.js";
import { mayEditRecord } from "../endpoints/edit-right.js";
import { asRecord } from "../endpoints/locate.js";
import type { RecordRef } from "../endpoints/record-ref.js";
import type { CallOptions, WritingSession } from "../session.js";
import type { RepoRecord } from "../wire/record.js";
import type { RepoRequest } from "../wire/schemas.js";

export class RecordAccess {
  readonly #session: WritingSession;

  /** @internal A client makes this. */
  constructor(session: WritingSession) {
    this.#session = session;
  }

  /** Whether you may change the record. */
  async mayEdit(ref: RecordRef, options: CallOptions = {}): Promise<boolean> {
    return mayEditRecord(this.#session, await asRecord(this.#session, ref, options), options);
  }

  sharing(ref: RecordRef, options: CallOptions = {}): Promise<Sharing> {
    return readSharing(this.#session, ref, options);
  }

  settings(ref: RecordRef, options: CallOptions = {}): Promise<AccessSettings> {
    return readAccessSettings(this.#session, ref, options);
  }

  /** Changes the settings that are named. They hold at once, for every version. */
  async updateSettings(ref: RecordRef, options: SettingsChange): Promise<AccessSettings> {
    checkCall("access.updateSettings", [reference, ref], [SettingsChange, options]);
    return updateAccessSettings(this.#session, ref, options);
  }

  /** Changes who can see a record and its files. Returns the draft that holds the change, or the published record. */
  async set(ref: RecordRef, options: SetAccessOptions): Promise<RepoRecord> {
    const { setAccess, SetAccessOptions } = await import("../deposit/set-access.js");
    checkCall("access.set", [reference, ref], [SetAccessOptions, options]);
    return setAccess(this.#session, ref, options);
  }

  /**
   * Asks the owner for a published record's restricted files, and returns the request: the open one, if you have
   * asked before. A guest gets a mail to confirm first, and there is no request until they do.
   */
  async request(ref: RecordRef, options: AccessRequestOptions): Promise<RepoRequest | undefined> {
    checkCall("access.request", [reference, ref], [AccessRequestOptions, options]);
    return requestAccess(this.#session, ref, options);
  }
}
