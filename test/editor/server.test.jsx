import path from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { createClient } from "../../src/sdk/client.js";
import { toBody } from "../../src/sdk/metadata/body.js";
import { Recovery } from "../../src/tui/editor/model/recovery.js";
import { folder } from "../support/folder.js";
import { gatewayError, startProxy } from "../support/proxy.js";
import { practiceServer } from "../support/servers.js";
import { completeDraft, KEY, openEditor, SAVE, shortcut, TICK_AND_PUBLISH, times } from "./open-editor.jsx";

const { enter, space, tab, down, escape: esc } = KEY;
const server = practiceServer();

async function openDraft(more, client = server.client()) {
  const { id } = await completeDraft(client, more);
  return {
    id,
    client,
    screen: await openEditor(client, { record: id }),
    read: () => server.client().records.current(id),
  };
}

async function through(rule) {
  const proxy = await startProxy(server.url, { rule });
  onTestFinished(() => proxy.close());
  return createClient({ url: proxy.url, token: server.token, retryDelaysMs: [] });
}

const isContent = ({ method, path }) => method === "PUT" && path.includes("/content");

describe("saving", () => {
  test("leaves untouched fields exactly as they were", async () => {
    const { screen, read } = await openDraft({
      metadata: {
        description: '<table><tbody><tr><td>1 &lt; 2</td></tr></tbody></table><p><a href="https://a.org">a</a></p>',
      },
      custom_fields: { "code:codeRepository": "https://example.org/code" },
      license: "CC-BY-4.0",
    });
    const before = toBody(await read());
    await screen.press(...times(3, down), space);
    await screen.see("HTML, since");
    await screen.press("x", KEY.backspace, esc, ...shortcut("4"), ...times(3, down), "2.0", SAVE);
    await screen.see("Saved.");
    expect(toBody(await read())).toEqual({ ...before, metadata: { ...before.metadata, version: "2.0" } });
  });

  test("keeps a dropped value on screen with its error, and will not publish", async () => {
    const { screen, read } = await openDraft();
    await screen.press(...shortcut("6"), KEY.end, enter, "made:up", tab, "precious", SAVE);
    await screen.see("precious");
    await screen.press(...shortcut("1"), SAVE);
    await screen.see("[ Appeared in ✗1 ]", "unsaved");
    await screen.press(esc, tab, enter);
    await screen.see(/❯ made:up +precious/, /✗ \w/);
    await screen.press(...shortcut("p"));
    await screen.see("Not published.");
    expect(await read()).toMatchObject({ is_published: false, custom_fields: {} });
  });

  test("will not publish past a value that an earlier run lost", async () => {
    const client = server.client();
    const draft = await completeDraft(client);
    await client.drafts.save(draft, { ...toBody(draft), custom_fields: { "made:up": "x" } });
    const screen = await openEditor(client, { record: draft.id });
    await screen.press(...shortcut("p"));
    await screen.see("Not published.", "An earlier save lost");
  });

  test("asks whose value stays, and keeps both sides' other changes", async () => {
    const { screen, read, client, id } = await openDraft({ title: "Start" });
    await screen.press(" mine", enter, ...shortcut("4"), ...times(3, down), "7", enter);
    await client.drafts.update(id, { title: "Start theirs", keywords: ["tides"] });
    await screen.press(SAVE);
    await screen.see("Changed meanwhile: Title", "Start theirs", "Start mine");
    await screen.press(esc);
    await screen.see("Not saved.");
    expect((await read()).metadata.version).toBeUndefined();
    await screen.press(SAVE);
    await screen.see("Keep yours");
    await screen.press(KEY.left, enter);
    await screen.see("Saved.", "Keywords.");
    expect((await read()).metadata).toMatchObject({
      title: "Start mine",
      version: "7",
      subjects: [{ subject: "tides" }],
    });
  });

  test("offers the work of a failed save next time, merged with what came since", async () => {
    let down = false;
    const client = await through(() => (down ? { answer: gatewayError() } : undefined));
    const { screen, id, read } = await openDraft({ title: "Start" }, client);
    down = true;
    await screen.press(" rescued", SAVE);
    await screen.see("Not saved.", "502");
    await screen.press(KEY.ctrl("c"), KEY.right, enter);
    await expect.poll(() => screen.closed).toBe(true);
    down = false;
    await client.drafts.update(id, { version: "9" });
    const again = await openEditor(client, { record: id });
    await again.see("Unsaved work");
    await again.press(enter);
    await again.see("is back");
    await again.press(SAVE);
    await again.see("Saved.");
    expect((await read()).metadata).toMatchObject({ title: "Start rescued", version: "9" });
  });

  test("offers what an open form held when the line dropped, but not what was discarded", async () => {
    const { screen, client, id, read } = await openDraft();
    await screen.press(...shortcut("2"), space, tab, tab, enter);
    await screen.see("Family name");
    await screen.press("Mistake", KEY.ctrl("c"));
    await screen.see("What you entered here will be lost.");
    await screen.press(enter);
    await expect.poll(() => screen.closed).toBe(true);
    const second = await openEditor(client, { record: id });
    await second.press(...shortcut("2"), space, tab, tab, enter);
    await second.see("Family name");
    await second.press("Curie", tab, "Mar");
    second.ui.end();
    const kept = new Recovery(client.stateStore, ["record", id], expect.unreachable);
    await expect.poll(() => kept.leftOvers()).toMatchObject([{ inUse: false }]);
    const third = await openEditor(client, { record: id });
    await third.see("Not saved: Creators.");
    await third.press(enter);
    await third.see("is back");
    await third.press(SAVE);
    await third.see("Saved.");
    const names = (await read()).metadata.creators.map(({ person_or_org }) => person_or_org.name);
    expect(names).toEqual(["Carberry, Josiah", "Curie, Mar"]);
  });

  test("opens no correction of a published record until something is changed", async () => {
    const client = server.client();
    const { id } = await client.drafts.publish(await completeDraft(client));
    const screen = await openEditor(client, { record: id });
    await screen.press(SAVE);
    await screen.see("Published ·", "Up to date.");
    expect((await client.records.current(id)).is_draft).toBe(false);
  });
});

