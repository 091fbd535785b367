// Runs the commands of action.yml and of the GitLab job as their runners would, against the real server.
import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, cpSync, existsSync, readFileSync, symlinkSync } from "node:fs";
import path from "node:path";
import { beforeAll, describe, expect, test, vi } from "vitest";
import { parse } from "yaml";
import { builtBin, PROJECT } from "../support/built.js";
import { repo } from "../support/cli.js";
import { folder, writeFiles } from "../support/folder.js";
import { realServer, uniqueTitle } from "../support/servers.js";

const server = realServer();
const yamlAt = (file) => parse(readFileSync(path.join(PROJECT, file), "utf8"));
const pairsIn = (file) =>
  Object.fromEntries(
    [...readFileSync(file, "utf8").matchAll(/^(\w+)=(.*)$/gm)].map(([, name, value]) => [name, value]),
  );
/** A legal git tag that would leave a file behind if a shell ever ran it. */
const ODD_TAG = "v2\"$(>ran)`>ran`';>ran;#";

/** The package as it stands after the action's install step, which scripts/check-install.js covers. */
let installed;
beforeAll(async () => {
  const bin = builtBin();
  chmodSync(bin, 0o755);
  installed = folder({ "package.json": '{"type":"module"}' });
  cpSync(path.join(PROJECT, "scripts"), path.join(installed, "scripts"), { recursive: true });
  symlinkSync(path.dirname(bin), path.join(installed, "dist"));
  symlinkSync(path.join(PROJECT, "node_modules"), path.join(installed, "node_modules"));
});

function recordFile(title) {
  const record = { title, type: "software", creators: [{ organization: "Coastal Observatory" }], publisher: "Test" };
  return { "record.yaml": JSON.stringify(record) };
}

const citationFile = (title, more = "") => ({
  "CITATION.cff": `cff-version: 1.2.0\ntitle: ${title}\nauthors: [{family-names: Example, given-names: Ada}]\n${more}`,
});

function project(metadataFiles = recordFile) {
  const title = uniqueTitle("Released software");
  const dir = folder(metadataFiles(title));
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.org", ...args], { cwd: dir });
  const commit = (files) => {
    writeFiles(dir, files);
    git("add", ".");
    git("commit", "--quiet", "--message", "Release");
  };
  git("init", "--quiet");
  commit({ "main.py": "print(1)" });
  return { dir, title, commit, git };
}

/** Every run is on a new machine, with no state from the one before. */
function shell(script, cwd, variables) {
  const env = { ...process.env, XDG_STATE_HOME: folder(), ...variables };
  const { status, stdout, stderr } = spawnSync("bash", ["-eo", "pipefail", "-c", script], {
    cwd,
    env,
    encoding: "utf8",
  });
  expect(stdout + stderr).not.toContain(server.token);
  return { status, log: stdout + stderr };
}

function github(dir, tag, record, more = {}) {
  const action = yamlAt("action.yml");
  const step = action.runs.steps.find(({ id }) => id === "deposit");
  const values = {
    "github.ref_name": tag,
    "vars.INVENIO_URL": server.url,
    "vars.INVENIO_RECORD": record ?? "",
    "secrets.INVENIO_TOKEN": server.token,
  };
  const fill = (text) =>
    String(text).replace(/\$\{\{ (\S+) \}\}/g, (_, name) => values[name] ?? expect.unreachable(name));
  const given = {
    ...yamlAt("examples/ci/github.yml").jobs.archive.steps.find(({ id }) => id === "archive").with,
    ...more,
  };
  expect(Object.keys(action.inputs)).toEqual(expect.arrayContaining(Object.keys(given)));
  for (const [name, input] of Object.entries(action.inputs))
    values[`inputs.${name}`] = fill(given[name] ?? input.default);
  const outputFile = path.join(folder({ output: "" }), "output");
  const result = shell(fill(step.run), dir, {
    ...Object.fromEntries(Object.entries(step.env).map(([name, value]) => [name, fill(value)])),
    GITHUB_ACTIONS: "true",
    GITHUB_ACTION_PATH: installed,
    GITHUB_OUTPUT: outputFile,
    GITHUB_REPOSITORY: "observatory/tides",
    RUNNER_TEMP: folder(),
  });
  if (result.status !== 0) return result;
  for (const [name, value] of Object.entries(pairsIn(outputFile))) values[`steps.deposit.outputs.${name}`] = value;
  const outputs = Object.fromEntries(Object.entries(action.outputs).map(([name, { value }]) => [name, fill(value)]));
  return { ...result, ...outputs, status: 0, recordStatus: outputs.status, conceptDoi: outputs["concept-doi"] };
}

