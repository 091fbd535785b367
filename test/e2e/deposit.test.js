import { createHash } from "node:crypto";
import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { repo } from "../support/cli.js";
import { actions, creates, freshMachine, once, project, publishes, sent } from "../support/project.js";
import { gatewayError } from "../support/proxy.js";
import { eachServer, uniqueTitle } from "../support/servers.js";

const md5 = (text) => `md5:${createHash("md5").update(text).digest("hex")}`;

eachServer("a first deposit", (server) => {
  test("makes a draft, publishes it only when asked, and then has nothing to do", async () => {
    const p = await project(server, { meta: { license: "CC-BY-4.0", description: "p < 0.05 & **n** > 3" } });
    const first = await p.deposit();
    expect(first.json).toEqual({
      id: expect.any(String),
      concept_id: expect.any(String),
      status: "draft",
      outcome: "created",
      version: null,
      doi: null,
      concept_doi: null,
      url: expect.stringContaining(first.json.id),
      files: [
        { key: "a.txt", size: 3, checksum: md5("one"), action: "uploaded" },
        { key: "sub/b.txt", size: 3, checksum: md5("two"), action: "uploaded" },
      ],
    });
    const { id } = first.json;
    expect(first.stderr).toContain(id);
    await expect(p.client.records.get(id)).rejects.toMatchObject({ code: "not_found" });

    const again = await p.deposit();
    expect(again.json).toMatchObject({ id, outcome: "unchanged" });
    expect(again.writes).toEqual([]);
    expect(again.requests.length).toBeLessThanOrEqual(5);

    const published = await p.deposit("--publish");
    expect(published.json).toMatchObject({ id, status: "published", outcome: "updated", doi: `10.5072/${id}` });
    expect(sent(published)).toEqual([]);
    expect((await p.client.records.get(id)).files.entries["sub/b.txt"].checksum).toBe(md5("two"));

    for (const move of [() => {}, freshMachine]) {
      move();
      const rerun = await p.deposit("--publish");
      expect(rerun.json).toMatchObject({ id, outcome: "unchanged", doi: published.json.doi });
      expect(rerun.writes).toEqual([]);
    }
  });

  test("continues on a machine with no state, and sends only what differs", async () => {
    const p = await project(server);
    const { id } = await p.deposited();
    freshMachine();
    p.write({ "a.txt": "uno", "c.txt": "three" });
    p.describe({ description: "Now described." });
    const run = await p.deposit();
    expect(run.json).toMatchObject({ id, outcome: "updated" });
    expect(actions(run.json)).toEqual({ "a.txt": "uploaded", "c.txt": "uploaded", "sub/b.txt": "kept" });
    expect(sent(run).sort()).toEqual(["a.txt", "c.txt"]);
  });
});

