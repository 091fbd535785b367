import * as z from "zod";
import { entryLost, type FileEntry, isCompleted, putBytes, rereadEntry } from "../../endpoints/file-entries.js";
import { type NetworkError, NotFoundError, RepoError, StateError, throwIfAborted } from "../../errors.js";
import { isSigned } from "../../http/address.js";
import { eitherSignal, isTransient } from "../../http/retry.js";
import { MiB } from "../size.js";
import { fileChanged } from "../sources/disk-file.js";
import { lastTouch } from "../sources/source.js";
import type { Connection } from "../transfer-run.js";
import { type Digests, Hasher, multipartDigest } from "../verify/digests.js";
import { PartDigest } from "./part-digest.js";
import type { Job, UploadRun } from "./upload-run.js";

const PartLinks = z.array(z.looseObject({ part: z.number(), url: z.string(), expiration: z.string().nullish() }));

/** This many parts wait for their turn, so that added connections have something to send at once. */
const PARTS_AHEAD = 24;
/** A line has proved good once this many parts have each gone at 10 MB a second. */
const PARTS_TO_JUDGE_LINE = 16;
const GOOD_BYTES_PER_MS = 10_000;
/** An address that expires sooner than this is not used. */
const EXPIRY_MARGIN_MS = 2000;
/** A file up to this size is likely to be in the system's cache still, once it is sent. */
const CHEAP_TO_REREAD = 2048 * MiB;
/** Parts that come from a URL are fetched once and kept in memory, up to this many bytes. */
const MAX_BYTES_KEPT = 24 * MiB;
/** After this many refusals of fresh signed addresses, the store is taken to refuse them all. */
const MAX_REFUSED_SIGNATURES = 3;

/** The server made the entry, but takes no parts for it. */
export class PartsRefused extends StateError {}

interface Part {
  number: number;
  start: number;
  end: number;
  /** Its MD5 for a store, and otherwise its CRC. It is missing where it is to be taken as the part is sent. */
  digest?: string;
  /** The part's bytes, where reading them again would mean fetching them again. */
  kept?: Buffer;
}

