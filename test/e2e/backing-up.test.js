import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { repo as cli } from "../support/cli.js";
import { writeConfig } from "../support/config.js";
import { folder } from "../support/folder.js";
import { md5 } from "../support/md5.js";
import { startProxy } from "../support/proxy.js";
import { eachServer, practiceServer, uniqueTitle } from "../support/servers.js";
import { failure } from "../support/transfers.js";

const FILES = { "a.csv": "1,2", "raw/b.txt": "bee", "record.yaml": "title: One of the data files", ".env": "A=1" };
const isContent = ({ path }) => path.endsWith("/content");
const eventually = (check) => vi.waitFor(check, { timeout: 50_000, interval: 400 });

function metadata(more) {
  const creators = [{ name: "Carberry, Josiah", orcid: "0000-0002-1825-0097" }];
  const description = "Hourly **sea level** & tides.";
  return { title: uniqueTitle("Backup"), type: "dataset", creators, description, publisher: "Observatory", ...more };
}

const depositOn = (server, meta, options) =>
  server.client().deposit({ paths: [folder(FILES)], exclude: ["!.env"], meta, publish: true, ...options });

async function watched(server) {
  const proxy = await startProxy(server.url);
  onTestFinished(proxy.close);
  return { proxy, through: { url: proxy.url, token: server.token } };
}

const elsewhere = practiceServer({ flavor: "zenodo" });

