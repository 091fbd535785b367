// The apply step is the only one that writes. It completes all drafts, then looks for duplicates, and only then does
// what cannot be undone.
import { deleteDraft } from "../../endpoints/drafts.js";
import { identityOf, indexLagOf, isUnusedDraft } from "../../endpoints/own-records.js";
import { AbortedError, AuthError, InputError, NetworkError, RepoError, systemCode } from "../../errors.js";
import { eitherSignal, sleep } from "../../http/retry.js";
import { inParallel } from "../../in-parallel.js";
import { toBody, writeRecordId } from "../../metadata/index.js";
import type { WritingSession } from "../../session.js";
import { type TransferOptions, totalSize } from "../../transfer/index.js";
import type { RepoRecord } from "../../wire/record.js";
import { writeBookmark } from "../bookmarks.js";
import { type Intent, namedBody } from "../inspect/intent.js";
import type { Planned, Prepared } from "../plan/prepare.js";
import { identityOfRecord } from "../resolve/search.js";
import type { Input, ResolveOptions } from "../resolve/types.js";
import { duplicateError, findOriginal, type Namesakes, searchNamesakes } from "./duplicates.js";
import { DepositRun, type RunHooks, type Stop } from "./run.js";

/** From this size on, duplicates are looked for during the upload too, so that one does not cost the whole upload. */
const LARGE_UPLOAD = 20_000_000;
/** After so many inputs in a row have failed for want of a line or a token, the rest are not tried. */
const MAX_FAILURES_IN_A_ROW = 8;

/** What the caller wants to hear and do while one input is applied. */
export interface Hooks extends RunHooks {
  /** Awaited as soon as the record's id is known. */
  onRecord?(record: RepoRecord): void | Promise<void>;
  /** Awaited after the draft that this run made was deleted again, as a duplicate. */
  onWithdrawn?(): Promise<void>;
  /** Called when nothing more will happen to this input. */
  onEnd?(ending: Ending): void;
}

export interface ApplyOptions<Given extends Input>
  extends TransferOptions,
    Pick<ResolveOptions, "user" | "atOnce" | "leftBehind"> {
  hooksFor?(planned: Planned<Given>): Hooks;
  onPhase?(phase: "drafting" | "releasing", inputs: number): void;
  onAdvanced?(): void;
}

export interface Ending extends Stop {
  run: DepositRun;
  /** True if a look for duplicates has waited for the index to show the record. */
  wasIndexed?: boolean;
}

interface Job {
  planned: Planned;
  run: DepositRun;
  hooks: Hooks;
  /** When this run created the draft, if it did. */
  madeAt?: number;
  hasLooked?: boolean;
  ending?: Ending;
}

/** Applies the plans, and returns how each has ended, in the same order. A failure of one does not stop the others. */
export async function apply<Given extends Input>(
  session: WritingSession,
  prepared: Prepared<Given>,
  options: ApplyOptions<Given>,
) {
  const jobs = prepared.planned.map((planned): Job => {
    return { planned, run: new DepositRun(session, planned), hooks: options.hooksFor?.(planned) ?? {} };
  });
  await new Application(session, prepared, options).run(jobs);
  return jobs.flatMap(({ ending }) => ending ?? []);
}

/** True if the user has never said which record is meant, nor asked for a new one. */
function isGuess({ intent, found }: Input): boolean {
  if (intent.new || intent.inPlace || found?.by === "name" || found?.by === "copy") return false;
  return found?.bookmark ? Boolean(found.bookmark.guessed) : true;
}

function mayBeDuplicate({ planned, madeAt }: Job): boolean {
  const wasSettledBefore = planned.wantsOwnRecord && madeAt === undefined;
  return isGuess(planned) && planned.plan.target.kind === "draft" && !wasSettledBefore;
}

/** A run that leaves a draft looks for duplicates once. A run that publishes looks right before it does. */
function needsLastLook(job: Job): boolean {
  return mayBeDuplicate(job) && (job.run.goesOut || (job.madeAt !== undefined && !job.hasLooked));
}

class Application {
  /** The ids of the records that belong to some input, now or earlier. None is another input's duplicate. */
  readonly #accountedFor: Set<string>;
  readonly #conceptsSeenBefore: Set<string>;
  readonly #isAlone: boolean;
  #failuresInARow: RepoError[] = [];

