import { rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";

export const SERVER_HOME = process.env.INVENIO_HOME ?? path.join(tmpdir(), "invenio-live");

/** The test server keeps a deleted file's bytes, which over a whole run would be 60 GB. This removes one such copy. */
export function removeStoredCopy(fileId) {
  if (!/^[\da-f-]{36}$/.test(fileId)) return;
  const place = [fileId.slice(0, 2), fileId.slice(2, 4), fileId.slice(4)];
  for (const store of ["files", "minio/files"]) {
    rmSync(path.join(SERVER_HOME, "data", store, ...place), { recursive: true, force: true });
  }
}
