// Seeded records with every field, several versions, restricted files and file metadata come out and go back in whole.
// `WHOLE_SEEDS=20` plays more of them than the two that CI plays.
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { parse as parseCsv } from "csv-parse/sync";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { toBody } from "../../src/sdk/metadata/body.js";
import { differingFields } from "../../src/sdk/metadata/compare.js";
import { text } from "../metadata/arbitrary.js";
import { PROJECT } from "../support/built.js";
import { repo } from "../support/cli.js";
import { folder } from "../support/folder.js";
import { freshMachine } from "../support/project.js";
import { INDEXED, publishedOn } from "../support/records.js";
import { realServer, uniqueTitle } from "../support/servers.js";
import { wire } from "../support/wire.js";

const source = realServer("disk");
const target = realServer("s3").as("outsider");
const { title, type, creators, publisher, access, ...OPTIONAL } = parse(
  readFileSync(path.join(PROJECT, "test/metadata/fixtures/record.yaml"), "utf8"),
  { schema: "failsafe" },
);

const file = fc.record({
  data: fc.constantFrom("1", "22", "333"),
  hidden: fc.boolean(),
  metadata: fc.constantFrom({}, { unit: "m" }, { page: 2 }),
});
const version = fc.record({
  leftOut: fc.subarray(Object.keys(OPTIONAL).filter((key) => key !== "date")),
  name: fc.constantFrom("1.10", "007", "2024-03", "v1", "=1+1", "null"),
  copyright: text,
  access: fc.constantFrom(
    { record: "public", files: "public", embargo: null },
    { files: "restricted", embargo: null },
    access,
  ),
  files: fc.dictionary(fc.constantFrom("a.csv", "raw/b ü.txt", ".env"), file, { minKeys: 1 }),
});
const history = fc.record({ versions: fc.array(version, { minLength: 2, maxLength: 3 }), endsInDraft: fc.boolean() });

/** Makes each version by hand, so that nothing of a copy's own code is in it. */
async function make({ versions, endsInDraft }) {
  const [client, api, ids] = [source.client(), wire(source), []];
  for (const [index, { leftOut, name, copyright, access, files }] of versions.entries()) {
    const fields = Object.entries(OPTIONAL).map(([key, value]) => [
      key,
      index > 0 && leftOut.includes(key) ? (key === "custom_fields" ? {} : null) : value,
    ]);
    const meta = {
      ...Object.fromEntries(fields),
      title: uniqueTitle(title),
      type,
      creators,
      publisher,
      version: name,
      copyright,
      access,
    };
    const { id } =
      index === 0
        ? await client.drafts.create(meta)
        : await client.drafts.update(await client.versions.create(ids[0]), meta, { openAccess: true });
    for (const [key, { data, hidden, metadata }] of Object.entries(files)) {
      await client.files.upload(id, { key, data });
      await api.put(`/api/records/${id}/draft/files/${encodeURI(key)}`, { metadata, access: { hidden } });
    }
    if (!endsInDraft || index < versions.length - 1) await client.drafts.publish(id, { olderVersion: true });
    ids.push(id);
  }
  return ids;
}

async function contentOf(server, id) {
  const client = server.client();
  const record = await client.records.current(id);
  const files = (await client.files.list(id)).map(({ key, checksum, metadata, access }) => [
    key,
    checksum,
    metadata ?? {},
    access.hidden,
  ]);
  const body = { ...toBody(record), pids: {} };
  const related = body.metadata.related_identifiers?.filter(
    ({ relation_type }) => relation_type.id !== "isidenticalto",
  );
  return {
    body: { ...body, metadata: { ...body.metadata, related_identifiers: related } },
    rest: [record.status, record.versions.index, files],
  };
}

async function expectSame(ids, { rows }) {
  expect(rows.map((row) => row.error ?? [row.source.id, row.not_carried])).toEqual(ids.map((id) => [id, []]));
  for (const row of rows) {
    const [original, copy] = [await contentOf(source, row.source.id), await contentOf(target, row.id)];
    expect([differingFields(original.body, copy.body), copy.rest]).toEqual([[], original.rest]);
  }
}

async function outcomesOfTable(cwd, name) {
  freshMachine();
  const { json } = await repo(["batch", name, "--publish", "--json"], { server: source, cwd });
  return json.error ?? json.rows.map((row) => row.error ?? row.outcome);
}

