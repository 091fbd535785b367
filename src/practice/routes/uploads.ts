import { createHash, randomUUID } from "node:crypto";
import fs from "node:fs";
import type { Context } from "hono";
import { MISSING } from "../fields.js";
import {
  answer,
  crashed,
  denied,
  invalid,
  notFound,
  Refused,
  readJson,
  requireContentType,
  type Site,
} from "../http.js";
import { filesAreLocked, isObject, now, type StoredFile } from "../model.js";
import { changing, type Found, owned } from "../reach.js";
import { inStreamTurn, receive, receiveFile } from "../streams.js";
import { filesView, fileView } from "../views.js";

/** The three steps of an upload: init, content (whole or in parts) and commit. */

const MAX_PARTS = 10_000;

export const bucketLocked = () => new Refused(403, "Bucket is locked for modifications.");

export function fileIn({ version, side }: Found, key: string): StoredFile {
  const file = side.files.find((known) => known.key === key);
  if (!file) throw notFound(`Record '${version.id}' has no file '${key}'.`);
  return file;
}

export function removeFile({ side }: Found, file: StoredFile): void {
  side.files = side.files.filter(({ id }) => id !== file.id);
  if (side.defaultPreview === file.key) side.defaultPreview = undefined;
}

const wholeNumber = (value: unknown) => (Number.isSafeInteger(value) && Number(value) >= 0 ? Number(value) : undefined);

function newFile(given: unknown, index: number): StoredFile {
  if (!isObject(given) || typeof given.key !== "string" || !given.key) throw invalid(`${index}.key`, MISSING);
  const { type = "L", parts, part_size } = isObject(given.transfer) ? given.transfer : ({} as Record<string, unknown>);
  if (type !== "L" && type !== "M") throw invalid(`${index}.transfer.type`, `Unsupported value: ${type}`);
  const file: StoredFile = {
    id: randomUUID(),
    key: Buffer.from(given.key).toString(),
    created: now(),
    completed: false,
    size: wholeNumber(given.size),
    checksum: typeof given.checksum === "string" ? given.checksum : undefined,
  };
  if (type === "L") return file;
  const multipart = { parts: wholeNumber(parts) ?? 0, partSize: wholeNumber(part_size) ?? 0 };
  if (!file.size) throw new Refused(400, "Multipart file transfer requires file size.");
  if (!multipart.parts || multipart.parts > MAX_PARTS)
    throw new Refused(400, "Multipart file transfer requires parts.");
  if (!multipart.partSize) throw new Refused(400, "Multipart file transfer to local storage requires part_size.");
  return { ...file, multipart, blob: randomUUID() };
}

export async function initFiles(c: Context, site: Site): Promise<Response> {
  const body = await readJson(c);
  return changing(c, site, "draft", (found) => {
    const { work, version, side } = found;
    if (!side.filesEnabled) throw denied();
    if (!Array.isArray(body)) throw invalid("_schema", "Invalid input type.");
    if (side.files.length + body.length > site.traits.maxFiles) {
      throw new Refused(400, "Uploading selected files will result in exceeding the max amount per record.");
    }
    for (const file of body.map(newFile)) {
      if (side.files.some(({ key }) => key === file.key))
        throw new Refused(400, `File with key ${file.key} already exists.`);
      if (file.blob && filesAreLocked(version)) throw bucketLocked();
      if (file.blob) fs.writeFileSync(site.store.blobPath(work, file.blob), "");
      side.files.push(file);
    }
    return answer(filesView(site, found), 201);
  });
}

const failedUpload = (site: Site, found: Found, file: StoredFile) =>
  answer({ ...fileView(site, found, file), errors: "File upload transfer failed." });

function uploadTarget(c: Context, site: Site, key: string) {
  requireContentType(c, "application/octet-stream");
  const found = owned(c, site, "draft");
  const file = fileIn(found, key);
  if (file.multipart && !site.traits.multipart) throw denied();
  if (filesAreLocked(found.version)) throw bucketLocked();
  return { found, file };
}

/** Takes a file's content as one stream. If the file expects none, the answer is 200 and the file is gone. */
export async function putContent(c: Context, site: Site, key: string): Promise<Response> {
  if (Number(c.req.header("content-length")) > site.traits.maxStream) {
    throw new Refused(413, "Request Entity Too Large");
  }
  const { found: before, file: target } = uploadTarget(c, site, key);
  const store = (found: Found, blob: string, received: StoredFile["received"]) => {
    const file = fileIn(found, key);
    // The entry was replaced, or committed by another request, while this one was under way.
    if (file.id !== target.id || file.completed !== target.completed) return failedUpload(site, found, target);
    if (file.completed || file.multipart) {
      removeFile(found, file);
      return failedUpload(site, found, file);
    }
    Object.assign(file, { blob, received });
    return answer(fileView(site, found, file));
  };
  return inStreamTurn(site, before.version.id, () => receiveFile(c, site, before.version.id, key, store));
}

/** Writes one part in its place. As on the real server, nothing notes which have come, and `Content-MD5` is ignored. */
export async function putPart(c: Context, site: Site, key: string, part: number): Promise<Response> {
  const { found, file } = uploadTarget(c, site, key);
  const { multipart, blob, size = 0 } = file;
  if (!multipart || !blob || file.completed) throw new Refused(400, "This file does not expect any parts.");
  const start = (part - 1) * multipart.partSize;
  const length = part === multipart.parts ? size - start : multipart.partSize;
  const partExists = part >= 1 && part <= multipart.parts;
  const fits = partExists && Number(c.req.header("content-length") ?? length) === length;
  const sink = () => fs.createWriteStream(site.store.blobPath(found.work, blob), { flags: "r+", start });
  const whole = fits && (await receive(c, sink(), length)) === length;
  return whole ? answer(fileView(site, found, file)) : failedUpload(site, found, file);
}

/** Hashes the assembled parts. One that never came stays a hole of zeros. */
async function digestOfParts(blobPath: string, size: number): Promise<string> {
  await fs.promises.truncate(blobPath, size);
  const md5 = createHash("md5");
  for await (const chunk of fs.createReadStream(blobPath, { highWaterMark: 1 << 20 })) md5.update(chunk);
  return `md5:${md5.digest("hex")}`;
}

export async function commitFile(c: Context, site: Site, key: string): Promise<Response> {
  const before = owned(c, site, "draft");
  const target = fileIn(before, key);
  if (target.multipart && !site.traits.multipart) throw denied();
  const { multipart, completed, blob, size = 0 } = target;
  const hasLooseParts = multipart && !completed && blob !== undefined;
  const digest = hasLooseParts ? await digestOfParts(site.store.blobPath(before.work, blob), size) : undefined;
  return changing(c, site, "draft", (found) => {
    const file = fileIn(found, key);
    if (file.completed) return answer(fileView(site, found, file));
    if (!file.blob || file.id !== target.id) throw crashed();
    if (file.received?.size === 0 && !site.traits.emptyFiles) throw new Refused(400, "Empty files are not accepted.");
    Object.assign(file, file.received, { completed: true });
    // On the real server a background job finds the digest of parts, unless the client claimed one at init.
    const shown = answer(fileView(site, found, file));
    file.checksum ??= digest;
    return shown;
  });
}
