// The less common ways in which other tools' files say things.
import { describe, expect, test } from "vitest";
import { checkRecord } from "../../src/sdk/deposit/inspect/check-record.js";
import { readRecord } from "../../src/sdk/metadata/read.js";
import { profileFor } from "../../src/sdk/profile.js";
import { fileOf, fixture, ORCID, organisation, person } from "./support.js";

const profile = profileFor("https://zenodo.org");
const check = (data, name) => checkRecord([fileOf(JSON.stringify(data, null, 2), name)], { profile });
const levels = ({ problems }) => problems.map(({ severity, note, field }) => `${note ? "note" : severity} ${field}`);
const ADA = person("Example", "Ada", { identifiers: [ORCID] });

describe("CodeMeta", () => {
  const ada = {
    "@type": "Person",
    "@id": "https://orcid.org/0000-0002-1825-0097",
    givenName: "Ada",
    familyName: "Example",
  };
  const codemeta = (more) => check({ name: "Pond logger", author: [ada], ...more }, "codemeta.json");

  test.each([
    { "@id": "https://orcid.org/0000-0002-1825-0097" },
    { type: "Person", id: "http://orcid.org/0000-0002-1825-0097" },
    "0000-0002-1825-0097",
  ])("a maintainer given as %j is the author", async (maintainer) => {
    const { record, problems } = await codemeta({ maintainer });
    expect([record.metadata.contributors, problems]).toEqual([[{ ...ADA, role: { id: "contactperson" } }], []]);
  });

  test("a graph, with prefixes, @value, @list, roles and a cycle", async () => {
    const { record, valid } = await check(
      {
        "@graph": [
          { "@id": "_:lab", "@type": "Organization", name: "Pond Lab", sponsor: { "@id": "_:ben" } },
          { "@id": "_:ben", "schema:name": "Sample, Ben", affiliation: { "@id": "_:lab" } },
          ada,
          {
            "@type": ["schema:SoftwareSourceCode"],
            "http://schema.org/name": [
              { "@value": "Teichschreiber", "@language": "de" },
              { "@value": "Pond logger", "@language": "en" },
            ],
            datePublished: { "@type": "Date", "@value": "2024-02-03" },
            keywords: [{ "@value": "ponds" }],
            author: {
              "@list": [
                ada["@id"],
                { "@type": "Role", "schema:author": ada["@id"] },
                { type: "Role", author: "_:ben" },
              ],
            },
            copyrightHolder: "_:lab",
          },
        ],
      },
      "input",
    );
    expect(valid).toBe(true);
    expect(record.metadata).toMatchObject({
      title: "Pond logger",
      publication_date: "2024-02-03",
      subjects: [{ subject: "ponds" }],
      creators: [ADA, { ...person("Sample", "Ben"), affiliations: [{ name: "Pond Lab" }] }],
      contributors: [organisation("Pond Lab")],
    });
  });

  test("a reference to nobody is an error for an author, and a warning for a contributor", async () => {
    const result = await codemeta({ author: [ada, { "@id": "_:lost" }], maintainer: "https://example.org/ben" });
    expect(levels(result)).toEqual(["error author", "warning maintainer"]);
    expect(result.record.metadata.contributors).toBeUndefined();
  });

  test("Zenodo's software fields are filled", async () => {
    const { record } = await codemeta({
      codeRepository: "git+https://example.org/pond",
      programmingLanguage: ["Python 3.11", { "@type": "ComputerLanguage", name: "C++" }, "Objective-C, Pondscript"],
      developmentStatus: "https://www.repostatus.org/#wip",
    });
    expect(record.custom_fields).toEqual({
      "code:codeRepository": "https://example.org/pond",
      "code:programmingLanguage": [{ id: "python" }, { id: "c++" }, { id: "objective_c" }],
      "code:developmentStatus": { id: "wip" },
    });
    expect((await readRecord([fixture("CITATION.cff")], { profile })).patch.custom_fields).toEqual({
      "code:codeRepository": "https://example.org/coast/tidewatch",
    });
  });
});

