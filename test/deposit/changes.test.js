// What a deposit or an update counts as a change, and how it says so.
import { Readable } from "node:stream";
import { describe, expect, test } from "vitest";
import { repo } from "../support/cli.js";
import { folder, writeFiles } from "../support/folder.js";
import { md5 } from "../support/md5.js";
import { actions, freshMachine, project, publishes } from "../support/project.js";
import { draftOn, publishedOn } from "../support/records.js";
import { practiceServer, uniqueTitle } from "../support/servers.js";

const server = practiceServer();
const RECORD = { type: "dataset", creators: [{ name: "Carberry, Josiah" }], publisher: "Observatory" };
const grant = (number) => ({ funder: "Harbour Fund", award: { number, title: "Tides" } });
const grantsOf = ({ metadata }) => metadata.funding.map(({ award }) => award.number);

test("a dry run says which record it chose and why, what it replaces, and which entries go", async () => {
  const p = await project(server, { meta: { keywords: ["tides", "waves"] } });
  const { id } = await p.deposited();
  p.write({ "a.txt": "uno", "c.txt": "three" });
  const args = ["deposit", "data", "--set", "keywords=[tides]", "--dry-run"];
  const { stdout } = await repo(args, { server: { url: p.proxy.url, token: server.token }, cwd: p.dir });
  expect(stdout.split("\n")).toEqual([
    `Record ${id}, because these paths went to it before.`,
    `Plan for record ${id}:`,
    "1. Save metadata.subjects, and remove from metadata.subjects: waves",
    "2. Upload 2 files, 8 B: replace a.txt; add c.txt",
    ...["", "Fields:", "- keywords: [tides, waves]", "+ keywords: [tides]"],
    ...["", "Files:", "upload  a.txt (3 B)", "upload  c.txt (5 B)", "keep    sub/b.txt (3 B)"],
    "",
  ]);
});

test("a change to an HTML attribute alone is a change", async () => {
  const meta = (title) => ({
    ...RECORD,
    title: "Attributes",
    metadata: { description: `<p><abbr title="${title}">MSL</abbr></p>` },
  });
  const paths = [folder({ a: "1" })];
  await server.client().deposit({ paths, meta: meta("mean sea level") });
  expect((await server.client().deposit({ paths, meta: meta("median sea level") })).outcome).toBe("updated");
});

test("a file named __proto__ is published like any other", async () => {
  const p = await project(server, { files: { ["__proto__"]: "one", constructor: "two" } });
  expect((await p.deposited("--publish")).files.map(({ key }) => key)).toEqual(["__proto__", "constructor"]);
  expect((await p.deposited("--publish")).outcome).toBe("unchanged");
});

test("data in memory, a stream and a renamed file are deposited, and compared on the next run", async () => {
  const meta = { ...RECORD, title: uniqueTitle() };
  const file = `${folder({ "raw.csv": "1,2" })}/raw.csv`;
  const paths = () => [
    { key: "bytes.txt", data: Buffer.from("one") },
    { key: "stream.txt", data: Readable.from([Buffer.from("two")]) },
    { key: "readings.csv", path: file },
  ];
  const { files } = await server.client().deposit({ paths: paths(), meta, publish: true });
  expect(files.map(({ checksum }) => checksum)).toEqual([md5("one"), md5("1,2"), md5("two")]);
  expect((await server.client().deposit({ paths: paths(), meta, publish: true })).outcome).toBe("unchanged");
});

test("the second of two versions that were started together is not published", async () => {
  const p = await project(server);
  const { id } = await p.client.versions.create((await p.deposited("--publish")).id, { importFiles: true });
  p.proxy.rule = () => ({
    editAnswer: (json) => ({ ...json, versions: { ...json.versions, is_latest_draft: false } }),
  });
  expect(await p.run(["publish", id])).toMatchObject({ json: { error: { code: "superseded_draft" } }, writes: [] });
});

