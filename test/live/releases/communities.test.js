import { beforeAll, describe, expect, test } from "vitest";
import { repo } from "../../support/cli.js";
import { communityOn, uniqueSlug } from "../../support/communities.js";
import { command, done, INDEXED, losingAnswer, publishedOn } from "../../support/records.js";
import { realServer, release } from "../../support/servers.js";
import { wire } from "../../support/wire.js";

// Other suites count the communities of the seeded users, so these belong to the one user that they never ask.
const founder = realServer().as("administrator");
const [colleague, outsider] = ["colleague", "outsider"].map((user) => realServer().as(user));
const stored = (slug) => wire(founder).read(`/api/communities/${slug}`);

describe("a community's settings", () => {
  test("it is made, changed one setting at a time, renamed and deleted", async () => {
    const [slug, renamed] = [uniqueSlug(), uniqueSlug()];
    const settings = ["--type", "project", "--website", "https://example.org", "--about", "We **measure**."];
    const made = await done(founder, "community", "create", slug, "--title", "Tides & <currents>", ...settings);
    expect(made).toMatchObject({ slug, title: "Tides & <currents>", visibility: "public", role: "owner" });

    await done(founder, "community", "update", slug, "--description", "Sea level.", "--website", "");
    await done(founder, "community", "update", slug.toUpperCase(), "--review", "except-curators");
    const { metadata, access } = await stored(slug);
    expect(metadata).toMatchObject({ description: "Sea level.", type: { id: "project" } });
    expect(metadata.page).toBe("<p>We <strong>measure</strong>.</p>");
    expect(metadata.website).toBeUndefined();
    expect(access).toMatchObject({ visibility: "public", review_policy: "open" });

    expect(await done(founder, "community", "rename", slug, renamed)).toMatchObject({ id: made.id, slug: renamed });
    expect(await command(founder, "community", "show", slug)).toMatchObject({ code: 4 });
    expect(await command(founder, "community", "delete", renamed)).toMatchObject({ code: 2, error: "needs_yes" });
    await done(founder, "community", "delete", renamed, "--yes");
    expect(await command(outsider, "community", "show", renamed)).toMatchObject({ code: 4, error: "deleted" });
  });

  test("a slug that is taken or impossible, and someone else's community, are refused in plain words", async () => {
    const taken = await command(founder, "community", "create", "open-science", "--title", "Mine");
    expect(taken.code).toBe(2);
    expect(taken.stdout).toMatch(/already exists/);
    expect((await command(founder, "community", "create", "a/b", "--title", "Mine")).error).toBe("bad_slug");
    for (const args of [
      ["update", "open-science", "--title", "Mine"],
      ["rename", "open-science", "mine"],
      ["delete", "open-science", "--yes"],
    ]) {
      expect(await command(outsider, "community", ...args)).toMatchObject({ code: 3, error: "not_community_owner" });
    }
  });

  test("a policy is set where the release acts on it, and refused where it would be ignored", async () => {
    const slug = uniqueSlug();
    const result = await command(founder, "community", "create", slug, "--title", "Closed", "--submissions", "members");
    if (release === 12) expect(result).toMatchObject({ code: 5, error: "server_too_old" });
    else expect(await done(outsider, "community", "show", slug)).toMatchObject({ can_submit: false });
  });

  test("a lost answer makes one community", async () => {
    const { client, sent } = await losingAnswer(founder, "POST", /\/communities$/);
    const slug = uniqueSlug();
    expect(await client.communities.create({ slug, title: "Once" })).toMatchObject({ slug });
    expect(sent()).toBe(1);
  });
});

