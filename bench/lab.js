// What the rows work with: the server, the build, the peers, files, shaped lines, and a trial that checks its result.
import { execFile } from "node:child_process";
import { createHash, randomBytes, randomUUID } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { open } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { startProxy } from "../test/support/proxy.js";
import startInvenio from "../test/support/start-invenio.js";
import { call, filesOf } from "./api.js";
import { removeStoredCopies, SERVER_HOME } from "./storage.js";

const PROJECT = path.join(import.meta.dirname, "..");
const REQUIREMENTS = path.join(import.meta.dirname, "requirements.txt");
/** nrp-cmd knows a server by its home page, and the test server has no pages. */
const HOME_PAGE = {
  status: 200,
  headers: { "content-type": "text/html" },
  body: '<html><head><meta name="generator" content="InvenioRDM 14.0"></head></html>',
};

async function timed(program, args, options) {
  const started = performance.now();
  try {
    const output = await promisify(execFile)(program, args, { maxBuffer: 2 ** 28, ...options });
    return { ...output, seconds: (performance.now() - started) / 1000 };
  } catch (error) {
    // Its own message repeats the arguments, and one of nrp-cmd's is the token.
    throw new Error(`${path.basename(program)} failed (${error.code}):\n${error.stderr}${error.stdout}`.slice(0, 4000));
  }
}

/** The folder of the peers' programs. They stay in the temporary folder for the next run. */
async function installPeers() {
  const pins = createHash("sha256").update(readFileSync(REQUIREMENTS)).digest("hex").slice(0, 8);
  const bin = path.join(tmpdir(), `rdm-repo-bench-peers-${pins}`, "bin");
  if (!existsSync(path.join(bin, "nrp-cmd"))) {
    console.error("Installing the peers.");
    // nrp-cmd needs Python 3.12 or later, which the test server brings.
    await timed(path.join(SERVER_HOME, "env", "bin", "python3"), ["-m", "venv", "--clear", path.dirname(bin)]);
    await timed(path.join(bin, "pip"), ["install", "--quiet", "--requirement", REQUIREMENTS]);
  }
  return bin;
}

async function build() {
  // Under node_modules, so that it finds its dependencies and leaves `dist` alone.
  const dir = path.join(PROJECT, "node_modules", ".cache", "bench");
  await timed(path.join(PROJECT, "node_modules", ".bin", "tsup"), ["--silent", "--out-dir", dir], { cwd: PROJECT });
  writeFileSync(path.join(dir, "package.json"), '{"type":"module"}');
  return path.join(dir, "bin.js");
}

async function makeCertificate(dir) {
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => path.join(dir, name));
  const request = "req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=bench -addext subjectAltName=IP:127.0.0.1";
  await timed("openssl", [...request.split(" "), "-keyout", key, "-out", cert]);
  const names = ["NODE_EXTRA_CA_CERTS", "CURL_CA_BUNDLE", "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"];
  return {
    tls: { key: readFileSync(key), cert: readFileSync(cert) },
    trust: Object.fromEntries(names.map((name) => [name, cert])),
  };
}

async function randomFile(file, size, signal) {
  const md5 = createHash("md5");
  const handle = await open(file, "w");
  try {
    for (let left = size; left > 0; left -= 2 ** 24) {
      const chunk = randomBytes(Math.min(left, 2 ** 24));
      md5.update(chunk);
      await handle.writeFile(chunk, { signal });
    }
    // Or the first tool would race the writing of its own input.
    await handle.sync();
  } finally {
    await handle.close();
  }
  return { path: file, key: path.basename(file), size, md5: md5.digest("hex") };
}

function recordTitled(title) {
  const creators = [{ person_or_org: { type: "organizational", name: "Coastal Observatory" } }];
  const metadata = {
    title,
    creators,
    resource_type: { id: "dataset" },
    publication_date: "2024-03-01",
    publisher: "Test",
  };
  return { metadata };
}

