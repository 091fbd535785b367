// An uploading tool deposits `files` as a new draft, and gives the draft's `id` and the `seconds` that it took.
// A downloading tool puts the files of the draft `id` into the folder `target`, and gives the `seconds`.
// Both also give the processor time that was `spent`.
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { call, draftWithKeys, filesOf } from "./api.js";

const here = (name) => path.join(import.meta.dirname, name);
const timeOf = ({ seconds, spent }) => ({ seconds, spent });
const pathsOf = ({ files }) => files.map((file) => file.path);

/** Runs `repo`. With `probe`, the result also has its `peak` memory and the bytes that it `hashed`. */
async function runRepo({ run, bin, home, probe }, args) {
  const report = path.join(home, "probe.json");
  const preload = probe ? ["--import", here("probe.js")] : [];
  const { stdout, seconds, spent } = await run(process.execPath, [...preload, bin, ...args, "--json"], {
    BENCH_PROBE: report,
  });
  return { printed: JSON.parse(stdout), seconds, spent, ...(probe && JSON.parse(readFileSync(report, "utf8"))) };
}

export const repo =
  (...flags) =>
  async (bench) => {
    const { files, meta, dir = path.dirname(files[0].path) } = bench;
    const { printed, ...measured } = await runRepo(bench, ["deposit", dir, "--meta", meta, ...flags]);
    return { id: printed.id, deposited: printed.files, ...measured };
  };

export const repoDownload = (bench) => runRepo(bench, ["download", bench.id, bench.target]);

/** Makes these requests in turn with one `curl`, and gives its time. Each is a list of lines of curl's config. */
async function runCurl({ run, token, home }, requests) {
  const common = ["fail", "silent", "show-error", `header "Authorization: Bearer ${token}"`, 'header "Expect:"'];
  const config = path.join(home, "curl.txt");
  writeFileSync(config, requests.map((lines) => [...common, ...lines].join("\n")).join("\nnext\n"));
  return timeOf(await run("curl", ["--fail-early", "--config", config]));
}

function put(url, file) {
  return [
    `url "${url}"`,
    `upload-file ${JSON.stringify(file.path)}`,
    'header "Content-Type: application/octet-stream"',
  ];
}

/** Sends and commits each file in turn. The draft is made for it, off the clock. */
export async function curl(bench) {
  const { url, direct, token, files, record } = bench;
  const id = await draftWithKeys(
    token,
    direct,
    record,
    files.map(({ key }) => key),
  );
  const requests = files.flatMap((file) => [
    put(`${filesOf(url, id)}/${file.key}/content`, file),
    [`url "${filesOf(url, id)}/${file.key}/commit"`, "request POST"],
  ]);
  return { id, ...(await runCurl(bench, requests)) };
}

/** Sends each file to Zenodo's bucket route, as Zenodo's own documentation does. */
export async function curlToBucket(bench) {
  const { url, direct, token, files, record } = bench;
  const { id } = await (await call(token, "POST", `${direct}/api/records`, record)).json();
  const { links } = await (await call(token, "GET", `${direct}/api/deposit/depositions/${id}`)).json();
  const requests = files.map((file) => put(`${links.bucket.replace(direct, url)}/${file.key}`, file));
  return { id: String(id), ...(await runCurl(bench, requests)) };
}

export async function curlDownload(bench) {
  const { url, id, files, target } = bench;
  const requests = files.map(({ key }) => [
    `url "${filesOf(url, id)}/${key}/content"`,
    "location",
    `output ${JSON.stringify(path.join(target, key))}`,
  ]);
  return runCurl(bench, requests);
}

/** Runs nrp-cmd, which downloads into its working folder. The server is made known to it first, off the clock. */
async function runNrpCmd({ run, peers, url, token, requests, target }, args) {
  const program = path.join(peers, "nrp-cmd");
  await run(program, ["add", "repository", url, "bench", "--token", token, "--default", "--no-launch-browser"]);
  requests.length = 0;
  return timeOf(await run(program, [...args, "--no-progress"], {}, target));
}

export async function nrpCmd(bench) {
  const output = path.join(bench.home, "created.json");
  const pairs = bench.files.flatMap((file) => [file.path, "{}"]);
  const args = ["create", "record", JSON.stringify(bench.record), ...pairs, "-f", "json", "-o", output];
  const time = await runNrpCmd(bench, args);
  return { id: JSON.parse(readFileSync(output, "utf8")).id, ...time };
}

export const nrpCmdDownload = (bench) => runNrpCmd(bench, ["download", "files", bench.id, "*", "--draft"]);

async function script(bench, program, name, env) {
  const ran = await bench.run(program, [here(name), bench.meta, ...pathsOf(bench)], env);
  return { id: ran.stdout.trim(), ...timeOf(ran) };
}

export const inveniordmPy = (bench) => script(bench, path.join(bench.peers, "python"), "with_inveniordm_py.py");

export const bareLoop = (atOnce) => (bench) => script(bench, process.execPath, "loop.js", { AT_ONCE: String(atOnce) });

export const bareParts = (bench) => script(bench, process.execPath, "parts-loop.js");
