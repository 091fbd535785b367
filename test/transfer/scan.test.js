import {
  appendFileSync,
  mkdirSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { createClient } from "../../src/sdk/client.js";
import { openSources } from "../../src/sdk/transfer/sources/open.js";
import { assertUnchanged } from "../../src/sdk/transfer/sources/source.js";
import { folder } from "../support/folder.js";
import { bytesOf, failure } from "../support/transfers.js";

/** Scans with a client that can make no request. */
async function scan(paths, options, profile) {
  const notices = {};
  const onNotice = ({ code, params }) => Object.assign(notices, { [code]: params.names });
  const { session } = createClient({ url: "https://repo.test", fetch: expect.unreachable, profile, onNotice });
  const files = (await openSources(session, [paths].flat(), options)).files;
  return { files, keys: files.map(({ key }) => key), notices };
}
const named = (...names) => folder(Object.fromEntries(names.map((name) => [name, "x"])));
const PRIVATE_KEY = `-----BEGIN OPENSSH ${"PRIVATE"} KEY-----\n${"A".repeat(80)}\n`;

describe("keys", () => {
  test("a folder's contents are keyed relative to it, and a file by its base name", async () => {
    const other = named("deep/notes.txt");
    const { keys } = await scan([named("b.csv", "a/b #?%.csv"), path.join(other, "deep/notes.txt")]);
    expect(keys).toEqual(["a/b #?%.csv", "b.csv", "notes.txt"]);
  });

  test("a decomposed name becomes composed", async () => {
    expect((await scan(named("cafe\u0301/e\u0301.txt"))).keys).toEqual(["caf\u00e9/\u00e9.txt"]);
  });

  test("a file named twice counts once", async () => {
    const dir = named("a.txt");
    expect((await scan([dir, path.join(dir, "a.txt")])).keys).toEqual(["a.txt"]);
  });

  test.each([
    ["one name in two folders", "a.txt", "a.txt"],
    ["two spellings of one name", "\u00e9", "e\u0301"],
    ["a file and a folder", "a", "a/b"],
  ])("%s is a clash", async (_, first, second) => {
    expect(await failure(scan([named(first), named(second)]))).toMatchObject({ code: "duplicate_key" });
  });

  test.each([
    [`${"d".repeat(200)}/${"f".repeat(55)}`, "longer than 255"],
    ["two\nlines", "line break"],
    ["tools/container/run.sh", "nobody could download"],
  ])("%j is refused, but fits in a zip", async (name, why) => {
    const dir = named(name);
    expect(await failure(scan(dir))).toMatchObject({ code: "bad_key", message: expect.stringContaining(why) });
    expect((await scan(dir, { zip: true })).files).toHaveLength(1);
  });

  test("length counts characters, not bytes", async () => {
    const key = `${"😀".repeat(60)}/`.repeat(4) + "ü".repeat(11);
    expect((await scan(named(key, "container/a"))).keys).toEqual(["container/a", key]);
  });

  test("a missing path, and one that yields nothing, are errors", async () => {
    expect(await failure(scan(path.join(folder(), "none")))).toMatchObject({ code: "no_such_path" });
    expect(await failure(scan([named("a"), named(".DS_Store")]))).toMatchObject({ code: "no_files" });
  });
});

describe("what is left out", () => {
  test("clutter, in silence", async () => {
    const dir = named(
      ".git/HEAD",
      "a/.DS_Store",
      "a/._b",
      "Thumbs.db",
      "~$r.docx",
      ".0a.repo-part",
      ".gitignore",
      "a/b",
    );
    expect(await scan(dir)).toMatchObject({ keys: [".gitignore", "a/b"], notices: {} });
  });

  test("what has the name of a secret, with a notice", async () => {
    const dir = folder({
      ...{ ".env": "A=1", "sub/.env.local": "A=1", id_rsa: "x", ".ssh/config": "x" },
      ...{ ".env.example": "A=", "id_rsa.pub": "x", "talk.key": "slides ".repeat(20) },
    });
    const { keys, notices } = await scan(dir);
    expect(keys).toEqual([".env.example", "id_rsa.pub", "talk.key"]);
    expect(notices).toEqual({ left_out_secret: ".env, .ssh/, id_rsa, sub/.env.local" });
  });

  test("a secret is taken only where a `!` line spells out its name", async () => {
    const dir = folder({
      ".env": "A=1",
      "test.pem": PRIVATE_KEY,
      ".git/HEAD": "x",
      a: "x",
      ".repoignore": "!*\n!test.pem",
    });
    expect((await scan(dir)).keys).toEqual(["a", "test.pem"]);
    expect(await failure(scan(path.join(dir, ".env")))).toMatchObject({ code: "no_files" });
    expect((await scan(path.join(dir, ".env"), { exclude: ["!.env"] })).keys).toEqual([".env"]);
  });

  test(".repoignore works as .gitignore does, nested too, and `exclude` has the last word", async () => {
    const dir = named("a.log", "a.LOG", "tmp/x", "sub/tmp", "sub/keep.log", "sub/b.log", "top", "sub/top", "c.bak");
    writeFileSync(path.join(dir, ".repoignore"), "\ufeff*.log\r\n# note\r\ntmp/\r\n/top\r\n!c.bak\r\n");
    writeFileSync(path.join(dir, "sub/.repoignore"), "!keep.log");
    expect((await scan(dir, { exclude: ["*.bak"] })).keys).toEqual(["a.LOG", "sub/keep.log", "sub/tmp", "sub/top"]);
  });

  test("empty files are taken, skipped or refused", async () => {
    const dir = folder({ a: "x", empty: "" });
    expect((await scan(dir)).keys).toEqual(["a", "empty"]);
    expect(await scan(dir, { skipEmpty: true })).toMatchObject({ keys: ["a"], notices: { left_out_empty: "empty" } });
    const error = await failure(scan(dir, {}, { emptyFiles: false }));
    expect(error).toMatchObject({ code: "empty_files", hint: expect.stringContaining("skipEmpty") });
  });

  test("links: inside is followed, outside only when asked, and circles and secrets never", async () => {
    const dir = named("sub/a", ".env");
    const links = { in: "sub/a", out: named("b"), "sub/up": "..", dead: "none", "plain.txt": ".env" };
    for (const [name, target] of Object.entries(links)) symlinkSync(target, path.join(dir, name));
    const { problems } = await failure(scan(dir));
    expect(problems.map(({ code, file }) => [code, path.basename(file)]).sort()).toEqual([
      ["broken_link", "dead"],
      ["outside_link", "out"],
    ]);
    expect(await scan(dir, { followLinks: true, exclude: ["dead"] })).toMatchObject({
      keys: ["in", "out/b", "sub/a"],
      notices: { left_out_broken_link: "sub/up", left_out_secret: ".env, plain.txt" },
    });
  });

  test("a neighbour whose name starts like the folder's is outside it", async () => {
    const dir = named("data/a", "data-private/b");
    mkdirSync(path.join(dir, "data/..dots"));
    symlinkSync("../data-private/b", path.join(dir, "data/b"));
    expect((await failure(scan(path.join(dir, "data")))).problems).toMatchObject([{ code: "outside_link" }]);
  });
});

describe("a source that changes after the scan", () => {
  test.each([
    ["grows", (file) => appendFileSync(file, "more")],
    ["shrinks", (file) => writeFileSync(file, "")],
    ["is removed", (file) => rmSync(file)],
    [
      "is replaced by one with the same size and date",
      (file) => {
        const { atime, mtime } = statSync(file);
        writeFileSync(`${file}.new`, "y");
        utimesSync(`${file}.new`, atime, mtime);
        renameSync(`${file}.new`, file);
      },
    ],
  ])("and %s is noticed, in a zip too", async (_, change) => {
    const dir = named("a");
    const files = [...(await scan(dir)).files, ...(await scan(dir, { zip: true })).files];
    await assertUnchanged(files);
    change(path.join(dir, "a"));
    for (const file of files) {
      expect(await failure(assertUnchanged([file]))).toMatchObject({ code: "file_changed" });
      expect(await failure(bytesOf(file))).toMatchObject({ code: "file_changed" });
    }
  });
});
