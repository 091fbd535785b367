import { z } from "zod";
import { entryLost, type FileEntry, openContent, rereadEntry } from "../../endpoints/file-entries.js";
import { sleep } from "../../http/retry.js";
import type { CallOptions, Session } from "../../session.js";
import type { RepoRecord } from "../../wire/record.js";
import { Hasher, isComparable } from "./digests.js";

const ReadBack = z.object({ md5: z.string() });

/** The digest of the server's copy as far as it is known here: the one it reports, or one from reading it back. */
export async function knownChecksum(session: Session, entry: FileEntry): Promise<string | undefined> {
  const { checksum, file_id } = entry;
  const read = file_id && !checksum?.startsWith("md5:") && (await session.state.read("read-back", [file_id], ReadBack));
  return read ? read.md5 : isComparable(checksum) ? checksum : undefined;
}

/** How much longer the server's background job gets: a sixth of the timeout to start, then a slow disk's pace. */
function patienceMs({ http }: Session, { size, updated }: FileEntry): number {
  const age = Date.now() + http.rateLimit.clockSkewMs - Date.parse(updated ?? "");
  return http.timeoutMs / 6 + (size ?? 0) / 25_000 - Math.max(age || 0, 0);
}

/** Downloads a file only to hash it. */
export async function readBack(session: Session, entry: FileEntry, options: CallOptions): Promise<string> {
  const message = `The server gives no usable checksum for ${entry.key}, so it is read back to check it.`;
  session.notify({ code: "read_back", message, params: { key: entry.key } });
  let hasher = new Hasher(entry.size ?? 0);
  let furthest = 0;
  const attempt = async () => {
    const { status, body } = await openContent(session, entry, hasher.bytes, options);
    if (status !== 206) hasher = new Hasher(entry.size ?? 0);
    for await (const chunk of body) {
      hasher.update(chunk);
      furthest = Math.max(furthest, hasher.bytes);
    }
  };
  await session.http.retry(attempt, options.signal, () => furthest);
  const { md5 } = hasher.digests();
  if (entry.file_id) await session.state.write("read-back", [entry.file_id], { md5 });
  return md5;
}

/** The digest of a committed file. After multipart on disk, a background job supplies it; failing that, we do. */
export async function serverChecksum(session: Session, record: RepoRecord, entry: FileEntry, options: CallOptions) {
  const known = await knownChecksum(session, entry);
  if (known) return known;
  const patience = entry.checksum ? 0 : patienceMs(session, entry);
  for (let waited = 0; patience > 0; ) {
    const fresh = await rereadEntry(session, record, entry, options);
    if (!fresh) throw entryLost(entry.key);
    if (isComparable(fresh.checksum)) return fresh.checksum;
    if (waited >= patience) break;
    const pause = Math.min(Math.max(waited / 10, 100), 10_000);
    await sleep(pause, options.signal);
    waited += pause;
  }
  return readBack(session, entry, options);
}
