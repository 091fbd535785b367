// Only what was checked is published, and success is read back.
import { describe, expect, test } from "vitest";
import { repo } from "../support/cli.js";
import { folder } from "../support/folder.js";
import { freshMachine, once, project, publishes } from "../support/project.js";
import { gatewayError, tooManyRequests } from "../support/proxy.js";
import { eachServer } from "../support/servers.js";
import { wire } from "../support/wire.js";

const releases = ({ path }) => /\/actions\/(publish|submit-review)$/.test(path);
const RESTRICTED = { access: { files: "restricted" } };

eachServer(
  "releasing a draft",
  (server) => {
    const api = wire(server);
    const draftOf = (id) => api.read(`/api/records/${id}/draft`);

    describe.each([
      ["deposit --publish", {}, (p) => p.deposit("--publish")],
      ["publish", {}, (p, id) => p.run(["publish", id])],
      ["review submit", { community: "open-science" }, (p, id) => p.run(["review", "submit", id])],
    ])("with %s", (_, meta, release) => {
      test("sends nothing more after someone changes it during the wait that a 429 asks for", async () => {
        const p = await project(server, { meta: { ...RESTRICTED, ...meta } });
        const { id } = await p.deposited();
        p.proxy.rule = once(releases, async () => {
          const { links, metadata } = await draftOf(id);
          const access = { record: "public", files: "public" };
          await api.put(links.self, { metadata: { ...metadata, title: "Edited" }, access });
          await api.upload({ links }, "stray.txt", "stray");
          return { answer: tooManyRequests(0) };
        });
        const { code, json, writes } = await release(p, id);
        expect([code, json.error.code, writes.filter(releases).length]).toEqual([5, "changed_meanwhile", 1]);
        expect(json.error.message).toMatch(/metadata.title.*access.files.*stray.txt/);
        expect((await draftOf(id)).status).toMatch(/^draft/);
      });

      test("exits 7 if a file vanishes between the last check and the request", async () => {
        const p = await project(server, { meta });
        const { id } = await p.deposited();
        p.proxy.rule = once(releases, async () => void (await api.delete(`/api/records/${id}/draft/files/a.txt`)));
        const { code, json } = await release(p, id);
        expect([code, json.error.id]).toEqual([7, id]);
        expect(json.error.message).toMatch(meta.community ? /curators.*a\.txt/ : /DOI 10\.5072\/.*a\.txt/);
      });
    });

    test("does not say Published when the correction was discarded and the publish got a 502", async () => {
      const p = await project(server);
      const { id } = await p.deposited("--publish");
      p.describe({ description: "Corrected." });
      p.proxy.rule = once(publishes, async () => {
        await api.delete(`/api/records/${id}/draft`);
        return { answer: gatewayError(502) };
      });
      const { code, json, stderr } = await p.deposit("--publish");
      expect([code, json.error.message]).toEqual([7, expect.stringContaining("metadata.description")]);
      expect(stderr).not.toContain("Published.");
    });

    test("names a file that was added to the folder during the upload, and does not publish without it", async () => {
      const p = await project(server);
      const addDuringUpload = (key) =>
        once(
          ({ path }) => path.endsWith("/commit"),
          () => void p.write({ [key]: "late" }),
        );
      p.proxy.rule = addDuringUpload("late.txt");
      expect(await p.deposit()).toMatchObject({ code: 0, stderr: expect.stringContaining("gained late.txt") });
      p.proxy.rule = addDuringUpload("later.txt");
      const stopped = await p.deposit("--publish");
      expect([stopped.json.error.message, stopped.writes.filter(publishes)]).toEqual([
        expect.stringContaining("later.txt"),
        [],
      ]);
    });

    test("writes nothing before the user has agreed, and finds a next version that no search shows", async () => {
      const p = await project(server, { meta: { version: "1" } });
      const { id } = await p.deposited("--publish");
      const theirs = await p.client.versions.create(id, { importFiles: true });
      freshMachine();
      p.describe({ version: "2" });
      const before = p.proxy.requests.length;
      const terminal = { server: { url: p.proxy.url, token: server.token }, cwd: p.dir, tty: true, stdin: "n\n" };
      expect((await repo(["deposit", "data", "--record", id, "--publish"], terminal)).code).toBe(2);
      expect(p.proxy.requests.slice(before).filter(({ method }) => method !== "GET")).toEqual([]);

      p.proxy.rule = ({ path }) =>
        path === "/api/user/records" && { editAnswer: () => ({ hits: { hits: [], total: 0 } }) };
      expect(await p.deposited("--record", id, "--publish")).toMatchObject({ id: theirs.id, status: "published" });
    });

    test("makes no third version if someone publishes the same second one first", async () => {
      const p = await project(server, { meta: { version: "1" } });
      const first = await p.deposited("--publish");
      p.describe({ version: "2" });
      let theirs;
      p.proxy.rule = once(
        ({ method, path }) => method === "POST" && path.endsWith("/versions"),
        async () => {
          theirs = await server
            .client({ stateDir: folder() })
            .deposit({ meta: p.record, record: first.id, keep: true, publish: true });
        },
      );
      const ours = await p.deposited("--publish");
      expect([ours.id, ours.outcome]).toEqual([theirs.id, "unchanged"]);
      expect((await p.client.records.get(theirs.id)).versions.is_latest_draft).toBe(true);
    });
  },
  { ports: ["disk"], since: 14 },
);
