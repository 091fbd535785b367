import { option } from "../../advice.js";
import { isRouteMissing } from "../../endpoints/file-bucket.js";
import { commitEntry, entryLost, type FileEntry, rereadEntry } from "../../endpoints/file-entries.js";
import { ChecksumError, InputError, NetworkError, NotFoundError, RepoError, throwIfAborted } from "../../errors.js";
import { sleep } from "../../http/retry.js";
import { link } from "../../wire/record.js";
import { assertUnchanged, noteContent } from "../sources/source.js";
import { canJudge, type Digests, digestsOf, matches, rememberDigests } from "../verify/digests.js";
import { comparableChecksum } from "../verify/server-digest.js";
import { forgetUnlocked } from "./locked-files.js";
import { Multipart, PartsRefused } from "./multipart.js";
import { LARGE_FILE } from "./parts.js";
import { serverQuotaError } from "./quota.js";
import { findAcceptedSize, pieceSizeAfterBreaks, splitAdvice } from "./split-advice.js";
import { sendStream } from "./stream.js";
import { inStreamTurn } from "./stream-queue.js";
import type { Job, UploadRun } from "./upload-run.js";

/** How often a file is sent whole before a wrong or vanished copy is given up on. */
const MAX_SENDS = 3;
/** A stream that broke this often without getting farther will not get through, however long it is tried. */
const MAX_BREAKS = 5;

/** How long a failing upload waits for its leftovers to be removed, in case the line is down altogether. */
const CLEAN_UP_MS = 5000;

/** How long a broken stream may wait for its turn on the server. Publishing waits longer, for those that a gateway holds. */
const LATE_STREAM_MS = 2000;

/** No server hashes a file much faster than this: 500 MB a second. */
const FAST_HASHING_BYTES_PER_MS = 500_000;

interface Sent {
  /** Missing where they are to be worked out after the commit. */
  digests: Digests | undefined;
  /** When the reading of the file began. */
  readAt: number;
  /** Set where the bucket route has committed the file already. */
  storedChecksum?: string;
}

/** Sends one file until it is verified, by another route where the server refuses one. Returns its checksum. */
export async function deliver(run: UploadRun, job: Job): Promise<string> {
  for (let damagedCopies = 0; !job.checksum; ) {
    let sent: Sent | undefined;
    try {
      sent = await run.fileSlot(() => send(run, job));
      run.advance();
      if (sent) job.checksum = await confirm(run, job, sent);
    } catch (error) {
      if (!(error instanceof RepoError)) throw error;
      const copyIsBad = error instanceof ChecksumError || (sent !== undefined && error.code === "upload_lost");
      if (copyIsBad) await dropBadCopy(run, job, error, ++damagedCopies);
      else await changeRouteOrFail(run, job, error);
    }
  }
  if (job.partSize && job.started) run.limits.noteMultipart(true);
  await Promise.all([run.notes.noteVerified(job.key), job.journal.discard(), run.limits.save()]);
  return job.checksum;
}

/** Gets a file's bytes across, with retries. Returns `undefined` if the server turns out to hold them already. */
async function send(run: UploadRun, job: Job): Promise<Sent | undefined> {
  const mostBreaks = Math.max(MAX_BREAKS, run.session.http.retryDelaysMs.length + 1);
  const outcome = await run.retry(async (lastFailure) => {
    throwIfAborted(run.signal);
    if (lastFailure) await commitIfAllArrived(run, job);
    // A stream to a file that is committed would delete it, so every retry looks at the entry first.
    if (lastFailure || !(job.entry || job.viaBucket)) await run.open([job], { look: true });
    if (job.checksum) return undefined;
    // It is returned and not thrown, so that it is not tried again.
    if (lastFailure && job.breaks.length >= mostBreaks) return lastFailure;
    return sendOnce(run, job);
  });
  if (outcome instanceof NetworkError) throw outcome;
  return outcome;
}

