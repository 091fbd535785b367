import { writeFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { openSources } from "../../src/sdk/transfer/index.js";
import { hashFirstParts, takeHashedAhead } from "../../src/sdk/transfer/upload/hash-ahead.js";
import { folder } from "../support/folder.js";
import { startProxy } from "../support/proxy.js";
import { practiceServer, uniqueTitle } from "../support/servers.js";
import { failure, isInit, MiB, md5, noise, partOf } from "../support/transfers.js";

const BYTES = noise(10 * MiB + 1000);
const PARTS = { transfer: "multipart" };

describe("what a deposit does while it waits", () => {
  const server = practiceServer();
  const isCreate = ({ method, path }) => method === "POST" && path === "/api/records";
  const isSearch = ({ path }) => path === "/api/user/records";

  async function deposit(rule, options) {
    const proxy = await startProxy(server.url, { rule });
    onTestFinished(proxy.close);
    const meta = {
      title: uniqueTitle(),
      type: "dataset",
      creators: [{ organization: "Observatory" }],
      publisher: "Test",
    };
    const result = await server.client({ url: proxy.url }).deposit({ meta, ...options });
    return { result, requests: proxy.requests };
  }

  test("a part that was hashed ahead has its own MD5, and gives it once", async () => {
    const { session } = server.client();
    const { files } = await openSources(session, [folder({ f: BYTES })], {});
    await hashFirstParts(session, files, PARTS);
    const takeSecond = () => takeHashedAhead(files[0], 5 * MiB, 10 * MiB);
    expect(`md5:${takeSecond()}`).toBe(md5(BYTES.subarray(5 * MiB, 10 * MiB)));
    expect(takeSecond()).toBeUndefined();
  });

  test("after a slow answer, each part still goes with the right MD5", async () => {
    const slowCreate = (request) => isCreate(request) && { delay: 500 };
    const { result, requests } = await deposit(slowCreate, { paths: [folder({ f: BYTES })], ...PARTS });
    expect(result.files).toMatchObject([{ checksum: md5(BYTES) }]);
    const parts = requests.filter(partOf).sort((a, b) => partOf(a) - partOf(b));
    const sent = parts.map(({ headers }) => `md5:${Buffer.from(headers["content-md5"], "base64").toString("hex")}`);
    expect(sent).toEqual([0, 5, 10].map((start) => md5(BYTES.subarray(start * MiB, (start + 5) * MiB))));
  });

  test("a file that changes between its hashing and its upload is not accepted", async () => {
    const dir = folder({ f: BYTES });
    function changeAtInit(request) {
      if (isInit(request)) writeFileSync(path.join(dir, "f"), noise(BYTES.length, 2));
      return isCreate(request) && { delay: 500 };
    }
    expect(await failure(deposit(changeAtInit, { paths: [dir], ...PARTS }))).toMatchObject({ code: "file_changed" });
  });

  test("a draft's duplicates are looked for during a slow upload, and not again after it", async () => {
    let searches = 0;
    async function holdContent(request) {
      if (isSearch(request)) searches++;
      if (request.method === "PUT") await expect.poll(() => searches, { timeout: 30_000 }).toBe(2);
    }
    const { result } = await deposit(holdContent, { paths: [folder({ f: "text" })] });
    expect([result.outcome, searches]).toEqual(["created", 2]);
  });
});
