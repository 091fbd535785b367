import { createHash, randomBytes } from "node:crypto";
import { readdirSync } from "node:fs";
import path from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { toBody } from "../../src/sdk/metadata/body.js";
import { openEditor, shortcut, TICK_AND_PUBLISH } from "../editor/open-editor.jsx";
import { folder } from "../support/folder.js";
import { startProxy } from "../support/proxy.js";
import { realServer, uniqueTitle } from "../support/servers.js";
import { KEY, openTerminal } from "../support/terminal.js";

const { enter, space, tab, down, left, end, escape: esc } = KEY;
const SAVE = KEY.ctrl("s");
const owner = realServer();
const client = owner.client();
const md5 = (bytes) => `md5:${createHash("md5").update(bytes).digest("hex")}`;

function draftWith(more) {
  const record = { title: uniqueTitle(), type: "dataset", creators: ["Carberry, Josiah"], publisher: "Observatory" };
  return client.drafts.create({ ...record, metadata_only: true, ...more });
}

/** `step(keys, ...texts)` types and then waits for the texts. */
async function edit(target, options) {
  const screen = await openTerminal(["edit", target], { server: owner, ...options });
  await screen.see("Resource type");
  const step = async (keys, ...wanted) => {
    await screen.press(...keys);
    return screen.see(...wanted);
  };
  return Object.assign(screen, { step });
}

test("from nothing to a published record, with every typeahead", async () => {
  const title = uniqueTitle("潮位 gauges");
  const cwd = folder({ "data/a.csv": "1,2\n", "data/deep/b.csv": "3,4\n" });
  const screen = await edit("--new", { cwd });
  const { step } = screen;
  await step([title, enter, "dataset", enter], /Resource type.*Dataset/);
  await step([enter, space], "Markdown");
  await step([KEY.paste("Hourly **levels**.\rTwelve stations."), esc], /Description.*Hourly levels/);
  await step([enter, space], "MIT License");
  await step([tab, tab, "zero", enter], /Licences.*Creative Commons Zero/);
  await step([...shortcut("2"), space], "Look up");
  await step([KEY.up, "Curty", enter], "0000-0002-2868-9001");
  await step([SAVE], /Creators \*.*Curty, Simon/);
  await step([down, space], "Role *");
  await step([KEY.up, KEY.up, KEY.right, tab, "CERN", enter], "01ggx4157");
  await step([SAVE], "Fill this in.");
  await step(["hosting", enter], /Role.*Hosting/);
  await step([SAVE, ...shortcut("4"), "ocean", enter], "✓ Oceanography");
  await step(["tides", enter], "✓ tides");
  await step([esc, down, "german", enter], "✓ German");
  await step([esc, down, down, down, "Observatory", down, space], "Funder *");
  await step([tab, "TIDES", enter], "European Commission", "Tidal data");
  await step([SAVE, ...shortcut("f")], "Upload all");
  await step(["data", enter], "deep/");
  await step([down, enter], "2 files, 8 bytes");
  await step([enter], /a\.csv.*done/, /deep\/b\.csv.*done/);
  await step([...shortcut("p")], "cannot be undone", "2 files");
  const [, id] = /https:\/\/doi\.org\/10\.5072\/(\S+)/.exec(await step(TICK_AND_PUBLISH, "https://doi.org/"));
  await step([enter, ...shortcut("3")], "cannot change");
  await screen.press(...shortcut("q"));
  expect(await screen.exited).toEqual({ code: 0, restored: true });
  expect(screen.text()).toContain(`10.5072/${id}`);

  const record = await client.records.get(id);
  expect(toBody(record).metadata).toMatchObject({
    title,
    resource_type: { id: "dataset" },
    description: "<p>Hourly <strong>levels</strong>.\nTwelve stations.</p>",
    rights: [{ id: "cc0-1.0" }],
    creators: [
      {
        person_or_org: { family_name: "Curty", identifiers: [{ scheme: "orcid" }] },
        affiliations: [{ name: "University of Fribourg" }],
      },
    ],
    contributors: [{ person_or_org: { type: "organizational" }, role: { id: "hostinginstitution" } }],
    subjects: [{ id: "demo:oceanography" }, { subject: "tides" }],
    languages: [{ id: "deu" }],
    funding: [{ funder: { id: "00k4n6c32" }, award: { id: "00k4n6c32::101000001" } }],
  });
  expect(record.files.entries).toMatchObject({
    "a.csv": { checksum: md5("1,2\n") },
    "deep/b.csv": { checksum: md5("3,4\n") },
  });
});

