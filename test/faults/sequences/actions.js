// What can happen next. Each action gets the world, one of its datasets and the dice, and checks what it can.
import assert from "node:assert/strict";
import { existsSync, rmSync } from "node:fs";
import { openPractice } from "../../../src/practice/index.js";
import { createClient } from "../../../src/sdk/client.js";
import { writeFiles } from "../../support/folder.js";
import { wire } from "../../support/wire.js";
import { pick } from "../schedule.js";
import {
  assertAsMeant,
  assertDatasetsAreApart,
  assertStopIsExplained,
  checksumsOf,
  currentOf,
  newestPublished,
  publicSideOf,
} from "./model.js";

/** Runs a command that writes. Only the datasets in `mayPublish` may look different to the public afterwards. */
async function write(world, args, mayPublish = []) {
  const others = world.datasets.filter((dataset) => !mayPublish.includes(dataset));
  const before = others.map((dataset) => publicSideOf(world, dataset));
  const result = await world.run(...args);
  await world.readServer();
  assertDatasetsAreApart(world);
  assert.deepEqual(
    others.map((dataset) => publicSideOf(world, dataset)),
    before,
    "Something became public unasked.",
  );
  return result;
}

/** Runs something that only looks. It may write neither to the server nor to the state that the guards rely on. */
async function look(world, work) {
  const before = world.safetyState();
  const result = await work();
  assert.deepEqual([result?.writes ?? [], world.safetyState()], [[], before], "Looking changed something.");
  return result;
}

/** Checks how a deposit or a row has ended, against its dry run and against what the user meant. */
function settle(world, dataset, source, { result, planned, publishes }) {
  const actionsOf = ({ outcome, files }) => [outcome, files.map(({ key, action }) => [key, action])];
  if (dataset.sources.size > 0 && !dataset.sources.has(source)) dataset.events.add("two sources");
  if (result.error) return assertStopIsExplained(dataset, result.error);
  assertAsMeant(world, dataset, result, publishes);
  if (planned) assert.deepEqual(actionsOf(result), actionsOf(planned), `The plan for ${dataset.name} was another.`);
  const { edit } = dataset;
  const record = world.records.findLast(({ id }) => id === result.id);
  if (edit?.unknownTo.has(source))
    assert.ok(record.metadata.description.includes(edit.text), "An edit was overwritten.");
  if (edit && !record.metadata.description.includes(edit.text)) dataset.edit = undefined;
  dataset.sources.add(source);
  dataset.added = undefined;
  dataset.titleIsPending = false;
  dataset.isForgotten = false;
}

export async function deposit(world, dataset, roll, more = []) {
  const current = currentOf(world, dataset);
  // Datasets with one title need a key or an id.
  if (world.shareTitle && !current) return;
  const named = current && (world.shareTitle || more.length > 0 || roll() < 0.15) ? ["--record", current.id] : [];
  const publishes = roll() < 0.6;
  const paths = [world.path(dataset.name), "--meta", world.path(`${dataset.name}.yaml`)];
  const args = ["deposit", ...paths, "--prune", ...named, ...more, ...(publishes ? ["--publish"] : [])];
  const planned = roll() < 0.3 ? (await look(world, () => world.run(...args, "--dry-run"))).json : undefined;
  const { json } = await write(world, args, publishes ? [dataset] : []);
  settle(world, dataset, "file", { result: json, planned: planned?.error ? undefined : planned, publishes });
  return json;
}

export async function batch(world, dataset, roll) {
  const { table } = world;
  if (table.rows.length === 0)
    table.rows.push(dataset, ...world.datasets.filter((each) => each !== dataset).slice(0, 1));
  const publishes = roll() < 0.6;
  const args = [
    "batch",
    world.saveTable(),
    "--meta",
    world.path("shared.yaml"),
    "--prune",
    ...(publishes ? ["--publish"] : []),
  ];
  const planned = roll() < 0.3 ? (await look(world, () => world.run(...args, "--dry-run"))).json.rows : [];
  const { json } = await write(world, args, publishes ? table.rows : []);
  assert.ok(json.rows, "The table was refused.");
  for (const [index, row] of table.rows.entries()) {
    const plan = planned[index]?.error ? undefined : planned[index];
    settle(world, row, table.name, { result: json.rows[index], planned: plan, publishes });
  }
}

