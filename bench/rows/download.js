// The rows about downloading from S3, and about pinned files.
import { createHash } from "node:crypto";
import { createReadStream, truncateSync, writeFileSync } from "node:fs";
import path from "node:path";
import { CAPPED, cellsOf, duration, GiB, leadOver, MiB, race, size, times } from "../race.js";
import { curlDownload, nrpCmdDownload, repo, repoDownload } from "../tools.js";

async function capped(lab, bytes) {
  const files = await lab.files(1, lab.scaled(bytes));
  const line = await lab.line(CAPPED, lab.s3);
  const { used: results } = await lab.trial(files, lab.directTo(lab.s3), repo(), async (id) => {
    await lab.serverHasHashed(lab.s3, id);
    const trial = (tool) => () => lab.downloadTrial(id, files, line, tool);
    return race(lab, { repo: trial(repoDownload), "nrp-cmd": trial(nrpCmdDownload) }, { curl: trial(curlDownload) });
  });
  const [overNrp, overCurl] = [leadOver(results, "nrp-cmd"), leadOver(results, "curl")];
  return {
    work: `Download ${size(files[0].size)} from S3, 20 MiB/s a connection`,
    cells: cellsOf(results),
    target: "ahead of nrp-cmd; 4× curl",
    met: overNrp > 1 && overCurl >= 4,
    found: `${times(overNrp)} nrp-cmd, ${times(overCurl)} curl`,
  };
}

/** The file is sparse, which a run that does not read it cannot tell. The first run reads it, and is not timed. */
async function warmFetch(lab) {
  const [project, bytes] = [lab.folder(), lab.scaled(10 * GiB)];
  const file = path.join(project, "zeros.bin");
  writeFileSync(file, "");
  truncateSync(file, bytes);
  const files = [{ name: "zeros.bin", size: bytes, checksum: "", sha256: await sha256Of(file) }];
  const pin = { folder: ".", server: "http://127.0.0.1:1", id: "1", conceptId: "0", files };
  writeFileSync(path.join(project, "repo.lock"), JSON.stringify({ format: 1, records: [pin] }));
  const command = [process.execPath, [lab.bin, "fetch"], { HOME: lab.folder() }, project];
  await lab.run(...command);
  const { repo: result } = await race(lab, { repo: () => lab.runWhenQuiet(...command) });
  return {
    work: `\`repo fetch\` with ${size(bytes)} in place, and no server`,
    cells: { repo: duration(result) },
    target: "1 s",
    met: result.seconds < 1,
    found: `${result.seconds.toFixed(2)} s`,
  };
}

async function sha256Of(file) {
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(file, { highWaterMark: MiB })) hash.update(chunk);
  return hash.digest("hex");
}

/** The member comes first in the zip, as far from its directory as it can be. */
async function zipMember(lab) {
  const [big] = await lab.files(1, lab.scaled(GiB));
  const dir = path.dirname(big.path);
  writeFileSync(path.join(dir, "a.csv"), "hour,level\n");
  const line = await lab.line({}, lab.s3);
  let zip;
  const upload = async (bench) => {
    const result = await repo("--zip")({ ...bench, dir, run: bench.runUntimed });
    [zip] = result.deposited;
    return result;
  };
  const { used: result } = await lab.trial([], lab.directTo(lab.s3), upload, async (id) => {
    await lab.serverHasHashed(lab.s3, id);
    const run = (...args) =>
      lab.runWhenQuiet(process.execPath, [lab.bin, "cat", id, zip.key, ...args], lab.envFor(line));
    const { members } = JSON.parse((await run("--members", "--json")).stdout);
    const readMember = async () => {
      line.requests.length = 0;
      const outcome = await run("--member", members.find(({ key }) => key.endsWith("a.csv")).key);
      if (outcome.stdout !== "hour,level\n") throw new Error("The member is not what was packed.");
      return outcome;
    };
    return (await race(lab, { repo: readMember })).repo;
  });
  const bytesAskedFor = ({ headers: { range = "bytes=0-" } }) => {
    const [from, to] = range.slice("bytes=".length).split("-");
    return (to ? Number(to) + 1 : zip.size) - Number(from);
  };
  const bytes = line.requests.filter(({ store }) => store).reduce((sum, request) => sum + bytesAskedFor(request), 0);
  return {
    work: `One member of a ${size(zip.size)} zip on S3`,
    cells: { repo: duration(result) },
    target: "5 MiB read",
    met: bytes > 0 && bytes <= 5 * MiB,
    found: `${size(bytes)} read`,
  };
}

export const rows = {
  "warm-fetch": warmFetch,
  "zip-member": zipMember,
  "download-256": (lab) => capped(lab, 256 * MiB),
  "download-1024": (lab) => capped(lab, GiB),
};
