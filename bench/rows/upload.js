// The rows about uploading.
import { setTimeout as sleep } from "node:timers/promises";
import { call } from "../api.js";
import { CAPPED, cellsOf, duration, GiB, leadOver, MiB, race, size, times } from "../race.js";
import { bareLoop, bareParts, curl, curlToBucket, inveniordmPy, nrpCmd, repo } from "../tools.js";

/** For each tool, a function that deposits these files over this line. */
function trials(lab, files, line, tools) {
  return Object.fromEntries(Object.entries(tools).map(([name, tool]) => [name, () => lab.trial(files, line, tool)]));
}

const bytesPut = ({ requests }) => requests.reduce((sum, { method, bytes }) => sum + (method === "PUT" ? bytes : 0), 0);

async function stream(lab) {
  const files = await lab.files(1, lab.scaled(GiB));
  const tools = { repo: repo("--transfer", "single"), curl };
  const once = { "inveniordm-py": inveniordmPy };
  const results = await race(lab, trials(lab, files, lab.direct, tools), trials(lab, files, lab.direct, once));
  return {
    work: `Upload ${size(files[0].size)}, one stream`,
    cells: cellsOf(results),
    target: "0.85× `curl -T`",
    met: leadOver(results, "curl") >= 0.85,
    found: `${times(leadOver(results, "curl"))} curl`,
  };
}

/** One file over a line that carries `rate` bytes a second on each connection. `lead` is the target, over nrp-cmd. */
async function capped(lab, { bytes, rate = CAPPED.rate, lead }) {
  const files = await lab.files(1, lab.scaled(bytes));
  const line = await lab.line({ rate });
  const results = await race(
    lab,
    trials(lab, files, line, { repo: repo(), "nrp-cmd": nrpCmd, "bare loop": bareParts }),
  );
  return {
    work: `Upload ${size(files[0].size)}, ${size(rate)}/s a connection`,
    cells: cellsOf(results),
    target: `${times(lead)} nrp-cmd`,
    met: leadOver(results, "nrp-cmd") >= lead,
    found: `${times(leadOver(results, "nrp-cmd"))} nrp-cmd`,
  };
}

/** Our own processor time, against that of a Node process which only reads and hashes the same file. */
async function processorTime(lab) {
  const files = await lab.files(1, lab.scaled(GiB));
  const line = await lab.line(CAPPED);
  const byProcessor = (result) => ({ ...result, seconds: result.spent.tool });
  const results = await race(lab, {
    repo: () => lab.trial(files, line, repo()).then(byProcessor),
    md5: () =>
      lab.runWhenQuiet(process.execPath, [`${import.meta.dirname}/../md5.js`, files[0].path]).then(byProcessor),
  });
  const passes = 1 / leadOver(results, "md5");
  return {
    work: `Processor time for ${size(files[0].size)} in parts`,
    cells: { repo: duration(results.repo) },
    target: "2.3× one MD5 pass",
    met: passes <= 2.3,
    found: `${times(passes)} the ${duration(results.md5)} of one pass`,
  };
}

/** The usual rule against fixed numbers of connections. Only three leave a slot free on every server. */
async function connections(lab) {
  const files = await lab.files(1, lab.scaled(256 * MiB));
  const fixed = [3, 8].map((count) => [`${count} connections`, repo("--connections", String(count))]);
  const line = await lab.line({ rate: 8 * MiB });
  const results = await race(lab, trials(lab, files, line, { repo: repo(), ...Object.fromEntries(fixed) }));
  return {
    work: `Upload ${size(files[0].size)}, 8 MiB/s a connection`,
    cells: { repo: duration(results.repo) },
    target: "10% ahead of three connections",
    met: leadOver(results, "3 connections") > 1.1,
    found: fixed.map(([name]) => `${name} ${duration(results[name])}`).join(", "),
  };
}

const midSizedFiles = (lab) => lab.files(24, lab.scaled(24 * MiB));

async function several(lab) {
  const files = await midSizedFiles(lab);
  const line = await lab.line(CAPPED);
  const rivals = trials(lab, files, line, { repo: repo(), "bare loop": bareParts });
  const results = await race(lab, rivals, trials(lab, files, line, { curl }));
  return {
    work: `Upload 24 files of ${size(files[0].size)}, 20 MiB/s a connection`,
    cells: cellsOf(results),
    target: "4× curl",
    met: leadOver(results, "curl") >= 4,
    found: `${times(leadOver(results, "curl"))} curl`,
  };
}

async function severalWithoutParts(lab) {
  const files = await midSizedFiles(lab);
  const line = await lab.line(CAPPED, await lab.practice("--zenodo"));
  const baseline = trials(lab, files, line, { curl: curlToBucket });
  const results = await race(lab, trials(lab, files, line, { repo: repo() }), baseline);
  const sentTwice = bytesPut(results.repo) - files.length * files[0].size;
  return {
    work: "The same on Zenodo's stand-in, which refuses multipart",
    cells: cellsOf(results),
    target: "0.95× curl; no byte sent twice",
    met: leadOver(results, "curl") >= 0.95 && sentTwice === 0,
    found: `${times(leadOver(results, "curl"))} curl, ${sentTwice} bytes twice`,
  };
}

