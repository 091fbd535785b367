// What an upload finds in the files before it sends any. No request is made here.
import { generateKeyPairSync } from "node:crypto";
import { mkdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { strToU8, zipSync } from "fflate";
import { describe, expect, test } from "vitest";
import { createClient } from "../../src/sdk/client.js";
import { openSources } from "../../src/sdk/transfer/sources/open.js";
import { PROJECT } from "../support/built.js";
import { folder, writeFiles } from "../support/folder.js";
import { gitRepository, lfsFile } from "../support/git.js";

const TOKEN = "T0kenInUse".repeat(4);
const KEY = generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" });
const letters = (length) => "aBcDeFgHiJkLmNoPqRsTuVwXyZ".repeat(5).slice(0, length);

/** The keys that would be sent, or else each finding as `code file:line`. */
async function inspect(inputs, options, clientOptions) {
  const { session } = createClient({
    url: "https://repo.test",
    token: TOKEN,
    fetch: expect.unreachable,
    ...clientOptions,
  });
  try {
    return { keys: (await openSources(session, [inputs].flat(), options)).files.map(({ key }) => key) };
  } catch (error) {
    expect(error.code).toBe("unfit_files");
    const found = error.problems.map(
      ({ code, file, line }) => `${code} ${path.basename(file)}${line ? `:${line}` : ""}`,
    );
    return { found: found.sort(), said: JSON.stringify([error.message, error.hint, error.problems]) };
  }
}

describe("a secret", () => {
  test.each([
    ["the token in use", TOKEN],
    ["a private key", KEY],
    ["a private key in JSON", JSON.stringify({ private_key: KEY })],
    ["a GitHub token", `ghp_${letters(36)}`],
    ["a GitLab token", `glpat-${letters(20)}`],
    ["a Hugging Face token", `hf_${letters(34)}`],
    ["an AWS key", `aws_secret_access_key = ${letters(40)}`],
  ])("is found, by its line and never by its text: %s", async (_, secret) => {
    const dir = folder({ "data.csv": "1,2\n", "sub/notes.ipynb": `{\n "source": ${secret}\n}` });
    for (const options of [{}, { zip: true }]) {
      const { found, said } = await inspect(dir, options);
      expect(found).toEqual(["secret notes.ipynb:2"]);
      expect(said).not.toContain(secret.trim().slice(-30, -2));
    }
  });

  test("is found in UTF-16, in data that is not on disk, and when it is the stored token of another server", async () => {
    const stored = "St0redElsewhere".repeat(3);
    const configDir = folder({ "config.json": JSON.stringify({ profiles: { other: { token: stored } } }) });
    const dir = folder({ "run.ps1": Buffer.from(`\ufeff$token = "${stored}"`, "utf16le") });
    expect((await inspect(dir, {}, { configDir })).found).toEqual(["secret run.ps1:1"]);
    expect((await inspect({ key: "log.txt", data: `a\n${TOKEN}` })).found).toEqual(["secret log.txt:2"]);
  });

  test("is allowed by its name, and not by a wildcard", async () => {
    const dir = folder({ "test.pem": KEY });
    expect((await inspect(dir, { exclude: ["!*.pem"] })).found).toHaveLength(1);
    writeFiles(dir, { ".repoignore": "!test.pem" });
    expect((await inspect(dir)).keys).toEqual(["test.pem"]);
    expect((await inspect(path.join(dir, "test.pem"))).keys).toEqual(["test.pem"]);
  });

  test("is not what a manual shows, nor this project's own source", async () => {
    const manual = [`ghp_${"x".repeat(36)}`, "-----BEGIN RSA PRIVATE KEY-----\n...\n", "AKIAIOSFODNN7EXAMPLE"];
    expect((await inspect(folder({ "README.md": manual.join("\n") }))).keys).toEqual(["README.md"]);
    expect((await inspect(path.join(PROJECT, "src"), { zip: true, gitIgnored: "exclude" })).keys).toEqual(["src.zip"]);
  });
});

test("pointers of Git LFS and git-annex are not taken for the data", async () => {
  const dir = folder({ "a.h5": lfsFile("data").pointer, "b.h5": "/annex/objects/SHA256E-s4--ab.h5\n" });
  expect((await inspect(dir)).found).toEqual(["annex_pointer b.h5", "lfs_pointer a.h5"]);
});

test("hidden rows are found only if they hold a value", async () => {
  const workbook = (row) =>
    zipSync({ "xl/worksheets/sheet1.xml": strToU8(`<sheetData><row r="1"><c><v>1</v></c></row>${row}</sheetData>`) });
  const dir = folder({
    "names.xlsx": workbook('<row r="7" hidden="1"><c><v>2</v></c></row>'),
    "spacer.xlsx": workbook('<row r="2" hidden="true"/><row r="3"><c><v>2</v></c></row>'),
  });
  expect(await inspect(dir)).toMatchObject({
    found: ["hidden_rows names.xlsx"],
    said: expect.stringContaining(": 7."),
  });
});

describe("in a folder that git tracks", () => {
  const project = () =>
    gitRepository().commit({
      ".gitignore": "raw/\ndist/\n*.log\n",
      "a.py": "x",
      "raw/names.csv": "x",
      "dist/a.whl": "x",
      "b.log": "x",
    });

  test("what git ignores needs an answer, from a flag or from .repoignore", async () => {
    const { dir } = project();
    expect((await inspect(dir)).found).toEqual(["git_ignored b.log", "git_ignored dist", "git_ignored raw"]);
    expect((await inspect(dir, { gitIgnored: "exclude" })).keys).toEqual([".gitignore", "a.py"]);
    expect((await inspect(dir, { gitIgnored: "include" })).keys).toHaveLength(5);
    writeFiles(dir, { ".repoignore": "*.log\ndist/\n!raw/\n" });
    expect((await inspect(dir)).keys).toEqual([".gitignore", "a.py", "raw/names.csv"]);
  });

  test("a path that is named needs none", async () => {
    const { dir } = project();
    expect((await inspect(["dist", "b.log"].map((name) => path.join(dir, name)))).keys).toEqual(["a.whl", "b.log"]);
  });

  test("an empty submodule is found", async () => {
    const { dir, git, commit } = gitRepository();
    git("submodule", "add", gitRepository().commit({ "lib.c": "x" }).dir, "lib");
    commit();
    expect((await inspect(dir)).keys).toEqual([".gitmodules", "lib/lib.c"]);
    git("submodule", "deinit", "--all");
    expect((await inspect(dir)).found).toEqual(["empty_submodule lib"]);
  });
});

test("our own folders and the files of editors are left out", async () => {
  const dir = folder({ "a.txt": "x", ".a.txt.swp": "x", "#a.txt#": "x", "config/config.json": "{}" });
  mkdirSync(path.join(dir, "state"));
  writeFiles(dir, { "state/note": readFileSync(path.join(dir, "a.txt")) });
  const own = { configDir: path.join(dir, "config"), stateDir: path.join(dir, "state") };
  expect((await inspect(dir, {}, own)).keys).toEqual(["a.txt"]);
});
