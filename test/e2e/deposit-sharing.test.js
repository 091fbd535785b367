import { expect, test } from "vitest";
import { freshMachine, project } from "../support/project.js";
import { eachServer } from "../support/servers.js";

const uploads = ({ writes }) => writes.filter(({ path }) => path.includes("/files"));

eachServer(
  "a deposit with `share` and `community`",
  (server) => {
    test("adds, changes and revokes, and leaves what only the server has", async () => {
      const p = await project(server, { meta: { share: { people: { colleague: "edit" }, groups: { lab: "view" } } } });
      const { id } = await p.deposited();
      const levels = async () => {
        const { people, groups } = await p.client.access.sharing(id);
        return Object.fromEntries(
          [...people, ...groups].map((grant) => [grant.username ?? grant.id, grant.permission]),
        );
      };
      expect(await levels()).toEqual({ colleague: "edit", lab: "view" });
      expect((await p.deposited()).outcome).toBe("unchanged");
      p.describe({ share: { people: { colleague: "preview" } } });
      expect((await p.deposit()).stderr).toContain("lab");
      expect(await levels()).toEqual({ colleague: "preview", lab: "view" });
      p.describe({ share: { people: { colleague: "none" } } });
      await p.deposited();
      expect(await levels()).toEqual({ lab: "view" });
    });

    test("refuses a name that is not exact, before any write", async () => {
      const run = await (await project(server, { meta: { share: { people: { colleag: "view" } } } })).deposit();
      expect(run.json.error.message).toContain("colleag");
      expect(run.writes).toEqual([]);
    });

    test("holds a view link back until publishing, prints no secret, and does not remake a revoked link", async () => {
      const links = [
        { name: "Reviewers", permission: "preview", expires: "30d" },
        { name: "Readers", permission: "view" },
      ];
      const p = await project(server, { meta: { share: { links } } });
      const draft = await p.deposit();
      const held = () => p.client.links.list(draft.json.id);
      expect((await held()).map(({ name }) => name)).toEqual(["Reviewers"]);
      const published = await p.deposit("--publish", "--verbose");
      const both = await held();
      expect(both.map(({ name }) => name).sort()).toEqual(["Readers", "Reviewers"]);
      for (const { token } of both)
        expect(draft.stdout + draft.stderr + published.stdout + published.stderr).not.toContain(token);
      await p.client.links.delete(draft.json.id, both[0].id);
      expect((await p.deposited("--publish")).outcome).toBe("unchanged");
      expect(await held()).toHaveLength(1);
    });

    test("names --submit, before any upload, where the community allows no direct publishing", async () => {
      const run = await (await project(server, { meta: { community: "open-science" } })).deposit("--publish");
      expect([run.code, run.json.error.hint, run.writes]).toEqual([5, expect.stringContaining("--submit"), []]);
    });

    test("submits once, and leaves a draft in review alone until --adopt", async () => {
      const p = await project(server, { meta: { community: "open-science" } });
      expect((await p.deposited()).status).toBe("draft_with_review");
      expect((await p.deposited("--submit", "--message", "Please look.")).status).toBe("in_review");
      freshMachine();
      const again = await p.deposit("--submit");
      expect([again.json.outcome, again.writes]).toEqual(["unchanged", []]);
      p.write({ "a.txt": "changed" });
      const stopped = await p.deposit("--submit");
      expect([stopped.code, uploads(stopped)]).toEqual([5, []]);
      expect(await p.deposited("--submit", "--adopt")).toMatchObject({ status: "in_review", outcome: "updated" });
    });

    test.each([
      [["--submit"], "in_review"],
      [["--publish"], "published"],
      [["--submit", "--publish"], "published"],
    ])("with %j in a community that allows direct publishing ends %s", async (flags, status) => {
      const p = await project(server, { meta: { community: "direct" } });
      expect((await p.deposited(...flags)).status).toBe(status);
      expect((await p.deposited(...flags)).outcome).toBe("unchanged");
    });

    test("takes the community off on null, and needs one for --submit", async () => {
      const p = await project(server, { meta: { community: "open-science" } });
      await p.deposited();
      p.describe({ community: null });
      expect((await p.deposit("--submit")).json.error.code).toBe("no_community");
      expect((await p.deposited("--publish")).status).toBe("published");
    });
  },
  { ports: ["disk"] },
);
