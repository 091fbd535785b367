import { commitEntry, entryLost, type FileEntry, putBytes } from "../../endpoints/file-entries.js";
import { ChecksumError, NotFoundError, RepoError, throwIfAborted } from "../../errors.js";
import { link } from "../../wire/record.js";
import { assertUnchanged } from "../sources/source.js";
import { type Digests, digestsOf, Hasher, matches, partSizeIn, rememberDigests } from "../verify/digests.js";
import { readBack, serverChecksum } from "../verify/server-digest.js";
import { Multipart, PartsRefused } from "./multipart.js";
import { LARGE_FILE } from "./parts.js";
import type { Job, UploadRun } from "./upload-run.js";

/** How often a file is sent whole before a wrong or vanished copy is given up on. */
const MOST_SENDS = 3;

interface Sent {
  entry: FileEntry;
  /** Missing where they are to be worked out after the commit. */
  digests: Digests | undefined;
  readAt: number;
}

/** One request, hashed as it goes. */
async function sendStream(run: UploadRun, job: Job, entry: FileEntry): Promise<Digests> {
  const { key, size, file } = job;
  const farther = job.furthest + LARGE_FILE;
  let hasher = new Hasher(size);
  async function* hashed() {
    hasher = new Hasher(size);
    for await (const chunk of file.read(0, size)) {
      hasher.update(chunk);
      yield chunk;
    }
  }
  const body = () => {
    let bytes = 0;
    return run.paced(hashed(), (length) => {
      bytes += length;
      job.furthest = Math.max(job.furthest, bytes);
      // Clearly past all earlier tries, and not just by what the sockets buffer.
      if (bytes > farther) run.advance();
      run.emit({ type: "progress", key, size, bytes, resumed: 0 });
    });
  };
  await putBytes(run.session, key, size, { url: link(entry, "content"), body, signal: run.signal });
  if (hasher.bytes < size) throw entryLost(key);
  return hasher.digests();
}

/** Gets a job's bytes across; `undefined` if the server turns out to hold them. Every retry looks at the entry first. */
function send(run: UploadRun, job: Job): Promise<Sent | undefined> {
  return run.retry(async (lastFailure) => {
    throwIfAborted(run.signal);
    // A proxy tires of waiting while the server stores a huge file. It may be there, and a commit tells.
    if (lastFailure && job.entry && !job.partSize && job.furthest === job.size && job.size > LARGE_FILE) {
      await assertUnchanged([job.file]);
      await commitEntry(run.session, job.entry, run, false).catch(() => {});
    }
    if (lastFailure || !job.entry) await run.open([job], true);
    const { key, size, entry, partSize } = job;
    if (job.checksum || !entry) return undefined;
    if (!job.started) run.emit({ type: "started", key, size });
    job.started = true;
    const readAt = Date.now();
    try {
      const sending = partSize ? new Multipart(run, job, entry, partSize).send() : sendStream(run, job, entry);
      return { entry, digests: await sending, readAt };
    } catch (error) {
      if (error instanceof RepoError && error.status === 400 && /quota|size limit/i.test(error.message)) {
        error.hint = "Its quota is lower than the one checked for. Ask its operators for more, or send less.";
      }
      if (!(error instanceof NotFoundError)) throw error;
      // S3 can forget an upload whose entry is still pending.
      if (partSize) await run.discard(job);
      throw entryLost(key);
    }
  });
}

async function commit(run: UploadRun, job: Job, entry: FileEntry): Promise<FileEntry> {
  try {
    return await run.commitSlot(() => commitEntry(run.session, entry, run));
  } catch (error) {
    if (error instanceof NotFoundError) throw entryLost(job.key);
    if (error instanceof RepoError && error.status === 500 && job.partSize) await job.journal.addFailedCommit();
    if (error instanceof RepoError && error.status === 400 && job.size === 0) {
      error.hint = "This server takes no empty files. Leave them out with --skip-empty.";
    }
    throw error;
  }
}

/** Commits, and returns the checksum once the server's own digest is seen to equal ours. */
async function confirm(run: UploadRun, job: Job, sent: Sent): Promise<string> {
  const { key, size, file } = job;
  await assertUnchanged([file]);
  run.emit({ type: "verifying", key, size });
  const committed = await commit(run, job, sent.entry);
  const digests =
    sent.digests ??
    (await digestsOf(run.session, file, committed.checksum ?? "", { signal: run.signal, rehash: true }));
  let theirs = await serverChecksum(run.session, run.draft, committed, run);
  // A store that encrypts gives its parts tags that are no MD5s.
  if (!matches(digests, theirs) && partSizeIn(theirs)) theirs = await readBack(run.session, committed, run);
  if (!matches(digests, theirs)) {
    throw new ChecksumError("checksum_mismatch", `The server's copy of ${key} is ${theirs}, not ${digests.md5}.`, {
      hint: "Something on the way or on the server damages it. Run it again, if you can from another network.",
      params: { key },
    });
  }
  if (sent.digests) await rememberDigests(run.session, file, digests, sent.readAt);
  return digests.md5;
}

/** Sends one file until it is verified, changing its way where the server refuses one. Returns its checksum. */
export async function deliver(run: UploadRun, job: Job): Promise<string> {
  const { session, limits } = run;
  for (let sends = 0; !job.checksum; ) {
    let sent: Sent | undefined;
    try {
      sent = await run.fileSlot(() => send(run, job));
      run.advance();
      if (sent) job.checksum = await confirm(run, job, sent);
    } catch (error) {
      if (!(error instanceof RepoError)) throw error;
      const spoiled = error instanceof ChecksumError || (sent !== undefined && error.code === "upload_lost");
      if (!spoiled && !(error instanceof PartsRefused) && error.status !== 413) throw error;
      await run.discard(job);
      if (error instanceof PartsRefused) run.giveUpMultipart(error);
      if (error.status === 413) limits.noteTooLarge(Math.min(job.partSize ?? job.size, job.size));
      job.partSize = limits.plan(job.file);
      if (spoiled && ++sends === MOST_SENDS) {
        // A pending entry keeps the draft from being published without this file, from any machine.
        await run.open([job], true);
        throw error;
      }
      const why = spoiled ? error.message : `The server refuses so large a request for ${job.key}.`;
      const message = `${why} Sending it again${spoiled ? "" : " in smaller parts"}.`;
      if (!(error instanceof PartsRefused)) session.notify({ code: "resend", message, params: { key: job.key } });
    }
  }
  if (job.partSize && job.started) limits.noteMultipart(true);
  await Promise.all([run.marks.clear(job.key), job.journal.discard(), limits.save()]);
  return job.checksum;
}
