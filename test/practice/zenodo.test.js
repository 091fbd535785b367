// Zenodo's differences, on the wire. No real Zenodo is asked, so these are not in the contract suite.
import { request } from "node:http";
import { expect, test } from "vitest";
import { practiceServer } from "../support/servers.js";
import { faulted, metadata, wire } from "../support/wire.js";

const server = practiceServer({ flavor: "zenodo" });
const api = wire(server);
const stock = wire(practiceServer());

test("ids are digits, and DOIs end in them under a test prefix", async () => {
  const { id, pids, parent } = await api.published();
  expect(`${id} ${parent.id}`).toMatch(/^\d+ \d+$/);
  expect(pids.doi.identifier).toBe(`10.5072/zenodo.${id}`);
  expect(parent.pids.doi.identifier).toBe(`10.5072/zenodo.${parent.id}`);
});

test("plain JSON gives the old shape, in a search too", async () => {
  const { id, links } = await api.published();
  const plain = { headers: { accept: "application/json" } };
  const old = { id: Number(id), files: [{ key: "a.txt", size: 5 }] };
  expect(await api.read(links.self, plain)).toMatchObject(old);
  expect(await api.search("/api/records", { q: `id:${id}` }, plain)).toMatchObject([old]);
});

test("multipart passes init and is refused from the first part on, and its entry blocks publishing", async () => {
  const draft = await api.ready();
  const { links } = await api.init(draft, "big", { size: 2, transfer: { type: "M", parts: 1, part_size: 2 } });
  expect((await api.send(links.parts[0].url, "ab")).status).toBe(403);
  expect((await api.post(links.commit)).status).toBe(403);
  expect(faulted(await api.post(draft.links.publish))).toEqual(["files"]);
  await api.delete(links.self);
  await api.publish(draft);
});

test("an empty file is refused only at its commit", async () => {
  const { links } = await api.init(await api.draft(), "empty");
  expect([(await api.send(links.content, "")).status, (await api.post(links.commit)).status]).toEqual([200, 400]);
});

test("files can be restricted, but a record cannot", async () => {
  const save = (record) => api.post("/api/records", { access: { record, files: "restricted" } });
  const refused = await save("restricted");
  expect([refused.status, faulted(refused)]).toEqual([400, ["access"]]);
  expect((await save("public")).body.access.files).toBe("restricted");
});

test("turning files off succeeds with a remark, and leaves them on", async () => {
  const draft = await api.draft({ files: { enabled: false } });
  expect([faulted({ body: draft }), draft.files.enabled]).toEqual([["files.enabled"], true]);
});

test("a record with its own DOI gets no new version", async () => {
  const body = { pids: { doi: { provider: "external", identifier: "10.1234/own" } } };
  expect((await api.post((await api.published(body)).links.versions)).status).toBe(403);
  expect((await stock.post((await stock.published(body)).links.versions)).status).toBe(201);
});

test("a thesis is saved as a dissertation, and notes and Zenodo's custom fields are kept", async () => {
  const thesis = { metadata: metadata({ resource_type: { id: "publication-thesis" } }) };
  const notes = { metadata: metadata({ additional_descriptions: [{ description: "See.", type: { id: "notes" } }] }) };
  const custom = { custom_fields: { "dwc:genus": ["Fucus"] } };
  expect((await api.draft(thesis)).metadata.resource_type.id).toBe("publication-dissertation");
  expect(await api.draft({ ...notes, ...custom })).toMatchObject(custom);
  for (const body of [thesis, notes]) expect((await stock.post("/api/records", body)).status).toBe(400);
  expect((await stock.draft(custom)).custom_fields).toEqual({});
});

test("a page holds 100 records at most, and 25 without a token", async () => {
  const status = async (size, options) => (await api.get(`/api/records?size=${size}`, options)).status;
  expect([await status(100), await status(101)]).toEqual([200, 400]);
  expect([await status(25, { token: null }), await status(26, { token: null })]).toEqual([200, 400]);
});

test("there are no groups and no restricted communities", async () => {
  const grants = [{ subject: { type: "role", id: "lab" }, permission: "view" }];
  expect((await api.get("/api/groups")).status).toBe(403);
  expect((await api.post((await api.draft()).links.access_grants, { grants })).status).toBe(403);
  expect((await api.get("/api/communities/private-lab")).status).toBe(404);
});

/** The status for a stream that announces `size` bytes, after another file has claimed `taken`. */
async function statusOfStream(calls, taken, size) {
  const draft = await calls.draft();
  await calls.init(draft, "big", { size: taken, transfer: { type: "M", parts: 100, part_size: 1e9 } });
  const { links } = await calls.init(draft, "more");
  const headers = { authorization: `Bearer ${server.token}`, "content-type": "application/octet-stream" };
  return new Promise((resolve, reject) => {
    request(links.content, { method: "PUT", headers, agent: false }, (answer) => resolve(answer.resume().statusCode))
      .on("error", reject)
      .end(Buffer.alloc(size));
  });
}

test("a record holds 50 GB, where a stock server's holds 10", async () => {
  expect([await statusOfStream(api, 50e9 - 5, 5), await statusOfStream(api, 50e9 - 5, 6)]).toEqual([200, 400]);
  expect([await statusOfStream(stock, 1e10 - 5, 5), await statusOfStream(stock, 1e10 - 5, 6)]).toEqual([200, 400]);
});
