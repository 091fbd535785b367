import { mkdir, realpath } from "node:fs/promises";
import pLimit from "p-limit";
import { type FileEntry, isCompleted, listEntries } from "../../endpoints/file-entries.js";
import { InputError, NotFoundError } from "../../errors.js";
import type { Session } from "../../session.js";
import { withLock } from "../../state/lock.js";
import { listSome } from "../../text.js";
import { inKeyOrder, normalKey, parentsOf } from "../../wire/file-keys.js";
import type { RepoRecord } from "../../wire/record.js";
import { Batch } from "../batch.js";
import { totalSize } from "../size.js";
import { wholesAmong } from "../sources/split.js";
import type { TransferOptions } from "../types.js";
import { FileFetch, type Target } from "./fetch-file.js";
import { blindnessOf, clashesAmong, pathFault, placeFor, unsafeKey, unwritable } from "./paths.js";

export interface DownloadOptions extends Omit<TransferOptions, "connections" | "transfer"> {
  /** Globs of the keys to take; by default, all. One without a slash matches at any depth. */
  include?: readonly string[];
  exclude?: readonly string[];
  /** Replace a local file that differs. Without it, that is an error. */
  overwrite?: boolean;
  /** Whether the pieces of a split file are rejoined. Default: true. */
  join?: boolean;
}

export interface DownloadedFile {
  key: string;
  size: number;
  path: string;
  /** The server's, which the local file was found to have. For a rejoined file, its pieces', with spaces between. */
  checksum: string;
  action: "downloaded" | "kept";
}

function targetsOf(entries: readonly FileEntry[], join: boolean): Target[] {
  const wholes = join ? wholesAmong(entries) : new Map<string, FileEntry[]>();
  const pieces = new Set([...wholes.values()].flat());
  const singles = entries.filter((entry) => !pieces.has(entry)).map((entry) => [entry.key, [entry]] as const);
  return [...wholes, ...singles]
    .map(([key, parts]) => ({ key, size: totalSize(parts), entries: [...parts] }))
    .sort(inKeyOrder);
}

/** Whether a glob names a key, its last name or a folder above it. A key's own spelling matches, whatever it holds. */
async function matcherFor(typed: string): Promise<(key: string) => boolean> {
  const glob = normalKey(typed).replace(/^\.\/|\/+$/g, "");
  if (!glob) throw new InputError("usage", "A pattern for files cannot be empty.");
  const matches = (await import("picomatch")).default(glob, { dot: true, windows: false });
  return (key) => {
    const name = normalKey(key);
    const candidates = [name, ...parentsOf(name), ...(glob.includes("/") ? [] : name.split("/"))];
    return candidates.some((candidate) => candidate === glob || matches(candidate));
  };
}

async function chosen(targets: Target[], record: RepoRecord, { include = [], exclude = [] }: DownloadOptions) {
  const wanted = await Promise.all(include.map(matcherFor));
  const unwanted = await Promise.all(exclude.map(matcherFor));
  const unmatched = include.filter((_, index) => !targets.some(({ key }) => wanted[index]?.(key)));
  if (unmatched.length > 0) {
    throw new NotFoundError("no_such_file", `No file of ${record.id} matches ${listSome(unmatched)}.`, {
      hint: `\`repo files ls ${record.id}\` lists what it has.`,
    });
  }
  const any = (matchers: typeof wanted, key: string) => matchers.some((matches) => matches(key));
  return targets.filter(({ key }) => (wanted.length === 0 || any(wanted, key)) && !any(unwanted, key));
}

async function fetchAll(batch: Batch, record: RepoRecord, root: string, targets: Target[], overwrite: boolean) {
  const keys = targets.map(({ key }) => key).filter((key) => !pathFault(key));
  const suspect = clashesAmong(keys, { case: true, accents: true });
  const clashes = suspect.size > 0 ? clashesAmong(keys, await blindnessOf(root)) : suspect;
  const slot = pLimit(batch.concurrency);
  batch.emit({ type: "planned", direction: "download", files: targets.map(({ key, size }) => ({ key, size })) });
  return batch.each(targets, async (target): Promise<DownloadedFile> => {
    const { key, size } = target;
    const other = clashes.get(key);
    const fault = other ? `would take the place of ${JSON.stringify(other)} on this disk` : pathFault(key);
    if (fault) throw unsafeKey(key, fault);
    try {
      const path = await placeFor(root, key);
      const fetch = new FileFetch(batch, record, target, path);
      const fetched = await slot(() => fetch.run(overwrite));
      batch.emit({ type: "completed", key, size, checksum: fetch.checksum, kept: !fetched });
      return { key, size, path, checksum: fetch.checksum, action: fetched ? "downloaded" : "kept" };
    } catch (error) {
      throw unwritable(key, error);
    }
  });
}

/** Writes a record's files under `dir`, each verified. A failure is thrown once the other files have finished. */
export async function downloadFiles(
  session: Session,
  record: RepoRecord,
  dir: string,
  options: DownloadOptions = {},
): Promise<DownloadedFile[]> {
  const entries = await listEntries(session, record, options);
  const pending = listSome(entries.filter((entry) => !isCompleted(entry)).map(({ key }) => key));
  if (pending) session.notify({ code: "left_out_pending", message: `Left out, as unfinished uploads: ${pending}.` });
  const targets = await chosen(targetsOf(entries.filter(isCompleted), options.join ?? true), record, options);
  if (targets.length === 0) return [];
  try {
    await mkdir(dir, { recursive: true });
    const root = await realpath(dir);
    const work = (signal: AbortSignal) =>
      fetchAll(new Batch(session, { ...options, signal }), record, root, targets, options.overwrite ?? false);
    return await withLock(session, ["download", record.id, root], work, options);
  } catch (error) {
    throw unwritable(dir, error);
  }
}
