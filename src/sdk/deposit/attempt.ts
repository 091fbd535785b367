import { whoAmI } from "../endpoints/me.js";
import { findSameIdentity, identityOf, indexLagOf, isUnusedDraft, untilIndexed } from "../endpoints/own-records.js";
import { AbortedError, InputError, NetworkError, RepoError } from "../errors.js";
import { eitherSignal, sleep } from "../http/retry.js";
import { applyPatch, toBody } from "../metadata/index.js";
import { recordUrl } from "../rules/index.js";
import type { Session } from "../session.js";
import { withLock } from "../state/lock.js";
import { hashFirstParts, type TransferEvent, totalSize } from "../transfer/index.js";
import type { RepoRecord } from "../wire/record.js";
import { type DepositRun, isReleasing, PlanOutdated } from "./apply.js";
import { bookmarkKeys, writeBookmark } from "./bookmarks.js";
import { DuplicateFound, lookForDuplicates, withdraw } from "./duplicates.js";
import { type Found, findRecord } from "./find.js";
import { blankBody, type Intent, namedBody, readIntent } from "./intent.js";
import { Lookups } from "./lookups.js";
import { prepareDeposit } from "./prepare.js";
import type { DepositOptions, DepositOutcome, DepositPreview, DepositResult } from "./types.js";
import { assertIdWritable, isAmongFiles, recordFileFor, writeId } from "./write-id.js";

/** From this size on, duplicates are looked for during the upload too, so that one does not cost the whole upload. */
const LARGE_UPLOAD = 20_000_000;
const MOST_ATTEMPTS = 4;

/** What one attempt at a deposit starts from. */
interface Start {
  intent: Intent;
  /** The record file that is still to get the id. */
  idFile?: string;
  /** The rest is what an earlier attempt has learnt. */
  found?: Found;
  nextVersionId?: string;
  /** Set if the user has agreed to this plan already. */
  agreedOutcome?: DepositOutcome;
}

/** Ends an attempt that has learnt something which changes its plan. */
class StartOver extends Error {
  constructor(readonly start: Start) {
    super("The deposit has to be planned again.");
  }
}

/** Checks the input and the token, finds the record, plans, and applies the plan. */
export async function runDeposit(session: Session, options: DepositOptions): Promise<DepositResult | DepositPreview> {
  const intent = await readIntent(session, options);
  try {
    const idFile = options.writeId ? await recordFileFor(options) : undefined;
    const { id: user } = await whoAmI(session, options);
    const start = { intent, idFile };
    if (options.dryRun) return await attemptUntilDone(session, user, start, options);
    const key = bookmarkKeys(user, intent)[0] ?? [user, intent.record ?? intent.input.patch.metadata?.title ?? ""];
    const work = (signal: AbortSignal) => attemptUntilDone(session, user, start, { ...options, signal });
    return await withLock(session, ["deposit", ...key], work, options);
  } finally {
    await intent.sources.close();
  }
}

async function attemptUntilDone(session: Session, user: string, first: Start, options: DepositOptions) {
  let start = first;
  for (let attempts = 0; attempts < MOST_ATTEMPTS; attempts++) {
    try {
      return await new Attempt(session, user, start, options).run();
    } catch (error) {
      if (!(error instanceof StartOver)) throw error;
      start = error.start;
    }
  }
  throw new PlanOutdated();
}

/** One plan and its application, with what a single deposit adds to them: bookmarks, the look for duplicates and the id. */
class Attempt {
  readonly #intent: Intent;
  #found: Found | undefined;
  /** When this attempt created its draft, if it did. */
  #madeAt: number | undefined;
  #lookedForDuplicates = false;
  #idToWrite: string | undefined;
  /** Ends the hashing that fills the wait for the checks. */
  readonly #stopHashing = new AbortController();

  constructor(
    private readonly session: Session,
    private readonly user: string,
    private readonly start: Start,
    private readonly options: DepositOptions,
  ) {
    this.#intent = start.intent;
    this.#idToWrite = start.idFile;
  }

  async run(): Promise<DepositResult | DepositPreview> {
    const { options, start } = this;
    let run: DepositRun | undefined;
    try {
      run = await this.#prepare();
      const { target, body, uploads, ...shown } = run.plan;
      if (!start.agreedOutcome) await options.onPlan?.(shown);
      if (options.dryRun) return run.preview();
      await this.#apply(run);
    } catch (error) {
      throw await this.#afterFailure(error, run);
    } finally {
      this.#stopHashing.abort();
    }
    if (!run.plan.steps.some(isReleasing)) await this.#noteChangedSources();
    await this.#waitUntilFindable(run);
    return { ...run.result(), outcome: start.agreedOutcome ?? run.plan.outcome };
  }

