import { beforeAll, expect, test } from "vitest";
import { repo } from "../../support/cli.js";
import { command, done, draftOn, INDEXED } from "../../support/records.js";
import { realServer, release } from "../../support/servers.js";
import { wire } from "../../support/wire.js";

const owner = realServer();
const curator = owner.as("curator");
let request;

beforeAll(async () => {
  const { id } = await draftOn(owner);
  request = (await done(owner, "review", "submit", id, "--community", "open-science")).request.id;
});

const storedHtml = async (id) => (await wire(owner).read(`/api/requests/${request}/comments/${id}`)).payload.content;
const timeline = async () => (await done(owner, "request", "show", request)).timeline;

test("a comment is Markdown, and only its author edits or deletes it", async () => {
  const { id } = await done(
    curator,
    "request",
    "comment",
    request,
    "Add a **[licence](https://example.org/l)** if a<b.",
  );
  expect(await storedHtml(id)).toMatch(/<strong><a href="https:\/\/example.org\/l".*>licence<\/a><\/strong> if a&lt;b/);
  const shortId = id.slice(0, 8);
  const shown = async () => (await repo(["request", "show", request], { server: owner })).stdout;
  await expect.poll(shown, INDEXED).toContain(`[${shortId}] Curator Example wrote:`);
  expect(await shown()).toContain("https://example.org/l");

  const byOther = await command(owner, "request", "edit-comment", request, shortId, "Fine.");
  expect(byOther).toMatchObject({ code: 3, error: "comment_not_yours" });
  await repo(["request", "edit-comment", request, shortId, "-"], { server: curator, stdin: "Add a *README*.\n" });
  expect(await storedHtml(id)).toBe("<p>Add a <em>README</em>.</p>");

  expect((await command(curator, "request", "delete-comment", request, id)).error).toBe("needs_yes");
  await done(curator, "request", "delete-comment", request, id, "--yes");
  await expect.poll(timeline, INDEXED).toContainEqual(expect.objectContaining({ id, kind: "comment_deleted" }));
  const again = await command(curator, "request", "delete-comment", request, id, "--yes");
  expect(again).toMatchObject({ code: 4, error: "no_comment" });
});

test.runIf(release >= 14)("a reply joins its comment's thread, and so does the reply to a reply", async () => {
  const question = await done(curator, "request", "comment", request, "Which stations?");
  const answer = await done(owner, "request", "reply", request, question.id, "All twelve.");
  const thanks = await done(curator, "request", "reply", request, answer.id, "Thank you.");
  expect([answer.replyTo, thanks.replyTo]).toEqual([question.id, question.id]);
  const lastTexts = async () => (await timeline()).slice(-3).map(({ text }) => text);
  await expect.poll(lastTexts, INDEXED).toEqual(["Which stations?", "All twelve.", "Thank you."]);
});

test.runIf(release < 14)("a release without replies says so", async () => {
  const { code, json } = await command(owner, "request", "reply", request, "1a2b3c4d", "All twelve.");
  expect(code).toBe(5);
  expect(json.error.message).toBe(`This server runs InvenioRDM ${release}, which does not offer replies to a comment.`);
});
