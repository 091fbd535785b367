// What the user meant, as checks on the server. None of them looks at how `repo` came to its decision.
import assert from "node:assert/strict";
import { md5 } from "../../support/md5.js";

export const checksumsOf = ({ files }) =>
  Object.fromEntries(Object.values(files.entries ?? {}).map(({ key, checksum }) => [key, checksum]));

/** The datasets that a draft or version holds something of, by its description and its files. */
function datasetsIn(world, record) {
  const described = world.datasets.filter(({ name }) => record.metadata.description?.includes(name));
  return [...described, ...Object.values(checksumsOf(record)).flatMap((checksum) => world.owners.get(checksum) ?? [])];
}

export function recordsOf(world, dataset) {
  return (world.records ?? []).filter((record) => datasetsIn(world, record).includes(dataset));
}

export function newestPublished(world, dataset) {
  return recordsOf(world, dataset).find(({ is_draft, versions }) => !is_draft && versions.is_latest);
}

/** The unpublished draft or the published version that the user would name. */
export function currentOf(world, dataset) {
  const published = newestPublished(world, dataset);
  const drafts = recordsOf(world, dataset).filter(({ is_published }) => !is_published);
  return drafts.findLast(({ parent }) => !published || parent.id === published.parent.id) ?? published;
}

/** All that the public has of a dataset, in a form that can be compared. */
export function publicSideOf(world, dataset) {
  const published = recordsOf(world, dataset).filter(({ is_draft }) => !is_draft);
  return JSON.stringify(published.map((record) => [record.id, record.metadata, record.access, checksumsOf(record)]));
}

/** These hold after every command, however it ended. */
export function assertDatasetsAreApart(world) {
  for (const dataset of world.datasets) {
    const own = recordsOf(world, dataset);
    const concepts = new Set(own.map(({ parent }) => parent.id));
    const others = world.records
      .filter(({ parent }) => concepts.has(parent.id))
      .flatMap((each) => datasetsIn(world, each));
    assert.ok(
      others.every((other) => other === dataset),
      `A record of ${dataset.name} holds another dataset.`,
    );
    const published = own.filter(({ is_draft }) => !is_draft);
    assert.ok(new Set(published.map(({ parent }) => parent.id)).size <= 1, `${dataset.name} was published twice.`);
    assert.ok(
      published.every(({ access }) => access.files === dataset.access),
      `${dataset.name} has the wrong access.`,
    );
  }
}

/** A deposit or a row that succeeded has left the record as its input describes it. */
export function assertAsMeant(world, dataset, { id, status }, publishes) {
  const sides = world.records.filter((record) => record.id === id);
  const record = sides.find(({ is_draft }) => is_draft === (status !== "published"));
  const files = Object.fromEntries(Object.entries(dataset.files).map(([key, content]) => [key, md5(content)]));
  assert.deepEqual(
    [record.metadata.title, checksumsOf(record)],
    [dataset.title, files],
    `${dataset.name} is not as meant.`,
  );
  if (publishes) assert.equal(id, newestPublished(world, dataset)?.id, `${dataset.name} is not the newest version.`);
}

/** For each way to stop, the sets of events that can explain it. A command that stops for no reason is a fault too. */
const REASONS_TO_STOP = {
  edited_on_server: [["edited"], ["forgotten"], ["retitled", "two sources"], ["pulled", "updated"]],
  foreign_draft: [["edited"], ["forgotten"], ["updated"], ["two sources"]],
  other_deposit: [
    ["retitled", "data changed"],
    ["retitled", "file added"],
  ],
  row_differs: [["retitled", "data changed"], ["retitled", "file added"], ["keys shifted"]],
  row_ambiguous: [["forgotten"], ["keys shifted"]],
  ambiguous_record: [["forgotten"]],
  published_differs: [["forgotten"]],
  duplicate_record: [["forgotten"]],
};

export function assertStopIsExplained({ name, events }, { code }) {
  const isExplained = REASONS_TO_STOP[code]?.some((needed) => needed.every((event) => events.has(event)));
  assert.ok(isExplained, `${name} stopped with ${code}, after only: ${[...events].join(", ")}.`);
}
