import { randomBytes } from "node:crypto";
import { expect, test } from "vitest";
import { md5 } from "../support/md5.js";
import { startProxy } from "../support/proxy.js";
import { behindNginx, eachServer, release } from "../support/servers.js";
import { eventually, faulted, metadata, wire } from "../support/wire.js";

eachServer("files", (server) => {
  const api = wire(server);

  test("init, content and commit store a file, and the commit can be repeated", async () => {
    const bytes = randomBytes(70_000);
    const entry = await api.upload(await api.draft(), "a.bin", bytes);
    const stored = { status: "completed", size: bytes.length, checksum: md5(bytes) };
    expect(entry).toMatchObject(stored);
    expect(await api.post(entry.links.commit)).toMatchObject({ status: 200, body: stored });
    expect(md5(await api.download(entry.links.content))).toBe(md5(bytes));
  });

  test("init lists all the draft's entries, and refuses a key that exists", async () => {
    const draft = await api.ready();
    const { body } = await api.post(draft.links.files, [{ key: "A.txt" }]);
    expect(body.entries.map(({ key }) => key).sort()).toEqual(["A.txt", "a.txt"]);
    expect((await api.post(draft.links.files, [{ key: "new" }, { key: "a.txt" }])).status).toBe(400);
    expect((await api.read(draft.links.files)).entries).toHaveLength(2);
  });

  test("init refuses more than 100 files, a draft without files, and an unknown transfer", async () => {
    const { links } = await api.draft();
    const many = Array.from({ length: 101 }, (_, index) => ({ key: `${index}` }));
    expect((await api.post(links.files, many)).status).toBe(400);
    expect(faulted(await api.post(links.files, [{ key: "a", transfer: { type: "Q" } }]))).toEqual([
      release < 13 ? "0.transfer" : "0.transfer.type",
    ]);
    const without = await api.draft({ files: { enabled: false } });
    expect((await api.post(without.links.files, [{ key: "a" }])).status).toBe(403);
  });

  test("content must be an octet stream, and must come before the commit", async () => {
    const { links } = await api.init(await api.draft(), "a.txt");
    expect((await api.send(links.content, "alpha", { "content-type": "text/plain" })).status).toBe(415);
    expect((await api.post(links.commit)).status).toBe(500);
  });

  test("a pending file takes a second PUT, and shows no checksum until its commit", async () => {
    const draft = await api.draft();
    const { links } = await api.init(draft, "a.txt");
    await api.send(links.content, "first");
    expect((await api.send(links.content, "second")).body.checksum).toBeUndefined();
    expect((await api.read(draft.links.self)).files.entries["a.txt"].checksum).toBeUndefined();
    expect((await api.post(links.commit)).body.checksum).toBe(md5("second"));
  });

  test.skipIf(release < 13)("a PUT to a committed file answers 200 and deletes it", async () => {
    const { links } = await api.upload(await api.draft(), "a.txt", "alpha");
    const again = await api.send(links.content, "alpha");
    expect([again.status, again.body.errors]).toEqual([200, "File upload transfer failed."]);
    expect((await api.get(links.self)).status).toBe(404);
  });

  test.runIf(release < 13)("on 12, a PUT to a committed file is refused", async () => {
    const { links } = await api.upload(await api.draft(), "a.txt", "alpha");
    expect((await api.send(links.content, "alpha")).status).toBe(400);
  });

  test("a PUT that breaks off leaves nothing to commit, and behind uWSGI not even the entry", async ({
    onTestFinished,
  }) => {
    const proxy = await startProxy(server.url, { rule: () => ({ cut: 200_000 }) });
    onTestFinished(proxy.close);
    const { links } = await api.init(await api.draft(), "a.bin");
    const broken = wire({ url: proxy.url, token: server.token });
    await expect(broken.send(new URL(links.content).pathname, randomBytes(400_000))).rejects.toThrow();
    await eventually(async () => expect((await api.get(links.self)).body.status).toBe(behindNginx ? 404 : "pending"));
    expect((await api.post(links.commit)).status).toBe(behindNginx ? 404 : 500);
  });

  test("a draft reads one stream at a time", async ({ onTestFinished }) => {
    const proxy = await startProxy(server.url, { rule: () => ({ rate: 1_000_000 }) });
    onTestFinished(proxy.close);
    const draft = await api.draft();
    const [slow, quick] = [await api.init(draft, "slow"), await api.init(draft, "quick")];
    const slowLine = wire({ url: proxy.url, token: server.token });
    const sending = slowLine.send(new URL(slow.links.content).pathname, randomBytes(1_500_000));
    await expect.poll(() => proxy.requests[0]?.bytes ?? 0, { timeout: 30_000 }).toBeGreaterThan(700_000);
    await api.send(quick.links.content, "x");
    expect(proxy.requests[0].bytes).toBe(1_500_000);
    await sending;
  });

  test("a PUT to the entry replaces all of a file's own metadata", async () => {
    const { links } = await api.upload(await api.draft(), "a.txt", "alpha");
    await api.put(links.self, { metadata: { description: "First", encoding: "utf-8" } });
    const { body } = await api.put(links.self, { metadata: { description: "Second" } });
    expect(body).toMatchObject({ checksum: md5("alpha") });
    expect(body.metadata).toEqual({ description: "Second" });
  });

  test("the size and checksum given at init are not checked", async () => {
    const entry = await api.upload(await api.draft(), "a.txt", "alpha", { size: 2, checksum: md5("no") });
    expect(entry).toMatchObject({ status: "completed", size: 5, checksum: md5("alpha") });
  });

  // Version 12 does not encode these characters in its links.
  const needsEncoding = release < 13 ? [] : ["#?%25+&.txt"];
  test.for(["sub/dir/a b.txt", ...needsEncoding, "données/潮汐 🌊.csv", "e\u0301.txt", "content", "__proto__"])(
    "the key %s is kept as it is",
    async (key) => {
      const draft = await api.draft();
      const { links } = await api.upload(draft, key, key);
      expect(Object.keys((await api.read(draft.links.self)).files.entries)).toEqual([key]);
      expect((await api.download(links.content)).toString()).toBe(key);
    },
  );

  test("a key that climbs out of its folder is accepted", async () => {
    expect(await api.init(await api.draft(), "../x")).toMatchObject({ key: "../x", status: "pending" });
  });

  test("a key over 255 characters passes init and fails at content", async () => {
    const { links } = await api.init(await api.draft(), "k".repeat(256));
    expect((await api.send(links.content, "alpha")).status).toBe(400);
  });

  test("an empty file is stored", async () => {
    expect(await api.upload(await api.draft(), "empty", "")).toMatchObject({ size: 0, checksum: md5("") });
  });

  test("a pending file blocks publishing until it is deleted, which works once", async () => {
    const draft = await api.ready();
    const { links } = await api.init(draft, "late.txt");
    expect(faulted(await api.post(draft.links.publish))).toEqual(["files"]);
    expect([(await api.delete(links.self)).status, (await api.delete(links.self)).status]).toEqual([204, 404]);
    await api.publish(draft);
  });

  test("the default preview is set by a save, and must be a file", async () => {
    const { links } = await api.ready();
    const save = (key) => api.put(links.self, { metadata: metadata(), files: { enabled: true, default_preview: key } });
    expect(faulted(await save("other.txt"))).toEqual(["files.default_preview"]);
    expect((await save("a.txt")).body.files.default_preview).toBe("a.txt");
  });

  test("files cannot be turned off while there are some", async () => {
    const { links } = await api.ready();
    const saved = await api.put(links.self, { metadata: metadata(), files: { enabled: false } });
    expect([saved.status, faulted(saved), saved.body.files.enabled]).toEqual([200, ["files.enabled"], true]);
  });
});

