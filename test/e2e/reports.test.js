import { parse } from "csv-parse/sync";
import { beforeAll, expect, test } from "vitest";
import { repo } from "../support/cli.js";
import { folder } from "../support/folder.js";
import { startProxy } from "../support/proxy.js";
import { eachServer, uniqueTitle } from "../support/servers.js";
import { eventually } from "../support/wire.js";

eachServer(
  "listing and showing records",
  (server) => {
    const tag = uniqueTitle("").trim();
    const meta = {
      title: `=Soil cores from plot seven ${tag}`,
      type: "dataset",
      creators: [{ name: "Carberry, Josiah", orcid: "0000-0002-1825-0097" }, { name: "Müller, Anna" }],
      publisher: "Coastal Observatory",
      funding: [{ funder: "Tide Trust", award: { number: "TT-17", title: "Tides" } }],
      related: [{ relation: "cites", id: "10.1234/abcd" }],
    };
    const run = async (...args) => (await repo(args, { server })).stdout;
    let published;
    let draft;

    beforeAll(async () => {
      const client = server.client();
      const paths = [folder({ "a.csv": "12345" })];
      published = await client.deposit({ paths, meta: { ...meta, community: "direct" }, publish: true });
      draft = await client.drafts.create({ ...meta, title: `Soil cores from plot eight ${tag}` });
      await eventually(async () => {
        expect(await run("ls", tag, "--ids")).toContain(draft.id);
        expect(await run("search", tag, "--community", "direct", "--ids")).toBe(`${published.id}\n`);
      });
    });

    test("three or more words find drafts too, in whichever fields they stand", async () => {
      const ids = async (...words) => (await run("ls", tag, ...words, "--ids")).trim().split("\n").sort();
      expect(await ids("soil", "cores", "plot")).toEqual([published.id, draft.id].sort());
      expect(await ids("carberry", "cores", "eig")).toEqual([draft.id]);
      expect(await ids(..."Soil cores from plot eight soil cores from plot eight".split(" "))).toEqual([draft.id]);
    });

    test("ls narrows by a query and by a community, and refuses an empty filter", async () => {
      expect(await run("ls", tag, "--query", "metadata.title:eight", "--ids")).toBe(`${draft.id}\n`);
      expect(await run("ls", tag, "--community", "direct", "--ids")).toBe(`${published.id}\n`);
      expect(await repo(["ls", "--query", "", "--ids"], { server })).toMatchObject({ code: 2, stdout: "" });
    });

    test("ls --query finds drafts by three terms with no field, and refuses a missing bracket", async () => {
      const found = await run("ls", "--query", `${tag} AND "TT-17" AND (eight OR seven)`, "--ids");
      expect(found.trim().split("\n").sort()).toEqual([published.id, draft.id].sort());
      const broken = await repo(["ls", "--query", `metadata.title:(${tag} AND eight`, "--ids"], { server });
      expect(broken).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining("bracket is not closed") });
    });

    test("a report takes one request, and its text is no formula", async () => {
      const proxy = await startProxy(server.url);
      const args = ["search", tag, "--format", "csv", "--columns", "title,creators,community,size,views,funding"];
      const { stdout } = await repo(args, { server: { ...server, url: proxy.url } }).finally(() => proxy.close());
      expect(parse(stdout, { columns: true })).toEqual([
        {
          title: `'${meta.title}`,
          creators: "Carberry, Josiah; Müller, Anna",
          community: "direct",
          size: "5",
          views: "0",
          funding: "Tide Trust: TT-17 (Tides)",
        },
      ]);
      expect(proxy.requests).toHaveLength(1);
      expect(JSON.parse(await run("search", tag, "--columns", "id,orcids", "--json"))).toEqual([
        { id: published.id, orcids: ["0000-0002-1825-0097"] },
      ]);
    });

    test("show gives what a reviewer needs, and tells of a newer version", async () => {
      const page = await run("show", published.id);
      expect(page).toMatch(/^Creators +Carberry, Josiah \(ORCID 0000-0002-1825-0097\)\n +Müller, Anna$/m);
      expect(page).toMatch(
        /^Funding +Tide Trust: TT-17 \(Tides\)\nRelated +Cites: 10.1234\/abcd\nCommunities +Direct \(direct\)$/m,
      );
      expect(page).toMatch(/^Views +0\nDownloads +0$/m);
      expect(page).not.toContain("newer version");

      const next = { paths: [folder({ "a.csv": "6" })], record: published.id, set: ["version=2"], publish: true };
      const { id } = await server.client().deposit(next);
      expect(await run("show", published.id)).toContain(`There is a newer version of this record: ${id}, version 2.`);
    });
  },
  { ports: ["disk"] },
);