eachServer(
  "mirror and copy",
  (server) => {
    test("a mirror fetches only what changed, deletes nothing, and can be deposited as it stands", async () => {
      const meta = metadata({ version: "1.10" });
      const { id, doi } = await depositOn(server, meta);
      const { proxy, through } = await watched(server);
      const dir = path.join(folder(), "backup");
      const inRecord = (...names) => path.join(dir, id, ...names);
      const query = `metadata.title:"${meta.title}"`;
      const run = (...flags) => cli(["mirror", dir, "--mine", "--query", query, ...flags], { server: through });

      await eventually(async () => expect((await run("--dry-run")).stdout).toBe(`new        ${id}  ${meta.title}\n`));
      expect(existsSync(dir)).toBe(false);
      expect((await run()).stderr).toContain("1 record: 1 new. 4 files downloaded (37 B).");
      expect(readFileSync(inRecord("record.yaml"), "utf8")).not.toContain(doi);
      expect(JSON.parse(readFileSync(inRecord("record.json"))).pids.doi.identifier).toBe(doi);

      proxy.requests.length = 0;
      expect((await run("--json")).json).toMatchObject({ records: [{ id, outcome: "unchanged" }], failed: 0 });
      expect(proxy.requests.filter(({ path }) => path.includes(id))).toHaveLength(1);

      writeFileSync(inRecord("files/a.csv"), "9,9");
      rmSync(inRecord("files/raw/b.txt"));
      expect((await run()).stderr).toContain("1 updated. 2 files downloaded");
      const [time] = readdirSync(inRecord("earlier"));
      expect(readFileSync(inRecord("earlier", time, "files/a.csv"), "utf8")).toBe("9,9");

      const again = (await cli(["deposit", inRecord(), "--publish", "--json"], { server })).json;
      expect(again).toMatchObject({ id, outcome: "unchanged" });
      const moved = (await cli(["deposit", inRecord(), "--json"], { server: elsewhere })).json;
      expect(moved).toMatchObject({ outcome: "created", version: "1.10", doi: null });
      expect(moved.files.map(({ key }) => key)).toEqual(Object.keys(FILES).sort());
    });

    test("a mirror takes every version, goes on after a failure, and says which files are restricted", async () => {
      const meta = metadata({ version: "1", access: { files: "restricted" } });
      const first = await depositOn(server, meta);
      const next = { paths: [folder({ "c.txt": "sea" })], record: first.id, prune: true };
      const second = await depositOn(server, { ...meta, version: "2" }, next);
      const dir = folder();
      await eventually(async () => {
        const args = ["mirror", dir, "--record", "-", "--all-versions", "--json"];
        const { code, json } = await cli(args, { server, stdin: `nosuc-hrec0\n${second.id}\n` });
        expect([code, json.failed, readdirSync(dir).sort()]).toEqual([4, 1, [first.id, second.id].sort()]);
      });
      expect(readdirSync(path.join(dir, second.id, "files"))).toEqual(["c.txt"]);

      const guest = await server.client({ token: undefined }).mirror(folder(), { records: [first.id] });
      expect(guest.records).toMatchObject([{ outcome: "new", restricted: true, files: [] }]);
      const wrongToken = server.client({ token: "wrong" }).mirror(folder(), { records: [first.id] });
      expect(await failure(wrongToken)).toMatchObject({ code: "bad_token" });
    });

    test("a draft's changes reach the mirror, which keeps what the draft has lost", async () => {
      const repo = server.client();
      const { id } = await depositOn(server, metadata(), { publish: false });
      const dir = folder();
      await repo.mirror(dir, { records: [id] });
      await repo.files.delete(id, "a.csv");
      await repo.drafts.update(id, { version: "corrected" });
      expect((await repo.mirror(dir, { records: [id] })).records).toMatchObject([{ outcome: "updated" }]);
      expect(readFileSync(path.join(dir, id, "record.yaml"), "utf8")).toContain("corrected");
      const [time] = readdirSync(path.join(dir, id, "earlier"));
      expect(readFileSync(path.join(dir, id, "earlier", time, "files/a.csv"), "utf8")).toBe("1,2");
      expect(existsSync(path.join(dir, id, "files/a.csv"))).toBe(false);
    });

    test("a copy is a draft that points to the first DOI, and each token goes to its own server", async () => {
      const original = await depositOn(elsewhere, metadata({ access: { files: "restricted" } }));
      const [from, to] = [await watched(elsewhere), await watched(server)];
      writeConfig({ profiles: { target: to.through, guest: { url: to.through.url } } });
      const run = (...flags) => cli(["copy", original.id, "--json", ...flags], { server: from.through });

      const mistyped = await cli(["copy", "./no-mirror", "--to", "target", "--json"], {
        server: from.through,
        cwd: folder(),
      });
      expect(mistyped.json.error.code).toBe("no_such_path");
      const unchecked = await run("--to", "guest");
      expect(unchecked.code).toBe(3);
      expect(to.proxy.requests.filter(({ headers }) => headers.authorization)).toEqual([]);
      const preview = (await run("--to", "target", "--dry-run")).json;
      expect(preview.plan).toMatchObject([{ type: "create" }, { type: "upload", bytes: 37 }]);
      expect(from.proxy.requests.filter(isContent)).toEqual([]);

      const copy = (await run("--to", "target")).json;
      expect(copy).toMatchObject({ status: "draft", outcome: "created", doi: null });
      const draft = await server.client().drafts.get(copy.id);
      expect(draft).toMatchObject({ access: { files: "restricted" }, metadata: { publisher: "Observatory" } });
      expect([draft.pids, draft.metadata.related_identifiers]).toMatchObject([{}, [{ identifier: original.doi }]]);
      expect(draft.pids.doi).toBeUndefined();
      const copied = (await server.client().files.list(copy.id)).map(({ key, checksum }) => [key, checksum]);
      expect(Object.fromEntries(copied)).toEqual(
        Object.fromEntries(Object.entries(FILES).map(([k, v]) => [k, md5(v)])),
      );
      const tokensAt = ({ proxy }) => new Set(proxy.requests.flatMap(({ headers }) => headers.authorization ?? []));
      expect([...tokensAt(from), ...tokensAt(to)]).toEqual([`Bearer ${elsewhere.token}`, `Bearer ${server.token}`]);

      from.proxy.requests.length = 0;
      expect((await run("--to", "target")).json).toMatchObject({ id: copy.id, outcome: "unchanged" });
      expect(from.proxy.requests.filter(isContent)).toEqual([]);
      expect(readdirSync(path.join(process.env.XDG_STATE_HOME, "rdm-repo/copy-files"))).toEqual([]);
    });
  },
  { ports: ["disk"] },
);
