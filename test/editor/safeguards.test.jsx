import path from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { createClient } from "../../src/sdk/client.js";
import { profileFor } from "../../src/sdk/profile.js";
import { Recovery } from "../../src/tui/editor/model/recovery.js";
import { folder } from "../support/folder.js";
import { startProxy } from "../support/proxy.js";
import { practiceServer } from "../support/servers.js";
import { completeDraft, KEY, openEditor, SAVE, shortcut, TICK_AND_PUBLISH, times } from "./open-editor.jsx";

const { enter, space, tab, down, escape: esc } = KEY;
const server = practiceServer();

async function openDraft(more, { client = server.client(), ...options } = {}) {
  const { id } = await completeDraft(client, more);
  return {
    id,
    client,
    screen: await openEditor(client, { record: id }, options),
    read: () => client.records.current(id),
  };
}

async function clientThrough(rule) {
  const proxy = await startProxy(server.url, { rule });
  onTestFinished(() => proxy.close());
  return createClient({ url: proxy.url, token: server.token, retryDelaysMs: [] });
}

/** Ends the editor as a dropped line does, and waits until its work is on disk. */
async function dropLine(screen, client, subject, count = 1) {
  screen.ui.end();
  const others = new Recovery(client.stateStore, subject, expect.unreachable);
  await expect.poll(async () => (await others.leftOvers()).filter(({ inUse }) => !inUse).length).toBe(count);
}

describe("typing", () => {
  test.each(["pH of soil", "3D scans"])("%s arrives whole in an empty title", async (title) => {
    const screen = await openEditor(undefined, { file: path.join(folder(), "record.yaml") });
    expect(screen.text()).not.toContain("v Preview");
    await screen.press(title, down, "softw", enter);
    await screen.see(new RegExp(`Title \\* +• ${title}`), /Resource type.*Software/);
  });

  test("Esc keeps a typed keyword, and pasted ones are split", async () => {
    const { screen, read } = await openDraft();
    await screen.press(
      ...shortcut("4"),
      KEY.paste("tides, sea level"),
      enter,
      KEY.paste("a, b\nc\n"),
      enter,
      "storm",
      esc,
      SAVE,
    );
    await screen.see("Saved.");
    expect((await read()).metadata.subjects.map(({ subject }) => subject)).toEqual([
      "tides",
      "sea level",
      "a, b",
      "c",
      "storm",
    ]);
  });

  test("Esc keeps a typed affiliation, with its comma", async () => {
    const { screen, read } = await openDraft({}, { client: server.client({ profile: { autocompleteNames: "off" } }) });
    await screen.press(
      ...shortcut("2"),
      space,
      enter,
      ...times(3, tab),
      "University of California, Davis",
      esc,
      SAVE,
      esc,
      SAVE,
    );
    await screen.see("Saved.");
    expect((await read()).metadata.creators[0].affiliations).toEqual([{ name: "University of California, Davis" }]);
  });
});

describe("a folder", () => {
  async function chooseFolder(rowsDown) {
    const dir = folder({ "a.csv": "1", ".notes": "22", ".cache/x": "333" });
    const opened = await openDraft({ metadata_only: false });
    await opened.screen.press(KEY.paste(dir));
    await opened.screen.see("❯     Open this folder", "a.csv");
    await opened.screen.press(...times(rowsDown, down), enter);
    await opened.screen.see(/3 files, \d+ bytes/, "2 hidden files", ".notes", ".cache/x");
    expect((await opened.read()).files.count).toBe(0);
    return opened;
  }

  test.each([
    [[enter], ["a.csv"]],
    [
      [tab, enter],
      [".cache/x", ".notes", "a.csv"],
    ],
  ])("names its hidden files first, and after %j sends %j", async (keys, sent) => {
    const { screen, client, id } = await chooseFolder(1);
    await screen.press(...keys);
    await screen.see(...sent.map((key) => new RegExp(`${key}.*done`)));
    expect((await client.files.list(id)).map(({ key }) => key).sort()).toEqual(sent);
  });

  test("goes as a zip without its hidden files", async () => {
    const { screen, client, id } = await chooseFolder(2);
    await screen.press(enter);
    await screen.see("✓ done");
    const [{ links }] = await client.files.list(id);
    const zip = await (await fetch(links.content, { headers: { authorization: `Bearer ${server.token}` } })).text();
    expect([zip.includes("a.csv"), zip.includes(".notes")]).toEqual([true, false]);
  });
});

