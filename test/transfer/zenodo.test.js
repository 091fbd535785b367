import { describe, expect, onTestFinished, test, vi } from "vitest";
import { forCommandLine } from "../../src/cli/advice.js";
import { profileFor } from "../../src/sdk/profile.js";
import { parseSize } from "../../src/sdk/transfer/size.js";
import { repo as cli } from "../support/cli.js";
import { folder } from "../support/folder.js";
import { md5 } from "../support/md5.js";
import { gatewayError } from "../support/proxy.js";
import { practiceServer } from "../support/servers.js";
import { draftBehindProxy, failure, isStream, MiB, noise, on, partOf } from "../support/transfers.js";
import { wire } from "../support/wire.js";

const adviceFor = ({ hint }) => forCommandLine(hint);
const isBucketPut = ({ method, path }) => method === "PUT" && path.startsWith("/api/files/");
const asksForBucket = ({ path }) => path.startsWith("/api/deposit/");
const NOT_FOUND = { answer: { status: 404, body: { message: "Not found." } } };
const ZENODO = profileFor("https://zenodo.org");

const server = practiceServer({ flavor: "zenodo" });

describe("uploading to a server like Zenodo, with no profile that says so", () => {
  test("a file costs one request on the bucket route, and a key with a slash takes the usual route", async () => {
    const { id, repo, proxy, sent, stored } = await draftBehindProxy(server);
    const content = { "a b#?%2F.txt": "1", "潮汐.csv": "22", "raw/c.csv": "333" };
    await repo.files.upload(id, folder(content));
    // Besides the two: the draft, the bucket's address, and init, content and commit for the third.
    expect([sent(isBucketPut).length, proxy.requests.length]).toEqual([2, 7]);
    for (const [key, text] of Object.entries(content)) expect(await stored(key)).toBe(md5(text));
    expect((await repo.drafts.publish(id)).is_published).toBe(true);
  });

  test("a large file is not tried in parts first", async () => {
    const { id, repo, sent, told } = await draftBehindProxy(server);
    await repo.files.upload(id, folder({ f: noise(33 * MiB) }));
    expect(sent(({ method }) => method === "PUT").map(({ status }) => status)).toEqual([201]);
    expect(told()).toEqual(["cannot_resume"]);
  });

  test("several files are replaced with no failed request", async () => {
    const { id, repo, sent, stored } = await draftBehindProxy(server);
    const version = (text) => folder({ a: text, b: text, c: text, d: text });
    await repo.files.upload(id, version("old"));
    await repo.files.upload(id, version("new"), { replace: true });
    expect(sent(({ status }) => status >= 400)).toEqual([]);
    expect(await stored("d")).toBe(md5("new"));
  });

  test.each([
    ["a cut", { cut: 100_000 }, 2],
    ["a corrupted byte", { corrupt: 7 }, 2],
    ["a lost answer", { lose: gatewayError(504) }, 1],
  ])("%s on the bucket route is got over", async (_, action, puts) => {
    const { id, repo, proxy, sent, stored } = await draftBehindProxy(server);
    proxy.rule = on(isBucketPut, action);
    await repo.files.upload(id, folder({ f: noise(300_000) }));
    expect(sent(isBucketPut)).toHaveLength(puts);
    expect(await stored("f")).toBe(md5(noise(300_000)));
  });

  test("a file that is always damaged keeps the draft from being published, from anywhere", async () => {
    const { id, repo, proxy } = await draftBehindProxy(server);
    proxy.rule = on(isBucketPut, { corrupt: 0 }, 99);
    expect(await failure(repo.files.upload(id, folder({ f: "x" })))).toMatchObject({ code: "checksum_mismatch" });
    const elsewhere = server.client({ stateDir: folder() });
    expect(await failure(elsewhere.drafts.publish(id))).toMatchObject({ code: "files_pending" });
  });

  test.each([
    ["the older API", asksForBucket],
    ["the bucket", isBucketPut],
  ])("where %s is missing, the usual route is taken", async (_, missing) => {
    const { id, repo, proxy, sent, stored } = await draftBehindProxy(server);
    proxy.rule = (request) => missing(request) && NOT_FOUND;
    await repo.files.upload(id, folder({ a: "1", b: "2" }));
    expect(sent(isStream)).toHaveLength(2);
    expect(await stored("b")).toBe(md5("2"));
  });

  test("without the bucket route, refused parts lead to streams, and later files send no part", async () => {
    const { id, repo, proxy, sent, stored } = await draftBehindProxy(server);
    proxy.rule = (request) => asksForBucket(request) && NOT_FOUND;
    const bytes = noise(11 * MiB);
    await repo.files.upload(id, folder({ a: bytes, b: bytes, c: bytes }), { connections: 1 });
    expect(sent(partOf).map(({ status }) => status)).toEqual([403]);
    expect(await stored("c")).toBe(md5(bytes));
    expect((await repo.drafts.publish(id)).is_published).toBe(true);
  });

  test("one stream is not sent where multipart was demanded", async () => {
    const { id, repo, sent } = await draftBehindProxy(server);
    const error = await failure(repo.files.upload(id, folder({ f: "x" }), { transfer: "multipart" }));
    expect(error).toMatchObject({ code: "no_multipart" });
    expect(sent((request) => isStream(request) || isBucketPut(request))).toEqual([]);
  });

  test.each(["empty", "sub/empty"])("the refused file %s is explained, and leaves nothing pending", async (key) => {
    const { id, repo } = await draftBehindProxy(server);
    const error = await failure(repo.files.upload(id, folder({ [key]: "", f: "x" })));
    expect(adviceFor(error)).toContain("--skip-empty");
    expect(await repo.files.list(id)).toMatchObject([{ key: "f" }]);
    expect((await repo.drafts.publish(id)).is_published).toBe(true);
  });

  test.each([
    ["keeps breaking", "f", ({ length }) => length > 3 * MiB && { cut: 3 * MiB }],
    ["keeps breaking on the usual route", "sub/f", ({ length }) => length > 3 * MiB && { cut: 3 * MiB }],
    ["is too large", "f", ({ length }) => length > 3 * MiB && { answer: gatewayError(413) }],
  ])("a stream that %s ends in a --split size that works", async (_, key, rule) => {
    const { id, repo, proxy } = await draftBehindProxy(server);
    const dir = folder({ [key]: noise(20 * MiB) });
    proxy.rule = rule;
    const advice = adviceFor(await failure(repo.files.upload(id, dir)));
    const split = parseSize(/--split (\S+)/.exec(advice)[1]);
    await repo.files.upload(id, dir, { split });
    expect((await repo.drafts.publish(id)).is_published).toBe(true);
    expect(await repo.files.verify(id, dir)).toMatchObject({ ok: true });
  });
});

