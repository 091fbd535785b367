import { createHash } from "node:crypto";
import { z } from "zod";
import { entryLost, type FileEntry, isCompleted, putBytes, rereadEntry } from "../../endpoints/file-entries.js";
import { type NetworkError, RepoError, StateError, throwIfAborted } from "../../errors.js";
import { isSigned } from "../../http/address.js";
import { eitherSignal } from "../../http/retry.js";
import type { Connection } from "../batch.js";
import { MiB } from "../size.js";
import { type Digests, Hasher, multipartDigest } from "../verify/digests.js";
import { PARTS_AHEAD, takeHashedAhead } from "./hash-ahead.js";
import type { Job, UploadRun } from "./upload-run.js";

const PartLinks = z.array(z.looseObject({ part: z.number(), url: z.string(), expiration: z.string().nullish() }));

/** An address that expires sooner than this is not used. */
const EXPIRY_MARGIN_MS = 2000;
/** A file up to this size is likely to be in the system's cache still, once it is sent. */
const CHEAP_TO_REREAD = 2048 * MiB;
/** Parts that come from a URL are fetched once and kept in memory, up to this many bytes. */
const MOST_BYTES_KEPT = 24 * MiB;
/** After this many refusals of fresh signed addresses, the store is taken to refuse them all. */
const MOST_REFUSED_SIGNATURES = 3;

/** The server made the entry, but takes no parts for it. */
export class PartsRefused extends StateError {}

interface Part {
  number: number;
  start: number;
  end: number;
  md5: string;
  /** The part's bytes, where reading them again would mean fetching them again. */
  kept?: Buffer;
}

function partLinks(entry: FileEntry) {
  return new Map(PartLinks.safeParse(entry.links.parts).data?.map((link) => [link.part, link]));
}

/** Sends the parts of one file that its journal lacks. */
export class Multipart {
  readonly #stop = new AbortController();
  readonly #signal: AbortSignal;
  /** Signed addresses lead to the file store, past the server. */
  readonly #signed: boolean;
  readonly #sending = new Set<Promise<void>>();
  readonly #spareBuffers: Buffer[] = [];
  #links: ReturnType<typeof partLinks>;
  #refreshing: Promise<void> | undefined;
  #bytes = 0;
  #resumed = 0;
  #anyTaken = false;
  #toldOfChange = false;