const seeds = Array.from({ length: Number(process.env.WHOLE_SEEDS ?? 2) }, (_, index) => index + 1);

test.for(seeds)(
  "seed %i: a restored mirror, a copy and a pulled table equal their source",
  { timeout: 180_000 },
  async (seed) => {
    const [made] = fc.sample(history, { seed, numRuns: 1 });
    const ids = await make(made);
    const published = made.endsInDraft ? ids.slice(0, -1) : ids;
    const [from, to, cwd] = [source.client(), target.client(), folder()];
    const mirror = () =>
      from.mirror(cwd, { mine: true, allVersions: true, q: ids.map((id) => `id:"${id}"`).join(" OR ") });
    await expect
      .poll(async () => (await mirror()).records.map(({ outcome }) => outcome), INDEXED)
      .toEqual(ids.map(() => "unchanged"));
    await expectSame(ids, await to.restore(cwd, { publish: true }));
    expect((await to.restore(cwd, { publish: true })).rows.map((row) => row.error ?? row.outcome)).toEqual(
      ids.map(() => "unchanged"),
    );
    await expectSame(published, await from.copyMany([ids[0]], to, { allVersions: true, publish: true, new: true }));

    for (const name of ["t.csv", "u.xlsx"]) {
      await from.pullTable(ids, path.join(cwd, name));
      expect(await outcomesOfTable(cwd, name)).toEqual(ids.map(() => "unchanged"));
    }
    expect(readFileSync(path.join(cwd, "t.csv"), "utf8")).not.toContain("(kept as it is)");
  },
);

test.skipIf(spawnSync("soffice", ["--version"]).error)(
  "a pulled table is unchanged after LibreOffice has saved it",
  { timeout: 180_000 },
  async () => {
    const ids = await make(fc.sample(history, { seed: 3, numRuns: 1 })[0]);
    const cwd = folder();
    const home = `-env:UserInstallation=${pathToFileURL(folder())}`;
    for (const [name, saved] of [
      ["a.csv", "csv:Text - txt - csv (StarCalc):44,34,76"],
      ["b.csv", "xlsx"],
      ["c.xlsx", "xlsx"],
    ]) {
      await source.client().pullTable(ids, path.join(cwd, name));
      const reading = name.endsWith("csv") ? ["--infilter=CSV:44,34,76,1,,0,false,true"] : [];
      execFileSync("soffice", [home, "--headless", ...reading, "--convert-to", saved, "--outdir", "saved", name], {
        cwd,
      });
      expect(await outcomesOfTable(cwd, `saved/${name[0]}.${saved.split(":")[0]}`)).toEqual(ids.map(() => "unchanged"));
    }
  },
);

test("a mirror has the media files, and only one's own records", async () => {
  const [api, client, cwd] = [wire(source), source.client(), folder()];
  const { id, links, metadata } = await client.drafts.create({ title: uniqueTitle() });
  await api.put(links.self, { metadata, media_files: { enabled: true } });
  await api.upload({ links: { files: links.media_files } }, "cover.txt", "cover");
  await client.grants.add(id, { person: "colleague" }, { permission: "edit" });
  await client.drafts.update(id, { version: "2" });
  await client.mirror(cwd, { records: [id] });
  expect(readFileSync(path.join(cwd, id, "media-files/cover.txt"), "utf8")).toBe("cover");

  const colleague = source.as("colleague").client();
  await expect.poll(async () => (await colleague.records.minePage({ q: `id:"${id}"` })).total, INDEXED).toBe(1);
  expect((await colleague.mirror(folder(), { mine: true, q: `id:"${id}"` })).records).toEqual([]);
});

test("export makes a bibliography, with a draft whose DOI is reserved", async () => {
  const published = await publishedOn(source);
  const draft = await source
    .client()
    .drafts.create({ title: uniqueTitle(), type, creators, publisher, doi: "managed" });
  const exported = (format) => repo(["export", published.id, draft.id, "--format", format], { server: source });
  expect((await exported("bibtex")).stdout.match(/doi += \{.*\}/g)).toEqual(
    [published, draft].map(({ id }) => expect.stringContaining(id)),
  );
  expect((await exported("csl")).json.map(({ id }) => id)).toEqual([published.id, draft.id]);
  expect(parseCsv((await exported("csv")).stdout)).toHaveLength(3);
});