test("the file table shows long names, and deletes together what is found and selected", async () => {
  const client = server.client();
  const { id } = await completeDraft(client, { metadata_only: false });
  const long = "readings-north-sea-station-012-2024.csv";
  await client.files.upload(id, folder({ [long]: "1", "tmp-1.log": "2", "tmp-2.log": "3" }));
  const screen = await openEditor(client, { record: id });
  await screen.press(...shortcut("3"));
  await screen.see(long);
  await screen.press("/", "zzz");
  await screen.see("Nothing matches.");
  await screen.press(KEY.ctrl("u"), "tmp", enter, " ", " ", "d");
  await screen.see("Delete 2 files", "tmp-1.log", "tmp-2.log");
  await screen.press(KEY.left, enter);
  await screen.see("Files: 1 of");
  await screen.press(esc);
  await screen.see(long);
  expect(await client.files.list(id)).toMatchObject([{ key: long }]);
});

describe("unsaved work", () => {
  test("of an editor that is still running is not offered to a second one", async () => {
    const { screen, client, id } = await openDraft();
    await screen.press(" mine", enter);
    const others = new Recovery(client.stateStore, ["record", id], expect.unreachable);
    await expect.poll(() => others.leftOvers()).toHaveLength(1);
    const second = await openEditor(client, { record: id });
    expect(await second.see("Another editor has unsaved changes")).not.toContain("Discard");
    await second.press(...shortcut("q"));
    expect(await others.leftOvers()).toHaveLength(1);
  });

  test("of two new drafts is offered one after the other", async () => {
    const client = server.client({ stateDir: folder() });
    const screens = [await openEditor(client, { new: true }), await openEditor(client, { new: true })];
    for (const [at, screen] of screens.entries()) {
      await screen.press(`Idea ${at}`, enter);
      await dropLine(screen, client, ["new"], at + 1);
    }
    const third = await openEditor(client, { new: true });
    await third.see("Unsaved work", "Idea 1");
    await third.press(tab, enter);
    await third.see("Idea 0");
  });

  test.each([
    ["embargo", [...shortcut("8"), down, enter, down, enter, "2099-0"], "2099-0"],
    ["DOI", [...shortcut("7"), enter, "10.99"], "10.99"],
    ["custom field", [...shortcut("6"), KEY.end, enter, "my:field", tab, '{"half'], '{"half'],
  ])("includes an open %s dialog", async (_, keys, typed) => {
    const { screen, client, id } = await openDraft();
    await screen.press(...keys);
    await screen.see(typed);
    await dropLine(screen, client, ["record", id]);
    const again = await openEditor(client, { record: id });
    await again.see("A dialog was still open");
    await again.press(enter);
    await again.see(typed, "[ Cancel ]");
  });
});

test("a change between two attempts to publish stops it", async () => {
  const direct = server.client();
  const { id } = await completeDraft(direct);
  const client = server.client();
  const publish = client.drafts.publish.bind(client.drafts);
  client.drafts.publish = async (...args) => {
    await direct.drafts.update(id, { title: "Slipped in late" });
    return publish(...args);
  };
  const screen = await openEditor(client, { record: id });
  await screen.press(...shortcut("p"));
  await screen.see("cannot be undone");
  await screen.press(...TICK_AND_PUBLISH);
  await screen.see("Someone else has just changed", "Slipped in late");
  expect((await direct.records.current(id)).is_published).toBe(false);
});

test("without the right to edit, nothing can be changed, and each control says why", async () => {
  const writes = [];
  const client = await clientThrough(({ method, path }) => void (method !== "GET" && writes.push(path)));
  client.access.mayEdit = async () => false;
  const { id } = await completeDraft(server.client());
  const screen = await openEditor(client, { record: id });
  await screen.see("Read-only");
  for (const keys of [
    [SAVE],
    [...shortcut("7"), enter],
    [...shortcut("8"), down, enter],
    [...shortcut("0"), KEY.end, enter],
  ]) {
    await screen.press(...keys);
    await screen.see("! You may look at this record");
  }
  await screen.press(...shortcut("1"), "X", KEY.delete);
  expect([writes, screen.text().includes("unsaved")]).toEqual([[], false]);
});

