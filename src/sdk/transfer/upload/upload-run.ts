import pLimit, { type LimitFunction } from "p-limit";
import { option } from "../../advice.js";
import { addressInBucket } from "../../endpoints/file-bucket.js";
import {
  deleteEntry,
  entryLost,
  type FileEntry,
  initEntries,
  isCompleted,
  listEntries,
} from "../../endpoints/file-entries.js";
import { NotFoundError, RepoError, StateError } from "../../errors.js";
import { asOutage } from "../../http/retry.js";
import type { CallOptions, WritingSession } from "../../session.js";
import { byKey } from "../../wire/file-keys.js";
import type { RepoRecord } from "../../wire/record.js";
import type { LocalFile } from "../sources/types.js";
import { TransferRun } from "../transfer-run.js";
import type { TransferOptions } from "../types.js";
import { checksumIfSame } from "../verify/compare.js";
import { UploadNoteKeeper } from "../verify/upload-notes.js";
import { EntryWatch } from "./entry-watch.js";
import { Journal } from "./journal.js";
import type { ServerLimits } from "./limits.js";
import { LARGE_FILE } from "./parts.js";

/** One file on its way. */
export interface Job {
  key: string;
  size: number;
  file: LocalFile;
  journal: Journal;
  /** Missing where it goes as one stream. */
  partSize?: number;
  /** It goes by the bucket route, which needs no entry and no commit. */
  viaBucket?: boolean;
  /** The server's entry to fill. */
  entry?: FileEntry;
  /** Set once the server is known to hold these bytes. */
  checksum?: string;
  started?: boolean;
  /** Set once the file that it replaces has been deleted. */
  removedOldFile?: boolean;
  /** Where its bytes were last sent to. */
  lastUrl?: string;
  /** The most bytes that one stream of it has sent. */
  furthest: number;
  /** How far each of its streams came before it broke off, since one last got clearly farther. */
  breaks: number[];
  /** When a stream of it last ended without the server's answer, so that the server may still be about to handle it. */
  unansweredAt?: number;
}

/** What an upload is about. */
export interface Destination {
  draft: RepoRecord;
  files: readonly LocalFile[];
  limits: ServerLimits;
  /** The address of the draft's bucket, where the server has that route. */
  bucket: string | undefined;
}

function hasSeveralParts({ size, partSize = size }: Job): boolean {
  return partSize < size;
}

/** Old servers do not know multipart, and others switch it off by withholding the right to it. */
function refusesMultipart(error: RepoError): boolean {
  const said = [error.message, ...(error.problems ?? []).map(({ field }) => field)].join(" ");
  const unknownTransfer = error.status === 400 && /transfer|multipart/i.test(said);
  return unknownTransfer || error.code === "forbidden" || error.status === 501;
}

/** One call's upload to one draft. It chooses each file's route, and prepares the server's entries for it. */
export class UploadRun extends TransferRun {
  declare readonly session: WritingSession;
  readonly draft: RepoRecord;
  readonly files: readonly LocalFile[];
  readonly limits: ServerLimits;
  readonly notes: UploadNoteKeeper;
  readonly watch: EntryWatch;
  /** Holds the files under way to the option `concurrency`, where it is given. */
  readonly fileSlot: LimitFunction;
  /** Files queue their parts one after another, so that the server hashes the first while the next is sent. */
  readonly partQueueSlot: LimitFunction;
  /** One promise for each part that is hashed and waits for a connection. It settles when the wait is over. */
  readonly waitingParts = new Set<Promise<void>>();
  /** The store refuses parts that carry headers which its signature does not cover. */
  storeRefusesHeaders = false;
  /** The request size that the server was found to take, after a 413. */
  acceptedSize: Promise<number> | undefined;
  readonly #bucket: string | undefined;
  #bucketWorks = true;
  readonly #warned = new Set<Job>();

  constructor(session: WritingSession, { draft, files, limits, bucket }: Destination, options: TransferOptions) {
    super(session, options);
    this.draft = draft;
    this.files = files;
    this.limits = limits;
    this.#bucket = bucket;
    // The one server software with that route accepts a multipart upload at first, and then refuses every part.
    if (bucket) limits.avoidParts();
    this.watch = new EntryWatch(this, files.length);
    this.notes = new UploadNoteKeeper(session.state, draft.id);
    this.fileSlot = pLimit(options.concurrency ?? Number.POSITIVE_INFINITY);
    this.partQueueSlot = pLimit(options.concurrency ?? 1);
  }

  jobFor(file: LocalFile): Job {
    const journal = new Journal(this.session, this.draft.id, file.key);
    const job: Job = { key: file.key, size: file.size, file, journal, furthest: 0, breaks: [] };
    this.chooseRoute(job);
    return job;
  }

  /** Chooses parts, the bucket or one ordinary stream, by what is known of the server by now. */
  chooseRoute(job: Job): void {
    job.partSize = this.limits.plan(job.file);
    // The bucket route has no address for a key with a slash.
    job.viaBucket = this.#bucket !== undefined && this.#bucketWorks && !job.partSize && !job.key.includes("/");
  }

