import { rmSync } from "node:fs";
import path from "node:path";
import { onTestFinished } from "vitest";
import { stringify } from "yaml";
import { toBody } from "../../src/sdk/metadata/body.js";
import { repo } from "./cli.js";
import { folder, writeFiles } from "./folder.js";
import { startProxy } from "./proxy.js";
import { uniqueTitle } from "./servers.js";

/** Moves to a machine that has no resume state, as each CI run does. */
export function freshMachine() {
  process.env.XDG_STATE_HOME = folder();
}

/** A `data` folder and a `record.yaml`, deposited to `server` through a proxy that lists the requests. */
export async function project(server, { files = { "a.txt": "one", "sub/b.txt": "two" }, meta = {} } = {}) {
  const dir = folder();
  const proxy = await startProxy(server.url);
  onTestFinished(() => proxy.close());
  const record = {
    title: uniqueTitle("Tide gauges"),
    type: "dataset",
    creators: [{ name: "Carberry, Josiah" }],
    publisher: "Coastal Observatory",
  };
  const client = server.client();
  const self = {
    dir,
    proxy,
    record,
    client,
    write: (more) => writeFiles(path.join(dir, "data"), more),
    remove: (name) => rmSync(path.join(dir, "data", name)),
    /** Changes the record file. `undefined` takes a key out. */
    describe: (more) => writeFiles(dir, { "record.yaml": stringify(Object.assign(record, more)) }),
    /** Runs `repo ARGS --json`. `requests` are those of this run, and `writes` the ones that are not reads. */
    async run(args, options) {
      const before = proxy.requests.length;
      const result = await repo([...args, "--json", "--retry-for", "0"], {
        server: { url: proxy.url, token: server.token },
        cwd: dir,
        ...options,
      });
      const requests = proxy.requests.slice(before);
      const writes = requests.filter(({ method }) => method !== "GET");
      return Object.assign(result, { requests, writes, storage: server.kind });
    },
    deposit: (...flags) => self.run(["deposit", "data", "--meta", "record.yaml", ...flags]),
    /** A deposit that must succeed. */
    async deposited(...flags) {
      const { code, stdout, stderr } = await self.deposit(...flags);
      if (code !== 0) throw new Error(`The deposit exited ${code}: ${stdout}${stderr}`);
      return JSON.parse(stdout);
    },
    /** Saves metadata as someone in the web form would, leaving this machine's state alone. */
    async editOnServer(id, metadata) {
      const other = server.client({ stateDir: folder() });
      const draft = await other.drafts.edit(id);
      const body = toBody(draft);
      return (await other.drafts.save(draft, { ...body, metadata: { ...body.metadata, ...metadata } })).draft;
    },
  };
  self.write(files);
  self.describe(meta);
  return self;
}

/** A result's files as `{ key: action }`. */
export function actions({ files }) {
  return Object.fromEntries(files.map(({ key, action }) => [key, action]));
}

/** The keys whose content a run sent. Content for a store goes past the proxy, so there its commit has to show it. */
export function sent({ writes, storage }) {
  const sign = storage === "s3" ? /\/files\/(.+)\/commit$/ : /\/files\/(.+)\/content(?:\/1)?$/;
  return writes.flatMap(({ path }) => sign.exec(decodeURIComponent(path))?.[1] ?? []);
}

export const creates = ({ method, path }) => method === "POST" && path === "/api/records";
export const publishes = ({ path }) => path.endsWith("/actions/publish");

/** A rule for the proxy that applies `action`, or what that function returns, to the first request that matches. */
export function once(matches, action) {
  let done = false;
  return async (request) => {
    if (done || !matches(request)) return undefined;
    done = true;
    return typeof action === "function" ? action(request) : action;
  };
}
