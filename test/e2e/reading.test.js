import { existsSync, readdirSync } from "node:fs";
import path from "node:path";
import { buffer, text } from "node:stream/consumers";
import { strToU8, zipSync } from "fflate";
import { beforeAll, expect, test, vi } from "vitest";
import { serverOfDoi } from "../../src/index.js";
import { repo as cli } from "../support/cli.js";
import { writeConfig } from "../support/config.js";
import { folder } from "../support/folder.js";
import { md5 } from "../support/md5.js";
import { eachServer, uniqueTitle } from "../support/servers.js";
import { stubServer } from "../support/stub.js";
import { failure, noise } from "../support/transfers.js";

const BYTES = noise(300_000);
const ZIP = zipSync({ "sub/ü #1.txt": strToU8("inside ".repeat(9)), "b.bin": [BYTES, { level: 0 }] });
const NOTES = "notes/a b#.txt";

eachServer(
  "reading",
  (server) => {
    let repo;
    let first;
    let second;
    const run = (...args) => cli(args, { server });

    beforeAll(async () => {
      repo = server.client();
      const creators = [{ organization: "Coastal Observatory" }];
      const meta = { title: uniqueTitle("Reading"), type: "dataset", creators, publisher: "Coastal Observatory" };
      const paths = [folder({ [NOTES]: "first \u001b[31mred", "data.bin": BYTES, "all.zip": ZIP })];
      first = await repo.deposit({ paths, meta: { ...meta, version: "v1.10" }, publish: true });
      const next = { paths: [folder({ "only.txt": "second" })], meta: { ...meta, version: "2" } };
      second = await repo.deposit({ ...next, record: first.id, prune: true, publish: true });
    });

    test("one file is read as a stream, or printed", async () => {
      expect(md5(await buffer(await repo.files.read(first.id, "data.bin")))).toBe(md5(BYTES));
      expect(await run("cat", first.id, NOTES)).toMatchObject({ code: 0, stdout: "first \u001b[31mred" });
      expect((await cli(["cat", first.id, NOTES], { server, tty: true })).stdout).toBe("first red");
      expect(await cli(["cat", first.id, "data.bin"], { server, tty: true })).toMatchObject({ code: 2, stdout: "" });
      expect(await run("cat", first.id, "none")).toMatchObject({
        code: 4,
        stderr: expect.stringContaining("files ls"),
      });
    });

    test("`download ID -` prints the one file, and makes no folder", async () => {
      const cwd = folder();
      expect(await cli(["download", second.id, "-"], { server, cwd })).toMatchObject({ code: 0, stdout: "second" });
      const several = await cli(["download", first.id, "-"], { server, cwd });
      expect(several).toMatchObject({ code: 2, stderr: expect.stringContaining("repo cat") });
      expect(readdirSync(cwd)).toEqual([]);
    });

    test("a file's address downloads that file alone", async () => {
      const { url } = (await repo.files.addresses(first.id)).find(({ key }) => key === NOTES);
      for (const address of [url, `${server.url}/records/${first.id}/files/notes/a%20b%23.txt?download=1`]) {
        expect((await cli(["download", address, folder(), "--json"])).json.files).toMatchObject([{ key: NOTES }]);
      }
    });

    test("a dry run and the lists write nothing", async () => {
      const out = path.join(folder(), "out");
      const plan = await run("download", second.id, out, "--dry-run");
      expect(plan.stdout).toBe("download  6 B  only.txt\n1 file would be downloaded (6 B).\n");
      const address = (await run("download", second.id, out, "--urls")).stdout.trim();
      expect(await (await fetch(address)).text()).toBe("second");
      const sums = await run("download", `${first.id},${second.id}`, out, "--checksums", "--exclude", "*.zip");
      expect(sums.stdout.split("\n")).toContain(`${md5("second").slice(4)}  ${second.id}/only.txt`);
      expect(existsSync(out)).toBe(false);
    });

    test("a version is chosen by its name", async () => {
      const notes = async () => text(await repo.files.read(second.id, NOTES, { version: "1.10" }));
      expect(await vi.waitFor(notes, { timeout: 50_000, interval: 300 })).toContain("first");
      expect((await run("cat", first.id, "--record-version", "latest")).stdout).toBe("second");
      const unknown = await run("download", first.id, folder(), "--record-version", "1.1");
      expect(unknown).toMatchObject({ code: 4, stderr: expect.stringContaining("2, v1.10") });
    });

    test("several records go into a folder each, and one failure does not stop the rest", async () => {
      const out = folder();
      const stdin = `${first.id}\nnosuc-hrec0\n${second.id}\n`;
      expect(await cli(["download", "-", out, "--json"], { server, stdin })).toMatchObject({
        code: 4,
        json: { failed: 1 },
      });
      expect(readdirSync(out).sort()).toEqual([first.id, second.id].sort());
      expect(readdirSync(path.join(out, second.id))).toEqual(["only.txt"]);
    });

    test("a DOI names its server, which never gets the environment's token", async () => {
      const location = `${server.url}/records/${second.id}`;
      const answer = ({ url }, response) => response.writeHead(url.endsWith("/none") ? 404 : 302, { location }).end();
      const resolver = await stubServer({ answer });
      const env = { INVENIO_DOI_RESOLVER: resolver.url, INVENIO_TOKEN: "not-for-this-server" };
      expect(await cli(["cat", second.doi], { env })).toMatchObject({ code: 0, stdout: "second" });
      expect((await cli(["download", "10.1234/none", "--json"], { env })).json.error.code).toBe("unknown_doi");
      expect((await cli(["publish", second.doi, "--json"], { env })).json.error.code).toBe("no_server");

      const home = await stubServer({
        answer: ({ url }, to) => /records\/[\w-]+/.test(url) && to.writeHead(404).end(),
      });
      writeConfig({ default: "home", profiles: { home: { url: home.url, token: home.token } } });
      expect(await cli(["cat", `https://doi.org/${second.doi}`], { env })).toMatchObject({ code: 0, stdout: "second" });
      expect(resolver.requests.filter(({ headers }) => headers.authorization)).toEqual([]);
    });

    test("a small zip's members are listed and read", async () => {
      const { members } = (await run("cat", first.id, "all.zip", "--members", "--json")).json;
      expect(members).toMatchObject([{ key: "sub/ü #1.txt", size: 63 }, { key: "b.bin" }]);
      expect((await run("cat", first.id, "all.zip", "--member", "sub/ü #1.txt")).stdout).toBe("inside ".repeat(9));
      expect(md5(await buffer(await repo.files.read(first.id, "all.zip", { member: "b.bin" })))).toBe(md5(BYTES));
      const missing = repo.files.read(first.id, "all.zip", { member: "c" });
      expect(await failure(missing)).toMatchObject({ code: "no_such_member" });
      expect(await failure(repo.files.listZip(first.id, "data.bin"))).toMatchObject({ code: "not_a_zip" });
    });
  },
  { ports: ["disk"] },
);

test.each([
  ["a publisher's page", true],
  ["a repository's page", false],
])("a DOI that leads to %s under /doi/ is told from the other kind", async (_, isPublisher) => {
  const page = (_request, response) => response.writeHead(404, { "content-type": "text/html" }).end("<html></html>");
  const site = await stubServer({ answer: isPublisher ? page : undefined });
  const location = `${site.url}/doi/10.1234/paper`;
  const resolver = await stubServer({ answer: (_request, response) => response.writeHead(302, { location }).end() });
  const found = await serverOfDoi("10.1234/paper", { resolver: resolver.url }).catch((error) => error.code);
  expect(found).toBe(isPublisher ? "foreign_doi" : site.url);
});
