import { describe, expect, test } from "vitest";
import { checkRecord } from "../../src/sdk/deposit/inspect/check-record.js";
import { applyPatch, namedFields } from "../../src/sdk/metadata/body.js";
import { assignmentsOf, unmatchedRemovals } from "../../src/sdk/metadata/list-edits.js";
import { readRecord } from "../../src/sdk/metadata/read.js";
import { removedEntries } from "../../src/sdk/metadata/removed-entries.js";
import { BASE, ORCID, organisation, person } from "./support.js";

const bodyOf = async (data) => (await checkRecord([BASE, data])).record;

async function patchOf(changes) {
  const { patch, problems } = await readRecord([], { set: assignmentsOf(changes) });
  expect(problems).toEqual([]);
  return patch;
}

const START = {
  creators: ["Lee, Ann", { name: "Carberry, Josiah", orcid: ORCID.identifier }, { organization: "CERN" }],
  keywords: ["tides", "waves"],
  additional_titles: { title: "Gauges", type: "subtitle" },
  funding: [{ funder: "Harbour Fund", award: "007" }, "00k4n6c32::101", { funder: "Harbour Fund", award: "008" }],
};
const [LEE, CARBERRY, CERN] = [
  person("Lee", "Ann"),
  person("Carberry", "Josiah", { identifiers: [ORCID] }),
  organisation("CERN"),
];
const harbour = (number) => ({ funder: { name: "Harbour Fund" }, award: { number } });
const listed = (number) => ({ funder: { id: "00k4n6c32" }, award: { id: `00k4n6c32::${number}` } });

describe("adding and removing entries changes only those, and nothing the second time", () => {
  test.each([
    [
      { add: ["keywords=surf", "keywords=tides"] },
      "subjects",
      ["tides", "waves", "surf"].map((subject) => ({ subject })),
    ],
    [{ remove: ["keywords=tides, waves"] }, "subjects", undefined],
    [{ add: ["license=MIT"] }, "rights", [{ id: "mit" }]],
    [{ remove: ["creators=CERN", "creators=Ann Lee"] }, "creators", [CARBERRY]],
    [{ remove: [`creators.orcid=https://orcid.org/${ORCID.identifier}`] }, "creators", [LEE, CERN]],
    [{ add: ["creators=Carberry, Josiah"] }, "creators", [LEE, CARBERRY, CERN]],
    [
      { add: ["creators={name: Ann Lee, affiliation: Brown}"] },
      "creators",
      [{ ...LEE, affiliations: [{ name: "Brown" }] }, CARBERRY, CERN],
    ],
    [{ remove: ["additional_titles=Gauges"] }, "additional_titles", undefined],
    [{ remove: ["funding=101"] }, "funding", [harbour("007"), harbour("008")]],
    [{ remove: ["funding=Harbour Fund"] }, "funding", [listed("101")]],
    [
      { remove: ["funding.award=007"], add: ["funding={funder: Harbour Fund, award: 070}"] },
      "funding",
      [harbour("070"), listed("101"), harbour("008")],
    ],
    [
      { remove: ["funding=00k4n6c32::101"], add: ["funding=00k4n6c32::102"] },
      "funding",
      [harbour("007"), listed("102"), harbour("008")],
    ],
  ])("%j", async (changes, key, list) => {
    const [start, patch] = [await bodyOf(START), await patchOf(changes)];
    const once = applyPatch(start, patch);
    expect(once).toEqual({ ...start, metadata: { ...start.metadata, [key]: list } });
    expect(applyPatch(once, patch)).toEqual(once);
    expect(namedFields(patch)).toEqual([`metadata.${key}`]);
  });

  test("in a custom field too", async () => {
    const add = [
      "custom_fields.code:programmingLanguage=Python",
      "meeting.identifiers=10.1234/a",
      "custom_fields.x:y=5",
    ];
    const { record } = await checkRecord([BASE, { meeting: { title: "Days" } }], { add });
    expect(record.custom_fields).toEqual({
      "code:programmingLanguage": [{ id: "python" }],
      "meeting:meeting": { title: "Days", identifiers: [{ scheme: "doi", identifier: "10.1234/a" }] },
      "x:y": [5],
    });
  });
});

test("a removal that matches nothing is named", async () => {
  const patch = await patchOf({ remove: ["keywords=tides", "funding.award=999"] });
  expect(unmatchedRemovals(await bodyOf(START), patch)).toEqual(["funding.award=999"]);
});

test.each(["version=2", "keywords", "keywords=", "creators.0=Lee"])("adding %s is refused", async (typed) => {
  await expect(checkRecord([BASE], { add: [typed] })).rejects.toMatchObject({ code: "bad_set" });
});

test("a save's removed entries are named, but not those that only move or gain a detail", async () => {
  const after = await bodyOf({
    creators: [{ organization: "CERN" }, { name: "Lee, Ann", affiliation: "Brown" }],
    keywords: ["waves", "tides"],
    additional_titles: START.additional_titles,
    funding: START.funding[0],
  });
  expect(removedEntries(await bodyOf(START), after)).toEqual([
    { field: "metadata.creators", entries: ["Carberry, Josiah"] },
    { field: "metadata.funding", entries: ["00k4n6c32::101", "Harbour Fund 008"] },
  ]);
});
