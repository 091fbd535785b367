import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const PROJECT = fileURLToPath(new URL("../..", import.meta.url));

/** Builds today's source once for the whole test run, for the tests that need a real process. */
export default async function setup(project) {
  // The build goes under node_modules, so that it finds its dependencies and never disturbs `dist`.
  const cache = path.join(PROJECT, "node_modules", ".cache");
  mkdirSync(cache, { recursive: true });
  const outDir = mkdtempSync(path.join(cache, "built-"));
  const tsup = path.join(PROJECT, "node_modules", "tsup", "dist", "cli-default.js");
  await promisify(execFile)(process.execPath, [tsup, "--silent", "--out-dir", outDir], { cwd: PROJECT });
  writeFileSync(path.join(outDir, "package.json"), '{"type":"module"}');
  project.provide("builtBin", path.join(outDir, "bin.js"));
  return () => rmSync(outDir, { recursive: true, force: true });
}
