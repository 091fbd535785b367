import { appendFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { AbortedError, ChecksumError } from "../../src/sdk/errors.js";
import { removeFiles } from "../../src/sdk/transfer/upload/upload.js";
import { repo as cli } from "../support/cli.js";
import { folder, writeFiles } from "../support/folder.js";
import { md5 } from "../support/md5.js";
import { gatewayError } from "../support/proxy.js";
import { eachServer, release } from "../support/servers.js";
import {
  draftBehindProxy,
  failure,
  isCommit,
  isContent,
  isInit,
  isStream,
  MiB,
  noise,
  on,
  settled,
} from "../support/transfers.js";

const numbered = (count) => Object.fromEntries(Array.from({ length: count }, (_, n) => [`f${n}.txt`, `file ${n}`]));
const ofKey = (test, key) => (request) => test(request) && request.path.includes(`/${key}/`);

/** A client waits for a late stream only as long as its longest retry delay, and the tests' usual delays are tiny. */
const WAITS_FOR_LATE_STREAMS = { retryDelaysMs: [0, 2000, 10, 10] };

const STREAMS_ONLY = { profile: { multipart: false } };

eachServer("uploading small files", (server) => {
  test("odd keys arrive, with one init and two writes each, and a second run reads and sends nothing", async () => {
    const { id, repo, proxy, stored } = await draftBehindProxy(server);
    const content = { "a b#?%2F.txt": "1", "sub/cafe\u0301.csv": "22", "d/content": "333", A: "4", a: "5", empty: "" };
    const dir = await settled(folder(content));
    const events = [];
    const files = await repo.files.upload(id, dir, { onProgress: (event) => events.push(event) });
    expect(proxy.requests.filter(isInit)).toHaveLength(release < 13 ? 2 : 1);
    expect(proxy.requests.filter(({ method }) => method !== "GET")).toHaveLength(
      (release < 13 ? 2 : 1) + 2 * files.length,
    );
    for (const [name, text] of Object.entries(content)) {
      const key = name.normalize();
      expect(files).toContainEqual({ key, size: text.length, checksum: md5(text), action: "uploaded" });
      expect(await stored(key)).toBe(md5(text));
    }
    const types = events.filter(({ key }) => key === undefined || key === "a").map(({ type }) => type);
    expect(types).toEqual(["planned", "started", "progress", "verifying", "completed"]);

    proxy.requests.length = 0;
    const again = await repo.files.upload(id, dir, { onProgress: expect.unreachable });
    expect(again).toEqual(files.map((file) => ({ ...file, action: "kept" })));
    expect(proxy.requests).toHaveLength(1);
  });

  test.each([
    ["a cut in the content", isContent, { cut: 100_000 }, WAITS_FOR_LATE_STREAMS],
    ["a corrupted byte", isContent, { corrupt: 7 }],
    ["a lost answer to the init", isInit, { lose: true }],
    ["a lost answer to the content", isContent, { lose: gatewayError(504) }],
    ["a lost answer to the commit", isCommit, { lose: true }],
  ])("%s is got over", async (_, which, action, clientOptions = {}) => {
    const { id, repo, proxy, stored, sent } = await draftBehindProxy(server, clientOptions);
    const bytes = noise(300_000);
    proxy.rule = on(which, action);
    await repo.files.upload(id, folder({ f: bytes }));
    expect(sent((request) => request.action)).toHaveLength(1);
    expect(await stored("f")).toBe(md5(bytes));
    expect(await repo.files.list(id)).toMatchObject([{ status: "completed", unverified: false }]);
  });

  test("a verified file is sent again if the server gets to an earlier, broken stream late and deletes it", async () => {
    const { id, repo, proxy, api, stored, sent } = await draftBehindProxy(server, STREAMS_ONLY);
    const commitAndThenHandleFirstStream = async () => {
      const committed = (await api("/files/f/commit", { method: "POST" })).raw.toString();
      await api("/files/f/content", { method: "PUT", bytes: "te" });
      return { answer: { status: 200, body: JSON.parse(committed.replaceAll(server.url, proxy.url)) } };
    };
    proxy.rule = (request) => {
      if (isStream(request) && sent(isStream).length === 1) return { cut: true };
      if (isCommit(request) && sent(isCommit).length === 1) return commitAndThenHandleFirstStream();
    };
    await repo.files.upload(id, folder({ f: "text" }));
    expect(await stored("f")).toBe(md5("text"));
    expect(sent(isStream)).toHaveLength(3);
  });

  test("a file that was committed meanwhile is not sent again, which would delete it", async () => {
    const { id, repo, proxy, api, stored, sent } = await draftBehindProxy(server, STREAMS_ONLY);
    proxy.rule = async (request) => {
      if (isStream(request)) return { lose: true };
      if (sent(isStream).length > 0) await api("/files/f/commit", { method: "POST" });
    };
    await repo.files.upload(id, folder({ f: "text" }));
    expect(sent(isStream)).toHaveLength(1);
    expect(await stored("f")).toBe(md5("text"));
    expect(await failure(repo.files.content(id, "f", "other"))).toMatchObject({ code: "file_exists" });
  });
});

eachServer(
  "a draft's files",
  (server) => {
    test("at most `concurrency` contents are in flight, and commits do not hold the next ones up", async () => {
      const { id, repo, proxy, sent } = await draftBehindProxy(server);
      let most = 0;
      proxy.rule = async (request) => {
        most = Math.max(most, sent((other) => isContent(other) && !other.status).length);
        if (isContent(request)) await expect.poll(() => sent(isContent).length, { timeout: 30_000 }).toBeGreaterThan(1);
        if (isCommit(request)) await expect.poll(() => sent(isContent).length, { timeout: 30_000 }).toBe(6);
      };
      await repo.files.upload(id, folder(numbered(6)), { concurrency: 2 });
      expect(most).toBe(2);
    });

    test("one stream is asked for without `transfer`, which version 12 refuses, and no init has a checksum", async () => {
      const { id } = await draftBehindProxy(server);
      const inits = [];
      const repo = server.client({
        fetch(url, init) {
          if (isInit({ method: init.method, path: url })) inits.push(...JSON.parse(init.body));
          return fetch(url, init);
        },
      });
      await repo.files.upload(id, folder({ one: "x" }), { transfer: "single" });
      const inParts = repo.files.upload(id, folder({ parts: "x" }), { transfer: "multipart" });
      if (release < 13) expect(await failure(inParts)).toMatchObject({ code: "no_multipart" });
      else await inParts;
      expect(inits).toEqual([
        { key: "one", size: 1 },
        { key: "parts", size: 1, transfer: { type: "M", parts: 1, part_size: 5 * MiB } },
      ]);
    });

    test("large streams go one at a time, over pieces, calls and clients", async () => {
      const { id, repo, proxy, sent, stored } = await draftBehindProxy(server, STREAMS_ONLY);
      const bytes = noise(MiB);
      let most = 0;
      proxy.rule = (request) => {
        most = Math.max(most, sent((other) => isStream(other) && !other.status).length);
        return isStream(request) && { delay: 30 };
      };
      await Promise.all([
        repo.files.upload(id, folder({ whole: bytes }), { split: MiB / 2, concurrency: 4 }),
        repo.files.upload(id, folder({ a: bytes, small: "x" })),
        server.client({ url: proxy.url, ...STREAMS_ONLY }).files.upload(id, folder({ b: bytes })),
      ]);
      expect([most, sent(isStream).length]).toEqual([1, 5]);
      expect(await stored("b")).toBe(md5(bytes));
    });

    test("a file named __proto__ is kept, compared and published like any other", async () => {
      const { id, direct, stored } = await draftBehindProxy(server);
      const input = (data) => ({ key: "__proto__", data });
      await direct.files.upload(id, input("one"));
      expect(await direct.files.upload(id, input("one"))).toMatchObject([{ action: "kept" }]);
      expect(await failure(direct.files.upload(id, input("two")))).toMatchObject({ code: "file_exists" });
      await direct.files.upload(id, input("two"), { replace: true });
      expect(await stored("__proto__")).toBe(md5("two"));
      expect((await direct.drafts.publish(id)).is_published).toBe(true);
    });

    test("content that another client commits can be published, unless it was damaged", async () => {
      const { id, repo, proxy } = await draftBehindProxy(server);
      const keys = ["same-machine", "other-machine", "damaged"];
      await repo.files.init(
        id,
        keys.map((key) => ({ key, size: 4 })),
      );
      proxy.rule = on(ofKey(isContent, "damaged"), { corrupt: 0 });
      for (const key of keys) await repo.files.content(id, key, "text");
      await server.client({ url: proxy.url }).files.commit(id, "same-machine");
      for (const key of keys.slice(1)) await server.client({ stateDir: folder() }).files.commit(id, key);
      const refusal = await failure(repo.drafts.publish(id));
      expect(refusal).toMatchObject({ code: "files_unverified", params: { keys: "damaged" } });
      await repo.files.delete(id, "damaged");
      expect((await repo.drafts.publish(id)).is_published).toBe(true);
    });

    test("`files meta` merges values into a file's own metadata, and refuses one that would break the record", async () => {
      const { id, direct } = await draftBehindProxy(server);
      await direct.files.upload(id, folder({ "a b.csv": "x" }));
      await direct.files.updateMetadata(id, "a b.csv", { description: "Hourly", stations: [1, 2] });
      const meta = (...flags) => cli(["files", "meta", id, "a b.csv", "--json", ...flags], { server });
      const changed = await meta("--set", "page=3", "--set", "version=1.10", "--set", "stations=null");
      expect(changed.json.metadata).toEqual({ description: "Hourly", page: 3, version: "1.10" });
      expect((await meta("--set", "page=three")).code).toBe(2);
      await direct.drafts.publish(id);
      expect((await meta()).json.metadata).toEqual(changed.json.metadata);
      expect((await meta("--set", "page=4")).code).toBe(5);
    });

    test("committing a file, changing its metadata and deleting it are each tried again after a 500", async () => {
      const { id, repo, proxy, stored, sent } = await draftBehindProxy(server);
      const failNextWrite = (method) => {
        const writesToFile = (request) => request.method === method && request.path.includes("/files/f");
        proxy.rule = on(writesToFile, { answer: { status: 500, body: { status: 500 } } });
      };
      failNextWrite("POST");
      await repo.files.upload(id, folder({ f: "text" }));
      expect(await stored("f")).toBe(md5("text"));
      failNextWrite("PUT");
      expect((await repo.files.updateMetadata(id, "f", { page: 3 })).metadata).toEqual({ page: 3 });
      failNextWrite("DELETE");
      await repo.files.delete(id, "f");
      expect(await stored("f")).toBe("HTTP 404");
      const refused = sent((request) => request.action);
      expect(refused.map(({ method }) => method)).toEqual(["POST", "PUT", "DELETE"]);
    });

    test("`files add` takes stdin and an address, which is fetched once and gets no token", async () => {
      const { id, stored } = await draftBehindProxy(server);
      const bytes = noise(11 * MiB);
      const seen = { bytes: 0, tokens: 0 };
      const source = createServer(({ headers }, response) => {
        const [from, last = bytes.length - 1] = headers.range?.match(/\d+/g).map(Number) ?? [0];
        const range = bytes.subarray(from, last + 1);
        seen.bytes += range.length;
        seen.tokens += Number("authorization" in headers);
        const contentRange = `bytes ${from}-${from + range.length - 1}/${bytes.length}`;
        response.writeHead(206, { "content-range": contentRange, "content-length": range.length, etag: '"1"' });
        response.end(range);
      });
      await new Promise((done) => source.listen(0, "127.0.0.1", done));
      onTestFinished(() => void source.close());
      const add = (args, options) => cli(["files", "add", id, ...args], { server, ...options });
      const route = release < 13 ? "single" : "multipart";
      const address = `http://127.0.0.1:${source.address().port}/far.bin`;
      expect(await add([address, "--transfer", route])).toMatchObject({ code: 0 });
      expect(await stored("far.bin")).toBe(md5(bytes));
      expect(seen.tokens).toBe(0);
      expect(seen.bytes).toBeLessThan(bytes.length * 1.1);
      expect(await add(["-"], { stdin: "piped" })).toMatchObject({ code: 2, stderr: expect.stringContaining("--key") });
      expect(await add(["-", "--key", "in/piped.txt"], { stdin: "piped" })).toMatchObject({ code: 0 });
      expect(await stored("in/piped.txt")).toBe(md5("piped"));
    });

    test("a stock server refuses a higher quota and unlocking, and is left as it was", async () => {
      const { id, direct, api } = await draftBehindProxy(server);
      const refusal = { code: release < 14 ? "not_offered" : "forbidden" };
      expect(await failure(direct.files.raiseQuota(id, 80e9))).toMatchObject(refusal);
      await direct.files.upload(id, folder({ f: "x" }));
      await direct.drafts.publish(id);
      expect(await failure(direct.files.unlock(id))).toMatchObject(refusal);
      expect((await api("")).status).toBe(404);
    });

    test("a 200 that reports a failed transfer is not taken for success", async () => {
      const { id, repo, proxy, sent, stored } = await draftBehindProxy(server);
      proxy.rule = on(isContent, { lose: { status: 200, body: { key: "f", errors: "File upload transfer failed." } } });
      await repo.files.upload(id, folder({ f: "text" }));
      expect(sent(isContent)).toHaveLength(2);
      expect(await stored("f")).toBe(md5("text"));
    });

    test("a file that is always damaged does not stop the others, and blocks publishing from anywhere", async () => {
      const { id, repo, proxy, stored } = await draftBehindProxy(server);
      proxy.rule = on(ofKey(isContent, "f0.txt"), { corrupt: 0 }, 99);
      expect(await failure(repo.files.upload(id, folder(numbered(3)), { concurrency: 1 }))).toBeInstanceOf(
        ChecksumError,
      );
      expect(await stored("f2.txt")).toBe(md5("file 2"));
      const elsewhere = server.client({ stateDir: folder() });
      expect(await failure(elsewhere.drafts.publish(id))).toMatchObject({ code: "files_pending" });
    });

    test.each([
      ["whole", undefined, "kept"],
      ["damaged", { corrupt: 0 }, "uploaded"],
    ])("a file committed %s but never checked blocks publishing until the next run", async (_, fault, action) => {
      const { id, repo, proxy, stored } = await draftBehindProxy(server);
      const dir = folder({ f: "text" });
      proxy.rule = (request) => (isContent(request) ? fault : isCommit(request) && { lose: gatewayError() });
      expect(await failure(repo.files.upload(id, dir))).toMatchObject({ code: "server_error" });
      proxy.rule = undefined;
      expect(await failure(repo.drafts.publish(id))).toMatchObject({ code: "files_unverified" });
      expect(await repo.files.upload(id, dir)).toMatchObject([{ action }]);
      expect(await stored("f")).toBe(md5("text"));
      expect((await repo.drafts.publish(id)).is_published).toBe(true);
    });

    test("a broken stream whose entry the server dropped blocks publishing until it is sent or removed", async () => {
      const { id, repo, proxy, api } = await draftBehindProxy(server);
      const dir = folder(numbered(3));
      const carriesFirstFile = ofKey(isContent, "f0.txt");
      proxy.rule = (request) => isContent(request) && !carriesFirstFile(request) && { answer: gatewayError() };
      await failure(repo.files.upload(id, dir));
      proxy.rule = undefined;
      for (const key of ["f1.txt", "f2.txt"]) await api(`/files/${key}`, { method: "DELETE" });
      await repo.files.upload(id, path.join(dir, "f1.txt"));
      expect((await repo.files.list(id)).map(({ status }) => status)).toEqual(["completed", "completed", "missing"]);
      expect(await failure(repo.drafts.publish(id))).toMatchObject({
        code: "files_pending",
        params: { keys: "f2.txt" },
      });
      await repo.files.delete(id, "f2.txt");
      expect((await repo.drafts.publish(id)).is_published).toBe(true);
    });

    test("a deposit of a folder that no longer holds such a file forgets it", async () => {
      const { id, repo, proxy, api } = await draftBehindProxy(server);
      proxy.rule = on(isContent, { answer: gatewayError() }, 5);
      await failure(repo.files.upload(id, folder({ dropped: "x" })));
      await api("/files/dropped", { method: "DELETE" });
      const result = await repo.deposit({ record: id, paths: [folder({ f: "y" })], publish: true });
      expect(result).toMatchObject({ status: "published", files: [{ key: "f" }] });
    });

    test("a file that changes while it is read is never committed", async () => {
      const { id, repo, sent } = await draftBehindProxy(server);
      const dir = folder({ f: noise(4 * 2 ** 20) });
      const onProgress = ({ type }) => type === "progress" && appendFileSync(path.join(dir, "f"), "x");
      expect(await failure(repo.files.upload(id, dir, { onProgress }))).toMatchObject({ code: "file_changed" });
      expect(sent(isCommit)).toEqual([]);
    });

    test("a key that differs needs --replace, and stays the default preview", async () => {
      const { id, direct, stored } = await draftBehindProxy(server);
      const dir = folder({ f: "old" });
      await direct.files.upload(id, dir);
      await direct.drafts.update(id, { files: { default_preview: "f" } });
      writeFileSync(path.join(dir, "f"), "new");
      const refused = await cli(["files", "add", id, dir], { server });
      expect(refused).toMatchObject({ code: 5, stderr: expect.stringContaining("--replace") });
      expect(await stored("f")).toBe(md5("old"));
      const replaced = await cli(["files", "add", id, dir, "--replace", "--json"], { server });
      expect(replaced.json).toEqual({ files: [{ key: "f", size: 3, checksum: md5("new"), action: "uploaded" }] });
      expect((await direct.drafts.get(id)).files.default_preview).toBe("f");
    });

    test("at the file limit a file can be replaced, and one more is refused before any write", async () => {
      const { id, repo, direct, proxy, stored } = await draftBehindProxy(server);
      const dir = folder({ f: "old" });
      await direct.files.upload(id, dir);
      const fillers = Object.keys(numbered(99)).map((key) => ({ key, size: 1 }));
      await direct.files.init(id, fillers);
      expect(await failure(repo.files.upload(id, folder({ more: "x" })))).toMatchObject({ code: "too_many_files" });
      expect(proxy.requests.filter(({ method }) => method !== "GET")).toEqual([]);
      await repo.files.upload(id, writeFiles(dir, { f: "newer" }), { replace: true });
      expect(await stored("f")).toBe(md5("newer"));
    });

    test("a key that the server spells decomposed is the same file", async () => {
      const { id, direct } = await draftBehindProxy(server);
      await direct.files.init(id, [{ key: "e\u0301", size: 1 }]);
      await direct.files.content(id, "e\u0301", "x");
      expect(await direct.files.commit(id, "e\u0301")).toMatchObject({ checksum: md5("x") });
      expect(await direct.files.upload(id, folder({ "\u00e9": "x" }))).toMatchObject([{ action: "kept" }]);
      expect(await direct.files.delete(id, "\u00e9")).toMatchObject([{ key: "e\u0301" }]);
    });

    test("a published record points to a new version before any init, and that version imports its files", async () => {
      const { id, direct, through, sent } = await draftBehindProxy(server);
      await direct.files.upload(id, folder({ f: "x" }));
      await direct.drafts.publish(id);
      await direct.drafts.edit(id);
      for (const args of [
        ["add", id, folder({ g: "y" })],
        ["rm", id, "f", "--yes"],
      ]) {
        const run = await cli(["files", ...args], { server: through });
        expect(run).toMatchObject({ code: 5, stderr: expect.stringContaining(`repo version new ${id}`) });
      }
      expect(sent(({ method }) => method !== "GET")).toEqual([]);
      const next = await direct.versions.create(id, { importFiles: false });
      expect(await direct.files.importPrevious(next)).toMatchObject([{ key: "f", checksum: md5("x") }]);
    });

    test("calls run side by side on one draft, and cancelling one leaves the others", async () => {
      const { id, repo, proxy, stored } = await draftBehindProxy(server);
      const dir = folder(numbered(4));
      const cancel = new AbortController();
      proxy.rule = (request) => ofKey(isContent, "f0.txt")(request) && (cancel.abort() ?? { stall: 0 });
      const upload = (key) => repo.files.upload(id, path.join(dir, key), key === "f0.txt" ? cancel : {});
      const [cancelled] = await Promise.all([
        failure(upload("f0.txt")),
        ...[1, 2, 3, 3].map((n) => upload(`f${n}.txt`)),
      ]);
      expect(cancelled).toBeInstanceOf(AbortedError);
      const draft = await repo.drafts.get(id);
      await Promise.all(["f0.txt", "f1.txt", "none"].map((key) => removeFiles(repo.session, draft, [key])));
      expect((await repo.files.list(id)).map(({ key }) => key)).toEqual(["f2.txt", "f3.txt"]);
      expect(await stored("f3.txt")).toBe(md5("file 3"));
    });

    test("a draft that is deleted meanwhile stops the whole upload", async () => {
      const { id, repo, proxy, api } = await draftBehindProxy(server);
      let deleting;
      proxy.rule = async (request) => {
        if (isContent(request)) deleting ??= api("", { method: "DELETE" });
        await deleting;
      };
      expect(await failure(repo.files.upload(id, folder(numbered(5))))).toMatchObject({ code: "draft_gone" });
    });

    test("`files ls` and `files rm`", async () => {
      const { id, direct } = await draftBehindProxy(server);
      const added = await cli(["files", "add", id, folder({ a: "x", b: "yy" })], { server });
      expect(added.stdout).toBe("2 files uploaded (3 B).\n");
      expect(added.stderr.split("\n").sort()).toEqual(["", "Uploaded a (1 B)", "Uploaded b (2 B)"]);
      await direct.files.init(id, [{ key: "c", size: 1 }]);
      expect((await cli(["files", "rm", id, "a"], { server })).code).toBe(2);
      expect((await cli(["files", "rm", id, "a", "typo", "--yes"], { server })).code).toBe(4);
      expect((await cli(["files", "rm", id, "b", "--yes"], { server })).stdout).toBe("1 file removed.\n");
      expect((await cli(["files", "ls", id, "--json"], { server })).json.files).toMatchObject([
        { key: "a", size: 1, checksum: md5("x"), status: "completed" },
        { key: "c", checksum: null, status: "pending" },
      ]);
    });
  },
  { ports: ["disk"] },
);
