import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { checkRecord, describeWork } from "../../src/index.js";
import { repo } from "../support/cli.js";
import { folder } from "../support/folder.js";
import { orcidNumber, outsideServices, PAPER } from "../support/outside-services.js";

const textIn = (cwd) => readFileSync(path.join(cwd, "record.yaml"), "utf8");
const fileWith = (name, content) =>
  path.join(folder({ [name]: typeof content === "string" ? content : JSON.stringify(content) }), name);

describe("the same work", () => {
  test("a Crossref DOI gives the whole record, and stays a related work unless it is asked for", async () => {
    const { url: resolver } = await outsideServices();
    const { data, problems } = await describeWork(`https://doi.org/${PAPER.DOI}`, { resolver });
    expect(problems).toEqual([]);
    expect(data).toMatchObject({
      title: "Warming of small ponds & pools",
      type: "publication-article",
      date: "2026-03-04",
      license: "cc-by-nc-4.0",
      journal: { title: "Journal of Ponds", issn: "2049-3630", volume: "12", issue: "3", pages: "45-67" },
      funding: [{ funder: { ror: "00k4n6c32", name: "European Commission" }, award: { number: "101000001" } }],
      related: [{ id: PAPER.DOI }],
    });
    expect(data.doi).toBeUndefined();
    expect((await checkRecord(data)).record.metadata.description).toBe(
      "<p>CO<sub>2</sub> &lt; 3 in <em>ponds</em>.</p>",
    );
    const taken = await describeWork(PAPER.DOI, { resolver, takeDoi: true });
    expect([taken.data.doi, taken.data.related]).toEqual([PAPER.DOI, undefined]);
  });

  test("a DataCite DOI names its licence by title", async () => {
    const author = [{ literal: "Lee, Ann" }, { literal: "Pond Survey" }];
    const copyright = "Creative Commons Attribution Share Alike 4.0 International";
    const { url: resolver } = await outsideServices({
      works: [{ DOI: "10.1234/d", type: "dataset", title: "Ponds", author, copyright }],
    });
    expect((await describeWork("10.1234/d", { resolver })).data).toMatchObject({
      type: "dataset",
      license: "cc-by-sa-4.0",
      creators: [{ name: "Lee, Ann" }, { organization: "Pond Survey" }],
    });
  });

  test.each([
    [
      "talk.bib",
      String.raw`@inproceedings{a, author = {van der Berg, J{\"o}rg and {Pond Consortium}}, title = {The {DNA} of \textit{Daphnia}},
        booktitle = {Pond Days}, eventtitle = {Ponds 2020}, pages = {1--9}, year = 2020, month = mar, copyright = {CC-BY-4.0}}`,
      {
        title: "The DNA of Daphnia",
        type: "publication-conferencepaper",
        creators: [{ name: "van der Berg, Jörg" }, { organization: "Pond Consortium" }],
        date: "2020-03",
        license: "cc-by-4.0",
        imprint: { title: "Pond Days", pages: "1-9" },
        meeting: { title: "Ponds 2020" },
      },
    ],
    [
      "thesis.ris",
      "\ufeffTY  - THES\r\nTI  - Mites\r\nAU  - Lee, Ann\r\nPY  - 2018\r\nPB  - Pond University\r\nKW  - mites\r\nKW\u00a0 – ponds\r\nER  -",
      { type: "publication-dissertation", thesis: { university: "Pond University" }, keywords: ["mites", "ponds"] },
    ],
    [
      "export.json",
      [
        {
          type: "book",
          title: "Ponds",
          editor: [{ family: "Lee", given: "Ann" }],
          issued: { "date-parts": [["1999"]] },
        },
      ],
      { type: "publication-book", date: "1999", creators: [{ name: "Lee, Ann", role: "editor" }] },
    ],
  ])("%s", async (name, content, expected) => {
    expect((await describeWork(fileWith(name, content))).data).toMatchObject(expected);
  });

  test.each([
    ["@misc{a, title={One}} @misc{b, title={Two}}", "It holds 2 citations"],
    ["@misc{a, title={One", "not valid BibTeX"],
    ["@misc{a, title={One}, author={Ann Lee and others}}", "people who are not named"],
  ])("%s is refused, and nothing is written", async (text, message) => {
    const cwd = folder({ "a.bib": text });
    const { code, stderr } = await repo(["init", "--from", "a.bib"], { cwd });
    expect([code, stderr, existsSync(path.join(cwd, "record.yaml"))]).toEqual([
      2,
      expect.stringContaining(message),
      false,
    ]);
  });
});

