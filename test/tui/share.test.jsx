import { describe, expect, test, vi } from "vitest";
import { AuthError, InputError } from "../../src/sdk/errors.js";
import { refuse } from "../../src/sdk/rules/reasons.js";
import { enforce } from "../../src/sdk/rules/refusal.js";
import { ShareScreen } from "../../src/tui/share/share-screen.js";
import { KEY, openScreen } from "../support/screen.jsx";
import { aLink, aRecord, BEN, CY, OWNER, standIn } from "./stand-ins.js";

async function openShare(given, options) {
  const { connection, client } = standIn(given);
  const screen = await openScreen(
    (close) => <ShareScreen connection={connection} record="id" onClose={close} />,
    options,
  );
  await screen.see("[People");
  return { screen, client };
}

const toLinks = KEY.right + KEY.right;

describe("people and groups", () => {
  test("the add dialog keeps its border and all its fields in the smallest terminal", async () => {
    const { screen, client } = await openShare({}, { columns: 40, rows: 12 });
    const step = async (keys, wanted) => {
      await screen.press(...keys);
      await screen.see(wanted, /┏━ Add/, /┗━+┛/);
    };
    await step(["a", "cy"], "[ ] Cy Curator");
    await step([KEY.enter], /: Cy Curator/);
    await step([KEY.tab], "Can preview");
    await step([KEY.tab, KEY.tab, "Hello"], "Hello");
    await step([KEY.tab], "❯[ Add ]");
    await screen.press(KEY.enter);
    await expect.poll(() => client.grants.add.mock.calls[0]?.[1]).toEqual([CY]);
  });

  test("counts the owner, marks the user, and keeps the owner's row fixed", async () => {
    const { screen, client } = await openShare();
    await screen.see("[People (2)]", "Groups (0)", /Ada Owner \[You\].*Owner/, /Ben Colleague .*Can preview/);
    await screen.press(KEY.down, "d");
    await screen.see("The owner's access cannot be changed.", "(l Change level)");
    expect(client.grants.delete).not.toHaveBeenCalled();
  });

  test("Ctrl+S adds from the search box too", async () => {
    const { screen, client } = await openShare();
    await screen.see("Groups (0)");
    await screen.press(KEY.right, "a");
    await screen.see("The lab");
    await screen.press(KEY.enter, KEY.ctrl("s"));
    await screen.see("1 group added.");
    expect(client.grants.add.mock.lastCall[1]).toMatchObject([{ id: "lab" }]);
  });

  test("has no tab for groups where the server has none", async () => {
    const { screen } = await openShare({ profile: { groups: false } });
    await screen.press(KEY.right);
    expect(screen.text()).toContain("[Links (0)]");
    expect(screen.text()).not.toContain("Groups");
  });

  test("says so to someone who may not share", async () => {
    const { connection, client } = standIn();
    client.access.sharing.mockImplementation(async () => enforce(refuse("cannot_share")));
    const screen = await openScreen((close) => <ShareScreen connection={connection} record="id" onClose={close} />);
    await screen.see("Only the owner or a manager can share this record.");
    expect(screen.text()).not.toContain("Add people");
  });

  test("a changed level gets a tick, which goes again", async () => {
    const { screen } = await openShare();
    await screen.press(KEY.down, KEY.down, KEY.enter, KEY.enter, KEY.down, KEY.enter);
    await screen.see(/Ben Colleague.*✓/);
    await screen.gone("✓");
  });

  test("a refused level gets a cross and the reason, and stays as it was", async () => {
    const { screen, client } = await openShare();
    client.grants.update.mockRejectedValue(new AuthError("forbidden", "Permission denied."));
    await screen.press(KEY.down, KEY.down, "l", KEY.down, KEY.enter);
    await screen.see(/Ben Colleague.*Can preview +✗/, "Permission denied.");
  });

  test("a manager is warned before giving up their own access", async () => {
    const people = [{ ...BEN, you: true, permission: "manage" }];
    const { screen, client } = await openShare({ owner: { ...OWNER, you: false }, people });
    await screen.press(KEY.down, KEY.down, "l", KEY.up, KEY.enter);
    await screen.see("This is your own access.");
    await screen.press(KEY.enter);
    expect(client.grants.update).not.toHaveBeenCalled();
  });

  test("adding needs someone who has no access yet, and sends no message unless it notifies", async () => {
    const { screen, client } = await openShare();
    await screen.press("a", "ben", KEY.enter);
    await screen.see(/Ben Colleague +Already has access/, "To add: —", "( Add )", "With access now: Ada Owner and Ben");
    await screen.press(KEY.ctrl("u"), "nobody");
    await screen.see("Only people with a public profile");
    await screen.press(KEY.ctrl("u"), "cy", KEY.enter);
    await screen.see("To add: Cy Curator");
    await screen.press(KEY.tab, KEY.tab, KEY.tab, "Hello", KEY.shiftTab, " ", KEY.ctrl("s"));
    await screen.see("1 person added.");
    expect(client.grants.add.mock.calls[0].slice(1)).toEqual([
      [CY],
      { permission: "preview", signal: expect.anything() },
    ]);
  });
});

