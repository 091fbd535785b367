import { expect, test } from "vitest";
import { project } from "../support/project.js";
import { realServer } from "../support/servers.js";

const server = realServer();
const curator = server.as("curator").client();
const requestOf = async (p, id) => (await p.client.reviews.get(id)).request.id;

test("a declined deposit goes back only once it has changed, and later versions stay in the community", async () => {
  const p = await project(server, { meta: { community: "open-science", version: "1" } });
  const { id } = await p.deposited("--submit");
  await curator.requests.decline(await requestOf(p, id));
  expect((await p.deposit("--submit")).json.error.code).toBe("review_declined");
  p.describe({ description: "Better now." });
  expect((await p.deposited("--submit")).status).toBe("in_review");
  await curator.requests.accept(await requestOf(p, id));
  expect(await p.deposited("--submit")).toMatchObject({ id, status: "published", outcome: "unchanged" });

  p.describe({ version: "2" });
  expect((await p.deposit("--submit")).json.error.hint).toContain("--publish");
  const second = await p.deposited("--submit", "--publish");
  const seen = await server.as("guest").client().records.get(second.id);
  expect(seen.parent.communities.ids).toEqual([(await curator.communities.get("open-science")).id]);
});

test("a restricted community restricts the record, and says so", async () => {
  const p = await project(server, { meta: { community: "private-lab" } });
  const run = await p.deposit("--submit");
  expect(run.stderr).toContain("restricted");
  expect((await p.deposited("--submit")).outcome).toBe("unchanged");
  await curator.requests.accept(await requestOf(p, run.json.id));
  await expect(server.as("outsider").client().records.get(run.json.id)).rejects.toMatchObject({ code: "forbidden" });
});

test.each([["public"], ["restricted"]])(
  "a restricted community keeps an embargo off a %s record on every run, and `draft update` cannot open it",
  async (record) => {
    const access = { record, files: "restricted", embargo: { until: "2099-01-01" } };
    const p = await project(server, { meta: { community: "private-lab", access } });
    const { id } = await p.deposited("--submit");
    expect((await p.deposited("--submit")).outcome).toBe("unchanged");
    await curator.requests.accept(await requestOf(p, id));
    expect((await p.deposited("--submit")).outcome).toBe("unchanged");
    p.describe({ community: undefined });
    expect((await p.deposited()).outcome).toBe("unchanged");
    const opened = await p.run(["draft", "update", id, "--set", "access.record=public", "--open-access"]);
    expect([opened.json.error?.code, opened.writes]).toEqual(["community_needs_restricted", []]);
  },
);

test("a curator's edit is not undone by the run that follows the acceptance", async () => {
  const p = await project(server, { meta: { community: "open-science", description: "Ours." } });
  const { id } = await p.deposited("--submit");
  await curator.drafts.update(id, { description: "Curated." });
  await curator.requests.accept(await requestOf(p, id));
  const run = await p.deposit("--submit", "--publish");
  expect([run.json.error?.code, run.writes]).toEqual(["edited_on_server", []]);
});

test("a community that takes members only is refused before any write", async () => {
  const run = await (await project(server, { meta: { community: "members-only" } })).deposit("--submit");
  expect([run.code, run.writes]).toEqual([3, []]);
});

test("a published record asks to join its community once", async () => {
  const p = await project(server);
  await p.deposited("--publish");
  p.describe({ community: "open-science" });
  expect((await p.deposit()).writes).toEqual([]);
  expect((await p.deposited("--submit")).outcome).toBe("updated");
  await expect.poll(async () => (await p.deposited("--submit")).outcome, { timeout: 30_000 }).toBe("unchanged");
  expect(
    p.proxy.requests.filter(({ method, path }) => method === "POST" && path.endsWith("/communities")),
  ).toHaveLength(1);
});

test("a colleague with `edit` can continue the draft, and an outsider cannot", async () => {
  const p = await project(server, { meta: { share: { people: { colleague: "edit" } } } });
  const { id } = await p.deposited();
  p.describe({ share: undefined });
  p.write({ "theirs.txt": "more" });
  const as = (user) =>
    p.run(["deposit", "data", "--meta", "record.yaml", "--record", id], {
      env: { INVENIO_TOKEN: server.as(user).token },
    });
  expect(await as("outsider")).toMatchObject({ code: 3, writes: [] });
  expect((await as("colleague")).json).toMatchObject({ id, outcome: "updated" });
});

test("another user's run on the same paths makes their own draft", async () => {
  const p = await project(server);
  const { id } = await p.deposited();
  const theirs = await p.run(["deposit", "data", "--meta", "record.yaml"], {
    env: { INVENIO_TOKEN: server.as("outsider").token },
  });
  expect(theirs.json.outcome).toBe("created");
  expect(theirs.json.id).not.toBe(id);
});
