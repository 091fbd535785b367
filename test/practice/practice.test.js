import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, utimesSync, writeFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { emptyPractice, openPractice, PracticeFolderError, startPractice } from "../../src/practice/index.js";
import { createClient } from "../../src/sdk/client.js";
import { folder } from "../support/folder.js";
import { md5 } from "../support/md5.js";
import { metadata, wire } from "../support/wire.js";

const open = async (options) => wire(await openPractice({ dir: folder(), ...options }));
const filesUnder = (dir) =>
  readdirSync(dir, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
const blobsUnder = (dir) => filesUnder(path.join(dir, "works")).filter(({ name }) => name !== "work.json");
const deadPid = () => spawnSync(process.execPath, ["-e", "0"]).pid;

describe("in this process", () => {
  test("its result is all that a client needs", async () => {
    const meta = { title: "Tides", type: "dataset", creators: [{ name: "Carberry, Josiah" }], publisher: "Us" };
    const repo = createClient(await openPractice());
    const result = await repo.deposit({ paths: [folder({ "a.txt": "alpha" })], meta, publish: true });
    expect(result).toMatchObject({ status: "published", files: [{ key: "a.txt", checksum: md5("alpha") }] });
  });

  test("its fetch follows redirects, obeys a signal and reaches nothing else", async () => {
    const practice = await openPractice();
    const { id, parent } = await wire(practice).published();
    expect((await (await practice.fetch(`${practice.url}/api/records/${parent.id}`)).json()).id).toBe(id);
    await expect(practice.fetch(`${practice.url}/api/me`, { signal: AbortSignal.abort() })).rejects.toThrow(/abort/);
    await expect(practice.fetch("http://127.0.0.1:1/api/me")).rejects.toThrow(/reaches .* only/);
  });

  test("an unknown flavor is refused", async () => {
    await expect(openPractice({ flavor: "sandbox" })).rejects.toThrow('"stock" or "zenodo"');
  });

  test("serving leaves the program's own Request and Response alone", async () => {
    const before = [Request, Response];
    const { url, close } = await startPractice();
    expect([url, Request, Response]).toEqual([expect.stringMatching(/^http:\/\/127\.0\.0\.1:\d+$/), ...before]);
    await close();
    await expect(fetch(url)).rejects.toThrow();
  });
});

describe("what it does not serve", () => {
  test("is a 501 that says so", async () => {
    const api = await open();
    const { links } = await api.published();
    const answers = [
      await api.get("/api/stats"),
      await api.get(links.self_html),
      await api.post(links.request_deletion, {}),
      await api.post(links.access_request, {}),
      await api.get(links.self, { headers: { accept: "application/x-bibtex" } }),
      await api.get("/api/records?q=metadata.title:tides~2"),
    ];
    for (const { status, body } of answers) {
      expect([status, body.message]).toEqual([501, expect.stringMatching(/ is not in the practice repository\.$/)]);
    }
  });
});

describe("vocabularies", () => {
  const funding = (funder, award) => ({ funding: [{ funder: { id: funder }, award: award && { id: award } }] });

  test.for([
    [201, { rights: [{ id: "eupl-1.2" }], languages: [{ id: "gsw" }] }],
    [201, funding("018mejw64", "018mejw64::390683824")],
    [201, { subjects: [{ id: "mesh:D005260" }] }],
    [400, { rights: [{ id: "EUPL-1.2" }] }],
    [400, { rights: [{ id: "my licence" }] }],
    [400, { languages: [{ id: "de" }] }],
    [400, funding("https://ror.org/018mejw64")],
    [400, funding("018mejw64", "390683824")],
    [400, { dates: [{ date: "2024", type: { id: "gathered" } }] }],
  ])("a save gets %i with %j", async ([status, more]) => {
    expect((await (await open()).post("/api/records", { metadata: metadata(more) })).status).toBe(status);
  });
});

describe("its folder", () => {
  test("keeps records from one opening to the next, until it is emptied", async () => {
    const dir = folder();
    const { links } = await (await open({ dir })).published();
    const api = await open({ dir });
    expect((await api.download(`${links.files}/a.txt/content`)).toString()).toBe("alpha");
    expect(await emptyPractice(dir)).toBe(1);
    expect((await api.get(links.self)).status).toBe(404);
    await api.published();
  });

  test("is never one that holds other files, or the other flavor's records", async () => {
    const dir = folder({ "works/thesis.tex": "mine" });
    await expect(openPractice({ dir })).rejects.toThrow(PracticeFolderError);
    await expect(emptyPractice(dir)).rejects.toThrow(/holds other files/);
    expect(filesUnder(dir)).toHaveLength(1);
    const stock = folder();
    await openPractice({ dir: stock });
    await expect(openPractice({ dir: stock, flavor: "zenodo" })).rejects.toThrow(/another flavor/);
  });

  test("has no name from a key or an id", async () => {
    const root = folder();
    const api = await open({ dir: path.join(root, "practice") });
    const draft = await api.draft();
    const key = "../../../escaped";
    await api.init(draft, key);
    const self = `${draft.links.files}/${encodeURIComponent(key)}`;
    await api.send(`${self}/content`, "alpha");
    expect((await api.post(`${self}/commit`)).body.checksum).toBe(md5("alpha"));
    expect(filesUnder(root).filter(({ name }) => name.includes("escaped"))).toEqual([]);
    expect(blobsUnder(path.join(root, "practice"))).toHaveLength(1);
    expect((await api.get(`/api/records/..%2Fids%2F${draft.id}/draft`)).status).toBe(404);
  });

  test("holds a file's bytes once for all versions, and none that no record names", async () => {
    const dir = folder();
    const api = await open({ dir });
    const { body: draft } = await api.post((await api.published()).links.versions);
    await api.post(`${draft.links.self}/actions/files-import`);
    await api.upload(draft, "b.txt", "beta");
    expect(blobsUnder(dir)).toHaveLength(2);
    await api.delete(draft.links.self);
    expect(blobsUnder(dir)).toHaveLength(1);
  });

  test.for([
    ["has died", () => deadPid(), new Date()],
    ["took it long ago", () => process.pid, new Date(0)],
  ])("is freed of a lock whose holder %s", async ([, pid, since]) => {
    const dir = folder();
    const api = await open({ dir });
    const holder = path.join(dir, "lock", `${pid()}-holder`);
    mkdirSync(path.dirname(holder));
    writeFileSync(holder, "");
    utimesSync(holder, since, since);
    await api.draft();
    expect(existsSync(holder)).toBe(false);
  });

  test("is cleared of a dead process's unfinished uploads, but not of a live one's", async () => {
    const dir = folder();
    await (await open({ dir })).draft();
    for (const pid of [deadPid(), process.pid]) writeFileSync(path.join(dir, "tmp", `${pid}-upload`), "half");
    await open({ dir });
    expect(readdirSync(path.join(dir, "tmp"))).toEqual([`${process.pid}-upload`]);
  });

  test("names a damaged record and the way out", async () => {
    const dir = folder();
    const api = await open({ dir });
    const { links, parent } = await api.draft();
    writeFileSync(path.join(dir, "works", parent.id, "work.json"), "{");
    expect((await api.get(links.self)).body.message).toMatch(/work\.json is damaged.*--empty/);
  });
});

test("with an index lag, a new draft can be read but not yet found", async () => {
  const api = await open({ indexLagMs: 3_600_000 });
  const { links } = await api.draft();
  expect([(await api.get(links.self)).status, await api.search("/api/user/records", {})]).toEqual([200, []]);
});
