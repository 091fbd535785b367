import { expect, test } from "vitest";
import { command, done, draftOn, INDEXED, losingAnswer, publishedOn, statusFor } from "../support/records.js";
import { realServer } from "../support/servers.js";

const owner = realServer();
const [curator, outsider, colleague, guest] = ["curator", "outsider", "colleague", "guest"].map(owner.as);

async function submitted(community, ...flags) {
  const { id } = await draftOn(owner);
  return done(owner, "review", "submit", id, "--community", community, ...flags);
}

test("a curator finds the submission, talks it over and accepts it, which ends the wait", async () => {
  const { id, request } = await submitted("open-science", "--message", "n < 5 & **more** <than>");
  expect([await statusFor(curator, `${id}/draft`), await statusFor(outsider, `${id}/draft`)]).toEqual([200, 403]);
  const inbox = async () => (await done(curator, "request", "ls", "--community", "open-science")).map((hit) => hit.id);
  await expect.poll(inbox, INDEXED).toContain(request.id);
  expect(await command(owner, "review", "wait", id, "--max-wait", "1")).toMatchObject({
    code: 6,
    error: "still_in_review",
  });

  const waiting = command(owner, "review", "wait", id);
  const { client, sent } = await losingAnswer(curator, "POST", /comments$/);
  const comment = await client.requests.comment(request.id, "A licence, please.");
  expect([sent(), comment]).toMatchObject([1, { you: true, text: "A licence, please." }]);
  expect((await command(owner, "request", "accept", request.id)).code).toBe(3);
  expect((await command(outsider, "request", "show", request.id)).code).toBe(3);
  for (const action of ["accept", "decline"]) {
    const preview = await done(curator, "request", action, request.id, "--dry-run");
    expect(preview).toMatchObject({ dry_run: true, action, status: "submitted" });
  }
  await done(curator, "request", "accept", request.id);
  expect(await waiting).toMatchObject({ code: 0, json: { status: "published", doi: `10.5072/${id}` } });

  expect(await statusFor(guest, id)).toBe(200);
  await expect
    .poll(async () => (await done(owner, "request", "show", request.id)).timeline, INDEXED)
    .toMatchObject([
      { kind: "comment", you: true, text: "n < 5 & more <than>" },
      { kind: "comment", author: "Curator Example", text: "A licence, please." },
      { kind: "accepted" },
    ]);
  const inCommunity = () => done(guest, "search", "--community", "open-science", "--query", `id:${id}`);
  await expect.poll(inCommunity, INDEXED).toHaveLength(1);
  expect((await command(curator, "request", "decline", request.id)).error).toBe("request_closed");
});

test("after a decline the depositor starts again, or publishes without the community", async () => {
  const { id, request } = await submitted("open-science");
  const { client, sent } = await losingAnswer(curator, "POST", /decline$/);
  expect([(await client.requests.decline(request.id, { message: "Out of scope." })).status, sent()]).toEqual([
    "declined",
    1,
  ]);
  expect(await command(owner, "review", "wait", id)).toMatchObject({ code: 5, error: "review_declined" });
  expect(await done(owner, "review", "status", id)).toMatchObject({
    status: "declined",
    allows: ["review set", "review rm", "draft delete"],
  });
  expect(await command(owner, "review", "submit", id)).toMatchObject({ code: 5, error: "review_declined" });
  await expect
    .poll(async () => (await done(owner, "ls", "--status", "declined")).map((hit) => hit.id), INDEXED)
    .toContain(id);
  expect((await done(owner, "ls", "--status", "in_review")).map((hit) => hit.id)).not.toContain(id);

  const again = await done(owner, "review", "submit", id, "--community", "open-science");
  expect([again.status, again.request.id === request.id]).toEqual(["in_review", false]);
  await done(curator, "request", "decline", again.request.id);
  expect((await done(owner, "review", "rm", id)).status).toBe("draft");
  await done(owner, "publish", id);
  expect((await guest.client().records.get(id)).parent.communities.ids ?? []).toEqual([]);
});

test("where a member could publish at once, submitting still asks for a review", async () => {
  const { id, status } = await submitted("direct");
  expect([status, await statusFor(guest, id)]).toEqual(["in_review", 404]);
  await done(owner, "review", "cancel", id, "--message", "Not yet.");
  expect(await statusFor(curator, `${id}/draft`)).toBe(403);
  expect((await done(owner, "review", "submit", id, "--community", "direct", "--publish")).status).toBe("published");
  expect(await statusFor(guest, id)).toBe(200);
});

