import { describe, expect, test, vi } from "vitest";
import { AuthError, NetworkError } from "../../src/sdk/errors.js";
import { HomeScreen } from "../../src/tui/home/home-screen.js";
import { KEY, openScreen } from "../support/screen.jsx";
import { aRecord, aRequest, standIn, standInAccounts } from "./stand-ins.js";

async function openHome(given, { props, ...options } = {}) {
  const { connection, client, held } = standIn(given);
  const accounts = standInAccounts(connection);
  const host = { browse: async () => false };
  const draw = (close) => <HomeScreen {...{ connection, accounts, host, ...props }} onClose={close} />;
  return { screen: await openScreen(draw, options), client, held, accounts };
}

const many = () =>
  Array.from({ length: 30 }, (_, n) => aRecord({ id: `id-${n}`, metadata: { title: `Station ${n}.` } }));

describe("records", () => {
  test("the details name three creators and count the rest", async () => {
    const creators = [..."ABCDE"].map((name) => ({ person_or_org: { type: "organizational", name } }));
    const records = [aRecord({ metadata: { title: "Tides", creators } })];
    const { screen } = await openHome({ records }, { columns: 140, rows: 40 });
    await screen.see("A; B; C; and 2 others");
  });

  test("the cursor walks through the pages, with no key lost on the way", async () => {
    const { screen } = await openHome({ records: many() });
    await screen.see("❯ Station 0.", "1–14 of 30");
    await screen.press(KEY.down.repeat(29));
    await screen.see("❯ Station 29.", "29–30 of 30");
    await screen.press(KEY.up, KEY.up);
    await screen.see("❯ Station 27.", "15–28 of 30");
    await screen.resize(140, 40);
    await screen.see("❯ Station 27.", "1–30 of 30");
  });

  test("a last page that has emptied gives way to the one before", async () => {
    const { screen, held } = await openHome({ records: many().slice(0, 15) });
    await screen.see("1–14 of 15");
    await screen.press("]");
    await screen.see("❯ Station 14.");
    held.records.pop();
    await screen.press("r");
    await screen.see("❯ Station 13.", "1–14 of 14");
  });

  test("keys typed ahead of a search act on its answer", async () => {
    const { screen, client } = await openHome({ records: many() });
    await screen.see("Station 0.");
    await screen.press("/n 17\rs");
    await screen.see("[People");
    expect(client.access.sharing.mock.calls[0][0]).toBe("id-17");
  });

  test("the filter is reached by the arrows, and goes to the server", async () => {
    const { screen, client } = await openHome();
    await screen.see("❯ Tides");
    await screen.press(KEY.up, KEY.up, KEY.right, KEY.enter, KEY.down, KEY.enter);
    await screen.see("Show: Draft");
    await vi.waitFor(() => expect(client.records.minePage.mock.lastCall[0].status).toBe("draft"));
  });

  test("with no browser, the address is shown", async () => {
    const { screen } = await openHome();
    await screen.see("❯ Tides");
    await screen.press("o");
    await screen.see("https://repo.test/uploads/abcde-12345");
  });

  test("a failure is shown in the list's place, and reloading mends it", async () => {
    const { screen, client } = await openHome();
    await screen.see("❯ Tides");
    client.records.minePage.mockRejectedValue(new NetworkError("unreachable", "Cannot reach repo.test."));
    await screen.press("r");
    await screen.see("The server cannot be reached.");
    client.records.minePage.mockReset();
    await screen.press("r");
    await screen.see("❯ Tides");
  });
});

