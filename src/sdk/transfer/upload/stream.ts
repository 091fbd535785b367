import { putInBucket } from "../../endpoints/file-bucket.js";
import { entryLost, putBytes } from "../../endpoints/file-entries.js";
import { AbortedError, NetworkError } from "../../errors.js";
import { gotNoAnswer } from "../../http/retry.js";
import { MiB } from "../size.js";
import type { Connection } from "../transfer-run.js";
import { type Digests, Hasher } from "../verify/digests.js";
import { LARGE_FILE } from "./parts.js";
import { SOCKET_BUFFERS } from "./split-advice.js";
import { inStreamTurn } from "./stream-queue.js";
import type { Job, UploadRun } from "./upload-run.js";

/** Splitting a file smaller than this would not help it across. */
const WORTH_SPLITTING = MiB;

export interface Streamed {
  digests: Digests;
  /** The server's checksum, where the bucket route has stored and committed the file in one go. */
  storedChecksum?: string;
}

/** Sends a whole file in one request to `url`, and hashes it on the way. */
export async function sendStream(run: UploadRun, job: Job, url: string): Promise<Streamed> {
  const { size, file } = job;
  await file.prepare?.(0, size, run.signal);
  const demand = { carrier: "server", bytes: size, wholeFile: true } as const;
  return inStreamTurn(run.session, run.draft.id, { size, signal: run.signal }, () =>
    run.withConnection(demand, (connection) => putStream(run, job, url, connection)),
  );
}

async function putStream(run: UploadRun, job: Job, url: string, connection: Connection): Promise<Streamed> {
  const { key, size, file } = job;
  // Getting this far is real progress over all earlier tries, and not just what the sockets have buffered.
  const clearlyFarther = job.furthest + LARGE_FILE;
  let hasher = new Hasher(size);
  let bytes = 0;
  async function* hashed() {
    for await (const chunk of file.read(0, size)) {
      hasher.update(chunk);
      yield chunk;
    }
  }
  const count = (length: number) => {
    bytes += length;
    job.furthest = Math.max(job.furthest, bytes);
    if (bytes > clearlyFarther) run.advance();
    run.emit({ type: "progress", key, size, bytes, resumed: 0 });
  };
  const body = () => {
    hasher = new Hasher(size);
    bytes = 0;
    return connection.paced(hashed(), count);
  };
  const request = { url, body, signal: connection.signal };
  run.noteStarted(job, url);
  try {
    const storedChecksum = job.viaBucket ? await putInBucket(run.session, size, request) : undefined;
    if (!job.viaBucket) await putBytes(run.session, key, size, request);
    if (hasher.bytes < size) throw entryLost(key);
    return { digests: hasher.digests(), storedChecksum };
  } catch (error) {
    if (!job.viaBucket && (gotNoAnswer(error) || error instanceof AbortedError)) {
      job.unansweredAt = Date.now();
      await run.notes.noteUnanswered();
    }
    if (bytes > clearlyFarther) job.breaks = [];
    if (!(error instanceof NetworkError && gotNoAnswer(error))) throw error;
    // What the sockets have buffered does not show that the server read anything.
    const mayBeUnread = bytes <= SOCKET_BUFFERS && (error.code === "stalled" || error.code === "server_error");
    if (!mayBeUnread && bytes > 0 && size > WORTH_SPLITTING) job.breaks.push(bytes);
    if (mayBeUnread && error.code === "stalled") {
      error.message += " The server reads one stream at a time for each draft, so an earlier upload may still hold it.";
    }
    throw error;
  }
}
