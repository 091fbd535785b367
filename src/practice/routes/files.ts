import fs from "node:fs";
import { Readable } from "node:stream";
import type { Context } from "hono";
import { answer, crashed, denied, noContent, notFound, notServed, Refused, type Routes, type Site } from "../http.js";
import { touch } from "../model.js";
import { changing, type Found, readable } from "../reach.js";
import { filesView, fileView } from "../views.js";
import { bucketLocked, commitFile, fileIn, initFiles, putContent, putPart, removeFile } from "./uploads.js";

/** Splits what follows `/files/` into the key, which may hold slashes, and the first `ending` that fits. */
function target(c: Context, ending: RegExp): { key: string; ending?: string } {
  const { pathname } = new URL(c.req.url);
  const rest = pathname.slice(pathname.indexOf("/files/") + "/files/".length);
  const found = ending.exec(rest);
  try {
    return { key: decodeURIComponent(rest.slice(0, found?.index)), ending: found?.[1] };
  } catch {
    throw notFound();
  }
}

const CONTENT = /\/(content)$/;

/** The whole file, whatever `Range` asks for. */
function download(c: Context, site: Site, found: Found, key: string): Response {
  const { blob, completed, multipart, size, checksum = "" } = fileIn(found, key);
  if (multipart && !site.traits.multipart) throw denied();
  if (!blob || !completed) throw crashed();
  const headers = {
    "content-type": "application/octet-stream",
    "content-length": String(size),
    "content-md5": /^md5:([\da-f]+)$/.exec(checksum)?.[1] ?? "",
  };
  if (c.req.method === "HEAD") return new Response(null, { headers });
  const bytes = fs.createReadStream(site.store.blobPath(found.work, blob), { highWaterMark: 1 << 18 });
  // Counted in chunks: the default strategy would count a stream's bytes as so many chunks, and buffer them all.
  return new Response(Readable.toWeb(bytes, { strategy: { highWaterMark: 2 } }) as ReadableStream, { headers });
}

/** A published record's files come as plain JSON only. */
function requirePlainJson(c: Context): void {
  if (!/application\/json|\*\/\*/.test(c.req.header("accept") ?? "*/*")) {
    throw new Refused(406, "Invalid 'Accept' header. Expected one of: application/json");
  }
}

export const fileRoutes: Routes = (app, site) => {
  for (const [base, which] of [
    ["/api/records/:id/draft/files", "draft"],
    ["/api/records/:id/files", "published"],
  ] as const) {
    app.get(base, (c) => {
      if (which === "published") requirePlainJson(c);
      return answer(filesView(site, readable(c, site, which, "files")));
    });
    app.get(`${base}/*`, (c) => {
      const found = readable(c, site, which, "files");
      const { key, ending } = target(c, CONTENT);
      if (ending) return download(c, site, found, key);
      if (which === "published") requirePlainJson(c);
      return answer(fileView(site, found, fileIn(found, key)));
    });
  }

  app.post("/api/records/:id/draft/files", (c) => initFiles(c, site));

  app.put("/api/records/:id/draft/files/*", (c) => {
    const { key, ending } = target(c, /\/(content(?:\/\d+)?)$/);
    if (!ending) throw notServed("A file's own metadata");
    const part = ending.split("/")[1];
    return part ? putPart(c, site, key, Number(part)) : putContent(c, site, key);
  });

  app.post("/api/records/:id/draft/files/*", (c) => {
    const { key, ending } = target(c, /\/(commit)$/);
    if (!ending) throw notFound();
    return commitFile(c, site, key);
  });

  app.delete("/api/records/:id/draft/files/*", (c) =>
    changing(c, site, "draft", (found) => {
      const file = fileIn(found, target(c, /$/).key);
      if (found.version.published && file.completed) throw bucketLocked();
      removeFile(found, file);
      touch(found.side);
      return noContent();
    }),
  );
};
