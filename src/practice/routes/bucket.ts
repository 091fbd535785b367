/** The bucket route of Zenodo's older API: one request stores and commits a file. */
import { createHash, randomUUID } from "node:crypto";
import type { Context } from "hono";
import { answer, crashed, notFound, Refused, type Routes, requireUser, type Site } from "../http.js";
import { filesAreLocked, now } from "../model.js";
import { type Found, owned } from "../reach.js";
import { draftWithId, inStreamTurn, type Received, receiveFile } from "../streams.js";
import { bucketLocked } from "./uploads.js";

/** A bucket's id looks like a UUID. Its last group holds the draft's number, so nothing has to be stored. */
function bucketId(draftId: string): string {
  const hex = createHash("sha256").update(draftId).digest("hex");
  return [hex.slice(0, 8), hex.slice(8, 12), hex.slice(12, 16), hex.slice(16, 20), draftId.padStart(12, "0")].join("-");
}

function draftOfBucket(site: Site, bucket: string): Found {
  const id = String(Number(bucket.slice(-12)));
  const found = bucketId(id) === bucket ? draftWithId(site, id) : undefined;
  if (!found) throw notFound();
  if (filesAreLocked(found.version)) throw bucketLocked();
  return found;
}

function storeInBucket(site: Site, { side }: Found, key: string, blob: string, { size, checksum }: Received) {
  if (size === 0 && !site.traits.emptyFiles) throw new Refused(400, "Empty files are not accepted.");
  const others = side.files.filter((file) => file.key !== key);
  if (others.length >= site.traits.maxFiles) {
    throw new Refused(400, "Uploading selected files will result in exceeding the max amount per record.");
  }
  const created = now();
  side.files = [...others, { id: randomUUID(), key, created, completed: true, blob, size, checksum }];
  return answer({ key, size, checksum, created, updated: created, is_head: true, delete_marker: false }, 201);
}

export const bucketRoutes: Routes = (app, site) => {
  if (!site.traits.bucketRoute) return;
  /** The drafts in which a file is being replaced now. */
  const replacing = new Set<string>();

  async function putInBucket(c: Context): Promise<Response> {
    const key = c.req.param("key") ?? "";
    if (key.includes("/")) throw notFound();
    const { version, side } = draftOfBucket(site, c.req.param("bucket") ?? "");
    requireUser(c);
    const replaces = side.files.some((file) => file.key === key);
    // On Zenodo, replacements that overlap fail, all but one.
    if (replaces && replacing.has(version.id)) throw crashed();
    if (replaces) replacing.add(version.id);
    try {
      const store = (found: Found, blob: string, received: Received) => storeInBucket(site, found, key, blob, received);
      return await inStreamTurn(site, version.id, () => receiveFile(c, site, version.id, key, store));
    } finally {
      if (replaces) replacing.delete(version.id);
    }
  }

  app.get("/api/deposit/depositions/:id", (c) => {
    const { version } = owned(c, site, "either");
    const self = `${site.url}/api/deposit/depositions/${version.id}`;
    const links = { self, bucket: `${site.url}/api/files/${bucketId(version.id)}` };
    return answer({ id: Number(version.id), submitted: version.published !== undefined, links });
  });

  app.put("/api/files/:bucket/:key{.+}", putInBucket);
};