const smallFiles = (lab) => lab.files(Math.max(lab.scaled(100), 5), 10_000);
const withRequests = (result) => `${duration(result)}, ${result.requests.length} requests`;

async function many(lab) {
  const files = await smallFiles(lab);
  const line = await lab.line({ delay: 50 });
  // One run at each width finds the best loop, which then races.
  const widths = [3, 6, 12];
  const firstRuns = [];
  for (const width of widths) firstRuns.push((await lab.trial(files, line, bareLoop(width))).seconds);
  const bestWidth = widths[firstRuns.indexOf(Math.min(...firstRuns))];
  const results = await race(
    lab,
    trials(lab, files, line, { repo: repo(), "bare loop": bareLoop(bestWidth) }),
    trials(lab, files, line, { curl, "nrp-cmd": nrpCmd, "inveniordm-py": inveniordmPy }),
  );
  const slowdown = 1 / leadOver(results, "bare loop");
  return {
    work: `Upload ${files.length} files of 10 kB, 50 ms added`,
    cells: cellsOf(results, withRequests),
    target: "within 10% of the best bare loop, and 1.4× nrp-cmd",
    met: slowdown <= 1.1 && leadOver(results, "nrp-cmd") >= 1.4,
    found: `${times(slowdown)} the time of the loop with ${bestWidth} at once, ${times(leadOver(results, "nrp-cmd"))} nrp-cmd`,
  };
}

async function manyOnZenodo(lab) {
  const files = await smallFiles(lab);
  const result = await lab.trial(files, await lab.line({ delay: 50 }, await lab.practice("--zenodo")), repo());
  const most = files.length + 12;
  return {
    work: "The same on Zenodo's stand-in",
    cells: { repo: withRequests(result) },
    target: `at most ${most} requests`,
    met: result.requests.length <= most,
    found: `${result.requests.length} requests`,
  };
}

async function again(lab) {
  const files = await smallFiles(lab);
  const line = await lab.line({ delay: 50 });
  const result = await lab.trial(files, line, async (bench) => {
    const first = await repo()({ ...bench, probe: true });
    if (first.hashed < files.length * files[0].size) throw new Error("The probe does not see what is hashed.");
    line.requests.length = 0;
    return repo()({ ...bench, probe: true });
  });
  return {
    work: "The same deposit again",
    cells: { repo: withRequests(result) },
    target: "no file bytes, no hashing, at most 5 requests",
    met: bytesPut(result) === 0 && result.hashed === 0 && result.requests.length <= 5,
    found: `${bytesPut(result)} bytes sent, ${result.hashed} hashed`,
  };
}

/** Searches twice a second as another user until `upload` ends. Gives when each search began, and how long it took. */
async function searchesDuring(upload, server) {
  const began = performance.now();
  const searches = [];
  let over = false;
  const end = () => (over = true);
  upload.then(end, end);
  while (!over) {
    const at = performance.now();
    await (await call(server.otherToken, "GET", `${server.url}/api/records?q=tides&size=1`)).text();
    searches.push({ at: (at - began) / 1000, seconds: (performance.now() - at) / 1000 });
    await sleep(500);
  }
  return searches;
}

async function neighbour(lab) {
  const files = await lab.files(1, lab.scaled(100 * MiB));
  const server = await lab.nginx();
  const result = await lab.trial(files, await lab.line({ rate: MiB }, server), async (bench) => {
    const upload = repo()(bench);
    const searches = await searchesDuring(upload, server);
    return { ...(await upload), searches };
  });
  const slowest = (searches) => Math.max(0, ...searches.map(({ seconds }) => seconds));
  const late = result.searches.filter(({ at, seconds }) => at + seconds >= 10);
  return {
    work: `Upload ${size(files[0].size)} at 1 MiB/s a connection, behind stock nginx and uWSGI`,
    cells: { repo: duration(result) },
    target: "another user's search answers within 3 s, after the first 10 s",
    met: late.length > 0 && slowest(late) <= 3,
    found: `the slowest of ${late.length} took ${slowest(late).toFixed(1)} s (${slowest(result.searches).toFixed(1)} s from the start)`,
  };
}

export const rows = {
  "upload-256": (lab) => capped(lab, { bytes: 256 * MiB, lead: 1.15 }),
  "upload-1024": (lab) => capped(lab, { bytes: GiB, lead: 1 }),
  "upload-slow": (lab) => capped(lab, { bytes: 512 * MiB, rate: 4 * MiB, lead: 1.25 }),
  processor: processorTime,
  connections,
  stream,
  several,
  "several-zenodo": severalWithoutParts,
  many,
  "many-zenodo": manyOnZenodo,
  again,
  neighbour,
};
