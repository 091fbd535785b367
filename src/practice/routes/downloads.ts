import fs from "node:fs";
import { Readable } from "node:stream";
import type { Context } from "hono";
import { answer, crashed, denied, notFound, Refused, type Site } from "../http.js";
import type { Found } from "../reach.js";
import { listZip, openMember } from "../zip-reader.js";
import { fileIn } from "./uploads.js";

const MAX_LISTED_MEMBERS = 1000;

function streamed(bytes: Readable, headers: Record<string, string>): Response {
  // The default strategy would count a stream's bytes as so many chunks, and buffer them all.
  return new Response(Readable.toWeb(bytes, { strategy: { highWaterMark: 2 } }) as ReadableStream, { headers });
}

/** The whole file, whatever `Range` asks for. A real server with its files on disk does the same. */
export function download(c: Context, site: Site, found: Found, key: string): Response {
  const { blob, completed, multipart, size, checksum = "" } = fileIn(found, key);
  if (multipart && !site.traits.multipart) throw denied();
  if (!blob || !completed) throw crashed();
  const headers = {
    "content-type": "application/octet-stream",
    "content-length": String(size),
    "content-md5": /^md5:([\da-f]+)$/.exec(checksum)?.[1] ?? "",
  };
  if (c.req.method === "HEAD") return new Response(null, { headers });
  return streamed(fs.createReadStream(site.store.blobPath(found.work, blob), { highWaterMark: 1 << 18 }), headers);
}

/** Answers `…/files/KEY/container` and `…/files/KEY/container/MEMBER`. For any other address it returns nothing. */
export function lookIntoZip(site: Site, found: Found, afterFiles: string): Response | undefined {
  const [, key, wanted] = /^(.+?)\/container(?:\/(.+))?$/s.exec(afterFiles) ?? [];
  if (key === undefined) return undefined;
  const { blob, completed } = fileIn(found, key);
  if (!blob || !completed) throw notFound();
  const zip = site.store.blobPath(found.work, blob);
  const members = /\.zip$/i.test(key) ? listZip(zip) : undefined;
  if (!members) throw new Refused(400, `The file '${key}' is not a zip that can be read.`);
  if (wanted === undefined) {
    const entries = members.slice(0, MAX_LISTED_MEMBERS).map(({ key, size, crc }) => ({ key, size, crc }));
    return answer({ entries, total: entries.length, truncated: members.length >= MAX_LISTED_MEMBERS });
  }
  const member = members.find((each) => each.key === wanted);
  if (!member) throw notFound(`Record '${found.version.id}' has no file '${wanted}'.`);
  return streamed(openMember(zip, member), { "content-type": "application/octet-stream" });
}
