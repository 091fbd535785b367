import type { Context } from "hono";
import { answer, invalid, noContent, notFound, Refused, type Routes, readObject, type Site } from "../http.js";
import { filesAreLocked, isObject, touch } from "../model.js";
import { changing, readable } from "../reach.js";
import { filesView, fileView } from "../views.js";
import { download, lookIntoZip } from "./downloads.js";
import { bucketLocked, commitFile, fileIn, initFiles, putContent, putPart, removeFile } from "./uploads.js";

/** Splits what follows `/files/` into the key, which may hold slashes, and the `ending` if the path has it. */
function keyAndEnding(c: Context, ending: RegExp): { key: string; ending?: string } {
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

/** A published record's files come as plain JSON only. */
function requirePlainJson(c: Context): void {
  if (!/application\/json|\*\/\*/.test(c.req.header("accept") ?? "*/*")) {
    throw new Refused(406, "Invalid 'Accept' header. Expected one of: application/json");
  }
}

/** Replaces all of a file's own metadata. */
async function putMetadata(c: Context, site: Site, key: string): Promise<Response> {
  const { metadata, access } = await readObject(c);
  return changing(c, site, "draft", (found) => {
    const file = fileIn(found, key);
    if (isObject(metadata)) file.metadata = metadata;
    else if (metadata !== undefined) throw invalid("metadata", "Not a valid mapping type.");
    if (isObject(access)) file.hidden = access.hidden === true;
    return answer(fileView(site, found, file));
  });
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
      const fromZip = lookIntoZip(site, found, keyAndEnding(c, /$/).key);
      if (fromZip) return fromZip;
      const { key, ending } = keyAndEnding(c, CONTENT);
      if (ending) return download(c, site, found, key);
      if (which === "published") requirePlainJson(c);
      return answer(fileView(site, found, fileIn(found, key)));
    });
  }

  app.post("/api/records/:id/draft/files", (c) => initFiles(c, site));

  app.put("/api/records/:id/draft/files/*", (c) => {
    const { key, ending } = keyAndEnding(c, /\/(content(?:\/\d+)?)$/);
    if (!ending) return putMetadata(c, site, key);
    const part = ending.split("/")[1];
    return part ? putPart(c, site, key, Number(part)) : putContent(c, site, key);
  });

  app.post("/api/records/:id/draft/files/*", (c) => {
    const { key, ending } = keyAndEnding(c, /\/(commit)$/);
    if (!ending) throw notFound();
    return commitFile(c, site, key);
  });

  app.delete("/api/records/:id/draft/files/*", (c) =>
    changing(c, site, "draft", (found) => {
      const file = fileIn(found, keyAndEnding(c, /$/).key);
      if (filesAreLocked(found.version) && file.completed) throw bucketLocked();
      removeFile(found, file);
      touch(found.side);
      return noContent();
    }),
  );
};
