import { readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { ChecksumError } from "../../src/sdk/errors.js";
import { repo as cli } from "../support/cli.js";
import { folder, writeFiles } from "../support/folder.js";
import { md5 } from "../support/md5.js";
import { eachServer } from "../support/servers.js";
import { draftBehindProxy, failure, isContent, MiB, noise, on } from "../support/transfers.js";

const BYTES = noise(3 * MiB);

/** Every file under a folder, hidden ones too, with its MD5. Links are not followed, as Node's own recursion may do. */
function contents(dir) {
  const filesIn = (parent) =>
    readdirSync(parent, { withFileTypes: true }).flatMap((entry) => {
      const file = path.join(parent, entry.name);
      return entry.isDirectory() ? filesIn(file) : entry.isFile() ? [file] : [];
    });
  return Object.fromEntries(filesIn(dir).map((file) => [path.relative(dir, file), md5(readFileSync(file))]));
}

async function holding(server, files, options) {
  const draft = await draftBehindProxy(server);
  const dir = folder(files);
  await draft.direct.files.upload(draft.id, dir, options);
  // From S3 the bytes come from the store, after a redirect.
  const isFetch = ({ method, path, store }) =>
    method === "GET" && (server.kind === "s3" ? store : /content$/.test(path));
  return { ...draft, dir, isFetch, out: folder() };
}

eachServer("download", (server) => {
  test("a public record comes down by DOI with no token, and only once", async () => {
    const { id, direct, dir, out, through, sent, isFetch } = await holding(server, {
      "a #1.txt": "x",
      "sub/b": BYTES,
      e: "",
    });
    const doi = (await direct.drafts.publish(id)).pids.doi.identifier;
    const run = () => cli(["download", doi, out], { server: { url: through.url } });
    expect(await run()).toMatchObject({ code: 0, stdout: "3 files downloaded (3.1 MB).\n" });
    expect(contents(out)).toEqual(contents(dir));
    expect((await run()).stdout).toBe("0 files downloaded (0 B); 3 already there.\n");
    expect(sent(isFetch)).toHaveLength(2);
  });

  test("a broken download never shows under its name, and goes on where `Range` works", async () => {
    const { id, repo, proxy, out, sent, isFetch } = await holding(server, { f: BYTES });
    proxy.rule = on(isFetch, { cutAnswer: 2 * MiB });
    const once = server.client({ url: proxy.url, retryDelaysMs: [] });
    expect(await failure(once.files.download(id, out))).toMatchObject({ code: "connection_lost" });
    expect(readdirSync(out)).toEqual([expect.stringMatching(/^\..*\.repo-part$/)]);
    await repo.files.download(id, out);
    expect(contents(out)).toEqual({ f: md5(BYTES) });
    expect(sent(isFetch)).toMatchObject([
      { status: 200 },
      { headers: { range: expect.stringMatching(/^bytes=[1-9]\d+-$/) }, status: server.kind === "s3" ? 206 : 200 },
    ]);
    expect(sent(({ store, headers }) => store && headers.authorization)).toEqual([]);
  });

  test("a damaged download is fetched again, and is not kept if it stays so", async () => {
    const { id, repo, proxy, out, isFetch } = await holding(server, { f: BYTES });
    proxy.rule = on(isFetch, { corruptAnswer: 5 }, 4);
    expect(await failure(repo.files.download(id, out))).toBeInstanceOf(ChecksumError);
    expect(contents(out)).toEqual({});
    await repo.files.download(id, out);
    expect(contents(out)).toEqual({ f: md5(BYTES) });
  });

  test("a split file is rejoined, or kept as pieces, and verifies with no flag", async () => {
    const { id, repo, proxy, dir, out, isFetch } = await holding(server, { f: BYTES }, { split: 1_200_000 });
    proxy.rule = (request) => isFetch(request) && proxy.requests.filter(isFetch).length === 2 && { cutAnswer: 9000 };
    expect(await repo.files.download(id, out)).toMatchObject([{ key: "f", size: BYTES.length, action: "downloaded" }]);
    expect(contents(out)).toEqual({ f: md5(BYTES) });
    expect(await repo.files.download(id, out)).toMatchObject([{ action: "kept" }]);
    expect(await repo.files.verify(id, dir)).toMatchObject({ ok: true });
    const pieces = await repo.files.download(id, folder(), { join: false });
    expect(md5(Buffer.concat(pieces.map((piece) => readFileSync(piece.path))))).toBe(md5(BYTES));
  });
});

eachServer(
  "download and verify",
  (server) => {
    test("globs choose files, and one that matches nothing is an error", async () => {
      const { id, direct } = await holding(server, { "a.csv": "1", "raw/b.csv": "2", "raw/c.nc": "3", "[x].txt": "4" });
      const keys = async (options) => (await direct.files.download(id, folder(), options)).map(({ key }) => key);
      expect(await keys({ include: ["*.csv"] })).toEqual(["a.csv", "raw/b.csv"]);
      expect(await keys({ include: ["raw/", "[x].txt"], exclude: ["raw/*.nc"] })).toEqual(["[x].txt", "raw/b.csv"]);
      expect(await failure(keys({ include: ["*.cvs"] }))).toMatchObject({ code: "no_such_file" });
    });

    test("a local file that differs is overwritten only when asked", async () => {
      const { id, out } = await holding(server, { a: "theirs", b: "x" });
      writeFiles(out, { a: "my own" });
      const refused = await cli(["download", id, out], { server });
      expect(refused).toMatchObject({ code: 5, stderr: expect.stringContaining("--overwrite") });
      expect(contents(out)).toEqual({ a: md5("my own"), b: md5("x") });
      expect((await cli(["download", id, out, "--overwrite"], { server })).code).toBe(0);
      expect(contents(out).a).toBe(md5("theirs"));
    });

    test("no key and no link leads a write out of the folder", async () => {
      const { id, repo, proxy } = await holding(server, { up: "1", root: "2", "link/f": "3", alias: "4", good: "5" });
      const around = folder({ "out/.keep": "", "aside/mine": "mine" });
      const out = path.join(around, "out");
      symlinkSync("../aside", path.join(out, "link"));
      symlinkSync("../aside/mine", path.join(out, "alias"));
      const keys = { up: "../up", root: path.join(around, "root") };
      const rename = (json) => ({ ...json, entries: json.entries.map((e) => ({ ...e, key: keys[e.key] ?? e.key })) });
      proxy.rule = ({ path }) => path.endsWith("/files") && { editAnswer: rename };
      const error = await failure(repo.files.download(id, out, { overwrite: true }));
      expect([error.code, error.problems.length]).toEqual(["unsafe_key", 3]);
      expect(contents(around)).toEqual({
        ...{ "aside/mine": md5("mine"), "out/.keep": md5("") },
        ...{ "out/alias": md5("4"), "out/good": md5("5") },
      });
    });

    test("restricted files need a secret link, which is never printed", async () => {
      const { id, direct, out } = await holding(server, { f: "x" });
      await direct.drafts.update(id, { access: { files: "restricted" } });
      await direct.drafts.publish(id);
      const guest = { server: { url: server.url } };
      const refused = await cli(["download", id, out], guest);
      expect(refused).toMatchObject({ code: 3, stderr: expect.stringContaining("secret link") });
      const { token } = await direct.links.create(id, { permission: "view" });
      const run = await cli(["download", `${server.url}/records/${id}?token=${token}`, out, "--verbose"]);
      expect(contents(out)).toEqual({ f: md5("x") });
      expect(run.stdout + run.stderr).not.toContain(token);
    });

    test("`verify` names each kind of difference, and exits 7", async () => {
      const { id, direct, dir } = await holding(server, { same: "1", edited: "2", gone: "3" });
      expect(await cli(["verify", id, dir], { server })).toMatchObject({ code: 0 });
      await direct.files.init(id, [{ key: "begun", size: 1 }]);
      const run = await cli(["verify", id, folder({ same: "1", edited: "9", added: "4", begun: "5" })], { server });
      expect(run.code).toBe(7);
      expect(run.stdout.split("\n")).toEqual([
        ...["only-local   added", "unfinished   begun", "differs      edited", "only-remote  gone"],
        ...[`1 of 5 files the same here and in ${id}.`, ""],
      ]);
    });

    test("a zipped folder is not sent again until its content changes, and verifies with no flag", async () => {
      const files = Object.fromEntries(Array.from({ length: 150 }, (_, n) => [`d/${n}`, `${n}`]));
      const { id, repo, dir, sent } = await holding(server, files, { zip: true });
      writeFileSync(path.join(dir, "d/7"), "7");
      expect(await repo.files.upload(id, dir, { zip: true })).toMatchObject([{ action: "kept" }]);
      expect(sent(isContent)).toEqual([]);
      expect(await repo.files.verify(id, dir)).toMatchObject({ ok: true });
      writeFileSync(path.join(dir, "d/7"), "8");
      expect((await repo.files.verify(id, dir)).files).toMatchObject([{ state: "differs" }]);
    });
  },
  { ports: ["disk"] },
);
