// Installs the last commit as a stranger would, in a temporary folder, and tries what was installed.
// The checkout is only read. Needs git, micromamba for Bun and Deno, and python3, which makes the terminal for `repo edit`.
// It uses the npm that is on the path. With --pipelines, it tries only the installs of the CI examples.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { parse } from "yaml";
import { startTerminal } from "../test/support/pseudo-terminal.js";

const root = realpathSync(mkdtempSync(path.join(tmpdir(), "rdm-repo-install-")));
const clone = path.join(root, "clone");
const gitUrl = `git+${pathToFileURL(clone)}`;
const tool = (name) => path.join(clone, "node_modules", ".bin", name);

// `npm run` names this checkout in variables and on the path, and a user's server must stay out of it.
for (const name of Object.keys(process.env)) {
  if (/^(INVENIO_|npm_(package|lifecycle|config_(local_prefix|prefix|engine)))/.test(name)) delete process.env[name];
}
process.env.PATH = process.env.PATH.split(path.delimiter)
  .filter((dir) => !dir.includes("node_modules"))
  .join(path.delimiter);
Object.assign(process.env, { npm_config_audit: "false", npm_config_fund: "false", npm_config_prefer_offline: "true" });

function run(cwd, program, ...args) {
  const { status, stdout, stderr, error } = spawnSync(program, args, { cwd, encoding: "utf8" });
  assert.equal(status, 0, `${program} ${args.join(" ")} failed:\n${error ?? stdout + stderr}`);
  return stdout;
}

async function step(name, work) {
  console.log(`- ${name}`);
  const dir = mkdtempSync(path.join(root, "step-"));
  Object.assign(process.env, { XDG_CONFIG_HOME: path.join(dir, "config"), XDG_STATE_HOME: path.join(dir, "state") });
  return work(dir);
}

async function tryCommands(dir, binDir) {
  const repo = path.join(binDir, "repo");
  cpSync(path.join(clone, "examples"), path.join(dir, "examples"), { recursive: true });
  assert.equal(run(dir, path.join(binDir, "rdm-repo"), "--version"), run(dir, repo, "--version"));
  const deposit = ["deposit", "examples/data", "--meta", "examples/record.yaml", "--practice", "--publish", "--json"];
  const { status, files } = JSON.parse(run(dir, repo, ...deposit));
  assert.deepEqual([status, files.length], ["published", 4]);

  const editor = startTerminal([repo, "edit", "examples/record.yaml"], { cwd: dir });
  try {
    await editor.see("Tide gauge readings");
    await editor.press("\u0003");
    assert.deepEqual(await editor.exited, { code: 0, restored: true });
  } finally {
    await editor.close();
  }
}

/** Compiles the example programs, and one that fails to compile wherever a type has decayed to `any`. */
function tryLibrary(dir) {
  mkdirSync(path.join(dir, "src"));
  cpSync(path.join(clone, "scripts", "typed-use.ts"), path.join(dir, "src", "typed-use.ts"));
  const programs = readdirSync(path.join(dir, "examples", "sdk")).map((name) => path.join("examples", "sdk", name));
  const compilerOptions = {
    strict: true,
    skipLibCheck: false,
    checkJs: true,
    types: ["node"],
    rootDir: ".",
    outDir: "out",
  };
  const target = { module: "nodenext", target: "es2023", lib: ["es2023"] };
  const config = { compilerOptions: { ...compilerOptions, ...target }, files: ["src/typed-use.ts", ...programs] };
  writeFileSync(path.join(dir, "tsconfig.json"), JSON.stringify(config));
  run(dir, tool("tsc"));
  assert.match(run(dir, process.execPath, "out/src/typed-use.js"), /^10\.\d+\/\S+\n$/);
  for (const program of programs) run(dir, process.execPath, program);
}

const SMALL_DEPOSIT = `
  const { INVENIO_URL: url, INVENIO_TOKEN: token } = process.env;
  const meta = { title: "From elsewhere", type: "dataset", creators: [{ organization: "Observatory" }], publisher: "Test" };
  createClient({ url, token })
    .deposit({ meta, paths: ["examples/data"], new: true, publish: true })
    .then(({ status }) => console.log(status));`;