describe("raising a quota", () => {
  /** A file that only has to be counted: the upload is stopped once it is planned. */
  async function passesQuota(repo, id, size) {
    const stop = new AbortController();
    const data = Object.defineProperty(new Blob([]), "size", { value: size });
    const error = await failure(
      repo.files.upload(id, { key: "huge", data }, { signal: stop.signal, onProgress: () => stop.abort() }),
    );
    return error.code === "interrupted" || adviceFor(error);
  }

  test("the refusal names the command, after which this and other machines allow more", async () => {
    const { id, repo } = await draftBehindProxy(server, { profile: ZENODO });
    expect(await passesQuota(repo, id, 59.5e9)).toContain(`repo files quota ${id} 60GB`);
    expect((await cli(["files", "quota", id, "59.5GB", "--json"], { server })).json).toEqual({ quota: 60e9 });
    expect(await passesQuota(repo, id, 59.5e9)).toBe(true);
    expect(await passesQuota(repo, id, 61e9)).toContain("61GB");
  });

  test("it is never lowered by accident, also with no profile or from another machine", async () => {
    const { id, repo } = await draftBehindProxy(server);
    expect(await failure(repo.files.raiseQuota(id, 40e9))).toMatchObject({ code: "quota_lower" });
    await repo.files.raiseQuota(id, 80e9);
    const elsewhere = server.client({ stateDir: folder(), profile: ZENODO });
    expect(await failure(elsewhere.files.raiseQuota(id, 70e9))).toMatchObject({ params: { limit: "80 GB" } });
    expect(await elsewhere.files.raiseQuota(id, 70e9, { allowLower: true })).toBe(70e9);
    expect(await failure(repo.files.raiseQuota(id, 201e9))).toMatchObject({ code: "forbidden" });
    expect((await cli(["files", "quota", id, "80"], { server })).stderr).toContain("80GB");
  });
});

