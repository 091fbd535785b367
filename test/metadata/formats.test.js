import path from "node:path";
import { describe, expect, test } from "vitest";
import { checkRecord } from "../../src/sdk/deposit/inspect/check-record.js";
import { readRecord } from "../../src/sdk/metadata/read.js";
import { profileFor, STOCK_PROFILE } from "../../src/sdk/profile.js";
import { folder } from "../support/folder.js";
import { brief, fileOf, fixture, fixtureText, ORCID, organisation, person } from "./support.js";

/** Under a name that says nothing of the format. */
const read = (name, options) => readRecord([fileOf(fixtureText(name), "input")], options);
const related = ({ related_identifiers }) =>
  related_identifiers.map((work) => `${work.relation_type.id} ${work.scheme} ${work.identifier}`);
const BROWN = { affiliations: [{ name: "Brown University" }] };

describe("CITATION.cff", () => {
  test("describes the software, and neither its paper nor its earlier releases", async () => {
    const input = await read("CITATION.cff");
    expect(input.patch).toEqual({
      metadata: {
        title: "Tidewatch",
        resource_type: { id: "software" },
        creators: [
          { ...person("van der Beek", "Zoë", { identifiers: [ORCID] }), ...BROWN },
          person("King", "Martin, Jr."),
          person("Sukarno"),
          organisation("The Tidewatch Team"),
        ],
        contributors: [{ ...organisation("Coastal Observatory"), role: { id: "contactperson" } }],
        description: "<p>Reads gauges where p &lt; 0.05 &amp; n &gt; 3.</p>\n<p>Works offline.</p>",
        publication_date: "2024-11-30",
        version: "1.10",
        rights: [{ id: "mit" }, { id: "apache-2.0" }],
        subjects: [{ subject: "tides" }, { subject: "sea level" }],
        identifiers: [{ scheme: "other", identifier: "swh:1:rel:99f6850374dc6597af01bd0ee1d3fc0699301b9f" }],
        related_identifiers: expect.any(Array),
        references: [{ reference: "Pugh, David (1987). Tides. Wiley" }],
      },
    });
    expect(related(input.patch.metadata)).toEqual([
      "issupplementto url https://example.org/coast/tidewatch",
      "isdescribedby doi 10.1234/paper",
    ]);
    expect(brief(input).sort()).toEqual([
      "15 warning no_such_field authors.email",
      "26 warning not_carried doi",
      "28 warning no_such_field commit",
      "33 warning carried_as preferred-citation",
    ]);
  });

  test("a malformed value is reported on its line in the file", async () => {
    const text = fixtureText("CITATION.cff").replace("1825-0097", "1825-0098").replace("2024-11-30", "2024-11-31");
    const { problems } = await checkRecord([fileOf(text, "CITATION.cff")]);
    expect(problems.filter(({ note }) => !note)).toMatchObject([
      { line: 13, severity: "warning", message: expect.stringMatching(/check digit.*left out/) },
      { line: 25, severity: "warning", message: expect.stringMatching(/not in the calendar.*left out/) },
    ]);
  });

  test("as a layer it touches only what it says", async () => {
    const { patch } = await readRecord([
      { type: "dataset", version: "0", funding: "Harbour Fund" },
      fixture("CITATION.cff"),
    ]);
    expect(patch.metadata).toMatchObject({
      resource_type: { id: "dataset" },
      version: "1.10",
      funding: [{ funder: { name: "Harbour Fund" } }],
    });
  });
});