/** A gateway can tire of waiting while the server stores a huge file. It may be there, and a commit tells. */
async function commitIfAllArrived(run: UploadRun, { entry, partSize, size, furthest, file }: Job): Promise<void> {
  const wholeStreamLeft = !partSize && furthest === size;
  if (!entry || !wholeStreamLeft || size <= LARGE_FILE) return;
  await assertUnchanged([file], run);
  await commitEntry(run.session, entry, { signal: run.signal, repeatable: false }).catch(() => {});
}

async function sendOnce(run: UploadRun, job: Job): Promise<Sent> {
  const { key, entry, partSize } = job;
  const readAt = Date.now();
  if (job.viaBucket) return { ...(await sendStream(run, job, run.bucketAddress(key))), readAt };
  if (!entry) throw entryLost(key);
  try {
    if (partSize) return { digests: await new Multipart(run, job, entry, partSize).send(), readAt };
    return { ...(await sendStream(run, job, link(entry, "content"))), readAt };
  } catch (error) {
    if (!(error instanceof NotFoundError)) throw error;
    // S3 can forget an upload whose entry is still pending.
    if (partSize) await run.discard(job);
    throw entryLost(key);
  }
}

async function commit(run: UploadRun, job: Job): Promise<FileEntry> {
  const { entry } = job;
  if (!entry) throw entryLost(job.key);
  try {
    return await run.budget.commitSlot(() => commitEntry(run.session, entry, { signal: run.signal }));
  } catch (error) {
    if (error instanceof NotFoundError) throw entryLost(job.key);
    if (error instanceof RepoError && error.status === 500 && job.partSize) await job.journal.addFailedCommit();
    throw error;
  }
}

/** Commits the file, and returns its checksum once the server's own digest is seen to equal ours. */
async function confirm(run: UploadRun, job: Job, sent: Sent): Promise<string> {
  const { session, signal } = run;
  const { key, size, file } = job;
  if (sent.digests) noteContent(file, sent.digests.md5);
  await assertUnchanged([file], run);
  run.emit({ type: "verifying", key, size });
  const committed = sent.storedChecksum === undefined ? await commit(run, job) : undefined;
  // The server's job has only just begun, so asking for its digest now would be a wasted request.
  if (committed && !committed.checksum && sent.digests) await sleep(size / FAST_HASHING_BYTES_PER_MS, signal);
  const hashFor = (checksum: string) => digestsOf(session, file, checksum, { signal, rehash: true });
  let ours = sent.digests ?? (await hashFor(committed?.checksum ?? ""));
  const waiting = { signal, reread: run.watch.reread };
  const theirs = committed
    ? await comparableChecksum(session, run.draft, committed, ours, waiting)
    : (sent.storedChecksum ?? "");
  if (!canJudge(ours, theirs)) ours = await hashFor(theirs);
  if (!matches(ours, theirs)) {
    throw new ChecksumError("checksum_mismatch", `The server's copy of ${key} is ${theirs}, not ${ours.md5}.`, {
      hint: "Something on the way or on the server damages it. Try again, if you can from another network.",
      params: { key },
    });
  }
  if (ours === sent.digests) await rememberDigests(session, file, ours, sent.readAt);
  if (committed) await assertSurvivedBrokenStream(run, job, committed);
  return ours.md5;
}

/**
 * A busy server can handle a broken stream late, when its replacement is committed already. A stream to a committed
 * file makes the server delete that file. So this waits for such a late stream, and throws if the file is then gone.
 */
async function assertSurvivedBrokenStream(
  run: UploadRun,
  { key, unansweredAt }: Job,
  committed: FileEntry,
): Promise<void> {
  if (unansweredAt === undefined) return;
  const { session, draft, signal } = run;
  // A caller who chose short retry delays does not want long waits after a failure, so those delays cap this wait too.
  const longestRetryDelayMs = Math.max(0, ...session.http.retryDelaysMs);
  const waitMs = unansweredAt + Math.min(LATE_STREAM_MS, longestRetryDelayMs) - Date.now();
  if (waitMs > 0) await sleep(waitMs, signal);
  if (!(await rereadEntry(session, draft, committed, { signal }))) throw entryLost(key);
}