function gitlab(dir, tag, record) {
  const manifest = { name: "rdm-repo", version: "0.0.0", bin: { repo: "bin.js" }, type: "module" };
  const launcher = `#!/usr/bin/env node\nimport ${JSON.stringify(path.join(installed, "dist", "bin.js"))};`;
  const result = shell(yamlAt("examples/ci/gitlab.yml").archive.script.join("\n"), dir, {
    RDM_REPO_PACKAGE: folder({ "package.json": JSON.stringify(manifest), "bin.js": launcher }),
    INVENIO_URL: server.url,
    INVENIO_TOKEN: server.token,
    INVENIO_RECORD: record,
    CI_PROJECT_NAME: "tides",
    CI_COMMIT_TAG: tag,
    TMPDIR: folder(),
  });
  if (result.status !== 0) return result;
  const {
    ARCHIVE_ID: id,
    ARCHIVE_DOI: doi,
    ARCHIVE_CONCEPT_DOI: conceptDoi,
    ARCHIVE_URL: url,
  } = pairsIn(path.join(dir, "archive.env"));
  return { ...result, id, doi, conceptDoi, url };
}

describe.each([
  ["GitHub", github],
  ["GitLab", gitlab],
])("on %s", (_, release) => {
  test("the first tag makes the record, the next its second version, and a repeat nothing", async () => {
    const { dir, title, commit } = project();
    const client = server.client();
    const first = release(dir, "1.10");
    expect(first.status, first.log).toBe(0);
    expect(first.log).toContain(` to ${first.id}`);
    const published = await client.records.get(first.id);
    expect(first).toMatchObject({ doi: published.pids.doi.identifier, url: published.links.self_html });
    expect([published.metadata.version, Object.keys(published.files.entries)]).toEqual(["1.10", ["tides-1.10.zip"]]);
    expect(release(dir, "1.10", first.id)).toMatchObject({ status: 0, doi: first.doi });

    commit({ "main.py": "print(2)" });
    const indexed = async () => expect((await client.records.minePage({ q: `"${title}"` })).total).toBe(1);
    await vi.waitFor(indexed, 30_000);
    const forgotten = release(dir, ODD_TAG);
    expect([forgotten.status, forgotten.log]).toEqual([5, expect.stringContaining("--record")]);

    const second = release(dir, ODD_TAG, first.id);
    expect(second.status, second.log).toBe(0);
    const { metadata, files, versions, pids } = await client.records.get(second.id);
    expect([metadata.version, versions.index, files.count]).toEqual([ODD_TAG, 2, 1]);
    expect(second).toMatchObject({ doi: pids.doi.identifier, conceptDoi: first.conceptDoi });
    expect(existsSync(path.join(dir, "ran"))).toBe(false);
  });
});

test("a repository with only a .zenodo.json is archived as Zenodo would archive it", async () => {
  const zenodo = { creators: [{ name: "Example, Ada" }], communities: [{ identifier: "no-such-community" }] };
  const { dir, title, git } = project(() => ({ ".zenodo.json": JSON.stringify(zenodo), LICENSE: "MIT License\n" }));
  const name = `observatory/${title.replace(/\W+/g, "-")}`;
  git("remote", "add", "origin", `https://example.org/${name}.git`);
  const result = gitlab(dir, "v1.0");
  expect(result.status, result.log).toBe(0);
  expect((await server.client().records.get(result.id)).metadata).toMatchObject({
    title: name,
    version: "v1.0",
    resource_type: { id: "software" },
    rights: [{ id: "mit" }],
    publisher: new URL(server.url).hostname,
  });
});

