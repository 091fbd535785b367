import pLimit, { type LimitFunction } from "p-limit";
import {
  deleteEntry,
  entryLost,
  type FileEntry,
  initEntries,
  isCompleted,
  listEntries,
} from "../../endpoints/file-entries.js";
import { NotFoundError, RepoError, StateError } from "../../errors.js";
import type { Session } from "../../session.js";
import { byKey } from "../../wire/file-keys.js";
import type { RepoRecord } from "../../wire/record.js";
import { Batch } from "../batch.js";
import type { LocalFile, TransferOptions } from "../types.js";
import { checksumIfSame } from "../verify/compare.js";
import { UnverifiedMarks } from "../verify/unverified-files.js";
import { Journal } from "./journal.js";
import type { ServerLimits } from "./limits.js";
import { DEFAULT_CONNECTIONS, LARGE_FILE } from "./parts.js";

/** One file on its way. */
export interface Job {
  key: string;
  size: number;
  file: LocalFile;
  journal: Journal;
  /** Missing for one stream. */
  partSize?: number;
  /** The server's entry to fill. */
  entry?: FileEntry;
  /** Set once the server is known to hold these bytes. */
  checksum?: string;
  started?: boolean;
  /** The most bytes that one stream of it has sent. */
  furthest: number;
}

/** Unknown to old servers, and switched off on others by a missing right. */
function refusesMultipart(error: RepoError): boolean {
  const said = [error.message, ...(error.problems ?? []).map(({ field }) => field)].join(" ");
  return (
    error.code === "forbidden" || error.status === 501 || (error.status === 400 && /transfer|multipart/i.test(said))
  );
}

/** One call's upload to one draft. It brings the server's entries into the state in which they can be filled. */
export class UploadRun extends Batch {
  readonly marks: UnverifiedMarks;
  readonly connections: number;
  readonly fileSlot: LimitFunction;
  readonly partSlot: LimitFunction;
  /** Commits overlap with the next files' content. */
  readonly commitSlot: LimitFunction;
  readonly #warned = new Set<Job>();

  constructor(
    session: Session,
    readonly draft: RepoRecord,
    readonly limits: ServerLimits,
    options: TransferOptions,
  ) {
    super(session, options);
    this.marks = new UnverifiedMarks(session.state, draft.id);
    this.connections = options.connections ?? DEFAULT_CONNECTIONS;
    this.fileSlot = pLimit(options.concurrency ?? 3);
    this.partSlot = pLimit(this.connections);
    this.commitSlot = this.budget.commitSlot;
  }

  jobFor(file: LocalFile): Job {
    const journal = new Journal(this.session, this.draft.id, file.key);
    return { key: file.key, size: file.size, file, journal, furthest: 0, partSize: this.limits.plan(file) };
  }

  /** Leaves each job with an `entry` to fill or a `checksum`. Without `look`, the keys are taken to be new. */
  async open(jobs: readonly Job[], look: boolean): Promise<void> {
    try {
      await this.retry(async (lastFailure) => {
        if (look || lastFailure) await this.#adopt(jobs);
        await this.#init(jobs.filter((job) => !job.entry && !job.checksum));
      });
    } catch (error) {
      if (error instanceof NotFoundError) {
        throw new NotFoundError("draft_gone", `The draft ${this.draft.id} was deleted or published meanwhile.`, {
          hint: "`repo ls` shows what became of it. A deposit starts a new draft when it is run again.",
        });
      }
      if (!(error instanceof RepoError)) throw error;
      if (jobs.some((job) => job.partSize && !job.entry) && refusesMultipart(error)) {
        this.giveUpMultipart(error);
        for (const job of jobs) job.partSize = this.limits.plan(job.file);
        return this.open(jobs, look);
      }
      // A key may have appeared since the draft was read.
      if (error.status === 400 && !look) return this.open(jobs, true);
      throw error;
    }
    for (const job of jobs) this.#warnIfFragile(job);
  }

  giveUpMultipart(refusal: RepoError): void {
    if (this.options.transfer === "multipart") {
      throw new StateError("no_multipart", `The server refuses multipart uploads: ${refusal.message}`, {
        hint: "Leave out `--transfer multipart`. --split SIZE stores a large file as pieces.",
      });
    }
    this.limits.noteMultipart(false);
  }

  /** Removes what the server has of a job, so that it starts afresh. */
  async discard(job: Job): Promise<void> {
    if (job.entry) await deleteEntry(this.session, job.entry, this);
    job.entry = undefined;
    await job.journal.discard();
  }

  /** Keeps what is there already or can go on, and deletes the rest: first, since the draft may be at its limit. */
  async #adopt(jobs: readonly Job[]): Promise<void> {
    const find = byKey(await listEntries(this.session, this.draft, this));
    const options = { signal: this.signal, onProgress: this.options.onProgress };
    for (const job of jobs) {
      const entry = find(job.key);
      job.entry = entry;
      job.checksum = entry && (await checksumIfSame(this.session, this.draft, entry, job.file, options));
      if (entry && !job.checksum && !(await this.#canFill(job, entry))) await this.discard(job);
    }
  }

  async #canFill(job: Job, entry: FileEntry): Promise<boolean> {
    if (isCompleted(entry)) return false;
    if (!entry.links.parts) return !job.partSize && entry.size === job.size && (entry.transfer?.type ?? "L") === "L";
    // Without our journal it may be another client's, made with a checksum that the server would echo.
    const partSize = await job.journal.resume(entry, job.size);
    // S3 forgets parts after a while, and all that shows is a commit that keeps failing.
    if (!partSize || !this.limits.allowsParts(partSize) || job.journal.failedCommits > 1) return false;
    job.partSize = partSize;
    return true;
  }

  async #init(jobs: readonly Job[]): Promise<void> {
    if (jobs.length === 0) return;
    const find = byKey(await initEntries(this.session, this.draft, jobs, this));
    for (const job of jobs) {
      job.entry = find(job.key);
      if (!job.entry) throw entryLost(job.key);
      if (job.partSize) await job.journal.begin(job.entry, job.size, job.partSize);
    }
    await this.limits.save();
  }

  #warnIfFragile(job: Job): void {
    const { key, size, partSize, checksum } = job;
    if (checksum || partSize || size <= LARGE_FILE || this.limits.multipart || this.#warned.has(job)) return;
    if (job.file.kind === "piece") return;
    this.#warned.add(job);
    const message =
      `The server takes no multipart uploads, so ${key} goes as one stream and cannot resume. ` +
      "With --split SIZE, a failure costs one piece.";
    this.session.notify({ code: "cannot_resume", message, params: { key } });
  }
}
