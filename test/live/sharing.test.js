import { describe, expect, test } from "vitest";
import { repo } from "../support/cli.js";
import { writeConfig } from "../support/config.js";
import { command, done, draftOn, INDEXED, losingAnswer, publishedOn, statusFor } from "../support/records.js";
import { realServer } from "../support/servers.js";

const owner = realServer();
const [colleague, outsider, hidden, guest] = ["colleague", "outsider", "hidden", "guest"].map(owner.as);
const SHUT_FILES = { access: { files: "restricted" } };
const reads = async (user, id) => (await statusFor(user, `${id}/files/data.txt/content`)) === 200;

test("each level lets the other user do that much and no more", async () => {
  const { id } = await publishedOn(owner, SHUT_FILES);
  await owner.client().drafts.edit(id);
  const can = async (user) => ({
    view: await reads(user, id),
    preview: (await statusFor(user, `${id}/draft`)) === 200,
    edit: (await command(user, "draft", "update", id, "--set", `version=${Math.random()}`)).code === 0,
    manage: (await command(user, "link", "create", id)).code === 0,
  });
  const nothing = { view: false, preview: false, edit: false, manage: false };
  const expected = { ...nothing };
  expect(await can(colleague)).toEqual(nothing);
  for (const level of Object.keys(nothing)) {
    await done(owner, "share", level === "view" ? "add" : "set", id, "colleague", "--permission", level);
    expected[level] = true;
    expect(await can(colleague), level).toEqual(expected);
    if (level === "edit")
      expect(await command(colleague, "share", "ls", id)).toMatchObject({ code: 3, error: "cannot_share" });
  }
  expect(await can(outsider)).toEqual(nothing);
  expect(await done(colleague, "share", "ls", id)).toMatchObject({
    owner: { username: "owner", you: false },
    people: [{ you: true }],
  });
  await expect.poll(async () => (await done(colleague, "ls", "--shared")).map((hit) => hit.id), INDEXED).toContain(id);
  await done(owner, "share", "rm", id, "colleague");
  expect(await can(colleague)).toEqual(nothing);
});

test("people are named by address or id, a group opens it to its members, and a private profile is not found", async () => {
  const { id } = await publishedOn(owner, SHUT_FILES);
  await done(owner, "share", "add", id, "--group", "lab");
  expect([await reads(colleague, id), await reads(outsider, id)]).toEqual([true, false]);
  for (const name of ["Outsider@example.org", "4"]) {
    await done(owner, "share", "add", id, name, "--message", "Have a <look>");
    expect(await reads(outsider, id)).toBe(true);
    await done(owner, "share", "rm", id, name);
  }
  for (const name of ["hidden", "hidden@example.org", "5", "outsider@elsewhere.example"]) {
    const { code, json } = await command(owner, "share", "add", id, name);
    expect([name, code > 0, json.error.hint]).toEqual([name, true, expect.stringMatching(/public profile|exactly/)]);
  }
  const several = await command(owner, "share", "add", id, "Example");
  expect(several.json.error.hint).toMatch(/(?=.*colleague)(?=.*curator)/s);
  expect([await reads(hidden, id), await reads(outsider, id)]).toEqual([false, false]);
});

test("a link's level decides what a guest can do with its address", async () => {
  const { id } = await draftOn(owner);
  const { url } = await done(owner, "link", "create", id, "--name", "Reviewers");
  const edit = () => command(guest, "access", "set", url, "--files", "restricted");
  expect((await done(guest, "access", "show", url)).status).toBe("public");
  expect((await edit()).code).toBe(3);
  await done(owner, "link", "set", id, "Reviewers", "--permission", "edit");
  expect((await edit()).json.status).toBe("files_restricted");
});

describe("asking for access", () => {
  test("the owner reads the request and accepts it, and the files open", async () => {
    const { id } = await publishedOn(owner, SHUT_FILES);
    const ask = (...flags) => command(outsider, "access", "request", id, "--message", "For n < 5", ...flags);
    expect((await ask()).error).toBe("access_requests_off");
    await done(owner, "share", "settings", id, "--user-requests", "--conditions", "Research use only.");
    expect(await ask()).toMatchObject({ error: "needs_yes", stderr: expect.stringContaining("Research use only.") });
    const { request } = (await ask("--yes")).json;
    expect((await ask("--yes")).json.request.id).toBe(request.id);

    await expect
      .poll(() => done(owner, "request", "ls", "--record", id), INDEXED)
      .toMatchObject([{ id: request.id, from: "Outsider Example" }]);
    expect((await done(owner, "request", "show", request.url)).details.message).toBe("For n < 5");
    expect((await command(outsider, "request", "accept", request.id)).error).toBe("request_not_yours");
    expect(await reads(outsider, id)).toBe(false);
    await done(owner, "request", "accept", request.id);
    expect(await reads(outsider, id)).toBe(true);
    expect((await ask("--yes")).error).toBe("has_access");
  });

  test("a declined request opens nothing, and a lost answer asks once", async () => {
    const { id } = await publishedOn(owner, SHUT_FILES);
    await done(owner, "share", "settings", id, "--user-requests");
    const { client, sent } = await losingAnswer(hidden, "POST", /access\/request$/);
    const request = await client.access.request(id, { consent: true });
    await done(owner, "request", "decline", request.id);
    expect([sent(), await reads(hidden, id)]).toEqual([1, false]);
  });

  test("a guest gives a name and an address, and is told to confirm by mail", async () => {
    const { id } = await publishedOn(owner, SHUT_FILES);
    await done(owner, "share", "settings", id, "--guest-requests");
    expect((await command(guest, "access", "request", id)).error).toBe("needs_identity");
    const asked = await done(guest, "access", "request", id, "--name", "Jo Guest", "--email", "jo@example.org");
    expect(asked).toEqual({ id, outcome: "confirm-by-mail", request: null });
  });
});

