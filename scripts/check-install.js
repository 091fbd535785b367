// Installs the last commit as a stranger would, in a temporary folder, and tries what was installed.
// The checkout is only read. Needs git and python3, which makes the terminal for `repo edit`.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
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
    await editor.press("q");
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

try {
  await step("a fresh clone installs and runs the demo", () => {
    run(root, "git", "clone", "--quiet", fileURLToPath(new URL("..", import.meta.url)), clone);
    run(clone, "npm", "ci");
    assert.match(run(clone, "npm", "run", "demo"), /10\.\d+\//);
  });
  await step("the GitHub action's install step builds the program", (dir) => {
    run(dir, "git", "clone", "--quiet", clone, "action");
    const { steps } = parse(readFileSync(path.join(clone, "action.yml"), "utf8")).runs;
    const install = steps.find(({ id }) => id === "install").run;
    run(dir, "env", `GITHUB_ACTION_PATH=${path.join(dir, "action")}`, "NODE_ENV=production", "bash", "-ec", install);
    run(dir, process.execPath, "action/dist/bin.js", "--version");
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
  for (const [source, spec] of Object.entries({ tarball, "git URL": `git+${pathToFileURL(clone)}` })) {
    await step(`from the ${source}, globally`, (dir) => {
      run(dir, "npm", "install", "--global", "--prefix", path.join(dir, "global"), spec);
      return tryCommands(dir, path.join(dir, "global", "bin"));
    });
    await step(`from the ${source}, as a dependency`, async (dir) => {
      writeFileSync(path.join(dir, "package.json"), '{ "type": "module", "private": true }');
      run(dir, "npm", "install", "--engine-strict", spec, "@types/node@20");
      await tryCommands(dir, path.join(dir, "node_modules", ".bin"));
      tryLibrary(dir);
    });
  }
  console.log("Every way of installing works.");
} finally {
  rmSync(root, { recursive: true, force: true });
}
