// The apply step is the only one that writes. It completes all drafts, then looks for duplicates, and only then does
// what cannot be undone.
import { AbortedError, AuthError, InputError, NetworkError, RepoError, systemCode } from "../../errors.js";
import { groupBy } from "../../group-by.js";
import { inParallel, isAboutInput } from "../../in-parallel.js";
import type { WritingSession } from "../../session.js";
import type { Planned, Prepared, PrepareOptions } from "../plan/prepare.js";
import type { Input } from "../resolve/types.js";
import { type Namesakes, searchNamesakes } from "./duplicates.js";
import { type Hooks, Job } from "./job.js";
import type { Stop } from "./run.js";

/** After so many inputs in a row have failed for want of a line or a token, the rest are not tried. */
const MAX_FAILURES_IN_A_ROW = 8;

interface ApplyOptions<Given extends Input> extends PrepareOptions {
  hooksFor?(planned: Planned<Given>): Hooks;
  onPhase?(phase: "drafting" | "releasing", inputs: number): void;
}

/** Applies the plans, and returns their jobs in the same order. A failure of one does not stop the others. */
export async function apply<Given extends Input>(
  session: WritingSession,
  { planned, inputs, hits }: Prepared<Given>,
  { hooksFor, onPhase, ...options }: ApplyOptions<Given>,
): Promise<Job[]> {
  const accountedFor = new Set(
    [inputs.flatMap(({ found }) => found?.record.id ?? []), options.leftBehind ?? []].flat(),
  );
  const seenBefore = new Set(hits.map(({ parent }) => parent.id));
  const context = { ...options, accountedFor, seenBefore, isAlone: inputs.length === 1 };
  const jobs = planned.map((each) => new Job(session, each, hooksFor?.(each) ?? {}, context));

  onPhase?.("drafting", jobs.length);
  await advance(jobs, options, (job) => job.completeDraft());

  const drafted = jobs.filter(({ stop }) => !stop);
  const thorough = drafted.some(({ run }) => run.goesOut);
  const drafts = drafted.filter((job) => job.needsLastLook).map(({ run }) => run.current);
  const madeAt = Math.max(...drafted.map((job) => job.madeAt ?? 0));
  let search: Promise<Namesakes> | undefined;
  if (thorough) onPhase?.("releasing", drafted.length);
  await advance(drafted, thorough ? options : { ...options, onAdvanced: undefined }, async (job) => {
    if (!job.needsLastLook) return job.release(undefined);
    search ??= searchNamesakes(session, drafts, { madeAt, thorough, signal: options.signal });
    return job.release(await search.catch((error) => Promise.reject(isAboutLine(error) ? copyOf(error) : error)));
  });
  return jobs;
}

/** Does `work` for each job, side by side. A job ends if its work fails or returns a `Stop`. */
async function advance(jobs: readonly Job[], options: PrepareOptions, work: (job: Job) => Promise<Stop | undefined>) {
  let failuresInARow: RepoError[] = [];
  const advanceOne = async (job: Job) => {
    const hasWork = job.planned.plan.steps.length > 0;
    const lastFailure = hasWork ? failuresInARow[MAX_FAILURES_IN_A_ROW - 1] : undefined;
    const putOff = `This was put off, because ${MAX_FAILURES_IN_A_ROW} before it failed: ${lastFailure?.message}`;
    const attempt = lastFailure ? Promise.reject(copyOf(lastFailure, "row_put_off", putOff)) : work(job);
    job.stop = await attempt.catch((thrown) => asStop(thrown, job));
    const error = job.stop?.error;
    if (isAboutLine(error)) failuresInARow.push(error);
    else if (hasWork && !error) failuresInARow = [];
    options.onAdvanced?.();
    if (job.stop) job.hooks.onEnd?.(job);
  };
  // The server fails when two versions of one record are written side by side.
  const byRecord = groupBy(jobs, (job) => job.planned.found?.record.parent.id ?? job);
  await inParallel([...byRecord.values()], options, async (versions) => {
    for (const job of versions) await advanceOne(job);
  });
}

/** True for a failure of the line or the token, which every other input would meet too. */
function isAboutLine(error: unknown): error is RepoError {
  return error instanceof NetworkError || (error instanceof AuthError && !isAboutInput(error));
}

/** Each input gets an error of its own, since an error carries the id of its input's record. */
function copyOf(error: RepoError, code = error.code, message = error.message): RepoError {
  return new (error instanceof AuthError ? AuthError : NetworkError)(code, message, error);
}

/** An expected failure ends only its own input. An interruption or a fault of ours ends the whole run. */
function asStop(thrown: unknown, { run, planned }: Job): Stop {
  const isFileError = thrown instanceof Error && systemCode(thrown) && "path" in thrown;
  const error = isFileError ? new InputError("file_error", thrown.message, { cause: thrown }) : thrown;
  if (error instanceof RepoError) error.recordId ??= (run.record ?? planned.found?.record)?.id;
  if (!(error instanceof RepoError) || error instanceof AbortedError) throw error;
  return { error };
}
