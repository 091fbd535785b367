// The rows about memory and start-up time.
import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { duration, GiB, median, race, size, times } from "../race.js";
import { repo, repoDownload } from "../tools.js";

const MAX_MEGABYTES = 150;

/** A run whose memory counts, and not its time, need not wait for a quiet machine. */
const forMemory = (bench) => ({ ...bench, probe: true, run: bench.runUntimed });

function memoryRow(work, results) {
  const megabytes = results.map(({ peak }) => Math.round(peak / 1e6));
  return {
    work: `Peak memory, ${work}`,
    cells: { repo: megabytes.map((peak) => `${peak} MB`).join(" and ") },
    target: `${MAX_MEGABYTES} MB`,
    met: Math.max(...megabytes) <= MAX_MEGABYTES,
    found: `${Math.max(...megabytes)} MB`,
  };
}

/** It goes to S3 and back over TLS, since that is where the most connections and buffers are used. */
async function memory(lab) {
  const files = await lab.files(1, lab.scaled(10 * GiB));
  const line = await lab.line({}, lab.s3);
  const upload = async (bench) => {
    // 10 GiB is past the quota that `repo` assumes.
    await bench.runUntimed(process.execPath, [lab.bin, "profile", "add", "bench", bench.url, "--max-storage", "20GB"]);
    return repo()(forMemory(bench));
  };
  const download = (id) => lab.downloadTrial(id, files, line, (bench) => repoDownload(forMemory(bench)));
  const up = await lab.trial(files, line, upload, download);
  return memoryRow(`${size(files[0].size)} up to S3 and down again`, [up, up.used]);
}

async function memoryOfZip(lab) {
  const count = lab.scaled(100_000);
  const dir = path.join(lab.folder(), "readings");
  for (let n = 0; n < count; n++) {
    const station = path.join(dir, `station-${Math.floor(n / 1000)}`);
    if (n % 1000 === 0) mkdirSync(station, { recursive: true });
    writeFileSync(path.join(station, `reading-${n}.csv`), `${n},`.repeat(40));
  }
  const result = await lab.trial([], lab.direct, async (bench) => {
    const { id, deposited, ...measured } = await repo("--zip")({ ...forMemory(bench), dir });
    // The archive is read back, and compared with the digest that `repo` worked out as it sent it.
    return { id, ...measured, files: deposited.map(({ key, checksum }) => ({ key, md5: checksum.slice(4) })) };
  });
  return memoryRow(`${count.toLocaleString("en")} files with \`--zip\``, [result]);
}

/** The median seconds of `repo ARGS` and of an empty Node program, run in turns. */
async function startUp(lab, args) {
  const samples = { node: [], repo: [] };
  const env = { HOME: lab.folder() };
  for (let run = 0; run < 10 * lab.runs; run++) {
    samples.node.push((await lab.run(process.execPath, ["-e", "0"], env)).seconds);
    samples.repo.push((await lab.run(process.execPath, [lab.bin, ...args], env)).seconds);
  }
  const [bare, ours] = [median(samples.node), median(samples.repo)];
  const ms = (seconds) => `${(seconds * 1000).toFixed(0)} ms`;
  return { ratio: ours / bare, cells: { repo: ms(ours) }, found: `${times(ours / bare)} Node's ${ms(bare)}` };
}

async function check(lab) {
  const meta = path.join(lab.folder(), "record.yaml");
  const lines = [
    "title: Tide gauge readings",
    "type: dataset",
    "creators:",
    "  - name: Carberry, Josiah",
    "publisher: Test",
  ];
  writeFileSync(meta, `${lines.join("\n")}\n`);
  const { ratio, cells, found } = await startUp(lab, ["check", "--meta", meta]);
  return { work: "`repo check` on a file of five lines", cells, target: "5× `node -e 0`", met: ratio <= 5, found };
}

async function checkManyCreators(lab) {
  const count = lab.scaled(3000);
  const creator = (n) => `  - name: Carberry${n}, Josiah\n    affiliation: Institute ${n % 50}\n`;
  const creators = Array.from({ length: count }, (_, n) => creator(n)).join("");
  const meta = path.join(lab.folder(), "record.yaml");
  writeFileSync(meta, `title: Tide gauge readings\ntype: dataset\npublisher: Test\ncreators:\n${creators}`);
  const run = () => lab.run(process.execPath, [lab.bin, "check", "--meta", meta], { HOME: lab.folder() });
  const { repo: result } = await race(lab, { repo: run });
  return {
    work: `\`repo check\` on ${count.toLocaleString("en")} creators`,
    cells: { repo: duration(result) },
    target: "3 s",
    met: result.seconds <= 3,
    found: `${result.seconds.toFixed(1)} s`,
  };
}

async function help(lab) {
  const { ratio, cells, found } = await startUp(lab, ["--help"]);
  const tracer = path.join(import.meta.dirname, "..", "..", "test", "support", "trace-imports.js");
  const imports = (await lab.run(process.execPath, ["--import", tracer, lab.bin, "--help"])).stderr.split("\n");
  if (!imports.some((name) => name.startsWith("./run-"))) throw new Error("The tracer does not see what is imported.");
  const loadsScreens = imports.some((name) => /^(react|ink)\b/.test(name));
  return {
    work: "`repo --help`",
    cells,
    target: "2× `node -e 0`; no React or Ink",
    met: ratio <= 2 && !loadsScreens,
    found: `${found}; ${loadsScreens ? "React or Ink" : "neither"} loaded`,
  };
}

export const rows = { check, "check-creators": checkManyCreators, help, memory, "memory-zip": memoryOfZip };
