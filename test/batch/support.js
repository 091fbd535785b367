import { readFileSync } from "node:fs";
import path from "node:path";
import { parse } from "csv-parse/sync";
import { stringify } from "csv-stringify/sync";
import { onTestFinished } from "vitest";
import { repo } from "../support/cli.js";
import { folder, writeFiles } from "../support/folder.js";
import { startProxy } from "../support/proxy.js";
import { uniqueTitle } from "../support/servers.js";
import { eventually, wire } from "../support/wire.js";

const SHARED = "type: dataset\npublisher: Coastal Observatory\n";

/** A folder with `records.csv`, a shared record file and a data folder for each row, behind a proxy to `server`. */
export async function backlog(server, size, { filesEach = 1 } = {}) {
  const dir = folder({ "shared.yaml": SHARED });
  const proxy = await startProxy(server.url);
  onTestFinished(() => proxy.close());
  const tag = uniqueTitle("").trim();
  const self = {
    dir,
    proxy,
    tag,
    rows: [],
    /** Makes a row's files, and gives the row. */
    row(name, cells = {}) {
      for (let n = 1; n <= filesEach; n++) writeFiles(dir, { [`${name}/part-${n}.csv`]: `${tag} ${name} ${n}` });
      return { paths: name, title: `Station ${name} ${tag}`, creators: "Carberry, Josiah", ...cells };
    },
    save() {
      const columns = [...new Set(self.rows.flatMap(Object.keys))];
      writeFiles(dir, { "records.csv": stringify(self.rows, { header: true, columns }) });
    },
    /** Runs `repo ARGS`. `requests` are those of this run, and `writes` the ones that are not reads. */
    async run(args, options) {
      const before = proxy.requests.length;
      const result = await repo(args, { server: { url: proxy.url, token: server.token }, cwd: dir, ...options });
      const requests = proxy.requests.slice(before);
      return Object.assign(result, { requests, writes: requests.filter(({ method }) => method !== "GET") });
    },
    batch(...flags) {
      self.save();
      return self.run(["batch", "records.csv", "--meta", "shared.yaml", "--json", "--retry-for", "0", ...flags]);
    },
    /** The rows of a batch that must succeed. */
    async deposited(...flags) {
      const { code, stdout, stderr } = await self.batch(...flags);
      if (code !== 0) throw new Error(`The batch exited ${code}: ${stdout}${stderr}`);
      return JSON.parse(stdout).rows;
    },
    resultsFile: path.join(dir, "records.results.csv"),
    results: () => parse(readFileSync(self.resultsFile), { columns: true, bom: true }),
    /** All drafts and records of this table, once the index shows so many. */
    onServer: (expected) =>
      eventually(async () => {
        const hits = await wire(server).search("/api/user/records", {
          q: `metadata.title:${tag}`,
          allversions: true,
          size: 100,
        });
        if (hits.length !== expected) throw new Error(`The server has ${hits.length} records, not ${expected}.`);
        return hits;
      }),
  };
  self.rows = Array.from({ length: size }, (_, index) => self.row(`s${index + 1}`));
  return self;
}

/** `{ key: value }` for one property of a batch's rows. */
export function byKey(rows, property) {
  return Object.fromEntries(rows.map((row) => [row.key, row[property]]));
}
