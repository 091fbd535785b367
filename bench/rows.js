// One function a row of the table. Each gives its work, a cell for each tool, its target and whether that was met.
import path from "node:path";
import { bareLoop, curl, inveniordmPy, nrpCmd, repo } from "./tools.js";

const MiB = 2 ** 20;
const GiB = 2 ** 30;

const size = (bytes) => (bytes >= GiB ? `${+(bytes / GiB).toFixed(1)} GiB` : `${+(bytes / MiB).toFixed(1)} MiB`);
const times = (ratio) => `${ratio.toFixed(2)}×`;
const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

/** Lets the tools take turns, `lab.runs` times, and gives each one's run of median length, with the `range` of all. */
async function race(lab, files, entries) {
  const results = Object.fromEntries(Object.keys(entries).map((name) => [name, []]));
  const order = Object.entries(entries);
  for (let run = 0; run < lab.runs; run++) {
    for (const [name, [tool, line]] of order) {
      const result = await lab.trial(files, line, tool);
      console.error(`${name}: ${result.seconds.toFixed(2)} s`);
      results[name].push(result);
    }
    // The first to write a large file pays for the server's cold page cache.
    order.push(order.shift());
  }
  const middle = (all) => {
    const lengths = all.map(({ seconds }) => seconds);
    return { ...all[lengths.indexOf(median(lengths))], range: [Math.min(...lengths), Math.max(...lengths)] };
  };
  return Object.fromEntries(Object.entries(results).map(([name, all]) => [name, middle(all)]));
}

const everyTool = (line) => ({
  repo: [repo(), line],
  curl: [curl, line],
  "nrp-cmd": [nrpCmd, line],
  "inveniordm-py": [inveniordmPy, line],
});

const cellsOf = (results, describe) =>
  Object.fromEntries(Object.entries(results).map(([name, result]) => [name, describe(result)]));

const duration = ({ seconds, range }) => `${seconds.toFixed(1)} s (${range.map((end) => end.toFixed(1)).join("–")})`;

async function stream(lab) {
  const files = await lab.files(1, lab.scaled(GiB));
  const results = await race(lab, files, {
    ...everyTool(lab.direct),
    repo: [repo("--transfer", "single"), lab.direct],
    "nrp-cmd": [nrpCmd, await lab.line()],
  });
  const cells = cellsOf(results, duration);
  const ratio = results.curl.seconds / results.repo.seconds;
  return {
    work: `${size(files[0].size)}, one stream, direct`,
    cells: { ...cells, "nrp-cmd": `${cells["nrp-cmd"]}, in parts over TLS` },
    target: "0.9× curl's throughput",
    met: ratio >= 0.9,
    found: `${times(ratio)} curl`,
  };
}

async function capped(lab, bytes, timesCurl) {
  const files = await lab.files(1, lab.scaled(bytes));
  const results = await race(lab, files, everyTool(await lab.line({ rate: 20 * MiB })));
  const [overNrp, overCurl] = ["nrp-cmd", "curl"].map((peer) => results[peer].seconds / results.repo.seconds);
  return {
    work: `${size(files[0].size)}, 20 MiB/s a connection`,
    cells: cellsOf(results, duration),
    target: `ahead of nrp-cmd${timesCurl ? `; ${timesCurl}× curl` : ""}`,
    met: overNrp > 1 && overCurl >= (timesCurl ?? 0),
    found: `${times(overNrp)} nrp-cmd, ${times(overCurl)} curl`,
  };
}

const smallFiles = (lab) => lab.files(Math.max(lab.scaled(100), 5), 10_000);

