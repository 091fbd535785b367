// Runs the examples of the help on the real server, each with a record in the state that it speaks of.
import { cpSync, readFileSync, rmSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { PROJECT } from "../support/built.js";
import { repo } from "../support/cli.js";
import { writeConfig } from "../support/config.js";
import { allExamples, readExample } from "../support/examples.js";
import { folder, writeFiles } from "../support/folder.js";
import { done } from "../support/records.js";
import { realServer, uniqueTitle } from "../support/servers.js";

const RECORD_ID = "abcde-12345";
const REQUEST_ID = /[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/;

/** What is only parsed: screens and a server that run until they are left, and whatever would ask Zenodo. */
const NOT_RUN = [
  /^repo edit\b/,
  /^repo share abcde-12345$/,
  /^repo practice\b(?! --empty)/,
  /^repo (login|pull)\b.* --profile zenodo/,
];

const owner = realServer();
const submitted = ["review submit ID --community open-science"];
const published = ["publish ID"];
const restricted = ["access set ID --files restricted"];

/** The commands that bring a draft into the state that an example needs. The first match counts. */
const BEFORE = [
  [/^repo access request/, [...restricted, ...published, "share settings ID --user-requests"]],
  [/^repo access set .*--open-access/, [...restricted, ...published]],
  [/^repo (export|version|community add|delete .*--reason|deposit .*--record)/, published],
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
    "token.txt": owner.token,
  });
  cpSync(path.join(PROJECT, "examples", "data"), path.join(dir, "data"), { recursive: true });
  return dir;
}

/** Deposits the folder as a draft, brings it into the state for `line`, and returns its id. */
async function recordFor(line, cwd) {
  const source = /^repo (verify|download|deposit)/.test(line) ? "data" : "notes.txt";
  const { id } = (await repo(["deposit", source, "--new", "--json"], { server: owner, cwd })).json;
  for (const step of BEFORE.find(([pattern]) => pattern.test(line))?.[1] ?? []) {
    const { code, stderr } = await repo(step.replace("ID", id).split(" "), { server: owner, cwd });
    expect(code, `${step}: ${stderr}`).toBe(0);
  }
  return id;
}

const examples = (await allExamples()).filter((line) => !NOT_RUN.some((pattern) => pattern.test(line)));

test.each(examples)("%s", async (example) => {
  const cwd = workplace(example);
  writeConfig({ profiles: { work: { url: owner.url, token: owner.token } } });
  let line = example.replace("https://data.example.org", owner.url);
  expect(line, "an example must not lead this test to another server").not.toMatch(/--url[ =](?!http:\/\/127\.)/);

  const client = owner.client();
  const needsRecord = line.includes(RECORD_ID) || REQUEST_ID.test(line) || /^repo diff/.test(line);
  const id = needsRecord ? await recordFor(line, cwd) : undefined;
  if (/^repo (request|review wait)/.test(line) && id) {
    const request = (await client.drafts.get(id)).parent.review.id;
    if (/wait/.test(line)) await done(owner.as("curator"), "request", "accept", request, "--yes");
    line = line.replace(REQUEST_ID, request);
  }
  if (line === "repo diff") writeFiles(cwd, { "record.yaml": `record: ${id}\n` });
  // These write a record file, and would not replace one.
  if (/^repo (init|pull)\b/.test(line)) rmSync(path.join(cwd, "record.yaml"));
  line = line.replace(RECORD_ID, id);

  const { args, stdinFile } = readExample(line);
  const user = /^repo request (accept|decline|ls --community)/.test(line)
    ? "curator"
    : /^repo access request/.test(line)
      ? "outsider"
      : "owner";
  const { code, stdout, stderr } = await repo(args, {
    // INVENIO_URL would come before the profile, and this check asks no server.
    server: /^repo check(?!.*--online).* --profile/.test(line) ? undefined : owner.as(user),
    cwd,
    env: { BROWSER: "true" },
    ...(stdinFile ? { stdin: readFileSync(path.join(cwd, stdinFile), "utf8") } : { tty: true, stdin: "y\r" }),
  });
  expect(code, stdout + stderr).toBe(0);
});
