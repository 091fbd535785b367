import {
  appendFileSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import path from "node:path";
import { buffer } from "node:stream/consumers";
import { strToU8, zipSync } from "fflate";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { listCache, pinnedPath } from "../../src/index.js";
import { repo } from "../support/cli.js";
import { folder } from "../support/folder.js";
import { md5 } from "../support/md5.js";
import { startProxy } from "../support/proxy.js";
import { eachServer, release, uniqueTitle } from "../support/servers.js";
import { noise } from "../support/transfers.js";

const BIG = noise(6_000_000);
const SCANS = zipSync({
  "a/one.txt": strToU8("one"),
  "big.bin": [BIG, { level: 0 }],
  "two.txt": strToU8("two ".repeat(99)),
});
const UNSAFE_ZIPS = {
  "up.zip": zipSync({ "fine.txt": strToU8("fine"), "../../../out.txt": strToU8("out") }),
  "link.zip": zipSync({ link: [strToU8("/etc"), { os: 3, attrs: 0o120777 << 16 }] }),
  "bomb.zip": zipSync({ zeros: new Uint8Array(20_000_000) }),
};

eachServer("pinned data", (server) => {
  let first;
  let second;
  let zips;
  let conceptDoi;

  async function publish(files, more, options) {
    const meta = {
      title: uniqueTitle("Pinned"),
      type: "dataset",
      creators: ["Lee, Ann"],
      publisher: "Pond Institute",
      ...more,
    };
    return server.client().deposit({ paths: [folder(files)], meta, publish: true, ...options });
  }

  beforeAll(async () => {
    const title = uniqueTitle("Pinned");
    first = await publish({ "same.csv": "same", "in/data.csv": "old", "gone.txt": "gone" }, { title, version: "1.0" });
    const next = { "same.csv": "same", "in/data.csv": "new", "added.txt": "added" };
    second = await publish(next, { title, version: "2.0" }, { record: first.id, prune: true });
    zips = await publish({ "scans.zip": SCANS, ...UNSAFE_ZIPS });
    conceptDoi = (await server.client().records.get(first.id)).parent.pids.doi.identifier;
  });

  /** A project whose server stands behind a proxy that counts requests, and that can be stopped. */
  async function project() {
    const proxy = await startProxy(server.url);
    onTestFinished(() => proxy.close());
    const cwd = folder();
    const at = (file) => path.join(cwd, file);
    const run = (...args) => repo([...args, "--retry-for", "0"], { server: { ...server, url: proxy.url }, cwd });
    const editLock = (edit) => {
      const lock = JSON.parse(readFileSync(at("repo.lock"), "utf8"));
      edit(lock.records[0], lock);
      writeFileSync(at("repo.lock"), JSON.stringify(lock));
    };
    return { proxy, cwd, at, run, editLock, read: (file) => readFileSync(at(file), "utf8") };
  }

  test("a pin works with the server stopped, from the files in place and from the cache", async () => {
    const { proxy, at, run, read } = await project();
    expect((await run("fetch", conceptDoi, "--include", "*.csv")).stdout).toContain(`2.0 (${second.doi}) in data`);
    const lock = read("repo.lock");
    expect(JSON.parse(lock)).toMatchObject({
      format: 1,
      records: [
        {
          server: proxy.url,
          doi: second.doi,
          conceptDoi,
          files: [{ name: "in/data.csv", size: 3 }, { name: "same.csv" }],
        },
      ],
    });
    expect(lock).not.toContain(server.token);
    // The practice repository has no exports.
    if (server.kind !== "practice") expect((await run("export", "repo.lock")).stdout).toContain(second.doi);

    await proxy.close();
    expect(await run("fetch")).toMatchObject({ code: 0, stdout: "2 files already in place.\n" });
    rmSync(at("data"), { recursive: true });
    expect(await run("fetch", conceptDoi, "data", "--include", "*.csv")).toMatchObject({
      stdout: "2 files copied from the cache.\n",
    });
    rmSync(at("data"), { recursive: true });
    expect(await pinnedPath("in/data.csv", { lock: at("repo.lock") })).toBe(at("data/in/data.csv"));
    expect([read("data/in/data.csv"), existsSync(at("data/same.csv")), read("repo.lock")]).toEqual([
      "new",
      false,
      lock,
    ]);
    await run("cache", "clear");
    expect((await run("fetch", "--offline", "--json")).json.error.code).toBe("not_cached");
  });

  test("an update says what changed, and downloads only that", async () => {
    const { proxy, at, run, read } = await project();
    await run("fetch", first.id);
    proxy.requests.length = 0;
    const { stdout } = await run("fetch", "--update");
    expect(stdout).toContain(
      `1.0 (${first.doi}) → 2.0 (${second.doi})\n  added: added.txt\n  changed: in/data.csv\n  removed: gone.txt`,
    );
    expect([read("data/in/data.csv"), existsSync(at("data/gone.txt"))]).toEqual(["new", false]);
    expect(proxy.requests.filter(({ path }) => path.endsWith("same.csv/content"))).toEqual([]);
    expect((await run("fetch", "--update")).stdout).toContain("There is no newer version.");
  });

  test("a file that the user changed is not overwritten or removed, and does not reach the cache", async () => {
    const { at, run, read } = await project();
    await run("fetch", first.id);
    writeFileSync(at("data/in/data.csv"), "own");
    appendFileSync(at("data/gone.txt"), ", but mine");
    expect([(await run("fetch")).code, (await run("fetch", "--update")).code, read("data/in/data.csv")]).toEqual([
      5,
      5,
      "own",
    ]);
    expect((await run("fetch", "--overwrite", "--offline")).code).toBe(0);
    expect([read("data/in/data.csv"), read("data/gone.txt")]).toEqual(["new", "gone, but mine"]);
  });

  test("content that differs from the lock is exit 7, and a damaged cache is not trusted", async () => {
    const { at, run, read, editLock } = await project();
    await run("fetch", first.id, "--include", "same.csv");
    const { dir, files } = (await run("cache", "ls", "--json")).json;
    expect(statSync(path.join(dir, "sha256")).mode & 0o077).toBe(0);
    writeFileSync(path.join(dir, "sha256", files[0].sha256), "evil");
    rmSync(at("data/same.csv"));
    expect([(await run("fetch")).stdout, read("data/same.csv")]).toEqual(["1 file downloaded.\n", "same"]);
    rmSync(at("data/same.csv"));
    editLock((pin) => Object.assign(pin.files[0], { sha256: "0".repeat(64) }));
    expect([(await run("fetch")).code, existsSync(at("data/same.csv"))]).toEqual([7, false]);
  });

  test("several projects share the cache at once, and download each file once", async () => {
    const { proxy, run, read } = await project();
    await run("fetch", first.id);
    await run("cache", "clear");
    proxy.requests.length = 0;
    const locks = [1, 2, 3].map(() => path.join(folder({ "repo.lock": read("repo.lock") }), "repo.lock"));
    const paths = await Promise.all([...locks, ...locks].map((lock) => pinnedPath("gone.txt", { lock })));
    expect(paths.map((file) => readFileSync(file, "utf8"))).toEqual(Array(6).fill("gone"));
    expect([proxy.requests.filter(({ path }) => path.endsWith("/content")).length, (await listCache()).length]).toEqual(
      [1, 1],
    );
  });

  test("a secret link opens restricted files, and stays out of the lock", async () => {
    const closed = await publish({ "closed.txt": "closed" }, { access: { files: "restricted" } });
    const { token } = await server.client().links.create(closed.id, { permission: "view" });
    const cwd = folder();
    const fetch = () => repo(["fetch", `${server.url}/records/${closed.id}?token=${token}`], { cwd });
    expect((await fetch()).code).toBe(0);
    expect(readFileSync(path.join(cwd, "repo.lock"), "utf8")).not.toContain(token);
    await repo(["cache", "clear"]);
    rmSync(path.join(cwd, "data"), { recursive: true });
    expect([(await repo(["fetch"], { cwd })).code, (await fetch()).code]).toEqual([3, 0]);
  });

  test("someone else's lock cannot leave the project, or draw a token to its server", async () => {
    const { proxy, cwd, at, run, read, editLock } = await project();
    await run("fetch", first.id, "--include", "same.csv");
    const original = read("repo.lock");
    const outside = folder({ ".git/config": "" });
    symlinkSync(outside, at("out"));
    for (const [inFolder, name] of [
      ["..", "x"],
      [outside, "x"],
      ["out", "x"],
      [".", "../x"],
      [".git/hooks", "x"],
      [".", "repo.lock"],
    ]) {
      writeFileSync(at("repo.lock"), original);
      editLock((pin) => Object.assign(pin, { folder: inFolder, files: [{ ...pin.files[0], name }] }));
      expect((await run("fetch", "--overwrite", "--json")).json.error.code).toBe("unsafe_key");
    }
    expect(readdirSync(outside)).toEqual([".git"]);

    writeFileSync(at("repo.lock"), original);
    await run("cache", "clear");
    rmSync(at("data"), { recursive: true });
    proxy.requests.length = 0;
    expect((await repo(["fetch"], { server, cwd })).code).toBe(0);
    expect(new Set(proxy.requests.map(({ headers }) => headers.authorization))).toEqual(new Set([undefined]));
  });

  test("a zip is unpacked once, and one that is unsafe not at all", async () => {
    const { at, run, read } = await project();
    await run("fetch", zips.id, "--include", "scans.zip", "--extract");
    expect([read("data/scans/a/one.txt"), (await run("fetch")).stdout]).toEqual(["one", "4 files already in place.\n"]);
    writeFileSync(at("data/scans/two.txt"), "own");
    expect([(await run("fetch")).code, read("data/scans/two.txt")]).toEqual([5, "own"]);
    for (const [name, code] of [
      ["up", "unsafe_key"],
      ["link", "unsafe_key"],
      ["bomb", "too_large"],
    ]) {
      const other = await project();
      const { json } = await other.run(
        "fetch",
        zips.id,
        "--include",
        `${name}.zip`,
        "--extract",
        "--max-size",
        "10MB",
        "--json",
      );
      expect([json.error.code, readdirSync(other.at("data"))]).toEqual([code, [`${name}.zip`]]);
    }
  });

  test("download and cat say which version a concept DOI gave", async () => {
    const { run } = await project();
    expect((await run("download", conceptDoi, "--json")).json.version).toMatchObject({ name: "2.0", doi: second.doi });
    expect(await run("cat", conceptDoi, "same.csv")).toMatchObject({
      stdout: "same",
      stderr: `From version 2.0 (${second.doi}).\n`,
    });
  });

  test("a member of a large zip is read by ranges where they are honoured, and else through the server", async () => {
    const requests = [];
    const { files } = server.client({ onRequest: ({ url }) => requests.push(url) });
    const read = async (member) => buffer(await files.read(zips.id, "scans.zip", { member }));
    const sendsRanges = server.kind === "s3" || release === 12;
    if (!sendsRanges && release < 14) return expect(read("two.txt")).rejects.toMatchObject({ code: "unsupported" });
    expect([String(await read("a/one.txt")), md5(await read("big.bin"))]).toEqual(["one", md5(BIG)]);
    expect(requests.some((url) => url.includes("/container"))).toBe(!sendsRanges);
  });
});