describe("members", () => {
  const roles = async (slug) =>
    Object.fromEntries((await done(founder, "community", "members", slug)).map(({ name, role }) => [name, role]));

  test("a person is invited, joins, gets another role and is removed; a group is added at once", async () => {
    const { slug } = await communityOn(founder);
    const invite = ["community", "invite", slug, "outsider", "--group", "lab", "--message", "Join *us*."];
    const invited = await done(founder, ...invite);
    expect(invited).toMatchObject([
      { type: "person", role: "reader", kind: "invitation" },
      { type: "group", id: "lab", role: "reader" },
    ]);
    expect(await done(founder, ...invite)).toEqual(invited);
    expect(await done(founder, "community", "pending", slug)).toEqual([invited[0]]);

    expect(await done(outsider, "community", "join", slug)).toMatchObject({ joined: true });
    const byReader = await command(outsider, "community", "invite", slug, "curator");
    expect(byReader).toMatchObject({ code: 3, error: "not_community_manager" });
    await done(founder, "community", "set-role", slug, "outsider", "--role", "curator");
    await expect.poll(() => roles(slug), INDEXED).toMatchObject({ "Outsider Example": "curator", lab: "reader" });
    expect(await done(founder, "community", "members", slug, "--role", "curator")).toHaveLength(1);
    expect(await done(founder, "community", "members", slug, "outsider")).toHaveLength(1);

    const remove = ["community", "remove-member", slug, "outsider", "--group", "lab"];
    expect((await command(founder, ...remove)).error).toBe("needs_yes");
    await done(founder, ...remove, "--yes");
    await expect.poll(() => roles(slug), INDEXED).toEqual({ administrator: "owner" });
    expect(await command(founder, ...remove, "--yes")).toMatchObject({ code: 4, error: "not_member" });
    expect(await done(outsider, "community", "members", slug)).toEqual([]);
  });

  test("an invitation can be declined, withdrawn or accepted as a request, and a member can leave", async () => {
    const { slug } = await communityOn(founder);
    const invite = async () => (await done(founder, "community", "invite", slug, "outsider"))[0].requestId;
    expect(await done(outsider, "request", "decline", await invite())).toMatchObject({ status: "declined" });

    const withdrawn = await invite();
    await done(founder, "community", "remove-member", slug, "outsider", "--yes");
    expect(await done(outsider, "request", "show", withdrawn)).toMatchObject({ status: "cancelled" });

    await done(outsider, "request", "accept", await invite());
    await done(outsider, "community", "leave", slug, "--yes");
    expect((await command(outsider, "community", "leave", slug, "--yes")).error).toBe("not_joined");
    expect((await command(founder, "community", "leave", slug, "--yes")).stdout).toMatch(/at least one owner/);
    const unknownRole = await command(founder, "community", "invite", slug, "colleague", "--role", "chief");
    expect(unknownRole).toMatchObject({ code: 2, error: "bad_role" });
  });

  test("asking to join says why it is not possible", async () => {
    const { error } = await command(outsider, "community", "join", "open-science");
    expect(error).toBe(release < 14 ? "server_too_old" : "invitation_only");
  });
});

describe("published records in communities", () => {
  let first, second, records;
  beforeAll(async () => {
    [first, second] = [await communityOn(founder), await communityOn(founder)];
    records = [(await publishedOn(colleague)).id, (await publishedOn(colleague)).id];
  });
  const communitiesOf = async (id) => (await wire(colleague).read(`/api/records/${id}`)).parent.communities;

  test("several are added, and their requests listed as CSV and accepted from a pipe", async () => {
    const added = await command(colleague, "community", "add", ...records, "nosuch-record", first.slug);
    expect(added.code).toBe(4);
    expect(added.json).toMatchObject({ failed: 1, rows: [{ included: false }, { included: false }, { error: {} }] });

    const list = (...flags) => repo(["request", "ls", "--community", first.slug, ...flags], { server: founder });
    const csv = async () =>
      (await list("--format", "csv", "--columns", "record,community")).stdout.trim().split(/\r?\n/);
    // The records are added side by side, so only the server knows which request is the newer.
    const q = records.map((id) => `topic.record:"${id}"`).join(" OR ");
    const requests = () => wire(colleague).search("/api/user/requests", { q });
    await expect.poll(requests, INDEXED).toHaveLength(2);
    const madeAt = Object.fromEntries((await requests()).map(({ topic, created }) => [topic.record, created]));
    const newestFirst = records.toSorted((a, b) => Date.parse(madeAt[b]) - Date.parse(madeAt[a]));
    const expected = ["record,community", ...newestFirst.map((id) => `${id},${first.slug}`)];
    await expect.poll(csv, INDEXED).toEqual(expected);
    const blocked = await command(founder, "community", "delete", first.slug, "--yes");
    expect(blocked).toMatchObject({ code: 5, error: "community_has_requests" });

    const stdin = (await list("--ids")).stdout;
    expect(await repo(["request", "accept", "-"], { server: founder, stdin })).toMatchObject({ code: 0 });
    for (const id of records) expect((await communitiesOf(id)).ids).toEqual([first.id]);
  });

  test("the default is chosen among a record's own, and its owner or a curator takes it out", async () => {
    const [id] = records;
    expect((await command(colleague, "community", "set-default", id, second.slug)).error).toBe("not_in_community");
    const { request } = await done(colleague, "community", "add", id, second.slug);
    await done(founder, "request", "accept", request.id);
    await done(colleague, "community", "set-default", id, second.slug);
    expect((await communitiesOf(id)).default).toBe(second.id);
    const listed = await done(outsider, "community", "ls", id);
    expect(listed.filter((community) => community.default)).toMatchObject([{ slug: second.slug }]);
    expect(listed).toHaveLength(2);

    const remove = (server, { slug }) => command(server, "community", "remove", id, slug, "--yes");
    expect(await remove(outsider, first)).toMatchObject({ code: 3, error: "removal_refused" });
    expect((await remove(founder, first)).json.removed).toBe(true);
    expect((await remove(colleague, second)).json.removed).toBe(true);
    expect((await remove(colleague, second)).json.removed).toBe(false);
    expect((await communitiesOf(id)).ids ?? []).toEqual([]);
  });
});
