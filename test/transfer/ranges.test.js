import { readdirSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import path from "node:path";
import { buffer } from "node:stream/consumers";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createClient } from "../../src/sdk/client.js";
import { gapsIn, withoutSpan, withSpan } from "../../src/sdk/transfer/download/spans.js";
import { fileServer } from "../support/file-server.js";
import { folder } from "../support/folder.js";
import { md5 } from "../support/md5.js";
import { stubServer } from "../support/stub.js";
import { failure, MiB, noise } from "../support/transfers.js";

const BYTES = noise(17 * MiB + 3);
const MD5 = md5(BYTES);

/** A record with one file, `f`, whose content is behind a signed address in a store. */
async function recordInStore({ checksum = MD5, ...storeOptions } = {}) {
  const store = await fileServer(BYTES, storeOptions);
  let signatures = 0;
  const server = await stubServer({
    answer({ url }, response) {
      const links = { content: `${server.url}/api/records/1/files/f/content` };
      const entry = { key: "f", size: BYTES.length, checksum, file_id: "1", links };
      if (!url.endsWith("/content")) return response.end(JSON.stringify({ entries: [entry] }));
      return response.writeHead(302, { location: `${store.url}/f?Signature=${++signatures}` }).end();
    },
  });
  const record = { id: "1", files: { enabled: true }, links: { files: `${server.url}/api/records/1/files` } };
  const out = folder();
  const client = (options) => createClient({ ...server, retryDelaysMs: [0, 0], ...options });
  return {
    ...{ store, out, record, client, signatures: () => signatures },
    download: (options, clientOptions) => client(clientOptions).files.download(record, out, options),
    arrived: () => readdirSync(out).map((name) => [name, md5(readFileSync(path.join(out, name)))]),
  };
}

test("a large file comes in ranges, from one signed address that never gets the token", async () => {
  const { store, download, arrived, signatures } = await recordInStore();
  await download();
  expect(arrived()).toEqual([["f", MD5]]);
  expect([store.requests.length, store.bytesSent, signatures()]).toEqual([5, BYTES.length, 1]);
  expect(store.requests.filter(({ headers }) => headers.authorization)).toEqual([]);
});

test("an expired address is renewed, and costs no retry", async () => {
  const { store, download, arrived, signatures } = await recordInStore();
  store.refuses = ({ url }) => url.endsWith("=1") && store.requests.length > 2;
  await download({ connections: 1 }, { retryDelaysMs: [] });
  expect([arrived(), signatures()]).toEqual([[["f", MD5]], 2]);
});

test("a broken range goes on from where it broke", async () => {
  const { store, download, arrived } = await recordInStore({ cutAfter: [MiB, undefined, 2 * MiB] });
  await download();
  expect(arrived()).toEqual([["f", MD5]]);
  expect(store.bytesSent).toBeLessThan(BYTES.length + MiB);
});

test("the next run fetches only the ranges that are missing", async () => {
  const { store, download, arrived } = await recordInStore({ cutAfter: [undefined, MiB] });
  expect(await failure(download({}, { retryDelaysMs: [] }))).toMatchObject({ code: "connection_lost" });
  expect(arrived().map(([name]) => name)).not.toContain("f");
  store.bytesSent = 0;
  let resumed;
  await download({ onProgress: (event) => (resumed = event.resumed ?? resumed) });
  expect(arrived()).toEqual([["f", MD5]]);
  expect(resumed).toBeGreaterThan(0);
  expect(store.bytesSent).toBe(BYTES.length - resumed);
});

test.each([
  ["a damaged list of ranges", (list) => writeFileSync(list, "{")],
  ["a list that claims too much", (list) => writeFileSync(list, '{"format":1,"spans":[[0,99999999]]}')],
  ["a shortened partial file", (list) => truncateSync(list.replace(".ranges", ""), 100)],
])("%s costs only time", async (_, damage) => {
  const { download, arrived, out } = await recordInStore({ cutAfter: [MiB] });
  await failure(download({}, { retryDelaysMs: [] }));
  damage(
    path.join(
      out,
      readdirSync(out).find((name) => name.includes(".ranges")),
    ),
  );
  await download();
  expect(arrived()).toEqual([["f", MD5]]);
});

test("a store that ignores ranges gets one request", async () => {
  const { store, download, arrived } = await recordInStore({ ranges: false });
  await download();
  expect([arrived(), store.requests.length]).toEqual([[["f", MD5]], 1]);
});

test("a checksum made of encrypted parts is settled by reading twice", async () => {
  const { download, arrived } = await recordInStore({ checksum: `multipart:${"0".repeat(32)}-2-${10 * MiB}` });
  await download();
  expect(arrived()).toEqual([["f", MD5]]);
  expect(await download()).toMatchObject([{ action: "kept" }]);
});

test("a download needs no state folder", async () => {
  const { download, arrived } = await recordInStore();
  const stateDir = path.join(folder({ file: "" }), "file", "state");
  await download({}, { stateDir });
  expect(await download({}, { stateDir })).toMatchObject([{ action: "kept" }]);
  expect(arrived()).toEqual([["f", MD5]]);
});

test.each([true, false])("a stream goes on after a break (ranges: %s)", async (ranges) => {
  const { client, record } = await recordInStore({ ranges, cutAfter: [MiB, 3 * MiB] });
  expect(md5(await buffer(await client().files.read(record, "f")))).toBe(MD5);
});

test("a damaged stream fails before its last byte", async () => {
  const { client, record } = await recordInStore({ checksum: md5("other") });
  let bytes = 0;
  const read = async () => {
    for await (const chunk of await client().files.read(record)) bytes += chunk.length;
  };
  expect(await failure(read())).toMatchObject({ code: "checksum_mismatch" });
  expect(bytes).toBeLessThan(BYTES.length);
});

test("spans cover exactly the bytes that were added and not removed", () => {
  const steps = fc.array(fc.tuple(fc.boolean(), fc.nat(30), fc.nat(10)));
  const property = fc.property(steps, (changes) => {
    const held = Array(40).fill(false);
    let spans = [];
    for (const [add, start, length] of changes) {
      held.fill(add, start, start + length);
      if (add || length > 0) spans = (add ? withSpan : withoutSpan)(spans, [start, start + length]);
    }
    const drawn = held.map((byte) => (byte ? "#" : ".")).join("");
    const runsOf = (pattern) => [...drawn.matchAll(pattern)].map((run) => [run.index, run.index + run[0].length]);
    expect([spans, gapsIn([0, 40], spans)]).toEqual([runsOf(/#+/g), runsOf(/\.+/g)]);
  });
  fc.assert(property, { seed: 18 });
});
