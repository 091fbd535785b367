import { chmodSync, truncateSync, utimesSync } from "node:fs";
import path from "node:path";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { promisify } from "node:util";
import { crc32 } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import yauzl from "yauzl";
import { createClient } from "../../src/sdk/client.js";
import { openSources } from "../../src/sdk/transfer/sources/open.js";
import { wholesAmong } from "../../src/sdk/transfer/sources/split.js";
import { zipFolder } from "../../src/sdk/transfer/sources/zip.js";
import { folder } from "../support/folder.js";
import { md5 } from "../support/md5.js";
import { bytesOf, failure, noise } from "../support/transfers.js";

const { session } = createClient({ url: "https://repo.test", fetch: expect.unreachable });
const CONTENT = { "a.txt": "alpha", empty: "", "sub/ü #1.bin": noise(1_200_000), "sub/z.bin": noise(3000, 2) };
const dataFolder = (files) => path.join(folder(Object.fromEntries(files.map(([k, v]) => [`data/${k}`, v]))), "data");
const scanFiles = async (...args) => (await openSources(...args)).files;
const zipOf = async (dir) => (await scanFiles(session, [dir], { zip: true }))[0];

/** Opens an archive with another's reader, which asks only for the ranges that it needs. */
async function unzip(file) {
  const reader = new yauzl.RandomAccessReader();
  reader._readStreamForRange = (start, end) => Readable.from(once(bytesOf(file, start, end)), { objectMode: false });
  const zip = await promisify(yauzl.fromRandomAccessReader)(reader, file.size, { autoClose: false });
  const entries = [];
  await new Promise((done, fail) =>
    zip
      .on("entry", (entry) => entries.push(entry))
      .on("end", done)
      .on("error", fail),
  );
  return { entries, read: async (entry) => buffer(await promisify(zip.openReadStream.bind(zip))(entry)) };
}
async function* once(promise) {
  yield await promise;
}

test("a folder becomes FOLDER.zip, with every name, byte, CRC and executable bit", async () => {
  const dir = dataFolder([...Object.entries(CONTENT), [".env", "A=1"]]);
  chmodSync(path.join(dir, "a.txt"), 0o700);
  const file = await zipOf(dir);
  expect(file.key).toBe("data.zip");
  const { entries, read } = await unzip(file);
  expect(entries.map(({ fileName }) => fileName)).toEqual(Object.keys(CONTENT).sort());
  for (const entry of entries) {
    expect(md5(await read(entry))).toBe(md5(CONTENT[entry.fileName]));
    expect(entry.crc32).toBe(crc32(CONTENT[entry.fileName]));
    expect(entry.externalFileAttributes >>> 16).toBe(entry.fileName === "a.txt" ? 0o100755 : 0o100644);
  }
});

test("equal content gives equal bytes, whatever the dates and the order of writing", async () => {
  const other = dataFolder(Object.entries(CONTENT).reverse());
  utimesSync(path.join(other, "a.txt"), 1e9, 1e9);
  const [first, second] = [await zipOf(dataFolder(Object.entries(CONTENT))), await zipOf(other)];
  expect(md5(await bytesOf(second))).toBe(md5(await bytesOf(first)));
});

test("any range can be read first, and is that range of the whole", async () => {
  const dir = dataFolder(Object.entries(CONTENT));
  const whole = await bytesOf(await zipOf(dir));
  const place = fc.oneof(fc.nat(200), fc.nat(whole.length), fc.integer({ min: whole.length - 400, max: whole.length }));
  const property = fc.asyncProperty(place, place, async (a, b) => {
    const [start, end] = [Math.min(a, b), Math.max(a, b)];
    expect(md5(await bytesOf(await zipOf(dir), start, end))).toBe(md5(whole.subarray(start, end)));
  });
  await fc.assert(property, { seed: 4, numRuns: 60 });
});

/** A member with no file behind it. Only its length matters to where things lie. */
function phantom(key, size, content = "") {
  async function* read(start, end) {
    yield content ? Buffer.from(content).subarray(start, end) : Buffer.alloc(Math.min(end - start, 100_000));
  }
  async function crc() {
    for await (const _ of this.read(0, size));
    return 0;
  }
  return { key, size, stamp: "", read, crc, readAll: () => ({ content: Buffer.from(content), crc: crc32(content) }) };
}

test("sizes and offsets past 4 GiB use ZIP64", async () => {
  const size = 2 ** 32 + 5;
  const { entries, read } = await unzip(zipFolder("x.zip", "", [phantom("huge", size), phantom("z", 4, "last")]));
  expect(entries.map((entry) => entry.uncompressedSize)).toEqual([size, 4]);
  expect(entries[1].relativeOffsetOfLocalHeader).toBeGreaterThan(size);
  expect(String(await read(entries[1]))).toBe("last");
});

test("more than 65,535 members use ZIP64", async () => {
  const members = Array.from({ length: 66_000 }, (_, n) => phantom(String(n), 0));
  const bytes = await bytesOf(zipFolder("x.zip", "", members));
  expect((await promisify(yauzl.fromBuffer)(bytes, { lazyEntries: true })).entryCount).toBe(66_000);
});

test.each([false, true])("pieces sort in order and join into their whole (zip: %s)", async (zip) => {
  const dir = dataFolder([["big.bin", noise(1_100_001)]]);
  const [whole] = await scanFiles(session, [dir], { zip });
  const pieces = await scanFiles(session, [dir], { zip, split: 100_000 });
  expect([pieces[0].key, pieces.at(-1).key]).toEqual([`${whole.key}.part001-of-012`, `${whole.key}.part012-of-012`]);
  expect(md5(Buffer.concat(await Promise.all(pieces.map((piece) => bytesOf(piece)))))).toBe(md5(await bytesOf(whole)));
  expect(wholesAmong(pieces).get(whole.key)).toEqual(pieces);
  expect(wholesAmong(pieces.toSpliced(5, 1)).size).toBe(0);
  expect(wholesAmong([...pieces, whole]).size).toBe(0);
});

test("a file that fits is not split, and an absurd number of pieces is refused", async () => {
  const dir = folder({ a: "" });
  truncateSync(path.join(dir, "a"), 50_000);
  expect(await scanFiles(session, [dir], { split: 50_000 })).toMatchObject([{ key: "a", kind: "file" }]);
  expect(await failure(scanFiles(session, [dir], { split: 1 }))).toMatchObject({ code: "too_many_pieces" });
});

test("once a range is prepared, reading it reads nothing but the bytes that it sends", async () => {
  const reads = [];
  const members = ["a", "b", "c"].map((key) => ({
    ...phantom(key, 100_000),
    async *read(start, end) {
      reads.push(`${key} ${start}-${end}`);
      yield Buffer.alloc(end - start);
    },
  }));
  const zip = zipFolder("x.zip", "", members);
  const start = 31 + 100_000 + 31 + 500;
  await zip.prepare(start, zip.size);
  reads.length = 0;
  await bytesOf(zip, start);
  expect(reads).toEqual(["b 500-100000", "c 0-100000"]);
});
