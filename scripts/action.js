// The deposit step of action.yml: turns its inputs into arguments of `repo release`, and the result into outputs. No shell is involved.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, existsSync, readdirSync } from "node:fs";
import path from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import picomatch from "picomatch";

const { env } = process;
const BIN = fileURLToPath(new URL("../dist/bin.js", import.meta.url));
const OUTPUTS = ["id", "concept_id", "status", "outcome", "doi", "concept_doi", "url"];

const lines = (input = "") =>
  input
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

/** Prints a workflow command, which the run's summary shows. */
function annotate(level, message, { file, line } = {}) {
  const place = file ? ` file=${file.replace(/[%\r\n:,]/g, encodeURIComponent)},line=${line ?? 1}` : "";
  console.log(`::${level}${place}::${message.replace(/[%\r\n]/g, encodeURIComponent)}`);
}

function fail(message, code = 2) {
  annotate("error", message);
  process.exit(code);
}

/**
 * The names in a folder, and with `deep` those below it. This does not use Node's own recursive listing, which would
 * follow a link out of the folder.
 */
function namesIn(dir, deep) {
  return readdirSync(dir, { withFileTypes: true }).flatMap((entry) => {
    const below = deep && entry.isDirectory() ? namesIn(path.join(dir, entry.name), deep) : [];
    return [entry.name, ...below.map((name) => path.join(entry.name, name))];
  });
}

/** The files that a pattern matches. What matches nothing is passed on, for `repo` to name as missing. */
function expand(pattern) {
  const { base, glob } = picomatch.scan(pattern);
  if (!glob || existsSync(pattern) || !existsSync(base || ".")) return [pattern];
  const matches = picomatch(glob, { windows: path.sep === "\\" });
  const found = namesIn(base || ".", /\/|\*\*/.test(glob)).filter((name) => matches(name));
  return found.length > 0 ? found.sort().map((name) => path.join(base, name)) : [pattern];
}

// A secret that is not set reaches the action as an empty input, `required` or not.
if (!env.INVENIO_URL?.trim()) fail("The input `url` is empty.");
if (!env.INVENIO_TOKEN?.trim()) fail("The input `token` is empty. Is the secret set?", 3);
if (!env.VERSION?.trim()) fail("The input `version` is empty.");
if (!["true", "false"].includes(env.PUBLISH)) fail("The input `publish` takes true or false.");

const version = env.VERSION.trim();
const record = env.RECORD?.trim();
const paths = lines(env.PATHS).flatMap(expand);
const assets = lines(env.ASSETS).flatMap(expand);
const args = [
  "--checked-out",
  ...lines(env.META).map((file) => `--meta=${file}`),
  ...lines(env.SET).map((pair) => `--set=${pair}`),
  ...(record ? [`--record=${record}`] : []),
  ...(env.PUBLISH === "true" ? ["--publish"] : []),
  ...(paths.length > 0 ? ["--no-archive"] : []),
  ...lines(env.FLAGS),
  ...["--", version, ...paths, ...assets],
];

const child = spawn(process.execPath, [BIN, "release", "--json", ...args], { stdio: ["ignore", "pipe", "inherit"] });
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => child.kill(signal));
const [printed, [code]] = await Promise.all([text(child.stdout), once(child, "close")]);
if (!printed.startsWith("{")) fail("`repo release` ended without a result.", code || 1);
const result = JSON.parse(printed);
if (result.error) {
  const { message, hint = "", problems = [] } = result.error;
  for (const problem of problems)
    annotate(
      problem.note ? "notice" : problem.severity,
      [problem.field, problem.message].filter(Boolean).join(": "),
      problem,
    );
  fail(`${message} ${hint}`.trim(), code);
}

const oneLine = (value) => String(value ?? "").replace(/[\r\n]/g, " ");
appendFileSync(env.GITHUB_OUTPUT, OUTPUTS.map((name) => `${name}=${oneLine(result[name])}\n`).join(""));
if (result.dry_run)
  console.log(`This was a dry run, whose outcome would be ${result.outcome}. The job's summary has the plan.`);
else console.log(`${result.outcome}, ${result.status}: ${oneLine(result.url)}`);
if (!record && result.id)
  annotate("notice", `Set the input \`record\` to ${result.id}, so that later releases become its versions.`);
