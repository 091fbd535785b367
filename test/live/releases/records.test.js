import { beforeAll, describe, expect, test } from "vitest";
import { EXPORT_FORMATS } from "../../../src/sdk/endpoints/exports.js";
import { repo } from "../../support/cli.js";
import { folder } from "../../support/folder.js";
import { command, done, publishedOn } from "../../support/records.js";
import { realServer, release, uniqueTitle } from "../../support/servers.js";
import { wire } from "../../support/wire.js";

const owner = realServer();
const title = uniqueTitle("=SUM(A1) tides");
let record;

beforeAll(async () => {
  record = await publishedOn(owner, { title, locations: [{ place: "Pier", lat: 54.2, lon: 7.9 }] });
});

describe("the release", () => {
  test("is learnt in two requests at most, and remembered by the next client", async () => {
    const requests = [];
    const client = () => owner.client({ onRequest: (request) => requests.push(request) });
    expect(await client().serverRelease()).toBe(release);
    expect(requests.length).toBe(release === 14 ? 1 : 2);
    expect(await client().serverRelease()).toBe(release);
    expect(requests.length).toBe(release === 14 ? 1 : 2);
  });

  test("is shown by the doctor, who promises uploads in parts only where there are any", async () => {
    const { checks } = await done(owner, "doctor");
    const finding = (wanted) => checks.find(({ name }) => name === wanted);
    expect(finding("release")).toMatchObject({ status: "ok", release });
    expect(finding("limits").message).toMatch(release === 12 ? /one stream/ : /in parts/);
  });

  test("does not keep people from being found by the start of a name", async () => {
    for (const typed of ["outs", "Outsider Exa"]) {
      expect(await owner.client().users.search(typed)).toContainEqual(
        expect.objectContaining({ username: "outsider" }),
      );
    }
    expect(await owner.client().users.search('a/"b (')).toEqual([]);
  });

  test("explains why a list has no shared records, on 12 only", async () => {
    const { stderr } = await repo(["ls", "--limit", "1"], { server: owner });
    expect(/does not list the records that others have shared/.test(stderr)).toBe(release === 12);
    expect((await command(owner, "ls", "--shared", "--limit", "1")).error).toBe(
      release === 12 ? "server_too_old" : undefined,
    );
  });
});

describe("fields that InvenioRDM 12 lacks", () => {
  function project(more) {
    const meta = {
      title: uniqueTitle(),
      type: "dataset",
      creators: ["Carberry, Josiah"],
      publisher: "Coastal",
      ...more,
    };
    const dir = folder({ "data/a.txt": "alpha", "record.json": JSON.stringify(meta) });
    return (...args) => repo([...args, "--meta", "record.json", "--json", "--verbose"], { server: owner, cwd: dir });
  }

  test.each([
    ["a copyright", { copyright: "The authors" }],
    [
      "an award with only a number",
      { metadata: { funding: [{ funder: { name: "Sea Fund" }, award: { number: "7" } }] } },
    ],
  ])("%s stops a check and a deposit before the first write, on 12 only", async (_, more) => {
    const run = project(more);
    const expectedCode = release === 12 ? 2 : 0;
    expect((await run("check", "--online")).code).toBe(expectedCode);
    const { code, stderr } = await run("deposit", "data", "--publish");
    expect(code).toBe(expectedCode);
    expect(/^(POST|PUT) /m.test(stderr)).toBe(release !== 12);
  });

  test("a thesis's university is stored in the release's own field, and a second run changes nothing", async () => {
    const run = project({ custom_fields: { "thesis:thesis": { university: "Brown" } } });
    const { id } = (await run("deposit", "data", "--publish")).json;
    const expected = release === 12 ? { "thesis:university": "Brown" } : { "thesis:thesis": { university: "Brown" } };
    expect((await wire(owner).read(`/api/records/${id}`)).custom_fields).toEqual(expected);
    expect((await run("deposit", "data", "--publish")).json.outcome).toBe("unchanged");
  });
});

describe("exports", () => {
  test.each(Object.keys(EXPORT_FORMATS))("%s describes the record", async (format) => {
    const { code, stdout } = await repo(["export", record.id, "--format", format], { server: owner });
    expect(code).toBe(0);
    expect(stdout).toMatch(format === "geojson" ? /54\.2/ : new RegExp(`${record.id}|${title.slice(-12)}`));
  });

  test("a title that looks like a formula stays text in CSV", async () => {
    expect(await owner.client().records.export(record, "csv")).toContain(`'${title}`);
  });
});

describe("revisions", () => {
  test.runIf(release === 12)("a release without them says so", async () => {
    expect(await command(owner, "history", record.id)).toMatchObject({ code: 5, error: "server_too_old" });
  });

  test.runIf(release > 12)(
    "an administrator sees what each correction changed, and others are told why not",
    async () => {
      const { drafts } = owner.client();
      await drafts.publish(await drafts.update(await drafts.edit(record), { description: "Corrected." }));
      const administrator = owner.as("administrator");
      const [newest, previous] = await done(administrator, "history", record.id);
      expect(newest.changed).toEqual(["metadata.description"]);
      const { content } = await done(administrator, "history", record.id, String(previous.id));
      expect(content.metadata.title).toBe(title);
      expect(content.metadata.description).toBeUndefined();
      expect(await command(owner, "history", record.id)).toMatchObject({ code: 3, error: "revisions_hidden" });
    },
  );
});
