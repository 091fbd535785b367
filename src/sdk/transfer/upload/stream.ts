import { putInBucket } from "../../endpoints/file-bucket.js";
import { entryLost, putBytes } from "../../endpoints/file-entries.js";
import { NetworkError } from "../../errors.js";
import type { Connection } from "../batch.js";
import { MiB } from "../size.js";
import { type Digests, Hasher } from "../verify/digests.js";
import { LARGE_FILE } from "./parts.js";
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
    if (brokeOff(error) && !job.viaBucket) job.unansweredAt = Date.now();
    if (bytes > clearlyFarther) job.breaks = [];
    if (brokeOff(error) && bytes > 0 && size > WORTH_SPLITTING) job.breaks.push(bytes);
    throw error;
  }
}

/** Whether the line broke, or a gateway tired of the request. A 503 is an outage, which is waited out. */
function brokeOff(error: unknown): boolean {
  if (!(error instanceof NetworkError)) return false;
  return ["connection_lost", "stalled", "garbled"].includes(error.code) || [408, 502, 504].includes(error.status ?? 0);
}
