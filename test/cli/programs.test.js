// The programs in examples/sdk, run against today's build under the package's own name.
import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, symlinkSync } from "node:fs";
import path from "node:path";
import { beforeAll, expect, test } from "vitest";
import { builtBin, PROJECT } from "../support/built.js";
import { folder } from "../support/folder.js";

const PRINTS = {
  "deposit.js":
    /^Plan: create, .*upload, publish\nFirst run: created, 4 files, DOI (10\.\S+)\nSecond run: unchanged, DOI \1\n$/,
  "step-by-step.js":
    /^(?:Uploaded \S+\n){4}Made a preview link\nPublished version 1 as (10\.\S+)\nPublished version 2 as (?!\1\n)10\.\S+\nDownloaded and verified 3 files\n$/,
  "errors.js":
    /^AuthError \(bad_token\).*\nNotFoundError \(not_found\).*\nInputError .*\n(?: {2}metadata\.(?:title|publication_date): .*\n){2}$/,
};

let dir;
beforeAll(async () => {
  dir = folder();
  for (const name of ["package.json", "examples"])
    cpSync(path.join(PROJECT, name), path.join(dir, name), { recursive: true });
  symlinkSync(path.dirname(builtBin()), path.join(dir, "dist"), "junction");
});

test.each(readdirSync(path.join(PROJECT, "examples", "sdk")))("%s does what it says", (name) => {
  expect(PRINTS).toHaveProperty([name]);
  const program = path.join(dir, "examples", "sdk", name);
  expect(execFileSync(process.execPath, [program], { encoding: "utf8" })).toMatch(PRINTS[name]);
});