describe("DataCite", () => {
  const datacite = (more) =>
    check({ titles: ["Pond data"], creators: ["Example, Ada"], types: "Dataset", ...more }, "datacite.json");

  test.each([
    ["p < 0.05 in List<T>.<br/>R&D &amp; more", "<p>p &lt; 0.05 in List&lt;T&gt;.<br/>R&amp;D &amp; more</p>"],
    ["<p>One</p><ul><li>two</li></ul>", "<p>One</p><ul><li>two</li></ul>"],
    ["The <table> element", "<p>The &lt;table&gt; element</p>"],
    ["<b>A</b><script>b()</script>", "<p><b>A</b>&lt;script&gt;b()&lt;/script&gt;</p>"],
  ])("the description %s", async (description, html) => {
    expect((await datacite({ descriptions: [description] })).record.metadata.description).toBe(html);
  });

  test("a box across the date line is cut in two there", async () => {
    const geoLocationBox = {
      westBoundLongitude: 170,
      eastBoundLongitude: -175,
      southBoundLatitude: -20,
      northBoundLatitude: -10,
    };
    const { record, valid } = await datacite({ geoLocations: [{ geoLocationPlace: "Fiji", geoLocationBox }] });
    const longitudes = record.metadata.locations.features.map(({ geometry }) =>
      geometry.coordinates[0].map(([lon]) => lon),
    );
    expect([valid, ...longitudes]).toEqual([true, [170, 180, 180, 170, 170], [-180, -175, -175, -180, -180]]);
  });

  test("its XML says the same as its JSON, and its problems have lines", async () => {
    const [xml, json] = [await readRecord([fixture("datacite.xml")]), await readRecord([fixture("datacite.json")])];
    expect(xml.patch).toEqual(json.patch);
    expect(xml.problems.map(({ line, field }) => `${line} ${field}`).sort()).toEqual(
      ["3 doi", "34 subjects.subjectScheme"].sort(),
    );
  });

  test.each([
    ["<resource>\n<titles><title>Pond</titles></resource>", 2, "<title> is not closed"],
    ["<resource>\n<titles><title>Pond</title>", 2, "<titles> is not closed"],
    ["<project><name>Pond</name></project>", 1, "only DataCite's"],
    ["<a>".repeat(100), 1, "levels deep"],
  ])("the XML %j is refused", async (text, line, reason) => {
    await expect(readRecord([fileOf(text, "input")])).rejects.toMatchObject({
      problems: [{ line, message: expect.stringContaining(reason) }],
    });
  });
});

describe(".zenodo.json", () => {
  const zenodo = (more) =>
    check(
      { title: "Pond logger", upload_type: "software", license: "MIT", creators: ["Example, Ada"], ...more },
      ".zenodo.json",
    );

  test("malformed optional values are left out, each with a warning on its line", async () => {
    const result = await zenodo({
      creators: [{ name: "Example, Ada", orcid: "0000-0000-0000-0000", affiliation: ["Lab", "Lab"] }],
      publication_date: "soon",
      doi: "TBD",
      language: "klingonese",
      keywords: [{ word: "a" }, "ponds"],
      notes: { a: 1 },
      conference_url: "see the site",
      related_identifiers: [
        { identifier: "10.1234/XXXX", relation: "cites", resource_type: "blog" },
        { identifier: "our paper", relation: "cites" },
      ],
    });
    const { metadata, pids } = result.record;
    expect(result.problems.map(({ severity, line }) => [severity, line > 1])).toEqual(
      Array(10).fill(["warning", true]),
    );
    expect([metadata.creators, metadata.subjects, metadata.related_identifiers, metadata.languages, pids?.doi]).toEqual(
      [
        [{ ...person("Example", "Ada"), affiliations: [{ name: "Lab" }] }],
        [{ subject: "ponds" }],
        [{ identifier: "10.1234/XXXX", scheme: "doi", relation_type: { id: "cites" } }],
        undefined,
        undefined,
      ],
    );
  });

  test.each(["NSF 1234", "10.13039/100000001", "10.13039/100000001::", "10.13039/999::1", "NSF::1234"])(
    "the grant %s cannot be right",
    async (id) => {
      expect(await zenodo({ grants: [{ id }] })).toMatchObject({ valid: false, problems: [{ severity: "error" }] });
    },
  );

  test("an ORCID in a name is read, and two people in one name are pointed out", async () => {
    const result = await zenodo({ creators: ["Example, Ada (0000-0002-1825-0097)", "Anna Müller, José Cruz"] });
    expect(result.record.metadata.creators[0]).toEqual(ADA);
    expect(result.problems).toMatchObject([{ severity: "warning", message: expect.stringContaining("two") }]);
  });

  test("a flood of unknown keys gives a short list", async () => {
    const keys = Object.fromEntries(Array.from({ length: 5000 }, (_, i) => [`key${i}`, 1]));
    expect((await zenodo(keys)).problems).toHaveLength(201);
  });
});
