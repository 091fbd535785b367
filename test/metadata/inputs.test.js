// Small files that show faults met in real projects. Those that need a real server are in test/live/formats.test.js.
import path from "node:path";
import { expect, test } from "vitest";
import { repo } from "../support/cli.js";
import { fixture, ORCID, organisation, person } from "./support.js";

async function check(name, ...flags) {
  const { code, json } = await repo(["check", "--json", ...flags], { cwd: fixture(path.join("inputs", name)) });
  const messages = (kind) =>
    json.problems.filter(({ severity, note }) => (note ? "note" : severity) === kind).map(({ message }) => message);
  const [errors, warnings, notes] = ["error", "warning", "note"].map(messages);
  return { code, metadata: json.record.metadata, errors, warnings, notes };
}
const forZenodo = (name, ...flags) => check(name, "--profile", "zenodo", ...flags);
const saying = (...texts) => texts.map((text) => expect.stringContaining(text));

test.each([
  ["no-upload-type", { resource_type: { id: "software" } }, ["software, as on Zenodo"]],
  ["no-title", { title: "Pond logger" }, ['comes from CITATION.cff: "Pond logger"']],
  ["licence-r-package", { rights: [{ id: "mit" }] }, ["comes from LICENSE.md: mit"]],
  ["grant-funder-doi", { funding: [{ funder: { id: "04jsz6e67" }, award: { id: "04jsz6e67::12345" } }] }, []],
  ["datacite-html", { description: '<p>First line.<br>See <a href="https://example.org">the site</a>.</p>' }, []],
  [
    "maintainer-orcid-text",
    { contributors: [{ ...person("Example", "Ada", { identifiers: [ORCID] }), role: { id: "contactperson" } }] },
    [],
  ],
  [
    "quoted-lines",
    {
      description: "<p>Reads the loggers and writes tables.</p>",
      creators: [{ affiliations: [{ name: "Pond Institute, Sample University" }] }],
    },
    [],
  ],
])("%s passes a strict check", async (name, metadata, notes) => {
  expect(await forZenodo(name, "--strict")).toMatchObject({ code: 0, metadata, notes: saying(...notes) });
});

test("unknown-term-passes warns, and fails a strict check", async () => {
  const warnings = [/Pond Public Licence/i, /isRelatedTo/i].map((text) => expect.stringMatching(text));
  expect(await forZenodo("unknown-term-passes", "--strict")).toMatchObject({ code: 2, errors: [], warnings });
});

test.each([
  ["datacite-xml", [/no resource type.*<resourceType resourceTypeGeneral=/]],
  ["date-bce", [/before the year 1/]],
  ["contributor-no-type", [/Add `"type": "Other"`/]],
])("%s is refused", async (name, errors) => {
  expect(await forZenodo(name)).toMatchObject({ code: 2, errors: errors.map((text) => expect.stringMatching(text)) });
});

test("advice-type stays a .zenodo.json, and is told about upload_type", async () => {
  expect(await forZenodo("advice-type")).toMatchObject({
    code: 0,
    metadata: { description: "<p>Reads <b>loggers</b>.</p>", contributors: [{ role: { id: "editor" } }] },
    warnings: saying('"upload_type"'),
  });
});

test("advice-name is told that its organisation looks like a person", async () => {
  expect(await forZenodo("advice-name")).toMatchObject({
    metadata: { creators: [organisation("Example, Ada")] },
    warnings: saying("family-names"),
  });
});

test("advice-publisher is told about --set, and never to add the key that it has", async () => {
  const { errors, warnings } = await check("advice-publisher", "--practice");
  expect([...errors, ...warnings]).not.toEqual([]);
  for (const message of [...errors, ...warnings]) expect(message).toContain("`--set publisher=NAME`");
});

test("stale-date keeps its date for its own version only", async () => {
  const dateOf = async (version) => (await forZenodo("stale-date", "--set", `version=${version}`)).metadata;
  expect(await dateOf("v1.0.0")).toMatchObject({ publication_date: "2021-03-04" });
  const next = await forZenodo("stale-date", "--set", "version=2.0.0");
  expect(next.metadata.publication_date).toBe(new Date().toLocaleDateString("sv"));
  expect(next.notes).toEqual(saying("2021-03-04 is the date of version 1.0.0"));
});
