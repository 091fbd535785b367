// A deposit publishes what the depositor meant, and shows what that is.
import { readFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { repo } from "../support/cli.js";
import { folder, writeFiles } from "../support/folder.js";
import { gitRepository } from "../support/git.js";
import { actions, freshMachine, project } from "../support/project.js";
import { eachServer } from "../support/servers.js";

const failureOf = ({ code, json, writes }) => [code, json.error?.code, writes];

eachServer(
  "what is meant",
  (server) => {
    const asText = (p, args, options) =>
      repo(args, { server: { url: p.proxy.url, token: server.token }, cwd: p.dir, ...options });

    test("a token in a file stops a deposit, a table and `files add` before any write", async () => {
      const token = `glpat-${"aBcDe".repeat(4)}`;
      const p = await project(server);
      const { id } = await p.deposited();
      p.write({ "run.sh": `#!/bin/sh\nexport TOKEN=${token}\n` });
      writeFiles(p.dir, { "t.csv": "title,paths\nA table's row,data\n" });
      for (const args of [
        ["deposit", "data", "--zip"],
        ["batch", "t.csv", "-m", "record.yaml"],
        ["files", "add", id, "data"],
      ]) {
        const { code, stdout, stderr, writes } = await p.run(args);
        expect([code, writes]).toEqual([2, []]);
        expect(stdout).toMatch(/run\.sh.*GitLab token|GitLab token.*run\.sh/s);
        expect(stdout + stderr).not.toContain(token);
      }
    });

    describe("the record file in use", () => {
      test("is not published, so a new title is a correction, and the folder still verifies", async () => {
        const p = await project(server);
        const first = (await p.run(["deposit", ".", "--write-id", "--publish"])).json;
        expect(Object.keys(actions(first))).toEqual(["data/a.txt", "data/sub/b.txt"]);
        p.describe({ title: `${p.record.title} again` });
        expect((await p.run(["deposit", ".", "--publish"])).json).toMatchObject({ outcome: "updated", doi: first.doi });
        expect((await p.run(["verify", first.id, "."])).code).toBe(0);
      });

      test("stays in a record that holds it, and --prune drops it only from a version that is due anyway", async () => {
        const p = await project(server);
        const { id } = (await p.run(["deposit", ".", "--exclude=!record.yaml", "--publish"])).json;
        p.describe({ title: `${p.record.title} again` });
        const corrected = (await p.run(["deposit", ".", "--prune", "--publish"])).json;
        expect([corrected.id, actions(corrected)["record.yaml"]]).toEqual([id, "kept"]);
        p.write({ "a.txt": "changed" });
        expect(actions((await p.run(["deposit", ".", "--publish", "--dry-run"])).json)["record.yaml"]).toBe("kept");
        expect(actions((await p.run(["deposit", ".", "--publish", "--prune"])).json)["record.yaml"]).toBe("removed");
      });

      test("makes no new version of a zip that holds it", async () => {
        const p = await project(server);
        const { id } = (await p.run(["deposit", ".", "--zip", "--exclude=!record.yaml", "--publish"])).json;
        expect((await p.run(["deposit", ".", "--zip", "--publish"])).json).toMatchObject({ id, outcome: "unchanged" });
        expect((await p.run(["verify", id, "."])).code).toBe(0);
      });
    });

    describe("versions", () => {
      test("an older one is published only if that is said to be meant", async () => {
        const p = await project(server, { meta: { version: "v2.0.0" } });
        await p.deposited("--publish");
        p.describe({ version: "1.0.1" });
        expect(failureOf(await p.deposit("--publish"))).toEqual([5, "version_older", []]);
        const { id } = await p.deposited();
        expect(failureOf(await p.run(["publish", id]))).toEqual([5, "version_older", []]);
        expect((await p.run(["publish", id, "--older-version"])).code).toBe(0);
      });

      test("a new one names what it inherits, and a tag's v is no correction", async () => {
        const p = await project(server, { meta: { version: "v1.0", keywords: ["tides"], language: "en" } });
        await p.deposited("--publish");
        p.describe({ version: "1.0" });
        expect((await p.deposited("--publish")).outcome).toBe("unchanged");
        p.describe({ version: "2.0", keywords: undefined });
        const { notes } = await p.deposited("--dry-run");
        expect(notes).toContainEqual(expect.stringMatching(/inherits .*: metadata.subjects\. /));
      });

      test("a CITATION.cff that is out of date gets warnings", async () => {
        const p = await project(server);
        const cff = (more) => ({
          "CITATION.cff": `cff-version: 1.2.0\ntitle: ${p.record.title}\nauthors: [{name: Lab}]\n${more}`,
        });
        const deposit = (...flags) =>
          p.run(["deposit", "data", "-m", "CITATION.cff", "--set", "publisher=Lab", ...flags]);
        writeFiles(p.dir, cff("version: 1.0\n"));
        const { doi } = (await deposit("--publish")).json;
        writeFiles(p.dir, cff(`version: 1.0\ndoi: ${doi}\n`));
        expect((await deposit("--dry-run")).stderr).not.toContain("warning");
        gitRepository(p.dir).commit(cff(`version: 1.1\ndoi: ${doi}\n`), "v1.2");
        const { stderr } = await deposit("--dry-run");
        expect(stderr).toContain(`CITATION.cff:5:1: warning: doi: ${doi} is the DOI of version 1.0`);
        expect(stderr).toContain("CITATION.cff:4:1: warning: metadata.version: This says 1.1, but the tag is v1.2.");
      });
    });

    describe("the plan", () => {
      test("names an outside DOI and a missing licence, and takes no DOI from .zenodo.json", async () => {
        const p = await project(server, { meta: { doi: "10.1234/paper" } });
        expect((await p.deposited("--dry-run")).notes.join()).toMatch(/outside DOI 10.1234\/paper.*no licence/);
        const zenodo = { title: p.record.title, creators: [{ name: "Lab" }], doi: "10.1234/paper", license: "MIT" };
        writeFiles(p.dir, { ".zenodo.json": JSON.stringify(zenodo) });
        const { json, stderr } = await p.run(["deposit", "data", "-m", ".zenodo.json", "--set", "publisher=Lab", "-n"]);
        expect([json.notes, json.changes.filter(({ field }) => field === "pids.doi")]).toEqual([[], []]);
        expect(stderr).toMatch(/note: doi: .*left out/);
      });

      test("shows old and new values against what is public, in a dry run, a question, a table and a job's summary", async () => {
        const p = await project(server, { meta: { keywords: ["old"] } });
        const { id } = await p.deposited("--publish");
        p.describe({ keywords: ["new"] });
        await p.deposited();
        const { changes } = await p.deposited("--publish", "--dry-run");
        expect(changes).toEqual([
          { field: "metadata.subjects", server: [{ subject: "old" }], file: [{ subject: "new" }] },
        ]);

        const diff = /- keywords: \[old\]\n *\+ keywords: \[new\]/;
        const summary = path.join(folder(), "summary.md");
        const args = ["deposit", "data", "--publish"];
        expect((await asText(p, [...args, "-n"], { env: { GITHUB_STEP_SUMMARY: summary } })).stdout).toMatch(diff);
        expect(readFileSync(summary, "utf8")).toMatch(diff);
        expect(await asText(p, args, { tty: true, stdin: "n\n" })).toMatchObject({
          code: 2,
          stderr: expect.stringMatching(diff),
        });
        writeFiles(p.dir, { "t.csv": `record,paths\n${id},data\n` });
        expect((await asText(p, ["batch", "t.csv", "-m", "record.yaml", "--publish", "-n"])).stderr).toMatch(diff);
      });

      test("sums a zip's members up by folder, and lists them all on request", async () => {
        const raw = Array.from({ length: 30 }, (_, i) => [`raw/${i}.csv`, "1"]);
        const p = await project(server, { files: { ...Object.fromEntries(raw), "README.md": "Hi" } });
        const args = ["deposit", "data", "--zip", "--dry-run"];
        expect((await asText(p, args)).stdout).toContain(
          "data.zip holds:\n  README.md (2 B)\n  raw/ (30 files, 30 B)\n",
        );
        expect((await asText(p, [...args, "--verbose"])).stdout).toContain("  raw/29.csv (1 B)\n");
        const [{ key, members }] = (await p.run(args)).json.archives;
        expect([key, members.length, members[0]]).toEqual(["data.zip", 31, { key: "README.md", size: 2 }]);
      });
    });

    test("diff compares files too, with no token, and takes v1.0.0 for 1.0.0", async () => {
      const p = await project(server, { meta: { version: "v1.0.0" } });
      const { id } = await p.deposited("--publish");
      freshMachine();
      p.describe({ version: "1.0.0" });
      const diff = () => p.run(["diff", id, "data", "--exit-code"], { server: { url: p.proxy.url } });
      expect(await diff()).toMatchObject({ code: 0, writes: [] });
      p.write({ "a.txt": "two", "c.txt": "new" });
      p.remove("sub/b.txt");
      const { code, json } = await diff();
      expect([code, json.changes, json.files.map(({ state }) => state)]).toEqual([
        5,
        [],
        ["differs", "only-local", "only-remote"],
      ]);
    });

    test("check takes a record that is on the server", async () => {
      const p = await project(server);
      const { id } = await p.client.drafts.create({ title: p.record.title });
      const { code, json, writes } = await p.run(["check", id]);
      expect([code, writes]).toEqual([2, []]);
      expect(json.problems.map(({ field }) => field)).toEqual(expect.arrayContaining(["metadata.creators", "files"]));
      expect((await p.run(["check", (await p.deposited("--publish")).doi])).json.valid).toBe(true);
    });
  },
  { ports: ["disk"], since: 14 },
);
