import type { Readable } from "node:stream";
import { checkCall, reference, text } from "../arguments.js";
import { locate, sessionFor } from "../endpoints/locate.js";
import type { RecordRef } from "../endpoints/record-ref.js";
import type { ZipListing } from "../endpoints/zip-members.js";
import type { WritingSession } from "../session.js";
import type { FileAddress } from "../transfer/download/addresses.js";
import type { DownloadedFile, DownloadOptions } from "../transfer/download/download.js";
import type { FileReadOptions } from "../transfer/download/read.js";
import type { SelectOptions } from "../transfer/types.js";
import { type Verification, type VerifyOptions, verifyFiles } from "../transfer/verify/verify.js";

/** The methods of `client.files` that read a record's files and change nothing on the server. */
export class FileReading {
  readonly #session: WritingSession;

  /** @internal A client makes this. */
  constructor(session: WritingSession) {
    this.#session = session;
  }

  /**
   * Writes a record's files under `dir`, verified, and skips those that are there already. If `ref` is the address of
   * one file, it writes that file alone.
   */
  async download(ref: RecordRef, dir: string, options: DownloadOptions = {}): Promise<DownloadedFile[]> {
    const { downloadFiles, DownloadOptions } = await import("../transfer/download/download.js");
    checkCall("files.download", [reference, ref], [text, dir], [DownloadOptions, options]);
    return downloadFiles(this.#session, ref, dir, options);
  }

  /**
   * One file's content as a stream. It goes on after a broken connection, and it fails with a `ChecksumError` in place
   * of its last chunk if the bytes are not the server's. `key` can be left out if `ref` is the file's address, or if
   * the record has one file.
   */
  async read(ref: RecordRef, key?: string, options: FileReadOptions = {}): Promise<Readable> {
    const { readFile } = await import("../transfer/download/read.js");
    return readFile(this.#session, ref, key, options);
  }

  /** What a zip in a record holds, without downloading it. `read` takes one of these as its `member`. */
  async listZip(ref: RecordRef, key?: string, options: SelectOptions = {}): Promise<ZipListing> {
    const { listZip } = await import("../transfer/download/read.js");
    return listZip(this.#session, ref, key, options);
  }

  /** The address and the checksum of each file, for another tool to download or check. */
  async addresses(ref: RecordRef, options: SelectOptions = {}): Promise<FileAddress[]> {
    const { listAddresses } = await import("../transfer/download/addresses.js");
    return listAddresses(this.#session, ref, options);
  }

  /** Compares local files with a record's by content. A difference is a result, not an error. */
  async verify(ref: RecordRef, paths: string | readonly string[], options: VerifyOptions = {}): Promise<Verification> {
    const session = sessionFor(this.#session, ref);
    const record = await locate(session, ref, ["published", "draft"], options);
    return verifyFiles(session, record, [paths].flat(), options);
  }
}
