import { expect, test } from "vitest";
import { md5 } from "../support/md5.js";
import { eachServer, release } from "../support/servers.js";
import { eventually, metadata, wire } from "../support/wire.js";

function versions(server) {
  const api = wire(server);
  const importFiles = (draft) => api.post(`${draft.links.self}/actions/files-import`);

  test("a published record's draft says `published`, and changes nothing until it is published", async () => {
    const record = await api.published();
    const { status, body: draft } = await api.post(record.links.draft);
    expect([status, draft]).toMatchObject([201, { id: record.id, status: "published", is_draft: true }]);
    await api.put(draft.links.self, { metadata: metadata({ version: "2" }) });
    expect((await api.post(record.links.draft)).body.metadata.version).toBe("2");
    expect((await api.read(record.links.self)).metadata.version).toBeUndefined();
    expect(await api.publish(draft)).toMatchObject({ id: record.id, pids: record.pids, metadata: { version: "2" } });
  });

  test("on a published record's draft, init succeeds and then content and delete are locked", async () => {
    const record = await api.published();
    const { body: draft } = await api.post(record.links.draft);
    const { links } = await api.init(draft, "b.txt");
    const locked = { status: 403, body: { message: "Bucket is locked for modifications." } };
    expect(await api.send(links.content, "beta")).toMatchObject(locked);
    expect(await api.delete(`${draft.links.files}/a.txt`)).toMatchObject(locked);
    expect((await api.delete(draft.links.self)).status).toBe(204);
    expect((await api.download(`${record.links.files}/a.txt/content`)).toString()).toBe("alpha");
  });

  test("a new version keeps the metadata and access, but not the version, the date, the DOI or the files", async () => {
    const access = { record: "public", files: "restricted" };
    const record = await api.published({ metadata: metadata({ version: "1" }), access });
    const { status, body } = await api.post(record.links.versions);
    expect([status, body.status, body.versions.index, body.parent.id]).toEqual([
      201,
      "new_version_draft",
      2,
      record.parent.id,
    ]);
    expect(body).toMatchObject({ revision_id: 5, access, metadata: { title: record.metadata.title } });
    expect([body.metadata.version, body.pids, body.files.count]).toEqual([undefined, {}, 0]);
    expect(body.metadata.publication_date).toBe(release < 14 ? undefined : body.created.slice(0, 10));
    expect((await api.read(record.links.self)).versions).toMatchObject({ is_latest: true, is_latest_draft: false });
  });

  test("asking again gives the unpublished version, with whatever it holds", async () => {
    const record = await api.published();
    const { body: first } = await api.post(record.links.versions);
    await api.upload(first, "left.txt", "over");
    const again = await api.post(record.links.versions);
    expect([again.status, again.body.id, again.body.files.count]).toEqual([201, first.id, 1]);
    await api.delete(first.links.self);
    expect((await api.post(record.links.versions)).body.id).not.toBe(first.id);
  });

  test("the previous files are imported into an empty draft only, and stay the old version's", async () => {
    const record = await api.published();
    const { body: draft } = await api.post(record.links.versions);
    const imported = await importFiles(draft);
    expect([imported.status, imported.body.entries]).toMatchObject([201, [{ key: "a.txt", checksum: md5("alpha") }]]);
    expect((await importFiles(draft)).status).toBe(400);
    expect((await api.delete(imported.body.entries[0].links.self)).status).toBe(204);
    expect((await api.download(`${record.links.files}/a.txt/content`)).toString()).toBe("alpha");
  });

  test("the concept id and `latest` lead to the newest version", async () => {
    const first = await api.published();
    const { body: draft } = await api.post(first.links.versions);
    await importFiles(draft);
    await api.put(draft.links.self, { metadata: { ...draft.metadata, publication_date: "2025" } });
    const second = await api.publish(draft);
    const moved = async (url) => api.get(url).then(({ status, headers }) => [status, headers.get("location")]);
    expect(await moved(`/api/records/${first.parent.id}`)).toEqual([302, `/api/records/${second.id}`]);
    expect(await moved(first.links.latest)).toEqual([301, second.links.self]);
    expect((await api.get(`/api/records/${first.parent.id}/draft`)).status).toBe(404);
    await eventually(async () =>
      expect((await api.search(first.links.versions, {})).map(({ id }) => id)).toEqual([second.id, first.id]),
    );
  });

  test("your own records show a chain's last draft only, unless all versions are asked for", async () => {
    const record = await api.published();
    const { body: draft } = await api.post(record.links.versions);
    const query = { q: `parent.id:"${record.parent.id}"`, sort: "version" };
    const found = async (more) => (await api.search("/api/user/records", { ...query, ...more })).map(({ id }) => id);
    await eventually(async () => {
      expect(await found({ allversions: true })).toEqual([draft.id, record.id]);
      expect(await found()).toEqual([draft.id]);
    });
  });
}

eachServer("corrections and versions", versions, { ports: ["disk"] });
