import { writeFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { folder } from "../support/folder.js";
import { startProxy } from "../support/proxy.js";
import { practiceServer, uniqueTitle } from "../support/servers.js";
import { failure, isInit, MiB, noise } from "../support/transfers.js";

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

  test("a file that changes between its check and its upload is not accepted", async () => {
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