describe("unlocking a published record's files", () => {
  async function published() {
    const draft = await draftBehindProxy(server);
    await draft.direct.files.upload(draft.id, folder({ keep: "1", wrong: "2" }));
    return { ...draft, record: await draft.direct.drafts.publish(draft.id) };
  }

  test("they can be changed under the same DOI, and publishing locks them again", async () => {
    const { id, direct, record } = await published();
    expect((await cli(["files", "unlock", id, "--json"], { server })).json).toEqual({ id, unlocked: true });
    await direct.files.unlock(id, { comment: "One file held the wrong station's readings." });
    await direct.files.delete(id, "wrong");
    // Another machine sees that the draft's files differ from the published ones.
    await server.client({ stateDir: folder() }).files.upload(id, folder({ right: "3" }));
    const corrected = await direct.drafts.publish(id);
    expect(corrected.pids.doi).toEqual(record.pids.doi);
    expect(Object.keys(corrected.files.entries).sort()).toEqual(["keep", "right"]);
    expect(await direct.files.canChange(await direct.drafts.edit(id))).toBe(false);
  });

  test("a file that was never verified keeps the correction from being published", async () => {
    const { id, repo, proxy } = await published();
    await repo.files.unlock(id);
    proxy.rule = ({ path }) => path.endsWith("/commit") && { lose: gatewayError() };
    await failure(repo.files.upload(id, folder({ "raw/more": "x" })));
    expect(await failure(repo.drafts.publish(id))).toMatchObject({ code: "files_unverified" });
  });

  test("a file is replaced by the bucket route, which takes large ones", async () => {
    const { id, repo, sent, stored } = await published();
    await repo.files.unlock(id);
    await repo.files.upload(id, folder({ wrong: "right" }), { replace: true });
    expect([sent(isBucketPut).length, sent(isStream).length, await stored("wrong")]).toEqual([1, 0, md5("right")]);
  });

  test("`deposit --adopt` changes those of an older version, and makes no new one", async () => {
    const { id, direct } = await published();
    const next = await direct.deposit({ record: id, paths: [folder({ keep: "v2" })], prune: true, publish: true });
    await direct.files.unlock(id);
    const paths = [folder({ keep: "1", wrong: "right" })];
    expect(await direct.deposit({ record: id, paths, adopt: true, publish: true })).toMatchObject({
      id,
      status: "published",
    });
    expect((await direct.records.get(id)).files.entries.wrong.checksum).toBe(md5("right"));
    expect((await direct.versions.list(id)).map((version) => version.id)).toEqual([next.id, id]);
  });

  test("after day 45, publishing them is refused with the way on", async () => {
    const { id, direct } = await published();
    await direct.files.unlock(id);
    await direct.files.delete(id, "wrong");
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 46 * 86_400_000, shouldAdvanceTime: true });
    onTestFinished(() => void vi.useRealTimers());
    expect(await failure(direct.drafts.publish(id))).toMatchObject({ code: "files_too_late" });
  });

  test("another machine knows the quota of a next version, and a published record is told to start one", async () => {
    const { id, direct } = await draftBehindProxy(server);
    await direct.files.upload(id, folder({ f: "1" }));
    await direct.files.raiseQuota(id, 80e9);
    await direct.drafts.publish(id);
    expect((await failure(direct.files.raiseQuota(id, 90e9))).message).toContain("only on a draft");
    const elsewhere = server.client({ stateDir: folder(), profile: { ...ZENODO, maxStorage: 5 } });
    const next = await elsewhere.deposit({ record: id, paths: [folder({ f: "more than five bytes" })] });
    expect(await failure(elsewhere.files.raiseQuota(next.id, 60e9))).toMatchObject({ code: "quota_lower" });
  });

  test("a draft that an earlier upload still holds leads to no advice to split", async () => {
    const { id, repo, proxy } = await draftBehindProxy(server, { timeoutMs: 40 });
    proxy.rule = (request) => isBucketPut(request) && { stall: 1000 };
    const error = await failure(repo.files.upload(id, folder({ f: noise(24 * MiB) })));
    expect(error.message).toContain("an earlier upload may still hold it");
    expect(error.params.split).toBeUndefined();
  });

  test("after 30 days it is refused, and no draft is left open", async () => {
    const { id, direct, api } = await published();
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 31 * 86_400_000, shouldAdvanceTime: true });
    onTestFinished(() => void vi.useRealTimers());
    expect((await failure(direct.files.unlock(id))).hint).toContain("30 days");
    expect((await api("")).status).toBe(404);
  });
});

describe("the stand-in's own traps", () => {
  const api = wire(server);
  const bucketOf = async ({ id }) => (await api.read(`/api/deposit/depositions/${id}`)).links.bucket;

  test("the bucket replaces a file, and refuses a slash, an empty file and a published record", async () => {
    const draft = await api.ready();
    const bucket = await bucketOf(draft);
    expect(await api.send(`${bucket}/a.txt`, "new")).toMatchObject({ status: 201, body: { checksum: md5("new") } });
    expect((await api.send(`${bucket}/sub%2Fb`, "x")).status).toBe(404);
    expect((await api.send(`${bucket}/empty`, "")).status).toBe(400);
    await api.publish(draft);
    expect((await api.send(`${bucket}/late`, "x")).status).toBe(404);
  });

  test("the usual route refuses more than 100 MiB", async () => {
    const { id, repo } = await draftBehindProxy(server);
    const error = await failure(repo.files.upload(id, { key: "sub/large", data: Buffer.alloc(101 * MiB) }));
    expect(error).toMatchObject({ code: "too_large", params: { split: 100e6 } });
  });

  test("a quota must be whole gigabytes as text, and unlocking needs an open draft", async () => {
    const { links } = await api.published();
    for (const size of [60, "60.5"])
      expect((await api.post(links.quota_increase, { quota_size: size })).status).toBe(500);
    expect((await api.post(links.file_modification, {})).status).toBe(404);
  });
});
