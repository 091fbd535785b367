import { expect, test } from "vitest";
import { actions, freshMachine, project, sent } from "../support/project.js";
import { eachServer } from "../support/servers.js";

/** A published record, and a fresh machine from which `next` deposits to it. */
async function released(server, options) {
  const p = await project(server, options);
  const first = await p.deposited("--publish");
  freshMachine();
  return { p, first, next: (...flags) => p.deposit("--record", first.id, ...flags) };
}

const HALF_FINISHED = { references: [{ reference: "A half-finished thought" }] };
const EMBARGOED = { access: { files: "restricted", embargo: { until: "2099-01-01", reason: "In review" } } };

eachServer("a new version", (server) => {
  test("imports what is unchanged, prunes what is gone, and sends the rest", async () => {
    const { p, first, next } = await released(server, {
      files: { a: "1", b: "2", c: "3" },
      meta: { version: "1.0", default_preview: "a" },
    });
    p.write({ b: "two", d: "4" });
    p.remove("c");
    p.describe({ version: "1.10" });
    expect((await next("--publish")).json.error.code).toBe("extra_files");
    const plan = await next("--publish", "--prune", "--dry-run");
    expect([plan.json.outcome, plan.writes]).toEqual(["new-version", []]);

    const run = await next("--publish", "--prune");
    expect(run.json).toMatchObject({ outcome: "new-version", version: "1.10", concept_doi: first.concept_doi });
    expect(actions(run.json)).toEqual({ a: "kept", b: "uploaded", c: "removed", d: "uploaded" });
    expect(sent(run).sort()).toEqual(["b", "d"]);
    const latest = await p.client.records.get(first.concept_id);
    expect([latest.id, Object.keys(latest.files.entries).sort(), latest.files.default_preview]).toEqual([
      run.json.id,
      ["a", "b", "d"],
      "a",
    ]);
    expect((await p.client.records.get(first.id)).files.count).toBe(3);

    for (const name of [first.id, first.concept_id, first.concept_doi, run.json.url]) {
      freshMachine();
      const rerun = await p.deposit("--record", name, "--publish", "--prune");
      expect([rerun.json.outcome, rerun.json.doi, rerun.writes]).toEqual(["unchanged", run.json.doi, []]);
    }
  });
});