test("submitted, declined, submitted again, and published to another community", async () => {
  const { id } = await draftWith();
  const { step } = await edit(id);
  await step([...shortcut("c"), "open-science", enter], "Community: Open Science");
  await step([...shortcut("p")], "To the curators");
  await step([enter, tab, enter, tab, "Please look <soon>", tab, enter], "/me/requests/");
  const { request, status } = await client.reviews.get(id);
  expect(status).toBe("in_review");
  const curator = owner.as("curator").client();
  await expect
    .poll(async () => JSON.stringify(await curator.requests.timeline(request.id)), { timeout: 30_000 })
    .toContain("Please look");
  await curator.requests.decline(request.id, { message: "Add a licence." });
  await expect.poll(async () => (await client.requests.timeline(request.id)).length, { timeout: 30_000 }).toBe(3);
  await step([enter, ...shortcut("r")], "Declined · Reason: Add a licence.");
  await step([...shortcut("p")], "Submit again");
  await step([enter, tab, enter, tab, tab, enter], "/me/requests/");
  const second = await client.reviews.get(id);
  expect([second.status, second.request.id === request.id]).toEqual(["in_review", false]);
  await step([enter, ...shortcut("i")], "Earlier request: Open Science", "Add a licence.");
  await curator.requests.decline(second.request.id);
  await step([esc], "Declined ·");
  await step([...shortcut("c"), "direct", enter], "Not submitted ·", "Community: Direct");
  await step([...shortcut("0"), down, down, down, down], "❯ [ Publish to community ]");
  expect(await step([enter], "cannot be undone")).not.toContain("To the curators");
  await step([enter, tab, ...TICK_AND_PUBLISH], "https://doi.org/");
  const { parent } = await client.records.get(id);
  expect(parent.communities.default).toBe((await client.communities.get("direct")).id);
});

test("withdrawn from review, and published without its community", async () => {
  const { id } = await draftWith();
  await client.reviews.set(id, "open-science");
  await client.reviews.submit(id);
  const { step } = await edit(id);
  await step([...shortcut("9"), down, down, down], "❯ [ Withdraw from review ]");
  await step([enter, left, enter], "Draft ·", "Community: none");
  await step([...shortcut("c"), "open-science", enter], "Community: Open Science");
  await step([...shortcut("0"), down, down, down, down], "❯ [ Publish without community ]");
  await step([enter], "cannot be undone");
  await step(TICK_AND_PUBLISH, "https://doi.org/");
  expect((await client.records.get(id)).parent.communities?.ids ?? []).toEqual([]);
});

test("a correction that touches nothing else, then a new version with the old files", async () => {
  const draft = await draftWith({
    metadata_only: false,
    metadata: { description: "<table><tbody><tr><td>1 &lt; 2</td></tr></tbody></table>" },
    custom_fields: { "code:programmingLanguage": [{ id: "python" }] },
    access: { files: "restricted", embargo: { until: "2099-01-01", reason: "In review" } },
  });
  await client.files.upload(draft, folder({ "a.csv": "1" }));
  const before = await client.drafts.publish(draft);
  const { step } = await edit(draft.id, { columns: 140, rows: 40 });
  await step([" mended", enter, ...shortcut("p")], "go public at once", "What changes", /\+ title: .* mended/);
  await step(TICK_AND_PUBLISH, "https://doi.org/");
  const expected = toBody(before);
  expected.metadata.title += " mended";
  expect(toBody(await client.records.get(draft.id))).toEqual(expected);

  await step([enter, ...shortcut("3"), enter], "New version ·");
  const [, next] = /(\w{5}-\w{5}) *\n/.exec(await step([...shortcut("3"), down, enter], /a\.csv.*done/));
  await step([...shortcut("p")], "cannot be undone", "Embargoed (files-only)");
  await step(TICK_AND_PUBLISH, "https://doi.org/");
  expect(await client.records.get(next)).toMatchObject({
    versions: { index: 2 },
    files: { entries: { "a.csv": { checksum: md5("1") } } },
    access: { files: "restricted", embargo: { active: true } },
  });
});

