import { mkdir, realpath } from "node:fs/promises";
import path from "node:path";
import pLimit from "p-limit";
import { whoAmI } from "../../endpoints/me.js";
import { RepoError, throwIfAborted } from "../../errors.js";
import type { Session } from "../../session.js";
import { withLock } from "../../state/lock.js";
import { unwritable } from "../../transfer/download/paths.js";
import { assertCounts } from "../../transfer/size.js";
import { findRecordsToMirror, type Listed } from "./find.js";
import { RecordMirror } from "./mirror-record.js";
import type { MirroredRecord, MirrorOptions, MirrorResult } from "./types.js";

/** The records share the client's connections, so this only has to keep those busy. */
const RECORDS_AT_ONCE = 4;

/** After one of these, every other record would fail in the same way. */
const FATAL_CODES = new Set(["unreachable", "tls", "bad_token", "disk_full"]);

async function mirrorOne(listed: Listed, root: string, options: MirrorOptions): Promise<MirroredRecord> {
  try {
    if (listed.error) throw listed.error;
    return await new RecordMirror(listed, root, options).run();
  } catch (thrown) {
    throwIfAborted(options.signal);
    const { id, title } = listed;
    const folder = listed.error ? root : path.join(root, id);
    const error = unwritable(folder, thrown);
    if (!(error instanceof RepoError) || FATAL_CODES.has(error.code)) throw error;
    return { id, title, path: folder, outcome: "failed", files: [], restricted: false, error };
  }
}

async function mirrorAll(found: Listed[], root: string, options: MirrorOptions): Promise<MirrorResult> {
  const inTurn = pLimit(options.concurrency === 1 ? 1 : RECORDS_AT_ONCE);
  const fatalErrors: unknown[] = [];
  const work = async (listed: Listed): Promise<MirroredRecord[]> => {
    if (fatalErrors.length > 0) return [];
    try {
      const record = await mirrorOne(listed, root, options);
      options.onRecord?.(record);
      return [record];
    } catch (error) {
      fatalErrors.push(error);
      return [];
    }
  };
  const records = (await inTurn.map(found, work)).flat();
  if (fatalErrors.length > 0) throw fatalErrors[0];
  return { records, failed: records.filter(({ outcome }) => outcome === "failed").length };
}

/** Copies records to disk, each into a folder named by its id. A record that fails does not stop the others. */
export async function mirror(session: Session, dir: string, options: MirrorOptions = {}): Promise<MirrorResult> {
  const { concurrency, connections, limitRate } = options;
  assertCounts({ concurrency, connections, limitRate });
  // The server takes a wrong token for none, and the backup would then lack all that is restricted.
  if (session.http.hasToken) await whoAmI(session, options);
  const found = await findRecordsToMirror(session, options);
  if (options.dryRun || found.length === 0) return mirrorAll(found, path.resolve(dir), options);
  try {
    await mkdir(dir, { recursive: true });
    const root = await realpath(dir);
    const work = (signal: AbortSignal) => mirrorAll(found, root, { ...options, signal });
    return await withLock(session, ["mirror", root], work, { signal: options.signal, optional: true });
  } catch (error) {
    throw unwritable(dir, error);
  }
}