/** Makes a small deposit under Bun and Deno, through `require()`, and from a bundle. */
async function tryOtherRuntimes(dir) {
  const programs = {
    "imports.js": `import { createClient } from "rdm-repo";${SMALL_DEPOSIT}`,
    "requires.cjs": `const { createClient } = require("rdm-repo");${SMALL_DEPOSIT}`,
  };
  for (const [name, text] of Object.entries(programs)) writeFileSync(path.join(dir, name), text);
  const runtimes = path.join(root, "runtimes");
  run(dir, "micromamba", "create", "--yes", "--quiet", "--prefix", runtimes, "--channel", "conda-forge", "bun", "deno");
  run(dir, tool("esbuild"), "imports.js", "--bundle", "--platform=node", "--outfile=bundle.cjs", "--log-level=error");
  const bin = path.join(dir, "node_modules", ".bin", "repo");
  const server = spawn(bin, ["practice", "--port", "0"], { stdio: ["ignore", "pipe", "ignore"] });
  try {
    const settings = String((await once(server.stdout, "data"))[0]).match(/INVENIO_\w+=\S+/g);
    for (const command of [
      [path.join(runtimes, "bin", "bun"), "imports.js"],
      [path.join(runtimes, "bin", "deno"), "run", "--allow-all", "imports.js"],
      [process.execPath, "requires.cjs"],
      [process.execPath, "bundle.cjs"],
    ]) {
      assert.equal(run(dir, "env", ...settings, ...command), "published\n");
    }
  } finally {
    server.kill();
  }
}

/** Serves a file on loopback, from a process of its own since the installs block this one. */
async function serve(file) {
  const program = `const server = require("http").createServer((_, answer) => answer.end(fs.readFileSync(process.argv[1])));
    server.listen(0, "127.0.0.1", () => console.log(server.address().port));`;
  const child = spawn(process.execPath, ["-e", program, file], { stdio: ["ignore", "pipe", "inherit"] });
  const [port] = await once(child.stdout, "data");
  return { url: `http://127.0.0.1:${Number(port)}/rdm-repo.tgz`, close: () => child.kill() };
}

const yamlAt = (...parts) => parse(readFileSync(path.join(clone, ...parts), "utf8"));

async function tryPipelines(tarball) {
  await step("the GitHub action's install step builds the program", (dir) => {
    run(dir, "git", "clone", "--quiet", clone, "action");
    const install = yamlAt("action.yml").runs.steps.find(({ id }) => id === "install").run;
    run(dir, "env", `GITHUB_ACTION_PATH=${path.join(dir, "action")}`, "NODE_ENV=production", "bash", "-ec", install);
    run(dir, process.execPath, "action/dist/bin.js", "--version");
  });
  const install = yamlAt("examples", "ci", "gitlab.yml").archive.script.find((line) => line.startsWith("npm install"));
  const server = await serve(tarball);
  try {
    for (const [source, spec] of Object.entries({ "a tarball's address": server.url, "a git URL": gitUrl })) {
      await step(`the GitLab job installs from ${source}`, (dir) => {
        run(dir, "env", `work=${dir}`, `RDM_REPO_PACKAGE=${spec}`, "bash", "-ec", install);
        run(dir, path.join(dir, "node_modules", ".bin", "repo"), "--version");
      });
    }
  } finally {
    server.close();
  }
}

async function tryUsersInstalls(tarball) {
  for (const [source, spec] of Object.entries({ tarball: [tarball], "git URL": ["--allow-git=root", gitUrl] })) {
    await step(`from the ${source}, globally`, (dir) => {
      run(dir, "npm", "install", "--global", "--prefix", path.join(dir, "global"), ...spec);
      return tryCommands(dir, path.join(dir, "global", "bin"));
    });
    await step(`from the ${source}, as a dependency`, async (dir) => {
      writeFileSync(path.join(dir, "package.json"), '{ "type": "module", "private": true }');
      run(dir, "npm", "install", "--engine-strict", ...spec, "@types/node@20");
      await tryCommands(dir, path.join(dir, "node_modules", ".bin"));
      tryLibrary(dir);
      if (source === "tarball") await tryOtherRuntimes(dir);
    });
  }
  await step("from the clone, globally", (dir) => {
    run(clone, "npm", "install", "--global", "--prefix", path.join(dir, "global"), ".");
    run(dir, path.join(dir, "global", "bin", "repo"), "--version");
  });
}

try {
  console.log(`npm ${run(root, "npm", "--version").trim()} on Node ${process.versions.node}`);
  await step("a fresh clone installs and runs the demo", () => {
    run(root, "git", "clone", "--quiet", fileURLToPath(new URL("..", import.meta.url)), clone);
    run(clone, "npm", "ci");
    assert.match(run(clone, "npm", "run", "demo"), /10\.\d+\//);
  });
  const tarball = await step("the tarball passes publint and are-the-types-wrong", (dir) => {
    run(clone, "npm", "pack", "--pack-destination", dir);
    const file = path.join(
      dir,
      readdirSync(dir).find((name) => name.endsWith(".tgz")),
    );
    run(dir, tool("publint"), "run", "--strict", file);
    run(dir, tool("attw"), "--profile", "esm-only", file);
    return file;
  });
  await tryPipelines(tarball);
  if (!process.argv.includes("--pipelines")) await tryUsersInstalls(tarball);
  console.log("Every way of installing works.");
} finally {
  rmSync(root, { recursive: true, force: true });
}
