// Other tools' metadata files, on the real server.
import { cpSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { fixture, fixtureText } from "../metadata/support.js";
import { repo } from "../support/cli.js";
import { folder, writeFiles } from "../support/folder.js";
import { realServer, uniqueTitle } from "../support/servers.js";

const server = realServer();

function inputFolder(name) {
  const dir = folder();
  cpSync(fixture(path.join("inputs", name)), dir, { recursive: true });
  return dir;
}

test("an affiliation whose ROR id the server lacks keeps its name", async () => {
  const { code, json } = await repo(["check", "--online", "--json"], { server, cwd: inputFolder("datacite-ror-name") });
  expect([code, json.record.metadata.creators[0].affiliations]).toEqual([0, [{ name: "Sample University" }]]);
  expect(json.problems).toMatchObject([{ severity: "warning", message: expect.stringContaining("Sample University") }]);
});

test("a CITATION.cff gets its publisher as the advice says", async () => {
  const options = { server, cwd: inputFolder("advice-publisher") };
  const { code, json } = await repo(["check", "--online", "--json"], options);
  expect(code).toBe(2);
  for (const { message } of json.problems) expect(message).toContain("--set publisher=");
  expect((await repo(["check", "--online", "--set", "publisher=Sample Press"], options)).code).toBe(0);
});

test("a new version does not keep an old release date, whichever way it gets its number", async () => {
  const cff = fixtureText("inputs/stale-date/CITATION.cff").replace("Pond logger", uniqueTitle("Pond logger"));
  const cwd = folder();
  const release = async (files, ...flags) => {
    writeFiles(cwd, files);
    const args = ["deposit", "data", "--set=publisher=Test", "--prune", "--publish", "--json", ...flags];
    const { code, json, stderr } = await repo(args, { server, cwd });
    expect(code, stderr + JSON.stringify(json)).toBe(0);
    const { metadata } = await server.client().records.get(json.id);
    return { ...json, stderr, date: metadata.publication_date };
  };
  const today = new Date().toLocaleDateString("sv");
  const first = await release({ "CITATION.cff": cff, "data/a.txt": "1" });
  expect(first.date).toBe("2021-03-04");
  const record = `--record=${first.id}`;
  const second = await release({ "data/a.txt": "2" }, record, "--set=version=2.0.0");
  expect([second.date, second.stderr]).toEqual([today, expect.stringContaining("2021-03-04")]);
  const third = await release({ "CITATION.cff": cff.replace("1.0.0", "3.0.0"), "data/a.txt": "3" }, record);
  expect([third.date, third.stderr]).toEqual([today, expect.stringContaining("2021-03-04")]);
  expect(await release({}, record)).toMatchObject({ outcome: "unchanged", date: today });
});

test("the server keeps DataCite's HTML and a box across the date line, and its own XML reads back", async () => {
  const title = uniqueTitle("Reef data");
  const xml = fixtureText("datacite.xml")
    .replace("Tide gauge readings", title)
    .replace("53 3 56 9", "-20 170 -10 -175")
    .replace("Radar\n", "Radar<br/>")
    .replace(/<fundingReferences>.*<\/fundingReferences>/s, "");
  const cwd = folder({ "datacite.xml": xml, "data/a.txt": "1" });
  const { code, json, stderr } = await repo(["deposit", "data", "--publish", "--json"], { server, cwd });
  expect(code, stderr + JSON.stringify(json)).toBe(0);
  const { metadata } = await server.client().records.get(json.id);
  expect(metadata.additional_descriptions[0].description).toMatch(/Radar<br> *gauges/);
  expect(metadata.locations.features.map(({ geometry }) => geometry.type)).toEqual(["Point", "Polygon", "Polygon"]);

  const exported = await server.client().records.export(json.id, "datacite-xml");
  const again = await repo(["check", "--json"], { cwd: folder({ "datacite.xml": exported }) });
  expect(again.json).toMatchObject({ valid: true, record: { metadata: { title, rights: [{ id: "cc-by-4.0" }] } } });
});
