import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { afterAll } from "vitest";

export const PROJECT = fileURLToPath(new URL("../..", import.meta.url));

let building;
let outDir;

/** Builds today's source, once a test file, and returns the path of `bin.js`: for tests that need a real process. */
export function builtBin() {
  building ??= (async () => {
    // Under node_modules, so that the build finds its dependencies and never disturbs `dist`.
    const cache = path.join(PROJECT, "node_modules", ".cache");
    mkdirSync(cache, { recursive: true });
    outDir = mkdtempSync(path.join(cache, "built-"));
    const tsup = path.join(PROJECT, "node_modules", "tsup", "dist", "cli-default.js");
    await promisify(execFile)(process.execPath, [tsup, "--silent", "--out-dir", outDir], { cwd: PROJECT });
    writeFileSync(path.join(outDir, "package.json"), '{"type":"module"}');
    return path.join(outDir, "bin.js");
  })();
  return building;
}

afterAll(() => outDir && rmSync(outDir, { recursive: true, force: true }));
