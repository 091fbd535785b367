import { isDeepStrictEqual } from "node:util";
import pLimit, { type LimitFunction } from "p-limit";
import * as z from "zod";
import { AuthError, InputError, ifFound, NetworkError } from "../errors.js";
import type { Http, HttpRequest } from "../http/http.js";
import { asOutage, gotNoAnswer } from "../http/retry.js";
import { isObject, valueAt } from "../metadata/values/objects.js";
import type { CallOptions, Session } from "../session.js";
import { byKey, inKeyOrder } from "../wire/file-keys.js";
import { Links, link, optionalLink, type RepoRecord } from "../wire/record.js";

const EntryFields = z.looseObject({
  key: z.string(),
  /** `pending` until it is committed, then `completed`. */
  status: z.string().default("completed"),
  size: z.number().nullish(),
  checksum: z.string().nullish(),
  mimetype: z.string().nullish(),
  file_id: z.string().nullish(),
  created: z.string().nullish(),
  updated: z.string().nullish(),
  /** The file's own metadata. The server adds an image's width and height, and keeps whatever else it is given. */
  metadata: z.record(z.string(), z.unknown()).nullish(),
  transfer: z.looseObject({ type: z.string().optional(), part_size: z.number().nullish() }).nullish(),
  links: Links,
});

/** One file of a record, as the server gives it. */
export type FileEntry = z.infer<typeof EntryFields>;

