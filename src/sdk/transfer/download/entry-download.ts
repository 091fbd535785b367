import type { OpenedBytes } from "../../endpoints/byte-ranges.js";
import type { FileEntry } from "../../endpoints/file-entries.js";
import { throwIfAborted } from "../../errors.js";
import { eitherSignal } from "../../http/retry.js";
import { type Carrier, MAX_CONNECTIONS } from "../connections/budget.js";
import { MiB } from "../size.js";
import { type Connection, TransferRun } from "../transfer-run.js";
import { type Digests, Hasher } from "../verify/digests.js";
import { EntryContent } from "./content.js";
import type { PartialFile } from "./partial-file.js";
import { type Span, totalLength } from "./spans.js";

/** What is smaller than this comes in one request. */
const SMALLEST_RANGE = 4 * MiB;
/** Requests to the server itself count against its rate limit, so there they are fewer and larger. */
const LARGEST_RANGE: Record<Carrier, number> = { storage: 16 * MiB, server: 64 * MiB };

/** On a line that is faster than hashing, fetching pauses at this lead, so that hashing reads from the system's cache. */
const MAX_UNHASHED = 256 * MiB;

/** The files of one download. Its first answer shows who carries the bytes, which decides how many may run at once. */
export class DownloadRun extends TransferRun {
  #carrier: Promise<Carrier> | undefined;

  /** Runs a request that goes to the server, and may be redirected to its store. It must call `learn` with which. */
  async withFirstConnection(
    bytes: number,
    request: (connection: Connection, learn: (carrier: Carrier) => void) => Promise<void>,
    signal: AbortSignal,
  ): Promise<void> {
    let learn: (carrier: Carrier) => void = () => {};
    const carrier = this.#carrier ?? "server";
    this.#carrier ??= new Promise((resolve) => {
      learn = resolve;
    });
    try {
      const demand = { carrier: await carrier, bytes, wholeFile: true };
      await this.withConnection(demand, (connection) => request(connection, learn), signal);
    } finally {
      learn("server");
    }
  }
}

/** One entry's place in the file that is being written. */
export interface Segment {
  entry: FileEntry;
  offset: number;
  size: number;
  checksum: string;
}

/**
 * One attempt to get all of an entry into the partial file. The first request shows whether the server honours ranges.
 * If it does, the other ranges are fetched beside it. The bytes are hashed from the disk as the front of them fills up.
 */
export class EntryDownload {
  readonly #content: EntryContent;
  readonly #whole: Span;
  readonly #stop = new AbortController();
  readonly #signal: AbortSignal;
  #hasher: Hasher;
  #hashing: Promise<void> | undefined;
  #otherRanges: Promise<unknown> | undefined;
  #mostBytesHeld = 0;

  constructor(
    private readonly run: DownloadRun,
    private readonly segment: Segment,
    private readonly partial: PartialFile,
    private readonly onChange: () => void,
  ) {
    this.#content = new EntryContent(run.session, segment.entry);
    this.#whole = [segment.offset, segment.offset + segment.size];
    this.#signal = eitherSignal(this.#stop.signal, run.signal);
    this.#hasher = this.#newHasher();
  }

