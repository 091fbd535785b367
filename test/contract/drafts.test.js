import { expect, test } from "vitest";
import { eachServer, uniqueTitle } from "../support/servers.js";
import { eventually, faulted, metadata, wire } from "../support/wire.js";

const ownDoi = (identifier) => ({ pids: { doi: { provider: "external", identifier } } });

function drafts(server) {
  const api = wire(server);
  const create = (more, body) => api.post("/api/records", { metadata: metadata(more), ...body });

  test("a draft is made, read and deleted", async () => {
    const draft = await api.draft();
    expect(draft).toMatchObject({ status: "draft", is_draft: true, is_published: false, versions: { index: 1 } });
    expect((await api.read(draft.links.self)).metadata.title).toBe(draft.metadata.title);
    expect((await api.get(draft.links.self, { token: null })).status).toBe(403);
    expect((await api.get(draft.links.record)).status).toBe(404);
    expect((await api.delete(draft.links.self)).status).toBe(204);
    expect((await api.get(draft.links.self)).status).toBe(404);
  });

  test("a repeated POST makes a second draft", async () => {
    const body = { metadata: metadata() };
    expect((await api.draft(body)).id).not.toBe((await api.draft(body)).id);
  });

  test("a save or a file's deletion moves the revision, and an upload does not", async () => {
    const draft = await api.ready();
    expect(await api.read(draft.links.self)).toMatchObject({ revision_id: 5, updated: draft.updated });
    expect((await api.put(draft.links.self, { metadata: metadata() })).body.revision_id).toBe(7);
    await api.delete(`${draft.links.files}/a.txt`);
    expect((await api.read(draft.links.self)).revision_id).toBe(9);
  });

  test("a search shows a draft without the files that came after its last save", async () => {
    const { id } = await api.ready();
    await eventually(async () =>
      expect(await api.search("/api/user/records", { q: `id:"${id}"` })).toMatchObject([{ files: { count: 0 } }]),
    );
  });

  test("an invalid identifier is remarked on but kept, and stops publishing", async () => {
    const identifiers = [{ scheme: "doi", identifier: "none" }];
    const draft = await api.ready({ metadata: metadata({ identifiers }) });
    expect(faulted({ body: draft })).toEqual(["metadata.identifiers.0.identifier"]);
    expect(draft.metadata.identifiers).toEqual(identifiers);
    expect((await api.post(draft.links.publish)).status).toBe(400);
  });

  test("a custom award with an acronym is a 500", async () => {
    const award = { number: "1", title: { en: "Tides" }, acronym: "T" };
    expect((await create({ funding: [{ funder: { name: "Fund" }, award }] })).status).toBe(500);
  });

  test("invalid fields are dropped from a save that succeeds, and the record is published without them", async () => {
    const saved = await create({ keywords: ["tides"], copyright: 7 }, { custom_fields: { "no:such": 1 } });
    expect(saved.status).toBe(201);
    expect(faulted(saved).sort()).toEqual(["custom_fields.no:such", "metadata.copyright", "metadata.keywords"]);
    await api.upload(saved.body, "a.txt", "alpha");
    const record = await api.publish(saved.body);
    expect(Object.keys(record.metadata).sort()).toEqual(Object.keys(metadata()).sort());
    expect(record.custom_fields).toEqual({});
  });

  test.for([
    ["a version as a number", { version: 1.1 }, "version"],
    ["a title of two characters", { title: "ab" }, "title"],
    ["a month that does not exist", { publication_date: "2024-13-01" }, "publication_date"],
  ])("%s is dropped", async ([, more, field]) => {
    const saved = await create(more);
    expect(faulted(saved)).toEqual([`metadata.${field}`]);
    expect(saved.body.metadata).not.toHaveProperty(field);
  });

  test.for([
    ["CC-BY-4.0", { rights: [{ id: "CC-BY-4.0" }] }],
    ["en", { languages: [{ id: "en" }] }],
    ["data", { resource_type: { id: "data" } }],
  ])("the unknown id %s fails the whole save, and no field is named", async ([id, more]) => {
    const { status, body } = await create(more);
    expect([status, body.message, body.errors]).toEqual([400, `Invalid value ${id}.`, undefined]);
  });

  test("a save replaces the metadata whole, turns files back on, and keeps access and the DOI", async () => {
    const access = { record: "public", files: "restricted" };
    const draft = await api.draft({ metadata: metadata({ version: "1" }), access, files: { enabled: false } });
    expect(draft.files.enabled).toBe(false);
    const { pids } = (await api.post(draft.links.reserve_doi)).body;
    const { body } = await api.put(draft.links.self, { metadata: metadata() });
    expect(body).toMatchObject({ access, pids, files: { enabled: true } });
    expect(body.metadata.version).toBeUndefined();
  });

  test("empty `pids` drop a reserved DOI", async () => {
    const draft = await api.draft();
    await api.post(draft.links.reserve_doi);
    expect((await api.put(draft.links.self, { metadata: metadata(), pids: {} })).body.pids).toEqual({});
  });

  test("access needs both of its halves", async () => {
    const saved = await create({}, { access: { record: "public" } });
    expect([saved.status, faulted(saved)]).toEqual([400, ["access"]]);
  });

  test("an embargo on what is public is accepted, and hides nothing", async () => {
    const embargo = { active: true, until: "2999-01-01" };
    const record = await api.published({ access: { record: "public", files: "public", embargo } });
    expect(record.access.status).toBe("embargoed");
    expect((await api.get(record.links.files, { token: null })).status).toBe(200);
  });

  test("a restricted record has restricted files, whatever was sent", async () => {
    expect((await api.draft({ access: { record: "restricted", files: "public" } })).access.files).toBe("restricted");
  });

  test("an embargo that has ended is saved with a remark, and stops publishing", async () => {
    const access = { record: "public", files: "restricted", embargo: { active: true, until: "2001-01-01" } };
    const draft = await api.ready({ access });
    expect(faulted({ body: draft })).toEqual(["access.embargo.until"]);
    expect((await api.post(draft.links.publish)).status).toBe(400);
  });

  test("If-Match takes the bare revision, not the ETag", async () => {
    const draft = await api.draft();
    const save = async (value) =>
      (await api.put(draft.links.self, { metadata: metadata() }, { headers: { "if-match": value } })).status;
    const etag = (await api.get(draft.links.self)).headers.get("etag");
    expect(etag).toBe(`"${draft.revision_id}"`);
    expect([await save(etag), await save(draft.revision_id), await save(draft.revision_id)]).toEqual([400, 200, 412]);
  });

  test("a description is sanitised HTML", async () => {
    const description = 'a < b & <blink>c</blink>\n<a href="https://example.org" onclick="x()">d</a>';
    const { body } = await create({ description });
    expect(body.metadata.description).toBe('a &lt; b &amp; c\n<a href="https://example.org">d</a>');
  });

  test("a read adds names and titles and rewrites identifiers, and can be saved again", async () => {
    const identifiers = [{ identifier: "https://orcid.org/0000-0002-1825-0097" }];
    const { body } = await create({
      creators: [{ person_or_org: { type: "personal", family_name: " Carberry ", given_name: "Josiah", identifiers } }],
      related_identifiers: [
        { identifier: "https://doi.org/10.1234/Ab", scheme: "doi", relation_type: { id: "cites" } },
      ],
    });
    expect(body.metadata).toMatchObject({
      resource_type: { title: { en: "Dataset" } },
      creators: [{ person_or_org: { name: "Carberry, Josiah", identifiers: [{ identifier: "0000-0002-1825-0097" }] } }],
      related_identifiers: [{ identifier: "10.1234/Ab" }],
    });
    const again = await api.put(body.links.self, body);
    expect([faulted(again), again.body.metadata]).toEqual([["files.enabled"], body.metadata]);
  });

  test("publishing needs a publisher, and files unless they are turned off", async () => {
    const unnamed = await api.ready({ metadata: metadata({ publisher: undefined }) });
    expect(faulted(await api.post(unnamed.links.publish))).toEqual(["metadata.publisher"]);
    expect(faulted(await api.post((await api.draft()).links.publish))).toEqual(["files.enabled"]);
    const record = await api.publish(await api.draft({ files: { enabled: false } }));
    expect(record.access.status).toBe("metadata-only");
  });

  test("publishing mints two DOIs; a second try is a 404, and only the record tells that it went through", async () => {
    const draft = await api.ready();
    const { id, pids, parent } = await api.publish(draft);
    expect([pids.doi.identifier, parent.pids.doi.identifier]).toEqual([`10.5072/${id}`, `10.5072/${parent.id}`]);
    expect((await api.post(draft.links.publish)).status).toBe(404);
    expect(await api.read(draft.links.record)).toMatchObject({ id, is_published: true, is_draft: false });
  });

  test("a DOI is reserved once, and discarded once", async () => {
    const { id, links } = await api.draft();
    const reserved = await api.post(links.reserve_doi);
    expect([reserved.status, reserved.body.pids.doi.identifier]).toEqual([201, `10.5072/${id}`]);
    expect((await api.post(links.reserve_doi)).status).toBe(400);
    const discarded = await api.delete(links.reserve_doi);
    expect([discarded.status, discarded.body.pids]).toEqual([200, {}]);
    expect((await api.delete(links.reserve_doi)).status).toBe(404);
  });

  test("a record can bring its own DOI, once, and not under the server's prefix", async () => {
    const doi = `10.1234/${uniqueTitle("own").replace(" ", ".")}`;
    expect((await api.published(ownDoi(doi))).pids.doi).toEqual({ provider: "external", identifier: doi });
    expect((await api.post((await api.ready(ownDoi(doi))).links.publish)).status).toBe(400);
    expect(faulted(await create({}, ownDoi("10.5072/mine")))).toEqual(["pids.doi"]);
  });
}

eachServer("drafts", drafts, { ports: ["disk"] });