export async function openLab({ scale, runs, signal }) {
  let server;
  const stopServer = await startInvenio({ provide: (_, provided) => (server = provided) });
  const [url, token] = [server.urls.disk, server.tokens.owner];
  const root = mkdtempSync(path.join(tmpdir(), "rdm-repo-bench-"));
  const tag = `bench${randomUUID().slice(0, 8)}`;
  const proxies = [];
  let unfinished = 0;

  async function remove(id) {
    const { entries } = await (await call(token, "GET", filesOf(url, id))).json();
    for (const { key } of entries) await call(token, "DELETE", `${filesOf(url, id)}/${key}`);
    await call(token, "DELETE", `${url}/api/records/${id}/draft`);
  }

  async function close() {
    await Promise.all(proxies.map((proxy) => proxy.close()));
    rmSync(root, { recursive: true, force: true });
    if (unfinished > 0) {
      // A tool that failed gave no id, so its draft is found by title once the index has it.
      await sleep(3000);
      const { hits } = await (
        await call(token, "GET", `${url}/api/user/records?size=100&q=metadata.title:${tag}`)
      ).json();
      for (const { id } of hits.hits) await remove(id).catch((error) => console.error(error.message));
    }
    await stopServer();
  }

  const [bin, peers, { tls, trust }, curl] = await Promise.all([
    build(),
    installPeers(),
    makeCertificate(root),
    timed("curl", ["--version"]),
  ]).catch(async (error) => {
    await close();
    throw error;
  });
  // Nothing else of the environment goes along: no proxy, no config and no server of the user's.
  const run = (program, args, env) => timed(program, args, { env: { PATH: process.env.PATH, ...env }, signal });

  /** Reads every file back, since a checksum that the server reports may be one that the client gave it. */
  async function assertArrived(id, files) {
    for (const { key, md5 } of files) {
      const found = createHash("md5");
      for await (const chunk of (await call(token, "GET", `${filesOf(url, id)}/${key}/content`)).body)
        found.update(chunk);
      if (found.digest("hex") !== md5) throw new Error(`${key} did not arrive whole.`);
    }
  }

  return {
    bin,
    runs,
    run,
    close,
    versions: [curl.stdout.split(" ", 2).join(" "), ...readFileSync(REQUIREMENTS, "utf8").trim().split("\n")]
      .join(", ")
      .replaceAll("==", " "),
    direct: { url, requests: [] },
    scaled: (amount) => Math.ceil(amount * scale),

    /** A TLS proxy that holds each request back by `delay` ms, or each connection to `rate` bytes a second. */
    async line(shape = {}) {
      const proxy = await startProxy(url, { tls, rule: ({ path }) => (path === "/" ? { answer: HOME_PAGE } : shape) });
      proxies.push(proxy);
      return proxy;
    },

    /** Random files in a folder of their own. They replace those made before. */
    async files(count, size) {
      const dir = path.join(root, "data");
      rmSync(dir, { recursive: true, force: true });
      mkdirSync(dir);
      const files = [];
      for (let n = 0; n < count; n++) files.push(await randomFile(path.join(dir, `file-${n}.bin`), size, signal));
      return files;
    },

    /** Runs one tool in a new home folder, checks what the server then holds, and deletes it. */
    async trial(files, line, tool) {
      const home = mkdtempSync(path.join(root, "home-"));
      const record = recordTitled(`${tag} ${randomUUID()}`);
      const meta = path.join(home, "record.json");
      writeFileSync(meta, JSON.stringify(record));
      const env = { HOME: home, INVENIO_URL: line.url, INVENIO_TOKEN: token, ...(line.url !== url && trust) };
      const runHere = (program, args, more) => run(program, args, { ...env, ...more });
      const { requests } = line;
      requests.length = 0;
      unfinished++;
      try {
        const shared = { direct: url, token, bin, peers };
        const result = await tool({ ...shared, url: line.url, requests, files, record, meta, home, run: runHere });
        await assertArrived(result.id, files);
        await remove(result.id);
        unfinished--;
        return { ...result, requests: [...requests] };
      } finally {
        removeStoredCopies(files);
      }
    },
  };
}
