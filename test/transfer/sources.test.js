import {
  chmodSync,
  closeSync,
  createReadStream,
  openAsBlob,
  openSync,
  readdirSync,
  utimesSync,
  writeSync,
} from "node:fs";
import path from "node:path";
import { PassThrough, Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { createClient } from "../../src/sdk/client.js";
import { chunksOf } from "../../src/sdk/transfer/sources/chunks.js";
import { openSources } from "../../src/sdk/transfer/sources/open.js";
import { assertUnchanged, noteContent } from "../../src/sdk/transfer/sources/source.js";
import { fileServer } from "../support/file-server.js";
import { folder, writeFiles } from "../support/folder.js";
import { md5 } from "../support/md5.js";
import { stubServer } from "../support/stub.js";
import { bytesOf, failure, MiB, noise } from "../support/transfers.js";

const BYTES = noise(2 * MiB + 5);

async function open(inputs, options, client = {}) {
  const { session } = createClient({ url: "https://repo.test", token: "secret", retryDelaysMs: [0, 0], ...client });
  const sources = await openSources(session, [inputs].flat(), options);
  onTestFinished(sources.close);
  return sources;
}
const openOne = async (input, client) => (await open(input, {}, client)).files[0];
const keysOf = async (inputs, options) => (await open(inputs, options)).files.map(({ key }) => key);

describe("data", () => {
  const onDisk = () => path.join(folder({ f: BYTES }), "f");
  async function* reusingItsBuffer() {
    const buffer = Buffer.alloc(100_000);
    for (let at = 0; at < BYTES.length; at += buffer.length) yield buffer.subarray(0, BYTES.copy(buffer, 0, at));
  }

  test.each([
    ["a Buffer", () => BYTES],
    ["an ArrayBuffer", () => new Uint8Array(BYTES).buffer],
    ["a Blob", () => new Blob([BYTES])],
    ["a file's Blob", () => openAsBlob(onDisk())],
    ["a Node stream", () => createReadStream(onDisk())],
    ["a Node stream with an encoding", () => createReadStream(onDisk(), "latin1")],
    ["a web stream", () => new Blob([BYTES]).stream()],
    ["a generator", reusingItsBuffer],
  ])("%s can be read again, in any range", async (_, make) => {
    const file = await openOne({ key: "f", data: await make() });
    expect(md5(await bytesOf(file, 70, MiB + 90))).toBe(md5(BYTES.subarray(70, MiB + 90)));
    expect(md5(await bytesOf(file))).toBe(md5(BYTES));
  });

  test("a key renames a file, a folder or its zip, and data can be split", async () => {
    const dir = folder({ a: "1", "sub/b": "2" });
    const inputs = [
      { key: "x.txt", path: path.join(dir, "a") },
      { key: "raw", path: dir },
      { key: "t", data: "abc" },
    ];
    expect(await keysOf(inputs)).toEqual(["raw/a", "raw/sub/b", "t", "x.txt"]);
    expect(await keysOf({ key: "all.zip", path: dir }, { zip: true })).toEqual(["all.zip"]);
    expect(await keysOf({ key: "t", data: "abc" }, { split: 2 })).toEqual(["t.part001-of-002", "t.part002-of-002"]);
  });

  test.each([
    [{ data: "no key" }, "bad_source"],
    [{ key: "f", data: 7 }, "bad_source"],
    [{ key: "f", data: "x", path: "y" }, "bad_source"],
    [{ key: "f", data: "https://files.test/f" }, "bad_source"],
    [{ key: "f", data: Readable.from([{ row: 1 }]) }, "bad_source"],
    [{ key: "../f", data: new PassThrough() }, "bad_key"],
    [[1, 2].map(() => ({ key: "f", data: new PassThrough() })), "duplicate_key"],
    [{ key: "f", data: Readable.from([]) }, "empty_stream"],
    ["https://me:secret@files.test/f", "bad_url"],
  ])("bad input %# is refused before anything is read", async (input, code) => {
    expect(await failure(open(input))).toMatchObject({ code });
  });

  test("a stream that was read before is refused, since it would give an empty file", async () => {
    for (const data of [Readable.from([BYTES]), new Blob([BYTES]).stream(), reusingItsBuffer()]) {
      await open({ key: "f", data });
      expect((await failure(open({ key: "f", data }))).message).toContain("read already");
    }
  });

  test("a stream leaves no temporary file, whether it ends, fails or is abandoned", async () => {
    const temporary = folder();
    vi.stubEnv("TMPDIR", temporary);
    onTestFinished(vi.unstubAllEnvs);
    const good = { key: "a", data: Readable.from([BYTES]) };
    const broken = { key: "b", data: createReadStream(path.join(temporary, "missing")) };
    expect((await failure(open([good, broken]))).message).toContain("ENOENT");
    const silent = open({ key: "c", data: new PassThrough() }, { signal: AbortSignal.timeout(20) });
    expect(await failure(silent)).toMatchObject({ code: "interrupted" });
    await open({ key: "d", data: Readable.from([BYTES]) });
    expect(readdirSync(temporary)).toEqual([]);
  });
});

describe("a URL", () => {
  test("is read in ranges, goes on after a break, and never gets the token", async () => {
    const host = await fileServer(BYTES);
    const file = await openOne(`${host.url}/api/a%20b.nc?sig=1`, { url: host.url });
    expect(file).toMatchObject({ key: "a b.nc", size: BYTES.length, remote: true });
    host.cutAfter = [MiB];
    expect(md5(await bytesOf(file, 5))).toBe(md5(BYTES.subarray(5)));
    const ranges = host.requests.map(({ headers }) => headers.range);
    expect(ranges).toEqual(["bytes=0-0", `bytes=5-${BYTES.length - 1}`, expect.not.stringMatching(/^bytes=5-/)]);
    expect(JSON.stringify(host.requests)).not.toContain("secret");
  });

  test("without ranges is fetched once, and whole after a break", async () => {
    const host = await fileServer(BYTES, { ranges: false, cutAfter: [MiB] });
    const file = await openOne({ key: "f", data: new URL(host.url) });
    expect([md5(await bytesOf(file)), md5(await bytesOf(file))]).toEqual([md5(BYTES), md5(BYTES)]);
    expect(host.requests).toHaveLength(2);
  });

  test("that is empty, changes or is missing says so", async () => {
    expect(await openOne(`${(await fileServer(Buffer.alloc(0))).url}/f`)).toMatchObject({ size: 0 });
    const host = await fileServer(BYTES);
    const file = await openOne(`${host.url}/f`);
    host.content = noise(BYTES.length, 2);
    expect(await failure(bytesOf(file))).toMatchObject({ code: "file_changed" });
    host.content = undefined;
    const error = await failure(open(`${host.url}/f?sig=hidden`));
    expect(error).toMatchObject({ code: "source_refused", message: expect.not.stringContaining("hidden") });
  });
});

describe("an address that does not give the file", () => {
  const TABLE = "station,level\nnorth,1.2\n";
  const SIGN_IN = "<!DOCTYPE html><title>Sign in</title>";
  const answering = async (status, headers, body) => {
    const { url } = await stubServer({ answer: (_, response) => response.writeHead(status, headers).end(body) });
    return url;
  };

  test.each([
    ["a sign-in page", 200, { "content-type": "text/html" }, SIGN_IN],
    ["a 202", 202, {}, "Your export is being prepared."],
    ["a 204", 204, {}, ""],
    ["a 300", 300, {}, "Choose a format."],
    ["a 416 to every request", 416, {}, ""],
    ["an unknown encoding", 200, { "content-encoding": "compress" }, "x"],
    ["a broken encoding", 200, { "content-encoding": "gzip" }, gzipSync(TABLE).subarray(0, 20)],
  ])("%s is refused", async (_, ...answer) => {
    expect(await failure(open(`${await answering(...answer)}/scan.zip`))).toMatchObject({ code: "source_refused" });
  });

  test.each([
    ["page.html", { "content-type": "text/html" }, SIGN_IN, SIGN_IN],
    ["mislabelled.csv", { "content-type": "text/html" }, TABLE, TABLE],
    ["encoded.csv", { "content-encoding": "gzip" }, gzipSync(TABLE), TABLE],
    ["stays.csv.gz", { "content-encoding": "gzip" }, gzipSync(TABLE), gzipSync(TABLE)],
  ])("%s is read as what its name says", async (name, headers, body, expected) => {
    expect(md5(await bytesOf(await openOne(`${await answering(200, headers, body)}/${name}`)))).toBe(md5(expected));
  });

  test("a site that names no version is read in one piece, so that two versions cannot mix", async () => {
    const host = await fileServer(BYTES, { validator: false });
    const file = await openOne(`${host.url}/f`);
    host.content = noise(BYTES.length, 2);
    expect(md5(await bytesOf(file))).toBe(md5(BYTES));
  });

  test.each([
    ["/", "attachment; filename*=UTF-8''niveau%20d%C3%A9c.csv", "niveau déc.csv"],
    ["/datafile/123", 'attachment; filename="../../levels.csv"', "levels.csv"],
    ["/get.php?id=1", "attachment; filename=levels.csv", "levels.csv"],
    ["/own.csv", "attachment; filename=other.csv", "own.csv"],
    ["/LICENSE", "inline", "LICENSE"],
  ])("%s with %s is named %s", async (address, disposition, key) => {
    expect(await keysOf((await answering(200, { "content-disposition": disposition }, TABLE)) + address)).toEqual([
      key,
    ]);
  });

  test("with no name from either, one is asked for", async () => {
    expect(await failure(open(`${await answering(200, {}, TABLE)}/`))).toMatchObject({ code: "key_needed" });
  });

  test("no query of it is logged, and its outage is waited out for `retryForMs`", async () => {
    const host = await fileServer(BYTES);
    const logged = [];
    const onRequest = ({ url }) => logged.push(url);
    const file = await openOne(`${host.url}/f?sig=1&api_key=2`, { retryDelaysMs: [0], retryForMs: 300, onRequest });
    host.cutAfter = [0, 0];
    expect(md5(await bytesOf(file))).toBe(md5(BYTES));
    expect(logged).toEqual(Array(4).fill(`${host.url}/f`));
  });
});

describe("a file whose change time moves", () => {
  /** Makes a change that leaves the size, the inode and the modification time as they were. */
  async function touch(file, { write }) {
    await sleep(15);
    if (!write) return chmodSync(file, 0o600);
    const descriptor = openSync(file, "r+");
    writeSync(descriptor, "!!", 3);
    closeSync(descriptor);
    utimesSync(file, 1e9, 1e9);
  }
  async function scanned(size, options) {
    const dir = folder({ f: noise(size) });
    utimesSync(path.join(dir, "f"), 1e9, 1e9);
    return { file: (await open(dir, options)).files[0], onDisk: path.join(dir, "f") };
  }

  test.each([
    ["small and not yet read", 100, async () => {}],
    ["large and zipped", 9 * MiB, bytesOf, { zip: true }],
    ["large and known by its digest", 9 * MiB, (file) => noteContent(file, md5(noise(9 * MiB)))],
  ])("%s: has changed only if its content has", async (_, size, use, options) => {
    const { file, onDisk } = await scanned(size, options);
    await use(file);
    await touch(onDisk, { write: false });
    await assertUnchanged([file]);
    await touch(onDisk, { write: true });
    expect(await failure(assertUnchanged([file]))).toMatchObject({ code: "file_changed" });
  });

  test("in the middle of a read is read to its end", async () => {
    const { file, onDisk } = await scanned(9 * MiB);
    let size = 0;
    for await (const chunk of file.read(0, file.size)) {
      if (size === 0) await touch(onDisk, { write: false });
      size += chunk.length;
    }
    expect(size).toBe(9 * MiB);
    await assertUnchanged([file]);
  });
});

test.each([false, true])("a second scan finds a file that was added, but not clutter (zip: %s)", async (zip) => {
  const dir = folder({ a: "1" });
  const sources = await open(dir, { zip, exclude: ["*.log"] });
  writeFiles(dir, { ".DS_Store": "x", "run.log": "x" });
  await sources.assertCurrent();
  writeFiles(dir, { "sub/late.csv": "2" });
  expect(await failure(sources.assertCurrent())).toMatchObject({
    code: "files_added",
    params: { names: "sub/late.csv" },
  });
});

test.each([1, 7])(
  "reading %i chunks ahead gives the right bytes, also from a disk that gives short reads",
  async (ahead) => {
    const bytes = noise(3_000_000);
    let reads = 0;
    const handle = {
      async read(buffer, offset, length, position) {
        const given = ++reads % 3 === 0 ? Math.ceil(length / 2) : length;
        return { bytesRead: bytes.copy(buffer, offset, Math.min(position, bytes.length), position + given) };
      },
    };
    const chunks = [];
    for await (const chunk of chunksOf(handle, 10, 4_000_000, ahead)) chunks.push(Buffer.from(chunk));
    expect(md5(Buffer.concat(chunks))).toBe(md5(bytes.subarray(10)));
  },
);