describe("the inbox", () => {
  async function openRequest(given) {
    const opened = await openHome(given);
    await opened.screen.see("Inbox (1)");
    await opened.screen.press(KEY.shiftTab);
    await opened.screen.see(/❯ Tides.*Waiting/);
    await opened.screen.press(KEY.enter);
    await opened.screen.see("Please have a look.");
    return opened;
  }

  test("accepting a submission says that it publishes, and needs a tick", async () => {
    const { screen, client } = await openRequest();
    await screen.press("A", KEY.tab, KEY.tab, KEY.enter);
    await screen.see("Accepting publishes the record", "Tick this to go on.");
    await screen.press(" ", KEY.ctrl("s"));
    await screen.see("Ctrl+S only saves.");
    expect(client.requests.accept).not.toHaveBeenCalled();
    await screen.press(KEY.tab, KEY.tab, KEY.enter);
    await screen.see("Request accepted.");
  });

  test("accepting shows the draft as it is now, and stops if it changes behind the dialog", async () => {
    const metadata = { title: "Retitled since", rights: [{ id: "mit", title: { en: "MIT License" } }] };
    const files = { enabled: true, entries: { ".env": { key: ".env", size: 9 } } };
    const record = aRecord({ metadata, files, access: { record: "public", files: "restricted" } });
    const { screen, client, held } = await openRequest({ record });
    await screen.press("A");
    await screen.see("Retitled since", "Public with restricted files", "MIT License", "1 hidden file: .env");
    held.record = { ...record, access: { record: "public", files: "public" } };
    await screen.press(" ", KEY.tab, KEY.tab, KEY.enter);
    await screen.see("has changed since this summary");
    expect(client.requests.accept).not.toHaveBeenCalled();
  });

  test("a curator goes from one request to the next", async () => {
    const { screen } = await openHome({ requests: [aRequest(), aRequest({ id: "r2", title: "Currents" })] });
    await screen.press(KEY.shiftTab);
    await screen.see(/❯ Tides.*Waiting/);
    await screen.press(KEY.enter);
    await screen.see("1/2");
    await screen.press("]");
    await screen.see(/Currents.*2\/2/);
    await screen.press("[");
    await screen.see(/Tides.*1\/2/);
  });

  test("Esc keeps a comment for later, and Cancel asks before it drops one", async () => {
    const { screen } = await openRequest();
    await screen.press("C", "Half a thought", KEY.escape);
    await screen.gone("Half a thought");
    await screen.press("C");
    await screen.see("Half a thought");
    await screen.press(KEY.tab, KEY.tab, KEY.enter);
    await screen.see("will be lost");
  });

  test("a comment shows before the timeline has it", async () => {
    const { screen } = await openRequest();
    await screen.press("C", "Which datum?", KEY.tab, KEY.enter);
    await screen.see(/Ada Owner \[You\].*\n.*Which datum\?/);
  });

  test("one's own request can be withdrawn, not decided", async () => {
    const { screen } = await openRequest({ requests: [aRequest({ links: { actions: { cancel: "c" } } })] });
    expect(screen.text()).toContain("[ Withdraw ]");
    expect(screen.text()).not.toContain("Accept");
  });
});

test("a community opens on its records and its members", async () => {
  const { screen } = await openHome();
  await screen.click("Communities");
  await screen.see(/❯ Open Science.*Curator/);
  await screen.press(KEY.enter);
  await screen.see("[Records]", "❯ Tides");
  await screen.press(KEY.tab);
  await screen.see(/Cy Curator.*Owner/);
});

describe("the first run", () => {
  test("offers the practice repository, and says that it is one", async () => {
    const { screen } = await openHome({}, { props: { connection: undefined } });
    await screen.see("Try the practice repository");
    await screen.press(KEY.up, KEY.enter);
    await screen.see("nothing here is really published", "❯ Tides");
  });

  test("asks for a named server's token, hides it, and lets a wrong one be replaced", async () => {
    const { screen, accounts } = await openHome({}, { props: { connection: undefined, url: "https://repo.test" } });
    accounts.login.mockRejectedValueOnce(new AuthError("bad_token", "No."));
    await screen.see("https://repo.test/tokens");
    await screen.press("wrong", KEY.enter);
    expect(await screen.see("does not accept this token")).not.toContain("wrong");
    await screen.press(KEY.ctrl("u"), KEY.paste(" right\n"), KEY.enter);
    await screen.see("[My records]");
    expect(accounts.login.mock.lastCall.slice(0, 2)).toEqual(["https://repo.test", "right"]);
  });

  test("sends no token to an address that is not https", async () => {
    const { screen, accounts } = await openHome({}, { props: { connection: undefined } });
    await screen.see("another server");
    await screen.press(KEY.down, KEY.enter, "http://repo.test", KEY.enter, "token", KEY.enter);
    await screen.see("must start with https://");
    expect(accounts.login).not.toHaveBeenCalled();
  });
});
