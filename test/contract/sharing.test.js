import { expect, test } from "vitest";
import { eachServer, release } from "../support/servers.js";
import { faulted, wire } from "../support/wire.js";

const grant = (type, id, permission = "view") => ({ subject: { type, id }, permission });

function sharing(server) {
  const api = wire(server);

  test("a link that never expires leaves the date out; any other is in the future, and none can manage", async () => {
    const { links } = await api.draft();
    const make = (more) => api.post(links.access_links, { permission: "view", ...more });
    for (const expires_at of ["", null, "2001-01-01"])
      expect(faulted(await make({ expires_at }))).toEqual(["expires_at"]);
    expect(faulted(await make({ permission: "manage" }))).toEqual(["permission"]);
    const { status, body } = await make();
    expect([status, Object.keys(body).sort()]).toEqual([
      201,
      ["created_at", "description", "id", "permission", "token"],
    ]);
  });

  test("a link's expiry can be brought forward but not put off", async () => {
    const { links } = await api.draft();
    const { body } = await api.post(links.access_links, { permission: "edit", expires_at: "2100-01-01" });
    const change = (expires_at) => api.patch(`${links.access_links}/${body.id}`, { expires_at });
    expect(faulted(await change("2101-01-01"))).toEqual(["expires_at"]);
    expect((await change("2099-01-01")).body).toMatchObject({ expires_at: "2099-01-01", token: body.token });
  });

  test("a view link opens restricted files until it is deleted, and only a preview link opens a draft", async () => {
    const draft = await api.ready({ access: { record: "public", files: "restricted" } });
    const make = async (permission) => (await api.post(draft.links.access_links, { permission })).body;
    const opens = async (url, link) => (await api.get(`${url}?token=${link?.token ?? ""}`, { token: null })).status;
    const [view, preview] = [await make("view"), await make("preview")];
    expect([await opens(draft.links.self, view), await opens(draft.links.self, preview)]).toEqual([403, 200]);
    const { links } = await api.publish(draft);
    expect([await opens(links.files), await opens(links.files, view)]).toEqual([403, 200]);
    expect((await api.read(links.self, { token: null })).files.entries).toBeUndefined();
    await api.delete(`${links.access_links}/${view.id}`);
    expect(await opens(links.files, view)).toBe(403);
  });

  test("people are found by user name, by typing or by a hidden e-mail address, and groups by name", async () => {
    // InvenioRDM 12 has no suggestions, and matches no hidden address.
    const others = release === 12 ? [{ q: "colle*" }] : [{ suggest: "colle" }, { q: '"colleague@example.org"' }];
    for (const query of [{ q: 'username:"colleague"' }, ...others]) {
      const hits = await api.search("/api/users", query);
      expect(hits.map(({ id, username, email }) => [id, username, email])).toEqual([["2", "colleague", undefined]]);
    }
    expect(await api.search("/api/users", { q: 'username:"hidden"' })).toEqual([]);
    expect(await api.search("/api/groups", { q: "lab" })).toMatchObject([{ id: "lab" }]);
  });

  test("one subject that cannot be found fails the whole list", async () => {
    const { links } = await api.draft();
    const answer = await api.post(links.access_grants, { grants: [grant("user", "2"), grant("user", "5")] });
    expect([answer.status, faulted(answer)]).toEqual([400, ["subject.id"]]);
    expect((await api.read(links.access_grants)).hits.hits).toEqual([]);
  });

  test("a second grant to a subject is refused, so it is changed instead", async () => {
    const { links } = await api.draft();
    const give = async (level) => (await api.post(links.access_grants, { grants: [grant("user", "2", level)] })).status;
    expect([await give("view"), await give("edit")]).toEqual([201, 400]);
    await api.patch(`${links.access_users}/2`, { permission: "edit" });
    const [hit] = await api.search(links.access_users, { expand: 1 });
    expect(hit).toMatchObject({ permission: "edit", expanded: { subject: { username: "colleague" } } });
  });

  test("a grant's id is only its place in the list, and the owner is not in it", async () => {
    const { links } = await api.draft();
    await api.post(links.access_grants, { grants: [grant("user", "2"), grant("role", "lab")] });
    expect((await api.delete(`${links.access_users}/2`)).status).toBe(204);
    expect((await api.read(links.access_grants)).hits.hits).toMatchObject([{ id: 0, subject: { id: "lab" } }]);
    expect((await api.read(`${links.self}?expand=1`)).expanded.parent.access.owned_by.username).toBe("owner");
  });

  test("a guest sees neither grants nor links", async () => {
    const { links } = await api.published();
    expect(Object.keys((await api.read(links.self, { token: null })).parent.access).sort()).toEqual([
      "owned_by",
      "settings",
    ]);
    expect((await api.get(links.access_links, { token: null })).status).toBe(403);
  });

  test("settings that a save leaves out are reset", async () => {
    const { links } = await api.draft();
    const save = async (settings) => (await api.put(links.access, settings)).body.parent.access.settings;
    const first = { allow_user_requests: true, allow_guest_requests: true, secret_link_expiration: "30" };
    expect(await save(first)).toMatchObject({ ...first, secret_link_expiration: 30 });
    expect(await save({ allow_user_requests: true })).toMatchObject({
      allow_guest_requests: false,
      secret_link_expiration: 0,
    });
  });
}

eachServer("sharing", sharing, { ports: ["disk"] });
