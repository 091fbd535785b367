import { expect, test } from "vitest";
import { KNOWN_SERVERS } from "../../src/sdk/profile.js";
import { writeConfig } from "../support/config.js";
import { command, done, draftOn, publishedOn } from "../support/records.js";
import { practiceServer } from "../support/servers.js";

const server = practiceServer({ flavor: "zenodo" });
const useProfile = () =>
  writeConfig({ profiles: { like: { url: server.url, settings: KNOWN_SERVERS.zenodo.profile } } });

test("what Zenodo lacks is said plainly, and the rest of sharing works", async () => {
  useProfile();
  const { id } = await draftOn(server);
  expect(await command(server, "share", "add", id, "--group", "lab")).toMatchObject({ code: 5, error: "no_groups" });
  expect((await command(server, "access", "set", id, "--record", "restricted")).error).toBe("no_restricted_records");
  await done(server, "share", "add", id, "colleague");
  await done(server, "access", "set", id, "--files", "restricted", "--embargo", "2099-01-01");
  expect(await done(server, "share", "ls", id)).toMatchObject({ people: [{ username: "colleague" }], groups: [] });
});

test("on a server without groups, listing works with no profile to say so", async () => {
  const { id } = await draftOn(server);
  expect((await done(server, "share", "ls", id)).groups).toEqual([]);
  expect((await command(server, "share", "add", id, "--group", "lab")).error).toBe("no_groups");
});

test("a record with its own DOI gets no new version", async () => {
  useProfile();
  const { id } = await publishedOn(server, { doi: "10.1234/elsewhere" });
  expect(await command(server, "version", "new", id)).toMatchObject({ code: 5, error: "external_doi_version" });
});

test("with no profile, a guest's search is repeated with a page that the server takes", async () => {
  const { id } = await publishedOn(server);
  const statuses = [];
  const guest = server.client({ token: undefined, onRequest: ({ status }) => statuses.push(status) });
  const { hits, size } = await guest.records.searchPage();
  await guest.records.searchPage();
  expect(hits.map((hit) => hit.id)).toContain(id);
  expect([size, statuses]).toEqual([25, [400, 200, 200]]);
});