describe("repo init", () => {
  test("a byline decides the authors, marks its guesses, and takes ORCIDs from the paper", async () => {
    const { env } = await outsideServices();
    const cwd = folder();
    const stdin = "Mary Ann Lee1, A. Sample, Bo Example\n1 Pond University";
    await repo(["init", "--authors", "-", "--for-paper", PAPER.DOI, "--add", "keywords=ponds"], { cwd, env, stdin });
    expect(textIn(cwd)).toContain("- name: Lee, Mary Ann # Check");
    expect(parse(textIn(cwd))).toEqual({
      type: "dataset",
      keywords: ["ponds"],
      creators: [
        { name: "Lee, Mary Ann", affiliation: "Pond University" },
        { name: "Sample, A.", orcid: orcidNumber(1), affiliation: "CERN, Geneva, Switzerland" },
        { name: "Example, Bo" },
      ],
      related: [{ id: PAPER.DOI, relation: "is-supplement-to", type: "publication-article" }],
      funding: [expect.anything()],
    });
  });

  test("a file keeps its own values unless asked, and gains the paper and the grant once", async () => {
    const { env } = await outsideServices();
    const own = "title: Ponds # mine\ncreators: [Ann Lee]\nrelated:\n  - {relation: cites, id: 10.1234/x}\n";
    const cwd = folder({ "record.yaml": own });
    const init = (...flags) => repo(["init", "--for-paper", PAPER.DOI, ...flags], { cwd, env });
    expect((await init()).stderr).toContain("keeps its own creators. Add --overwrite");
    expect(parse(textIn(cwd)).creators).toEqual(["Ann Lee"]);
    await init("--overwrite");
    const { creators, related, funding } = parse(textIn(cwd));
    expect([creators.length, related.length, funding.length]).toEqual([14, 2, 1]);
    expect(textIn(cwd)).toContain("title: Ponds # mine");
  });

  test.each([
    [503, "", 6],
    [404, "", 4],
    [204, "", 2],
    [200, "<html>A publisher's page</html>", 2],
  ])("a resolver that answers %i gives an error, and nothing is written", async (status, body, exitCode) => {
    const { env } = await outsideServices({ answer: (_, response) => response.writeHead(status).end(body) });
    const cwd = folder();
    const { code } = await repo(["init", "--for-paper", PAPER.DOI, "--retry-for", "0"], { cwd, env });
    expect([code, existsSync(path.join(cwd, "record.yaml"))]).toEqual([exitCode, false]);
  });
});

describe("packages of data", () => {
  const crate = (version, rootId) => ({
    "@context": `https://w3id.org/ro/crate/${version}/context`,
    "@graph": [
      { "@id": "raw/", "@type": "Dataset", name: "Raw", a: 1, b: 2, c: 3, d: 4, e: 5, f: 6, g: 7, h: 8, i: 9, j: 10 },
      { "@id": "ro-crate-metadata.json", "@type": "CreativeWork", about: { "@id": rootId } },
      {
        "@id": rootId,
        "@type": "Dataset",
        name: "Pond survey",
        author: { "@id": "#ann" },
        hasPart: [{ "@id": "raw/" }],
        inLanguage: "nb",
        keywords: "ponds, mites",
        temporalCoverage: "2018/2020",
        contentLocation: { "@id": "http://sws.geonames.org/3143244/" },
      },
      { "@id": "#ann", "@type": "Person", name: "Ann Lee" },
      { "@id": "http://sws.geonames.org/3143244/", "@type": "Place", name: "Oslo", geo: { "@id": "#geo" } },
      { "@id": "#geo", "@type": "GeoCoordinates", latitude: "59.9", longitude: "10.7" },
    ],
  });
  const check = async (files, ...args) =>
    (await repo(["check", "--json", "--strict", ...args], { cwd: folder(files) })).json;

  test.each([
    ["1.1", "./"],
    ["1.3", "https://example.org/crates/7/"],
  ])("an RO-Crate %s keeps its language, place and time", async (version, rootId) => {
    const { valid, record } = await check({ "ro-crate-metadata.json": JSON.stringify(crate(version, rootId)) });
    expect([valid, record.metadata.related_identifiers]).toEqual([true, undefined]);
    expect(record.metadata).toMatchObject({
      title: "Pond survey",
      resource_type: { id: "dataset" },
      creators: [{ person_or_org: { family_name: "Lee" } }],
      languages: [{ id: "nob" }],
      subjects: [{ subject: "ponds" }, { subject: "mites" }],
      dates: [{ date: "2018/2020" }],
      locations: {
        features: [
          { place: "Oslo", geometry: { coordinates: [10.7, 59.9] }, identifiers: [{ identifier: "3143244" }] },
        ],
      },
    });
  });

  const descriptor = JSON.stringify({
    name: "ponds",
    title: "Pond survey",
    description: "Many **ponds**.",
    licenses: [{ name: "ODC-PDDL-1.0" }],
    contributors: [
      {
        title: "Ann Lee",
        role: "author",
        path: `https://orcid.org/${orcidNumber(1)}`,
        organization: "Pond University",
      },
      { givenName: "Bo", familyName: "Sample", roles: ["dataCurator"] },
      { title: "Pond Press", role: "publisher" },
    ],
    resources: [{ path: "ponds.csv" }],
  });

  test("a Data Package is read", async () => {
    const { valid, record } = await check({ "datapackage.json": descriptor });
    expect(valid).toBe(true);
    expect(record.metadata).toMatchObject({
      description: "<p>Many <strong>ponds</strong>.</p>",
      rights: [{ id: "pddl-1.0" }],
      publisher: "Pond Press",
      creators: [
        { person_or_org: { identifiers: [{ scheme: "orcid" }] }, affiliations: [{ name: "Pond University" }] },
      ],
      contributors: [{ role: { id: "datacurator" } }],
    });
  });

  test("a record file in the current folder comes before a package in the data folder", async () => {
    const { record } = await check(
      { "data/datapackage.json": descriptor, "record.yaml": "title: My own title" },
      "data",
    );
    expect(record.metadata.title).toBe("My own title");
  });
});

test("a DataCite project is a record of the type other", async () => {
  const file = fileWith("datacite.json", { titles: [{ title: "Ponds" }], types: { resourceTypeGeneral: "Project" } });
  expect((await checkRecord(file)).record.metadata.resource_type).toEqual({ id: "other" });
});

test("a README's relative links warn", async () => {
  const readme = "See [usage](docs/usage.md), ![a plot](plot.png), [the top](#top) and [us](https://example.org).";
  const { problems } = await checkRecord({ description_file: fileWith("README.md", readme) });
  expect(problems.find(({ code }) => code === "link_relative").params.links).toBe("docs/usage.md, plot.png");
});