describe("files", () => {
  const drop = (screen, ...paths) => screen.press(KEY.paste(paths.map((one) => `'${one}'`).join(" ")), enter);

  test("takes dropped paths, skips a name that is taken, and sets the default preview", async () => {
    const dir = folder({ "a b.csv": "1", "c.csv": "22" });
    const { screen, read } = await openDraft({ metadata_only: false });
    await drop(screen, path.join(dir, "a b.csv"), path.join(dir, "c.csv"));
    await screen.see(/a b\.csv.*done/, /c\.csv.*done/, "Files: 2 of 100");
    await drop(screen, path.join(dir, "c.csv"));
    await screen.see("already has this file");
    await screen.press(down, enter);
    await screen.see("The draft already has files.");
    await screen.press(down, down, "*", SAVE);
    await screen.see("Saved.");
    expect((await read()).files).toMatchObject({ count: 2, default_preview: "c.csv" });
    await screen.press("d", KEY.left, enter);
    await screen.gone("c.csv");
    await screen.gone("unsaved");
    expect(Object.keys((await read()).files.entries)).toEqual(["a b.csv"]);
  });

  test("refuses what is over the quota before anything is sent", async () => {
    const { screen, read } = await openDraft({ metadata_only: false }, server.client({ profile: { maxFiles: 1 } }));
    await drop(screen, ...["a", "b"].map((name) => path.join(folder({ [name]: "1" }), name)));
    await screen.see("The limit is 1");
    expect((await read()).files.count).toBe(0);
  });

  test("goes on uploading behind the form, asks before leaving, and cancels", async () => {
    const client = await through((request) => (isContent(request) ? { stall: true } : undefined));
    const { screen, read, id } = await openDraft({ metadata_only: false }, client);
    await drop(screen, path.join(folder({ "slow.bin": "12345" }), "slow.bin"));
    await screen.see("░", "Progress: 0% · 5 bytes · ✓ 0/1");
    await screen.press(...shortcut("1"), "!", SAVE);
    await screen.see("Saved.");
    await screen.press(...shortcut("q"));
    await screen.see("1 upload is running");
    await screen.press(esc, ...shortcut("3"), down, down, "d", KEY.left, enter);
    await screen.see("No files yet.");
    expect(await server.client().files.list(id)).toEqual([]);
    expect((await read()).metadata.title).toMatch(/!$/);
  });

  test("shows why an upload failed, and tries it again", async () => {
    let failing = true;
    const client = await through((request) => (failing && isContent(request) ? { answer: gatewayError() } : undefined));
    const { screen, id } = await openDraft({ metadata_only: false }, client);
    await drop(screen, path.join(folder({ "a.txt": "a" }), "a.txt"));
    await screen.see("✗ failed", "✗ a.txt was not uploaded.");
    await screen.press(down, down);
    await screen.see("502");
    failing = false;
    await screen.press(enter, enter);
    expect(await screen.see("✓ done")).not.toContain("was not uploaded");
    expect(await client.files.list(id)).toMatchObject([
      { key: "a.txt", checksum: "md5:0cc175b9c0f1b6a831c399e269772661" },
    ]);
  });
});

