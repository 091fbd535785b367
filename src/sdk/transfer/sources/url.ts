import { randomUUID } from "node:crypto";
import { type ByteRange, type OpenedBytes, openBytes } from "../../endpoints/byte-ranges.js";
import { AbortedError, InputError, NetworkError, RepoError } from "../../errors.js";
import { isTransient, sleep } from "../../http/retry.js";
import type { Session } from "../../session.js";
import { fileOfBytes } from "./data.js";
import { shownAddress } from "./inputs.js";
import type { Spool } from "./spool.js";
import type { LocalFile } from "./types.js";

const RANGE_NOT_SATISFIABLE = 416;

/** What a server says about the version of a file. It is empty where the server says nothing. */
function versionOf({ headers }: OpenedBytes): string {
  return headers.etag ?? headers["last-modified"] ?? "";
}

/** A file on another web server. No request for it carries a token. */
export class UrlSource {
  readonly #shown: string;

  constructor(
    private readonly session: Session,
    private readonly key: string,
    private readonly url: URL,
    private readonly signal: AbortSignal | undefined,
  ) {
    this.#shown = shownAddress(url);
  }

  /** Where the server honours ranges, the file is read from it on demand. Otherwise it is copied to the spool. */
  async open(spool: Spool): Promise<LocalFile> {
    for (let failures = 0; ; failures++) {
      try {
        return await this.#probe(spool);
      } catch (error) {
        // An empty file has no first byte to ask for.
        if (error instanceof RepoError && error.status === RANGE_NOT_SATISFIABLE) {
          return fileOfBytes(this.key, new Uint8Array());
        }
        await this.#waitToRetry(error, failures);
      }
    }
  }

  async #probe(spool: Spool): Promise<LocalFile> {
    // A signed address is good for one method only, so this is a GET and not a HEAD.
    let answer = await this.#request({ start: 0, end: 1 });
    try {
      if (answer.partial && answer.total !== undefined) return this.#rangedFile(answer.total, versionOf(answer));
      if (answer.partial) {
        answer.close();
        answer = await this.#request();
      }
      const message = `${this.url.host} sends no ranges, so ${this.key} is first copied to a temporary file.`;
      this.session.notify({ code: "spooling", message, params: { key: this.key } });
      return await spool.store(this.key, answer.body);
    } finally {
      answer.close();
    }
  }

  #rangedFile(size: number, version: string): LocalFile {
    return {
      key: this.key,
      size,
      kind: "url",
      path: this.#shown,
      stamp: version ? `${size}:${version}` : randomUUID(),
      sources: [],
      remote: true,
      read: (start, end) => this.#read(start, end, size, version),
    };
  }

  /** After a break it goes on from the byte that it had reached, so the upload that it feeds need not start again. */
  async *#read(start: number, end: number, size: number, version: string): AsyncGenerator<Uint8Array> {
    let failures = 0;
    for (let position = start; position < end; ) {
      let answer: OpenedBytes | undefined;
      try {
        answer = await this.#request({ start: position, end });
        if (answer.total !== size || versionOf(answer) !== version) throw this.#changed();
        if (answer.start !== position)
          throw new NetworkError("bad_answer", "It sent another range than was asked for.");
        for await (const chunk of answer.body) {
          const wanted = chunk.subarray(0, end - position);
          if (wanted.length === 0) break;
          position += wanted.length;
          failures = 0;
          yield wanted;
        }
        if (position < end) throw new NetworkError("connection_lost", "The answer ended early.");
      } catch (error) {
        await this.#waitToRetry(error, failures++);
      } finally {
        answer?.close();
      }
    }
  }

  #request(range?: ByteRange): Promise<OpenedBytes> {
    return openBytes(this.session.http, { url: this.url.href, anonymous: true, signal: this.signal }, range);
  }

  /** Throws where no retry is left. The error has a code of its own, so that it is not taken for the repository's. */
  async #waitToRetry(error: unknown, failures: number): Promise<void> {
    if (!(error instanceof RepoError) || error instanceof AbortedError) throw error;
    if (["file_changed", "spool_failed", "bad_source"].includes(error.code)) throw error;
    const isPassing = isTransient(error) && error.code !== "link_expired";
    const delay = isPassing ? this.session.http.retryDelaysMs[failures] : undefined;
    if (delay !== undefined) return sleep(delay, this.signal);
    const message = `Cannot fetch ${this.#shown}: ${error.message}`;
    const params = { address: this.#shown };
    if (isPassing) throw new NetworkError("source_failed", message, { hint: "Run it again to continue.", params });
    const hint = "Check the address. It must be https and open without logging in, since no token is sent to it.";
    throw new InputError("source_refused", message, { hint, params });
  }

  #changed(): InputError {
    return new InputError("file_changed", `${this.#shown} changed while it was being read.`, {
      hint: "Run this again to upload what it holds now.",
      params: { path: this.#shown },
    });
  }
}