eachServer(
  "a deposit to a published record",
  (server) => {
    test("corrects metadata in place, and in public only with --publish", async () => {
      const { p, first, next } = await released(server);
      p.describe({ description: "Corrected." });
      expect((await next()).json).toMatchObject({ id: first.id, outcome: "updated", status: "draft" });
      expect((await p.client.records.get(first.id)).metadata.description).toBeUndefined();
      freshMachine();
      expect((await next("--publish")).json).toMatchObject({ id: first.id, doi: first.doi, status: "published" });
      expect((await p.client.records.get(first.id)).metadata.description).toContain("Corrected.");
    });

    test("makes a version of new metadata with --new-version, once", async () => {
      const { p, first, next } = await released(server);
      p.describe({ description: "Second thoughts." });
      const run = await next("--new-version", "--publish");
      expect([run.json.outcome, sent(run)]).toEqual(["new-version", []]);
      expect(run.json.id).not.toBe(first.id);
      freshMachine();
      expect((await next("--new-version", "--publish")).json).toMatchObject({ id: run.json.id, outcome: "unchanged" });
    });

    test("goes by local state, but with none stops at a record of the same title that differs", async () => {
      const p = await project(server);
      const first = await p.deposited("--publish");
      p.write({ "a.txt": "changed" });
      const state = process.env.XDG_STATE_HOME;
      freshMachine();
      const stopped = await p.deposit("--publish");
      expect([stopped.code, stopped.writes]).toEqual([5, []]);
      expect(stopped.json.error.hint).toContain(`--record ${first.id}`);
      process.env.XDG_STATE_HOME = state;
      expect(await p.deposited()).toMatchObject({ status: "new_version_draft", concept_id: first.concept_id });
    });

    test("answers for a version that is published already, and stops if its files differ", async () => {
      const { p, first, next } = await released(server, { files: { a: "1" }, meta: { version: "1" } });
      p.write({ a: "2" });
      expect((await next("--publish")).json.error.code).toBe("version_exists");
      expect((await next("--publish", "--set", "version=2")).json.outcome).toBe("new-version");
      expect((await next("--publish")).json.error.code).toBe("version_exists");
      p.write({ a: "1" });
      const old = await next("--publish");
      expect([old.json.doi, old.json.outcome, old.writes]).toEqual([first.doi, "unchanged", []]);
    });

    test.each([
      ["starting the version", ({ method, path }) => method === "PUT" && path.endsWith("/draft")],
      ["saving it", ({ path }) => path.endsWith("files-import")],
      ["importing", ({ method }) => method === "DELETE"],
      ["starting a file", ({ path }) => path.includes("/content")],
      ["uploading", ({ path }) => path.endsWith("/publish")],
    ])("yields one version when a fresh runner follows a run that died after %s", async (_, fatal) => {
      const { p, first, next } = await released(server, { meta: { version: "1" } });
      p.write({ "a.txt": "changed" });
      p.describe({ version: "2", description: "The second." });
      const stop = new AbortController();
      p.proxy.rule = (request) => fatal(request) && (stop.abort() ?? { cut: true });
      const args = ["deposit", "data", "--meta", "record.yaml", "--record", first.id, "--publish"];
      expect((await p.run(args, { signal: stop.signal })).code).toBe(130);
      p.proxy.rule = undefined;
      freshMachine();
      const run = await next("--publish");
      expect(run.json).toMatchObject({ outcome: "new-version", version: "2", status: "published" });
      expect((await p.client.records.get(first.concept_id)).versions.index).toBe(2);
    });

    test("continues an untouched next version, but needs --adopt for someone's", async () => {
      const { p, first, next } = await released(server, { meta: { version: "1" } });
      const theirs = await p.client.versions.create(first.id, { importFiles: true });
      p.describe({ version: "2" });
      expect((await next("--dry-run")).json).toMatchObject({ id: theirs.id, outcome: "new-version" });
      await p.editOnServer(theirs.id, { version: "3-beta" });
      const stopped = await next("--publish");
      expect([stopped.code, stopped.json.error.hint]).toEqual([5, expect.stringContaining("--adopt")]);
      expect((await p.client.drafts.get(theirs.id)).metadata.version).toBe("3-beta");
      expect((await next("--publish", "--adopt")).json).toMatchObject({ id: theirs.id, version: "2" });
    });

    test.each([
      ["", false],
      [" that is being corrected", true],
    ])("a dry run does not take a stale hit of the last version%s for the next", async (_, corrected) => {
      const { p, first, next } = await released(server, { meta: { version: "1" } });
      const stale = { ...(await p.client.records.get(first.id)), is_published: false };
      if (corrected) await p.client.drafts.edit(first.id);
      const theirs = await p.client.versions.create(first.id, { importFiles: true });
      const editAnswer = (json) => ({ ...json, hits: { ...json.hits, hits: [stale, ...json.hits.hits] } });
      p.proxy.rule = ({ path }) => path === "/api/user/records" && { editAnswer };
      p.describe({ version: "2" });
      expect((await next("--dry-run")).json).toMatchObject({ id: theirs.id, outcome: "new-version" });
    });

    test("needs --adopt for a next version that holds someone's file", async () => {
      const { p, first, next } = await released(server);
      const theirs = await p.client.versions.create(first.id);
      await p.client.files.upload(theirs, `${p.dir}/record.yaml`);
      p.write({ "a.txt": "changed" });
      expect((await next("--prune")).json.error).toMatchObject({
        code: "foreign_draft",
        message: expect.stringContaining("record.yaml"),
      });
    });

    test("never publishes someone's pending correction unasked", async () => {
      const { p, first, next } = await released(server);
      await p.editOnServer(first.id, HALF_FINISHED);
      expect((await next("--publish")).json.outcome).toBe("unchanged");
      p.describe({ description: "Ours." });
      expect((await next("--publish")).json.error.code).toBe("foreign_draft");
      expect((await p.client.records.get(first.id)).metadata.references).toBeUndefined();
      await next("--publish", "--adopt");
      expect((await p.client.records.get(first.id)).metadata).toMatchObject(HALF_FINISHED);
    });

    test("does not undo a correction that someone published since the last run", async () => {
      const p = await project(server, { meta: { description: "Ours." } });
      const { id } = await p.deposited("--publish");
      await p.client.drafts.publish(await p.editOnServer(id, { description: "Theirs." }));
      expect((await p.deposit("--publish")).json.error.code).toBe("edited_on_server");
      p.write({ "a.txt": "changed" });
      expect((await p.deposit("--publish")).json.error.code).toBe("edited_on_server");
    });

    test.each([
      ["its first draft", []],
      ["its correction", ["--publish"]],
    ])("minds others' work after %s was published by another command", async (_, flags) => {
      const p = await project(server, { meta: { description: "First." } });
      const { id } = await p.deposited(...flags);
      p.describe({ description: "Ours." });
      await p.deposited();
      await p.client.drafts.publish(id);

      await p.editOnServer(id, HALF_FINISHED);
      expect((await p.deposit("--publish", "--set", "keywords=[sea]")).json.error?.code).toBe("foreign_draft");
      await p.editOnServer(id, { description: "Theirs." });
      expect((await p.deposit("--publish", "--adopt")).json.error?.code).toBe("edited_on_server");
      await p.client.drafts.publish(id);
      expect((await p.deposit("--publish")).json.error?.code).toBe("edited_on_server");
      expect((await p.deposit("--publish", "--set", "version=2")).json.error?.code).toBe("edited_on_server");
      expect((await p.deposited("--publish", "--overwrite")).outcome).toBe("updated");
    });

    test("takes neither its own open draft nor its discarded one for someone's edit", async () => {
      const p = await project(server, { meta: { description: "First." } });
      await p.deposited("--publish");
      for (const version of [[], ["--set", "version=2"]]) {
        await p.deposited(...version, "--set", "description=Second.", "--set", "keywords=[ours]");
        const { id } = await p.deposited(...version, "--set", "description=Third.");
        await p.client.drafts.delete(id);
        await p.client.drafts.delete((await p.deposited(...version, "--set", "description=Fourth.")).id);
      }
    });

    test("finds the record by every name after its second version's draft was deleted", async () => {
      const p = await project(server);
      const first = await p.deposited("--publish");
      await p.client.drafts.delete((await p.deposited("--set", "version=2")).id);
      expect(await p.deposited()).toMatchObject({ id: first.id, outcome: "unchanged" });
      const { id } = (await p.run(["version", "new", first.concept_id])).json;
      expect((await p.run(["access", "set", id, "--files", "restricted"])).code).toBe(0);
      freshMachine();
      const second = await p.deposited("--record", id, "--set", "version=2", "--adopt", "--publish");
      expect(second).toMatchObject({ id, status: "published", concept_doi: first.concept_doi });
      for (const name of [first.id, first.concept_id, first.concept_doi]) {
        freshMachine();
        expect(await p.deposited("--record", name)).toMatchObject({ id, outcome: "unchanged" });
      }
    });

    test("sees a pending correction under the concept id too", async () => {
      const { p, first } = await released(server);
      await p.editOnServer(first.id, HALF_FINISHED);
      const run = await p.run(["access", "set", first.concept_id, "--files", "restricted", "--publish"]);
      expect([run.json.error?.code, run.writes]).toEqual(["pending_correction", []]);
      expect((await p.run(["publish", first.concept_id])).code).toBe(0);
      expect((await p.client.records.get(first.id)).metadata).toMatchObject(HALF_FINISHED);
    });

    test("does not undo what someone changed in a version of their own", async () => {
      const p = await project(server, { meta: { description: "Ours.", version: "1" } });
      const { id } = await p.deposited("--publish");
      const theirs = await p.client.versions.create(id, { importFiles: true });
      await p.editOnServer(theirs.id, { description: "Theirs.", version: "2", publication_date: "2020" });
      await p.client.drafts.publish(theirs.id);
      const { error } = (await p.deposit("--set", "version=3")).json;
      expect(error.problems.map(({ field }) => field)).toEqual(["metadata.description"]);
    });

    test("says that it published only when it did, and that `publish` left a next version behind", async () => {
      const p = await project(server);
      const { stderr, json } = await p.deposit("--publish");
      expect(stderr).toContain("Published.");
      p.describe({ share: { people: { colleague: "view" } } });
      expect((await p.deposit()).stderr).toContain("Already published");
      await p.deposited("--set", "version=2");
      expect((await p.run(["publish", json.id])).stderr).toContain("next version is still a draft");
    });

    test.each([
      ["--publish", { metadata_only: true }],
      ["--reserve-doi", {}],
    ])("with %s and no files, does not give one DOI to two titles", async (flag, meta) => {
      const p = await project(server, { meta });
      const args = ["deposit", "--meta", "record.yaml", flag];
      const { id } = (await p.run(args)).json;
      p.describe({ title: `${p.record.title} too` });
      const stopped = await p.run(args);
      expect([stopped.json.error?.code, stopped.writes]).toEqual(["other_deposit", []]);
      expect((await p.run([...args, "--record", id])).json).toMatchObject({ id, outcome: "updated" });
    });

    test("leaves a draft that `export` does not take for a wrong id", async () => {
      const p = await project(server);
      const { code, json } = await p.run(["export", (await p.deposited()).id]);
      expect([code, json.error.hint]).toEqual([4, expect.stringContaining("published first")]);
    });

    test("after a failure with --new, says how to go on without a duplicate", async () => {
      const p = await project(server);
      const stop = new AbortController();
      p.proxy.rule = ({ path }) => path.includes("/content") && (stop.abort() ?? { cut: true });
      const { json, stderr } = await p.run(["deposit", "data", "--meta", "record.yaml", "--new"], {
        signal: stop.signal,
      });
      expect(stderr).toContain(`--record ${json.error.id} in place of --new`);
    });

    test("keeps the embargo on a new version that says nothing of access", async () => {
      const { p, next } = await released(server, { meta: EMBARGOED });
      p.describe({ access: undefined, version: "2" });
      const { json } = await next("--publish");
      expect((await p.client.records.get(json.id)).access).toMatchObject(EMBARGOED.access);
    });

    test.each([
      ["opening the files", { access: { files: "public" } }],
      ["a shorter embargo", { access: { files: "restricted", embargo: { until: "2098-01-01" } } }],
      ["opening them in a new version", { access: { files: "public" }, version: "2" }],
    ])("needs --open-access for %s, which heads the plan", async (_, change) => {
      const { p, next } = await released(server, { meta: EMBARGOED });
      p.describe(change);
      const stopped = await next("--publish");
      expect([stopped.code, stopped.json.error.code, stopped.writes]).toEqual([5, "opens_access", []]);
      expect((await next("--open-access", "--dry-run")).json.plan[0].type).toBe("open-access");
      const { json } = await next("--open-access", "--publish");
      expect((await p.client.records.get(json.id)).access).toMatchObject(change.access);
    });

    test("reserves the next version's DOI before its files exist", async () => {
      const { p, first, next } = await released(server, { meta: { version: "1" } });
      p.describe({ version: "2" });
      const { json } = await p.run(["deposit", "--meta", "record.yaml", "--record", first.id, "--reserve-doi"]);
      expect(json).toMatchObject({ status: "new_version_draft", doi: `10.5072/${json.id}` });
      freshMachine();
      p.write({ "a.txt": json.doi });
      const run = await next("--publish");
      expect([run.json.doi, sent(run)]).toEqual([json.doi, ["a.txt"]]);
    });
  },
  { ports: ["disk"] },
);