function reorder(world, change) {
  change(world.table.rows);
  world.log.push(`table: ${world.table.rows.map(({ name }) => name)}, with ${world.table.keys} as keys`);
  if (world.table.wasNumbered) for (const { events } of world.datasets) events.add("keys shifted");
}

async function addFile(world, dataset, roll) {
  const draft = currentOf(world, dataset);
  if (!draft || draft.is_published) return;
  const key = `extra-${dataset.revision}.txt`;
  writeFiles(world.path("extras"), { [key]: world.newContent(dataset) });
  const fate = pick(roll, ["arrives", "refused", "lost"]);
  world.refusesUploads = fate === "refused";
  const { code } = await write(world, ["files", "add", draft.id, world.path("extras", key)]);
  world.refusesUploads = false;
  assert.equal(code === 0, fate !== "refused");
  if (fate === "lost") await world.api.delete(`${draft.links.files}/${key}`);
  dataset.added = [...(dataset.added ?? []), key];
  dataset.events.add("file added");
  world.log.push(`  ${key} ${fate}`);
  await world.readServer();
}

async function publish(world, dataset) {
  const draft = currentOf(world, dataset);
  if (!draft || draft.is_published) return;
  // `publish` takes the draft that it is given. After a move to another machine, that may be a second one.
  if (dataset.events.has("forgotten") && draft.versions.index === 1 && dataset.isForgotten) return;
  const lacksFile = dataset.added?.some((key) => !checksumsOf(draft)[key]);
  const { code } = await write(world, ["publish", draft.id], [dataset]);
  assert.equal(code, lacksFile ? 5 : 0, "Publishing has to stop exactly if a file is missing.");
  if (code === 0) dataset.added = undefined;
}

async function update(world, dataset, roll) {
  const current = currentOf(world, dataset);
  if (!current) return;
  const publishes = roll() < 0.5;
  const args = [
    "draft",
    "update",
    current.id,
    "--add",
    `keywords=k${++dataset.revision}`,
    ...(publishes ? ["--publish"] : []),
  ];
  const { json } = await write(world, args, publishes && current.is_published ? [dataset] : []);
  if (json.error) assert.equal(json.error.code, "foreign_draft");
  dataset.events.add("updated");
}

/** Someone else corrects the description, in the web form. */
async function someoneEdits(world, dataset) {
  const current = currentOf(world, dataset);
  if (!current || world.records.some(({ is_draft, id }) => is_draft && current.is_published && id === current.id))
    return;
  const draft = current.is_draft ? current : (await world.api.post(current.links.draft)).body;
  const text = `About ${dataset.name}, edit ${++dataset.revision}.`;
  const { metadata, access, pids } = draft;
  await world.api.put(draft.links.self, {
    metadata: { ...metadata, description: text },
    access,
    pids,
    files: { enabled: true },
  });
  if (current.is_published) await world.api.publish(draft);
  // An edit to the next version's draft is not lost where a deposit leaves that draft alone.
  const isInForce = current.is_published || current.versions.index === 1;
  dataset.edit = isInForce ? { text, unknownTo: new Set(dataset.sources) } : undefined;
  dataset.events.add("edited");
  world.log.push(`someone edits ${current.id}`);
  await world.readServer();
}

async function pullIntoOwnFile(world, dataset) {
  const current = currentOf(world, dataset);
  if (!current) return;
  const file = world.path(`${dataset.name}.yaml`);
  assert.equal((await write(world, ["pull", current.id, "--output", file])).code, 0);
  assert.ok(
    (await look(world, () => world.run("diff", "--meta", file))).json.same,
    "What was pulled does not go back in.",
  );
  dataset.title = world.readRecordFile(dataset).title;
  dataset.edit?.unknownTo.delete("file");
  // The file now names the keywords, so a deposit from it would undo a later update of them.
  dataset.events.add("pulled");
}

