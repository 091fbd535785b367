import { readFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { builtBin } from "../support/built.js";
import { repo } from "../support/cli.js";
import { folder } from "../support/folder.js";
import { startProxy } from "../support/proxy.js";
import { startTerminal } from "../support/pseudo-terminal.js";
import { realServer, uniqueTitle } from "../support/servers.js";
import { KEY, openTerminal } from "../support/terminal.js";

const server = realServer();
const owner = server.client();
const INDEXED = { timeout: 60_000, interval: 300 };

function newDraft(fields = { files: { enabled: false } }) {
  const creators = [{ name: "Carberry, Josiah" }];
  return owner.drafts.create({ title: uniqueTitle("Screens"), type: "dataset", creators, publisher: "Us", ...fields });
}

/** Opens the inbox as `user`, finds the one request about this record, and opens it. */
async function openRequest(user, { metadata: { title } }, options) {
  const found = async () => (await server.as(user).client().requests.listPage({ text: title, open: true })).total;
  await expect.poll(found, INDEXED).toBe(1);
  const screen = await openTerminal([], { server: server.as(user), ...options });
  await screen.see("Inbox (");
  await screen.press(KEY.shiftTab, `/${title}\r\r`);
  await screen.see("Timeline");
  return screen;
}

describe("the share screen", () => {
  test("shares with people, a group and a link, by the arrows, Tab, Enter and Esc alone, with CI set", async () => {
    const draft = await newDraft();
    const held = () => owner.access.sharing(draft.id);
    const screen = await openTerminal(["share", draft.id], { server, env: { CI: "true" } });
    await screen.see("[People (1)]", /Owner Example \[You\].*Owner/);

    await screen.press("\rhidden");
    await screen.see("Only people with a public profile");
    await screen.press(`${KEY.backspace.repeat(6)}colleague\routsider\r\t\t\tHave a look\t\r`);
    await screen.see("[People (3)]", "2 people added.");
    await screen.press(KEY.enter, KEY.enter, KEY.down, KEY.enter);
    await screen.see(/Outsider Example.*Can edit +✓/);
    expect((await held()).people.map(({ username, permission }) => [username, permission])).toEqual([
      ["colleague", "preview"],
      ["outsider", "edit"],
    ]);
    await screen.press(KEY.up, KEY.enter, KEY.down, KEY.enter, KEY.left, KEY.enter);
    await screen.see("[People (2)]");

    await screen.press(KEY.tab, "\rlab\r\t\t\r");
    await screen.see("[Groups (1)]");
    await screen.press(KEY.tab, "\rGutachter 査読\t2999-01-01\t\t\r");
    await screen.see("[Links (1)]", /Gutachter 査読.*Jan 1, 2999 +Can preview/);
    await screen.press(KEY.enter, KEY.enter);
    await expect.poll(() => screen.copied, INDEXED).toHaveLength(1);

    await screen.press(KEY.tab, "\r\t\r\t", KEY.paste("Cite **us**.\n\nA < B"), KEY.tab, KEY.right, "\t\r");
    await screen.see("Settings saved.");
    await screen.press(KEY.escape);
    expect(await screen.exited).toEqual({ code: 0, restored: true });

    const { people, groups, links, settings } = await held();
    expect(people).toMatchObject([{ username: "outsider" }]);
    expect(groups).toMatchObject([{ id: "lab", permission: "preview" }]);
    expect(links).toMatchObject([{ name: "Gutachter 査読", expires: "2999-01-01", url: screen.copied[0] }]);
    expect(screen.output).not.toContain(links[0].token.slice(-40));
    expect(settings).toEqual({
      allow_user_requests: true,
      allow_guest_requests: true,
      accept_conditions_text: expect.stringMatching(/<p>Cite <strong>us<\/strong>\.<\/p>\s*<p>A &lt; B<\/p>/),
      secret_link_expiration: 30,
    });
    expect((await server.as("guest").client().records.current(screen.copied[0])).id).toBe(draft.id);
  });

  test("changes a published record's link, and deletes it", async () => {
    const record = await owner.drafts.publish(await newDraft());
    await owner.links.create(record, { permission: "edit", name: "Old" });
    const screen = await openTerminal(["share", record.id], { server });
    await screen.see("Links (1)");
    await screen.press(KEY.right, KEY.right, KEY.down, "l", KEY.up, KEY.up, KEY.enter);
    await screen.see(/Old.*Can view +✓/);
    expect(await owner.links.list(record)).toMatchObject([{ permission: "view" }]);
    await screen.press("d", KEY.left, KEY.enter);
    await screen.see("There are no links");
    expect(await owner.links.list(record)).toEqual([]);
  });

  test("tells a manager who steps down that they can no longer share", async () => {
    const draft = await newDraft();
    await owner.grants.add(draft, { person: "colleague" }, { permission: "manage" });
    const screen = await openTerminal(["share", draft.id], { server: server.as("colleague") });
    await screen.see("Colleague Example [You]");
    await screen.press(KEY.down, KEY.down, "l", KEY.up, KEY.enter, KEY.left, KEY.enter);
    await screen.see("Only the owner or a manager can share this record.");
    expect(await owner.grants.list(draft)).toMatchObject([{ permission: "edit" }]);
  });

  test("fails like any command for a record that does not exist", async () => {
    const screen = await openTerminal(["share", "aaaaa-aaaaa"], { server });
    expect(await screen.exited).toEqual({ code: 4, restored: true });
    expect(screen.text()).toContain("There is no record aaaaa-aaaaa");
  });
});

describe("the home screen", () => {
  test("leads through the first login, finds a draft, and opens it in the editor and the share screen", async () => {
    const { id, metadata } = await newDraft();
    await expect.poll(async () => (await owner.records.minePage({ text: metadata.title })).total, INDEXED).toBe(1);
    const screen = await openTerminal([]);
    await screen.see("Log in to another server");
    await screen.press(KEY.up, KEY.up, KEY.enter, server.url, KEY.enter, KEY.paste(server.token), KEY.enter);
    await screen.see("[My records]", "owner@example.org");
    expect(screen.output).not.toContain(server.token);
    expect((await repo(["whoami"])).stdout).toContain("owner@example.org");

    await screen.press(`/${metadata.title}\r`);
    await screen.see("1–1 of 1", id);
    await screen.press(KEY.enter, KEY.enter);
    await screen.gone("[My records]");
    await screen.see(metadata.title, "Resource type");
    await screen.press(KEY.escape, "q");
    await screen.see("[My records]");
    await screen.press("s");
    await screen.see("[People (1)]", id);
    await screen.press(KEY.ctrl("c"));
    expect(await screen.exited).toEqual({ code: 0, restored: true });
  });

  test("opens the practice repository with no account", async () => {
    const screen = await openTerminal([]);
    await screen.see("Try the practice repository");
    await screen.press(KEY.up, KEY.enter);
    await screen.see("nothing here is really published", "You have no drafts or records");
    await screen.press(KEY.shiftTab);
    await screen.see("No request is waiting");
  });

  test("a curator reads a submission, opens its draft, comments and accepts", async () => {
    const draft = await newDraft();
    await owner.reviews.set(draft, "open-science");
    const { request } = await owner.reviews.submit(draft, { message: "Twelve stations." });
    const screen = await openRequest("curator", draft, { columns: 140, rows: 40 });
    await screen.see("Twelve stations.", "From Owner Example to Open Science");
    await screen.press(KEY.enter);
    await screen.see("Resource type");
    await screen.press(KEY.escape, "q");
    await screen.see("Timeline");
    await screen.press("C", "Is 1 < 2?", KEY.tab, KEY.enter);
    await screen.see(/Curator Example \[You\].*\n.*Is 1 < 2\?/);
    await screen.press("A");
    await screen.see("Anyone can see", "Metadata only");
    await screen.press(" ", KEY.tab, "Welcome.", KEY.tab, KEY.enter);
    await screen.see("Submission · Accepted", "( Accept )");
    expect((await owner.records.get(draft.id)).is_published).toBe(true);
    const texts = async () => (await owner.requests.timeline(request.id)).map(({ text }) => text).filter(Boolean);
    await expect.poll(texts, INDEXED).toEqual(["Twelve stations.", "Is 1 < 2?", "Welcome."]);
  });

  test("a curator sees the record, its checks and its files together, and reads and downloads a file", async () => {
    const draft = await newDraft({ metadata_only: false });
    await owner.files.upload(draft, [folder({ "tides.csv": "hour,level" })]);
    await owner.reviews.set(draft, "open-science");
    await owner.reviews.submit(draft, { message: "Twelve stations." });
    const cwd = folder();
    const screen = await openRequest("curator", draft, { cwd });
    await screen.see("Twelve stations.", "Carberry, Josiah", "Nothing is missing.", "tides.csv");
    await screen.press("f", KEY.enter, KEY.enter);
    await screen.see("hour,level");
    await screen.press(KEY.escape, "f", KEY.enter, KEY.down, KEY.enter);
    await screen.see(`${draft.id}/tides.csv`);
    expect(readFileSync(path.join(cwd, draft.id, "tides.csv"), "utf8")).toBe("hour,level");
  });

  test("a curator declines a submission", async () => {
    const draft = await newDraft();
    await owner.reviews.set(draft, "open-science");
    await owner.reviews.submit(draft);
    const screen = await openRequest("curator", draft);
    await screen.press("D", "Out of scope.", KEY.tab, KEY.enter);
    await screen.see("Submission · Declined", "Out of scope.");
    expect((await owner.drafts.get(draft.id)).status).toBe("declined");
  });

  test("an owner grants an access request", async () => {
    const draft = await newDraft({ access: { files: "restricted" } });
    await owner.files.upload(draft, [folder({ "tides.csv": "1,2" })]);
    const record = await owner.drafts.publish(draft);
    await owner.access.updateSettings(record, { allow_user_requests: true });
    const outsider = server.as("outsider").client();
    await outsider.access.request(record.id, { message: "For my thesis.", consent: true });
    const screen = await openRequest("owner", record);
    await screen.gone("Loading");
    expect((await screen.see("From Outsider Example", "For my thesis.")).match(/For my thesis/g)).toHaveLength(1);
    await screen.press("A");
    await screen.see("opens the restricted files");
    await screen.press(KEY.tab, KEY.enter);
    await screen.see("Access · Accepted");
    expect(await owner.grants.list(record.id)).toMatchObject([{ username: "outsider", permission: "view" }]);
  });
});

describe("the terminal", () => {
  async function openShare(options, ...flags) {
    const screen = await openTerminal(["share", (await newDraft()).id, ...flags], { server, ...options });
    await screen.see("Owner Example");
    return screen;
  }

  test.each(["SIGTERM", "SIGHUP", "SIGINT"])("is restored after %s", async (name) => {
    const screen = await openShare();
    screen.signal(name);
    expect(await screen.exited).toEqual({ code: 130, restored: true });
  });

  test("is restored after a crash, whose message stays readable", async () => {
    const fault = folder({ "fault.cjs": 'process.on("SIGUSR2", () => { throw new Error("Deliberate fault"); });' });
    const screen = await openShare({ env: { NODE_OPTIONS: `--require ${path.join(fault, "fault.cjs")}` } });
    screen.signal("SIGUSR2");
    const { code, restored } = await screen.exited;
    expect([code > 0, restored]).toEqual([true, true]);
    expect(screen.text()).toContain("Deliberate fault");
  });

  test("follows a resize without touching the scrollback, and keeps --verbose for afterwards", async () => {
    const screen = await openShare({}, "--verbose");
    screen.resize(140, 40);
    await screen.see(/^╰─{138}╯\n\n.*Help/m);
    screen.resize(50, 14);
    await screen.see(/^╰─{48}╯\n\n.*Help.*\n$/m);
    expect(screen.output).not.toContain("\u001b[3J");
    expect(screen.output).not.toContain("GET ");
    await screen.press("q");
    await screen.exited;
    expect(screen.output).toContain("GET ");
  });

  test("gets no colour under NO_COLOR, but still shows the cursor", async () => {
    const codes = ({ output }) => output.split("\u001b[").flatMap((part) => /^(\d+)m/.exec(part)?.[1] ?? []);
    expect(codes(await openShare())).toContain("36");
    const plain = codes(await openShare({ env: { NO_COLOR: "1" } }));
    expect(plain).toContain("7");
    expect(plain.filter((code) => Number(code) >= 30)).toEqual([]);
  });

  test("is lent whole to $EDITOR, keyboard included", async () => {
    const dir = folder({ "editor.sh": 'echo "In the editor"; read -r line; echo "$line" > "$1"' });
    const screen = await openShare({ env: { EDITOR: `sh ${path.join(dir, "editor.sh")}` } });
    await screen.press(KEY.left, KEY.tab, KEY.tab, KEY.ctrl("o"));
    await screen.see("In the editor");
    expect(screen.emulator.buffer.active.type).toBe("normal");
    await screen.press("Typed outside\r");
    await screen.see(/Conditions.*Typed outside/);
    await screen.press(", and inside");
    await screen.see("Typed outside, and inside");
  });

  test("asks the server for the language of the flag, else the config, else the environment", async () => {
    const proxy = await startProxy(server.url);
    onTestFinished(() => proxy.close());
    const sent = async (...flags) => {
      const screen = await openShare({ server: { ...server, url: proxy.url }, env: { LANG: "pt_BR.UTF-8" } }, ...flags);
      await screen.close();
      return proxy.requests.at(-1).headers["accept-language"];
    };
    expect(await sent()).toBe("pt-BR");
    await repo(["profile", "locale", "ja"]);
    expect(await sent()).toBe("ja");
    expect(await sent("--locale", "de_CH")).toBe("de-CH");
  });

  test("says that it has no such language, and gets over a paste that never ends", async () => {
    const screen = await openShare({}, "--locale", "klingon");
    await screen.see('There is no translation for "klingon"');
    await screen.press("a", "\u001b[200~colleag");
    await screen.see("/ colleag");
    await screen.press(KEY.ctrl("c"));
    expect(await screen.exited).toEqual({ code: 0, restored: true });
  });

  test("goes back to the shell on Ctrl+Z, and comes back with fg", async () => {
    const { id } = await newDraft();
    const env = { HISTFILE: path.join(folder(), "history") };
    const shell = startTerminal(["bash", "--norc"], { server, env });
    onTestFinished(() => shell.close());
    await shell.press(`"${process.execPath}" "${builtBin()}" share ${id}\r`);
    await shell.see("[People (1)]");
    await shell.press(KEY.ctrl("z"));
    await shell.see("Stopped");
    await shell.press("fg\r");
    await shell.see("[People (1)]");
    await shell.press(KEY.right);
    await shell.see("[Groups (0)]");
  });
});