describe("releasing", () => {
  test("publishes only with the box ticked", async () => {
    const { screen, read } = await openDraft({ license: "MIT" });
    await screen.press(...shortcut("p"));
    await screen.see("Carberry, Josiah", "Licences: MIT", "Anyone can see");
    await screen.press(tab, enter);
    await screen.see("Tick this to go on.");
    await screen.press(enter, SAVE);
    await screen.see("Ctrl+S only saves.");
    expect((await read()).is_published).toBe(false);
    await screen.press(tab, enter);
    await screen.see("https://doi.org/10.");
    expect(await read()).toMatchObject({ is_published: true, is_draft: false });
  });

  test("does not publish what someone else changed behind the confirmation", async () => {
    const { screen, read, client, id } = await openDraft();
    await screen.press(...shortcut("p"));
    await screen.see("cannot be undone");
    await client.drafts.update(id, { title: "Slipped in" });
    await screen.press(...TICK_AND_PUBLISH);
    await screen.see("Someone else has just changed", "Slipped in");
    expect((await read()).is_published).toBe(false);
  });

  test("drops the banner about problems once the last is put right", async () => {
    const { screen } = await openDraft();
    await screen.press(KEY.ctrl("u"), ...shortcut("p"));
    await screen.see("Not published. Put right the problems", "[ Basics ✗1 ]");
    await screen.press("Named again", enter);
    expect(screen.text()).not.toContain("Put right");
  });

  test("keeps the message to the curators when submitting fails", async () => {
    const client = await through(({ path }) =>
      path.includes("submit-review") ? { answer: gatewayError() } : undefined,
    );
    const draft = await completeDraft(client);
    await client.reviews.set(draft, "open-science");
    const screen = await openEditor(client, { record: draft.id });
    await screen.press(...shortcut("p"));
    await screen.see("To the curators");
    await screen.press(enter, tab, enter, tab, "Kindly look", tab, enter);
    await screen.see("✗ Not submitted.");
    await screen.press(...shortcut("p"));
    await screen.see(/To the curators.*Kindly look/, "[ ] The curators");
  });

  test("tells why a community cannot be chosen, and that a restricted one restricts", async () => {
    const { screen, read } = await openDraft();
    await screen.press(...shortcut("c"), "members", enter);
    await screen.see("from its members only");
    await screen.press(KEY.ctrl("u"), tab, "private", enter);
    await screen.see("Private Lab is restricted, so");
    await screen.press(enter, SAVE);
    await screen.see("Saved.", "Community: Private Lab", "Not submitted");
    expect(await read()).toMatchObject({
      status: "draft_with_review",
      access: { record: "restricted", files: "restricted" },
    });
  });

  test("lists as many communities as fit, and marks a verified one", async () => {
    const client = server.client();
    const real = await client.communities.get("open-science");
    const all = Array.from({ length: 26 }, (_, at) => ({
      ...real,
      id: `id-${at + 1}`,
      metadata: { title: `Group ${at + 1}.` },
      theme: { enabled: at === 13 },
    }));
    client.communities.searchPage = async ({ page, size }) => {
      return { hits: all.slice((page - 1) * size, page * size), page, total: 26, hasNext: page * size < 26 };
    };
    const { screen } = await openDraft({}, client);
    const listed = () =>
      screen
        .text()
        .match(/(?<=Group )\d+/g)
        .join();
    await screen.press(...shortcut("c"));
    await screen.see("❯ Group 1.", "1–12 of 26");
    expect([listed(), screen.text().includes("Verified")]).toEqual(["1,2,3,4,5,6,7,8,9,10,11,12", false]);
    await screen.press(...times(12, down));
    await screen.see("❯ Group 13.", "13–24 of 26", /Group 14\..*✓ Verified/);
    await screen.press(KEY.pageDown);
    await screen.see("25–26 of 26");
    expect(listed()).toBe("25,26");
    await screen.press(KEY.up);
    await screen.see("❯ Group 24.");
    await screen.press(...times(10, KEY.up), enter);
    await screen.see("Community: Group 14. · ✓ Verified");
  });

  test("greys the restriction once the grace period is over", async () => {
    const client = server.client({ profile: { gracePeriodDays: 0 } });
    const screen = await openEditor(client, { record: (await client.drafts.publish(await completeDraft(client))).id });
    await screen.press(...shortcut("8"), down, enter);
    await screen.see("can no longer be restricted", "(•) Public");
  });

  test("reserves a DOI, and discards it for one's own", async () => {
    const { screen, read } = await openDraft();
    await screen.press(...shortcut("7"), KEY.end, enter);
    await screen.see("Reserved.");
    await screen.see((await read()).pids.doi.identifier);
    await screen.press(KEY.home, enter, KEY.left, enter);
    await screen.see("DOI *");
    await screen.press("10.9999/mine", enter, SAVE);
    await screen.see("Saved.");
    expect((await read()).pids.doi).toMatchObject({ provider: "external", identifier: "10.9999/mine" });
    await screen.press(down, enter, SAVE);
    await screen.see("Saved.", "(•) No, I need one");
    expect((await read()).pids).toEqual({});
  });

  test("deletes a draft, but not on a stray Enter", async () => {
    const { screen, read } = await openDraft();
    await screen.press(...shortcut("0"), KEY.end, enter, enter);
    expect((await read()).is_draft).toBe(true);
    await screen.press(enter, KEY.left, enter);
    await expect.poll(() => screen.closed).toBe(true);
    await expect(read()).rejects.toMatchObject({ code: "not_found" });
  });
});

