import { checkCall, reference, text } from "../arguments.js";
import {
  createLink,
  deleteLink,
  getLink,
  LinkOptions,
  type LinkSummary,
  listLinks,
  type SecretLink,
  updateLink,
} from "../endpoints/links.js";
import type { RecordRef } from "../endpoints/record-ref.js";
import { CallOptions, type Session } from "../session.js";

/** A record's secret links. They belong to all of its versions at once. */
export class SecretLinks {
  readonly #session: Session;

  /** @internal A client makes this. */
  constructor(session: Session) {
    this.#session = session;
  }

  list(ref: RecordRef, options: CallOptions = {}): Promise<SecretLink[]> {
    return listLinks(this.#session, ref, options);
  }

  /** Makes a link. Whoever holds it sees the whole record, with its creators' names, in every version. */
  async create(ref: RecordRef, options: LinkOptions): Promise<SecretLink> {
    checkCall("links.create", [reference, ref], [LinkOptions, options]);
    return createLink(this.#session, ref, options);
  }

  /** Changes the link with this id or name. Its address stays the same, and its expiry can only be brought forward. */
  async update(ref: RecordRef, which: string, change: Partial<LinkOptions>): Promise<SecretLink> {
    checkCall("links.update", [reference, ref], [text, which], [LinkOptions, change]);
    return updateLink(this.#session, ref, which, change);
  }

  /** Revokes the link with this id or name, for good. */
  async delete(ref: RecordRef, which: string, options: CallOptions = {}): Promise<LinkSummary> {
    checkCall("links.delete", [reference, ref], [text, which], [CallOptions, options]);
    return deleteLink(this.#session, ref, which, options);
  }

  /** The one link with this id or name. */
  get(ref: RecordRef, which: string, options: CallOptions = {}): Promise<SecretLink> {
    return getLink(this.#session, ref, which, options);
  }
}
