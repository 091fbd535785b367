import { z } from "zod";
import { entryLost, type FileEntry, isCompleted, putBytes, rereadEntry } from "../../endpoints/file-entries.js";
import { RepoError, StateError, throwIfAborted } from "../../errors.js";
import { isSigned } from "../../http/address.js";
import { eitherSignal } from "../../http/retry.js";
import { MiB } from "../size.js";
import { type Digests, Hasher, PartHasher } from "../verify/digests.js";
import type { Job, UploadRun } from "./upload-run.js";

const PartLinks = z.array(z.looseObject({ part: z.number(), url: z.string(), expiration: z.string().nullish() }));

/** An address that expires sooner than this is not used. */
const EXPIRY_MARGIN_MS = 2000;

/** A file up to this size is likely to be in the system's cache still, once it is sent. */
const CHEAP_TO_REREAD = 2048 * MiB;

/** The server made the entry, but takes no parts for it. */
export class PartsRefused extends StateError {}

function partLinks(entry: FileEntry) {
  return new Map(PartLinks.safeParse(entry.links.parts).data?.map((link) => [link.part, link]));
}

/** Sends the parts of one file that its journal lacks. */
export class Multipart {
  readonly #stop = new AbortController();
  readonly #signal: AbortSignal;
  #links: ReturnType<typeof partLinks>;
  #refreshing: Promise<void> | undefined;
  #bytes = 0;
  #resumed = 0;
  #anyTaken = false;

  constructor(
    private readonly run: UploadRun,
    private readonly job: Job,
    private readonly entry: FileEntry,
    private readonly partSize: number,
  ) {
    this.#signal = eitherSignal(this.#stop.signal, run.signal);
    this.#links = partLinks(entry);
  }

  /**
   * A part's MD5 goes in a header, so it is hashed just before it is sent, which then reads it from the system's
   * cache. The same pass checks the journal's parts against the source, and gives the whole file's digests, unless
   * those can wait.
   */
  async send(): Promise<Digests | undefined> {
    const { run, job, partSize } = this;
    if (this.#links.size === 0) throw new PartsRefused("no_multipart", "It gave no addresses for the parts.");
    const hasher = new PartHasher(job.size, partSize);
    const whole = this.#canHashLater() ? undefined : new Hasher(job.size);
    const sending = new Set<Promise<void>>();
    const fail = (error: unknown) => this.#stop.abort(error);
    let changed = 0;
    try {
      for (let part = 1, start = 0; start < job.size; part++, start += partSize) {
        const end = Math.min(start + partSize, job.size);
        for await (const chunk of job.file.read(start, end)) {
          throwIfAborted(this.#signal);
          hasher.update(chunk);
          whole?.update(chunk);
        }
        const md5 = hasher.parts[part - 1] ?? "";
        const before = job.journal.sent(part);
        if (before === md5) {
          this.#anyTaken = true;
          this.#resumed += end - start;
          this.#moved(end - start);
          continue;
        }
        if (before !== undefined && changed++ === 0) {
          const message = `${job.key} has changed since its upload began. The parts that differ are sent again.`;
          run.session.notify({ code: "source_changed", message, params: { key: job.key } });
        }
        const task: Promise<void> = run
          .partSlot(() => this.#sendPart(part, start, end, md5).catch(fail))
          .finally(() => sending.delete(task));
        sending.add(task);
        if (sending.size >= run.connections * 2) await Promise.race(sending);
      }
    } catch (error) {
      fail(error);
    }
    await Promise.all(sending);
    this.#stop.signal.throwIfAborted();
    return whole && { ...whole.digests(), multipart: hasher.digest() };
  }

  /**
   * Two digests at once would slow a fast line. A server that stores the parts itself, and so signs no address, hashes
   * the file after the commit, and ours can be worked out while we wait for that.
   */
  #canHashLater(): boolean {
    const url = URL.parse(this.#links.get(1)?.url ?? "");
    return this.job.size <= CHEAP_TO_REREAD && url !== null && !isSigned(url);
  }

  async #sendPart(part: number, start: number, end: number, md5: string): Promise<void> {
    const { run, job } = this;
    const signal = this.#signal;
    let sent = 0;
    const count = (bytes: number) => {
      sent += bytes;
      this.#moved(bytes);
    };
    const body = () => {
      count(-sent);
      return run.paced(job.file.read(start, end), count, signal);
    };
    const headers = { "content-md5": Buffer.from(md5, "hex").toString("base64") };
    try {
      await run.retry(async (lastFailure) => {
        // A 500 is also the answer for an entry that is gone.
        const url = await this.#urlOf(part, lastFailure?.code === "link_expired" || lastFailure?.status === 500);
        await putBytes(run.session, job.key, end - start, { url, headers, body, signal });
      }, signal);
    } catch (error) {
      const refused = error instanceof RepoError && (error.code === "forbidden" || error.status === 501);
      throw refused && !this.#anyTaken ? new PartsRefused("no_multipart", error.message) : error;
    }
    this.#anyTaken = true;
    await job.journal.add(part, md5);
    run.advance();
  }

  async #urlOf(part: number, suspect: boolean): Promise<string> {
    const { session, draft } = this.run;
    const serverNow = Date.now() + session.http.rateLimit.clockSkewMs;
    if (suspect || Date.parse(this.#links.get(part)?.expiration ?? "") < serverNow + EXPIRY_MARGIN_MS) {
      this.#refreshing ??= rereadEntry(session, draft, this.entry, { signal: this.#signal })
        .then((fresh) => {
          const same = fresh && !isCompleted(fresh) && fresh.file_id === this.entry.file_id;
          this.#links = same ? partLinks(fresh) : new Map();
        })
        .finally(() => {
          this.#refreshing = undefined;
        });
      await this.#refreshing;
    }
    const link = this.#links.get(part);
    if (!link) throw entryLost(this.job.key);
    return link.url;
  }

  #moved(bytes: number): void {
    this.#bytes += bytes;
    const { key, size } = this.job;
    this.run.emit({ type: "progress", key, size, bytes: this.#bytes, resumed: this.#resumed });
  }
}