describe(".zenodo.json", () => {
  const zenodo = (data, options) => readRecord([fileOf(JSON.stringify(data), ".zenodo.json")], options);

  test("is converted as Zenodo converts it", async () => {
    const input = await read("zenodo.json");
    const { metadata, ...rest } = input.patch;
    expect(metadata).toMatchObject({
      resource_type: { id: "publication-article" },
      creators: [
        { ...person("Müller", "Zoë", { identifiers: [ORCID, { scheme: "gnd", identifier: "118540238" }] }), ...BROWN },
        person("Coastal Observatory"),
      ],
      contributors: [{ role: { id: "datacurator" } }, { role: { id: "supervisor" } }],
      description: "<p>Hourly <b>sea level</b>.</p>",
      additional_descriptions: [{ type: { id: "notes" } }, { type: { id: "methods" } }],
      version: "1.10",
      publisher: "Coastal Press",
      rights: [{ id: "cc-by-4.0" }],
      languages: [{ id: "eng" }],
      dates: [{ date: "2020-01-01/2024-10-31", type: { id: "collected" } }],
      identifiers: [{ scheme: "url", identifier: "https://example.org/tides" }],
      funding: [{ funder: { id: "00k4n6c32" }, award: { id: "00k4n6c32::101000001" } }],
      locations: { features: [{ place: "Helgoland", geometry: { type: "Point", coordinates: [7.89, 54.18] } }] },
    });
    expect(related(metadata)).toEqual(["issupplementto doi 10.1234/abcd", "isoriginalformof arxiv arXiv:2101.00001"]);
    expect(rest).toEqual({
      custom_fields: {
        "imprint:imprint": { isbn: "978-3-16-148410-0", title: "Coasts" },
        "journal:journal": { title: "Ocean Notes", volume: "12" },
        "meeting:meeting": { title: "Sea Level Days", session_part: "2" },
        "thesis:thesis": { university: "Brown University" },
      },
      access: { record: "public", files: "restricted", embargo: { active: true, until: "2091-01-01" } },
    });
    expect(input.community).toBe("open-science");
    expect(input.problems.map(({ field }) => field).sort()).toEqual([
      "access_conditions",
      "colour",
      "communities",
      "creators.name",
      "doi",
    ]);
  });

  test.each([
    ["cc-zero", "cc0-1.0"],
    ["Apache2.0", "apache-2.0"],
    ["mit-license", "mit"],
    ["odc-odbl", "odbl-1.0"],
    ["GPL-3.0", "gpl-3.0-only"],
    ["LGPL-2.1+", "lgpl-2.1-or-later"],
    ["other-open", "other-open"],
    ["pythonsoftfoundation", "python-2.0"],
    ["Apache License 2.0", "apache-2.0"],
  ])("the licence %s is %s", async (license, id) => {
    expect((await zenodo({ license })).patch.metadata.rights).toEqual([{ id }]);
  });

  test("Zenodo's own terms are no surprise on Zenodo, and are replaced elsewhere", async () => {
    const data = { upload_type: "poster", license: "other-open", notes: "Has gaps.", subjects: [{ term: "Tides" }] };
    const { problems, record } = await checkRecord([fileOf(JSON.stringify(data), ".zenodo.json")], {
      profile: profileFor("https://zenodo.org"),
    });
    expect(problems.filter(({ severity }) => severity === "warning")).toEqual([]);
    expect(record.custom_fields).toEqual({ "legacy:subjects": [{ term: "Tides" }] });
    expect((await zenodo(data, { profile: STOCK_PROFILE })).patch).toEqual({
      metadata: {
        resource_type: { id: "poster" },
        rights: [{ title: { en: "Other (Open)" } }],
        additional_descriptions: [{ description: "Has gaps.", type: { id: "other" } }],
        subjects: [{ subject: "Tides" }],
      },
    });
  });

  test("with no licence it takes the folder's, else Zenodo's default, and says so", async () => {
    const dataset = await zenodo({ upload_type: "dataset" });
    expect(dataset.patch.metadata.rights).toEqual([{ id: "cc0-1.0" }]);
    expect(dataset.problems).toMatchObject([{ field: "license", message: expect.stringContaining("cc0-1.0") }]);
    expect((await zenodo({ upload_type: "dataset", access_right: "closed" })).patch.metadata.rights).toBeUndefined();
    const file = path.join(
      folder({ ".zenodo.json": '{"upload_type": "software"}', LICENSE: "MIT License\n" }),
      ".zenodo.json",
    );
    expect((await readRecord([file])).patch.metadata.rights).toEqual([{ id: "mit" }]);
    expect(await readRecord([{ license: "isc" }, file])).toMatchObject({
      patch: { metadata: { rights: [{ id: "isc" }] } },
      problems: [],
    });
  });

  test("the old API's wrapper, a bare grant code, Zenodo's own DOI and an embargo without a date", async () => {
    const input = await zenodo({
      metadata: { access_right: "embargoed", license: "mit", doi: "10.5281/zenodo.1", grants: [{ id: "777541" }] },
    });
    expect(input.patch.metadata.funding).toEqual([{ funder: { id: "00k4n6c32" }, award: { id: "00k4n6c32::777541" } }]);
    expect(input.patch.pids).toBeUndefined();
    expect(brief(input)).toEqual([
      "1 error required access.embargo",
      "1 warning not_carried doi",
      "1 warning filled_in metadata.resource_type",
    ]);
  });
});