test("a notification is written in Markdown", async () => {
  const { screen, client } = await openShare();
  await screen.press("acy\r\t\t\tSee **this**", KEY.ctrl("s"));
  await screen.see("1 person added.");
  expect(client.grants.add.mock.calls[0][2]).toMatchObject({
    notify: true,
    messageHtml: expect.stringContaining("<strong>this</strong>"),
  });
});

describe("links", () => {
  test("a draft takes no view link, and says why", async () => {
    const { screen } = await openShare();
    await screen.press(toLinks);
    await screen.see("There are no links");
    await screen.press(KEY.enter, KEY.tab, KEY.tab, KEY.space, KEY.up, KEY.enter);
    await screen.see("❯ (Can view)", "once the record is published");
  });

  test("a published record's link starts as a view link that never expires", async () => {
    const { screen, client } = await openShare({ record: aRecord({ is_published: true, status: "published" }) });
    await screen.press(toLinks, "a", KEY.ctrl("s"));
    await screen.see("Link created.");
    expect(client.links.create.mock.calls[0][1]).toMatchObject({ permission: "view", expires: "" });
  });

  test.each([
    ["2020-01-01", "is not in the future"],
    ["2999-02-30", "is not an expiry"],
  ])("the expiry %s is refused before any request", async (expires, reason) => {
    const { screen, client } = await openShare();
    await screen.press(toLinks, "a", KEY.tab, expires, KEY.ctrl("s"));
    await screen.see(reason);
    expect(client.links.create).not.toHaveBeenCalled();
  });

  test("the server's field errors are listed once each", async () => {
    const { screen, client } = await openShare();
    const problem = { field: "expires_at", message: "Too far.", severity: "error" };
    client.links.create.mockRejectedValue(new InputError("rejected", "No.", { problems: [problem, problem] }));
    await screen.press(toLinks, "a", KEY.ctrl("s"));
    const text = await screen.see("The link was not created.");
    expect(text.match(/expires_at:/g)).toHaveLength(1);
  });

  test("the address is copied without being drawn, and drawn whole on request", async () => {
    const link = aLink();
    const { screen } = await openShare({ links: [link] });
    await screen.press(toLinks, KEY.down, "y");
    expect(screen.copied).toEqual([link.url]);
    expect(screen.text()).toMatch(/Reviewers.*Never.*Copied!/);
    expect(screen.text()).not.toContain("s3cret");
    await screen.gone("Copied!");
    await screen.press("v");
    expect(screen.text().replaceAll("\n", "")).toContain(link.url);
  });

  test("a name is cut at 60 characters, and cannot steer the terminal", async () => {
    const links = [aLink({ name: "x".repeat(70), expired: true }), aLink({ id: "l2", name: "a\u0007\r\nb" })];
    const { screen } = await openShare({ links }, { columns: 140, rows: 40 });
    await screen.press(toLinks);
    await screen.see(/ x{60}… .*Expired/, " a b ");
  });
});

describe("settings", () => {
  test("only what was changed is saved, so conditions keep their HTML", async () => {
    const html = "<table><tr><td>Cite us</td></tr></table>";
    const settings = { ...standIn().held.settings, accept_conditions_text: html, secret_link_expiration: 45 };
    const { screen, client } = await openShare({ settings });
    await screen.press(KEY.left);
    await screen.see("Cite us", "45 days");
    await screen.press(KEY.enter, KEY.ctrl("s"));
    await screen.see("Settings saved.");
    expect(client.access.updateSettings.mock.calls[0][1]).toEqual({
      allow_user_requests: true,
      signal: expect.anything(),
    });
  });

  test("changes outlive a look at another tab, and leaving asks first", async () => {
    const { screen, client } = await openShare();
    await screen.press(KEY.left, KEY.enter, KEY.left, KEY.right);
    await screen.see("[Settings *]", "[x] Take requests from users");
    await screen.press(KEY.escape);
    await screen.see("The settings are not saved");
    await screen.press(KEY.enter, KEY.shiftTab);
    expect(screen.closed).toBe(false);
    await screen.see("❯[ Cancel ]");
    await screen.press(KEY.enter);
    await vi.waitUntil(() => screen.closed);
    expect(client.access.updateSettings).not.toHaveBeenCalled();
  });
});
