// The rows about `repo batch`. They publish, so their records stay on the test server until it is reset.
import { createHash, randomBytes, randomUUID } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { call } from "../api.js";
import { describeSpent } from "../processor.js";

const FILES_IN_A_ROW = 3;
const SHARED = {
  creators: [{ person_or_org: { type: "organizational", name: "Coastal Observatory" } }],
  resource_type: { id: "dataset" },
  publication_date: "2024-03-01",
  publisher: "Test",
};

const inBench = (name) => path.join(import.meta.dirname, "..", name);

/** A new folder with a table of so many rows, each of three 1 kB files. The bare loop gets the same rows as JSON. */
function makeTable(lab, size) {
  const dir = lab.folder();
  const tag = `bench${randomUUID().slice(0, 8)}`;
  const rows = Array.from({ length: size }, (_, index) => {
    const name = `station${index + 1}`;
    mkdirSync(path.join(dir, name));
    const paths = Array.from({ length: FILES_IN_A_ROW }, (_, n) => path.join(dir, name, `part-${n}.bin`));
    for (const file of paths) writeFileSync(file, randomBytes(1000));
    return { name, paths, metadata: { ...SHARED, title: `${tag} ${name}` } };
  });
  const [csv, meta, json] = ["table.csv", "shared.json", "rows.json"].map((name) => path.join(dir, name));
  writeFileSync(csv, ["paths,title", ...rows.map(({ name, metadata }) => `${name},${metadata.title}`)].join("\n"));
  writeFileSync(meta, JSON.stringify({ metadata: SHARED }));
  writeFileSync(json, JSON.stringify(rows));
  return { dir, rows, json, command: [lab.bin, "batch", csv, "--meta", meta, "--publish", "--json"] };
}

/** Reads every record back, and compares its title and its checksums with the row's. */
async function assertPublished({ url, token }, table, stdout) {
  const { rows } = JSON.parse(stdout);
  for (const [index, { paths, metadata }] of table.rows.entries()) {
    const record = await (await call(token, "GET", `${url}/api/records/${rows[index].id}`)).json();
    const isWhole = (file) =>
      record.files.entries[path.basename(file)]?.checksum ===
      `md5:${createHash("md5").update(readFileSync(file)).digest("hex")}`;
    if (record.metadata.title !== metadata.title || !paths.every(isWhole))
      throw new Error(`Row ${index + 2} is wrong.`);
  }
}

function assertUnchanged(stdout) {
  if (JSON.parse(stdout).rows.some(({ outcome }) => outcome !== "unchanged"))
    throw new Error("The second run changed a row.");
}

/** One run of each, whatever `--runs` says: each is an average over hundreds of records already. */
async function batch(lab) {
  const size = lab.scaled(300);
  const line = await lab.line({ delay: 50 });
  const env = lab.envFor(line);
  const measure = async (name, args) => {
    line.requests.length = 0;
    const result = await lab.runWhenQuiet(process.execPath, args, env);
    console.error(`${name}: ${result.seconds.toFixed(1)} s; ${describeSpent(result.spent)}`);
    return { ...result, perRow: line.requests.length / size };
  };
  const loop = await measure("bare loop", [inBench("batch-loop.js"), makeTable(lab, size).json]);
  const table = makeTable(lab, size);
  const first = await measure("repo", table.command);
  await assertPublished({ url: lab.direct.url, token: lab.token }, table, first.stdout);
  const again = await measure("repo again", table.command);
  assertUnchanged(again.stdout);

  const describe = ({ seconds, perRow }) => `${seconds.toFixed(1)} s, ${perRow.toFixed(2)} requests a row`;
  const ratio = first.seconds / loop.seconds;
  return {
    work: `${size} rows of 3 small files, published, 50 ms added`,
    cells: { repo: `${describe(first)}; again: ${describe(again)}` },
    target: "13 requests a row and 1.25× a bare loop; again: 1 request a row",
    met: first.perRow <= 13 && ratio <= 1.25 && again.perRow <= 1,
    found: `${ratio.toFixed(2)}× the loop's ${loop.seconds.toFixed(1)} s`,
  };
}

/** The practice repository runs in a process of its own, so that its memory is not counted. */
async function publishOnPractice(lab, size) {
  const server = await lab.practice();
  const table = makeTable(lab, size);
  const report = path.join(table.dir, "probe.json");
  const env = { HOME: lab.folder(), INVENIO_URL: server.url, INVENIO_TOKEN: server.token, BENCH_PROBE: report };
  const { stdout, seconds } = await lab.run(process.execPath, ["--import", inBench("probe.js"), ...table.command], env);
  await assertPublished(server, table, stdout);
  return { size, seconds, peak: JSON.parse(readFileSync(report, "utf8")).peak };
}

async function batchGrowth(lab) {
  const small = await publishOnPractice(lab, lab.scaled(300));
  const large = await publishOnPractice(lab, lab.scaled(3000));
  const describe = ({ seconds, peak }) => `${seconds.toFixed(1)} s and ${Math.round(peak / 2 ** 20)} MiB`;
  const [time, memory] = [large.seconds / small.seconds, large.peak / small.peak];
  return {
    work: `${small.size} and ${large.size} rows, published on the practice repository`,
    cells: { repo: `${describe(small)}; ${describe(large)}` },
    target: "ten times the rows in at most 12× the time and 10× the memory",
    met: time <= 12 && memory <= 10,
    found: `${time.toFixed(1)}× the time, ${memory.toFixed(1)}× the memory`,
  };
}

export const rows = { batch, "batch-growth": batchGrowth };
