import { randomUUID } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { checkRecord } from "../../src/sdk/deposit/inspect/check-record.js";
import { checkVocabularies } from "../../src/sdk/endpoints/check-vocabularies.js";
import { toBody } from "../../src/sdk/metadata/body.js";
import { fieldValues, lostFields } from "../../src/sdk/metadata/compare.js";
import { validateRecord } from "../../src/sdk/metadata/validate.js";
import { STOCK_TERMS } from "../../src/sdk/metadata/values/terms.js";
import { STOCK_PROFILE } from "../../src/sdk/profile.js";
import { body } from "../metadata/arbitrary.js";
import { BASE, brief, fileOf, fixture } from "../metadata/support.js";
import { repo } from "../support/cli.js";
import { folder } from "../support/folder.js";
import { realServer, uniqueTitle } from "../support/servers.js";

const server = realServer();
const client = server.client();
const runs = { seed: 6, numRuns: 15, endOnFailure: true };
const save = (sent) => client.drafts.save(undefined, sent);
const valid = async () => (await checkRecord([{ ...BASE, title: uniqueTitle() }])).record;

describe("a record with any fields", () => {
  test("comes back as it was sent, and its pulled file changes nothing", async () => {
    await fc.assert(
      fc.asyncProperty(body, fc.boolean(), async (record, ownDoi) => {
        const sent = {
          ...record,
          pids: ownDoi ? { doi: { provider: "external", identifier: `10.1234/X${randomUUID()}` } } : {},
        };
        expect(validateRecord(sent, { profile: STOCK_PROFILE }).filter(({ severity }) => severity === "error")).toEqual(
          [],
        );
        const { draft, dropped } = await save(sent);
        expect(dropped).toEqual([]);
        expect(lostFields(sent, toBody(draft))).toEqual([]);
        expect(fieldValues(toBody(draft))).toEqual(fieldValues(sent));

        const pulled = path.join(folder(), "record.yaml");
        expect((await repo(["pull", draft.id, "-o", pulled], { server })).code).toBe(0);
        // Read alone, the file must say everything: a deposit would keep a field that it left out.
        expect(fieldValues((await checkRecord([pulled])).record)).toEqual(fieldValues(sent));
        const asRead = fileOf(JSON.stringify(draft), "record.json");
        expect(fieldValues((await checkRecord([asRead])).record)).toEqual(fieldValues(sent));
        for (const meta of [pulled, asRead]) {
          expect(await client.deposit({ meta, record: draft.id })).toMatchObject({ outcome: "unchanged" });
        }
        expect((await client.drafts.get(draft.id)).revision_id).toBe(draft.revision_id);
        await client.drafts.delete(draft);
      }),
      runs,
    );
  });
});

describe("each format", () => {
  test.each(["record.yaml", "CITATION.cff", "zenodo.json", "codemeta.json", "datacite.json"])(
    "%s is saved whole, and a second deposit changes nothing",
    async (name) => {
      const set = [`title=${uniqueTitle()}`, "publisher=Coast", "community=null", `doi=10.1234/${randomUUID()}`];
      const options = { paths: [folder({ "a.txt": "a" })], meta: fixture(name), set };
      const { id, outcome } = await client.deposit(options);
      expect(outcome).toBe("created");
      const { record } = await checkRecord([fixture(name)], { set, profile: client.profile });
      expect(fieldValues(toBody(await client.drafts.get(id)))).toEqual(fieldValues(record));
      expect(await client.deposit(options)).toMatchObject({ id, outcome: "unchanged" });
    },
  );

  test("the server's own DataCite export is read back to the same core fields", async () => {
    const set = [`title=${uniqueTitle()}`, "metadata_only=true", "access=public", "embargo=null"];
    const { id } = await client.deposit({ meta: fixture("record.yaml"), set, publish: true });
    const accept = "application/vnd.datacite.datacite+json";
    const exported = await (await fetch(`${server.url}/api/records/${id}`, { headers: { accept } })).text();
    const checked = await checkRecord([fileOf(exported, "export.json")], { session: client.session });
    expect(checked.valid).toBe(true);
    const [read, saved] = [fieldValues(checked.record), fieldValues(toBody(await client.records.get(id)))];
    for (const field of [
      "title",
      "resource_type",
      "creators",
      "contributors",
      "publication_date",
      "version",
      "publisher",
    ]) {
      expect(read[`metadata.${field}`]).toBe(saved[`metadata.${field}`]);
    }
  });
});