test("a dropped line in the middle of a word and of an upload loses neither", async () => {
  const bytes = randomBytes(200_000);
  let stalling = true;
  const rule = ({ method, path }) =>
    stalling && method === "PUT" && path.includes("/content") ? { stall: 1000 } : undefined;
  const proxy = await startProxy(owner.url, { rule });
  onTestFinished(() => proxy.close());
  const server = { url: proxy.url, token: owner.token };
  const { id, metadata } = await draftWith({ metadata_only: false });
  const first = await edit(id, { server });
  await first.step([KEY.paste(path.join(folder({ "big one.bin": bytes }), "big one.bin")), enter], /big one\.bin.*%/);
  await first.step([...shortcut("1"), " unfini"], "unfini");
  first.signal("SIGHUP");
  await first.exited;
  expect(readdirSync(path.join(process.env.XDG_STATE_HOME, "rdm-repo", "unsaved"))).toHaveLength(1);

  stalling = false;
  // The proxy may not notice that its client has gone, and would keep the half-sent upload open on the server.
  await proxy.idle();
  const second = await openTerminal(["edit", id], { server });
  await second.see("Unsaved work", "1 upload was not finished");
  await second.press(enter);
  await second.see("unfini");
  await second.press(...shortcut("3"));
  await second.see("✓ done");
  await second.press(...shortcut("q"));
  expect(await second.exited).toEqual({ code: 0, restored: true });
  expect(await client.drafts.get(id)).toMatchObject({
    metadata: { title: `${metadata.title} unfini` },
    files: { entries: { "big one.bin": { checksum: md5(bytes) } } },
  });
  expect(readdirSync(path.join(process.env.XDG_STATE_HOME, "rdm-repo", "unsaved"))).toEqual([]);
});

test("a colleague's save is not overwritten, and a colleague cannot publish", async () => {
  const { id } = await draftWith();
  await client.grants.add(id, [{ person: "colleague" }], { permission: "edit" });
  const { step } = await edit(id, { server: owner.as("colleague"), env: { NO_COLOR: "1" } });
  await step([KEY.ctrl("u"), "The colleague's", enter], "unsaved");
  await client.drafts.update(id, { title: "The owner's", version: "2" });
  await step([SAVE], "Keep theirs");
  await step([left, left, enter], "Saved.");
  expect((await client.drafts.get(id)).metadata).toMatchObject({ title: "The owner's", version: "2" });
  await step([...shortcut("p")], "Only the owner or a manager");
});

