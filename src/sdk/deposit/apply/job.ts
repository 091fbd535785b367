import { deleteDraft } from "../../endpoints/drafts.js";
import { indexLagOf } from "../../endpoints/own-records.js";
import { eitherSignal, sleep } from "../../http/retry.js";
import { toBody } from "../../metadata/body.js";
import { identityOf } from "../../metadata/identity.js";
import { writeRecordId } from "../../metadata/write.js";
import { isUnusedDraft } from "../../rules/status.js";
import type { WritingSession } from "../../session.js";
import { totalSize } from "../../transfer/size.js";
import type { TransferOptions } from "../../transfer/types.js";
import type { RepoRecord } from "../../wire/record.js";
import { writeBookmark } from "../bookmarks.js";
import { namedBody } from "../inspect/intent.js";
import type { Planned } from "../plan/prepare.js";
import { identityOfRecord } from "../resolve/records.js";
import { duplicateError, findOriginal, type Namesakes, searchNamesakes } from "./duplicates.js";
import { DepositRun, type RunOptions, type Stop } from "./run.js";

/** From this size on, duplicates are looked for during the upload too, so that one does not cost the whole upload. */
const LARGE_UPLOAD = 20_000_000;

/** What the caller wants to hear and do while one input is applied. */
export interface Hooks extends Pick<RunOptions, "onEvent" | "onProgress"> {
  /** Awaited as soon as the record's id is known. */
  onRecord?(record: RepoRecord): void | Promise<void>;
  /** Awaited after the draft that this run made was deleted again, as a duplicate. */
  onWithdrawn?(): Promise<void>;
  /** Called when nothing more will happen to this input. */
  onEnd?(job: Job): void;
}

/** What the jobs of one run share. */
export interface JobContext extends TransferOptions {
  user?: string;
  isAlone: boolean;
  /** The ids of the records that belong to some input, now or earlier. None is another input's duplicate. */
  accountedFor: Set<string>;
  /** The concept ids of the records that a search showed before anything was written. */
  seenBefore: ReadonlySet<string>;
}

/** One input being applied: the steps of its plan, with its bookmark, its id and the looks for duplicates around them. */
export class Job {
  readonly run: DepositRun;
  /** When this run created the draft, if it did. */
  madeAt: number | undefined;
  hasLookedForDuplicates = false;
  /** It is set once the job has ended, and is empty if all went well. */
  stop: Stop | undefined;
  /** True if the user has never said which record is meant, nor asked for a new one. */
  readonly #isGuess: boolean;

  constructor(
    private readonly session: WritingSession,
    readonly planned: Planned,
    readonly hooks: Hooks,
    private readonly context: JobContext,
  ) {
    const { intent, found } = planned;
    const isCertain = intent.new || intent.inPlace || found?.by === "name" || found?.by === "copy";
    this.#isGuess = !isCertain && (found?.bookmark ? Boolean(found.bookmark.guessed) : true);
    this.run = new DepositRun(session, planned);
  }