test("what the server would accept only to refuse later changes nothing", async () => {
  const { id } = await draftOn(owner);
  expect(await command(owner, "review", "set", id, "members-only")).toMatchObject({
    code: 3,
    error: "community_members_only",
  });
  expect((await command(owner, "review", "submit", id, "--community", "open-science", "--publish")).error).toBe(
    "community_needs_review",
  );
  expect((await command(owner, "review", "set", id, "no-such-place")).code).toBe(4);
  await done(owner, "share", "add", id, "colleague", "--permission", "edit");
  expect((await command(colleague, "review", "set", id, "open-science")).error).toBe("not_manager");
  expect((await done(owner, "review", "status", id)).status).toBe("draft");
});

test("a draft with a pending file is not submitted", async () => {
  const draft = await draftOn(owner);
  await owner.client().api("POST", draft.links.files, { json: [{ key: "late.txt" }] });
  expect((await command(owner, "review", "submit", draft.id, "--community", "open-science")).code).toBe(5);
  expect(await statusFor(curator, `${draft.id}/draft`)).toBe(403);
});

test("a restricted community restricts record and files, says so, and keeps them so", async () => {
  const { id } = await draftOn(owner);
  const chosen = await command(owner, "review", "set", id, "private-lab");
  expect(chosen).toMatchObject({
    json: { restricted: true, access: "restricted" },
    stderr: expect.stringContaining("now restricted"),
  });
  expect((await command(owner, "access", "set", id, "--record", "public")).error).toBe("community_needs_restricted");
  expect((await command(owner, "access", "set", id, "--embargo", "2099-01-01")).error).toBe(
    "embargo_restricted_community",
  );

  const client = owner.client();
  const opened = await client.drafts.get(id);
  await client.api("PUT", opened.links.self, {
    json: { metadata: opened.metadata, access: { record: "public", files: "public" } },
  });
  expect((await command(owner, "review", "submit", id)).error).toBe("community_needs_restricted");

  const { request } = await done(owner, "review", "submit", id, "--community", "private-lab");
  await done(curator, "request", "accept", request.id);
  expect([await statusFor(curator, id), await statusFor(outsider, id)]).toEqual([200, 403]);
  expect((await command(owner, "access", "set", id, "--record", "public", "--open-access")).error).toBe(
    "community_needs_restricted",
  );
});

test("a published record joins a community by one request, or at once if asked and allowed", async () => {
  const { id } = await publishedOn(owner);
  const add = (...args) => command(owner, "community", "add", id, ...args);
  expect((await add("private-lab")).error).toBe("community_needs_restricted");
  expect((await command(owner, "review", "set", id, "direct")).error).toBe("review_published");
  const { client, sent } = await losingAnswer(owner, "POST", /communities$/);
  const { included, request } = await client.communities.add(id, "open-science", { message: "Please." });
  expect([included, sent(), (await add("open-science")).json.request.id]).toEqual([false, 1, request.id]);
  await done(curator, "request", "accept", request.id);
  expect((await add("direct", "--publish")).json.included).toBe(true);
  expect((await add("direct")).json).toMatchObject({ included: true, request: null });
  expect((await guest.client().records.get(id)).parent.communities.ids).toHaveLength(2);
});

test("communities are found with what this user may do in them", async () => {
  const mine = await done(owner, "community", "search", "--mine", "--limit", "100");
  expect(mine).toContainEqual(expect.objectContaining({ slug: "direct", role: "reader", can_publish: true }));
  expect(mine.map(({ slug }) => slug)).not.toContain("open-science");
  // The server's search is loose, so communities that other tests have made can follow the best match.
  const found = (await done(guest, "community", "search", "open", "sci")).map(({ slug }) => slug);
  expect(found[0]).toBe("open-science");
  expect(found).not.toContain("direct");
  expect(await done(outsider, "community", "show", "members-only")).toMatchObject({ can_submit: false });
  expect((await done(curator, "community", "show", mine.find(({ slug }) => slug === "direct").url)).role).toBe("owner");
  expect(await curator.client().communities.searchPage({ mine: true })).toMatchObject({ size: 5, page: 1 });
});