describe("what the server drops in silence", () => {
  test.each([
    ["metadata.version", { version: 1.1 }],
    ["metadata.dates", { dates: ["2024", "2024-13"].map((date) => ({ date, type: { id: "other" } })) }],
    ["metadata.rights", { rights: [{ title: { en: "Harbour terms" }, link: "nope" }] }],
    ["metadata.keywords", { keywords: ["tides"] }],
  ])("%s is found lost", async (field, metadata) => {
    const sent = await valid();
    Object.assign(sent.metadata, metadata);
    expect(lostFields(sent, toBody((await save(sent)).draft))).toEqual([field]);
  });
});

describe("vocabularies", () => {
  test("a wrong id gets its field, its line and the nearest id, with one request for each vocabulary", async () => {
    const yaml =
      'type: datset\nlicense: [MIT, cc-by-40]\nfunding: [{funder: {id: \'x" OR *\'}}]\nsubjects: {id: "demo:Ecology"}\n';
    const requests = [];
    const { session } = server.client({ onRequest: ({ url }) => requests.push(url) });
    const checked = await checkRecord([BASE, fileOf(yaml)], { session });
    expect(brief(checked)).toEqual([
      "1 error term_refused metadata.resource_type",
      "2 error term_refused metadata.rights.1",
      "3 error term_refused metadata.funding.0.funder",
      "4 error term_refused metadata.subjects.0",
    ]);
    expect(checked.problems.map(({ message }) => /Did you mean "(.*?)"/.exec(message)?.[1])).toEqual([
      "dataset",
      "cc-by-4.0",
      undefined,
      "demo:ecology",
    ]);
    expect(requests).toHaveLength(4);
  });

  test("a type that only related works may have is refused with its field", async () => {
    const related = { relation: "is-part-of", id: "10.1234/a", type: "project" };
    const checked = await checkRecord([BASE, { related }, fileOf("type: project")], { session: client.session });
    expect(brief(checked)).toEqual(["1 error type_refused metadata.resource_type"]);
  });

  test("the server has every stock id", async () => {
    const each = (vocabulary, make) => STOCK_TERMS[vocabulary].map((id) => make({ id }));
    const metadata = {
      rights: each("licenses", (term) => term),
      languages: each("languages", (term) => term),
      related_identifiers: [
        ...each("resourcetypes", (resource_type) => ({ resource_type })),
        ...each("relationtypes", (relation_type) => ({ relation_type })),
      ],
      creators: each("creatorsroles", (role) => ({ role })),
      dates: each("datetypes", (type) => ({ type })),
      additional_titles: each("titletypes", (type) => ({ type })),
      additional_descriptions: each("descriptiontypes", (type) => ({ type })),
    };
    expect(await checkVocabularies(client.session, { metadata })).toEqual([]);
  });
});

test("a published record is pulled, edited, compared and corrected", async () => {
  const cwd = folder();
  const title = uniqueTitle();
  const description = "p < 0.05 & n > 3 in List<T>";
  const { id } = await client.deposit({ meta: { ...BASE, title, description, metadata_only: true }, publish: true });
  expect((await client.records.get(id)).metadata.description).toBe(
    "<p>p &lt; 0.05 &amp; n &gt; 3 in List&lt;T&gt;</p>",
  );
  await repo(["pull", id], { server, cwd });
  expect((await repo(["deposit", "--publish", "--json"], { server, cwd })).json).toMatchObject({
    id,
    outcome: "unchanged",
  });
  const file = path.join(cwd, "record.yaml");
  writeFileSync(file, readFileSync(file, "utf8").replace("publisher: Coast", "publisher: Harbour"));
  expect((await repo(["diff"], { server, cwd })).stdout).toContain("- publisher: Coast\n+ publisher: Harbour\n");
  expect((await repo(["deposit", "--publish", "--json"], { server, cwd })).json).toMatchObject({
    id,
    outcome: "updated",
  });
});