test("a published record can be offered to a community", async () => {
  const client = server.client();
  const { id } = await client.drafts.publish(await completeDraft(client));
  const screen = await openEditor(client, { record: id });
  await screen.press(...shortcut("9"), enter, "open", enter);
  await screen.see("decide whether to include");
  await screen.press(enter, tab, tab, enter);
  await screen.see("have been asked");
});

test("an imported file keeps its place as the default preview", async () => {
  const client = server.client();
  const draft = await completeDraft(client, { metadata_only: false });
  await client.files.upload(draft, folder({ "a.csv": "1" }));
  await client.drafts.update(draft.id, { files: { default_preview: "a.csv" } });
  const { id } = await client.versions.create(await client.drafts.publish(draft.id));
  const screen = await openEditor(client, { record: id });
  await screen.press(...shortcut("3"), down, enter);
  await screen.see(/a\.csv +★/);
});

test("news of someone else's change stands on its own line, above the list of problems", async () => {
  const { screen, client, id } = await openDraft();
  await client.drafts.update(id, { version: "2" });
  await screen.press(KEY.ctrl("u"), SAVE);
  await screen.see(/meanwhile: Version\.\n +Saved, with problems in these sections:\n +\[ Basics/);
});

describe("the rows", () => {
  test("mark the publisher as required where a DOI is to be minted", async () => {
    const { screen } = await openDraft();
    await screen.press(...shortcut("4"));
    await screen.see("Publisher *");
  });

  test("leave out what release 12 lacks", async () => {
    const client = Object.assign(server.client(), { serverRelease: async () => 12 });
    const { screen } = await openDraft({}, { client });
    expect(screen.text()).not.toContain("Copyright");
    await screen.press(...shortcut("6"), ...times(3, down), space);
    expect(await screen.see("University")).not.toContain("Department");
  });

  test("take a meeting's identifiers, and check them", async () => {
    const { screen, read } = await openDraft();
    await screen.press(...shortcut("6"), down, down, space, ...times(7, tab), "nonsense", SAVE);
    await screen.see("Choose what kind of identifier");
    await screen.press(KEY.up, KEY.ctrl("u"), "https://example.org/meeting", SAVE, SAVE, SAVE);
    await screen.see("Saved.");
    const identifiers = [{ scheme: "url", identifier: "https://example.org/meeting" }];
    expect((await read()).custom_fields).toEqual({ "meeting:meeting": { identifiers } });
  });

  test("include a profile's custom fields, with a look-up for those that have a vocabulary", async () => {
    const { customFields } = profileFor("https://zenodo.org");
    const client = server.client({
      profile: { customFields: [...customFields, { name: "lab:depth", kind: "number" }] },
    });
    client.vocabularies.searchPage = async (kind) => ({
      hits: [{ id: "wip", title: "Begun" }].filter(() => kind === "code:developmentStatus"),
    });
    const { screen } = await openDraft({}, { client });
    await screen.press(...shortcut("4"), KEY.pageDown, "12.5", KEY.up, "beg", enter);
    await screen.see("Code repository", /Development status +• Begun/, /lab:depth +• 12\.5/);
    expect(screen.text()).not.toContain("✗");
  });

  test("link a creator to their ORCID page", async () => {
    const { screen } = await openDraft({ creators: [{ name: "Carberry, Josiah", orcid: "0000-0002-1825-0097" }] });
    await screen.press(...shortcut("2"), space);
    expect((await screen.see("^O Open ORCID page")).match(/❯/g)).toHaveLength(1);
    await screen.press(KEY.ctrl("o"));
    expect(screen.visited).toEqual(["https://orcid.org/0000-0002-1825-0097"]);
  });
});

test("a large terminal shows further sections, the preview and what is missing, and takes the mouse", async () => {
  const screen = await openEditor(server.client({ stateDir: folder() }), { new: true }, { columns: 120, rows: 40 });
  await screen.see("─ People ─", "─ Preview ─", "Still needed", "· Resource type");
  await screen.click("Contributors");
  await screen.see("━ People ━", "❯ Contributors");
  await screen.press(...times(4, KEY.wheelDown(50, 6)));
  await screen.see("━ Files ━");
  await screen.click("8 Access");
  await screen.see("━ Access ━");
  await screen.press(...shortcut("?"));
  await screen.see(/Go to Community +9/);
});
