import { appendFileSync, readdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { AbortedError } from "../../src/sdk/errors.js";
import { folder, writeFiles } from "../support/folder.js";
import { md5 } from "../support/md5.js";
import { gatewayError } from "../support/proxy.js";
import { eachServer } from "../support/servers.js";
import {
  draftBehindProxy,
  failure,
  isCommit,
  isInit,
  isStream,
  MiB,
  noise,
  on,
  partOf,
  settled,
} from "../support/transfers.js";

const BYTES = noise(10 * MiB + 1000);
const LARGE = noise(33 * MiB);
const PARTS = { transfer: "multipart", connections: 1 };
const TOO_LARGE = { answer: gatewayError(413) };
const AFTER_A_PAUSE = "The browser (or proxy) sent a request that this server could not understand.";
const isPart = (part) => (request) => partOf(request) === part;

/** Sends the first two of three parts, and is interrupted in the third. */
async function interrupted(server) {
  const draft = await draftBehindProxy(server);
  const dir = folder({ f: BYTES });
  const stop = new AbortController();
  draft.proxy.rule = (request) => partOf(request) === 3 && (stop.abort() ?? { stall: 0 });
  const error = await failure(draft.repo.files.upload(draft.id, dir, { ...PARTS, signal: stop.signal }));
  expect(error).toBeInstanceOf(AbortedError);
  draft.proxy.rule = undefined;
  const journals = path.join(draft.repo.session.state.dir, "journals");
  /** Runs it again, checks the server's copy, and returns the parts that were sent. */
  async function resume(bytes = BYTES) {
    draft.proxy.requests.length = 0;
    await draft.repo.files.upload(draft.id, dir, PARTS);
    expect(await draft.stored("f")).toBe(md5(bytes));
    expect(readdirSync(journals)).toEqual([]);
    return draft.sent(partOf).map(partOf);
  }
  return { ...draft, dir, resume, journal: path.join(journals, readdirSync(journals)[0]) };
}

/** A proxy rule under which the server seems never to hash a file. */
function hidingChecksums({ method, path }) {
  const hide = (json) => JSON.parse(JSON.stringify(json), (name, value) => (name === "checksum" ? null : value));
  return method !== "DELETE" && method !== "PUT" && !path.endsWith("/content") && { editAnswer: hide };
}

eachServer(
  "multipart",
  (server) => {
    test("a large file goes in parallel parts, which only a store gets the MD5s of, and the token stays at home", async () => {
      const { id, repo, proxy, sent, stored } = await draftBehindProxy(server);
      proxy.rule = async (request) => {
        if (partOf(request)) await expect.poll(() => sent(partOf).length, { timeout: 30_000 }).toBe(7);
      };
      const dir = await settled(folder({ f: LARGE }));
      expect(await repo.files.upload(id, dir, { connections: 7 })).toMatchObject([{ checksum: md5(LARGE) }]);
      expect(await stored("f")).toBe(md5(LARGE));
      for (const request of sent(partOf)) {
        const part = LARGE.subarray((partOf(request) - 1) * 5 * MiB).subarray(0, 5 * MiB);
        const digest = Buffer.from(md5(part).slice(4), "hex").toString("base64");
        expect(request.headers["content-md5"]).toBe(server.kind === "s3" ? digest : undefined);
        expect("authorization" in request.headers).toBe(server.kind !== "s3");
      }
      expect(await repo.files.upload(id, dir, { onProgress: expect.unreachable })).toMatchObject([{ action: "kept" }]);
      expect(await server.client({ stateDir: folder() }).files.upload(id, dir)).toMatchObject([{ action: "kept" }]);
    });

    test("an interrupted upload goes on, past a torn line in its journal", async () => {
      const { id, repo, journal, resume } = await interrupted(server);
      expect(await failure(repo.drafts.publish(id))).toMatchObject({ code: "files_pending" });
      appendFileSync(journal, "\n3 0a1b");
      expect(await resume()).toEqual([3]);
    });

    test("a journal that holds MD5s, as earlier releases wrote it, is resumed", async () => {
      const { journal, resume } = await interrupted(server);
      const heading = readFileSync(journal, "utf8").split("\n").slice(0, 2);
      const lines = [1, 2].map(
        (part) => `${part} ${md5(BYTES.subarray((part - 1) * 5 * MiB, part * 5 * MiB)).slice(4)}`,
      );
      writeFileSync(journal, [...heading, ...lines].join("\n"));
      expect(await resume()).toEqual([3]);
    });

    test("a source that is rewritten between two parts, with its time put back, is never committed", async () => {
      const { id, repo, proxy, sent } = await draftBehindProxy(server);
      const file = path.join(folder({ f: BYTES }), "f");
      utimesSync(file, 1e9, 1e9);
      proxy.rule = (request) => {
        if (partOf(request) !== 3) return;
        writeFileSync(file, "!!", { flag: "r+" });
        utimesSync(file, 1e9, 1e9);
      };
      expect(await failure(repo.files.upload(id, file, PARTS))).toMatchObject({ code: "file_changed" });
      expect(sent(isCommit)).toEqual([]);
    });

    test("of a source that changed meanwhile, the parts that differ are sent", async () => {
      const { dir, resume, told } = await interrupted(server);
      const changed = Buffer.from(BYTES).fill(0, 100, 200);
      writeFiles(dir, { f: changed });
      expect(await resume(changed)).toEqual([1, 3]);
      expect(told()).toContain("source_changed");
    });

    // On S3 the whole file is hashed as it is sent.
    test.skipIf(server.kind === "s3")(
      "a source that changes before it is hashed is not taken as verified",
      async () => {
        const { id, repo, proxy, stored } = await draftBehindProxy(server);
        const dir = folder({ f: BYTES });
        const changed = Buffer.from(BYTES).fill(0, 100, 200);
        proxy.rule = (request) => void (isCommit(request) && writeFiles(dir, { f: changed }));
        expect(await failure(repo.files.upload(id, dir, PARTS))).toMatchObject({ code: "file_changed" });
        expect(await failure(repo.drafts.publish(id))).toMatchObject({ code: "files_unverified" });
        proxy.rule = undefined;
        await repo.files.upload(id, dir, PARTS);
        expect(await stored("f")).toBe(md5(changed));
      },
    );

    test.each([
      ["a damaged journal", ({ journal }) => writeFileSync(journal, noise(200))],
      ["a source of another size", ({ dir }) => appendFileSync(path.join(dir, "f"), "x"), Buffer.from("x")],
      ["a deleted entry", ({ api }) => api("/files/f", { method: "DELETE" })],
    ])("%s starts the file again", async (_, harm, added = Buffer.alloc(0)) => {
      const draft = await interrupted(server);
      await harm(draft);
      expect(await draft.resume(Buffer.concat([BYTES, added]))).toEqual([1, 2, 3]);
    });

    test.each([
      ["cut", { cut: MiB }],
      ["answered with a 502", { answer: gatewayError() }],
      ["taken, but its answer lost", { lose: true }],
      ["dropped by uWSGI after a pause", { answer: { status: 400, body: { message: AFTER_A_PAUSE } } }],
    ])("only the part that is %s is sent again", async (_, action) => {
      const { id, repo, proxy, sent, stored } = await draftBehindProxy(server);
      proxy.rule = on(isPart(2), action);
      await repo.files.upload(id, folder({ f: BYTES }), PARTS);
      expect(sent(partOf).map(partOf).sort()).toEqual([1, 2, 2, 3]);
      expect(await stored("f")).toBe(md5(BYTES));
    });

    test("a corrupted part is caught: by S3 at once, on disk by the file's digest", async () => {
      const { id, repo, proxy, sent, stored } = await draftBehindProxy(server);
      proxy.rule = on(isPart(2), { corrupt: 9 });
      await repo.files.upload(id, folder({ f: BYTES }), PARTS);
      expect(sent(partOf).map(partOf).sort()).toEqual(server.kind === "s3" ? [1, 2, 2, 3] : [1, 1, 2, 2, 3, 3]);
      expect(await stored("f")).toBe(md5(BYTES));
    });

    test("a part that was answered but never stored cannot end as a hole", async () => {
      const { id, repo, proxy, stored } = await draftBehindProxy(server);
      const dir = folder({ f: BYTES });
      proxy.rule = on(isPart(2), { answer: { status: 200 } });
      // S3 only answers the commit with a 500, as a passing fault would: the parts are given up after two runs.
      for (const _ of server.kind === "s3" ? [1, 2] : []) {
        expect(await failure(repo.files.upload(id, dir, PARTS))).toMatchObject({ status: 500 });
      }
      await repo.files.upload(id, dir, PARTS);
      expect(await stored("f")).toBe(md5(BYTES));
    });

    test("addresses that have expired are refreshed before use", async () => {
      const { id, repo, proxy, sent, stored } = await draftBehindProxy(server);
      const expire = (json) => {
        for (const link of json.entries[0].links.parts) Object.assign(link, { expiration: "2020-01-01T00:00:00Z" });
        for (const link of json.entries[0].links.parts) link.url = `${proxy.url}/expired`;
        return json;
      };
      proxy.rule = on(isInit, { editAnswer: expire });
      await repo.files.upload(id, folder({ f: BYTES }), { transfer: "multipart" });
      expect(sent(({ path }) => path === "/expired")).toEqual([]);
      expect(await stored("f")).toBe(md5(BYTES));
    });

    test("a file of one part is verified by that part's digest", async () => {
      const { id, repo, proxy, sent, stored } = await draftBehindProxy(server);
      proxy.rule = on(isPart(1), { corrupt: 0 });
      expect(await repo.files.upload(id, folder({ f: "text" }), PARTS)).toMatchObject([{ checksum: md5("text") }]);
      expect(sent(partOf)).toHaveLength(2);
      expect(await stored("f")).toBe(md5("text"));
    });

    test("several mid-sized files go in parts, and the first is committed before the last is sent", async () => {
      const { id, repo, sent, stored } = await draftBehindProxy(server);
      const content = { a: noise(11 * MiB, 1), b: noise(11 * MiB, 2), c: noise(11 * MiB, 3) };
      await repo.files.upload(id, folder(content), { connections: 1 });
      expect(sent(isStream)).toEqual([]);
      expect(sent(isCommit)[0].index).toBeLessThan(sent(partOf).at(-1).index);
      for (const [key, bytes] of Object.entries(content)) expect(await stored(key)).toBe(md5(bytes));
    });
  },
  { since: 13 },
);

eachServer(
  "multipart on an awkward server",
  (server) => {
    test("a signed address that is refused is replaced, and not taken for a refusal of multipart", async () => {
      const { id, repo, proxy, sent, stored } = await draftBehindProxy(server);
      const sign = (json) => {
        json.entries[0].links.parts[0].url = `${proxy.url}/store?X-Amz-Signature=old`;
        return json;
      };
      const body = "<Error><Code>AccessDenied</Code><Message>Request has expired</Message></Error>";
      proxy.rule = (r) => (isInit(r) ? { editAnswer: sign } : r.path === "/store" && { answer: { status: 403, body } });
      await repo.files.upload(id, folder({ f: BYTES }), PARTS);
      expect(sent(({ path }) => path === "/store")).toHaveLength(1);
      expect(await stored("f")).toBe(md5(BYTES));
    });

    /** Makes the parts' addresses look signed, and refuses each part for which `refuses` holds, as S3 would. */
    function signingStore(refuses) {
      const sign = (json) => JSON.parse(JSON.stringify(json).replace(/\/content\/\d+/g, "$&?Signature=abc"));
      const body = "<Error><Code>SignatureDoesNotMatch</Code><Message>Check your key.</Message></Error>";
      return (request) => {
        if (!partOf(request)) return request.method !== "PUT" && { editAnswer: sign };
        if (refuses(request)) return { answer: { status: 403, body } };
        // The server stands in for the store here, and unlike a store it wants these two.
        Object.assign(request.headers, {
          authorization: `Bearer ${server.token}`,
          "content-type": "application/octet-stream",
        });
      };
    }

    test("parts go without extra headers to a store whose signatures do not cover them", async () => {
      const { id, repo, proxy, sent, stored } = await draftBehindProxy(server);
      proxy.rule = signingStore(({ headers }) => "content-md5" in headers || "content-type" in headers);
      await repo.files.upload(id, folder({ f: BYTES }), PARTS);
      expect(sent(partOf).map(({ status }) => status)).toEqual([403, 200, 200, 200]);
      expect(await stored("f")).toBe(md5(BYTES));
    });

    test("a file goes as one stream where the store refuses every signature", async () => {
      const { id, repo, proxy, sent, stored } = await draftBehindProxy(server);
      proxy.rule = signingStore(() => true);
      await repo.files.upload(id, folder({ f: LARGE }), { connections: 1 });
      const mostTries = Math.max(...sent(partOf).map((request) => sent(isPart(partOf(request))).length));
      expect([mostTries, sent(isStream).length]).toEqual([3, 1]);
      expect(await stored("f")).toBe(md5(LARGE));
    });

    const unknownField = { status: 400, body: { errors: [{ field: "0.transfer", messages: ["Unknown field."] }] } };
    test.each([
      ["at init", () => on(isInit, { answer: unknownField })],
      ["at the first part", () => on(partOf, { answer: { status: 403, body: { message: "Permission denied." } } }, 99)],
    ])("refused %s, it goes as one stream, says so, and is not tried again", async (_, rule) => {
      const { id, repo, proxy, sent, stored, told } = await draftBehindProxy(server);
      proxy.rule = rule();
      await repo.files.upload(id, folder({ f: LARGE }));
      expect(await stored("f")).toBe(md5(LARGE));
      expect(told()).toEqual(["cannot_resume"]);
      proxy.requests.length = 0;
      await server.client({ url: proxy.url }).files.upload(id, folder({ g: LARGE }));
      expect([sent(isInit).length, sent(partOf).length, sent(isStream).length]).toEqual([1, 0, 1]);
    });

    test("a missing right is not remembered as a refusal of multipart", async () => {
      const { id, repo, proxy, sent } = await draftBehindProxy(server);
      const dir = folder({ f: LARGE });
      proxy.rule = on(isInit, { answer: { status: 403, body: { message: "Permission denied." } } }, 2);
      expect(await failure(repo.files.upload(id, dir))).toMatchObject({ code: "forbidden" });
      // With a fixed number of connections, no part is withdrawn and sent again to leave a small server a free slot.
      await repo.files.upload(id, dir, { connections: 3 });
      expect(sent(partOf)).toHaveLength(7);
      expect(new Set(sent(partOf).map(partOf))).toEqual(new Set([1, 2, 3, 4, 5, 6, 7]));
    });

    test("a 413 leads to smaller parts", async () => {
      const { id, repo, proxy, sent, stored } = await draftBehindProxy(server);
      const bytes = noise(84 * MiB);
      proxy.rule = ({ length }) => length > 6 * MiB && TOO_LARGE;
      await repo.files.upload(id, folder({ f: bytes }), { connections: 1 });
      const lengths = sent(({ method }) => method === "PUT").map(({ length }) => length);
      expect(lengths).toEqual([7 * MiB, ...Array(16).fill(5 * MiB), 4 * MiB]);
      expect(await stored("f")).toBe(md5(bytes));
    });

    test.each([
      ["parts are too large as well", {}],
      ["there is no multipart", { multipart: false }],
    ])("a 413 where %s stops with a size to split at, which works", async (_, profile) => {
      const { id, repo, proxy } = await draftBehindProxy(server, { profile });
      const dir = folder({ f: BYTES });
      proxy.rule = ({ length }) => length > 4 * MiB && TOO_LARGE;
      const error = await failure(repo.files.upload(id, dir, { connections: 1 }));
      expect(error).toMatchObject({ code: "too_large", params: { split: 2e6 } });
      expect(await repo.files.upload(id, dir, { split: error.params.split })).toHaveLength(6);
      expect(await repo.files.list(id)).toHaveLength(6);
    });

    test("a large stream whose answer was lost is committed, not sent again", async () => {
      const { id, repo, proxy, sent, stored } = await draftBehindProxy(server);
      proxy.rule = on(isStream, { lose: gatewayError(504) });
      await repo.files.upload(id, folder({ f: LARGE }), { transfer: "single" });
      expect(sent(isStream)).toHaveLength(1);
      expect(await stored("f")).toBe(md5(LARGE));
    });

    test("a part keeps its retries while other parts get through", async () => {
      const { id, repo, proxy, sent, stored } = await draftBehindProxy(server, { retryDelaysMs: [0] });
      const until = (test) => expect.poll(test, { timeout: 30_000 }).toBe(true);
      // Part 1 fails three times, each after another part has got through.
      proxy.rule = async (request) => {
        if (partOf(request) !== 1 || sent(isPart(1)).length > 3) return undefined;
        const othersBefore = sent(partOf).length;
        await until(() => sent(partOf).length > othersBefore + (othersBefore === 1 ? 1 : 0));
        return { answer: gatewayError() };
      };
      const bytes = noise(60 * MiB);
      await repo.files.upload(id, folder({ f: bytes }), { connections: 2 });
      expect(sent(isPart(1))).toHaveLength(4);
      expect(await stored("f")).toBe(md5(bytes));
    });

    test("where no checksum ever comes, the file is read back, once on each machine", async () => {
      const { id, proxy, sent } = await draftBehindProxy(server);
      const dir = folder({ f: BYTES });
      const machine = () => server.client({ url: proxy.url, stateDir: folder(), timeoutMs: 6000 });
      const reads = () => sent(({ method, path }) => method === "GET" && path.endsWith("/content")).length;
      proxy.rule = hidingChecksums;
      const [first, second] = [machine(), machine()];
      expect(await first.files.upload(id, dir, PARTS)).toMatchObject([{ checksum: md5(BYTES) }]);
      expect(await first.files.upload(id, dir)).toMatchObject([{ action: "kept" }]);
      expect(reads()).toBe(1);
      expect(await failure(second.drafts.publish(id))).toMatchObject({ code: "files_unverified" });
      expect(await second.files.verify(id, dir)).toMatchObject({ ok: true });
      expect((await second.drafts.publish(id)).is_published).toBe(true);
    });

    test("a machine with no state sees a hole that was committed, and starts a stranger's upload afresh", async () => {
      const { id, api, dir, stored } = await interrupted(server);
      await api("/files/f/commit", { method: "POST" });
      const fresh = server.client({ stateDir: folder() });
      expect((await fresh.files.verify(id, dir)).files).toMatchObject([{ state: "differs" }]);
      await fresh.files.upload(id, dir, { replace: true });
      expect(await stored("f")).toBe(md5(BYTES));

      // Its checksum would be echoed for ever, right or wrong.
      const transfer = { type: "M", parts: 3, part_size: 5 * MiB };
      const json = [{ key: "g", size: BYTES.length, checksum: md5("wrong"), transfer }];
      await api("/files", { method: "POST", json });
      await fresh.files.upload(id, folder({ g: BYTES }), PARTS);
      await expect.poll(async () => (await fresh.files.list(id))[1].checksum, { timeout: 50_000 }).toBe(md5(BYTES));
    });

    /** A draft that holds `BYTES`, and whose checksum is shown as S3's with this digest. */
    async function shownAsMultipart(digest) {
      const draft = await draftBehindProxy(server);
      const dir = folder({ f: BYTES });
      await server.client({ stateDir: folder() }).files.upload(draft.id, dir);
      const checksum = `multipart:${digest.slice(4)}-2-${6 * MiB}`;
      const editAnswer = (json) => JSON.parse(JSON.stringify(json).replace(md5(BYTES), checksum));
      draft.proxy.rule = () => ({ editAnswer });
      return { ...draft, dir, reads: () => draft.sent(({ path }) => path.endsWith("/content")).length };
    }

    test("a `multipart:` checksum that matches needs no byte sent or fetched", async () => {
      const halves = [BYTES.subarray(0, 6 * MiB), BYTES.subarray(6 * MiB)].map((part) => md5(part).slice(4));
      const { id, repo, dir, reads } = await shownAsMultipart(md5(Buffer.from(halves.join(""), "hex")));
      expect(await repo.files.verify(id, dir)).toMatchObject({ ok: true });
      expect(reads()).toBe(0);
    });

    test("on a store that encrypts, another machine reads the file back once and then judges it rightly", async () => {
      const { id, repo, dir, reads } = await shownAsMultipart(md5("tags that are no MD5s"));
      expect(await repo.files.upload(id, dir)).toMatchObject([{ action: "kept", checksum: md5(BYTES) }]);
      writeFiles(dir, { f: Buffer.from(BYTES).fill(0, 0, 9) });
      expect(await repo.files.verify(id, dir)).toMatchObject({ ok: false });
      expect(reads()).toBe(1);
    });
  },
  // The proxy plays the awkward server, so one release is enough.
  { ports: ["disk"], since: 14 },
);
