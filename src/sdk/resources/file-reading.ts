import { locate, type RecordRef, sessionFor } from "../endpoints/locate.js";
import type { Session } from "../session.js";
import { type DownloadedFile, type DownloadOptions, downloadFiles } from "../transfer/download/download.js";
import { type Verification, type VerifyOptions, verifyFiles } from "../transfer/verify/verify.js";
/** The methods of `client.files` that read a record's files and change nothing on the server. */
export class FileReading {
  readonly #session: Session;

  constructor(session: Session) {
    this.#session = session;
  }

  /** Writes a record's files under `dir`, verified, and skips those that are there already. */
  async download(ref: RecordRef, dir: string, options: DownloadOptions = {}): Promise<DownloadedFile[]> {
    const session = sessionFor(this.#session, ref);
    const record = typeof ref === "string" ? await locate(session, ref, ["published", "draft"], options) : ref;
    return downloadFiles(session, record, dir, options);
  }

  /** Compares local files with a record's by content. A difference is a result, not an error. */
  async verify(ref: RecordRef, paths: string | readonly string[], options: VerifyOptions = {}): Promise<Verification> {
    const session = sessionFor(this.#session, ref);
    const record = await locate(session, ref, ["published", "draft"], options);
    return verifyFiles(session, record, [paths].flat(), options);
  }
}