  /** Fetches what is missing, and returns the digests of all that is then on the disk. */
  async complete(): Promise<Digests> {
    const [firstGap] = this.partial.gapsIn(this.#whole);
    if (firstGap) await this.#fetchFirstRange(firstGap).catch(this.#fail);
    await this.#otherRanges;
    await this.#hashing;
    await this.#hashWhatIsThere().catch(this.#fail);
    this.#stop.signal.throwIfAborted();
    return this.#hasher.digests();
  }

  readonly #fail = (error: unknown) => this.#stop.abort(error);

  #fetchFirstRange([start, gapEnd]: Span): Promise<void> {
    const { run, partial } = this;
    const range: Span = [start, Math.min(start + SMALLEST_RANGE, gapEnd)];
    let sendsWholeFile = false;
    const request = async (connection: Connection, learn: (carrier: Carrier) => void) => {
      const [missing] = partial.gapsIn(sendsWholeFile ? this.#whole : range);
      if (!missing) return;
      const answer = await this.#open(missing, connection);
      try {
        const carrier = this.#content.isInStore ? "storage" : "server";
        learn(carrier);
        if (answer.partial && !sendsWholeFile) this.#otherRanges ??= this.#fetchOtherRanges(range[1], carrier);
        if (answer.partial || this.#otherRanges) return await this.#write(answer, missing, connection);
        sendsWholeFile = true;
        await this.#startOver();
        await this.#write(answer, this.#whole, connection);
      } finally {
        answer.close();
      }
    };
    return run.retry(() => run.withFirstConnection(this.segment.size, request, this.#signal), this.#signal);
  }

  /** Fetches what is missing from `start` on, in order and as many ranges at once as there are connections for. */
  #fetchOtherRanges(start: number, carrier: Carrier): Promise<unknown> {
    const end = this.#whole[1];
    const workers = Math.max(this.run.options.connections ?? 0, MAX_CONNECTIONS);
    const allowedLead = this.#unhashedBytes() + MAX_UNHASHED;
    let position = start;
    const work = async () => {
      for (let gaps = this.partial.gapsIn([position, end]); gaps[0]; gaps = this.partial.gapsIn([position, end])) {
        // Ranges shrink towards the end, so that all connections finish at about the same time.
        const share = Math.ceil(totalLength(gaps) / workers);
        const length = Math.min(Math.max(share, SMALLEST_RANGE), LARGEST_RANGE[carrier]);
        const range: Span = [gaps[0][0], Math.min(gaps[0][0] + length, gaps[0][1])];
        position = range[1];
        await this.#fetchRange(range, carrier);
        if (this.#unhashedBytes() > allowedLead) await this.#hashing;
      }
    };
    return Promise.all(Array.from({ length: workers }, () => work().catch(this.#fail)));
  }

  #fetchRange(range: Span, carrier: Carrier): Promise<void> {
    const { run } = this;
    const request = async (connection: Connection) => {
      const [missing] = this.partial.gapsIn(range);
      if (!missing) return;
      const answer = await this.#open(missing, connection);
      await this.#write(answer, missing, connection).finally(answer.close);
    };
    const demand = { carrier, bytes: totalLength([range]), restartable: carrier === "server" };
    return run.retry(() => run.withConnection(demand, request, this.#signal), this.#signal);
  }

  #open([start, end]: Span, { signal }: Connection): Promise<OpenedBytes> {
    const { offset } = this.segment;
    return this.#content.open({ start: start - offset, end: end - offset }, signal);
  }

  #write(answer: OpenedBytes, [start, end]: Span, connection: Connection): Promise<void> {
    const { offset } = this.segment;
    const chunks = connection.paced(this.#content.slice(answer, start - offset, end - offset), () => {});
    return this.partial.fill(start, chunks, () => this.#afterWrite());
  }

  #afterWrite(): void {
    const held = this.segment.size - totalLength(this.partial.gapsIn(this.#whole));
    if (held > this.#mostBytesHeld) this.run.advance();
    this.#mostBytesHeld = Math.max(this.#mostBytesHeld, held);
    this.onChange();
    this.#hashing ??= this.#hashWhatIsThere()
      .catch(this.#fail)
      .finally(() => {
        this.#hashing = undefined;
      });
  }

  async #startOver(): Promise<void> {
    await this.#hashing;
    await this.partial.forget(this.#whole);
    this.#hasher = this.#newHasher();
    this.onChange();
  }

  /** Hashes up to the first missing byte. */
  async #hashWhatIsThere(): Promise<void> {
    for (;;) {
      const start = this.segment.offset + this.#hasher.bytes;
      for await (const chunk of this.partial.read([start, start + this.#unhashedBytes()])) {
        throwIfAborted(this.#signal);
        this.#hasher.update(chunk);
      }
      if (this.segment.offset + this.#hasher.bytes === start) return;
    }
  }

  /** The bytes that are ready to be hashed, which are those before the first gap. */
  #unhashedBytes(): number {
    const firstMissing = this.partial.gapsIn(this.#whole)[0]?.[0] ?? this.#whole[1];
    return firstMissing - this.segment.offset - this.#hasher.bytes;
  }

  #newHasher(): Hasher {
    return new Hasher(this.segment.size, this.segment.checksum);
  }
}