  get #mayBeDuplicate(): boolean {
    const wasSettledBefore = this.planned.wantsOwnRecord && this.madeAt === undefined;
    return this.#isGuess && this.planned.plan.target.kind === "draft" && !wasSettledBefore;
  }

  /** A run that leaves a draft looks for duplicates once. A run that publishes looks right before it does. */
  get needsLastLook(): boolean {
    return this.#mayBeDuplicate && (this.run.goesOut || (this.madeAt !== undefined && !this.hasLookedForDuplicates));
  }

  /** True if the server has stored the title or the creators in another spelling than ours. */
  get #isRespelt(): boolean {
    return identityOfRecord(this.run.current) !== identityOf(namedBody(this.planned.intent));
  }

  get #runOptions(): RunOptions {
    return { ...this.context, onEvent: this.hooks.onEvent, onProgress: this.hooks.onProgress };
  }

  /** Does all that can be undone. */
  async completeDraft(): Promise<Stop | undefined> {
    const { session, run } = this;
    const { intent, found } = this.planned;
    const { user, accountedFor, isAlone } = this.context;
    if (user && !found) await writeBookmark(session, user, intent, { guessed: this.#isGuess });
    const outdated = await run.open({ ...this.#runOptions, isTaken: (id) => accountedFor.has(id) });
    if (outdated) return outdated;
    const record = run.current;
    if (!found) this.madeAt = Date.now();
    accountedFor.add(record.id);
    await this.hooks.onRecord?.(record);
    if (user) await writeBookmark(session, user, intent, { record, guessed: this.#isGuess });

    // The first search went by our spelling, so it could not find a record that the server has spelt differently.
    // And once the id is in the record file, the record counts as certain, so it must be known to be no duplicate.
    const { idFile } = intent;
    const looksNow = idFile || (isAlone && !found && this.#isRespelt);
    const original = looksNow ? await this.#findOriginal({ thorough: idFile !== undefined }) : undefined;
    if (original) return this.#giveWay(original);
    if (!idFile) return this.#fill();

    const [{ id }, file] = [found?.record.is_published ? found.record : record, idFile.path];
    await writeRecordId(file, id);
    session.notify({ code: "id_written", message: `Wrote "record: ${id}" into ${file}.`, params: { id, file } });
    return idFile.inspectAgain ? { planAgain: { intent: await idFile.inspectAgain(id) } } : this.#fill();
  }

  /** Fills the draft. Where that saves time, it looks for duplicates meanwhile, and breaks off if it finds one. */
  async #fill(): Promise<Stop | undefined> {
    const { run, context } = this;
    const savesTime = totalSize(run.plan.uploads) >= LARGE_UPLOAD || (context.isAlone && !run.goesOut);
    const breakOff = new AbortController();
    const signal = eitherSignal(breakOff.signal, context.signal);
    const filling = run.fill({ ...this.#runOptions, signal });
    let original: RepoRecord | undefined;
    try {
      if (savesTime && this.madeAt !== undefined && !this.hasLookedForDuplicates) {
        await Promise.race([filling, sleep(indexLagOf(this.session), signal)]);
        // A failure of this look is left to the one that follows the upload.
        const looking = this.#findOriginal({ thorough: false, signal }).catch(() => undefined);
        original = await Promise.race([looking, filling.then(() => looking)]);
      }
      if (!original) await filling;
    } finally {
      breakOff.abort();
      await filling.catch(() => {});
    }
    return original && this.#giveWay(original);
  }

  /** Does what cannot be undone, unless the `namesakes` show the draft to be a duplicate. */
  async release(namesakes: Namesakes | undefined): Promise<Stop> {
    const original = namesakes && (await this.#findOriginal({ thorough: this.run.goesOut, namesakes }));
    if (original) return this.#giveWay(original);
    // A long outage may lie between two attempts to publish.
    const beforeRetry = async () => {
      const late = await this.#findOriginal({ thorough: true });
      if (late) throw (await this.#giveWay(late)).error;
    };
    return (await this.run.release({ ...this.#runOptions, beforeRetry })) ?? {};
  }

  /** The record of which this job's draft is a duplicate, if any. It searches, unless `namesakes` are given. */
  async #findOriginal(look: { thorough: boolean; signal?: AbortSignal; namesakes?: Namesakes }) {
    if (!this.#mayBeDuplicate) return undefined;
    const { session, run, madeAt } = this;
    const { accountedFor, seenBefore, signal } = this.context;
    const isKnown = ({ id, parent }: RepoRecord) =>
      accountedFor.has(id) || Boolean(this.planned.wantsOwnRecord && seenBefore.has(parent.id));
    const options = { madeAt, signal, isKnown, ...look };
    const namesakes = look.namesakes ?? (await searchNamesakes(session, [run.current], options));
    const original = await findOriginal(session, run.current, namesakes, options);
    this.hasLookedForDuplicates = true;
    return original;
  }

  /** Deletes the draft if this run made it. The original is worth a new plan if the first search would have chosen it. */
  async #giveWay(original: RepoRecord): Promise<Stop> {
    const own = this.run.current;
    const error = duplicateError(own, original, this.madeAt !== undefined);
    if (this.madeAt === undefined) return { error };
    await deleteDraft(this.session, own, this.context);
    await this.hooks.onWithdrawn?.();
    if (!isUnusedDraft(original) && !this.#isRespelt) return { error };

    // The original is compared with the title and the creators as the server spells them.
    const { intent } = this.planned;
    const { title, creators } = toBody(own).metadata;
    const patch = { ...intent.input.patch, metadata: { ...intent.input.patch.metadata, title, creators } };
    const respelt = { ...intent, input: { ...intent.input, patch } };
    return { error, planAgain: { intent: respelt, found: { record: original, by: "title" } } };
  }
}