test("the smallest terminal still shows the files, the licences, the communities and the sharing settings", async () => {
  const { screen } = await openDraft({ metadata_only: false });
  await screen.resize(40, 12);
  const step = async (keys, ...wanted) => {
    await screen.press(...keys);
    await screen.see(...wanted, /┗━+┛|╰─{30,}╯/);
  };
  await step([...shortcut("3")], "No files yet.");
  await step([...shortcut("1"), ...times(4, down), space], /❯ \w+ .*Licen|❯ Creative/);
  await step([esc, ...shortcut("c"), "open"], "❯ Open Science");
  await step([esc, ...shortcut("s")], "[People");
  await step([KEY.left], /│ +are logged in/);
  await step([tab, tab, "Cite us"], "Cite us", "[ Save ]");
});

describe("what a server's profile and a record's status change", () => {
  test.each([
    ["search", true, false],
    ["search_only", true, true],
    ["off", false, false],
  ])("names in the mode %s", async (autocompleteNames, searches, locked) => {
    const { screen } = await openDraft({}, server.client({ profile: { autocompleteNames } }));
    await screen.press(...shortcut("2"), space, tab, tab, enter);
    await screen.see("Family name");
    expect(screen.text().includes("Look up")).toBe(searches);
    await screen.press(...times(locked ? 1 : 0, tab), "Curie");
    expect(screen.text().includes("Curie")).toBe(!locked);
  });

  test.each([
    ["draft", "Draft · Publish it, or", ["[ Publish ]", "[ Delete draft ]"]],
    ["new_version_draft", "New version · Publish it when", ["[ Publish ]"]],
    ["draft_with_review", "Not submitted · Submit it", ["[ Submit for review ]", "[ Publish without community ]"]],
    [
      "in_review",
      "In review · If the curators",
      ["( Submit for review )", "[ View request ]", "[ i View request ]", "( Delete draft )"],
    ],
    [
      "declined",
      "Declined · Submit it anew",
      ["[ Submit again ]", "[ Change community ]", "[ Publish without community ]"],
    ],
    ["expired", "Expired · Submit it anew", ["[ Change community ]", "[ Publish without community ]"]],
    ["published", "Published · You can correct", ["( Publish )", "[ New version ]"]],
  ])("the status %s has its banner and its buttons", async (status, banner, buttons) => {
    const direct = server.client();
    const draft = await completeDraft(direct);
    if (status === "published") await direct.drafts.publish(draft);
    else if (!status.endsWith("draft")) await direct.reviews.set(draft, "open-science");
    const editAnswer = (json) => (json.id === draft.id ? { ...json, status } : json);
    const screen = await openEditor(await through(() => ({ editAnswer })), { record: draft.id });
    await screen.press(...shortcut("0"));
    await screen.see(banner, ...buttons);
  });
});
