import { expect, test } from "vitest";
import { toBody } from "../../src/sdk/metadata/body.js";
import { repo } from "../support/cli.js";
import { project } from "../support/project.js";
import { eachServer, uniqueTitle } from "../support/servers.js";

eachServer(
  "drafts",
  (server) => {
    test("go from create to publish by single commands", async () => {
      const p = await project(server);
      const { id } = (await p.run(["draft", "create", "--meta", "record.yaml"])).json;
      expect((await p.run(["publish", id])).json.error.code).toBe("no_files");
      expect((await p.run(["draft", "update", id, "--set", "version=1.10"])).json).toMatchObject({
        metadata: { version: "1.10", title: p.record.title },
      });
      expect((await repo(["doi", "reserve", id], { server })).stdout).toBe(`10.5072/${id}\n`);
      expect((await p.run(["doi", "reserve", id])).json.doi).toBe(`10.5072/${id}`);
      expect((await p.run(["doi", "discard", `10.5072/${id}`])).json.doi).toBeNull();
      await p.run(["files", "add", id, "data"]);
      const { json } = await p.run(["publish", id]);
      expect(json).toMatchObject({ id, status: "published", doi: `10.5072/${id}` });
      expect(await p.run(["publish", id])).toMatchObject({ code: 0, writes: [] });
      expect((await p.run(["doi", "discard", id])).code).toBe(5);
      expect((await p.run(["draft", "delete", id, "--yes"])).code).toBe(5);
      for (const name of [json.concept_id, json.doi, `https://doi.org/${json.concept_doi}`, json.url]) {
        expect((await p.run(["show", name])).json.id).toBe(id);
      }
    });

    test("are shown with no control sequence from the server", async () => {
      const p = await project(server);
      const { id } = await p.deposited();
      p.proxy.rule = () => ({
        editAnswer: (record) => ({ ...record, metadata: { title: "Red\u001b[31m\u0007 tide" } }),
      });
      const { stdout } = await repo(["show", id], { server: { url: p.proxy.url, token: server.token } });
      expect(stdout).toMatch(/^Title +Red tide$/m);
      expect(stdout).toContain("sub/b.txt");
    });

    test("need --yes to be deleted without a terminal", async () => {
      const p = await project(server);
      const { id } = await p.client.drafts.create({ title: uniqueTitle() });
      expect((await p.run(["draft", "delete", id])).json.error.code).toBe("needs_yes");
      expect((await p.run(["draft", "delete", id, "--yes"])).json).toEqual({ id, outcome: "draft-deleted" });
      expect((await p.run(["show", id])).code).toBe(4);
    });

    test("are not published with a pending file, or without a required field", async () => {
      const p = await project(server);
      const draft = await p.client.drafts.create({ title: uniqueTitle(), type: "dataset" });
      await p.client.files.upload(draft, `${p.dir}/data`);
      await expect(p.client.drafts.publish(draft)).rejects.toMatchObject({
        problems: [{ field: "metadata.creators" }, { field: "metadata.publisher" }],
      });
      await p.client.drafts.update(draft, p.record);
      await p.client.files.init(draft, [{ key: "pending" }]);
      await expect(p.client.drafts.publish(draft)).rejects.toMatchObject({ code: "files_pending" });
    });

    test("refuse a save over someone else's, and stay metadata-only through one that names no files", async () => {
      const { drafts } = server.client();
      const stale = await drafts.create({ title: uniqueTitle(), metadata_only: true });
      const { draft } = await drafts.save(stale, { metadata: { ...toBody(stale).metadata, version: "theirs" } });
      expect(draft.files.enabled).toBe(false);
      await expect(drafts.save(stale, { metadata: { title: "Ours" } })).rejects.toMatchObject({ code: "conflict" });
      expect((await drafts.get(stale)).metadata.version).toBe("theirs");
    });

    test("stay unpublishable after a drop, until that very field is saved", async () => {
      const p = await project(server);
      const { id } = await p.deposited();
      const { drafts } = p.client;
      const draft = await drafts.get(id);
      const body = toBody(draft);
      const { dropped } = await drafts.save(draft, { ...body, metadata: { ...body.metadata, version: 1.1 } });
      expect(dropped).toMatchObject([{ field: "metadata.version" }]);
      await drafts.update(id, { description: "Another field" });
      await expect(drafts.publish(id)).rejects.toMatchObject({ code: "fields_dropped" });
      await drafts.update(id, { version: "1.1" });
      expect((await drafts.publish(id)).metadata.version).toBe("1.1");
    });

    test("correct a published record without opening its files unasked", async () => {
      const p = await project(server, { meta: { access: { files: "restricted" } } });
      const { id } = await p.deposited("--publish");
      const opening = ["draft", "update", id, "--set", "access.files=public"];
      expect(await p.run(opening)).toMatchObject({ code: 5, writes: [] });
      expect((await p.run([...opening, "--open-access"])).json).toMatchObject({
        is_draft: true,
        access: { files: "public" },
      });
      expect((await p.run(["show", id, "--published"])).json.access.files).toBe("restricted");
    });
  },
  { ports: ["disk"] },
);