  constructor(
    private readonly session: WritingSession,
    { resolution: { inputs, hits } }: Prepared,
    private readonly options: Omit<ApplyOptions<Input>, "hooksFor">,
  ) {
    this.#accountedFor = new Set([
      ...inputs.flatMap(({ found }) => found?.record.id ?? []),
      ...(options.leftBehind ?? []),
    ]);
    this.#conceptsSeenBefore = new Set(hits.map(({ parent }) => parent.id));
    this.#isAlone = inputs.length === 1;
  }

  async run(jobs: readonly Job[]): Promise<void> {
    const { session, options } = this;
    const drafted = await this.#phase("drafting", jobs, (job) => this.#completeDraft(job));
    const thorough = drafted.some(({ run }) => run.goesOut);
    let search: Promise<Namesakes> | undefined;
    const searchOnce = () => {
      const drafts = drafted.filter(needsLastLook).map(({ run }) => run.current);
      const madeAt = Math.max(...drafted.map((job) => job.madeAt ?? 0));
      return searchNamesakes(session, drafts, { madeAt, thorough, signal: options.signal });
    };
    await this.#phase(thorough ? "releasing" : undefined, drafted, async (job) => {
      if (needsLastLook(job)) search ??= searchOnce();
      const namesakes = needsLastLook(job) ? await search?.catch(throwCopy) : undefined;
      return (await this.#release(job, namesakes)) ?? {};
    });
  }

  /** Does `work` for each job. A job ends if its work fails or returns a `Stop`, and the others are returned. */
  async #phase(
    name: "drafting" | "releasing" | undefined,
    jobs: readonly Job[],
    work: (job: Job) => Promise<Stop | undefined>,
  ) {
    // Inputs whose drafts are complete get their turn, even if the last ones before them all failed.
    this.#failuresInARow = [];
    if (name) this.options.onPhase?.(name, jobs.length);
    await inParallel(jobs, this.options, async (job) => {
      const hasWork = job.planned.plan.steps.length > 0;
      const stop = (hasWork ? this.#putOff() : undefined) ?? (await work(job).catch((thrown) => asStop(thrown, job)));
      const { error } = stop ?? {};
      const mayHitAll = error instanceof NetworkError || (error instanceof AuthError && /token/.test(error.code));
      if (mayHitAll) this.#failuresInARow.push(error);
      else if (hasWork && !error) this.#failuresInARow = [];
      if (name) this.options.onAdvanced?.();
      if (!stop) return;
      job.ending = { ...stop, run: job.run, wasIndexed: job.hasLooked };
      job.hooks.onEnd?.(job.ending);
    });
    return jobs.filter((job) => !job.ending);
  }

  #putOff(): Stop | undefined {
    const last = this.#failuresInARow[MAX_FAILURES_IN_A_ROW - 1];
    if (!last) return undefined;
    const Kind = last instanceof AuthError ? AuthError : NetworkError;
    return {
      error: new Kind(
        "row_put_off",
        `This was put off, because ${MAX_FAILURES_IN_A_ROW} before it failed: ${last.message}`,
      ),
    };
  }

  async #completeDraft(job: Job): Promise<Stop | undefined> {
    const { session, options } = this;
    const { planned, run, hooks } = job;
    const bookmark = (record?: RepoRecord) =>
      options.user && writeBookmark(session, options.user, planned.intent, { record, guessed: isGuess(planned) });
    if (!planned.found) await bookmark();
    const outdated = await run.open({ ...options, ...hooks, isTaken: (id) => this.#accountedFor.has(id) });
    if (outdated) return outdated;
    const record = run.current;
    if (!planned.found) job.madeAt = Date.now();
    this.#accountedFor.add(record.id);
    await hooks.onRecord?.(record);
    await bookmark(record);

    // The first search went by our spelling, so it could not find a record that the server has spelt differently.
    // And once the id is in the record file, the record counts as certain, so it must be known to be no duplicate.
    const { idFile } = planned.intent;
    const looksNow = idFile !== undefined || (this.#isAlone && job.madeAt !== undefined && isRespelt(job));
    const original = looksNow ? await this.#look(job, idFile !== undefined, options.signal) : undefined;
    if (original) return this.#giveWay(job, original);
    if (!idFile) return this.#fill(job);

    const { id } = planned.found?.record.is_published ? planned.found.record : record;
    await writeRecordId(idFile.path, id);
    session.notify({
      code: "id_written",
      message: `Wrote "record: ${id}" into ${idFile.path}.`,
      params: { id, file: idFile.path },
    });
    return idFile.inspectAgain ? { planAgain: { intent: await idFile.inspectAgain(id) } } : this.#fill(job);
  }

  /** Fills the draft. Where that saves time, it looks for duplicates meanwhile, and breaks off if it finds one. */
  async #fill(job: Job): Promise<Stop | undefined> {
    const { session, options } = this;
    const { planned, run, hooks } = job;
    const worthLooking = totalSize(planned.plan.uploads) >= LARGE_UPLOAD || (this.#isAlone && !run.goesOut);
    const breakOff = new AbortController();
    const signal = eitherSignal(breakOff.signal, options.signal);
    const filling = run.fill({ ...options, ...hooks, signal });
    let original: RepoRecord | undefined;
    try {
      if (worthLooking && job.madeAt !== undefined && !job.hasLooked) {
        await Promise.race([filling, sleep(indexLagOf(session), signal)]);
        // A failure of this look is left to the one that follows the upload.
        const looking = this.#look(job, false, signal).catch(() => undefined);
        original = await Promise.race([looking, filling.then(() => looking)]);
      }
      if (!original) await filling;
    } finally {
      breakOff.abort();
      await filling.catch(() => {});
    }
    return original && this.#giveWay(job, original);
  }

  async #release(job: Job, namesakes: Namesakes | undefined): Promise<Stop | undefined> {
    const { signal } = this.options;
    const original = namesakes && (await this.#look(job, job.run.goesOut, signal, namesakes));
    if (original) return this.#giveWay(job, original);
    // A long outage may lie between two attempts to publish.
    const beforeRetry = async () => {
      const late = await this.#look(job, true, signal);
      if (late) throw (await this.#giveWay(job, late)).error;
    };
    return job.run.release({ ...job.hooks, signal, beforeRetry });
  }

  /** The record of which the job's draft is a duplicate, if any. It searches, unless `namesakes` are given. */
  async #look(job: Job, thorough: boolean, signal: AbortSignal | undefined, namesakes?: Namesakes) {
    if (!mayBeDuplicate(job)) return undefined;
    const { session } = this;
    const { planned, run, madeAt } = job;
    const isKnown = ({ id, parent }: RepoRecord) =>
      this.#accountedFor.has(id) || Boolean(planned.wantsOwnRecord && this.#conceptsSeenBefore.has(parent.id));
    const options = { madeAt, thorough, signal, isKnown };
    const hits = namesakes ?? (await searchNamesakes(session, [run.current], options));
    const original = await findOriginal(session, run.current, hits, options);
    job.hasLooked = true;
    return original;
  }

  /** Deletes the draft if this run made it. The original is worth a new plan if the first search would have chosen it. */
  async #giveWay(job: Job, original: RepoRecord): Promise<Stop> {
    const { planned, run, hooks, madeAt } = job;
    const error = duplicateError(run.current, original, madeAt !== undefined);
    if (madeAt === undefined) return { error };
    await deleteDraft(this.session, run.current, this.options);
    await hooks.onWithdrawn?.();
    if (!isUnusedDraft(original) && !isRespelt(job)) return { error };
    const intent = inSpellingOf(run.current, planned.intent);
    return { error, planAgain: { intent, found: { record: original, by: "title" } } };
  }
}

