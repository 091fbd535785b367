import { method } from "../../advice.js";
import { openBytes } from "../../endpoints/byte-ranges.js";
import { type FileEntry, isCompleted, listEntries } from "../../endpoints/file-entries.js";
import { locate, sessionFor } from "../../endpoints/locate.js";
import { fileInAddress, type RecordRef } from "../../endpoints/record-ref.js";
import { findVersion, versionName } from "../../endpoints/version-names.js";
import { InputError, NotFoundError } from "../../errors.js";
import type { CallOptions, Session } from "../../session.js";
import { listSome } from "../../text.js";
import { byKey, inKeyOrder, normalKey, parentsOf } from "../../wire/file-keys.js";
import { link, type RepoRecord } from "../../wire/record.js";
import { totalSize } from "../size.js";
import { wholesAmong } from "../sources/split.js";
import type { SelectOptions, TakenVersion } from "../types.js";

/** One file as the reader gets it. It is one of the server's entries, or the pieces of a split file in their order. */
export interface Target {
  key: string;
  size: number;
  entries: FileEntry[];
}

export interface Selection {
  /** The session that may read the record, which differs from the client's for a secret link. */
  session: Session;
  record: RepoRecord;
  targets: Target[];
}

function targetsOf(entries: readonly FileEntry[], join: boolean): Target[] {
  const wholes = join ? wholesAmong(entries) : new Map<string, FileEntry[]>();
  const pieces = new Set([...wholes.values()].flat());
  const singles = entries.filter((entry) => !pieces.has(entry)).map((entry) => [entry.key, [entry]] as const);
  return [...wholes, ...singles]
    .map(([key, parts]) => ({ key, size: totalSize(parts), entries: [...parts] }))
    .sort(inKeyOrder);
}

type Matcher = (key: string) => boolean;

/** A glob matches a key, its last name or a folder above it. A key's own spelling matches too, whatever it holds. */
async function matcherFor(typed: string): Promise<Matcher> {
  const glob = normalKey(typed).replace(/^\.\/|\/+$/g, "");
  if (!glob) throw new InputError("usage", "A pattern for files cannot be empty.");
  const matches = (await import("picomatch")).default(glob, { dot: true, windows: false });
  return (key) => {
    const name = normalKey(key);
    const candidates = [name, ...parentsOf(name), ...(glob.includes("/") ? [] : name.split("/"))];
    return candidates.some((candidate) => candidate === glob || matches(candidate));
  };
}

function noSuchFile(message: string, record: RepoRecord): NotFoundError {
  return new NotFoundError("no_such_file", message, {
    hint: `${method("files.list", record.id)} lists what it has.`,
    params: { id: record.id },
  });
}

async function matchingGlobs(targets: Target[], record: RepoRecord, { include = [], exclude = [] }: SelectOptions) {
  const wanted = await Promise.all(include.map(matcherFor));
  const unwanted = await Promise.all(exclude.map(matcherFor));
  const unmatched = include.filter((_, index) => !targets.some(({ key }) => wanted[index]?.(key)));
  if (unmatched.length > 0) throw noSuchFile(`No file of ${record.id} matches ${listSome(unmatched)}.`, record);
  return targets.filter(({ key }) => {
    const isWanted = wanted.length === 0 || wanted.some((matches) => matches(key));
    return isWanted && !unwanted.some((matches) => matches(key));
  });
}

function targetNamed(key: string, entries: FileEntry[], record: RepoRecord): Target {
  const completed = entries.filter(isCompleted);
  const target = byKey(targetsOf(completed, false))(key) ?? byKey(targetsOf(completed, true))(key);
  if (target) return target;
  const isPending = byKey(entries)(key) !== undefined;
  throw noSuchFile(isPending ? `The upload of ${key} is not finished.` : `${record.id} has no file ${key}.`, record);
}

/** A file that the server only links to may have no size. Its host is asked for that, or else its bytes are counted. */
async function withSize({ http }: Session, target: Target, { signal }: CallOptions): Promise<Target> {
  const [entry] = target.entries;
  if (!entry || typeof entry.size === "number") return target;
  const measure = async () => {
    const answer = await openBytes(http, { url: link(entry, "content"), signal });
    let counted = 0;
    try {
      for await (const chunk of answer.total === undefined ? answer.body : []) counted += chunk.length;
    } finally {
      answer.close();
    }
    return answer.total ?? counted;
  };
  const size = await http.retry(measure, signal);
  return { ...target, size, entries: [{ ...entry, size }] };
}

/** The record whose files a reader gets: the published one where there is a draft too, unless a draft was named. */
export async function recordToRead(session: Session, ref: RecordRef, options: SelectOptions): Promise<RepoRecord> {
  const sides = fileInAddress(ref)?.inDraft ? (["draft", "published"] as const) : (["published", "draft"] as const);
  const record = typeof ref === "string" ? await locate(session, ref, sides, options) : ref;
  return options.version === undefined ? record : findVersion(session, record, options.version, options);
}

export function takenVersion(record: RepoRecord): TakenVersion {
  const [doi, conceptDoi] = [record.pids, record.parent.pids].map((pids) => pids.doi?.identifier);
  return { id: record.id, name: versionName(record), doi, conceptDoi, isDraft: record.is_draft };
}

/** Finds the files that are asked for: the one with this `key`, or the one in the address, or all that match. */
export async function selectFiles(
  clientSession: Session,
  ref: RecordRef,
  options: SelectOptions,
  key = fileInAddress(ref)?.key,
): Promise<Selection> {
  const session = sessionFor(clientSession, ref);
  const record = await recordToRead(session, ref, options);
  options.onVersion?.(takenVersion(record));
  const entries = await listEntries(session, record, options);
  const select = async (targets: Target[]): Promise<Selection> => {
    return { session, record, targets: await Promise.all(targets.map((target) => withSize(session, target, options))) };
  };
  if (key !== undefined) return select([targetNamed(key, entries, record)]);
  const pending = listSome(entries.filter((entry) => !isCompleted(entry)).map((entry) => entry.key));
  if (pending) session.notify({ code: "left_out_pending", message: `Left out, as unfinished uploads: ${pending}.` });
  const targets = targetsOf(entries.filter(isCompleted), options.join ?? true);
  return select(await matchingGlobs(targets, record, options));
}

export function onlyTarget({ record, targets }: Selection): Target {
  const [target] = targets;
  if (!target) throw noSuchFile(`${record.id} has no file to read.`, record);
  if (targets.length === 1) return target;
  const keys = listSome(targets.map(({ key }) => key));
  throw new InputError("several_files", `Only one file can be read as a stream, and ${record.id} has ${keys}.`, {
    hint: `Name one: ${method("files.read", record.id)}.`,
    params: { id: record.id },
  });
}