/** Version 12 writes `#`, `?` and `%` into a file's links as they are, so that the links lead somewhere else. */
function withEncodedLinks(entry: FileEntry): FileEntry {
  const self = optionalLink(entry, "self");
  const listAddress = self && /^.*?\/records\/[^/]+(?:\/draft)?\/files\//.exec(self)?.[0];
  if (!self || !listAddress || !/[#?%]/.test(entry.key)) return entry;
  const encoded = listAddress + entry.key.split("/").map(encodeURIComponent).join("/");
  const links = Object.entries(entry.links).map(([name, address]) => {
    const leadsToFile = typeof address === "string" && address.startsWith(self);
    return [name, leadsToFile ? encoded + address.slice(self.length) : address];
  });
  return { ...entry, links: Object.fromEntries(links) };
}

const EntrySchema = EntryFields.transform(withEncodedLinks);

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

/** The address of `a/content` is also that of the content of `a`, and the server takes it for that. */
function hasOwnAddress({ key }: FileEntry): boolean {
  return !/\/content$/.test(key);
}

/** Reads an entry afresh. Returns `undefined` if it is gone. */
export async function rereadEntry(session: Session, record: RepoRecord, entry: FileEntry, options: CallOptions) {
  if (!hasOwnAddress(entry)) return byKey(await listEntries(session, record, options))(entry.key);
  return ifFound(session.http.json({ url: link(entry, "self"), signal: options.signal }, EntrySchema));
}

/** What a file has beside its name and its content. A record's page leaves a hidden file out. */
export interface FileDetails {
  metadata: Record<string, unknown>;
  hidden: boolean;
}

export function fileDetailsOf({ metadata, access }: Record<string, unknown> = {}): FileDetails {
  return { metadata: isObject(metadata) ? metadata : {}, hidden: valueAt(access, "hidden") === true };
}

/** The server measures an image by itself, so that does not count unless it is wanted otherwise. */
export function hasOtherDetails(
  wanted: FileDetails,
  { metadata: { width, height, ...given }, hidden }: FileDetails,
): boolean {
  const measured = Object.entries({ width, height }).filter(([name]) => name in wanted.metadata);
  return wanted.hidden !== hidden || !isDeepStrictEqual(wanted.metadata, { ...given, ...Object.fromEntries(measured) });
}

/** Replaces all of a file's own metadata. Whether it is hidden stays as it is, unless that is given. */
export function putEntryMetadata(
  session: Session,
  entry: FileEntry,
  metadata: object,
  { hidden, signal }: CallOptions & { hidden?: boolean },
) {
  // For a PUT, `a/content/1` is also the address of the first part of `a`.
  if (!hasOwnAddress(entry) || /\/content\/\d+$/.test(entry.key)) {
    throw new InputError("bad_key", `The server has no address for the metadata of ${entry.key}.`, {
      hint: "Upload the file under a name that does not end in `/content`.",
    });
  }
  const json = { metadata, ...(hidden !== undefined && { access: { hidden } }) };
  const request = { method: "PUT", url: link(entry, "self"), json, repeatable: true, signal };
  return session.http.json(request, EntrySchema);
}

export interface NewEntry {
  key: string;
  size: number;
  /** Asks for multipart. */
  partSize?: number;
}

/** Makes pending entries. It is not repeated on failure. The answer lists all of the draft's entries. */
export async function initEntries(
  session: Session,
  draft: RepoRecord,
  files: readonly NewEntry[],
  { signal }: CallOptions,
) {
  // The server would echo a `checksum` in place of its own, and version 12 refuses any `transfer`.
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

export interface BytesRequest extends Pick<HttpRequest, "url" | "body" | "headers" | "signal"> {
  /** Leaves out `Content-Type`, which some signed addresses do not allow. */
  untyped?: boolean;
}

/** uWSGI drops a request that is silent for 4 s, and the application then blames the request. Sending it again works. */
const DROPPED_IN_MID_BODY = /browser \(or proxy\) sent a request|client disconnected/i;

/** PUTs `size` bytes and returns the answer's text. It is not repeated on failure. */
export async function sendBytes(session: Session, size: number, { untyped, ...request }: BytesRequest) {
  const type = untyped ? undefined : { "content-type": "application/octet-stream" };
  const headers = { ...type, "content-length": String(size), ...request.headers };
  try {
    return (await session.http.text({ ...request, method: "PUT", headers })).text;
  } catch (error) {
    // The storage can be down, or be held by an earlier upload, while the server answers all other calls.
    if (error instanceof NetworkError && ["server_error", "stalled"].includes(error.code)) throw asOutage(error);
    if (!(error instanceof InputError && error.status === 400 && DROPPED_IN_MID_BODY.test(error.message))) throw error;
    throw new NetworkError("garbled", "The server stopped reading an upload that had paused.", {
      hint: "Run it again to continue.",
      cause: error,
    });
  }
}

/** Sends a file's content, or one part. Never repeat it blindly: sent to a committed file, it deletes that file. */
export async function putBytes(session: Session, key: string, size: number, request: BytesRequest): Promise<void> {
  const text = await sendBytes(session, size, request);
  // A failed transfer is a 200 with a text under `errors`.
  if (/[{,]\s*"errors"\s*:\s*"/.test(text)) throw entryLost(key);
}

export function commitEntry(session: Session, entry: FileEntry, options: CallOptions & { repeatable?: boolean }) {
  const { signal, repeatable = true } = options;
  return session.http.json({ method: "POST", url: link(entry, "commit"), repeatable, signal }, EntrySchema);
}

/** Each deletion saves the draft, so two at once end in a 500. */
const deletions = new WeakMap<Http, LimitFunction>();

export interface DeleteOptions extends CallOptions {
  /** Is told of an attempt that got no answer. If that one arrives late, it deletes whatever has the key by then. */
  onUnanswered(): Promise<void>;
}

/** An entry that is gone already counts as deleted. */
export async function deleteEntry(session: Session, entry: FileEntry, { signal, onUnanswered }: DeleteOptions) {
  const { http } = session;
  const inTurn = deletions.get(http) ?? pLimit(1);
  deletions.set(http, inTurn);
  const attempt = () =>
    http.text({ method: "DELETE", url: link(entry, "self"), signal }).catch(async (error) => {
      if (gotNoAnswer(error)) await onUnanswered();
      throw error;
    });
  await inTurn(() => ifFound(http.retry(attempt, signal)));
}
