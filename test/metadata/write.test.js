import { readFileSync } from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { checkRecord } from "../../src/sdk/deposit/inspect/check-record.js";
import { applyPatch } from "../../src/sdk/metadata/body.js";
import { fieldValues } from "../../src/sdk/metadata/compare.js";
import { readRecord } from "../../src/sdk/metadata/read.js";
import { writeRecordFile, writeRecordId } from "../../src/sdk/metadata/write.js";
import { folder } from "../support/folder.js";
import { body } from "./arbitrary.js";
import { fileOf, fixtureText, person } from "./support.js";

const TYPED = `# Ours
Title:   Tide gauges    # keep it short
licence: CC-BY-4.0

creators:
  # The lead
  - name: Carberry, Josiah   # asked in May
    orcid: https://orcid.org/0000-0002-1825-0097
  # Second
  - Ann Lee
version: 1.10 # bump me
date: 30 Nov 2024
keywords: [ a,  b ]
share: {people: {ann: edit}}
# The end
`;

async function edited(text, change, name) {
  const file = fileOf(text, name);
  const record = applyPatch({ metadata: {} }, (await readRecord([file])).patch);
  await writeRecordFile(file, record, change(record.metadata, record));
  return readFileSync(file, "utf8");
}

test("only what changed is written again", async () => {
  expect(await edited(TYPED, () => {})).toBe(TYPED);
  const change = (metadata) => {
    Object.assign(metadata, { version: "2.0", subjects: [], publisher: "Coast", rights: [{ id: "mit" }] });
    return { community: "oceans" };
  };
  const wanted = `${TYPED.replace("1.10", '"2.0"').replace("keywords: [ a,  b ]\n", "").replace("CC-BY-4.0", "mit")}publisher: Coast\ncommunity: oceans\n`;
  expect(await edited(TYPED, change)).toBe(wanted);
  expect(await edited(TYPED.replaceAll("\n", "\r\n"), change)).toBe(wanted.replaceAll("\n", "\r\n"));
});

test("a record's id is written into the file, and nothing else changes", async () => {
  const file = fileOf(TYPED);
  await writeRecordId(file, "1234567");
  await writeRecordId(file, "abcde-12345");
  expect(readFileSync(file, "utf8")).toBe(`${TYPED}record: abcde-12345\n`);
  await expect(writeRecordId(fileOf(fixtureText("CITATION.cff")), "1")).rejects.toMatchObject({
    code: "foreign_format",
  });
});

test("comments move with their list items", async () => {
  const text = await edited(TYPED, (metadata) => {
    metadata.creators[0].affiliations = [{ name: "Brown" }];
    metadata.creators = [person("Pugh", "David"), ...metadata.creators.reverse()];
  });
  expect(text).toContain(`creators:
  - name: Pugh, David
  # Second
  - Ann Lee
  # The lead
  - name: Carberry, Josiah # asked in May
    orcid: https://orcid.org/0000-0002-1825-0097
    affiliation: Brown
version: 1.10 # bump me`);
});

test("a JSON file stays JSON, in the server's form if it was", async () => {
  const text = '{\n    "metadata": {\n        "version": 1.10,\n        "title": "Old"\n    }\n}\n';
  const change = (metadata) => void Object.assign(metadata, { title: "New", publisher: "Coast" });
  expect(await edited(text, change, "record.json")).toBe(text.replace('"Old"', '"New",\n        "publisher": "Coast"'));
});

test("an edit to an anchored value leaves its copies alone", async () => {
  const text = await edited(
    "title: &name Coast\npublisher: *name\n",
    (metadata) => void Object.assign(metadata, { title: "Tides" }),
  );
  expect(text).toBe("title: Tides\npublisher: Coast\n");
});

test("unfinished work is written as it is", async () => {
  const file = path.join(folder(), "new/record.yaml");
  const metadata = { title: "", creators: [person("", "Ann")], dates: [{ date: "03/04/2024" }] };
  await writeRecordFile(file, { metadata });
  expect(readFileSync(file, "utf8")).toBe("creators:\n  - given_name: Ann\ndates:\n  - date: 03/04/2024\n");
});

test("another tool's file, or one with a syntax error, is not touched", async () => {
  for (const [text, code] of [
    [fixtureText("CITATION.cff"), "foreign_format"],
    ["title: [", "unreadable_record"],
  ]) {
    const file = fileOf(text);
    await expect(writeRecordFile(file, { metadata: { title: "New" } })).rejects.toMatchObject({ code });
    expect(readFileSync(file, "utf8")).toBe(text);
  }
});

test("any record, written over any other, reads back the same", async () => {
  const start = fc.constantFrom(
    ["record.yaml", TYPED],
    ["record.yaml", fixtureText("record.yaml")],
    ["record.yaml", ""],
    ["record.json", ""],
  );
  await fc.assert(
    fc.asyncProperty(start, body, body, async ([name, text], ...records) => {
      const file = fileOf(text, name);
      for (const record of records) {
        await writeRecordFile(file, record);
        const checked = await checkRecord([file]);
        expect(checked.problems.filter(({ severity }) => severity === "error")).toEqual([]);
        expect(fieldValues(checked.record)).toEqual(fieldValues(record));
      }
      if (text === TYPED) expect(readFileSync(file, "utf8")).toMatch(/^# Ours\n.*# keep it short.*# The end/s);
    }),
    { seed: 6, numRuns: 20, endOnFailure: true },
  );
});