describe("the right to edit", () => {
  const colleague = owner.as("colleague").client();

  async function sharedDraft(grantee, permission) {
    const draft = await draftWith();
    await client.grants.add(draft, [grantee], { permission });
    return draft;
  }

  test.each([
    [{ person: "colleague" }, "preview", false],
    [{ person: "colleague" }, "edit", true],
    [{ group: "lab" }, "edit", true],
  ])("for %j with %s is %s, before and after publishing", async (grantee, permission, expected) => {
    const { id } = await sharedDraft(grantee, permission);
    expect(await colleague.access.mayEdit(id)).toBe(expected);
    await client.drafts.publish(id);
    await expect
      .poll(
        async () => (await colleague.records.minePage({ shared: true, q: `id:"${id}" AND is_published:true` })).total,
        { timeout: 30_000 },
      )
      .toBe(1);
    expect(await colleague.access.mayEdit(id)).toBe(expected);
  });

  test("a viewer who opens a draft is told which right it takes", async () => {
    const { id } = await sharedDraft({ person: "colleague" }, "view");
    const screen = await openTerminal(["edit", id], { server: owner.as("colleague") });
    expect(await screen.exited).toEqual({ code: 3, restored: true });
    expect(screen.text()).toContain("takes the right to preview or to edit");
  });

  test("is missing for a viewer, who can use it as soon as it is given", async () => {
    const { id } = await client.drafts.publish((await sharedDraft({ person: "colleague" }, "view")).id);
    const screen = await openEditor(colleague, { record: id });
    await screen.press("0", "e");
    await screen.see("Read-only", "( Save )", "( Publish )", "( New version )", "✗ You may look at this record");
    await client.grants.update(id, { person: "colleague" }, { permission: "edit" });
    await screen.press("e");
    await screen.see("Being corrected ·");
  });
});

test("a default preview and a reserved DOI can be taken back", async () => {
  const draft = await draftWith({ metadata_only: false });
  await client.files.upload(draft, folder({ "a.csv": "1" }));
  const { step, gone } = await edit(draft.id);
  await step([...shortcut("3"), down, down, "*", ...shortcut("7"), end, enter], "Reserved.");
  expect(await client.drafts.get(draft)).toMatchObject({
    files: { default_preview: "a.csv" },
    pids: { doi: { provider: "datacite" } },
  });
  await step([end, enter, left, enter], "[ Reserve a DOI ]");
  await step([...shortcut("3"), down, down, "*", SAVE], "Saved.");
  await gone("unsaved");
  const { files, pids } = await client.drafts.get(draft);
  expect([files.default_preview ?? undefined, pids]).toEqual([undefined, {}]);
});

test.each([
  ["disk", "is deleted"],
  ["s3", "deletion is requested"],
])("a published record's deletion (%s)", async (kind, outcome) => {
  const server = realServer(kind);
  const { id } = await client.drafts.publish(await draftWith());
  const { step } = await edit(id, { server });
  await step([...shortcut("0"), end, enter], "( Delete )", "This may be final.");
  await step([KEY.right, tab, "Too short", tab, enter, tab, enter, tab, enter], "at least 25 characters");
  await step([" to explain what went wrong here", tab, tab, tab, enter], outcome);
  if (kind === "disk") await expect(client.records.get(id)).rejects.toMatchObject({ code: "deleted" });
  else {
    await expect.poll(() => server.client().deletion.pending(id), { timeout: 30_000 }).toMatchObject({ is_open: true });
    await (await openEditor(server.client(), { record: id })).see("Deletion requested ·", "View request");
  }
});

test("a deletion waits until the server's checklist is answered with no", async () => {
  const deletionChecklist = [{ name: "files", label: "Other files?", message: "Make a new version." }];
  const { id } = await client.drafts.publish(await draftWith());
  const screen = await openEditor(owner.client({ profile: { deletionChecklist, immediateDeletionDays: 30 } }), {
    record: id,
  });
  await screen.press(...shortcut("0"), end, enter);
  await screen.see("deleted at once", "Other files?");
  await screen.press(KEY.right, KEY.right, tab, KEY.right, tab, tab, enter, tab, enter, tab);
  await screen.see("Yes", "Make a new version.", "( Delete )");
  await screen.press(...Array(5).fill(KEY.shiftTab), left);
  await screen.see("[ Delete ]");
  await screen.press(...Array(5).fill(tab), enter);
  await expect.poll(() => screen.closed, { timeout: 60_000 }).toBe(true);
  await expect(client.records.get(id)).rejects.toMatchObject({ code: "deleted" });
});

test("a record that does not exist fails as any command does", async () => {
  const screen = await openTerminal(["edit", "zzzzz-zzzzz"], { server: owner });
  expect(await screen.exited).toEqual({ code: 4, restored: true });
  expect(screen.text()).toContain("There is no record zzzzz-zzzzz");
});
