import { spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { openPractice, startPractice } from "../../src/practice/index.js";
import { builtBin } from "../support/built.js";
import { repo } from "../support/cli.js";
import { folder } from "../support/folder.js";
import { md5 } from "../support/md5.js";
import { wire } from "../support/wire.js";

/** `repo practice` as a process of its own, once it listens. */
async function serve(...args) {
  const child = spawn(process.execPath, [builtBin(), "practice", "--port", "0", "--json", ...args]);
  onTestFinished(() => child.kill("SIGKILL"));
  const [printed] = await once(child.stdout, "data");
  const server = JSON.parse(printed);
  return { ...server, child, api: wire(server) };
}

const pathOf = (url) => new URL(url).pathname;

test("it prints its address and token, says that nothing is published, and stops when told", async () => {
  const { code, stdout, stderr } = await repo(["practice", "--port", "0"], { signal: AbortSignal.abort() });
  expect(stdout).toMatch(/^export INVENIO_URL=http:\/\/127\.0\.0\.1:\d+ INVENIO_TOKEN=\S+\n$/);
  expect([code, stderr]).toEqual([0, expect.stringContaining("nothing here is really published")]);
});

test.for([
  [[], []],
  [["--zenodo"], ["--profile", "zenodo"]],
  [
    ["--profile", "zenodo-sandbox"],
    ["--profile", "zenodo"],
  ],
])("served with %j, it shares its records with --practice %j", async ([serving, asking]) => {
  const { api, child } = await serve(...serving);
  const { id } = await api.published();
  expect(/^\d+$/.test(id)).toBe(serving.length > 0);
  expect((await repo(["show", id, "--practice", ...asking])).code).toBe(0);
  child.kill("SIGINT");
  expect(await once(child, "exit")).toEqual([0, null]);
  expect((await repo(["practice", "--empty", "--json", ...serving])).json.removed).toBe(1);
  expect((await repo(["show", id, "--practice", ...asking])).code).toBe(4);
});

test("three processes that write to one record at once lose nothing", async () => {
  const dir = folder();
  const apis = [(await serve("--dir", dir)).api, (await serve("--dir", dir)).api, wire(await openPractice({ dir }))];
  const files = pathOf((await apis[0].draft()).links.files);
  const keys = Array.from({ length: 60 }, (_, index) => `file ${index}`);
  await Promise.all(keys.map((key, index) => apis[index % 3].upload({ links: { files } }, key, key)));
  const held = (await apis[1].read(files)).entries.map(({ key, checksum }) => [key, checksum]);
  expect(Object.fromEntries(held)).toEqual(Object.fromEntries(keys.map((key) => [key, md5(key)])));
});

test("killed in the middle of writes, it keeps every file that it had confirmed", async () => {
  const dir = folder();
  const { api, child } = await serve("--dir", dir);
  const draft = await api.draft();
  const confirmed = [];
  const keepUploading = async (lane) => {
    for (let count = 0; ; count++) {
      confirmed.push((await api.upload(draft, `${lane}-${count}`, `${lane}-${count}`)).key);
      if (confirmed.length === 20) child.kill("SIGKILL");
    }
  };
  await Promise.allSettled(["a", "b", "c", "d"].map(keepUploading));
  expect(confirmed.length).toBeGreaterThanOrEqual(20);
  const after = wire(await openPractice({ dir }));
  const files = pathOf(draft.links.files);
  for (const key of confirmed) expect((await after.download(`${files}/${key}/content`)).toString()).toBe(key);
  await after.upload({ links: { files } }, "later", "later");
});

test("a port or a folder that cannot be used is bad usage, with the way out", async () => {
  const taken = await startPractice();
  onTestFinished(taken.close);
  const data = folder({ "a.txt": "alpha" });
  for (const [args, said] of [
    [["--port", new URL(taken.url).port], /is in use[\s\S]*--port 0/],
    [["--port", "70000"], /0 to 65535/],
    [["--dir", data], /holds other files/],
    [["--dir", data, "--empty"], /holds other files/],
    [["--dir", path.join(data, "a.txt")], /cannot use .*ENOTDIR/],
    [["--dir", ""], /--dir is empty/],
  ]) {
    const { code, stderr } = await repo(["practice", ...args]);
    expect([code, stderr]).toEqual([2, expect.stringMatching(said)]);
  }
});
