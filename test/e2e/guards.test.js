// The guards of a deposit hold whichever other command comes in between.
import { copyFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { folder, writeFiles } from "../support/folder.js";
import { project, publishes } from "../support/project.js";
import { gatewayError } from "../support/proxy.js";
import { eachServer } from "../support/servers.js";
import { wire } from "../support/wire.js";

const failureOf = ({ code, json }) => [code, json.error?.code];

eachServer(
  "the guards",
  (server) => {
    const api = wire(server);
    const published = (id) => api.read(`/api/records/${id}`);

    describe("after someone's edit", () => {
      async function edited({ publish = true } = {}) {
        const p = await project(server, { meta: { description: "Ours" } });
        const { id } = await p.deposited(...(publish ? ["--publish"] : []));
        const draft = await p.editOnServer(id, { description: "Theirs" });
        if (publish) await api.publish(draft);
        return { p, id };
      }

      test.each([
        ["a pull to stdout", (p, id) => p.run(["pull", id, "--output", "-"])],
        ["a pull to another file", (p, id) => p.run(["pull", id, "--output", "other.yaml"])],
        ["a dry run that would overwrite it", (p) => p.deposit("--publish", "--overwrite", "--dry-run")],
        ["an update of another field", (p, id) => p.run(["draft", "update", id, "--set", "language=en", "--publish"])],
        [
          "a deposit from a file that has the edit",
          async (p, id) => {
            await p.run(["pull", id, "--output", "other.yaml"]);
            return p.run(["deposit", "data", "--meta", "other.yaml", "--publish"]);
          },
        ],
      ])("a deposit still stops after %s", async (_, between) => {
        const { p, id } = await edited();
        expect((await between(p, id)).code).toBe(0);
        const again = await p.deposit("--publish");
        expect([...failureOf(again), again.writes]).toEqual([5, "edited_on_server", []]);
      });

      test("a deposit still stops after an update has made a link", async () => {
        const { p, id } = await edited({ publish: false });
        const sameMachine = server.client({ url: p.proxy.url });
        await sameMachine.drafts.update(id, { share: { links: [{ name: "Reviewers", permission: "preview" }] } });
        expect(await sameMachine.links.list(id)).toHaveLength(1);
        expect(failureOf(await p.deposit())).toEqual([5, "edited_on_server"]);
      });

      test("an update from the same file stops too, until --overwrite", async () => {
        const { p, id } = await edited();
        const update = (...flags) => p.run(["draft", "update", id, "--meta", "record.yaml", "--publish", ...flags]);
        expect(failureOf(await update())).toEqual([5, "edited_on_server"]);
        expect((await update("--overwrite")).code).toBe(0);
        expect((await p.deposited("--publish")).outcome).toBe("unchanged");
      });

      test("the file that was pulled into may change the field again", async () => {
        const { p, id } = await edited();
        await p.run(["pull", id]);
        await p.deposited("--set", "description=Agreed", "--publish");
        expect((await published(id)).metadata.description).toContain("Agreed");
      });

      test("a renamed record file is guarded as the old one was", async () => {
        const { p } = await edited();
        copyFileSync(path.join(p.dir, "record.yaml"), path.join(p.dir, "renamed.yaml"));
        expect(failureOf(await p.run(["deposit", "data", "--meta", "renamed.yaml"]))).toEqual([5, "edited_on_server"]);
      });
    });

    describe("against losing a file", () => {
      async function draftWith(files) {
        const p = await project(server, { files: { "a.txt": "one" } });
        const { id } = await p.deposited();
        return { p, id, add: (...flags) => p.run(["files", "add", id, folder(files), ...flags]) };
      }
      const removeOnServer = (id, key) => api.delete(`/api/records/${id}/draft/files/${key}`);

      test("looking does not forget an upload that failed", async () => {
        const { p, id, add } = await draftWith({ "b.txt": "two" });
        p.proxy.rule = ({ method }) => method === "POST" && { answer: gatewayError(503) };
        expect((await add()).code).toBe(6);
        p.proxy.rule = undefined;
        for (const look of [
          ["deposit", "data", "--dry-run"],
          ["diff", id],
          ["files", "ls", id],
          ["pull", id, "-o", "-"],
        ]) {
          expect((await p.run(look)).code).toBe(0);
          expect(failureOf(await p.run(["publish", id]))).toEqual([5, "files_pending"]);
        }
      });

      test("publishing stops at a file that has gone, until that is accepted", async () => {
        const { p, id, add } = await draftWith({ "b.txt": "two" });
        await add();
        await removeOnServer(id, "b.txt");
        const refused = await p.run(["publish", id]);
        expect([...failureOf(refused), refused.writes]).toEqual([5, "files_missing", []]);
        expect(refused.json.error).toMatchObject({
          message: /b\.txt/,
          hint: expect.stringContaining(`files rm ${id}`),
        });
        expect(failureOf(await p.deposit("--publish", "--keep", "--dry-run"))).toEqual([5, "files_missing"]);
        expect((await p.run(["files", "rm", id, "b.txt", "--yes"])).code).toBe(0);
        expect((await p.run(["publish", id])).json.status).toBe("published");
      });

      test("a deposit sends a lost file of its own again, and --prune gives up any other", async () => {
        const { p, id, add } = await draftWith({ "b.txt": "two" });
        await add();
        for (const key of ["a.txt", "b.txt"]) await removeOnServer(id, key);
        await p.deposited("--publish", "--prune");
        expect(Object.keys((await published(id)).files.entries)).toEqual(["a.txt"]);
      });

      test("a file that a new version took over is missed too", async () => {
        const p = await project(server, { files: { "a.txt": "one", "b.txt": "two" } });
        const { id } = (await p.run(["version", "new", (await p.deposited("--publish")).id])).json;
        await removeOnServer(id, "b.txt");
        expect(failureOf(await p.run(["publish", id]))).toEqual([5, "files_missing"]);
      });

      test("a replacement that ends in a 413 says that the old file is gone, and stops publishing", async () => {
        const { p, id, add } = await draftWith({ "b.txt": "two" });
        await add();
        p.proxy.rule = ({ method, length }) => method === "PUT" && length > 1000 && { answer: gatewayError(413) };
        const refused = await p.run(["files", "add", id, folder({ "b.txt": "x".repeat(5000) }), "--replace"]);
        expect(refused.json.error).toMatchObject({
          code: "too_large",
          message: expect.stringMatching(/earlier b\.txt was removed/),
        });
        expect(failureOf(await p.run(["publish", id]))).toEqual([5, "files_missing"]);
      });
    });

    test("the versions of one record take turns in a list, so that their writes do not collide", async () => {
      const p = await project(server);
      const ids = [];
      for (const version of ["1", "2", "3"])
        ids.push((await p.deposited("--publish", "--set", `version=${version}`)).id);
      for (const command of [
        ["share", "add", ids.join(), "colleague"],
        ["draft", "update", ...ids, "--add", "keywords=tides", "--publish"],
      ]) {
        const { json, writes } = await p.run(command);
        expect([json.failed, writes.filter(({ status }) => status >= 400)]).toEqual([0, []]);
      }
    });

    describe("when files are restricted", () => {
      async function twoVersions(secondFiles = { "new.txt": "three" }, ...flags) {
        const p = await project(server);
        const first = await p.deposited("--publish");
        p.write(secondFiles);
        const second = await p.deposited("--publish", ...flags);
        const restrict = (...more) =>
          p.run(["access", "set", second.id, "--files", "restricted", "--publish", ...more]);
        const access = () => Promise.all([first, second].map(async ({ id }) => (await published(id)).access.files));
        return { p, first, second, restrict, access };
      }

      test("every command stops and names the versions that still serve them", async () => {
        const { p, first, second, restrict } = await twoVersions();
        const set = ["--set", "access.files=restricted", "--publish"];
        for (const run of [
          await restrict(),
          await p.run(["draft", "update", second.id, ...set]),
          await p.deposit(...set),
        ]) {
          expect([...failureOf(run), run.writes]).toEqual([5, "other_versions_open", []]);
          expect(run.json.error.message).toContain(first.id);
        }
      });

      test("--this-version restricts one, and --all-versions the rest with the next draft", async () => {
        const { p, second, restrict, access } = await twoVersions();
        expect((await restrict("--this-version")).code).toBe(0);
        expect(await access()).toEqual(["public", "restricted"]);
        expect(failureOf(await restrict())).toEqual([5, "other_versions_open"]);

        const next = await p.run(["version", "new", second.id, "--set", "access.files=public", "--open-access"]);
        expect((await restrict("--all-versions")).writes.filter(publishes)).toHaveLength(1);
        expect(await access()).toEqual(["restricted", "restricted"]);
        expect((await api.read(`/api/records/${next.json.id}/draft`)).access.files).toBe("restricted");
        expect((await restrict()).code).toBe(0);
      });

      test("a version with other files is no reason to stop", async () => {
        const { restrict, access } = await twoVersions({ "a.txt": "other", "sub/b.txt": "others" });
        expect((await restrict()).code).toBe(0);
        expect(await access()).toEqual(["public", "restricted"]);
      });

      test("an update does not publish an opening that a pending correction holds", async () => {
        const p = await project(server, { meta: { access: { files: "restricted" } } });
        const { id } = await p.deposited("--publish");
        await p.run(["access", "set", id, "--files", "public", "--open-access"]);
        const update = await p.run(["draft", "update", id, "--set", "version=2", "--publish", "--adopt"]);
        expect(failureOf(update)).toEqual([5, "opens_access"]);
      });

      test("a record file in the data folder is not overruled by another", async () => {
        const p = await project(server);
        writeFiles(p.dir, { "data/record.yaml": "access: restricted\n" });
        const refused = await p.deposit("--publish");
        expect([...failureOf(refused), refused.writes]).toEqual([2, "access_conflict", []]);
      });
    });
  },
  { ports: ["disk"] },
);