describe("CodeMeta", () => {
  const version2 = fixtureText("codemeta.json")
    .replace("https://w3id.org/codemeta/3.0", "https://doi.org/10.5063/schema/codemeta-2.0")
    .replace(/"(type|id)":/g, '"@$1":');

  test.each([
    ["3", fixtureText("codemeta.json")],
    ["2", version2],
  ])("version %s", async (_, text) => {
    const input = await readRecord([fileOf(text, "input")]);
    expect(input.patch).toEqual({
      metadata: {
        title: "Tidewatch",
        resource_type: { id: "software" },
        creators: [
          { ...person("Müller", "Zoë", { identifiers: [ORCID] }), ...BROWN },
          organisation("CERN", { identifiers: [{ scheme: "ror", identifier: "01ggx4157" }] }),
        ],
        contributors: [{ ...person("Lee", "Ann"), role: { id: "contactperson" } }],
        description: "<p>Reads gauges where p &lt; 0.05 &amp; n &gt; 3.</p>",
        publication_date: "2024-11-30",
        dates: [{ date: "2020-01-15", type: { id: "created" } }],
        version: "1.10",
        rights: [{ id: "gpl-3.0-or-later" }],
        subjects: [{ subject: "tides" }, { subject: "sea level" }],
        related_identifiers: expect.any(Array),
        funding: [{ funder: { name: "Harbour Fund" }, award: { number: "HF-007" } }],
      },
    });
    expect(related(input.patch.metadata)).toEqual([
      "issupplementto url https://example.org/coast/tidewatch.git",
      "isdescribedby doi 10.1234/paper",
    ]);
    expect(input.problems.map(({ field }) => field).sort()).toEqual([
      "author.roleName",
      "identifier",
      "operatingSystem",
      "programmingLanguage",
    ]);
  });
});

test("DataCite JSON, with or without the API's wrapper", async () => {
  const input = await read("datacite.json");
  expect(input.patch).toEqual({
    metadata: {
      title: "Tide gauge readings",
      additional_titles: [{ title: "Pegelstände", type: { id: "translated-title" }, lang: { id: "deu" } }],
      resource_type: { id: "publication-article" },
      creators: [
        {
          ...person("Müller", "Zoë", { identifiers: [ORCID] }),
          affiliations: [{ name: "Brown University" }, { id: "01ggx4157" }],
        },
        organisation("Coastal Observatory"),
      ],
      contributors: [{ ...person("Lee", "Ann"), role: { id: "datacurator" } }],
      description: "<p>p &lt; 0.05 &amp; n &gt; 3</p>",
      additional_descriptions: [{ description: "<p>Radar gauges.</p>", type: { id: "methods" } }],
      publication_date: "2024-11-30",
      dates: [{ date: "2020/2024", type: { id: "collected" } }],
      version: "1.10",
      publisher: "Coastal Press",
      rights: [{ id: "cc-by-4.0" }],
      subjects: [{ subject: "Oceanography" }],
      languages: [{ id: "eng" }],
      identifiers: [{ scheme: "other", identifier: "TG-12" }],
      related_identifiers: [{ scheme: "doi", identifier: "10.1234/abcd", relation_type: { id: "iscitedby" } }],
      funding: [{ funder: { id: "00k4n6c32" }, award: { number: "007" } }],
      locations: {
        features: [
          { place: "Helgoland", geometry: { type: "Point", coordinates: [7.89, 54.18] } },
          {
            geometry: {
              type: "Polygon",
              coordinates: [
                [
                  [3, 53],
                  [9, 53],
                  [9, 56],
                  [3, 56],
                  [3, 53],
                ],
              ],
            },
          },
        ],
      },
      formats: ["text/csv"],
    },
  });
  expect(input.problems.map(({ field }) => field).sort()).toEqual(["doi", "relatedItems", "subjects.subjectScheme"]);
  expect((await readRecord([JSON.parse(fixtureText("datacite.json")).data.attributes])).patch).toEqual(input.patch);
});

test("any value in any place gives problems and never a crash", async () => {
  const { parse } = await import("yaml");
  const paths = (value, at = []) =>
    typeof value === "object" && value
      ? Object.entries(value).flatMap(([key, item]) => [[...at, key], ...paths(item, [...at, key])])
      : [];
  for (const name of ["record.yaml", "CITATION.cff", "zenodo.json", "codemeta.json", "datacite.json"]) {
    const typed = parse(fixtureText(name));
    for (const data of name === "record.yaml" ? [typed, (await checkRecord([typed])).record] : [typed]) {
      for (const [i, at] of paths(data).entries()) {
        for (const odd of i % 2 ? [null, [[1]]] : ["constructor", {}]) {
          const changed = structuredClone(data);
          at.slice(0, -1).reduce((holder, key) => holder[key], changed)[at.at(-1)] = odd;
          const { problems } = await checkRecord([changed]);
          expect(problems.map(({ message }) => message).join(), `${name} ${at}`).not.toMatch(/undefined|\[object/);
        }
      }
    }
  }
});
