import * as z from "zod";
import { openBytes } from "../../endpoints/byte-ranges.js";
import { entryLost, type FileEntry, rereadEntry } from "../../endpoints/file-entries.js";
import { sleep } from "../../http/retry.js";
import type { CallOptions, Session } from "../../session.js";
import { ifStateUsable } from "../../state/store.js";
import { link, type RepoRecord } from "../../wire/record.js";
import { type Digests, Hasher, isComparable, matches, partSizeIn } from "./digests.js";

const ReadBack = z.object({ md5: z.string() });

/** The slowest pace at which a server is expected to hash a file: 25 MB a second. */
const SLOW_HASHING_BYTES_PER_MS = 25_000;
const SHORTEST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 10_000;

export interface WaitOptions extends CallOptions {
  /** Reads an entry afresh, or gives `undefined` if it is gone. By default that is a request for each. */
  reread?(entry: FileEntry): Promise<FileEntry | undefined>;
}

/** The digest of the server's copy as far as it is known here: the one it reports, or one from reading it back. */
export async function knownChecksum(session: Session, entry: FileEntry): Promise<string | undefined> {
  const { checksum, file_id } = entry;
  const mayBeUseless = !isComparable(checksum) || partSizeIn(checksum) !== undefined;
  if (file_id && mayBeUseless) {
    const readEarlier = await ifStateUsable(session.state.read("read-back", [file_id], ReadBack));
    if (readEarlier) return readEarlier.md5;
  }
  return isComparable(checksum) ? checksum : undefined;
}

/** How much longer the server's background job gets: a sixth of the timeout to start, and then a slow disk's pace. */
function patienceMs({ http }: Session, { size, updated }: FileEntry): number {
  const age = Date.now() + http.rateLimit.clockSkewMs - Date.parse(updated ?? "");
  return http.timeoutMs / 6 + (size ?? 0) / SLOW_HASHING_BYTES_PER_MS - Math.max(age || 0, 0);
}

/** Downloads a file only to hash it. */
export async function readBack(session: Session, entry: FileEntry, options: CallOptions): Promise<string> {
  const message = `The server gives no usable checksum for ${entry.key}, so it is read back to check it.`;
  session.notify({ code: "read_back", message, params: { key: entry.key } });
  let hasher = new Hasher(entry.size ?? 0);
  let furthest = 0;
  const attempt = async () => {
    const rest = hasher.bytes > 0 ? { start: hasher.bytes } : undefined;
    const opened = await openBytes(session.http, { url: link(entry, "content"), signal: options.signal }, rest);
    try {
      if (!opened.partial) hasher = new Hasher(entry.size ?? 0);
      for await (const chunk of opened.body) {
        hasher.update(chunk);
        furthest = Math.max(furthest, hasher.bytes);
      }
    } finally {
      opened.close();
    }
  };
  await session.http.retry(attempt, options.signal, () => furthest);
  const { md5 } = hasher.digests();
  if (entry.file_id) await ifStateUsable(session.state.writeCache("read-back", [entry.file_id], { md5 }));
  return md5;
}

/**
 * The digest of a committed file. After a multipart upload to the server's disk, a background job supplies it. If the
 * job does not, the file is read back.
 */
export async function serverChecksum(session: Session, record: RepoRecord, entry: FileEntry, options: WaitOptions) {
  const { reread = () => rereadEntry(session, record, entry, options) } = options;
  const known = await knownChecksum(session, entry);
  if (known) return known;
  const patience = entry.checksum ? 0 : patienceMs(session, entry);
  for (const startedAt = Date.now(); patience > 0; ) {
    const fresh = await reread(entry);
    const waited = Date.now() - startedAt;
    if (!fresh) throw entryLost(entry.key);
    if (isComparable(fresh.checksum)) return fresh.checksum;
    if (waited >= patience) break;
    await sleep(Math.min(Math.max(waited / 10, SHORTEST_PAUSE_MS), LONGEST_PAUSE_MS), options.signal);
  }
  return readBack(session, entry, options);
}

/**
 * The checksum by which a committed file can be judged against `ours`. A store that encrypts (SSE-KMS) makes its
 * `multipart:` checksum from tags that are no MD5s, so where that one differs, only reading the file back can tell.
 */
export async function comparableChecksum(
  session: Session,
  record: RepoRecord,
  entry: FileEntry,
  ours: Digests,
  options: WaitOptions,
): Promise<string> {
  const theirs = await serverChecksum(session, record, entry, options);
  const mayBeEncrypted = partSizeIn(theirs) !== undefined && !matches(ours, theirs);
  return mayBeEncrypted ? readBack(session, entry, options) : theirs;
}