eachServer(
  "a deposit",
  (server) => {
    test("with --dry-run prints the plan and writes nothing", async () => {
      const p = await project(server);
      freshMachine();
      const run = await p.deposit("--dry-run", "--publish");
      expect(run.json).toMatchObject({ id: null, outcome: "created", dry_run: true });
      expect(run.json.plan.map(({ type }) => type)).toEqual(["create", "upload", "publish"]);
      expect(run.writes).toEqual([]);
      expect(readdirSync(process.env.XDG_STATE_HOME)).toEqual([]);
    });

    test.each([
      ["a missing title", { title: undefined }, "metadata.title"],
      ["a missing publisher", { publisher: undefined }, "metadata.publisher"],
      ["an impossible date", { date: "2024-02-30" }, "metadata.publication_date"],
      ["a type that the server lacks", { type: "datasett" }, "metadata.resource_type"],
      [
        "an embargo that is over",
        { access: { files: "restricted", embargo: { until: "2020-01-01" } } },
        "access.embargo",
      ],
      ["a preview that is no file", { default_preview: "nope.txt" }, "files.default_preview"],
    ])("refuses %s before any write", async (_, meta, field) => {
      const run = await (await project(server, { meta })).deposit("--publish");
      expect(run.code).toBe(2);
      expect(run.json.error.problems).toEqual([
        expect.objectContaining({ field: expect.stringContaining(field), file: "record.yaml", severity: "error" }),
      ]);
      expect(run.writes).toEqual([]);
    });

    test("refuses a wrong token, a missing path and no files before any write", async () => {
      const p = await project(server);
      const wrong = await p.run(["deposit", "data", "--meta", "record.yaml"], {
        env: { INVENIO_TOKEN: "not-a-token" },
      });
      expect([wrong.code, wrong.json.error.code]).toEqual([3, "bad_token"]);
      expect((await p.run(["deposit", "nowhere", "--meta", "record.yaml"])).code).toBe(2);
      expect((await p.run(["deposit", "--meta", "record.yaml"])).code).toBe(2);
      expect((await p.deposit("--record", "")).code).toBe(2);
      expect(p.proxy.requests.filter(({ method }) => method !== "GET")).toEqual([]);
    });

    test("stops at a field that the server dropped, and so does `publish`", async () => {
      const p = await project(server, { meta: { custom_fields: { "nosuch:field": "x" } } });
      const stop = new AbortController();
      const run = await p.deposit("--publish");
      expect(run.code).toBe(2);
      expect(run.json.error).toMatchObject({ code: "fields_dropped", problems: [{ file: "record.yaml" }] });
      const { id } = run.json.error;
      expect(sent(run)).toEqual([]);
      expect((await p.run(["files", "add", id, "data"])).code).toBe(0);
      expect((await p.run(["publish", id])).json.error.code).toBe("fields_dropped");
      expect((await p.deposit("--publish")).json.error.code).toBe("fields_dropped");
      p.proxy.rule = ({ method }) => method === "PUT" && (stop.abort() ?? { cut: true });
      expect((await p.run(["deposit", "data", "--meta", "record.yaml"], { signal: stop.signal })).code).toBe(130);
      p.proxy.rule = undefined;
      expect((await p.run(["publish", id])).json.error?.code).toBe("fields_dropped");
      expect(p.proxy.requests.filter(publishes)).toEqual([]);
      p.describe({ custom_fields: undefined });
      expect(await p.deposited("--publish")).toMatchObject({ id, status: "published" });
    });

    test("reserves the DOI first, and keeps it when the files and a new title follow", async () => {
      const p = await project(server, { meta: { default_preview: "a.txt" } });
      const { json } = await p.run(["deposit", "--meta", "record.yaml", "--reserve-doi"]);
      expect(json).toMatchObject({ status: "draft", doi: `10.5072/${json.id}`, files: [] });
      p.write({ "a.txt": json.doi });
      expect(await p.deposited("--publish")).toMatchObject({ id: json.id, doi: json.doi, status: "published" });
      expect((await p.client.records.get(json.id)).files.default_preview).toBe("a.txt");
    });

    test("keeps the preview when its file is replaced", async () => {
      const p = await project(server, { meta: { default_preview: "sub/b.txt" } });
      const { id } = await p.deposited();
      p.write({ "sub/b.txt": "other" });
      await p.deposited();
      expect((await p.client.drafts.get(id)).files.default_preview).toBe("sub/b.txt");
      expect((await p.deposited()).outcome).toBe("unchanged");
    });

    test("publishes a metadata-only record with its own DOI", async () => {
      const doi = `10.1234/${uniqueTitle("x").replace(" ", "-")}`;
      const p = await project(server, { meta: { metadata_only: true, doi } });
      const args = ["deposit", "--meta", "record.yaml", "--publish"];
      expect((await p.run(args)).json).toMatchObject({ status: "published", doi, files: [] });
      expect((await p.run(args)).json.outcome).toBe("unchanged");
      expect((await p.run(["show", doi])).json).toMatchObject({ doi, files: { enabled: false } });
    });

    test("needs --prune or --keep to publish beside files that only the server has", async () => {
      const p = await project(server, { files: { a: "1", b: "2", c: "3" } });
      await p.deposited();
      p.remove("b");
      expect(actions(await p.deposited())).toEqual({ a: "kept", b: "kept", c: "kept" });
      const stopped = await p.deposit("--publish");
      expect([stopped.code, stopped.writes]).toEqual([5, []]);
      expect(stopped.json.error.hint).toMatch(/--prune.*--keep/);
      expect(actions(await p.deposited("--prune"))).toEqual({ a: "kept", b: "removed", c: "kept" });
      p.remove("c");
      const { id } = await p.deposited("--keep", "--publish");
      expect(Object.keys((await p.client.records.get(id)).files.entries).sort()).toEqual(["a", "c"]);
    });

    test("keeps a field that it never named, clears on null, and counts no default as a change", async () => {
      const p = await project(server, {
        meta: { version: "1", access: { files: "restricted", embargo: { until: "2099-01-01" } } },
      });
      const { id } = await p.deposited();
      await p.editOnServer(id, { subjects: [{ subject: "Theirs" }], publication_date: "2001" });
      p.describe({ access: undefined });
      expect((await p.deposited()).outcome).toBe("unchanged");
      p.describe({ version: null });
      await p.deposited();
      const { metadata, access } = await p.client.drafts.get(id);
      expect([metadata.subjects[0].subject, metadata.publication_date, metadata.version]).toEqual([
        "Theirs",
        "2001",
        undefined,
      ]);
      expect(access).toMatchObject({ files: "restricted", embargo: { active: true, until: "2099-01-01" } });
    });

    test.each([
      ["with state", () => {}],
      ["without state", freshMachine],
    ])("leaves someone's edit until --overwrite, %s", async (_, move) => {
      const p = await project(server, { meta: { description: "Ours." } });
      const { id } = await p.deposited();
      await p.editOnServer(id, { description: "<p>Theirs.</p>" });
      move();
      const stopped = await p.deposit();
      expect([stopped.code, stopped.writes]).toEqual([5, []]);
      expect(stopped.json.error).toMatchObject({ id, hint: expect.stringContaining("--overwrite") });
      await p.deposited("--overwrite");
      expect((await p.client.drafts.get(id)).metadata.description).toContain("Ours.");
    });

    test("follows its paths through a new title, but stops if the files are other ones too", async () => {
      const p = await project(server);
      const { id } = await p.deposited();
      p.describe({ title: uniqueTitle("Renamed") });
      expect(await p.deposited()).toMatchObject({ id, outcome: "updated" });
      p.describe({ title: uniqueTitle("Something else") });
      p.write({ "a.txt": "uno" });
      expect((await p.deposit()).json.error).toMatchObject({ code: "other_deposit", id });
      expect((await p.deposited("--new")).id).not.toBe(id);
    });

    test("stops between two drafts of one title, and starts again where its draft was deleted", async () => {
      const p = await project(server, { meta: { title: uniqueTitle('A "quoted" (title): AND/OR \\ 海 *?') } });
      const first = await p.deposited();
      const second = await p.deposited("--new");
      const state = process.env.XDG_STATE_HOME;
      freshMachine();
      expect((await p.deposit()).json.error.code).toBe("ambiguous_record");
      process.env.XDG_STATE_HOME = state;
      await p.client.drafts.delete(first.id);
      await p.client.drafts.delete(second.id);
      const third = await p.deposited();
      expect(third.outcome).toBe("created");
      expect([first.id, second.id]).not.toContain(third.id);
    });

    test.each([
      ["a reset", true],
      ["a 504", gatewayError(504)],
    ])("creates and publishes once when each answer is lost to %s", async (_, lose) => {
      const p = await project(server);
      const [create, publish] = [once(creates, { lose }), once(publishes, { lose })];
      p.proxy.rule = async (request) => (await create(request)) ?? publish(request);
      const run = await p.deposit("--publish");
      expect(run.json.status).toBe("published");
      expect([run.writes.filter(creates).length, run.writes.filter(publishes).length]).toEqual([1, 1]);
    });

    test("takes its own saves, whose answers were lost, for no conflict", async () => {
      const p = await project(server);
      const { id } = await p.deposited();
      p.describe({ version: "2" });
      let lost = 0;
      p.proxy.rule = ({ method }) => method === "PUT" && lost++ < 3 && { lose: true };
      expect(await p.deposited()).toMatchObject({ id, version: "2" });
    });

    test.each([
      ["the metadata", (p, id) => p.editOnServer(id, { description: "Slipped in" })],
      ["the files", (p, id) => p.client.files.delete(id, "a.txt")],
    ])("does not publish if someone changes %s during the upload", async (_, change) => {
      const p = await project(server, { files: { "a.txt": "one" } });
      const { id } = await p.deposited();
      p.write({ "late.txt": "two" });
      p.proxy.rule = once(
        ({ path }) => path.endsWith("/commit"),
        async () => void (await change(p, id)),
      );
      const run = await p.deposit("--publish");
      expect([run.code, run.json.error.code]).toEqual([5, "changed_meanwhile"]);
      expect(run.writes.filter(publishes)).toEqual([]);
    });

    test("does not publish a file that changed after it was found to be the same", async () => {
      const p = await project(server, { files: { "a.txt": "one" } });
      await p.deposited();
      p.write({ "late.txt": "two" });
      p.proxy.rule = once(
        ({ path }) => path.endsWith("/commit"),
        () => void p.write({ "a.txt": "changed" }),
      );
      const run = await p.deposit("--publish");
      expect(run.json.error.message).toContain("a.txt");
      expect(run.writes.filter(publishes)).toEqual([]);
    });

    test("in a terminal, shows what will be public and asks before it creates anything", async () => {
      const p = await project(server);
      const options = { server: { url: p.proxy.url, token: server.token }, cwd: p.dir, tty: true };
      const args = ["deposit", "data", "--meta", "record.yaml", "--publish"];
      const declined = await repo(args, { ...options, stdin: "n\n" });
      expect(declined.code).toBe(2);
      expect(declined.stderr).toContain(p.record.title);
      expect(p.proxy.requests.filter(creates)).toEqual([]);
      const agreed = await repo(args, { ...options, stdin: "y\n" });
      expect(agreed.stdout).toMatch(/^doi +10\.5072\//m);
    });

    test("takes at most 2N+15 requests to publish N small files", async () => {
      const files = Object.fromEntries(Array.from({ length: 100 }, (_, i) => [`f${i}.txt`, `file ${i}`]));
      const p = await project(server, { files, meta: { license: "cc0-1.0", languages: ["en"] } });
      const run = await p.deposit("--publish");
      expect(sent(run)).toHaveLength(100);
      expect(run.requests.length).toBeLessThanOrEqual(215);

      const { id } = run.json;
      freshMachine();
      p.write({ "f7.txt": "changed" });
      const next = await p.deposit("--record", id, "--publish");
      expect([next.json.outcome, sent(next)]).toEqual(["new-version", ["f7.txt"]]);
      expect((await p.client.records.get(next.json.id)).files.count).toBe(100);
    });
  },
  { ports: ["disk"] },
);