  bucketAddress(key: string): string {
    return addressInBucket(this.#bucket ?? "", key);
  }

  noteStarted(job: Job, url: string): void {
    job.lastUrl = url;
    if (!job.started) this.emit({ type: "started", key: job.key, size: job.size });
    job.started = true;
  }

  /**
   * Makes each job ready to be sent, or gives it a `checksum` if the server holds it already. Without `look`, the
   * server is taken to have none of these keys.
   */
  async open(jobs: readonly Job[], { look }: { look: boolean }): Promise<void> {
    try {
      await this.retry(async (lastFailure) => {
        if (look || lastFailure) await this.#reuseEntries(jobs);
        await this.#createEntries(jobs.filter((job) => !job.entry && !job.checksum && !job.viaBucket));
      });
    } catch (error) {
      if (error instanceof NotFoundError) throw draftGone(this.draft);
      if (!(error instanceof RepoError)) throw error;
      // Storage that cannot take parts at all makes the server fail, and small files do not need them.
      const failsOnParts = error.status === 500 && !jobs.some(hasSeveralParts) && this.options.transfer !== "multipart";
      if (jobs.some((job) => job.partSize && !job.entry) && (failsOnParts || refusesMultipart(error))) {
        if (failsOnParts) this.limits.avoidParts();
        else this.giveUpMultipart(error);
        for (const job of jobs) this.chooseRoute(job);
        return this.open(jobs, { look });
      }
      // A key may have appeared since the draft was read.
      if (error.status === 400 && !look) return this.open(jobs, { look: true });
      throw error;
    }
    for (const job of jobs) this.#warnIfItCannotResume(job);
  }

  giveUpMultipart(refusal: RepoError): void {
    if (this.options.transfer === "multipart") {
      throw new StateError("no_multipart", `The server refuses multipart uploads: ${refusal.message}`, {
        hint: `Leave out ${option("transfer")}. With ${option("split")}, a large file is stored as pieces.`,
      });
    }
    if (this.limits.multipart) this.limits.noteMultipart(false);
  }

  giveUpBucket(): void {
    this.#bucketWorks = false;
  }

  /** Removes what the server has of a job, so that it starts afresh. */
  async discard(job: Job, options: CallOptions = this): Promise<void> {
    // The bucket route's answer does not lead to the entry that it made.
    if (job.viaBucket) job.entry ??= byKey(await listEntries(this.session, this.draft, options))(job.key);
    if (job.entry)
      await deleteEntry(this.session, job.entry, { signal: options.signal, onUnanswered: this.notes.noteUnanswered });
    job.entry = undefined;
    await job.journal.discard();
  }

  /**
   * Gives up a file that can never be stored under its key, so that the draft can be published without it.
   * If it was to replace a file, publishing still stops until the user accepts that loss.
   */
  async abandon(job: Job): Promise<void> {
    await this.discard(job);
    await this.notes.forgetUpload(job.key);
  }

  /**
   * Keeps the entries that are right already or can be finished, and deletes the others. Deleting comes first because
   * the draft may be at its quota, and because Zenodo fails when several files are replaced at once.
   */
  async #reuseEntries(jobs: readonly Job[]): Promise<void> {
    const find = byKey(await listEntries(this.session, this.draft, this));
    const options = { signal: this.signal, onProgress: this.options.onProgress };
    for (const job of jobs) {
      const entry = find(job.key);
      job.entry = entry;
      job.checksum = entry && (await checksumIfSame(this.session, this.draft, entry, job.file, options));
      // The run that left this entry may have been killed while its stream was on the way.
      if (entry && !job.started && !isCompleted(entry) && !entry.links.parts) await this.notes.noteUnanswered();
      if (!entry || job.checksum || (await this.#canFinish(job, entry))) continue;
      // Any other whole file under this key is what the job itself has sent, and found to be damaged.
      const replacesFile = isCompleted(entry) && !job.started;
      if (replacesFile) await this.notes.noteHeld([job.key]);
      await this.discard(job);
      job.removedOldFile ||= replacesFile;
    }
  }

  async #canFinish(job: Job, entry: FileEntry): Promise<boolean> {
    if (isCompleted(entry) || job.viaBucket) return false;
    if (!entry.links.parts) {
      const awaitsStream = (entry.transfer?.type ?? "L") === "L";
      return awaitsStream && !job.partSize && (entry.size ?? job.size) === job.size;
    }
    // Without our journal it may be another client's, made with a checksum that the server would echo.
    const partSize = await job.journal.resume(entry, job.size);
    // S3 forgets parts after a while, and all that shows is a commit that keeps failing.
    const partsAreLost = job.journal.failedCommits > 1;
    if (!partSize || !this.limits.allowsParts(Math.min(partSize, job.size)) || partsAreLost) return false;
    job.partSize = partSize;
    return true;
  }

  async #createEntries(jobs: readonly Job[]): Promise<void> {
    if (jobs.length === 0) return;
    const entries = await initEntries(this.session, this.draft, jobs, this).catch((error) => {
      // To begin an upload in parts, the server needs its storage.
      throw error.status === 500 && jobs.some(hasSeveralParts) ? asOutage(error) : error;
    });
    const find = byKey(entries);
    for (const job of jobs) {
      job.entry = find(job.key);
      if (!job.entry) throw entryLost(job.key);
    }
    await Promise.all(
      jobs.map(({ journal, entry, size, partSize }) => entry && partSize && journal.begin(entry, size, partSize)),
    );
    await this.limits.save();
  }

  #warnIfItCannotResume(job: Job): void {
    const { key, size, partSize, checksum, file } = job;
    const isLargeStream = !checksum && !partSize && size > LARGE_FILE && file.kind !== "piece";
    if (!isLargeStream || this.limits.multipart || this.#warned.has(job)) return;
    this.#warned.add(job);
    this.session.notify({
      code: "cannot_resume",
      message: `The server takes no multipart uploads, so ${key} goes as one stream and cannot resume.`,
      hint: `With ${option("split")}, a failure costs one piece.`,
      params: { key },
    });
  }
}

function draftGone({ id }: RepoRecord): NotFoundError {
  return new NotFoundError("draft_gone", `The draft ${id} was deleted or published meanwhile.`, {
    hint: "A deposit starts a new draft when it is run again.",
  });
}
