// Runs the examples of the help on the real server, each with a record in the state that it speaks of.
import { cpSync, readFileSync, rmSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { PROJECT } from "../support/built.js";
import { repo } from "../support/cli.js";
import { writeConfig } from "../support/config.js";
import { allExamples, readExample } from "../support/examples.js";
import { folder, writeFiles } from "../support/folder.js";
import { gitRepository } from "../support/git.js";
import { outsideServices, PAPER } from "../support/outside-services.js";
import { done } from "../support/records.js";
import { realServer, uniqueTitle } from "../support/servers.js";
import { stubServer } from "../support/stub.js";

const RECORD_ID = "abcde-12345";
const SECOND_RECORD_ID = "fghij-67890";
const ZENODO_DOI = "10.5281/zenodo.1234567";
const COMMENT_ID = "1a2b3c4d";
const REQUEST_ID = /[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/;

/** What is only parsed: screens and a server that run until they are left, and whatever would ask Zenodo. */
const NOT_RUN = [
  /^repo edit\b/,
  /^repo share abcde-12345$/,
  /^repo practice\b(?! --empty)/,
  /^repo (login|pull|files)\b.* --profile zenodo/,
  // These reach whatever all the other tests have left with this account or community. They have tests of their own.
  /^repo ls .*\| repo /,
  /^repo mirror (?!.*--record)/,
  /^repo (search|request ls) .*--(state )?all --format/,
  // These need an account of their own, which they have in `releases/`. The server shows revisions to administrators
  // only, and a request that runs beside the making of a community leaves it with outdated roles for that user.
  /^repo history\b/,
  /^repo community \S+ coastal-data\b/,
];

const owner = realServer();
const submitted = ["review submit ID --community open-science"];
const published = ["publish ID"];
const restricted = ["access set ID --files restricted"];

/** The commands that bring a draft into the state that an example needs. The first match counts. */
const BEFORE = [
  [/^repo access request/, [...restricted, ...published, "share settings ID --user-requests"]],
  [/^repo access set .*--open-access/, [...restricted, ...published]],
  [/^repo community (remove|set-default) /, submitted],
  [/^repo (export|mirror|community ls|version|community add|delete .*--reason|deposit .*--record)/, published],
  [/^repo doi discard/, ["doi reserve ID"]],
  [/^repo link (set|rm)/, ["link create ID --name Reviewers"]],
  [/^repo share (set|rm)/, ["share add ID colleague --group lab"]],
  [/^repo review submit .*--publish/, ["review set ID direct"]],
  [/^repo review (submit|rm)/, ["review set ID open-science"]],
  [/^repo (review (cancel|status|wait)|request)/, submitted],
];

function workplace(line) {
  const title = uniqueTitle("Tide gauge readings");
  const record = readFileSync(path.join(PROJECT, "examples", "record.yaml"), "utf8");
  const citation = { "cff-version": "1.2.0", message: "Cite it.", title, authors: [{ name: "Coastal Observatory" }] };
  const dir = folder({
    "record.yaml": record.replace(/^title: .*/m, `title: ${title}`),
    "CITATION.cff": JSON.stringify(citation),
    "notes.txt": `Notes for ${line}`,
    "export.csv": "hour,level\n0,1.2\n",
    "records.csv": `title,paths\n${title},notes.txt\n`,
    "records/first.yaml": record,
    "token.txt": owner.token,
    "byline.txt": "Ada Example1 and Bo Sample1\n\n1 Coastal Observatory\n",
    "thesis.bib": "@phdthesis{tides, title={Tides}, author={Example, Ada}, school={Pond University}, year=2024}",
  });
  cpSync(path.join(PROJECT, "examples", "data"), path.join(dir, "data"), { recursive: true });
  return dir;
}

/** Deposits the folder as a draft, brings it into the state for `line`, and returns its id. */
async function recordFor(line, cwd) {
  const source = /^repo (verify|download|deposit|cat)/.test(line) ? "data" : "notes.txt";
  const { id } = (await repo(["deposit", source, "--new", "--json"], { server: owner, cwd })).json;
  for (const step of BEFORE.find(([pattern]) => pattern.test(line))?.[1] ?? []) {
    const { code, stderr } = await repo(step.replace("ID", id).split(" "), { server: owner, cwd });
    expect(code, `${step}: ${stderr}`).toBe(0);
  }
  if (/^repo files meta/.test(line)) await owner.client().files.upload(id, { key: "readings.csv", data: "0,1.2" });
  return id;
}

/** Gives an example the repository, the mirror or the lock file that it needs, and returns the line to run. */
async function withItsFiles(line, cwd) {
  if (/^repo release/.test(line)) {
    rmSync(path.join(cwd, "token.txt"));
    gitRepository(cwd).commit({}, "v1.2.0");
    writeFiles(cwd, { "dist/tool.whl": "Built." });
  }
  const command = /^repo (fetch|export repo.lock)/.test(line)
    ? "fetch"
    : /^repo copy \.\/backup/.test(line) && "mirror";
  if (!command) return line;
  const { id } = await owner.client().deposit({
    paths: path.join(cwd, "data"),
    meta: path.join(cwd, "record.yaml"),
    publish: true,
  });
  if (line.includes(ZENODO_DOI)) return line.replace(ZENODO_DOI, id);
  const args = command === "fetch" ? ["fetch", id, "pinned"] : ["mirror", "backup", "--record", id];
  expect(await repo(args, { server: owner, cwd })).toMatchObject({ code: 0 });
  return line;
}

function userFor(line) {
  if (/^repo request (accept|decline|ls --community)/.test(line)) return "curator";
  return /^repo access request/.test(line) ? "outsider" : "owner";
}

const examples = (await allExamples()).filter((line) => !NOT_RUN.some((pattern) => pattern.test(line)));

test.each(examples)("%s", async (example) => {
  const cwd = workplace(example);
  writeConfig({ profiles: { work: { url: owner.url, token: owner.token } } });
  let line = example.replace("https://data.example.org", owner.url);
  if (/^repo files add .* https:/.test(line)) {
    const host = await stubServer({ answer: (_, response) => Boolean(response.end("0,1.2")) });
    line = line.replace("https://example.org", host.url);
  }
  expect(line, "an example must not lead this test to another server").not.toMatch(/https:/);
  if (line.includes(SECOND_RECORD_ID)) line = line.replace(SECOND_RECORD_ID, await recordFor(line, workplace(line)));
  line = await withItsFiles(line.replace("records/*.yaml", "records/first.yaml"), cwd);
  const outside = line.includes("--for-paper") ? await outsideServices() : undefined;
  line = line.replace("10.1234/abcd", PAPER.DOI);

  const client = owner.client();
  const needsRecord = line.includes(RECORD_ID) || REQUEST_ID.test(line) || /^repo diff/.test(line);
  const id = needsRecord ? await recordFor(line, cwd) : undefined;
  const needsAcceptance = /^repo (review wait|community (remove|set-default) )/.test(line);
  if ((needsAcceptance || /^repo request/.test(line)) && id) {
    const request = (await client.drafts.get(id)).parent.review.id;
    if (needsAcceptance) await done(owner.as("curator"), "request", "accept", request, "--yes");
    line = line.replace(REQUEST_ID, request);
    if (line.includes(COMMENT_ID))
      line = line.replace(COMMENT_ID, (await client.requests.comment(request, "Ready.")).id);
  }
  if (line === "repo diff") writeFiles(cwd, { "record.yaml": `record: ${id}\n` });
  // These write a record file, and would not replace one.
  if (/^repo (init|pull)\b/.test(line)) rmSync(path.join(cwd, "record.yaml"));
  if (/^repo batch --template/.test(line)) rmSync(path.join(cwd, "records.csv"));
  line = line.replace(RECORD_ID, id);

  const { args, stdinFile } = readExample(line);
  const { code, stdout, stderr } = await repo(args, {
    // INVENIO_URL would come before the profile, and this check asks no server.
    server: /^repo check(?!.*--(online|fix)).* --profile/.test(line) ? undefined : owner.as(userFor(line)),
    cwd,
    env: { BROWSER: "true", ...outside?.env },
    ...(stdinFile ? { stdin: readFileSync(path.join(cwd, stdinFile), "utf8") } : { tty: true, stdin: "y\r" }),
  });
  expect(code, stdout + stderr).toBe(0);
});
