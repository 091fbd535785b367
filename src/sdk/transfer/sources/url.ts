import { type ByteRange, type OpenedBytes, openBytes } from "../../endpoints/byte-ranges.js";
import { AbortedError, InputError, NetworkError, RepoError } from "../../errors.js";
import { asOutage, isTransient } from "../../http/retry.js";
import type { Session } from "../../session.js";
import { shownAddress, type UrlInput } from "./inputs.js";
import type { Spool } from "./spool.js";
import type { LocalFile } from "./types.js";
import { assertIsFile, assertNoWebPage, contentOf, isEncoded, keyFor } from "./url-answer.js";

const RANGE_NOT_SATISFIABLE = 416;
/** The errors that already say what is wrong with this source. */
const EXPLAINED = ["file_changed", "spool_failed", "bad_source", "key_needed"];

/** What a server says about the version of a file. It is empty where the server says nothing. */
function versionOf({ headers }: OpenedBytes): string {
  return headers.etag ?? headers["last-modified"] ?? "";
}

/** A file on another web server. No request for it carries a token. */
export class UrlSource {
  readonly #shown: string;
  #hasAnswered = false;

  constructor(
    private readonly session: Session,
    private readonly input: UrlInput,
    private readonly signal: AbortSignal | undefined,
  ) {
    this.#shown = shownAddress(input.url);
  }

  open(spool: Spool): Promise<LocalFile> {
    return this.#retry(() => this.#probe(spool));
  }

  /** The file is read on demand where ranges are sure to be of one version of it. Otherwise it is copied to the spool. */
  async #probe(spool: Spool): Promise<LocalFile> {
    // A signed address is good for one method only, so this is a GET and not a HEAD.
    let answer = await this.#request({ start: 0, end: 1 }).catch((error) => {
      // An empty file has no first byte to ask for.
      if (error instanceof RepoError && error.status === RANGE_NOT_SATISFIABLE) return this.#request();
      throw error;
    });
    try {
      const key = keyFor(this.input, answer);
      const hasReliableRanges = answer.partial && versionOf(answer) !== "" && !isEncoded(key, answer);
      let file = hasReliableRanges ? this.#rangedFile(key, answer) : undefined;
      if (!file && answer.partial) {
        answer.close();
        answer = await this.#request();
      }
      file ??= await this.#copy(key, answer, spool);
      await assertNoWebPage(file, answer);
      return file;
    } finally {
      answer.close();
    }
  }

  #copy(key: string, answer: OpenedBytes, spool: Spool): Promise<LocalFile> {
    if (answer.partial) throw new NetworkError("bad_answer", "It sent a range where the whole file was asked for.");
    const message = `${this.input.url.host} sends no reliable ranges, so ${key} is first copied to a temporary file.`;
    this.session.notify({ code: "spooling", message, params: { key } });
    return spool.store(key, contentOf(key, answer));
  }

  #rangedFile(key: string, answer: OpenedBytes): LocalFile | undefined {
    const [size, version] = [answer.total, versionOf(answer)];
    if (size === undefined) return undefined;
    return {
      key,
      size,
      kind: "url",
      path: this.#shown,
      stamp: `${size}:${version}`,
      sources: [],
      remote: true,
      read: (start, end) => this.#read(start, end, size, version),
    };
  }

  /** After a break it goes on from the byte that it had reached, so the upload that it feeds need not start again. */
  async *#read(start: number, end: number, size: number, version: string): AsyncGenerator<Uint8Array> {
    let chunks: AsyncGenerator<Uint8Array> | undefined;
    try {
      for (let position = start; position < end; ) {
        const next = await this.#retry((lastFailure) => {
          if (lastFailure || !chunks) chunks = this.#readOnce(position, end, size, version);
          return chunks.next();
        });
        if (next.done) return;
        position += next.value.length;
        yield next.value;
      }
    } finally {
      await chunks?.return(undefined);
    }
  }

  async *#readOnce(start: number, end: number, size: number, version: string): AsyncGenerator<Uint8Array> {
    const answer = await this.#request({ start, end });
    try {
      if (answer.total !== size || versionOf(answer) !== version) throw this.#changed();
      if (answer.start !== start) throw new NetworkError("bad_answer", "It sent another range than was asked for.");
      let position = start;
      for await (const chunk of answer.body) {
        const wanted = chunk.subarray(0, end - position);
        position += wanted.length;
        if (wanted.length > 0) yield wanted;
      }
      if (position < end) throw new NetworkError("connection_lost", "The answer ended early.");
    } finally {
      answer.close();
    }
  }

  async #request(range?: ByteRange): Promise<OpenedBytes> {
    const request = { url: this.input.url.href, anonymous: true, signal: this.signal };
    const answer = await openBytes(this.session.http, request, range);
    this.#hasAnswered = true;
    assertIsFile(answer);
    return answer;
  }

  /** The error at the end has a code of its own, so that it is not taken for the repository's. */
  async #retry<T>(attempt: (lastFailure?: NetworkError) => Promise<T>): Promise<T> {
    // A site that has never answered may well be mistyped, so it is not waited for.
    const markingOutages = (lastFailure?: NetworkError) =>
      attempt(lastFailure).catch((error) => {
        const isAway = this.#hasAnswered || [502, 503, 504].includes(error.status);
        throw isAway && error.code !== "bad_answer" ? asOutage(error) : error;
      });
    try {
      return await this.session.http.retry(markingOutages, this.signal);
    } catch (error) {
      if (!(error instanceof RepoError) || error instanceof AbortedError || EXPLAINED.includes(error.code)) throw error;
      const message = `Cannot fetch ${this.#shown}: ${error.message}`;
      const params = { address: this.#shown };
      if (isTransient(error))
        throw new NetworkError("source_failed", message, { hint: "Run it again to continue.", params });
      const hint = "Check the address. It must be https and open without logging in, since no token is sent to it.";
      throw new InputError("source_refused", message, { hint, params });
    }
  }

  #changed(): InputError {
    return new InputError("file_changed", `${this.#shown} changed while it was being read.`, {
      hint: "Run this again to upload what it holds now.",
      params: { path: this.#shown },
    });
  }
}