interface Progress {
  add(bytes: number): void;
  /** Takes back what an earlier attempt has added. */
  restart(): void;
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
  /** The bytes a millisecond at which each part went, with any retries. */
  readonly #paces: number[] = [];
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
    if (this.#paces.length >= PARTS_TO_JUDGE_LINE)
      this.run.limits.noteLine(Math.min(...this.#paces) >= GOOD_BYTES_PER_MS);
    await this.#assertPartsUnchanged();
    return digests ?? undefined;
  }

  /** A file that was touched meanwhile is read again, so that a mix of two versions is never committed. */
  async #assertPartsUnchanged(): Promise<void> {
    const { file, journal } = this.job;
    const touch = await lastTouch(file, this.#signal);
    for (const part of touch ? this.#parts() : []) {
      const sent = journal.sent(part.number);
      const { digest } = await this.#read(part, PartDigest.like(sent));
      if (digest !== sent) throw fileChanged(touch?.path ?? file.path);
    }
  }

  *#parts(): Generator<Part> {
    const { job, partSize } = this;
    for (let start = 0; start < job.size; start += partSize) {
      yield { number: start / partSize + 1, start, end: Math.min(start + partSize, job.size) };
    }
  }

  /**
   * Hashing is the costliest thing that an upload does. A server that stores the parts itself ignores their MD5s, so
   * there only the whole file is hashed. A store checks each part against a header, so there a part is hashed shortly
   * before it is sent, and then read again from the system's cache.
   */
  async #queueParts(): Promise<Digests | undefined> {
    const { run, job, partSize } = this;
    throwIfAborted(this.#signal);
    this.#assertPartsStillWanted();
    run.noteStarted(job, this.#links.get(1)?.url ?? "");
    const partDigests: string[] = [];
    const isOneStoredPart = this.#signed && job.size <= partSize;
    const wholeHasher = isOneStoredPart || this.#canHashLater() ? undefined : new Hasher(job.size);
    for (const unread of this.#parts()) {
      await this.#waitForRoom();
      const earlier = job.journal.sent(unread.number);
      const digest = this.#signed ? new PartDigest("md5") : PartDigest.like(earlier);
      const isReadFirst = this.#signed || wholeHasher !== undefined || earlier !== undefined;
      const part = isReadFirst ? await this.#read(unread, digest, wholeHasher) : unread;
      if (part.digest) partDigests.push(part.digest);
      if (this.#arrivedEarlier(part)) this.#recycle(part);
      else this.#queue(part);
    }
    const md5 = isOneStoredPart ? `md5:${partDigests[0]}` : wholeHasher?.digests().md5;
    if (md5 === undefined) return undefined;
    return this.#signed ? { md5, multipart: multipartDigest(partDigests, partSize) } : { md5 };
  }

  /** How many parts may be held in memory. It is none for a file that is cheap to read again, or has huge parts. */
  get #buffersAllowed(): number {
    return this.job.file.remote ? Math.floor(MAX_BYTES_KEPT / this.partSize) : 0;
  }

  async #waitForRoom(): Promise<void> {
    const { waitingParts, options } = this.run;
    while (waitingParts.size >= Math.max(PARTS_AHEAD, options.connections ?? 0)) await Promise.race(waitingParts);
    while (this.#buffersAllowed > 0 && this.#sending.size >= this.#buffersAllowed) await Promise.race(this.#sending);
  }

  async #read(part: Part, digest: PartDigest, wholeHasher?: Hasher): Promise<Part> {
    const { job, partSize } = this;
    const newBuffer = () => Buffer.allocUnsafeSlow(Math.min(partSize, job.size));
    const kept = this.#buffersAllowed > 0 ? (this.#spareBuffers.pop() ?? newBuffer()) : undefined;
    let filled = 0;
    for await (const chunk of digest.passing(job.file.read(part.start, part.end))) {
      throwIfAborted(this.#signal);
      wholeHasher?.update(chunk);
      kept?.set(chunk, filled);
      filled += chunk.length;
    }
    return { ...part, digest: digest.hex(), kept };
  }

  /** Another file may have found out meanwhile that the server takes no parts. */
  #assertPartsStillWanted(): void {
    const { limits, options } = this.run;
    if (this.#anyTaken || limits.multipart || options.transfer === "multipart") return;
    throw new PartsRefused("no_multipart", "It refused the parts of another file.");
  }

  /** A server that stores the parts itself hashes the file after the commit, so we can do the same during that wait. */
  #canHashLater(): boolean {
    const { size, file } = this.job;
    return !this.#signed && !file.remote && size <= CHEAP_TO_REREAD;
  }

  /** Whether an earlier run sent these very bytes. If so, they are counted as done. */
  #arrivedEarlier({ number, start, end, digest }: Part): boolean {
    const { key, journal } = this.job;
    const earlier = journal.sent(number);
    if (earlier === undefined) return false;
    if (earlier === digest) {
      this.#anyTaken = true;
      this.#resumed += end - start;
      this.#moved(end - start);
      return true;
    }
    if (!this.#toldOfChange) {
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
      restart: () => sent > 0 && progress.add(-sent),
    };
    const task: Promise<void> = this.#sendPart(part, progress, endWait)
      .catch((error) => this.#stop.abort(error))
      .finally(() => {
        endWait();
        this.#recycle(part);
        this.#sending.delete(task);
      });
    this.#sending.add(task);
  }

  /** A part that fails gives up its connection, so that a bad line is tried with fewer. */
  async #sendPart(part: Part, progress: Progress, onConnection: () => void): Promise<void> {
    const { run, job } = this;
    const bytes = part.end - part.start;
    const demand = { carrier: this.#signed ? "storage" : "server", bytes, restartable: true } as const;
    let startedAt: number | undefined;
    let refusedSignatures = 0;
    const attempt = (lastFailure?: NetworkError) => {
      if (lastFailure?.code === "link_expired") this.#noteRefusedSignature(lastFailure, ++refusedSignatures);
      const send = (connection: Connection) => {
        onConnection();
        startedAt ??= performance.now();
        return this.#putPart(part, connection, progress, lastFailure);
      };
      return run.withConnection({ ...demand, isRetry: lastFailure !== undefined }, send, this.#signal);
    };
    const digest = await run.retry(attempt, this.#signal).catch((error) => {
      throw this.#asRefusal(error);
    });
    this.#anyTaken = true;
    this.#paces.push(bytes / (performance.now() - (startedAt ?? 0)));
    await job.journal.add(part.number, digest);
    run.advance();
  }

  /** Sends a part once, and returns its digest for the journal. */
  async #putPart(part: Part, connection: Connection, progress: Progress, lastFailure?: NetworkError): Promise<string> {
    const { run, job } = this;
    const { number, start, end, digest, kept } = part;
    const { signal } = connection;
    async function* fromMemory(bytes: Buffer) {
      yield bytes.subarray(0, end - start);
    }
    let onTheWay = new PartDigest("crc");
    const body = () => {
      progress.restart();
      onTheWay = new PartDigest("crc");
      const chunks = kept ? fromMemory(kept) : job.file.read(start, end);
      return connection.paced(digest ? chunks : onTheWay.passing(chunks), progress.add);
    };
    try {
      this.#assertPartsStillWanted();
      // A 500 is also the answer for an entry that is gone.
      const url = await this.#urlOf(number, {
        refresh: lastFailure?.code === "link_expired" || lastFailure?.status === 500,
      });
      const bare = this.#signed && run.storeRefusesHeaders;
      const md5 = this.#signed && !bare ? digest : undefined;
      const headers = md5 ? { "content-md5": Buffer.from(md5, "hex").toString("base64") } : undefined;
      const request = { url, headers, untyped: bare, body, signal };
      await putBytes(run.session, job.key, end - start, request).catch((error) => this.#explain(error));
      return digest ?? onTheWay.hex();
    } catch (error) {
      // The other parts and files learn of a lasting failure here, before one of them is given this connection.
      if (!isTransient(error) && !signal.aborted) this.#stop.abort(this.#asRefusal(error));
      throw error;
    }
  }

  #asRefusal(error: unknown): unknown {
    const { limits, options } = this.run;
    if (error instanceof PartsRefused || this.#anyTaken || !meansNoParts(error)) return error;
    if (options.transfer !== "multipart") limits.noteMultipart(false);
    return new PartsRefused("no_multipart", error.message);
  }

  /** Throws the failure of a part, as what it means for the file. */
  async #explain(error: unknown): Promise<never> {
    if (this.#signed && !this.#anyTaken && isOutOfReach(error)) {
      this.run.limits.avoidParts();
      throw new PartsRefused("no_multipart", error.message);
    }
    // A commit that a gateway held back, or another run, may have ended this upload.
    if (error instanceof RepoError && error.status === 400) {
      await this.#refreshLinks();
      if (this.#links.size === 0) throw new NotFoundError("not_found", error.message);
    }
    throw error;
  }

  /**
   * An older kind of signature also covers `Content-MD5` and `Content-Type`, which the server signs as absent. The
   * parts then go without them, and the whole file's digest still checks them.
   */
  #noteRefusedSignature(refusal: NetworkError, times: number): void {
    if (this.#anyTaken) return;
    if (times >= MAX_REFUSED_SIGNATURES) throw new PartsRefused("no_multipart", refusal.message);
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

/** Whether this machine is shut out from the store, as by a proxy that allows the repository alone. */
function isOutOfReach(error: unknown): error is RepoError {
  if (!(error instanceof RepoError)) return false;
  return ["proxy", "tls", "insecure_url", "blocked"].includes(error.code) || error.params?.systemCode === "ENOTFOUND";
}
