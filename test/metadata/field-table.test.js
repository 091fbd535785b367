import { readFileSync } from "node:fs";
import { describe, expect, test, vi } from "vitest";
import { checkRecord } from "../../src/sdk/deposit/inspect/check-record.js";
import { differingFields } from "../../src/sdk/metadata/compare.js";
import { recordFields } from "../../src/sdk/metadata/fields/look-up.js";
import { bodyForRelease, releaseProblems } from "../../src/sdk/metadata/fields/releases.js";
import { termUses } from "../../src/sdk/metadata/term-uses.js";
import { recordJsonSchema, writeRecordFile } from "../../src/sdk/metadata/write.js";
import { profileFor, STOCK_PROFILE } from "../../src/sdk/profile.js";
import { BASE, brief, checkYaml, fileOf } from "./support.js";

// The table of this file's SDK has one entry more than the real one, and nothing else is changed.
vi.mock("../../src/sdk/metadata/fields/table.js", async (original) => {
  const { STOCK_FIELDS } = await original();
  const added = {
    name: "calibrated",
    path: "metadata.calibration_date",
    shortKey: "calibrated",
    section: "details",
    kind: "date",
    since: 14,
  };
  return { STOCK_FIELDS: [...STOCK_FIELDS, added] };
});

describe("one new entry in the field table is enough for the field to be", () => {
  const body = { metadata: { calibration_date: "2024-11-30" } };

  test("read in any spelling", async () => {
    const { record, problems } = await checkYaml("Calibrated: 30 Nov 2024");
    expect(problems).toEqual([]);
    expect(record.metadata).toMatchObject(body.metadata);
  });

  test("checked, and suggested for a slip", async () => {
    expect(brief(await checkYaml("calibrated: 2023-02-29"))).toEqual([
      "1 error date_impossible metadata.calibration_date",
    ]);
    expect((await checkYaml("calibratd: 2024")).problems[0].message).toContain('"calibrated"');
  });

  test("written under its short key", async () => {
    const file = fileOf("");
    await writeRecordFile(file, body);
    expect(readFileSync(file, "utf8")).toBe("calibrated: 2024-11-30\n");
  });

  test("in the schema, offered to the editor, and refused by an older release", async () => {
    expect((await recordJsonSchema()).properties).toHaveProperty("calibrated");
    expect(recordFields().map(({ name }) => name)).toContain("calibrated");
    expect(releaseProblems(body, 13)).toMatchObject([{ code: "server_too_old", field: "metadata.calibration_date" }]);
  });
});

describe("a profile's custom fields", () => {
  const profile = profileFor(undefined, {
    customFields: [
      { name: "lab:sampled", kind: "date" },
      { name: "lab:batch", kind: "text" },
      { name: "lab:notes", kind: "html" },
      { name: "lab:depths", kind: "number", multiple: true },
      { name: "lab:site", kind: "vocabulary", vocabulary: "sites" },
    ],
  });
  const check = (fields) => checkRecord([BASE, fileOf(`custom_fields: {${fields}}`)], { profile });

  test("are read by their kind, and their ids are looked up", async () => {
    const { record } = await check(
      "lab:sampled: 30.11.2024, lab:batch: 1.10, lab:depths: '5', lab:site: North, x:y: 1.10",
    );
    expect(record.custom_fields).toEqual({
      "lab:sampled": "2024-11-30",
      "lab:batch": "1.10",
      "lab:depths": [5],
      "lab:site": { id: "North" },
      "x:y": 1.1,
    });
    expect(termUses(record, profile).at(-1)).toMatchObject({ vocabulary: "sites", id: "North" });
  });

  test("are checked and compared by their kind", async () => {
    expect(brief(await check("lab:sampled: soon"))).toEqual(["1 error date_invalid custom_fields.lab:sampled"]);
    const [sent, saved] = ["a<br/>b", "a<br>b"].map((html) => ({ metadata: {}, custom_fields: { "lab:notes": html } }));
    expect(differingFields(sent, saved, profile)).toEqual([]);
    expect(differingFields(sent, saved, STOCK_PROFILE)).toEqual(["custom_fields.lab:notes"]);
  });

  test("Zenodo's software fields are offered only with its profile", () => {
    const labels = (profile) => recordFields(profile).flatMap(({ label }) => label ?? []);
    expect(labels(STOCK_PROFILE)).toEqual([]);
    expect(labels(profileFor("https://zenodo.org"))).toEqual([
      "Repository URL",
      "Programming language",
      "Development status",
    ]);
  });
});

describe("release 12", () => {
  const thesis = (parts) => ({ metadata: {}, custom_fields: { "thesis:thesis": parts } });

  test("lacks some fields, and needs both an award's number and its title", async () => {
    const { record } = await checkYaml(`copyright: Lee
funding: [{funder: F, award: 7}, {funder: F, award: {number: 8, title: T}}, "00k4n6c32::1"]
imprint: {title: Coasts, edition: 2}
meeting: {identifiers: 10.1234/a}
thesis: {university: Brown, type: PhD}`);
    expect(releaseProblems(record, 13)).toEqual([]);
    expect(releaseProblems(record, 12).map(({ code, field }) => `${code} ${field}`)).toEqual([
      "server_too_old metadata.copyright",
      "award_needs_both metadata.funding.0.award",
      "server_too_old custom_fields.imprint:imprint.edition",
      "server_too_old custom_fields.meeting:meeting.identifiers",
      "server_too_old custom_fields.thesis:thesis.type",
    ]);
  });

  test("holds a thesis's university as one text, which counts as the same", () => {
    const body = thesis({ university: "Brown" });
    const old = bodyForRelease(body, 12);
    expect(old.custom_fields).toEqual({ "thesis:university": "Brown" });
    expect(bodyForRelease(body, 13)).toBe(body);
    expect(differingFields(body, old)).toEqual([]);
    expect(differingFields(thesis({ university: "Yale" }), old)).toEqual(["custom_fields.thesis:thesis"]);
  });
});
