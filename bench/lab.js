// What the rows work with: servers, shaped lines to them, random files, and trials that check their result.
import { spawn } from "node:child_process";
import { createCipheriv, createHash, randomBytes, randomUUID } from "node:crypto";
import { createReadStream, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { open, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { startProxy } from "../test/support/proxy.js";
import { call, contentOf, filesOf } from "./api.js";
import { untilQuiet } from "./processor.js";
import { build, installPeers, makeCertificate, peerVersions, startServer, timed } from "./setup.js";
import { removeStoredCopy, storedCopy } from "./storage.js";

const S3_STORE = "http://127.0.0.1:5018";
/** nrp-cmd knows a server by its home page, and the test server has no pages. */
const HOME_PAGE = {
  status: 200,
  headers: { "content-type": "text/html" },
  body: '<html><head><meta name="generator" content="InvenioRDM 14.0"></head></html>',
};

async function randomFile(file, size, signal) {
  const md5 = createHash("md5");
  const noise = createCipheriv("aes-128-ctr", randomBytes(16), randomBytes(16));
  const zeros = Buffer.alloc(Math.min(size, 2 ** 24));
  const handle = await open(file, "w");
  try {
    for (let left = size; left > 0; left -= zeros.length) {
      const chunk = noise.update(zeros.subarray(0, left));
      md5.update(chunk);
      await handle.writeFile(chunk, { signal });
    }
    // Otherwise the first tool would race the writing of its own input.
    await handle.sync();
  } finally {
    await handle.close();
  }
  return { path: file, key: path.basename(file), size, md5: md5.digest("hex") };
}

function recordTitled(title) {
  const creators = [{ person_or_org: { type: "organizational", name: "Coastal Observatory" } }];
  const fixed = { resource_type: { id: "dataset" }, publication_date: "2024-03-01", publisher: "Test" };
  return { metadata: { title, creators, ...fixed } };
}

async function assertWhole({ key, md5 }, chunks) {
  const found = createHash("md5");
  for await (const chunk of chunks) found.update(chunk);
  if (found.digest("hex") !== md5) throw new Error(`${key} did not arrive whole.`);
}

/**
 * Hashes the server's copy of every file, since a checksum that it reports may be one that the client gave it. A copy on
 * its disk is read there, which is ten times as fast as asking for it.
 */
async function assertStored({ url, token }, id, files) {
  const { entries } = await (await call(token, "GET", filesOf(url, id))).json();
  for (const file of files) {
    const entry = entries.find(({ key }) => key === file.key);
    if (entry?.status !== "completed") throw new Error(`${file.key} was not committed.`);
    const onDisk = storedCopy(entry.file_id);
    const address = `${filesOf(url, id)}/${file.key}/content`;
    await assertWhole(file, onDisk ? createReadStream(onDisk) : await contentOf(token, address));
  }
}

async function removeDraft({ url, token }, id) {
  const { entries } = await (await call(token, "GET", filesOf(url, id))).json();
  for (const { key, file_id } of entries) {
    await call(token, "DELETE", `${filesOf(url, id)}/${key}`);
    await removeStoredCopy(file_id);
  }
  await call(token, "DELETE", `${url}/api/records/${id}/draft`);
}

/** A tool that failed gave no id, so its draft is found by title once the index has it. */
async function removeLeftovers(server, tag) {
  await sleep(3000);
  const found = await call(server.token, "GET", `${server.url}/api/user/records?size=100&q=metadata.title:${tag}`);
  for (const { id } of (await found.json()).hits.hits) {
    await removeDraft(server, id).catch((error) => console.error(error.message));
  }
}

/**
 * A server is a `url` and a `token`. A line is the way by which a tool reaches one: its own `url`, the `requests` that
 * went over it, and its `server`.
 */
export async function openLab({ scale, runs, signal }) {
  const invenio = await startServer("14");
  const token = invenio.tokens.owner;
  const disk = { url: invenio.urls.disk, token };
  const root = mkdtempSync(path.join(tmpdir(), "rdm-repo-bench-"));
  const tag = `bench${randomUUID().slice(0, 8)}`;
  let unfinished = 0;
  const cleanUps = [
    invenio.stop,
    () => unfinished > 0 && removeLeftovers(disk, tag),
    () => rmSync(root, { recursive: true, force: true }),
  ];
  async function close() {
    for (const cleanUp of cleanUps.toReversed()) await cleanUp();
  }

  const preparations = [build(), installPeers(), makeCertificate(root), peerVersions()];
  const [bin, peers, { tls, trust }, versions] = await Promise.all(preparations).catch(async (error) => {
    await close();
    throw error;
  });
  cleanUps.push(() => rmSync(path.dirname(bin), { recursive: true }));

  // Nothing else of the environment goes along: no proxy, no config and no server of the user's.
  const run = (program, args, env, cwd) =>
    timed(program, args, { env: { PATH: process.env.PATH, ...env }, cwd, signal });
  async function runWhenQuiet(...args) {
    await untilQuiet(signal);
    return run(...args);
  }
  const folder = () => mkdtempSync(path.join(root, "folder-"));
  const directTo = (server) => ({ url: server.url, requests: [], server });

  /** The environment of a tool that works over this line, with a new home folder. */
  function envFor({ url, server }) {
    return { HOME: folder(), INVENIO_URL: url, INVENIO_TOKEN: server.token, ...(url !== server.url && trust) };
  }

  /** All that a tool is given. The line's requests are counted from here. */
  function benchFor(line, files) {
    const env = envFor(line);
    const record = recordTitled(`${tag} ${randomUUID()}`);
    const meta = path.join(env.HOME, "record.json");
    writeFileSync(meta, JSON.stringify(record));
    line.requests.length = 0;
    const runHere = (program, args, more, cwd) => runWhenQuiet(program, args, { ...env, ...more }, cwd);
    const { url, requests, server } = line;
    return {
      url,
      requests,
      direct: server.url,
      token: server.token,
      bin,
      peers,
      files,
      record,
      meta,
      home: env.HOME,
      run: runHere,
      runUntimed: (program, args, more) => run(program, args, { ...env, ...more }),
    };
  }

  /** Deposits files with one tool, checks what the server then holds, hands the draft to `use`, and deletes it. */
  async function trial(files, line, tool, use) {
    unfinished++;
    const result = await tool(benchFor(line, files));
    const requests = [...line.requests];
    // With `use`, what that downloads is checked instead.
    if (!use) await assertStored(line.server, result.id, result.files ?? files);
    const used = await use?.(result.id);
    await removeDraft(line.server, result.id);
    unfinished--;
    return { ...result, requests, used };
  }

  return {
    ...{ bin, runs, run, runWhenQuiet, close, versions, token, folder, envFor, directTo, trial },
    s3: { url: invenio.urls.s3, token, store: S3_STORE },
    direct: directTo(disk),
    scaled: (amount) => Math.ceil(amount * scale),

    /** InvenioRDM 14 behind nginx and uWSGI with their stock settings, and the token of a second user. */
    async nginx() {
      const { urls, tokens, stop } = await startServer("nginx");
      cleanUps.push(stop);
      return { url: urls.disk, token: tokens.owner, otherToken: tokens.colleague };
    },

    /** Serves an empty practice repository, with these flags, from a process of its own. */
    async practice(...flags) {
      const args = [bin, "practice", ...flags, "--port", "0", "--dir", folder()];
      const child = spawn(process.execPath, args, { env: { HOME: folder() }, stdio: ["ignore", "pipe", "ignore"] });
      cleanUps.push(() => child.kill());
      for await (const printed of createInterface(child.stdout)) {
        const [, url, itsToken] = /INVENIO_URL=(\S+) INVENIO_TOKEN=(\S+)/.exec(printed) ?? [];
        if (url) return { url, token: itsToken };
      }
      throw new Error("The practice repository did not start.");
    },

    /** A TLS proxy that holds each request back by `delay` ms, or each connection to `rate` bytes a second. */
    async line(shape = {}, server = disk) {
      const rule = (request) => (request.path === "/" ? { answer: HOME_PAGE } : shape);
      const proxy = await startProxy(server.url, { tls, rule, store: server.store });
      cleanUps.push(proxy.close);
      return Object.assign(proxy, { server });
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

    /** Waits for the server's background job on a draft's files, which would otherwise run during the next trial. */
    async serverHasHashed(server, id) {
      for (let waited = 0; waited < 600; waited++) {
        const { entries } = await (await call(server.token, "GET", filesOf(server.url, id))).json();
        if (entries.every(({ checksum }) => checksum?.startsWith("md5:"))) return;
        await sleep(500, undefined, { signal });
      }
      throw new Error("The server did not hash the files.");
    },

    /** Downloads a draft's files with one tool, checks them, and deletes the copies. */
    async downloadTrial(id, files, line, tool) {
      const target = folder();
      try {
        const result = await tool({ ...benchFor(line, files), id, target });
        for (const file of files) await assertWhole(file, createReadStream(path.join(target, file.key)));
        return { ...result, requests: [...line.requests] };
      } finally {
        // Deleting gigabytes takes seconds. If that blocked us, we would miss the server closing our connection.
        await rm(target, { recursive: true, force: true });
      }
    },
  };
}
