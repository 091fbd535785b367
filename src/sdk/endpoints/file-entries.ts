import pLimit, { type LimitFunction } from "p-limit";
import { z } from "zod";
import { AuthError, ifFound, NetworkError } from "../errors.js";
import type { Http, HttpRequest } from "../http/http.js";
import type { CallOptions, Session } from "../session.js";
import { byKey, inKeyOrder } from "../wire/file-keys.js";
import { Links, link, type RepoRecord } from "../wire/record.js";

const EntrySchema = z.looseObject({
  key: z.string(),
  /** `pending` until it is committed, then `completed`. */
  status: z.string().default("completed"),
  size: z.number().nullish(),
  checksum: z.string().nullish(),
  mimetype: z.string().nullish(),
  file_id: z.string().nullish(),
  created: z.string().nullish(),
  updated: z.string().nullish(),
  transfer: z.looseObject({ type: z.string().optional(), part_size: z.number().nullish() }).nullish(),
  links: Links,
});

/** One file of a record, as the server gives it. */
export type FileEntry = z.infer<typeof EntrySchema>;

export const EntriesSchema = z.looseObject({ entries: z.array(EntrySchema).default([]) });

export function isCompleted(entry: FileEntry): boolean {
  return entry.status === "completed";
}

export async function listEntries(session: Session, record: RepoRecord, { signal }: CallOptions = {}) {
  if (!record.files.enabled) return [];
  try {
    const { entries } = await session.http.json({ url: link(record, "files"), signal }, EntriesSchema);
    return entries.sort(inKeyOrder);
  } catch (error) {
    if (!(error instanceof AuthError) || error.code === "bad_token" || record.access.files === "public") throw error;
    const { active, until } = record.access.embargo ?? {};
    throw new AuthError(error.code, `The files of ${record.id} are restricted${active ? ` until ${until}` : ""}.`, {
      status: error.status,
      hint: "Give a secret link in place of the id, or log in as someone whom the record is shared with.",
    });
  }
}

/** Reads an entry afresh; `undefined` if it is gone. */
export async function rereadEntry(session: Session, record: RepoRecord, entry: FileEntry, options: CallOptions) {
  // The address of `a/content` is also that of the content of `a`, and the server takes it for that.
  if (/\/content$/.test(entry.key)) return byKey(await listEntries(session, record, options))(entry.key);
  return ifFound(session.http.json({ url: link(entry, "self"), signal: options.signal }, EntrySchema));
}

export interface NewEntry {
  key: string;
  size: number;
  /** Asks for multipart. */
  partSize?: number;
}

/** Not repeated on failure. The answer lists all of the draft's entries. */
export async function initEntries(
  session: Session,
  draft: RepoRecord,
  files: readonly NewEntry[],
  { signal }: CallOptions,
) {
  // No `checksum`: the server would echo it in place of its own. No `transfer` for one stream: version 12 refuses it.
  const json = files.map(({ key, size, partSize }) => ({
    key,
    size,
    transfer: partSize ? { type: "M", parts: Math.ceil(size / partSize), part_size: partSize } : undefined,
  }));
  return (await session.http.json({ method: "POST", url: link(draft, "files"), json, signal }, EntriesSchema)).entries;
}

/** The server no longer has the entry that was being filled, so the file starts again. */
export function entryLost(key: string): NetworkError {
  return new NetworkError("upload_lost", `The server dropped the upload of ${key}.`, {
    hint: "Run it again. If it happens every time, check the record's quota on the server.",
  });
}

type Bytes = Pick<HttpRequest, "url" | "body" | "headers" | "signal">;

/** Sends a file's content, or one part. Not repeated on failure: sent to a committed file, it deletes that file. */
export async function putBytes(session: Session, key: string, size: number, request: Bytes) {
  const headers = { "content-type": "application/octet-stream", "content-length": String(size), ...request.headers };
  const answer = await session.http.text({ ...request, method: "PUT", headers });
  // A failed transfer is a 200 with a text under `errors`.
  if (/[{,]\s*"errors"\s*:\s*"/.test(answer.text)) throw entryLost(key);
  return answer.headers;
}

export function commitEntry(session: Session, entry: FileEntry, { signal }: CallOptions, repeatable = true) {
  return session.http.json({ method: "POST", url: link(entry, "commit"), repeatable, signal }, EntrySchema);
}

/** Each deletion saves the draft, so two at once end in a 500. */
const deletions = new WeakMap<Http, LimitFunction>();

/** An entry that is gone already counts as deleted. */
export async function deleteEntry(session: Session, entry: FileEntry, { signal }: CallOptions): Promise<void> {
  const { http } = session;
  const inTurn = deletions.get(http) ?? pLimit(1);
  deletions.set(http, inTurn);
  await inTurn(() => ifFound(http.text({ method: "DELETE", url: link(entry, "self"), repeatable: true, signal })));
}

export function openContent(session: Session, entry: FileEntry, from: number, { signal }: CallOptions) {
  const headers = { accept: "*/*", "accept-encoding": "identity", ...(from > 0 && { range: `bytes=${from}-` }) };
  return session.http.open({ url: link(entry, "content"), headers, signal });
}
