// One dataset gives one record, and one record holds one dataset.
import { cpSync, readFileSync, renameSync, rmSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { folder, writeFiles } from "../support/folder.js";
import { md5 } from "../support/md5.js";
import { creates, freshMachine, once, project } from "../support/project.js";
import { gatewayError } from "../support/proxy.js";
import { eachServer, uniqueTitle } from "../support/servers.js";
import { eventually, metadata, wire } from "../support/wire.js";

eachServer(
  "the record of a deposit",
  (server) => {
    const api = wire(server);
    const idsTitled = async ({ title }) =>
      (await api.search("/api/user/records", { q: `metadata.title:"${title}"`, allversions: true })).map(
        ({ id }) => id,
      );
    const depositFrom = (p, data, ...flags) => p.run(["deposit", data, "--meta", "record.yaml", ...flags]);

    test("is found again with no local state, though the server has rewritten its title", async () => {
      const p = await project(server, { meta: { title: uniqueTitle("Alzheimer’s disease cohort") } });
      const { doi } = await p.deposited("--publish");
      freshMachine();
      const again = await p.deposit("--publish");
      expect([again.json.doi, again.json.outcome, again.writes]).toEqual([doi, "unchanged", []]);
    });

    test("is not taken over by another folder with the same title", async () => {
      const p = await project(server, { files: { "readings.csv": "1,2" } });
      const { id } = await p.deposited();
      writeFiles(p.dir, { "b/readings.csv": "3,4" });
      const stopped = await depositFrom(p, "b", "--publish");
      expect([stopped.code, stopped.json.error.code, stopped.writes]).toEqual([5, "other_deposit", []]);
      expect(stopped.json.error.hint).toContain(`--record ${id}`);
      // A run with no data, which ties the record file to the draft, does not vouch for other data.
      await p.run(["deposit", "--meta", "record.yaml"]);
      expect((await depositFrom(p, "b")).json.error?.code).toBe("other_deposit");

      const separate = await depositFrom(p, "b", "--new", "--publish");
      expect(separate.json.id).not.toBe(id);
      expect(await p.deposited("--publish")).toMatchObject({ id, files: [{ checksum: md5("1,2") }] });
    });

    test("is continued from a copy of its folder", async () => {
      const p = await project(server);
      const { id } = await p.deposited();
      cpSync(path.join(p.dir, "data"), path.join(p.dir, "copy"), { recursive: true });
      expect((await depositFrom(p, "copy")).json).toMatchObject({ id, outcome: "unchanged" });
    });

    test("is not retitled by another record file with other creators", async () => {
      const p = await project(server);
      await p.deposited("--publish");
      const other = { ...p.record, title: uniqueTitle("Other"), creators: [{ name: "Example, Ada" }] };
      writeFiles(p.dir, { "two.yaml": stringify(other) });
      const stopped = await p.run(["deposit", "data", "--meta", "two.yaml", "--publish"]);
      expect([stopped.code, stopped.json.error.code, stopped.writes]).toEqual([5, "other_deposit", []]);
    });

    test.each([
      ["renamed", renameSync],
      [
        "copied and then removed",
        (from, to) => {
          cpSync(from, to, { recursive: true });
          rmSync(from, { recursive: true });
        },
      ],
    ])("follows a folder that was %s, under a corrected title", async (_, move) => {
      const p = await project(server);
      const { id } = await p.deposited();
      move(path.join(p.dir, "data"), path.join(p.dir, "final"));
      p.describe({ title: uniqueTitle("Corrected") });
      expect((await depositFrom(p, "final", "--dry-run")).json.choice).toMatchObject({ record: id, found_by: "moved" });
      expect((await depositFrom(p, "final")).json).toMatchObject({ id, outcome: "updated" });
    });

    test("is published once by two machines that start together", async () => {
      const p = await project(server);
      // Neither create goes through until both runs have searched in vain.
      const held = [];
      p.proxy.rule = (request) =>
        creates(request) &&
        new Promise((letThrough) => {
          if (held.push(letThrough) >= 2) for (const release of held) release();
        });
      const machine = () =>
        server
          .client({ url: p.proxy.url, stateDir: folder() })
          .deposit({ paths: [folder({ "a.txt": "one" })], meta: p.record, publish: true })
          .catch((error) => error);
      const ends = await Promise.all([machine(), machine()]);
      const published = ends.filter(({ status }) => status === "published");
      expect(new Set(published.map(({ doi }) => doi)).size).toBe(1);
      await eventually(async () => expect(await idsTitled(p.record)).toEqual([published[0].id]));
    });

    test("deletes its own draft and stops, if an older one with files has appeared", async () => {
      const p = await project(server);
      let older;
      p.proxy.rule = once(creates, async () => {
        older = await api.ready({ metadata: metadata({ title: p.record.title }) });
      });
      const { code, json } = await p.deposit("--publish");
      expect([code, json.error.code, json.error.id]).toEqual([5, "duplicate_record", older.id]);
      await eventually(async () => expect(await idsTitled(p.record)).toEqual([older.id]));
    });

    test("stays the only answer when a create that got a 504 lands later", async () => {
      const p = await project(server);
      p.proxy.rule = once(creates, { answer: gatewayError(504) });
      const { id } = await p.deposited("--publish");
      const late = await api.draft({ metadata: metadata({ title: p.record.title }) });
      await eventually(async () => expect(await idsTitled(p.record)).toContain(late.id));
      freshMachine();
      const again = await p.deposit("--publish");
      expect([again.json.id, again.writes]).toEqual([id, []]);
      expect(again.stderr).toContain(`repo draft delete ${late.id}`);
    });

    test("is made once when the answer is lost and the gateway's clock is ahead", async () => {
      let posts = 0;
      const aheadAndLossy = async (url, init) => {
        const answer = await fetch(url, { ...init, headers: { ...init.headers, connection: "close" } });
        const headers = { ...Object.fromEntries(answer.headers), date: new Date(Date.now() + 30_000).toUTCString() };
        const isLost = creates({ method: init.method, path: new URL(url).pathname }) && posts++ === 0;
        return new Response(await answer.text(), { status: isLost ? 504 : answer.status, headers });
      };
      const { record, dir } = await project(server);
      await server.client({ fetch: aheadAndLossy }).deposit({ paths: [path.join(dir, "data")], meta: record });
      expect(posts).toBe(1);
    });

    test("is written into the record file with --write-id, and --set record=null sets that aside", async () => {
      const p = await project(server);
      const file = path.join(p.dir, "record.yaml");
      writeFiles(p.dir, { "record.yaml": `# Checked by Ada.\n${stringify(p.record)}` });
      const { id } = await p.deposited("--write-id");
      expect(readFileSync(file, "utf8")).toMatch(
        new RegExp(`# Checked by Ada[^]*record: ${id}|record: ${id}[^]*# Checked by Ada`),
      );
      freshMachine();
      const retitled = ["--set", `title=${uniqueTitle("Other")}`, "--dry-run"];
      expect((await p.deposited(...retitled)).choice).toMatchObject({ record: id, found_by: "name" });
      expect((await p.deposited(...retitled, "--set", "record=null")).choice.record).toBeNull();
    });

    test("gets the record file with its id, where that file is part of the data", async () => {
      const p = await project(server);
      const args = ["deposit", ".", "--exclude=!record.yaml", "--write-id", "--publish"];
      const { json } = await p.run(args);
      const checksum = md5(readFileSync(path.join(p.dir, "record.yaml")));
      expect(json).toMatchObject({ outcome: "created", status: "published" });
      expect(json.files).toContainEqual(expect.objectContaining({ key: "record.yaml", checksum }));
      expect((await p.run(args)).json.outcome).toBe("unchanged");
    });
  },
  { ports: ["disk"], since: 14 },
);
