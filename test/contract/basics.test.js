import { expect, test } from "vitest";
import { eachServer, release, uniqueTitle } from "../support/servers.js";
import { eventually, metadata, VENDOR, wire } from "../support/wire.js";

function basics(server) {
  const api = wire(server);

  test("who am I gives as a number the id that a record gives as a string", async () => {
    const me = await api.read("/api/me");
    expect(me.id).toBeTypeOf("number");
    expect((await api.draft()).parent.access.owned_by.user).toBe(String(me.id));
  });

  test("a wrong token counts as none", async () => {
    const token = "wrong";
    expect((await api.get("/api/records?size=1", { token })).status).toBe(200);
    const write = await api.post("/api/records", {}, { token });
    expect(write).toMatchObject({ status: 403, body: { status: 403, message: "Permission denied." } });
    expect((await api.get("/api/me", { token })).status).toBe(401);
  });

  test("Retry-After and the rate limit's headers come with a 200 too", async () => {
    const { status, headers } = await api.get("/api/me");
    expect(status).toBe(200);
    for (const name of ["retry-after", "x-ratelimit-limit", "x-ratelimit-remaining", "x-ratelimit-reset"]) {
      expect(headers.get(name), name).toMatch(/^\d+$/);
    }
  });

  test("the vendor type adds `ui`, and alone is a 406 on a published record's files", async () => {
    const { links } = await api.published();
    expect(await api.read(links.self)).toHaveProperty("ui");
    expect(await api.read(links.self, { headers: { accept: "application/json" } })).not.toHaveProperty("ui");
    expect((await api.get(links.files, { headers: { accept: VENDOR } })).status).toBe(406);
    expect((await api.get(links.files)).status).toBe(200);
  });

  test("a search gives pages that link to the next", async () => {
    const title = uniqueTitle();
    const ids = [];
    for (let made = 0; made < 3; made++) ids.unshift((await api.draft({ metadata: metadata({ title }) })).id);
    await eventually(async () => {
      const query = new URLSearchParams({ q: `metadata.title:"${title}"`, size: 2, sort: "newest" });
      const first = await api.read(`/api/user/records?${query}`);
      expect(first.hits.total).toBe(3);
      const second = await api.read(first.links.next);
      expect([...first.hits.hits, ...second.hits.hits].map(({ id }) => id)).toEqual(ids);
      expect(second.links.next).toBeUndefined();
    });
  });

  test("a title matches by its words, whatever their case and punctuation", async () => {
    const mark = uniqueTitle("Tides");
    const { id } = await api.draft({ metadata: metadata({ title: `${mark}: "North" Sea (2020)` }) });
    const found = async (q) => (await api.search("/api/user/records", { q })).map((hit) => hit.id);
    await eventually(async () => expect(await found(`metadata.title:"${mark} \\"north\\" SEA"`)).toEqual([id]));
    expect(await found(`metadata.title:"${mark}" AND nor*`)).toEqual([id]);
    expect(await found(`metadata.title:"${mark}" AND NOT is_published:false`)).toEqual([]);
    expect(await found(`metadata.title:"${mark} sea"`)).toEqual([]);
  });

  test("a public search shows neither drafts nor, to a guest, restricted records", async () => {
    const title = uniqueTitle();
    await api.draft({ metadata: metadata({ title }) });
    const access = { record: "restricted", files: "restricted" };
    const hidden = await api.published({ metadata: metadata({ title }), access });
    const open = await api.published({ metadata: metadata({ title }) });
    const found = async (options) =>
      (await api.search("/api/records", { q: `"${title}"`, sort: "oldest" }, options)).map(({ id }) => id);
    await eventually(async () => expect(await found()).toEqual([hidden.id, open.id]));
    expect(await found({ token: null })).toEqual([open.id]);
  });

  test("no search reaches past the 10,000th hit", async () => {
    expect((await api.get("/api/records?size=100&page=100")).status).toBe(200);
    expect((await api.get("/api/records?size=100&page=101")).status).toBe(400);
  });

  test("`q` is query syntax: a slash fails a community search unless it is quoted", async () => {
    expect((await api.get("/api/communities?q=open-sci/")).status).toBe(400);
    expect((await api.get('/api/communities?q="open-sci/"')).status).toBe(200);
    expect((await api.get("/api/records?q=open-sci/")).status).toBe(200);
  });

  test("a vocabulary is read by id, by a list of ids, by tag and by typing", async () => {
    const ids = async (name, query) => (await api.search(`/api/vocabularies/${name}`, query)).map(({ id }) => id);
    expect(await api.read("/api/vocabularies/languages/eng")).toMatchObject({ id: "eng", title_l10n: "English" });
    expect((await api.get("/api/vocabularies/languages/en")).status).toBe(404);
    expect((await ids("licenses", { q: 'id:("isc" OR "MIT" OR "cc0-1.0")' })).sort()).toEqual(["cc0-1.0", "isc"]);
    expect(await ids("licenses", { tags: "recommended" })).toHaveLength(6);
    expect(await ids("languages", { suggest: "germ" })).toContain("deu");
  });

  test("affiliations keep a title by language where other vocabularies give `title_l10n`", async () => {
    const name = "European Organization for Nuclear Research";
    expect((await api.read("/api/affiliations/01ggx4157")).title.en).toBe(name);
    expect((await api.read("/api/funders/00k4n6c32")).title_l10n).toBe("European Commission");
  });

  test.for([
    ["resourcetypes", 47, 45],
    ["relationtypes", 39, 34],
    ["creatorsroles", 22, 21],
    ["contributorsroles", 22, 21],
    ["datetypes", 12, 11],
    ["descriptiontypes", 6, 6],
    ["titletypes", 4, 4],
  ])("%s has %i entries, and had %i before 14", async ([name, total, earlierTotal]) => {
    expect((await api.read(`/api/vocabularies/${name}`)).hits.total).toBe(release < 14 ? earlierTotal : total);
  });
}

eachServer("requests, searches and vocabularies", basics, { ports: ["disk"] });