describe("deleting a published record", () => {
  const WHY = ["--reason", "test-record", "--comment", "Uploaded to test <deleting> & no more."];

  test("it needs a reason, a comment, a yes and the owner; then it is gone for everyone", async () => {
    const { id } = await publishedOn(owner);
    const refusals = [
      [owner, ["--yes"], "deletion_needs_reason"],
      [owner, ["--reason", "test-record", "--comment", "Too short.", "--yes"], "deletion_needs_comment"],
      [owner, [...WHY, "--reason", "spam", "--yes"], "bad_reason"],
      [owner, WHY, "needs_yes"],
      [outsider, [...WHY, "--yes"], "deletion_not_owner"],
    ];
    for (const [user, flags, error] of refusals)
      expect((await command(user, "delete", id, ...flags)).error).toBe(error);
    expect(await statusFor(guest, id)).toBe(200);
    expect(await done(owner, "delete", id, ...WHY, "--yes")).toEqual({ id, outcome: "deleted", request: null });
    expect(await statusFor(guest, id)).toBe(410);
  });

  test("where the profile says that it is immediate, a reason is enough once the checklist is answered", async () => {
    const deletionChecklist = [{ name: "files", label: "Do you want other files?", message: "Make a version." }];
    writeConfig({ profiles: { live: { url: owner.url, settings: { immediateDeletionDays: 30, deletionChecklist } } } });
    const { id } = await publishedOn(owner);
    const remove = (...flags) => command(owner, "delete", id, "--reason", "test-record", "--yes", ...flags);
    expect((await remove()).json.error.hint).toContain("--answer files=no");
    expect((await remove("--answer", "files=yes")).json.error.message).toContain("Make a version.");
    expect(await statusFor(guest, id)).toBe(200);
    expect((await remove("--answer", "files=no")).json.outcome).toBe("deleted");
    expect(await statusFor(guest, id)).toBe(410);
  });

  test("where the staff decide, one request is opened and the record stays", async () => {
    const server = realServer("s3");
    const { id } = await publishedOn(server);
    const { outcome, request } = await done(server, "delete", id, ...WHY, "--yes");
    expect([outcome, await statusFor(guest, id)]).toEqual(["requested", 200]);
    expect((await repo(["delete", id, ...WHY, "--yes"], { server })).stdout).toMatch(
      new RegExp(`still published.*${request.id}`, "s"),
    );
    expect((await done(server, "request", "show", request.id)).details).toEqual({ reason: WHY[1], comment: WHY[3] });
    expect((await server.client().deletion.pending(id)).id).toBe(request.id);
  });

  test.each([
    ["disk", "deleted"],
    ["s3", "requested"],
  ])("a lost answer on %s still tells that it is %s", async (port, outcome) => {
    const { id } = await publishedOn(realServer(port));
    const { client, sent } = await losingAnswer(realServer(port), "POST", /request-deletion$/);
    const result = await client.deletion.request(id, { reason: WHY[1], comment: WHY[3], acknowledged: true });
    expect([result.outcome, sent()]).toEqual([outcome, 1]);
  });
});

describe("what only a real server has", () => {
  test("every export format", async () => {
    const { id, pids } = await publishedOn(owner, { title: "Gezeiten über 海" });
    const marks = {
      "datacite-json": '"titles"',
      "datacite-xml": "<resource",
      bibtex: "@dataset",
      csl: '"issued"',
      "json-ld": "schema.org",
      "dublin-core": "<dc:title",
      marcxml: "<datafield",
      citation: "Carberry, J.",
    };
    for (const [format, mark] of Object.entries(marks)) {
      const { stdout } = await repo(["export", pids.doi.identifier, "--format", format], { server: guest });
      expect([format, stdout.includes(mark), stdout.includes("über 海")]).toEqual([format, true, true]);
    }
    expect((await done(guest, "export", id, "--style", "ieee")).text).toContain("J. Carberry");
    expect(await command(guest, "export", id, "--style", "no-such-style")).toMatchObject({ code: 2 });
  });

  test.each([
    ["names", "alisaus", "Alisauskas, Skirmantas"],
    ["affiliations", "brookh", "Brookhaven National Laboratory"],
    ["funders", "academy of fin", "Academy of Finland"],
    ["awards", "TIDES", "Tidal data for everyone"],
    ["awards", "tidal dat", "Tidal data for everyone"],
    ["subjects", "ocean", "Oceanography"],
    ["removal-reasons", "", "Copyright infringement"],
  ])("vocab %s %s", async (kind, text, title) => {
    expect((await done(owner, "vocab", kind, text))[0].title).toBe(title);
  });

  test("a long vocabulary pages by itself", async () => {
    const licences = await done(guest, "vocab", "licenses", "--all");
    expect(new Set(licences.map(({ id }) => id)).size).toBe(
      (await guest.client().vocabularies.searchPage("licenses")).total,
    );
    expect(licences.length).toBeGreaterThan(300);
  });
});