function onDisk(server) {
  const api = wire(server);
  const inParts = async (more) =>
    api.init(await api.draft(), "big", { size: 10, transfer: { type: "M", parts: 2, part_size: 6 }, ...more });
  const sendPart = ({ links }, part, bytes, headers) => api.send(links.parts[part - 1].url, bytes, headers);

  test("a download ignores Range, and gives its MD5 in hex", async () => {
    const { links } = await api.upload(await api.draft(), "a.txt", "alpha");
    const { status, headers, raw } = await api.get(links.content, { headers: { range: "bytes=2-" } });
    expect([status, raw.toString(), `md5:${headers.get("content-md5")}`]).toEqual([200, "alpha", md5("alpha")]);
  });

  test("parts go in any order, with no ETag and no trace, and the checksum comes after the commit", async () => {
    const entry = await inParts();
    expect(entry.links.content).toBeUndefined();
    const second = await sendPart(entry, 2, "6789");
    expect([second.status, second.headers.get("etag"), second.body.status]).toEqual([200, null, "pending"]);
    expect(Object.keys(second.body).sort()).toEqual(Object.keys(entry).sort());
    await sendPart(entry, 1, "012345");
    const { body } = await api.post(entry.links.commit);
    expect(body).toMatchObject({ status: "completed", size: 10 });
    // The background job is sometimes quicker than the answer.
    expect([null, md5("0123456789")]).toContain(body.checksum);
    await eventually(async () => expect((await api.read(entry.links.self)).checksum).toBe(md5("0123456789")));
    expect((await api.download(body.links.content)).toString()).toBe("0123456789");
  });

  test("a part needs the token", async () => {
    const { links } = await inParts();
    const anonymous = wire({ url: server.url });
    expect((await anonymous.send(links.parts[0].url, "012345")).status).toBe(403);
  });

  test("a part's wrong Content-MD5 is ignored", async () => {
    const answer = await sendPart(await inParts(), 1, "012345", { "content-md5": "AAAAAAAAAAAAAAAAAAAAAA==" });
    expect([answer.status, answer.body.errors]).toEqual([200, undefined]);
  });

  test("a part of the wrong size answers 200 with an error, and the file stays", async () => {
    const entry = await inParts();
    const answer = await sendPart(entry, 1, "012");
    expect([answer.status, answer.body.errors]).toEqual([200, "File upload transfer failed."]);
    expect((await api.read(entry.links.self)).status).toBe("pending");
  });

  test("a commit with a part missing completes a file with a hole", async () => {
    const entry = await inParts();
    await sendPart(entry, 2, "6789");
    const { body } = await api.post(entry.links.commit);
    expect(body.status).toBe("completed");
    expect((await api.download(body.links.content)).toString()).toBe("\0\0\0\0\0\x006789");
  });

  test("a checksum given at multipart init is echoed, right or wrong", async () => {
    const entry = await inParts({ checksum: md5("something else") });
    await sendPart(entry, 1, "012345");
    await sendPart(entry, 2, "6789");
    await api.post(entry.links.commit);
    expect((await api.read(entry.links.self)).checksum).toBe(md5("something else"));
  });

  test("in a record, only `metadata` tells a pending file with a claimed checksum from a finished one", async () => {
    const draft = await api.ready();
    await api.init(draft, "big", { size: 1, checksum: md5("x"), transfer: { type: "M", parts: 1, part_size: 1 } });
    const { entries } = (await api.read(draft.links.self)).files;
    expect(entries.big).toMatchObject({ size: 1, checksum: md5("x"), metadata: null });
    expect(entries["a.txt"].metadata).toEqual({});
  });

  test("the quota is not checked at multipart init", async () => {
    const entry = await inParts({ size: 11e9, transfer: { type: "M", parts: 11, part_size: 1e9 } });
    expect(entry.links.parts).toHaveLength(11);
    expect((await api.delete(entry.links.self)).status).toBe(204);
  });
}

eachServer("files on disk", onDisk, { ports: ["disk"], since: 13 });