test("with only a CITATION.cff, a DOI that was reserved for 1.1 is published by the tag v1.1", async () => {
  const { dir, title, commit } = project((name) => citationFile(name, "version: 1.0\ndate-released: 2021-03-04\n"));
  const first = github(dir, "v1.0");
  expect(first.status, first.log).toBe(0);

  const onLaptop = async (...args) => {
    const { code, stdout, stderr } = await repo(args, { server, cwd: dir, env: { XDG_STATE_HOME: folder() } });
    expect(code, stderr).toBe(0);
    return stdout;
  };
  const reserved = JSON.parse(
    await onLaptop("deposit", `--record=${first.id}`, "--set=version=1.1", "--reserve-doi", "--json"),
  );
  const badge = await onLaptop("export", reserved.id, "--format=badge");
  expect(badge).toContain(`(https://doi.org/${reserved.doi})`);
  commit({
    ...citationFile(title, `version: 1.1\ndate-released: 2021-03-04\ndoi: ${reserved.doi}\n`),
    "README.md": badge,
  });

  const second = github(dir, "v1.1", first.id);
  expect(second, second.log).toMatchObject({
    status: 0,
    id: reserved.id,
    doi: reserved.doi,
    recordStatus: "published",
  });
  expect(second.log).not.toContain("left out");
  const { metadata, files } = await server.client().records.get(second.id);
  expect([metadata.publication_date, Object.keys(files.entries)]).toEqual([
    new Date().toLocaleDateString("sv"),
    ["tides-v1.1.zip"],
  ]);
});

test("the action takes paths, patterns, fields and flags as data, and leaves a draft unless told", async () => {
  const { dir, commit } = project();
  commit({ "--publish": "a", "out/deep/a b.whl": "b", "out/$(>ran).whl": "c", "out/notes.txt": "d" });
  symlinkSync(folder({ "elsewhere.whl": "e" }), path.join(dir, "out", "link"));
  const inputs = {
    publish: "false",
    paths: "--publish\n out/**/*.whl \n\n",
    set: "copyright=$HOME; `id`",
    flags: "--reserve-doi",
  };
  const result = github(dir, "v1", undefined, inputs);
  expect(result, result.log).toMatchObject({ status: 0, recordStatus: "draft", outcome: "created" });
  const draft = await server.client().drafts.get(result.id);
  expect(Object.keys(draft.files.entries).sort()).toEqual(["$(>ran).whl", "--publish", "a b.whl"]);
  expect([draft.metadata.copyright, draft.pids.doi.identifier]).toEqual(["$HOME; `id`", result.doi]);
});

test.each([
  [{ publish: "yes" }, 2, /^::error::.*true or false/m],
  [{ token: "" }, 3, /^::error::.*secret/m],
  [{ paths: "out/*.whl" }, 2, /^::error::.*out\/\*\.whl/m],
  [{ meta: "bad.yaml" }, 2, /^::error file=bad.yaml,line=2::/m],
])("the action refuses %j", (inputs, status, log) => {
  const { dir, commit } = project();
  commit({ "bad.yaml": "title: Tides\ntitel: Tides\n" });
  expect(github(dir, "v1", undefined, inputs)).toEqual({ status, log: expect.stringMatching(log) });
});

test("no expression stands in a command, and both pipelines make releases take turns", () => {
  const workflow = yamlAt("examples/ci/github.yml");
  for (const { run = "" } of [...yamlAt("action.yml").runs.steps, ...workflow.jobs.archive.steps]) {
    expect(run).not.toContain("${{");
  }
  expect(workflow.concurrency).toEqual({ group: "archive", "cancel-in-progress": false });
  expect(yamlAt("examples/ci/gitlab.yml").archive.resource_group).toBe("archive");
});
