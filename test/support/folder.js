import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import path from "node:path";

/** Writes `{ "relative/path": content }` under `dir`. */
export function writeFiles(dir, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(dir, name)), { recursive: true });
    writeFileSync(path.join(dir, name), content);
  }
  return dir;
}

/** A new folder holding these files. It is removed when the test file ends. */
export function folder(files = {}) {
  return writeFiles(realpathSync(mkdtempSync(path.join(process.env.TEST_ROOT, "folder-"))), files);
}
