// A single deposit: the engine's steps for a list of one, repeated if applying learns something that changes the plan.
import { option } from "../advice.js";
import { whoAmI } from "../endpoints/me.js";
import { indexLagOf, publishingGapOf, searchOwn, untilIndexed } from "../endpoints/own-records.js";
import { InputError, NetworkError } from "../errors.js";
import { eitherSignal, sleep } from "../http/retry.js";
import { applyPatch } from "../metadata/body.js";
import { storedIdentityQuery } from "../metadata/identity.js";
import { recordUrl } from "../rules/record-details.js";
import type { CallOptions, Session, WritingSession } from "../session.js";
import { withLock } from "../state/lock.js";
import { apply } from "./apply/apply.js";
import type { Hooks, Job } from "./apply/job.js";
import { outdatedError } from "./apply/run.js";
import { bookmarkKeys } from "./bookmarks.js";
import { blankBody, type Intent, inspect } from "./inspect/intent.js";
import { Lookups } from "./plan/lookups.js";
import { shownPart } from "./plan/plan.js";
import { allPlanned, prepare } from "./plan/prepare.js";
import type { Input } from "./resolve/types.js";
import { previewOf } from "./result.js";
import type { DepositOptions, DepositOutcome, DepositPreview, DepositResult } from "./types.js";

const MAX_ATTEMPTS = 4;

export interface AttemptOptions extends DepositOptions, Pick<Hooks, "onRecord"> {
  user: string;
}

/** Inspects the input, checks the token, and deposits. */
export async function runDeposit(session: WritingSession, options: DepositOptions) {
  return depositInspected(session, await inspect(session, options), options);
}

export async function depositInspected(session: WritingSession, intent: Intent, options: DepositOptions) {
  try {
    const { id: user } = await whoAmI(session, options);
    const work = (signal?: AbortSignal) => depositInput(session, { intent }, { ...options, user, signal });
    const key = bookmarkKeys(user, intent)[0] ?? [user, intent.record ?? intent.input.patch.metadata?.title ?? ""];
    return await (options.dryRun ? work(options.signal) : withLock(session, ["deposit", ...key], work, options));
  } finally {
    await intent.sources.close();
  }
}

export async function depositInput(
  session: WritingSession,
  first: Input,
  options: AttemptOptions,
): Promise<DepositResult | DepositPreview> {
  let input = first;
  /** Set if the user has agreed to a plan that is made again only because the id was written into one of its files. */
  let agreedOutcome: DepositOutcome | undefined;
  for (let attempts = 0; attempts < MAX_ATTEMPTS; attempts++) {
    const job = await attempt(session, input, options, agreedOutcome !== undefined);
    if ("dry_run" in job) return job;
    const { run, stop: { error, planAgain } = {} } = job;
    if (planAgain) {
      // A superseded draft is not deleted, because the server would then forget the other one as well.
      const code = error?.code === "superseded_draft" ? "draft_left_behind" : "duplicate_deleted";
      if (error && error.code !== "changed_meanwhile") session.notify({ code, message: error.message });
      agreedOutcome = error ? undefined : run.plan.outcome;
      input = { ...input, found: undefined, ...planAgain };
      continue;
    }
    if (!error && !run.goesOut) await noteChangedSources(session, input.intent, options);
    const leftRecord = !(error instanceof NetworkError) && error?.code !== "duplicate_record";
    if (leftRecord && input.intent.record === undefined) await waitUntilFindable(session, job, options);
    if (error) throw error;
    return { ...run.result(), outcome: agreedOutcome ?? run.plan.outcome };
  }
  throw outdatedError();
}

async function attempt(session: WritingSession, input: Input, options: AttemptOptions, isAgreed: boolean) {
  const { intent } = input;
  const lookups = new Lookups(session);
  // A record that has to be searched for is most likely new, so a new one's checks run beside the search.
  const onSearch = () => {
    const blank = blankBody(session.profile);
    lookups.vocabularies(applyPatch(blank, intent.input.patch), blank, options).catch(() => {});
    if (intent.input.community) lookups.community(intent.input.community, options);
  };
  let recordId: string | undefined;
  const hooks: Hooks = {
    onEvent: options.onEvent,
    onProgress: options.onProgress,
    onRecord(record) {
      recordId = record.id;
      if (!isAgreed) options.onEvent?.({ type: "record", id: record.id, url: recordUrl(record) });
      return options.onRecord?.(record);
    },
  };
  let hasSucceeded = false;
  try {
    const prepared = await prepare(session, [input], { ...options, lookups, onSearch, onProgress: hooks.onProgress });
    const [{ plan }] = allPlanned(prepared);
    if (!isAgreed) await options.onPlan?.(shownPart(plan));
    if (options.dryRun) return previewOf(plan);
    const [job] = (await apply(session, prepared, { ...options, hooksFor: () => hooks })) as [Job];
    hasSucceeded = !job.stop?.error;
    return job;
  } finally {
    if (options.new && recordId && !hasSucceeded) {
      const hint = `To continue, give ${option("record", recordId)} in place of ${option("new")}, which would start another record.`;
      session.notify({ code: "new_once", message: `Draft ${recordId} was made.`, hint, params: { id: recordId } });
    }
  }
}

/** A draft can be completed by the next run, so a folder that has changed is only worth a notice. */
async function noteChangedSources(session: Session, { sources }: Intent, options: CallOptions): Promise<void> {
  await sources.assertCurrent(options).catch((error) => {
    if (!(error instanceof InputError)) throw error;
    const { code, message, hint, params } = error;
    session.notify({ code, message, hint, params });
  });
}

/** The next run may have no local state, and must find this record by searching. So a quick run waits until it can. */
async function waitUntilFindable(session: Session, job: Job, options: CallOptions): Promise<void> {
  const { record, indexedWriteAt } = job.run;
  const lagMs = indexLagOf(session);
  if (!record || Date.now() - indexedWriteAt >= lagMs) return;
  const signal = eitherSignal(AbortSignal.timeout(2 * lagMs), options.signal);
  const search = async () => {
    const hits = await searchOwn(session, storedIdentityQuery(record), { signal });
    return hits.find((hit) => hit.id === record.id && hit.is_published === record.is_published);
  };
  try {
    if (!job.hasLookedForDuplicates) await untilIndexed(session, indexedWriteAt, search, { signal });
    // The draft was findable already, so the record is missing only for a moment.
    else if (record.is_published) await sleep(publishingGapOf(session), signal);
  } catch {
    // The deposit's own result matters more than a failure here.
  }
}
