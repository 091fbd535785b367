// A user's datasets, the files and the table that describe them, and what the server has made of them.
import { createHash, randomUUID } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import path from "node:path";
import { stringify as toCsv } from "csv-stringify/sync";
import { parse, stringify } from "yaml";
import { repo } from "../../support/cli.js";
import { folder, writeFiles } from "../../support/folder.js";
import { md5 } from "../../support/md5.js";
import { startProxy } from "../../support/proxy.js";
import { wire } from "../../support/wire.js";

const SHARED = { type: "dataset", creators: ["Carberry, Josiah"], publisher: "Observatory", date: "2024-11-30" };

/** These only save time. All else in the state folder is what the guards rely on. */
const CACHES = /^rdm-repo.(digests|limits|read-back|servers|locks)\b/;

export class World {
  log = [];
  /** The ids of all drafts and versions that the server has made, whatever the commands said about them. */
  #ids = new Set();
  /** The dataset of each file's checksum. */
  owners = new Map();
  table = { name: "table", rows: [], keys: "none" };
  refusesUploads = false;

  static async open(server, traits) {
    const world = new World(server, traits);
    world.proxy = await startProxy(server.url, { rule: (request) => world.#rule(request) });
    return world;
  }

  constructor(server, { shareTitle, shareLicence, restricted }) {
    this.server = server;
    this.api = wire(server);
    this.dir = folder({ "shared.yaml": stringify(SHARED) });
    this.shareTitle = shareTitle;
    this.stateHome = this.path("state");
    const tag = randomUUID().slice(0, 8);
    this.datasets = ["alpha", "beta", "gamma"].map((name, index) => ({
      name,
      title: `Readings ${shareTitle ? "all" : name} ${tag}`,
      access: restricted[index] ? "restricted" : "public",
      files: shareLicence ? { LICENSE: "MIT" } : {},
      revision: 0,
      /** What has happened to it that may rightly make a command stop. */
      events: new Set(),
      /** The files and tables that this machine has deposited it from. */
      sources: new Set(),
    }));
    for (const dataset of this.datasets) {
      const { name, title, access } = dataset;
      const described = { ...SHARED, title, description: `About ${name}`, access: { files: access } };
      writeFiles(this.dir, { [`${name}.yaml`]: stringify(described) });
      this.changeData(dataset, "data.csv");
    }
  }

  path = (...names) => path.join(this.dir, ...names);

  #rule({ method, path: address }) {
    if (method !== "POST") return undefined;
    if (this.refusesUploads && address.endsWith("/draft/files"))
      return { answer: { status: 403, body: { status: 403 } } };
    const noteId = (answer) => {
      if (answer.id) this.#ids.add(answer.id);
      return answer;
    };
    return /^\/api\/records(\/[\w-]+\/versions)?$/.test(address) && { editAnswer: noteId };
  }

  /** Content that belongs to this dataset alone. All contents have one size, so that sizes tell nothing. */
  newContent(dataset) {
    const content = `${dataset.name} ${++dataset.revision}`.padEnd(12);
    this.owners.set(md5(content), dataset);
    return content;
  }

  changeData(dataset, key) {
    dataset.files[key] = this.newContent(dataset);
    writeFiles(this.path(dataset.name), dataset.files);
  }

  readRecordFile = ({ name }) => parse(readFileSync(this.path(`${name}.yaml`), "utf8"));

  retitle(dataset) {
    dataset.title = `${dataset.title} ${dataset.name}${++dataset.revision}`;
    writeFiles(this.dir, {
      [`${dataset.name}.yaml`]: stringify({ ...this.readRecordFile(dataset), title: dataset.title }),
    });
  }

  /** Writes the table as it is now, and returns its path. */
  saveTable() {
    const { name: tableName, rows, keys } = this.table;
    const cells = rows.map(({ name, title, access }, index) => {
      const key = { none: "", numbers: index + 1, names: `${name}-key` }[keys];
      return { key, paths: name, title, description: `About ${name}`, "access.files": access };
    });
    writeFiles(this.dir, { [`${tableName}.csv`]: toCsv(cells, { header: true }) });
    return this.path(`${tableName}.csv`);
  }

  /** Runs `repo ARGS --json`. `writes` are its requests that are not reads. */
  async run(...args) {
    const before = this.proxy.requests.length;
    const server = { url: this.proxy.url, token: this.server.token };
    const { code, json } = await repo([...args, "--json"], { server, env: { XDG_STATE_HOME: this.stateHome } });
    const errors = [json.error, ...(json.rows ?? []).map(({ error }) => error)].filter(Boolean);
    this.log.push(`repo ${args.join(" ").replaceAll(this.dir + path.sep, "")}: ${code}`);
    this.log.push(...errors.map((error) => `  ${error.code}: ${error.message}`));
    return { code, json, writes: this.proxy.requests.slice(before).filter(({ method }) => method !== "GET") };
  }

  /** A digest of all that the guards rely on. */
  safetyState() {
    const entries = existsSync(this.stateHome)
      ? readdirSync(this.stateHome, { recursive: true, withFileTypes: true })
      : [];
    const files = entries.filter((entry) => entry.isFile()).map((entry) => path.join(entry.parentPath, entry.name));
    const hash = createHash("sha256");
    for (const file of files.sort()) {
      if (!CACHES.test(path.relative(this.stateHome, file))) hash.update(file).update(readFileSync(file));
    }
    return hash.digest("hex");
  }

  /** Every draft and published version, read past the proxy and with no search. */
  async readServer() {
    const addresses = [...this.#ids].flatMap((id) => [`/api/records/${id}`, `/api/records/${id}/draft`]);
    const answers = await Promise.all(addresses.map((address) => this.api.get(address)));
    this.records = answers.flatMap(({ status, body }) => (status === 200 ? body : []));
    return this.records;
  }

  async close() {
    await this.proxy.close();
    rmSync(this.dir, { recursive: true, force: true });
  }
}