describe("a release from a CITATION.cff", () => {
  const citation = (version, date) =>
    `cff-version: 1.2.0\nmessage: Cite it.\ntitle: Pond logger\nversion: "${version}"\ndate-released: ${date}\nauthors: [{family-names: Example, given-names: Ada}]\n`;

  async function released() {
    const p = await project(server);
    writeFiles(p.dir, { "CITATION.cff": citation("1.0", "2021-03-04") });
    const run = (...args) => p.run(["deposit", ...args, "--meta", "CITATION.cff", "--set", "publisher=Us"]);
    const { id } = (await run("data", "--new", "--publish")).json;
    p.write({ "a.txt": "second" });
    return { p, id, run };
  }

  test.each([
    ["given with --set", "1.0", ["--set", "version=2.0"]],
    ["raised in the file", "2.0", []],
  ])("does not keep the old date for a version that is %s", async (_, version, flags) => {
    const { p, run } = await released();
    writeFiles(p.dir, { "CITATION.cff": citation(version, "2021-03-04") });
    const { json } = await run("data", ...flags, "--publish");
    expect((await p.client.records.get(json.id)).metadata.publication_date).not.toBe("2021-03-04");
    expect((await run("data", ...flags, "--publish")).json).toMatchObject({ id: json.id, outcome: "unchanged" });
  });

  test("gets the DOI that was reserved for 1.1 when the tag v1.1 is released elsewhere", async () => {
    const { id, run } = await released();
    const { doi } = (await run("--record", id, "--set", "version=1.1", "--reserve-doi")).json;
    freshMachine();
    const tagged = await run("data", "--record", id, "--set", "version=v1.1", "--publish");
    expect(tagged.json).toMatchObject({ doi, version: "v1.1", status: "published" });
  });
});

test("a community in .zenodo.json is asked after publishing, and an unknown one is passed over", async () => {
  const p = await project(server);
  const release = (identifier) => {
    const zenodo = {
      title: uniqueTitle(),
      creators: [{ name: "Example, Ada" }],
      license: "mit",
      communities: [{ identifier }],
    };
    writeFiles(p.dir, { ".zenodo.json": JSON.stringify(zenodo) });
    return p.run(["deposit", "data", "--meta", ".zenodo.json", "--set", "publisher=Us", "--new", "--publish"]);
  };
  expect(await release("open-science")).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/Publish\n.*Ask open-science/),
  });
  expect(await release("no-such")).toMatchObject({ code: 0, stderr: expect.stringContaining("published without it") });
});

test("drafts.create applies the community, the DOI and the shares, and checks them first", async () => {
  const share = { people: { colleague: "edit" }, links: [{ name: "Reviewers", permission: "preview" }] };
  const draft = await draftOn(server, { community: "open-science", doi: "managed", share });
  expect(draft).toMatchObject({ status: "draft_with_review", pids: { doi: { identifier: `10.5072/${draft.id}` } } });
  expect([draft.parent.access.grants.length, draft.parent.access.links.length]).toEqual([1, 1]);

  const p = await project(server, { meta: { community: "no-such" } });
  expect(await p.run(["draft", "create"])).toMatchObject({ code: 4, writes: [] });
});

describe("several records at once", () => {
  const correct = [
    "--remove",
    "funding.award=101",
    "--add",
    "funding={funder: Harbour Fund, award: {number: '110', title: Tides}}",
  ];
  const piped = (records, ...args) =>
    repo([...args, "--json"], { server, stdin: records.map(({ id }) => id).join("\n") });

  test("a grant number is corrected in published records, and their other grants stay", async () => {
    const { records, drafts } = server.client();
    const both = await publishedOn(server, { funding: [grant("101"), grant("202")] });
    const draft = await draftOn(server, { funding: [grant("101")] });
    const busy = await publishedOn(server, { funding: [grant("101")] });
    await drafts.update(busy, { description: "Someone's unfinished thought." });
    const update = (...flags) => piped([both, draft, busy], "draft", "update", "-", ...correct, "--publish", ...flags);

    const preview = await update("--dry-run");
    expect(preview.json.rows[0]).toMatchObject({ changes: [{ field: "metadata.funding" }], publishes: true });
    expect(grantsOf(await records.current(both.id))).toEqual(["101", "202"]);

    const run = await update();
    expect([run.code, run.json.rows.map(({ error }) => error?.code)]).toEqual([
      5,
      [undefined, undefined, "foreign_draft"],
    ]);
    expect(grantsOf(await records.get(both.id))).toEqual(["110", "202"]);
    expect(await records.current(draft.id)).toMatchObject({ status: "draft" });
    expect(grantsOf(await records.get(busy.id))).toEqual(["101"]);

    const { revision_id } = await records.current(both.id);
    expect((await update("--adopt")).code).toBe(0);
    expect(await records.current(both.id)).toMatchObject({ revision_id, is_draft: false });
    expect(grantsOf(await records.get(busy.id))).toEqual(["110"]);
  });

  test("publish goes on after a failure, and a dry run publishes nothing", async () => {
    const drafts = [await server.client().drafts.create({ title: uniqueTitle() }), await draftOn(server)];
    expect((await piped(drafts, "publish", "-", "--dry-run")).json.rows[1]).toMatchObject({ dry_run: true });
    expect((await server.client().records.current(drafts[1].id)).status).toBe("draft");
    const { code, json } = await piped(drafts, "publish", "-");
    expect([code, json.failed, json.rows[1].status]).toEqual([2, 1, "published"]);
  });
});

