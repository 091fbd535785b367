import { readFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { createClient } from "../../src/sdk/client.js";
import { toBody } from "../../src/sdk/metadata/body.js";
import { folder, writeFiles } from "../support/folder.js";
import { orcidNumber, outsideServices, PAPER } from "../support/outside-services.js";
import { gatewayError, startProxy } from "../support/proxy.js";
import { practiceServer } from "../support/servers.js";
import { completeDraft, KEY, openEditor, SAVE, shortcut, times } from "./open-editor.jsx";

const { enter, space, tab, down, escape: esc } = KEY;
const server = practiceServer();

async function openDraft(more, options, client = server.client()) {
  const { id } = await completeDraft(client, more);
  const screen = await openEditor(client, { record: id }, options);
  const saved = async () => {
    await screen.press(SAVE);
    await screen.see("Saved");
    return toBody(await client.drafts.get(id)).metadata;
  };
  return { id, client, screen, saved };
}

const namesOf = ({ creators }) =>
  creators.map(({ person_or_org: who }) => who.name ?? `${who.family_name}, ${who.given_name}`);

function seeded(seed) {
  let state = seed;
  return (choices) => {
    state = (state * 48_271) % 2_147_483_647;
    return choices[state % choices.length];
  };
}

const WORDS = [
  "publication",
  "quick survey",
  "dataset",
  "sea",
  "used",
  "field data",
  "2024",
  "draft",
  "open",
  "o’clock",
];

test.each([11, 12, 13, 14])("words, Enter and Tab at random lose nothing and start nothing (seed %i)", async (seed) => {
  const pick = seeded(seed * 7919);
  const writes = [];
  const client = server.client({ onRequest: ({ method, url }) => method !== "GET" && writes.push(url) });
  const before = { keywords: ["kept"], description: "Kept text", version: "kept", metadata_only: false };
  const { screen, id } = await openDraft(before, {}, client);
  const { title } = (await client.drafts.get(id)).metadata;
  writes.length = 0;
  let wasTab = false;
  for (let step = 0; step < 70; step++) {
    const key = pick([enter, enter, tab, tab, pick(WORDS), pick(WORDS)]);
    // Moving to a button or a choice and pressing Enter is how it is meant to be pressed.
    const isOnButton = /❯ ?[[(]/.test(screen.text());
    if (key === enter && isOnButton && wasTab) continue;
    await screen.press(key);
    wasTab = key === tab || key === enter || (wasTab && screen.ui.layers.get().length > 1);
    await expect.poll(() => screen.ui.tasks.get(), { interval: 5 }).toEqual([]);
  }
  while (screen.ui.layers.get().length > 1) await screen.press(esc);
  expect([writes, screen.closed]).toEqual([[], false]);
  await screen.press(SAVE);
  await screen.see("Saved");
  const { metadata, is_draft } = await client.drafts.get(id);
  expect([is_draft, metadata.title.startsWith(title), metadata.version.startsWith("kept")]).toEqual([true, true, true]);
  expect(metadata).toMatchObject({ description: expect.stringContaining("Kept text") });
  expect([metadata.subjects[0].subject, metadata.creators[0].person_or_org.family_name]).toEqual(["kept", "Carberry"]);
});

test("a whole record takes at most 70 keys that are not text", async () => {
  const client = server.client({ stateDir: folder() });
  const screen = await openEditor(client, { new: true });
  let keys = 0;
  const type = async (inputs, ...wanted) => {
    // A shortcut's letter or digit counts as a key too.
    keys += inputs.filter((input) => input.length === 1 || input.startsWith("\u001b")).length;
    await screen.press(...inputs);
    await screen.see(...wanted);
  };
  await type(
    ["Pond survey", enter, "dataset", enter, enter, "Many ponds.", tab, "cc-by-4.0", enter],
    /Licences.*Creative/,
  );
  await type([esc, "2"], "❯ Creators");
  for (const n of [1, 2, 3, 4]) {
    await type([`Lee${n}`, tab, "Ann", tab, orcidNumber(n), tab, "Lake Institute", tab, esc], `Lee${n}, Ann`);
  }
  await type([esc, "f", path.join(folder({ "a.csv": "1" }), "a.csv"), enter], "✓ done");
  await type(
    [
      esc,
      "4",
      "ponds, mites",
      tab,
      ...times(4, tab),
      "Pond Institute",
      tab,
      "European Comm",
      enter,
      "TIDES",
      enter,
      esc,
    ],
    /Funding.*European/,
  );
  await type([esc, "5", tab, "supplement to", enter, "10.1234/abcd", esc], /Related works.*Is supplement/);
  await type([esc, "6", "Journal of Ponds", esc], /Journal +• Journal of Ponds/);
  await type([esc, "7", KEY.end, enter], "Reserved.");
  await type([esc, "8", ...times(3, down), enter, down, enter, "2099-01-01", esc, SAVE], "Saved.");
  expect(keys).toBeLessThanOrEqual(70);
  const record = await client.drafts.get(/(\w{5}-\w{5}) *\n/.exec(screen.text())[1]);
  expect(record).toMatchObject({
    metadata: {
      description: "<p>Many ponds.</p>",
      creators: Array(4).fill({
        person_or_org: { identifiers: [{ scheme: "orcid" }] },
        affiliations: [{ name: "Lake Institute" }],
      }),
      subjects: [{ subject: "ponds" }, { subject: "mites" }],
      related_identifiers: [{ identifier: "10.1234/abcd" }],
      funding: [{ award: { id: "00k4n6c32::101000001" } }],
    },
    access: { embargo: { until: "2099-01-01" } },
    files: { count: 1 },
  });
});

test("editing goes on while a save waits out an outage", async () => {
  let isDown = false;
  const proxy = await startProxy(server.url, { rule: () => isDown && { answer: gatewayError() } });
  onTestFinished(() => proxy.close());
  const client = createClient({
    url: proxy.url,
    token: server.token,
    retryDelaysMs: Array(50).fill(100),
    onNotice: (notice) => screen.ui.notice(notice),
  });
  const { screen, saved } = await openDraft({ title: "Start" }, {}, client);
  isDown = true;
  await screen.press(" one", SAVE, " two");
  await screen.see(/Title \* +• Start one two/);
  isDown = false;
  await screen.see("Saved.", "unsaved");
  await screen.press(" three");
  expect((await saved()).title).toBe("Start one two three");
});

test("editing goes on while a server takes the request and stays silent", async () => {
  let silence;
  const fetch = async (...request) => silence?.then(() => globalThis.fetch(...request)) ?? globalThis.fetch(...request);
  const { screen } = await openDraft(
    { title: "Start" },
    {},
    createClient({ url: server.url, token: server.token, fetch }),
  );
  let answer;
  silence = new Promise((resolve) => (answer = resolve));
  const typing = screen.press(" one", SAVE, " two");
  await vi.waitFor(() => screen.see(/Title \* +• Start one two/), 20_000);
  answer();
  await typing;
  await screen.see("Saved.", "unsaved");
});

describe("people in bulk", () => {
  test("a pasted byline is added after a preview", async () => {
    const { screen, saved } = await openDraft();
    await screen.press(
      ...shortcut("2"),
      KEY.paste(`Mary Ann Lee1, Josiah Carberry and Bo Sample2\n1 Lake Institute\n2 CERN`),
    );
    await screen.see("2 entries", "Check which part is the family name.", "Lake Institute");
    await screen.press(enter);
    const metadata = await saved();
    expect(namesOf(metadata)).toEqual(["Carberry, Josiah", "Lee, Mary Ann", "Sample, Bo"]);
    expect(metadata.creators[2].affiliations).toEqual([{ id: "01ggx4157" }]);
  });

  test("the creators of one of my records are copied, and the mouse reorders them", async () => {
    await completeDraft(server.client(), { title: "Earlier tarns", creators: ["Lee, Ann", "Sample, Bo"] });
    const { screen, saved } = await openDraft();
    await screen.press(...shortcut("2"));
    await screen.click("Copy from one of my records");
    await screen.press("tarns");
    await screen.see("Earlier tarns");
    await screen.press(enter);
    await screen.see("2 entries");
    await screen.press(enter, ...shortcut("2"), space);
    await screen.see("1/3");
    const [from, to] = ["❯    Carberry", "     Sample"].map((text) => screen.placeOf(text));
    await screen.press(KEY.drag(from, to), esc);
    expect(namesOf(await saved())).toEqual(["Lee, Ann", "Sample, Bo", "Carberry, Josiah"]);
  });

  test("a paper's DOI fills in what is empty", async () => {
    const { url: resolver } = await outsideServices();
    const client = server.client({ stateDir: folder() });
    const screen = await openEditor(client, { new: true }, { lookUp: { resolver } });
    await screen.press("Ponds", ...shortcut("2"), KEY.end, enter, PAPER.DOI, SAVE);
    await screen.see("+ creators:");
    await screen.press(enter);
    await screen.see("Example, Ada", /and \d others/, "Ponds");
  });
});

test("a file with other content is replaced if the user agrees, and a new version shows what changes", async () => {
  const client = server.client();
  const dir = folder({ "a.csv": "1", "b.csv": "2" });
  const draft = await completeDraft(client, { metadata_only: false });
  await client.files.upload(draft, dir);
  const next = await client.versions.create(await client.drafts.publish(draft.id));
  await client.files.importPrevious(next);
  const screen = await openEditor(client, { record: next.id });
  await screen.press(KEY.paste(path.join(writeFiles(dir, { "a.csv": "22" }), "a.csv")), enter);
  await screen.see("other content under these names");
  await screen.press(KEY.left, enter);
  await screen.see(/a\.csv +2 bytes.*done/);
  await screen.press(...shortcut("p"));
  expect(await screen.see("What changes", "~ a.csv", "There is no licence")).not.toContain("~ b.csv");
});

test("a version with a lower number than the newest is published only with a tick of its own", async () => {
  const client = server.client();
  const newest = await client.drafts.publish((await completeDraft(client, { version: "2.0" })).id);
  const next = await client.versions.create(newest);
  await client.drafts.update(next.id, { version: "1.1", date: "2026-01-01" });
  const screen = await openEditor(client, { record: next.id });
  await screen.press(...shortcut("p"));
  await screen.see("older than 2.0");
  await screen.press(down, space, down, enter);
  await screen.see("older than 2.0");
  expect((await client.drafts.get(next.id)).is_published).toBe(false);
  await screen.press(space, down, down, enter);
  await screen.see("Published");
  expect((await client.records.get(next.id)).metadata.version).toBe("1.1");
});

test("a reader sees every creator and ORCID", async () => {
  const client = server.client();
  client.access.mayEdit = async () => false;
  const creators = Array.from({ length: 30 }, (_, n) => ({ name: `Lee${n}, Ann`, orcid: orcidNumber(n) }));
  const { screen } = await openDraft({ creators }, {}, client);
  await screen.press("2", enter, KEY.end);
  await screen.see(`Lee29, Ann · ${orcidNumber(29)}`);
});

test("at 80×24 the page says what is still needed, and a type is found by its translated name", async () => {
  const file = path.join(folder(), "record.yaml");
  const screen = await openEditor(undefined, { file }, { locale: "de" });
  await screen.see("Noch nötig: Urheber, Titel, Ressourcentyp");
  await screen.press(enter, "Datensatz", enter, SAVE);
  await expect.poll(() => readFileSync(file, "utf8")).toBe("type: dataset\n");
});