/** Removes a copy that is damaged or gone, so that the file is sent again. It throws once that was tried enough. */
async function dropBadCopy(run: UploadRun, job: Job, error: RepoError, damagedCopies: number): Promise<void> {
  await run.discard(job);
  run.chooseRoute(job);
  if (damagedCopies < MAX_SENDS) {
    run.session.notify({ code: "resend", message: `${error.message} Sending it again.`, params: { key: job.key } });
    return;
  }
  // A pending entry keeps the draft from being published without this file, from any machine.
  job.viaBucket = false;
  await run.open([job], { look: true });
  throw error;
}

/** Returns if the job can go on by another route. Otherwise it throws the error, explained as far as possible. */
async function changeRouteOrFail(run: UploadRun, job: Job, error: RepoError): Promise<void> {
  if (error.status === 413) return shrinkRequests(run, job);
  if (error instanceof PartsRefused) {
    await run.discard(job);
    run.giveUpMultipart(error);
    run.chooseRoute(job);
    return;
  }
  if (job.viaBucket && error.code !== "draft_gone" && isRouteMissing(error)) {
    run.giveUpBucket();
    run.chooseRoute(job);
    return;
  }
  throw await explain(run, job, error);
}

/** After a 413, goes on in parts or in smaller parts. Where neither can work, it finds a size to split the file at. */
async function shrinkRequests(run: UploadRun, job: Job): Promise<void> {
  const { session, limits, signal } = run;
  const { key, size, file, lastUrl = "" } = job;
  const refusedSize = Math.min(job.partSize ?? size, size);
  limits.noteTooLarge(refusedSize);
  if (!limits.canCarry(file)) {
    run.acceptedSize ??= inStreamTurn(session, run.draft.id, { size, signal }, () =>
      findAcceptedSize(session, lastUrl, refusedSize, signal),
    );
    const acceptedSize = await run.acceptedSize;
    // Its pieces will have other keys, so nothing may go on waiting for this one.
    await run.abandon(job);
    throw limits.tooLarge(file, acceptedSize);
  }
  await run.discard(job);
  run.chooseRoute(job);
  const message = `The server refuses so large a request for ${key}. Sending it again in smaller parts.`;
  session.notify({ code: "resend", message, params: { key } });
}

async function explain(run: UploadRun, job: Job, error: RepoError): Promise<RepoError> {
  const { session, draft } = run;
  const { key, size, breaks } = job;
  if (error.status === 400 && /quota|size limit/i.test(error.message)) return serverQuotaError(draft, error);
  if (error.status === 400 && size === 0) {
    // Its entry would stay pending, and keep the draft from being published.
    await run.abandon(job);
    return new InputError("empty_files", `This server takes no empty files: ${key}.`, {
      status: error.status,
      hint: `Leave them out with ${option("skipEmpty")}. Or pack their folder with ${option("zip")}.`,
      params: { keys: key },
    });
  }
  if (error.code === "files_locked") {
    await forgetUnlocked(session, draft.id);
    await run.abandon(job).catch(() => {});
  }
  if (error instanceof NetworkError && breaks.length > 1) {
    // A stream's entry holds nothing to go on from, and would stand in the way of the pieces.
    if (job.entry) await run.discard(job, { signal: AbortSignal.timeout(CLEAN_UP_MS) }).catch(() => {});
    const split = splitAdvice(session.profile, run.files, pieceSizeAfterBreaks(session.profile, run.files, breaks));
    return new NetworkError(error.code, `The upload of ${key} broke off ${breaks.length} times. ${error.message}`, {
      status: error.status,
      hint: `One stream cannot resume. ${split.hint}`,
      params: { key, ...split.params },
    });
  }
  return error;
}