function isRespelt({ planned, run }: Job): boolean {
  return identityOfRecord(run.current) !== identityOf(namedBody(planned.intent));
}

/** The input with its title and creators as the server has stored them. */
function inSpellingOf(stored: RepoRecord, intent: Intent): Intent {
  const { input } = intent;
  const { title, creators } = toBody(stored).metadata;
  const patch = { ...input.patch, metadata: { ...input.patch.metadata, title, creators } };
  return { ...intent, input: { ...input, patch } };
}

/** An expected failure ends only its own input. An interruption or a fault of ours ends the whole run. */
function asStop(thrown: unknown, { run, planned }: Job): Stop {
  const isFileError = thrown instanceof Error && systemCode(thrown) && "path" in thrown;
  const error = isFileError ? new InputError("file_error", thrown.message, { cause: thrown }) : thrown;
  if (error instanceof RepoError) error.recordId ??= (run.record ?? planned.found?.record)?.id;
  if (!(error instanceof RepoError) || error instanceof AbortedError) throw error;
  return { error };
}

/** Each input gets an error of its own, since an error carries the id of its input's record. */
function throwCopy(error: unknown): never {
  if (!(error instanceof NetworkError || error instanceof AuthError)) throw error;
  throw new (error instanceof AuthError ? AuthError : NetworkError)(error.code, error.message, error);
}