async function lookAround(world, dataset, roll) {
  const { id } = currentOf(world, dataset) ?? {};
  const file = world.path(`${dataset.name}.yaml`);
  const dryRun = ["deposit", world.path(dataset.name), "--meta", file, "--overwrite", "--prune", "--dry-run"];
  const looks = [
    ["pull", id, "-o", "-"],
    ["diff", id, "--meta", file],
    ["files", "ls", id],
    ["publish", id, "-n"],
    ["download", id, world.path("got"), "--overwrite"],
  ];
  await look(world, () => world.run(...(id ? pick(roll, [dryRun, dryRun, ...looks]) : dryRun)));
}

/** This writes a file and notes that for the file. The checks of later deposits show that it has no other effect. */
async function pullElsewhere(world, dataset) {
  const current = currentOf(world, dataset);
  if (current)
    await write(world, ["pull", current.id, "--output", world.path(`other-${dataset.name}.yaml`), "--force"]);
}

async function copy(world, dataset) {
  const source = newestPublished(world, dataset);
  if (!source || world.shareTitle) return;
  world.second ??= await openPractice({ dir: world.path("second") });
  const stateDir = world.path("state", "rdm-repo");
  const from = createClient({ url: world.proxy.url, token: world.server.token, stateDir });
  const before = world.proxy.requests.length;
  const { id } = await from.copy(source.id, createClient({ ...world.second, stateDir }), {
    new: !dataset.copied?.has(source.id),
  });
  dataset.copied = new Set([...(dataset.copied ?? []), source.id]);
  world.log.push(`copy ${source.id}`);
  assert.ok(
    world.proxy.requests.slice(before).every(({ method }) => method === "GET"),
    "A copy wrote to its source.",
  );
  const essence = (record) => [
    record.metadata.title,
    record.metadata.description,
    record.access.files,
    checksumsOf(record),
  ];
  assert.deepEqual(
    essence(await wire(world.second).read(`/api/records/${id}/draft`)),
    essence(source),
    "The copy differs.",
  );
}

/** A corrected title leads to its record only through some memory, so the two never go together here. */
function moveToAnotherMachine(world, _dataset, roll) {
  if (world.datasets.some(({ titleIsPending }) => titleIsPending)) return;
  rmSync(world.stateHome, { recursive: true, force: true });
  const results = world.path(`${world.table.name}.results.csv`);
  const losesResults = roll() < 0.4 && existsSync(results);
  if (losesResults) rmSync(results);
  world.log.push(`another machine${losesResults ? ", without the results file" : ""}`);
  for (const dataset of world.datasets) {
    Object.assign(dataset, {
      sources: new Set(),
      edit: undefined,
      added: undefined,
      copied: undefined,
      isForgotten: true,
    });
    dataset.events.add("forgotten");
  }
}

/** Each action, with how often it is chosen. */
export const ACTIONS = [
  [5, deposit],
  [6, batch],
  [2, addFile],
  [2, publish],
  [2, update],
  [2, someoneEdits],
  [1, pullIntoOwnFile],
  [2, pullElsewhere],
  [3, lookAround],
  [1, copy],
  [1, moveToAnotherMachine],
  [
    3,
    function changeData(world, dataset, roll) {
      world.changeData(dataset, pick(roll, ["data.csv", "more.csv"]));
      dataset.events.add("data changed");
      world.log.push(`new data for ${dataset.name}`);
    },
  ],
  [
    2,
    function retitle(world, dataset) {
      if (dataset.isForgotten && currentOf(world, dataset)) return;
      world.retitle(dataset);
      dataset.titleIsPending = true;
      dataset.events.add("retitled");
      world.log.push(`new title for ${dataset.name}`);
    },
  ],
  [
    2,
    function insertRow(world, dataset) {
      if (!world.table.rows.includes(dataset)) reorder(world, (rows) => rows.unshift(dataset));
    },
  ],
  [1, (world) => reorder(world, (rows) => rows.reverse())],
  [
    1,
    function changeKeys(world, _dataset, roll) {
      world.table.keys = pick(roll, ["numbers", "names", ...(world.shareTitle ? [] : ["none"])]);
      world.table.wasNumbered ||= world.table.keys === "numbers";
      world.log.push(`the table has ${world.table.keys} as keys`);
    },
  ],
  [
    1,
    function renameTable(world) {
      world.table.name += "-again";
      world.log.push("the table is renamed");
    },
  ],
];