  constructor(
    private readonly run: UploadRun,
    private readonly job: Job,
    private readonly entry: FileEntry,
    private readonly partSize: number,
  ) {
    this.#signal = eitherSignal(this.#stop.signal, run.signal);
    this.#links = partLinks(entry);
    const firstUrl = URL.parse(this.#links.get(1)?.url ?? "");
    this.#signed = firstUrl !== null && isSigned(firstUrl);
  }

  /** Returns the whole file's digests, unless they are better worked out after the commit. */
  async send(): Promise<Digests | undefined> {
    if (this.#links.size === 0) throw new PartsRefused("no_multipart", "It gave no addresses for the parts.");
    const digests = await this.run.partQueueSlot(() => this.#queueParts()).catch((error) => this.#stop.abort(error));
    await Promise.all(this.#sending);
    this.#stop.signal.throwIfAborted();
    return digests ?? undefined;
  }

  /**
   * A part's MD5 goes in a header, so each part is hashed shortly before it is sent, and then read again from the
   * system's cache. The same pass checks the journal's parts against the source.
   */
  async #queueParts(): Promise<Digests | undefined> {
    const { run, job, partSize } = this;
    throwIfAborted(this.#signal);
    this.#assertPartsStillWanted();
    run.noteStarted(job, this.#links.get(1)?.url ?? "");
    const partDigests: string[] = [];
    const isOnePart = job.size <= partSize;
    const wholeHasher = isOnePart || this.#canHashLater() ? undefined : new Hasher(job.size);
    for (let number = 1; (number - 1) * partSize < job.size; number++) {
      await this.#waitForRoom();
      const part = await this.#readPart(number, wholeHasher);
      partDigests.push(part.md5);
      if (this.#arrivedEarlier(part)) this.#recycle(part);
      else this.#queue(part);
    }
    const md5 = isOnePart ? `md5:${partDigests[0]}` : wholeHasher?.digests().md5;
    return md5 === undefined ? undefined : { md5, multipart: multipartDigest(partDigests, partSize) };
  }

  /** How many parts may be held in memory. It is none for a file that is cheap to read again, or has huge parts. */
  get #buffersAllowed(): number {
    return this.job.file.remote ? Math.floor(MOST_BYTES_KEPT / this.partSize) : 0;
  }

  async #waitForRoom(): Promise<void> {
    const { waitingParts, options } = this.run;
    while (waitingParts.size >= Math.max(PARTS_AHEAD, options.connections ?? 0)) await Promise.race(waitingParts);
    while (this.#buffersAllowed > 0 && this.#sending.size >= this.#buffersAllowed) await Promise.race(this.#sending);
  }

  async #readPart(number: number, wholeHasher: Hasher | undefined): Promise<Part> {
    const { job, partSize } = this;
    const start = (number - 1) * partSize;
    const end = Math.min(start + partSize, job.size);
    const knownMd5 = takeHashedAhead(job.file, start, end);
    if (knownMd5 && !wholeHasher) return { number, start, end, md5: knownMd5 };
    const partHash = createHash("md5");
    const kept = this.#buffersAllowed > 0 ? (this.#spareBuffers.pop() ?? Buffer.allocUnsafeSlow(partSize)) : undefined;
    let filled = 0;
    for await (const chunk of job.file.read(start, end)) {
      throwIfAborted(this.#signal);
      if (!knownMd5) partHash.update(chunk);
      wholeHasher?.update(chunk);
      kept?.set(chunk, filled);
      filled += chunk.length;
    }
    return { number, start, end, md5: knownMd5 ?? partHash.digest("hex"), kept };
  }

  /** Another file may have found out meanwhile that the server takes no parts. */
  #assertPartsStillWanted(): void {
    const { limits, options } = this.run;
    if (this.#anyTaken || limits.multipart || options.transfer === "multipart") return;
    throw new PartsRefused("no_multipart", "It refused the parts of another file.");
  }

  /**
   * Two digests at once would slow a fast line. A server that stores the parts itself hashes the file after the
   * commit, so ours can be worked out during that wait.
   */
  #canHashLater(): boolean {
    const { size, file } = this.job;
    return !this.#signed && !file.remote && size <= CHEAP_TO_REREAD;
  }

  /** Whether an earlier run sent these very bytes. If so, they are counted as done. */
  #arrivedEarlier({ number, start, end, md5 }: Part): boolean {
    const { key, journal } = this.job;
    const earlierMd5 = journal.sent(number);
    if (earlierMd5 === md5) {
      this.#anyTaken = true;
      this.#resumed += end - start;
      this.#moved(end - start);
      return true;
    }
    if (earlierMd5 !== undefined && !this.#toldOfChange) {
      this.#toldOfChange = true;
      const message = `${key} has changed since its upload began. The parts that differ are sent again.`;
      this.run.session.notify({ code: "source_changed", message, params: { key } });
    }
    return false;
  }

  #recycle({ kept }: Part): void {
    if (kept) this.#spareBuffers.push(kept);
  }

  #queue(part: Part): void {
    const { run } = this;
    let endWait = () => {};
    const wait = new Promise<void>((resolve) => {
      endWait = () => {
        run.waitingParts.delete(wait);
        resolve();
      };
    });
    run.waitingParts.add(wait);
    let sent = 0;
    const progress = {
      add: (bytes: number) => {
        sent += bytes;
        this.#moved(bytes);
      },
      restart: () => progress.add(-sent),
    };
    const sendInTurn = async (connection: Connection) => {
      endWait();
      try {
        await this.#sendPart(part, connection, progress);
      } catch (error) {
        // The other parts are stopped here, before one of them is given this connection.
        if (!connection.signal.aborted) this.#stop.abort(error);
        throw error;
      }
    };
    const carrier = this.#signed ? "storage" : "server";
    const task: Promise<void> = run
      .withConnection({ carrier, bytes: part.end - part.start, restartable: true }, sendInTurn, this.#signal)
      .catch((error) => this.#stop.abort(error))
      .finally(() => {
        endWait();
        this.#recycle(part);
        this.#sending.delete(task);
      });
    this.#sending.add(task);
  }

  async #sendPart(part: Part, connection: Connection, progress: { add(bytes: number): void; restart(): void }) {
    const { run, job } = this;
    const { number, start, end, md5, kept } = part;
    const { signal } = connection;
    async function* fromMemory(bytes: Buffer) {
      yield bytes.subarray(0, end - start);
    }
    const body = () => {
      progress.restart();
      return connection.paced(kept ? fromMemory(kept) : job.file.read(start, end), progress.add);
    };
    let refusedSignatures = 0;
    const attempt = async (lastFailure?: NetworkError) => {
      const addressRefused = lastFailure?.code === "link_expired";
      if (addressRefused) this.#noteRefusedSignature(lastFailure, ++refusedSignatures);
      // A 500 is also the answer for an entry that is gone.
      const url = await this.#urlOf(number, { refresh: addressRefused || lastFailure?.status === 500 });
      const bare = this.#signed && run.storeRefusesHeaders;
      const headers = bare ? undefined : { "content-md5": Buffer.from(md5, "hex").toString("base64") };
      await putBytes(run.session, job.key, end - start, { url, headers, untyped: bare, body, signal });
    };
    this.#assertPartsStillWanted();
    try {
      await run.retry(attempt, signal);
    } catch (error) {
      if (this.#anyTaken || !meansNoParts(error)) throw error;
      // The other files learn of it here, before one of them is given this connection.
      if (run.options.transfer !== "multipart") run.limits.noteMultipart(false);
      throw new PartsRefused("no_multipart", error.message);
    }
    this.#anyTaken = true;
    await job.journal.add(number, md5);
    run.advance();
  }

  /**
   * An older kind of signature also covers `Content-MD5` and `Content-Type`, which the server signs as absent. The
   * parts then go without them, and the whole file's digest still checks them.
   */
  #noteRefusedSignature(refusal: NetworkError, times: number): void {
    if (this.#anyTaken) return;
    if (times >= MOST_REFUSED_SIGNATURES) throw new PartsRefused("no_multipart", refusal.message);
    if (times > 1 || refusal.params?.s3Code === "SignatureDoesNotMatch") this.run.storeRefusesHeaders = true;
  }

  async #urlOf(part: number, { refresh }: { refresh: boolean }): Promise<string> {
    const serverNow = Date.now() + this.run.session.http.rateLimit.clockSkewMs;
    const expiresSoon = Date.parse(this.#links.get(part)?.expiration ?? "") < serverNow + EXPIRY_MARGIN_MS;
    if (refresh || expiresSoon) {
      this.#refreshing ??= this.#refreshLinks().finally(() => {
        this.#refreshing = undefined;
      });
      await this.#refreshing;
    }
    const link = this.#links.get(part);
    if (!link) throw entryLost(this.job.key);
    return link.url;
  }

  async #refreshLinks(): Promise<void> {
    const { session, draft } = this.run;
    const fresh = await rereadEntry(session, draft, this.entry, { signal: this.#signal });
    const isSameUpload = fresh && !isCompleted(fresh) && fresh.file_id === this.entry.file_id;
    this.#links = isSameUpload ? partLinks(fresh) : new Map();
  }

  #moved(bytes: number): void {
    this.#bytes += bytes;
    const { key, size } = this.job;
    this.run.emit({ type: "progress", key, size, bytes: this.#bytes, resumed: this.#resumed });
  }
}

/** Whether this failure of a file's first parts means that none will be taken. */
function meansNoParts(error: unknown): error is RepoError {
  if (!(error instanceof RepoError)) return false;
  return error.code === "forbidden" || error.code === "link_expired" || error.status === 501;
}
