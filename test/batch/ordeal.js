// Runs one table through the proxy until every row is published, and then checks the server from behind the proxy's back.
import { rmSync } from "node:fs";
import path from "node:path";
import { expect } from "vitest";
import { toCsv } from "../../src/sdk/batch/csv.js";
import { AbortedError, ChecksumError, NetworkError } from "../../src/sdk/errors.js";
import { dice, seeded, stepOf } from "../faults/schedule.js";
import { folder, writeFiles } from "../support/folder.js";
import { md5 } from "../support/md5.js";
import { startProxy } from "../support/proxy.js";
import { uniqueTitle } from "../support/servers.js";
import { eventually, metadata, wire } from "../support/wire.js";

/** After so many runs on the bad line, it mends, and one more run has to do. */
const BAD_RUNS = 5;
const SHARED = { type: "dataset", creators: ["Carberry, Josiah"], publisher: "Observatory" };

const isWorthAnotherRun = (error) => [NetworkError, ChecksumError, AbortedError].some((kind) => error instanceof kind);

/** Two rows differ only in their keys and files, and the server rewrites the title of a third. */
function rowsFor(tag) {
  return [
    { key: "north", title: `Gauges ${tag}`, files: { "a.csv": "north a", "b.csv": "north b" } },
    { key: "south", title: `Gauges ${tag}`, files: { "a.csv": "south a", "b.csv": "south b" } },
    { key: "", title: `Alzheimer’s ﬁeld ${tag}`, files: { "a.csv": "field" } },
  ].map((row, index) => ({ ...row, paths: `data${index}` }));
}

async function expectOneRecordEach(api, tag, rows, results) {
  const marker = await api.draft({ metadata: metadata({ title: uniqueTitle("Marker") }) });
  const search = (q) => api.search("/api/user/records", { q, allversions: true });
  await eventually(async () => expect(await search(`id:"${marker.id}"`)).toHaveLength(1));
  await api.delete(marker.links.self);
  const ids = (list) => list.map(({ id }) => id).sort();
  expect(ids(await search(`metadata.title:${tag}`)), "the drafts and records of this table").toEqual(ids(results));

  for (const [index, { files }] of rows.entries()) {
    const record = await api.read(`/api/records/${results[index].id}`);
    const held = {};
    for (const { key, links } of (await api.read(record.links.files)).entries)
      held[key] = md5(await api.download(links.content));
    const wanted = Object.fromEntries(Object.entries(files).map(([key, content]) => [key, md5(content)]));
    expect(held, "the bytes on the server").toEqual(wanted);
    expect([results[index].doi, record.versions.index]).toEqual([record.pids.doi.identifier, 1]);
  }
}

/**
 * Publishes a table on a bad line, again and again until a run succeeds, with its rows in another order each time. An
 * even seed runs each time on a new machine, which has neither local state nor the results file.
 */
export async function batchOrdeal(server, seed, { timeoutMs = 500, schedule = seeded(`batch ${seed}`) } = {}) {
  const tag = uniqueTitle("").trim();
  const dir = folder();
  const rows = rowsFor(tag);
  for (const { paths, files } of rows) writeFiles(path.join(dir, paths), files);
  const proxy = await startProxy(server.url);
  const roll = dice("order", seed);
  const log = [];
  let stateDir = folder();

  async function run(number) {
    const isBad = number <= BAD_RUNS;
    const interruption = new AbortController();
    let isDown = false;
    const controls = {
      number,
      interrupt: () => setTimeout(() => interruption.abort(), 2),
      takeLineDown() {
        isDown = true;
      },
    };
    proxy.rule = (request) => {
      log.push(request);
      return isDown ? { cut: true } : isBad && schedule(request, controls);
    };
    log.push(`run ${number}`);
    rows.push(...rows.splice(0, Math.floor(roll() * rows.length)));
    const cells = rows.map(({ key, paths, title }) => [key, paths, title]);
    writeFiles(dir, { "table.csv": await toCsv([["key", "paths", "title"], ...cells]) });
    const client = server.client({ url: proxy.url, stateDir, ...(isBad && { timeoutMs }) });
    const options = { table: path.join(dir, "table.csv"), meta: SHARED, publish: true, signal: interruption.signal };
    const result = await client.batch(options).catch((error) => ({ rows: [{ error }] }));
    await proxy.idle();
    const errors = result.rows.flatMap(({ error }) => error ?? []);
    log.push(...errors.map(({ code, message }) => `failed: ${code}: ${message}`));
    const unexpected = errors.find((error) => !isBad || !isWorthAnotherRun(error));
    if (unexpected) throw unexpected;
    return errors.length === 0 ? result.rows : undefined;
  }

  try {
    let results;
    for (let number = 1; !results; number++) {
      if (seed % 2 === 0) {
        stateDir = folder();
        rmSync(path.join(dir, "table.results.csv"), { force: true });
      }
      results = await run(number);
    }
    await expectOneRecordEach(wire(server), tag, rows, results);
  } catch (error) {
    const describe = (entry) =>
      typeof entry === "string"
        ? entry
        : `  ${stepOf(entry)} ${entry.status ?? "-"} ${Object.keys(entry.action ?? {})}`;
    error.message += `\n\n${log.map(describe).join("\n")}`;
    throw error;
  } finally {
    await proxy.close();
  }
}
