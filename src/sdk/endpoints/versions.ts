import { Files } from "../resources/files.js";
import { enforce, importFilesRefusal, newVersionRefusal } from "../rules/index.js";
import type { CallOptions, Session } from "../session.js";
import { link, RecordSchema, type RepoRecord } from "../wire/record.js";
import { allowedRecord } from "./allowed.js";
import { asRecord, type RecordRef, readSide, sessionFor } from "./locate.js";
import { everyHit, fetchPage, takeHits } from "./paging.js";

export interface NewVersionOptions extends CallOptions {
  /** Links the files of the version before, with no transfer, unless the draft has files already. */
  importFiles?: boolean;
}

export class Versions {
  readonly #session: Session;

  constructor(session: Session) {
    this.#session = session;
  }

  /**
   * The published versions, newest first. This is a search, so it shows a write about a second late: to learn of a
   * version that was just published, read the concept id with `records.get`.
   */
  async list(ref: RecordRef, { signal }: CallOptions = {}): Promise<RepoRecord[]> {
    const session = sessionFor(this.#session, ref);
    const record = await asRecord(session, ref, { signal });
    const request = { url: link(record, "versions"), query: { sort: "version" } };
    const versions = await takeHits(
      everyHit(session, (page) => fetchPage(session, request, RecordSchema, { page, signal })),
    );
    return versions.sort((a, b) => (b.versions.index ?? 0) - (a.versions.index ?? 0));
  }

  /** Starts the next version as a draft. If one was started before, that one is returned, with whatever it holds. */
  async create(ref: RecordRef, { importFiles, signal }: NewVersionOptions = {}): Promise<RepoRecord> {
    const session = sessionFor(this.#session, ref);
    const record = await allowedRecord(session, ref, (found) => newVersionRefusal(found, session.profile), { signal });
    // A repeat after a lost answer finds the draft that the first try made.
    const request = { method: "POST", url: link(record, "versions"), query: { expand: 1 }, repeatable: true, signal };
    const draft = await session.http.json(request, RecordSchema);
    if (!importFiles) return draft;
    const refusal = importFilesRefusal(draft);
    if (refusal?.code === "has_files" || refusal?.code === "files_disabled") return draft;
    enforce(refusal);
    await new Files(session).importPrevious(draft, { signal });
    return readSide(session, draft.id, "draft", { signal });
  }
}
