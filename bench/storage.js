import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";

export const SERVER_HOME = process.env.INVENIO_HOME ?? path.join(tmpdir(), "invenio-live");

const isUuid = (text) => /^[\da-f-]{36}$/.test(text);

function folderOf(fileId, store) {
  return path.join(SERVER_HOME, "data", store, fileId.slice(0, 2), fileId.slice(2, 4), fileId.slice(4));
}

/** Where the test server holds this file's bytes, if that is on its own disk. */
export function storedCopy(fileId) {
  const file = isUuid(fileId) && path.join(folderOf(fileId, "files"), "data");
  return file && existsSync(file) ? file : undefined;
}

/** The test server keeps a deleted file's bytes, which over a whole run would be 60 GB. This removes one such copy. */
export async function removeStoredCopy(fileId) {
  if (!isUuid(fileId)) return;
  for (const store of ["files", "minio/files"]) {
    await rm(folderOf(fileId, store), { recursive: true, force: true });
  }
}
