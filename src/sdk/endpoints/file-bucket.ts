/** Zenodo's older deposit API, which stores a whole file in one request and allows larger requests than the usual route. */
import * as z from "zod";
import { RepoError } from "../errors.js";
import type { CallOptions, Session } from "../session.js";
import type { RepoRecord } from "../wire/record.js";
import { type BytesRequest, sendBytes } from "./file-entries.js";

const Deposition = z.looseObject({ links: z.looseObject({ bucket: z.string() }) });
const StoredObject = z.looseObject({ checksum: z.string() });

/** Whether an answer says that this server, or this draft, has no bucket route. */
export function isRouteMissing(error: unknown): boolean {
  if (!(error instanceof RepoError)) return false;
  return error.code === "forbidden" || [404, 405, 406, 410, 501].includes(error.status ?? 0);
}

/** The address of a draft's bucket, or `undefined` if it has none that can be used. */
export async function findBucket(session: Session, draft: RepoRecord, { signal }: CallOptions) {
  // That API knows records by number only, so other ids rule it out.
  const mayExist = session.profile.bucketUploads || /^\d+$/.test(draft.id);
  if (!mayExist) return undefined;
  const request = { url: `/api/deposit/depositions/${draft.id}`, headers: { accept: "application/json" }, signal };
  try {
    const { text } = await session.http.text(request);
    return Deposition.safeParse(JSON.parse(text)).data?.links.bucket;
  } catch (error) {
    if (error instanceof SyntaxError || isRouteMissing(error)) return undefined;
    throw error;
  }
}

export function addressInBucket(bucket: string, key: string): string {
  return `${bucket}/${encodeURIComponent(key)}`;
}

/** Stores and commits a file, and returns the server's checksum. A request that breaks off leaves nothing behind. */
export async function putInBucket(session: Session, size: number, request: BytesRequest): Promise<string> {
  const text = await sendBytes(session, size, { ...request, headers: { accept: "application/json" } });
  return session.http.parse(text, StoredObject, { ...request, method: "PUT" }).checksum;
}
