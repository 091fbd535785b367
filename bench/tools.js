// Each tool deposits a trial's files as a new draft, and gives the draft's `id` and the `seconds` that it took.
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { draftWithKeys, filesOf } from "./api.js";

const here = (name) => path.join(import.meta.dirname, name);
const pathsOf = ({ files }) => files.map((file) => file.path);

export const repo =
  (...flags) =>
  async ({ run, bin, files, meta, home, probe }) => {
    const deposit = [bin, "deposit", path.dirname(files[0].path), "--meta", meta, "--json", ...flags];
    const report = path.join(home, "probe.json");
    const preload = probe ? ["--import", here("probe.js")] : [];
    const { stdout, seconds } = await run(process.execPath, [...preload, ...deposit], { BENCH_PROBE: report });
    return { id: JSON.parse(stdout).id, seconds, ...(probe && JSON.parse(readFileSync(report, "utf8"))) };
  };

/** One process sends and commits each file in turn. The draft is made for it, off the clock. */
export async function curl({ run, url, direct, token, files, record, home }) {
  const keys = files.map(({ key }) => key);
  const id = await draftWithKeys(token, direct, record, keys);
  const common = ["fail", "silent", "show-error", `header "Authorization: Bearer ${token}"`, 'header "Expect:"'];
  const requests = files.flatMap((file) => [
    [
      `url "${filesOf(url, id)}/${file.key}/content"`,
      `upload-file ${JSON.stringify(file.path)}`,
      'header "Content-Type: application/octet-stream"',
    ],
    [`url "${filesOf(url, id)}/${file.key}/commit"`, "request POST"],
  ]);
  const config = path.join(home, "curl.txt");
  writeFileSync(config, requests.map((lines) => [...common, ...lines].join("\n")).join("\nnext\n"));
  return { id, seconds: (await run("curl", ["--fail-early", "--config", config])).seconds };
}

export async function nrpCmd({ run, peers, url, token, files, record, home, requests }) {
  const program = path.join(peers, "nrp-cmd");
  await run(program, ["add", "repository", url, "bench", "--token", token, "--default", "--no-launch-browser"]);
  requests.length = 0;
  const output = path.join(home, "created.json");
  const pairs = files.flatMap((file) => [file.path, "{}"]);
  const { seconds } = await run(program, [
    "create",
    "record",
    JSON.stringify(record),
    ...pairs,
    "--no-progress",
    "-f",
    "json",
    "-o",
    output,
  ]);
  return { id: JSON.parse(readFileSync(output, "utf8")).id, seconds };
}

async function script(trial, program, name) {
  const { stdout, seconds } = await trial.run(program, [here(name), trial.meta, ...pathsOf(trial)]);
  return { id: stdout.trim(), seconds };
}

export const inveniordmPy = (trial) => script(trial, path.join(trial.peers, "python"), "with_inveniordm_py.py");

export const bareLoop = (trial) => script(trial, process.execPath, "loop.js");