async function many(lab) {
  const files = await smallFiles(lab);
  const line = await lab.line({ delay: 50 });
  const results = await race(lab, files, { ...everyTool(line), loop: [bareLoop, line] });
  const most = 2 * files.length + 8;
  const [overNrp, overLoop] = ["nrp-cmd", "loop"].map((peer) => results[peer].seconds / results.repo.seconds);
  return {
    work: `${files.length} files of 10 kB, 50 ms`,
    cells: cellsOf(results, (result) => `${duration(result)}, ${result.requests.length} requests`),
    target: `at most ${most} requests; 2× nrp-cmd, or within 10% of a bare loop`,
    met: results.repo.requests.length <= most && (overNrp >= 2 || overLoop >= 1 / 1.1),
    found: `${times(overNrp)} nrp-cmd, ${times(overLoop)} the loop (${results.loop.seconds.toFixed(1)} s)`,
  };
}

async function again(lab) {
  const files = await smallFiles(lab);
  const line = await lab.line({ delay: 50 });
  const { seconds, requests, hashed } = await lab.trial(files, line, async (trial) => {
    const first = await repo()({ ...trial, probe: true });
    if (first.hashed < files.length * files[0].size) throw new Error("The probe does not see what is hashed.");
    line.requests.length = 0;
    return repo()({ ...trial, probe: true });
  });
  const sent = requests
    .filter((request) => /\/content\b/.test(request.path))
    .reduce((sum, { bytes }) => sum + bytes, 0);
  return {
    work: "The same deposit again",
    cells: { repo: `${seconds.toFixed(1)} s, ${requests.length} requests` },
    target: "no file bytes, no hashing, at most 5 requests",
    met: sent === 0 && hashed === 0 && requests.length <= 5,
    found: `${sent} bytes sent, ${hashed} hashed`,
  };
}

async function memory(lab) {
  const peaks = [];
  for (const bytes of [GiB, 10 * GiB].map(lab.scaled)) {
    const files = await lab.files(1, bytes);
    const { peak } = await lab.trial(files, lab.direct, async (trial) => {
      // 10 GiB is past the quota that `repo` assumes.
      await trial.run(process.execPath, [lab.bin, "profile", "add", "bench", trial.url, "--max-storage", "20GB"]);
      return repo()({ ...trial, probe: true });
    });
    peaks.push({ bytes, megabytes: peak / 1e6 });
  }
  const most = Math.max(...peaks.map(({ megabytes }) => megabytes));
  return {
    work: `Peak memory, ${peaks.map(({ bytes }) => size(bytes)).join(" and ")}`,
    cells: { repo: peaks.map(({ megabytes }) => `${megabytes.toFixed(0)} MB`).join(" and ") },
    target: "150 MB",
    met: most <= 150,
    found: `${most.toFixed(0)} MB`,
  };
}

async function help(lab) {
  const samples = { node: [], repo: [] };
  for (let run = 0; run < 10 * lab.runs; run++) {
    samples.node.push((await lab.run(process.execPath, ["-e", "0"])).seconds);
    samples.repo.push((await lab.run(process.execPath, [lab.bin, "--help"])).seconds);
  }
  const [bare, ours] = [median(samples.node), median(samples.repo)];
  const tracer = path.join(import.meta.dirname, "..", "test", "support", "trace-imports.js");
  const imports = (await lab.run(process.execPath, ["--import", tracer, lab.bin, "--help"])).stderr.split("\n");
  if (!imports.includes("commander")) throw new Error("The tracer does not see what is imported.");
  const drawn = imports.some((name) => /^(react|ink)\b/.test(name));
  return {
    work: "`repo --help`",
    cells: { repo: `${(ours * 1000).toFixed(0)} ms` },
    target: "2× `node -e 0`; no React or Ink",
    met: ours <= 2 * bare && !drawn,
    found: `${times(ours / bare)} (${(bare * 1000).toFixed(0)} ms); ${drawn ? "React or Ink" : "neither"} loaded`,
  };
}

export const ROWS = {
  stream,
  "capped-256": (lab) => capped(lab, 256 * MiB),
  "capped-1024": (lab) => capped(lab, GiB, 5),
  many,
  again,
  memory,
  help,
};
