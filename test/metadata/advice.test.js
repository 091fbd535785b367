// Advice has to work in the file that it is about. These tests follow it to the letter.
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { checkRecord } from "../../src/sdk/deposit/inspect/check-record.js";
import { formatOf } from "../../src/sdk/metadata/formats/detect.js";
import { STOCK_PROFILE } from "../../src/sdk/profile.js";
import { fileOf, fixtureText } from "./support.js";

const ADA = { name: "Example, Ada" };

/** For each format, a whole file and the keys in it that a record cannot do without. */
const FORMATS = {
  "CITATION.cff": {
    whole: {
      "cff-version": "1.2.0",
      title: "Pond logger",
      authors: [{ "family-names": "Example", affiliation: "Sample University" }],
      identifiers: [{ type: "url", value: "https://example.org" }],
    },
    needed: ["title", "authors", "authors.0.family-names", "identifiers.0.value"],
  },
  ".zenodo.json": {
    whole: {
      title: "Pond logger",
      upload_type: "software",
      license: "MIT",
      imprint_publisher: "Sample Press",
      access_right: "embargoed",
      embargo_date: "2099-01-01",
      creators: [{ ...ADA, affiliation: "Sample University" }],
      contributors: [{ ...ADA, type: "Editor", affiliation: "Sample University" }],
      dates: [{ start: "2024", type: "Valid", description: "Season" }],
      related_identifiers: [{ identifier: "10.1234/a", relation: "cites", resource_type: "dataset" }],
    },
    needed: `title imprint_publisher embargo_date creators creators.0.name contributors.0.name contributors.0.type
      dates.0.start dates.0.type related_identifiers.0.identifier related_identifiers.0.relation`.split(/\s+/),
  },
  "codemeta.json": {
    whole: {
      "@type": "SoftwareSourceCode",
      name: "Pond logger",
      publisher: "Sample Press",
      author: [{ "@type": "Person", familyName: "Example" }],
    },
    needed: ["name", "publisher", "author"],
  },
  "datacite.json": {
    whole: {
      titles: [{ title: "Pond data" }],
      types: { resourceTypeGeneral: "Dataset" },
      publisher: "Sample Press",
      creators: [{ ...ADA, nameType: "Personal" }],
      contributors: [{ ...ADA, nameType: "Personal", contributorType: "Editor" }],
      dates: [{ date: "2024", dateType: "Valid", dateInformation: "Season" }],
      relatedIdentifiers: [{ relatedIdentifier: "10.1234/a", relatedIdentifierType: "DOI", relationType: "Cites" }],
      fundingReferences: [{ funderName: "Harbour Fund", awardNumber: "7" }],
    },
    needed: `titles types publisher creators creators.0.name contributors.0.contributorType dates.0.date
      dates.0.dateType relatedIdentifiers.0.relatedIdentifier relatedIdentifiers.0.relationType
      fundingReferences.0.funderName`.split(/\s+/),
  },
};

const holderOf = (data, path) =>
  path
    .split(".")
    .slice(0, -1)
    .reduce((holder, key) => holder?.[key], data);

async function problemsIn(text, name, set) {
  const { problems } = await checkRecord([fileOf(text, name)], { profile: STOCK_PROFILE, set });
  return problems.filter(({ note }) => !note);
}

/** The first piece of code in a message, which is what the reader is told to write. */
const snippetOf = ({ message }) => /`([^`]+)`/.exec(message)?.[1] ?? expect.unreachable(message);

describe.each(Object.entries(FORMATS))("in %s", (name, { whole, needed }) => {
  const isYaml = name.endsWith(".cff");
  const written = (data) => (isYaml ? stringify(data) : JSON.stringify(data, null, 2));

  /** Removes these keys, then does what each problem says, in the entry that the problem is about. */
  async function removeAndMend(paths) {
    const data = structuredClone(whole);
    for (const path of paths) delete holderOf(data, path)?.[path.split(".").at(-1)];
    const set = [];
    const problems = await problemsIn(written(data), name, set);
    expect(problems).not.toEqual([]);
    for (let left = problems, round = 0; left.length > 0; left = await problemsIn(written(data), name, set)) {
      expect(round++, left[0].message).toBeLessThan(2 * paths.length + 2);
      const snippet = snippetOf(left[0]);
      if (snippet.startsWith("set:")) {
        set.push(...parse(snippet).set);
        continue;
      }
      const added = isYaml ? parse(snippet) : JSON.parse(`{${snippet}}`);
      const [key] = Object.keys(added);
      const path = paths.find((one) => one.split(".").at(-1) === key && holderOf(data, one)?.[key] === undefined);
      Object.assign(holderOf(data, path ?? expect.unreachable(left[0].message)), added);
    }
  }

  test.each(needed)("the advice for a missing %s clears the problem", (path) => removeAndMend([path]));

  test("the advice for any missing keys clears them all", async () => {
    // An entry that is gone altogether has no keys to miss.
    const independent = (paths) => paths.filter((path) => !paths.some((other) => path.startsWith(`${other}.`)));
    const paths = fc.subarray(needed, { minLength: 2, maxLength: 3 }).map(independent);
    await fc.assert(fc.asyncProperty(paths, removeAndMend), { seed: 15, numRuns: 8 });
  });
});

test.each([
  "<titles><title>Pond data</title></titles>",
  "<creators><creator><creatorName>Example, Ada</creatorName></creator></creators>",
  "<publisher>Sample Press</publisher>",
  '<resourceType resourceTypeGeneral="Dataset">Dataset</resourceType>',
])("in DataCite XML, the advice for a missing %s clears the problem", async (element) => {
  const whole = `<resource><titles><title>Pond data</title></titles><publisher>Sample Press</publisher>
    <creators><creator><creatorName>Example, Ada</creatorName></creator></creators>
    <resourceType resourceTypeGeneral="Dataset">Dataset</resourceType></resource>`;
  const problems = await problemsIn(whole.replace(element, ""), "datacite.xml");
  expect(problems).toHaveLength(1);
  expect(await problemsIn(whole.replace(element, snippetOf(problems[0])), "datacite.xml")).toEqual([]);
});

test("one more key never changes a file's format", () => {
  const files = {
    ...Object.fromEntries(Object.entries(FORMATS).map(([name, { whole }]) => [name, whole])),
    "record.yaml": { title: "Pond data", type: "dataset", creators: ["Example, Ada"] },
  };
  const fixtures = ["CITATION.cff", "zenodo.json", "codemeta.json", "record.yaml"].map((name) =>
    parse(fixtureText(name)),
  );
  const keys = [...Object.values(files), ...fixtures].flatMap(Object.keys);
  for (const [name, data] of Object.entries(files)) {
    const format = formatOf(data, name);
    for (const key of [...keys, "@context", "publicationYear", "resource_type"]) {
      expect(formatOf({ ...data, [key]: "x" }, name), `${name} with ${key}`).toBe(format);
      expect(formatOf({ ...data, [key]: "x" }, "input"), `${name}, renamed, with ${key}`).toBe(format);
      expect(formatOf({ title: "Pond", [key]: "x" }, name), `a short ${name} with ${key}`).toBe(format);
    }
  }
});
