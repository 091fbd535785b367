import { closeSync, openSync, readdirSync, readSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";

export const SERVER_HOME = process.env.INVENIO_HOME ?? path.join(tmpdir(), "invenio-live");

function head(file) {
  const bytes = Buffer.alloc(64);
  const handle = openSync(file);
  readSync(handle, bytes);
  closeSync(handle);
  return bytes.toString("hex");
}

/**
 * The test server keeps a deleted file's bytes, which over a whole run would be 40 GB. This removes its copies of
 * `files`, known by their size and their first random bytes.
 */
export function removeStoredCopies(files) {
  const sizes = new Set(files.map(({ size }) => size));
  const heads = new Set(files.map((file) => head(file.path)));
  const storage = path.join(SERVER_HOME, "data", "files");
  for (const name of readdirSync(storage, { recursive: true })) {
    const file = path.join(storage, name);
    const found = statSync(file, { throwIfNoEntry: false });
    if (found?.isFile() && sizes.has(found.size) && heads.has(head(file))) rmSync(file);
  }
}
