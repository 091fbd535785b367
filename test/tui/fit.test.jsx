import { readdirSync } from "node:fs";
import path from "node:path";
import stringWidth from "string-width";
import { describe, expect, test } from "vitest";
import { STOCK_PROFILE } from "../../src/sdk/profile.js";
import { EditorScreen } from "../../src/tui/editor/editor-screen.js";
import { HomeScreen } from "../../src/tui/home/home-screen.js";
import { t } from "../../src/tui/i18n.js";
import { folder } from "../support/folder.js";
import { KEY, openScreen } from "../support/screen.jsx";
import { aLink, aRecord, LAB, standIn, standInAccounts } from "./stand-ins.js";

// German has the longest words and Japanese the widest. A translator names their own: FIT_LOCALES=fi,nl
const present = readdirSync(new URL("../../src/tui/locales", import.meta.url));
const locales = process.env.FIT_LOCALES?.split(",") ?? ["en_US", "de", "ja"].filter((name) => present.includes(name));

function stepper(screen) {
  /** Presses keys and waits for `wanted`. Nothing may then stick out, be cut short, or tear a box. */
  return async (keys, wanted) => {
    await screen.press(...keys);
    await screen.see(wanted);
    await screen.gone(/[\u2800-\u28ff]/);
    const text = screen.text();
    const lines = text.split("\n");
    expect(lines, text).toHaveLength(23);
    // The title bar may cut what is the user's own, such as a path.
    const unfit = lines.filter((line, row) => stringWidth(line) > 80 || (row > 0 && line.includes("…")));
    expect(unfit, text).toEqual([]);
    expect(text.match(/[┏╭]/g)?.length ?? 0, text).toBeLessThanOrEqual(text.match(/[┗╰]/g)?.length ?? 0);
    for (const edge of ["┃", "│"]) {
      const ends = lines.filter((line) => line.trim().startsWith(edge)).map((line) => stringWidth(line.trimEnd()));
      expect(new Set(ends).size, text).toBeLessThanOrEqual(1);
    }
  };
}

describe.each(locales)("at 80x24 in %s", (locale) => {
  async function visit(props) {
    const records = ["draft_with_review", "new_version_draft"].map((status) => aRecord({ status }));
    const { connection } = standIn({ records, links: [aLink()], groups: [{ ...LAB, permission: "manage" }] });
    const all = { connection, accounts: standInAccounts(connection), ...props };
    const screen = await openScreen((close) => <HomeScreen {...all} onClose={close} />, { locale });
    return stepper(screen);
  }

  test("the home screen and the inbox fit", async () => {
    const step = await visit();
    await step([], "❯ Tides");
    await step([KEY.enter], t("home.copyAddress"));
    await step([KEY.escape, "?", KEY.end], t("frame.suspend"));
    await step([KEY.escape, "F"], t("status.in_review"));
    await step([KEY.escape, KEY.shiftTab], t("request.states.submitted"));
    await step([KEY.enter], "Please have a look.");
    await step(["A", KEY.tab, KEY.tab, KEY.enter], t("frame.mustTick"));
    await step([KEY.escape, "C"], t("request.send"));
  });

  test("the share screen fits", async () => {
    const step = await visit();
    await step([], "❯ Tides");
    await step(["s"], "Ben Colleague");
    await step(["a"], t("share.person.search"));
    await step(["ben"], t("share.hasAccess"));
    await step([KEY.escape, KEY.down, KEY.down, "l"], t("share.level.manage"));
    await step([KEY.escape, "d"], t("frame.cancel"));
    await step([KEY.escape, KEY.right], "The lab");
    await step([KEY.right, KEY.down], "Reviewers");
    await step(["a", KEY.tab, "soon", KEY.ctrl("s")], "✗");
    await step([KEY.escape, "l", KEY.up], `(${t("share.level.view")})`);
    await step([KEY.escape, KEY.right, KEY.tab, KEY.tab], t("share.settings.expiry"));
  });

  test("each section of the editor fits", async () => {
    const target = { file: path.join(folder({ "record.yaml": "title: Tides\n" }), "record.yaml") };
    const props = { target, profile: STOCK_PROFILE, stateDir: folder() };
    const step = stepper(await openScreen((close) => <EditorScreen {...props} onClose={close} />, { locale }));
    await step([], "Tides");
    for (const digit of "234567890") await step([KEY.escape, digit], "Tides");
    await step([KEY.f1, KEY.end], t("frame.suspend"));
  });

  test("the login fits", async () => {
    const step = await visit({ connection: undefined });
    await step([], t("login.practice"));
    await step([KEY.down, KEY.enter, "repo.test", KEY.enter, KEY.enter], t("frame.required"));
  });
});
