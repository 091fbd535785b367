// What comes out of `repo` is whole, and goes back in unchanged.
import { existsSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import path from "node:path";
import { parse } from "csv-parse/sync";
import { describe, expect, test } from "vitest";
import { toCsv } from "../../src/sdk/batch/csv.js";
import { repo } from "../support/cli.js";
import { writeConfig } from "../support/config.js";
import { writeFiles } from "../support/folder.js";
import { freshMachine, project } from "../support/project.js";
import { INDEXED } from "../support/records.js";
import { eachServer, practiceServer, uniqueTitle } from "../support/servers.js";
import { wire } from "../support/wire.js";

const elsewhere = practiceServer({ flavor: "zenodo" });
const RICH = {
  creators: [
    { name: "Carberry, Josiah", orcid: "0000-0002-1825-0097", affiliation: "Brown University" },
    { organization: "Blue Harbour" },
  ],
  funding: { funder: "Tide Trust", award: { number: "TT-1", title: "Gauges; moorings" } },
  keywords: ["tides, high", "=SUM(A1)"],
  version: "1.10",
  description: "Hourly **levels**.",
};

eachServer(
  "going back in",
  (server) => {
    const api = wire(server);
    const read = (p, name) => readFileSync(path.join(p.dir, name), "utf8");
    const rowsOf = (p, name) => parse(read(p, name), { bom: true, columns: true });
    const save = async (p, name, rows) =>
      writeFiles(p.dir, { [name]: await toCsv([Object.keys(rows[0]), ...rows.map(Object.values)]) });
    const byTitle = (p) => ["--query", `metadata.title:"${p.record.title}"`];
    const listed = async (p, ...flags) => (await p.run(["ls", ...byTitle(p), ...flags])).json;

    describe("a mirror", () => {
      test("and a list have the published version while the next is a draft", async () => {
        const p = await project(server, { meta: { access: { files: "restricted" } } });
        const { id } = await p.deposited("--publish");
        const next = await p.deposited("--set", "version=2");
        await expect.poll(async () => (await listed(p, "--ids")).sort(), INDEXED).toEqual([id, next.id].sort());
        expect(await listed(p, "--ids", "--status", "published")).toEqual([id]);
        expect(await listed(p, "--columns", "files,size,owner", "--totals")).toMatchObject({
          records: [{ files: 2, size: 6, owner: expect.stringMatching(/^[a-z]/) }, { files: 2 }],
          totals: { records: 2, files: 4, size: 12 },
        });
        await p.run(["mirror", "backup", "--mine", ...byTitle(p)]);
        expect(read(p, `backup/${id}/files/a.txt`)).toBe("one");
        const modes = [id, `${id}/files/a.txt`].map((name) => statSync(path.join(p.dir, "backup", name)).mode & 0o077);
        expect(modes).toEqual([0, 0]);
      });

      test("follows a change of shares and communities", async () => {
        const p = await project(server);
        const { id } = await p.deposited("--publish");
        const outcome = async () => (await p.run(["mirror", "backup", "--record", id])).json.records[0].outcome;
        await outcome();
        await p.run(["share", "add", id, "colleague"]);
        expect([await outcome(), JSON.parse(read(p, `backup/${id}/details.json`)).share.people]).toEqual([
          "updated",
          { colleague: "view" },
        ]);
        await p.run(["community", "add", id, "direct", "--publish"]);
        expect([await outcome(), await outcome()]).toEqual(["updated", "unchanged"]);
      });

      test("that lacks a file, or has one too many, is not published", async () => {
        const p = await project(server);
        const { id } = await p.deposited("--publish");
        writeConfig({ profiles: { other: { url: elsewhere.url, token: elsewhere.token } } });
        await p.run(["mirror", "backup", "--record", id]);
        rmSync(path.join(p.dir, `backup/${id}/files/a.txt`));
        writeFiles(p.dir, { [`backup/${id}/files/withdrawn.csv`]: "names" });
        const { json } = await p.run(["deposit", `backup/${id}`, "--new", "--publish"]);
        expect(json.error.problems.map(({ file }) => path.basename(file))).toEqual(["a.txt", "withdrawn.csv"]);
        const restored = () => p.run(["copy", "backup", "--to", "other", "--publish"]);
        expect((await restored()).json.rows).toMatchObject([{ error: { code: "mirror_incomplete" } }]);

        p.proxy.rule = ({ path }) => path.endsWith("/content") && { answer: { status: 404, body: "{}" } };
        expect((await p.run(["mirror", "backup", "--record", id])).json.failed).toBe(1);
        expect((await p.run(["deposit", `backup/${id}`, "--new", "--exclude=a.txt"])).json.error.code).toBe(
          "mirror_incomplete",
        );
        p.proxy.rule = undefined;
        await p.run(["mirror", "backup", "--record", id]);
        expect(existsSync(path.join(p.dir, `backup/${id}/files/withdrawn.csv`))).toBe(false);
        writeFileSync(path.join(p.dir, `backup/${id}/files/a.txt`), "ONE");
        expect((await restored()).code).toBe(7);
      });
    });

    describe("a copy from Zenodo", () => {
      const copy = (cwd, ...args) => {
        writeConfig({ profiles: { target: { url: server.url, token: server.token } } });
        return repo(["copy", ...args, "--to", "target", "--json"], { server: elsewhere, cwd });
      };

      test("has the versions in order, with Zenodo's own terms converted, and is found again on another machine", async () => {
        const meta = { license: "other-open", additional_descriptions: { description: "By hand.", type: "notes" } };
        const p = await project(elsewhere, { meta, files: { "a.txt": "one", "b.log": "x" } });
        const first = await p.deposited("--publish");
        p.write({ "a.txt": "two" });
        const second = await p.deposited("--publish");
        expect((await copy(p.dir, first.id, "--all-versions")).json.rows[0].error.hint).toContain("--publish");

        const args = [first.id, "--all-versions", "--publish", "--exclude=*.log"];
        const { rows } = (await copy(p.dir, ...args)).json;
        expect(rows).toMatchObject([
          { source: { id: first.id }, outcome: "created", status: "published", files: [{ key: "a.txt" }] },
          { source: { id: second.id }, outcome: "new-version", concept_id: rows[0].concept_id },
        ]);
        expect(rows[0].not_carried.join()).toMatch(/b\.log.*other-open/);
        expect((await api.read(`/api/records/${rows[1].id}`)).metadata).toMatchObject({
          rights: [{ title: { en: expect.any(String) } }],
          additional_descriptions: [{ type: { id: "other" } }],
          related_identifiers: [{ identifier: second.doi, relation_type: { id: "isidenticalto" } }],
        });
        expect(rowsOf(p, "copies.csv")).toMatchObject(
          rows.map(({ id, source }) => ({ old_id: source.id, new_id: id })),
        );

        freshMachine();
        const outcomes = async (...flags) =>
          (await copy(p.dir, ...args, ...flags)).json.rows.map(({ outcome }) => outcome);
        await expect.poll(() => outcomes("--dry-run"), INDEXED).toEqual(["unchanged", "unchanged"]);
        expect(await outcomes()).toEqual(["unchanged", "unchanged"]);
      });

      test("follows its source, and leaves a draft of the same title alone", async () => {
        const p = await project(elsewhere, { meta: { description: "Soon gone." } });
        const own = await server.client().drafts.create({ ...p.record, access: "restricted" });
        await expect
          .poll(async () => (await server.client().records.minePage({ q: `id:${own.id}` })).total, INDEXED)
          .toBe(1);
        const { id } = await p.deposited();
        await p.client.files.upload(id, { key: `${"ü".repeat(200)}.txt`, data: "long name" });
        const first = (await copy(p.dir, id, "--publish")).json;
        expect([first.id === own.id, first.status, first.files.length]).toEqual([false, "draft", 3]);

        p.remove("a.txt");
        p.describe({ description: null });
        await p.deposited("--prune");
        expect((await copy(p.dir, id)).json.id).toBe(first.id);
        const { metadata, files } = await api.read(`/api/records/${first.id}/draft`);
        expect([metadata.description, Object.keys(files.entries)]).toEqual([undefined, ["sub/b.txt"]]);
      });

      test("carries communities and shares only when asked, and stops at an unknown field before it fetches a file", async () => {
        const p = await project(elsewhere, { meta: { community: "direct", share: { people: { colleague: "edit" } } } });
        const { id } = await p.deposited("--publish");
        expect((await copy(p.dir, id, "-n")).json.not_carried.join()).toMatch(/community direct.*share with colleague/);
        const refused = await p.run(["copy", id, "--to", "target", "--set", "custom_fields.lab:unknown=1"]);
        expect([refused.json.error.code, refused.requests.filter(({ path }) => path.endsWith("/content"))]).toEqual([
          "fields_dropped",
          [],
        ]);

        const { json } = await copy(p.dir, id, "--publish", "--communities", "--shares");
        const { parent } = await api.read(`/api/records/${json.id}`);
        expect([json.not_carried, parent.communities.ids.length, parent.access.grants]).toMatchObject([
          [],
          1,
          [{ permission: "edit" }],
        ]);
      });
    });

    describe("a table", () => {
      test("that was pulled changes only what is edited, on any machine, and not what the server has changed", async () => {
        const p = await project(server, { meta: RICH });
        const { id } = await p.deposited("--publish");
        const before = (await api.read(`/api/records/${id}`)).metadata;
        await p.run(["pull", id, "--table", "t.csv"]);
        expect((await p.run(["pull", id, "--table", "t.csv"])).code).toBe(5);
        freshMachine();
        const edit = async (changes) => {
          writeFiles(p.dir, {
            "edited.csv": await toCsv(
              ((row) => [Object.keys(row), Object.values(row)])({ ...rowsOf(p, "t.csv")[0], ...changes }),
            ),
          });
          return (await p.run(["batch", "edited.csv", "--publish"])).json.rows[0];
        };
        expect(await edit({})).toMatchObject({ id, outcome: "unchanged" });
        expect(await edit({ version: "1.20", description: "" })).toMatchObject({
          id,
          outcome: "updated",
          status: "published",
        });
        expect((await api.read(`/api/records/${id}`)).metadata).toEqual({
          ...before,
          version: "1.20",
          description: undefined,
        });

        await api.publish(await p.editOnServer(id, { publisher: "Theirs" }));
        expect((await edit({ version: "1.30" })).error.code).toBe("edited_on_server");
      });

      test("that is a report keeps ORCIDs, organisations and grants", async () => {
        const p = await project(server, { meta: RICH });
        const { id } = await p.deposited("--publish");
        const args = ["ls", ...byTitle(p), "--format=csv", "--columns=id,title,creators,funding,keywords,doi"];
        const report = async () => parse((await repo(args, { server })).stdout, { columns: true });
        await expect.poll(async () => (await report())[0]?.doi, INDEXED).toContain(id);
        const [row] = await report();
        const feed = async (changes) => {
          await save(p, "report.csv", [{ ...row, ...changes }]);
          return (await p.run(["batch", "report.csv", "--column=id=record", "--dry-run"])).json.rows[0];
        };
        expect(await feed({})).toMatchObject({ outcome: "unchanged" });
        const [{ file: creators }] = (await feed({ creators: `Lee, Ann; ${row.creators}` })).changes;
        expect(creators.map(({ person_or_org: who }) => who.identifiers?.length ?? who.type)).toEqual([
          "personal",
          1,
          "organizational",
        ]);
        expect((await feed({ funding: "Tide Trust: TT-2" })).error.code).toBe("row_loses_details");
      });

      test("with several communities asks the others once it is published, and only once", async () => {
        const p = await project(server);
        writeFiles(p.dir, { "t.csv": "paths,community\ndata,direct; open-science\n" });
        const run = async (...flags) =>
          (await p.run(["batch", "t.csv", "-m", "record.yaml", "--publish", ...flags])).json.rows[0];
        expect((await run("-n")).plan.slice(-2)).toEqual([
          { type: "publish", community: "direct" },
          { type: "add-to-community", community: "open-science", review: true },
        ]);
        await run();
        await expect.poll(async () => (await run("-n")).outcome, INDEXED).toBe("unchanged");
      });
    });

    test("a period takes in dates of any precision", async () => {
      const title = uniqueTitle("Period");
      for (const date of ["2024-12-31", "2025", "2025-12", "2023/2026", "2026-01-01"])
        await server.client().drafts.create({ title, date });
      const dates = async (...flags) =>
        (await repo(["ls", "-q", `metadata.title:"${title}"`, "--json", ...flags], { server })).json
          .map(({ date }) => date)
          .sort();
      await expect.poll(dates, INDEXED).toHaveLength(5);
      expect(await dates("--since=2025", "--until=2025")).toEqual(["2023/2026", "2025", "2025-12"]);
      expect(await dates("--since=2025-12-31")).toEqual(["2023/2026", "2025", "2025-12", "2026-01-01"]);
      expect(await dates("--until=2024-12")).toEqual(["2023/2026", "2024-12-31"]);
    });

    test("access is audited and revoked across records", async () => {
      const [shared, other] = [await project(server), await project(server)];
      shared.describe({
        share: {
          people: { colleague: "edit" },
          links: [{ name: "=Reviewers", permission: "preview", expires: "2091-01-01" }],
        },
      });
      const ids = [(await shared.deposited()).id, (await other.deposited()).id].join();
      const audit = async () =>
        parse((await repo(["share", "ls", ids, "--format=csv"], { server })).stdout, { columns: true }).filter(
          ({ level }) => level !== "owner",
        );
      expect(await audit()).toMatchObject([
        { kind: "person", name: "colleague", level: "edit" },
        { kind: "link", name: "'=Reviewers", expires: "2091-01-01" },
      ]);
      expect((await shared.run(["share", "rm", ids, "zzyzx"])).code).toBe(4);
      expect((await shared.run(["share", "rm", ids, "colleague"])).code).toBe(0);
      expect((await shared.run(["link", "rm", ids, "--all", "--yes"])).code).toBe(0);
      expect(await audit()).toEqual([]);
    });

    test("an address that ends in /latest gives the newest version", async () => {
      const p = await project(server);
      const first = await p.deposited("--publish");
      const second = await p.deposited("--publish", "--set=version=2");
      const client = server.client();
      expect((await client.records.get(`${server.url}/records/${first.id}/latest`)).id).toBe(second.id);
      expect((await client.records.get(`https://example.org/data/doi/${first.concept_doi}`)).id).toBe(second.id);
    });
  },
  { ports: ["disk"], since: 14 },
);