describe("on a server like Zenodo, with no profile for it", () => {
  const zenodo = practiceServer({ flavor: "zenodo" });
  const moderated = practiceServer({ flavor: "zenodo", blocksAsSpam: true });

  test("a profile's own type aliases make a second run unchanged", async () => {
    const meta = { ...RECORD, title: uniqueTitle(), type: "publication-article" };
    const paths = [folder({ a: "1" })];
    const storesAsPreprint = (url, init) =>
      fetch(
        url,
        typeof init.body === "string"
          ? { ...init, body: init.body.replace("publication-article", "publication-preprint") }
          : init,
      );
    const client = zenodo.client({
      fetch: storesAsPreprint,
      profile: { resourceTypeAliases: { "publication-article": "publication-preprint" } },
    });
    await client.deposit({ paths, meta });
    expect((await client.deposit({ paths, meta })).outcome).toBe("unchanged");
  });

  test("a refused new version of an external DOI is explained", async () => {
    const p = await project(zenodo, { meta: { doi: "10.1234/first" } });
    await p.deposited("--publish");
    const { code, json } = await p.deposit("--set", "version=2", "--set", "doi=10.1234/second");
    expect([code, json.error.code]).toEqual([5, "external_doi_version"]);
  });

  test("a refusal as spam is not retried, and says whom to ask", async () => {
    const run = await (await project(moderated)).deposit("--publish");
    expect([run.json.error.code, run.writes.filter(publishes).length]).toEqual(["taken_for_spam", 1]);
    expect(run.json.error.hint).toMatch(/blocked.*support/);
    expect(run.stdout + run.stderr).not.toMatch(/token/i);
  });

  test("unlocked files change only with --adopt, and keep their DOI", async () => {
    const p = await project(zenodo, { meta: { version: "1" } });
    const { id, doi } = await p.deposited("--publish");
    expect((await p.run(["files", "unlock", id, "--yes"])).code).toBe(0);
    p.write({ "a.txt": "mended" });
    expect(await p.deposit("--publish")).toMatchObject({ json: { error: { code: "files_unlocked" } }, writes: [] });
    expect(actions(await p.deposited("--adopt"))).toEqual({ "a.txt": "uploaded", "sub/b.txt": "kept" });
    freshMachine();
    expect(await p.deposited("--record", id, "--publish")).toMatchObject({ doi, status: "published" });
    expect((await p.client.records.get(id)).files.entries["a.txt"].checksum).toBe(md5("mended"));
    expect((await p.deposited("--publish")).outcome).toBe("unchanged");
  });

  test("someone's change to unlocked files is not published along with a correction", async () => {
    const p = await project(zenodo);
    const { id } = await p.deposited("--publish");
    await p.run(["files", "unlock", id, "--yes"]);
    await p.run(["files", "add", id, "record.yaml"]);
    p.describe({ description: "Corrected." });
    expect((await p.deposit("--publish", "--keep")).json.error.code).toBe("foreign_draft");
    await p.deposited("--publish", "--adopt", "--prune");
    expect(Object.keys((await p.client.records.get(id)).files.entries).sort()).toEqual(["a.txt", "sub/b.txt"]);
  });
});
