/** Taking in the bytes of an upload. */
import { createHash, randomUUID } from "node:crypto";
import fs from "node:fs";
import { pipeline } from "node:stream/promises";
import type { Context } from "hono";
import { notFound, Refused, type Site } from "./http.js";
import { errorCode } from "./lock.js";
import { totalBytes, type Work } from "./model.js";
import type { Found } from "./reach.js";

const LONGEST_KEY = 255;

export interface Received {
  size: number;
  checksum: string;
}

/** For each draft, the end of the last stream that is running or waiting. */
const lastStreams = new Map<string, Promise<unknown>>();

/** Reads one stream at a time for each draft. The real server holds a database lock until a stream's last byte. */
export async function inStreamTurn<T>(site: Site, draftId: string, read: () => Promise<T>): Promise<T> {
  const name = `${site.store.dir} ${draftId}`;
  const result = (lastStreams.get(name) ?? Promise.resolve()).then(read);
  const ended = result.catch(() => {});
  lastStreams.set(name, ended);
  try {
    return await result;
  } finally {
    if (lastStreams.get(name) === ended) lastStreams.delete(name);
  }
}

/** Writes the request's body to `sink` and returns its size, or `undefined` if it broke off or was over `most` bytes. */
export async function receive(c: Context, sink: fs.WriteStream, most: number, onChunk?: (chunk: Uint8Array) => void) {
  const { body, signal } = c.req.raw;
  let size = 0;
  async function* counted() {
    for await (const chunk of body ?? []) {
      size += chunk.length;
      if (size > most) return;
      onChunk?.(chunk);
      yield chunk;
    }
  }
  try {
    await pipeline(counted(), sink, { signal });
  } catch (error) {
    if (["ENOSPC", "EDQUOT"].includes(errorCode(error) ?? "")) throw error;
    return undefined;
  }
  const announced = Number(c.req.header("content-length") ?? size);
  return size <= most && size === announced ? size : undefined;
}

export function quotaBytes({ traits }: Site, { quotas }: Work): number {
  const gigabytes = quotas?.at(-1)?.gigabytes;
  return gigabytes === undefined ? traits.maxBytes : gigabytes * 1e9;
}

export function draftWithId(site: Site, id: string): Found {
  const work = site.store.find(id);
  const version = work?.versions.find((known) => known.id === id);
  if (!work || !version?.draft) throw notFound("The persistent identifier does not exist.");
  return { work, version, side: version.draft };
}

/**
 * Takes a whole file's content for a draft, within its quota. `store` then enters it into the draft as it is by that
 * time. The bytes are kept only if it gives some file the `blob`.
 */
export async function receiveFile(
  c: Context,
  site: Site,
  draftId: string,
  key: string,
  store: (found: Found, blob: string, received: Received) => Response,
): Promise<Response> {
  if ([...key].length > LONGEST_KEY) throw new Refused(400, "Filename is too long.");
  const { work, side } = draftWithId(site, draftId);
  const room = quotaBytes(site, work) - totalBytes(side.files.filter((file) => file.key !== key));
  if (Number(c.req.header("content-length")) > room) throw new Refused(400, "Bucket quota exceeded.");
  const scratch = site.store.scratch();
  const md5 = createHash("md5");
  try {
    const size = await receive(c, fs.createWriteStream(scratch), room, (chunk) => md5.update(chunk));
    if (size === undefined) throw new Refused(400, "The request broke off, or is over the quota.");
    return await site.store.exclusively(() => {
      const found = draftWithId(site, draftId);
      const blob = randomUUID();
      const response = store(found, blob, { size, checksum: `md5:${md5.digest("hex")}` });
      fs.renameSync(scratch, site.store.blobPath(found.work, blob));
      site.store.save(found.work);
      return response;
    });
  } finally {
    fs.rmSync(scratch, { force: true });
  }
}
