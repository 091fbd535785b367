import { type ExportFormat, type ExportOptions, exportRecord } from "../endpoints/exports.js";
import { locate } from "../endpoints/locate.js";
import type { Page } from "../endpoints/paging.js";
import type { RecordRef } from "../endpoints/record-ref.js";
import {
  listOwnRecords,
  listOwnRecordsPage,
  type MineOptions,
  type SearchOptions,
  searchRecords,
  searchRecordsPage,
} from "../endpoints/records.js";
import type { CallOptions, Session } from "../session.js";
import type { RepoRecord } from "../wire/record.js";

export class Records {
  readonly #session: Session;

  /** @internal A client makes this. */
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

  /** Every published record that matches. Like all searches, it shows a write about a second late. */
  search(options: Omit<SearchOptions, "page"> = {}): AsyncGenerator<RepoRecord, void, undefined> {
    return searchRecords(this.#session, options);
  }

  searchPage(options: SearchOptions = {}): Promise<Page<RepoRecord>> {
    return searchRecordsPage(this.#session, options);
  }

  /** Your drafts and records, and those shared with you. The last word of `text` may be unfinished. */
  mine(options: Omit<MineOptions, "page"> = {}): AsyncGenerator<RepoRecord, void, undefined> {
    return listOwnRecords(this.#session, options);
  }

  minePage(options: MineOptions = {}): Promise<Page<RepoRecord>> {
    return listOwnRecordsPage(this.#session, options);
  }

  /** A published record, or a draft with a reserved DOI, as text in another format. */
  export(ref: RecordRef, format: ExportFormat, options: ExportOptions = {}): Promise<string> {
    return exportRecord(this.#session, ref, format, options);
  }
}