  async #prepare(): Promise<DepositRun> {
    const { session, options, start } = this;
    const intent = this.#intent;
    const lookups = new Lookups(session);
    // A record that has to be searched for is most likely new, so a new one's checks and hashing run beside the search.
    const onSearch = () => {
      const blank = blankBody(session.profile);
      lookups.vocabularies(applyPatch(blank, intent.input.patch), blank, options).catch(() => {});
      if (intent.input.community) lookups.community(intent.input.community, options);
      if (options.dryRun) return;
      void hashFirstParts(session, intent.files, { ...options, signal: this.#stopHashing.signal });
    };
    this.#found = start.found ?? (await findRecord(session, this.user, intent, { ...options, onSearch }));
    if (this.#found) this.#stopHashing.abort();
    const { nextVersionId } = start;
    const run = await prepareDeposit(session, intent, { ...options, found: this.#found, lookups, nextVersionId });
    const fileNamesIt = intent.record !== undefined && intent.record === intent.input.record;
    if (fileNamesIt) this.#idToWrite = undefined;
    if (this.#idToWrite) await assertIdWritable(this.#idToWrite, intent, run.plan.target);
    return run;
  }

  /** Whether nobody has ever said which record is meant. */
  get #isGuess(): boolean {
    const found = this.#found;
    if (this.#intent.new || found?.by === "name") return false;
    return found?.bookmark ? Boolean(found.bookmark.guessed) : true;
  }

  #mayBeDuplicate({ plan }: DepositRun): boolean {
    return this.#isGuess && plan.target.kind === "draft";
  }

  async #apply(run: DepositRun): Promise<void> {
    const { session, options } = this;
    if (!this.#found) await writeBookmark(session, this.user, this.#intent, { guessed: this.#isGuess });
    await this.#complete(run);
    if (run.plan.steps.some(isReleasing)) {
      const beforeRelease = () => this.#lookForDuplicates(run, true, options.signal);
      await run.release({ ...options, beforeRelease });
    } else if (this.#madeAt !== undefined && !this.#lookedForDuplicates) {
      await this.#lookForDuplicates(run, false, options.signal);
    }
  }

  /** Fills the draft. Beside the upload it looks for duplicates, and breaks the upload off if it finds one. */
  async #complete(run: DepositRun): Promise<void> {
    const { session, options } = this;
    const duplicateFound = new AbortController();
    const finished = new AbortController();
    const failed = new AbortController();
    let watching: Promise<void> | undefined;
    const watch = async () => {
      await sleep(indexLagOf(session), eitherSignal(finished.signal, options.signal));
      await this.#lookForDuplicates(run, false, eitherSignal(failed.signal, options.signal));
    };
    const onRecord = async (record: RepoRecord) => {
      await this.#onRecord(run, record);
      if (!this.#shouldLookDuringUpload(run)) return;
      // Any other failure of this look is left to the one that follows the upload.
      watching = watch().catch((error) => {
        if (error instanceof DuplicateFound) duplicateFound.abort(error);
      });
    };
    const onProgress = (event: TransferEvent) => {
      if (event.type === "started") this.#stopHashing.abort();
      options.onProgress?.(event);
    };
    const signal = eitherSignal(duplicateFound.signal, options.signal);
    try {
      await run.complete({ ...options, onRecord, onProgress, signal });
    } catch (error) {
      failed.abort();
      if (!duplicateFound.signal.aborted) throw error;
    } finally {
      finished.abort();
      await watching;
    }
    duplicateFound.signal.throwIfAborted();
  }

  /**
   * A run that leaves a draft looks once, and doing so now saves time at the end. A run that publishes looks right
   * before it does, so an earlier look is worth its request only if it can save a large upload.
   */
  #shouldLookDuringUpload({ plan }: DepositRun): boolean {
    if (this.#madeAt === undefined) return false;
    return !plan.steps.some(isReleasing) || totalSize(plan.uploads) >= LARGE_UPLOAD;
  }

  async #onRecord(run: DepositRun, record: RepoRecord): Promise<void> {
    const { session, options } = this;
    const intent = this.#intent;
    if (!this.#found) this.#madeAt = Date.now();
    if (!this.start.agreedOutcome) options.onEvent?.({ type: "record", id: record.id, url: recordUrl(record) });
    await writeBookmark(session, this.user, intent, { record, guessed: this.#isGuess });
    // The first search went by our spelling, so it could not find a record that the server has spelt differently.
    if (this.#madeAt !== undefined && this.#isRespelt(record))
      await this.#lookForDuplicates(run, false, options.signal);

    const file = this.#idToWrite;
    if (!file) return;
    this.#idToWrite = undefined;
    // From now on the record counts as certain, so it must be known to be no duplicate.
    await this.#lookForDuplicates(run, true, options.signal);
    const { id } = this.#found?.record.is_published ? this.#found.record : record;
    await writeId(session, file, id);
    if (!(await isAmongFiles(file, intent))) return;
    // The record file is one of the files to upload, and has just changed.
    const reread = await readIntent(session, { ...options, new: false, record: id });
    throw new StartOver({ intent: reread, agreedOutcome: run.plan.outcome });
  }

  #isRespelt(record: RepoRecord): boolean {
    return identityOf(toBody(record)) !== identityOf(namedBody(this.#intent));
  }

  async #lookForDuplicates(run: DepositRun, thorough: boolean, signal: AbortSignal | undefined): Promise<void> {
    if (!run.record || !this.#mayBeDuplicate(run)) return;
    await lookForDuplicates(this.session, run.record, { madeAt: this.#madeAt, thorough, signal });
    this.#lookedForDuplicates = true;
  }

  /** A draft can be completed by the next run, so a folder that has changed is only worth a notice. */
  async #noteChangedSources(): Promise<void> {
    await this.#intent.sources.assertCurrent(this.options).catch((error) => {
      if (!(error instanceof InputError)) throw error;
      const { code, message, hint, params } = error;
      this.session.notify({ code, message, hint, params });
    });
  }

  /** Cleans up after a failure, and returns what to throw. */
  async #afterFailure(error: unknown, run: DepositRun | undefined): Promise<unknown> {
    const intent = this.#intent;
    if (error instanceof PlanOutdated)
      return new StartOver({ intent, idFile: this.#idToWrite, nextVersionId: error.nextVersionId });
    if (error instanceof RepoError && error.code === "superseded_draft") {
      // It is not deleted, because the server would then forget the other draft as well.
      const hint = "It is left as it is, and can be deleted once the new version is published.";
      this.session.notify({ code: "draft_left_behind", message: error.message, hint });
      return new StartOver({ intent, idFile: this.#idToWrite });
    }
    if (error instanceof DuplicateFound && this.#madeAt !== undefined) return this.#giveWay(error);
    if (error instanceof RepoError) error.recordId ??= (run?.record ?? this.#found?.record)?.id;
    if (error instanceof StartOver || !run?.record) return error;
    if (intent.new) {
      this.session.notify({
        code: "new_once",
        message: `Draft ${run.record.id} was made.`,
        hint: "To continue it, name it with `record` in place of `new`, which would start another record.",
        params: { id: run.record.id },
      });
    }
    if (!(error instanceof NetworkError || error instanceof AbortedError)) await this.#waitUntilFindable(run);
    return error;
  }

  /** Deletes the draft that this attempt made. It goes on with the original if the first search would have chosen that. */
  async #giveWay(duplicate: DuplicateFound): Promise<unknown> {
    const { own, original } = duplicate;
    const withdrawn = await withdraw(this.session, duplicate, this.options);
    if (!isUnusedDraft(original) && !this.#isRespelt(own)) return withdrawn;
    const message = `Record ${original.id} has the same title and creators, so draft ${own.id} was deleted again.`;
    this.session.notify({ code: "duplicate_deleted", message });
    const intent = this.#isRespelt(own) ? inSpellingOf(own, this.#intent) : this.#intent;
    return new StartOver({ intent, idFile: this.start.idFile, found: { record: original, by: "title" } });
  }

  /** The next run may have no local state, and must find this record by searching. So a quick run waits until it can. */
  async #waitUntilFindable(run: DepositRun): Promise<void> {
    const { session, options } = this;
    const { record, indexedWriteAt } = run;
    const lagMs = indexLagOf(session);
    if (!record || this.#intent.record !== undefined || Date.now() - indexedWriteAt >= lagMs) return;
    const signal = eitherSignal(AbortSignal.timeout(2 * lagMs), options.signal);
    const search = async () => {
      const hits = await findSameIdentity(session, record, { signal });
      return hits.find((hit) => hit.id === record.id && hit.is_published === record.is_published);
    };
    try {
      if (!this.#lookedForDuplicates) await untilIndexed(indexedWriteAt, search, { signal, lagMs });
      // The draft was findable already. Publishing takes it out of the index only until the next refresh.
      else if (record.is_published) await sleep(lagMs / 2, signal);
    } catch {
      // The deposit's own result matters more than a failure here.
    }
  }
}

/** The input with its title and creators as the server has stored them. */
function inSpellingOf(stored: RepoRecord, intent: Intent): Intent {
  const { input } = intent;
  const { title, creators } = toBody(stored).metadata;
  const patch = { ...input.patch, metadata: { ...input.patch.metadata, title, creators } };
  return { ...intent, input: { ...input, patch } };
}
